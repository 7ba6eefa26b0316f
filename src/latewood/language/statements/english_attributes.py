"""The English rules for what follows "my", and for clauses that have no subject."""

from latewood.language.statements.english_rules import A
from latewood.language.statements.rules import Rule

# What follows "my": "my name is Ana".
ATTRIBUTES = [
    Rule("name", r"(?:first |full )?name(?: is|'s) <name>", "is called {}"),
    Rule("age", r"age is <age>", "is {} years old"),
    Rule(
        "birthday",
        r"(?:birthday|bday|date of birth)(?: is|'s| falls| was) (?:on |in )?(?:the )?<day>",
        "'s birthday is {}",
    ),
    Rule("comes_from", r"home ?town is <place>", "is from {}"),
    Rule("lives_in", r"(?:new )?(?:home|house|flat|apartment) is in <proper>", "lives in {}"),
    Rule("speaks", r"(?:native language|first language|mother tongue) is <languages>", "speaks {}"),
    Rule("job", rf"(?:new )?(?:job|job title|role|profession|occupation) is {A}?<job>", "works as {a}{}"),
    Rule("works_at", r"(?:new )?(?:employer is|job is at) <place>", "works at {}"),
    Rule("studies", r"major is <things>", "studies {}"),
    Rule(
        "favourite",
        r"(?:all-time |absolute )?fav(?:ou?rite|e)? (?:(?:kind|type) of )?(?P<category>\w+(?: \w+)??)"
        r"(?: of all time| ever)? (?:is|are|has to be) (?:definitely |probably |still |now )?<favourite>",
        "'s favourite {category} is {}",
    ),
    Rule("hobby", r"(?:main |new )?hobb(?:y is|ies are|ies include) <things>", "has {} as a hobby"),
    Rule("goal", r"(?:\w+ )?(?:goal|dream|ambition|resolution)(?: in life| for \w+)? is to <phrase>", "wants to {}"),
    Rule(
        "plan",
        r"<appointment> (?:is|starts|will be|leaves)(?: due| booked| coming up)?(?: at [\w: ]+)?$",
        "has their {}",
        dated=True,
    ),
    Rule("owns", r"car is (?P<a>an?) <role>", "drives {a} {}"),
]

# Said to the assistant, with no subject.
REQUESTS = [
    Rule("name", r"(?:you can |just |everyone |people |friends )?calls? me <name>$", "is called {}"),
    Rule("name", r"(?:the )?name(?:'s| is) <person>$", "is called {}"),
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
    Rule("allergic_to", r"<noun> (?:gives? me (?:hives|a rash)|makes? my throat (?:swell|close))", "is allergic to {}"),
    Rule(
        "dislikes",
        r"<noun> (?:is|are) (?:just |really )?not (?:really )?(?:my thing|for me|my cup of tea)$",
        "dislikes {}",
    ),
    Rule("likes", r"<noun> (?:is|are) my (?:jam|passion|thing|happy place|favou?rite|go-to(?: \w+)?)$", "likes {}"),
    Rule("likes", r"nothing beats (?:an? )?(?:good )?<things>", "likes {}"),
    Rule(
        "dislikes",
        r"<noun> (?:are (?:gross|disgusting)|gross(?:es)? me out|makes? me gag|drives? me (?:mad|nuts))$",
        "dislikes {}",
    ),
    Rule("name", r"(?:this is |it's )(?!.(?-i:[A-Z]))<person> here$", "is called {}"),
    Rule("birthday", r"<day> is my birthday$", "'s birthday is {}"),
    Rule("lives_in", r"home is (?:now )?<proper>", "lives in {}"),
    Rule("diet", r"<diet> here$", "is {}"),
    Rule("values", r"<noun> (?:is|are) (?:really |very |so )?important to me$", "values {}"),
]

INTRODUCTION = Rule("name", r"am (?!.(?-i:[A-Z]))<person>(?:$|,| from | and )", "is called {}")
