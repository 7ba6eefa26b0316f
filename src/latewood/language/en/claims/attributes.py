"""The English rules for what follows "my", and for clauses that have no subject."""

from latewood.language.en.claims.values import A
from latewood.language.en.claims.words import POSSESSION
from latewood.language.rules import Rule

# What follows "my": "my name is Ana".
ATTRIBUTES = [
    Rule("name", r"(?:first |full |nick|preferred )?name(?: is|'?s) (?:spel(?:led|t) )?<name>", "is called {}"),
    Rule("age", r"age is <age>", "is {} years old"),
    Rule(
        "birthday",
        r"(?:birthday|dob|date of birth)(?: is|'?s| falls| was) (?:(?:coming up|(?:next|this) \w+|tomorrow"
        r"|today),? )?(?:on |in )?(?:the )?<day>",
        "'s birthday is {}",
    ),
    Rule("comes_from", r"home ?town is <place>", "is from {}"),
    Rule(
        "lives_in",
        r"(?:new |current )?(?:(?:home|house|flat|apartment|place) is in|(?:city|location|home base) is) <proper>",
        "lives in {}",
    ),
    Rule("speaks", r"(?:native language|first language|mother tongue) is <languages>", "speaks {}"),
    Rule("job", rf"(?:new |current |day )?(?:job|job title|role|profession|occupation) is {A}?<job>", "works as {a}{}"),
    Rule("job", r"(?:day job|profession|occupation|line of work|trade) is (?=\w+(?: \w+)?$)<activity>", "works in {}"),
    Rule("job", r"(?:job|career) is in <field>", "works in {}"),
    Rule("name", r"(?:friends|family|mates) calls? me <name>", "is called {}"),
    Rule("comes_from", r"family (?:is|are|comes?) (?:originally )?from <proper>", "has family from {}"),
    Rule("likes", r"(?:\w+ )?(?:passion|obsession|guilty pleasure|comfort food|go-to \w+) is <things>", "likes {}"),
    Rule("dislikes", r"(?:least fav\w+ \w+|(?:biggest )?pet peeve) is <things>", "dislikes {}"),
    Rule(
        "allergic_to",
        r"(?:only )?allerg(?:y is|ies are|ies include) (?:to )?(?!\w+ing|bad|awful|terrible|worse)(?=.* and "
        r"|\w+s$)<things>",
        "is allergic to {}",
    ),
    Rule(
        "works_at",
        r"(?:new |current )?(?:(?:employer|workplace|company) is(?: called)?|job is (?:at|with)) <place>",
        "works at {}",
    ),
    Rule("studies_at", r"(?:uni|university|college|school) is <proper>", "studies at {}"),
    Rule("diet", r"diet is <diet>", "is {}"),
    Rule("goal", r"dream (?:job|trip|holiday|vacation|car) is (?:to )?<phrase>", "dreams of {}"),
    Rule("studies", r"(?:major is|degree is in|field of study is) <things>", "studies {}"),
    Rule(
        "favourite",
        r"(?:all[- ]time |absolute |current |new )?fav(?:ou?rite|e)? (?:(?:kind|type) of )?(?P<category>\w+(?: \w+)??)"
        r"(?: of all time| ever| right now| at the moment| in the world| lately| by far)? (?:is|are|has to be) "
        r"(?:definitely |probably |still |now )?<favourite>",
        "'s favourite {category} is {}",
    ),
    Rule("likes", r"fav(?:ou?rite|e)? (?:\w+ )+to \w+(?: \w+)? is <things>", "likes {}"),
    Rule(
        "goal",
        r"(?:[\w'-]+ ){0,2}(?:goal|ambition)(?: in life| for [\w ]+| this year)? is (?!to |not |that )"
        r"(?=\w+ \w)<activity>",
        "aims for {}",
    ),
    Rule("hobby", r"(?:main |new )?hobb(?:y is|ies are|ies include) <things>", "has {} as a hobby"),
    Rule(
        "goal",
        r"(?:[\w'-]+ ){0,2}(?:goal|dream|ambition|resolution|aim|plan(?= is to (?:retire|become|move|buy|open)))"
        r"(?: in life| for [\w ]+| this year)? is to <phrase>",
        "wants to {}",
    ),
    Rule(
        "plan",
        r"<appointment> (?:is|are|starts?|ends|will be|leaves)(?: due| booked| scheduled| coming up)?(?: at [\w: ]+)?$",
        "has their {}",
        dated=True,
    ),
    Rule(
        "plan",
        r"(?=(?:in-laws|family|kids|friends) (?:is|are) (?:visiting|coming|staying))<phrase>",
        "'s {}",
        dated=True,
    ),
    Rule("owns", r"car is (?P<a>an?) <role>", "drives {a} {}"),
    Rule("owns", rf"(?:new |current |main )?(?:{POSSESSION}|daily driver) is (?P<a>an?) <model>", "has {a} {}"),
    Rule("pet", r"(?:dog|cat|puppy|kitten|pet) is (?P<a>an?) <animal>", "has {a} {}"),
]

# Said to the assistant, with no subject.
REQUESTS = [
    Rule("name", r"(?:you can |just |everyone |people |friends )?calls? me <name>$", "is called {}"),
    Rule("name", r"(?:the )?name(?:'?s| is) <name>$", "is called {}"),
    Rule(
        "style",
        r"(?:always |just )?keep (?:your |the |all )?(?:answers|replies|responses) <manner>",
        "wants answers kept {}",
    ),
    Rule(
        "style",
        r"always (?P<how>answer|reply|respond|use|give me|include) <phrase>",
        "wants the assistant always to {how} {}",
    ),
    Rule("style", r"(?:answer|reply|respond) (?:to me |only )?in <languages>", "wants answers in {}"),
    Rule("style", r"(?:do not use|never use|stop using|no more) <manner>", "wants answers without {}"),
    Rule(
        "favourite",
        r"(?!.*\b(?:what|which)\b)<favourite> (?:is|are) my (?:all-time )?favou?rite (?P<category>\w+)$",
        "'s favourite {category} is {}",
    ),
    Rule(
        "allergic_to",
        r"<noun> (?:gives? me (?:hives|a rash)|makes? (?:my (?:throat|lips|face) (?:swell|close|itch)|me (?:sneeze"
        r"|break out|swell)))",
        "is allergic to {}",
    ),
    Rule(
        "dislikes",
        r"<noun> (?:is|are) (?:just |really )?not (?:really )?(?:my thing|for me|my cup of tea)$",
        "dislikes {}",
    ),
    Rule(
        "likes",
        r"<noun> (?:is|are) (?:how I (?:relax|unwind)|my (?:jam|passion|life|obsession|weakness|guilty pleasure"
        r"|comfort food|thing|happy place|therapy|favou?rite|go-to(?: \w+)?))$",
        "likes {}",
    ),
    Rule(
        "likes",
        r"(?:nothing (?:beats|makes me happier than)|there(?:'s| is) nothing (?:better than|like)) (?:an? )?"
        r"(?:good )?<things>",
        "likes {}",
    ),
    Rule(
        "dislikes",
        r"<noun> (?:(?:is|are) (?:so |just )?(?:gross|disgusting|the worst)|gross(?:es)? me out|makes? me gag"
        r"|drives? me (?:mad|nuts|crazy|insane|up the wall)|bores? me(?: to \w+)?|freaks? me out|tastes? like soap"
        r"(?: to me)?|annoys? me)$",
        "dislikes {}",
    ),
    Rule("name", r"(?:this is |it's )(?!.(?-i:[A-Z]))<person> here$", "is called {}"),
    Rule("likes", r"<noun> (?:makes? me (?:so )?happy|keeps? me sane|(?:is|are) the best thing ever)$", "likes {}"),
    Rule("birthday", r"<day> is my birthday$", "'s birthday is {}"),
    Rule("lives_in", r"home is (?:now )?<proper>", "lives in {}"),
    Rule("diet", r"<diet> here$", "is {}"),
    Rule("values", r"<noun> (?:is|are) (?:really |very |so )?important to me$", "values {}"),
]

INTRODUCTION = Rule("name", r"am (?!.(?-i:[A-Z]))<person>(?:$|,| from | and | by the way| btw| here)", "is called {}")
