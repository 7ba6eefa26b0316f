"""Other ways to word an English predicate, each turned into the one that the rules read."""

from latewood.language.en.claims import words
from latewood.language.en.claims.phrasings import Phrasing
from latewood.language.en.claims.values import CAPITAL, END, MODIFIERS, PROPER

_YEARS = r"(?:the (?:last|past) )?(?:\w+ ){1,2}years"
_TRADES = {
    "drive (?:a bus|buses)": "bus driver", "drive (?:trucks|lorries)": "truck driver",
    "wait tables": "server", "tend bar": "bartender", "bartend": "bartender", "cut hair": "hairdresser",
    "practi[sc]e law": "lawyer", "sell (?:real estate|houses)": "realtor",
    "drive for (?:uber|lyft)": "rideshare driver",
}  # fmt: skip

# Predicates in the first person. One is tried when the rules make nothing of the words as they stand.
PREDICATES = [
    Phrasing("am", r"^am (?:\w+ and |\d\d, |\w+, )(?=an? |from |allergic |\w+$)", "am {rest}"),
    Phrasing("known prefer go", r"^(?:am known as|prefer (?:to be|being) called|prefer to go by) ", "go by {rest}"),
    Phrasing("hit celebrated had", r"^(?:hit (\d\d)$|(?:celebrated|had) my (\d\d)\w\w(?: birthday|$))", "am {0}{1}"),
    Phrasing("my", r"^am in my ((?:early |mid[- ]|late )?(?:[2-9]0s|\w+ties))\b", "am aged {0}"),
    Phrasing("birthday", r"^(?:celebrate|have) my birthday ", "was born {rest}"),
    Phrasing("home", r"^call (.+) home\b", "live in {0}"),
    Phrasing(
        "new settling", r"^am (?:new (?:to|in)|settling in(?:to)?) (?=(?-i:[A-Z]).* (?:area|city)\b)", "live in {rest}"
    ),
    Phrasing("years", rf"^have been in ({PROPER}) (?:for )?{_YEARS}", "live in {0}"),
    Phrasing("couple few", r"^(have(?: got)?) a (?:couple(?: of)?|few|pair of) ", "have {rest}"),
    Phrasing("started", r"^have started ", "started {rest}"),
    Phrasing("resident local", rf"^am an? ({PROPER}) (?:resident|local)\b", "live in {0}"),
    Phrasing("native", rf"^am an? (?:({PROPER}) native\b|native of ({PROPER}))", "am from {0}{1}"),
    Phrasing(
        "hail childhood bred",
        r"^(?:hail from|spent my childhood in|was (?:born and bred|brought up) in) ",
        "am from {rest}",
    ),
    Phrasing(
        "rent renting share own have",
        rf"^(?:rent|am renting|share|own|have) (?:an? {MODIFIERS}(?:flat|apartment|house|place|studio"
        rf"|condo) )?(?:with [\w ]+ )?in (?={CAPITAL})",
        "live in {rest}",
    ),
    Phrasing(
        "live living",
        rf"^(?:live|am living) (?:on|in) (?:an?|the) [\w -]{{1,30}}? (?:in|of|near|outside) (?={CAPITAL})",
        "live in {rest}",
    ),
    Phrasing("worked", r"^have worked (?=.* (?:since|for [\w ]+ years))", "work {rest}"),
    Phrasing("living", r"^(?:make|earn) (?:a|my) living (?=as )", "work {rest}"),
    Phrasing(
        "living professionally",
        r"^(?!do |am |have |need |use |travel |moved |\w+ed )([\w -]+?) (?:for a living|professionally)\b",
        "am paid to {0}",
    ),
    Phrasing(
        "work",
        r"^((?:design|build|make|write|sell|fix|repair|edit|translate|test|manage) [\w -]+) for work$",
        "am paid to {0}",
    ),
    Phrasing("for at", rf"^do ([\w ]+?) (?:for|at) (an? {MODIFIERS}{words.WORKPLACE})", "am paid to do {0} for {1}"),
    Phrasing("freelance qualified trained", r"^(?:freelance|qualified|am training) (?=as )", "work {rest}"),
    Phrasing("interning intern", r"^(?:am interning|intern) (?=at|for)", "work {rest}"),
    Phrasing(
        "",
        r"^(?:am |have been )?(?:manage|lead|head|run) (?:an?|the) (?:\w+ )*(?:team|department)(?: of \w+)? (?=at )",
        "work {rest}",
    ),
    *(Phrasing("", rf"^{phrase}{END}", f"work as a {job}{{rest}}") for phrase, job in _TRADES.items()),
    Phrasing("year", r"^am (?:in my \w+ year|an? \w+[- ]year) (?=at )", "study {rest}"),
    Phrasing("enrolled reading", r"^am (?:enrolled|reading(?= \w+ at ))", "study{rest}"),
    Phrasing("at", r"^am at (?:uni|university|college|school) (?:studying|doing|for) ", "study {rest}"),
    Phrasing("at", rf"^am at ({PROPER}) (?:studying|doing) (.+)", "study {1} at {0}"),
    Phrasing("back", r"^(?:went|am going|am) back (?:to|in|at) \w+ (?:to study|for) ", "study {rest}"),
    Phrasing("course class", r"^am (?:taking|doing) an? (?:\w+ )?(?:course|class) (?:in|on) ", "study {rest}"),
    Phrasing(
        "sucker mad nuts",
        r"^am (?:a sucker for|(?:mad|nuts) (?:about|for)|in love with(?! (?-i:[A-Z]))) ",
        "love {rest}",
    ),
    Phrasing(
        "spot thing passion weakness",
        r"^have (?:got )?a (?:\w+ )?(?:soft spot|thing|passion|weakness) for ",
        "love {rest}",
    ),
    Phrasing("without live", r"^(?:can not live without|live for) ", "love {rest}"),
    Phrasing(
        "loving enjoying getting", r"^(?:am|have been) (?:loving|enjoying|getting (?:\w+ )?into) ", "enjoy {rest}"
    ),
    Phrasing("over", r"^(?:would |will )?(?:pick|take|choose) (?=[\w ]+ over )", "prefer {rest}"),
    Phrasing("my", r"^(?:like|take|prefer|drink) my (coffee|tea|steak|eggs) (\w+)$", "prefer {1} {0}"),
    Phrasing(
        "more", r"^am more of an? (coffee|tea|cat|dog|beach|city|wine|beer) (?:person|drinker|guy|girl)\b", "prefer {0}"
    ),
    Phrasing(
        "person drinker",
        r"^am an? (?:big |huge )?(coffee|tea|beach|wine|beer|outdoors) (?:person|guy|girl)\b",
        "like {0}",
    ),
    Phrasing("could", r"^could (?:eat|watch|listen to) (.+) (?:all day|every day|forever)", "love {0}"),
    Phrasing(
        "lot lots ton tons loads", r"^(?:listen to|read|watch|play) (?:a lot|a ton|lots|tons|loads) of ", "like {rest}"
    ),
    Phrasing("listen", r"^listen to (?=.* (?:all the time|every day|a lot|nonstop))", "like {rest}"),
    Phrasing(
        "spend",
        r"^spend (?:[\w ]+ )?(?:time|weekends|evenings|\w+days) (?=\w+ing\b)(?!working|trying|doing)",
        "enjoy {rest}",
    ),
    Phrasing("unwind relax", r"^(?:unwind|relax) by ", "enjoy {rest}"),
    Phrasing(
        "fun hobby time",
        r"^(?!do |am |have |was |\w+ed )([\w -]+?) (?:for fun|as a hobby|in my (?:free|spare) time)\b",
        "am wont to {0}",
    ),
    Phrasing("fun hobby time", r"^do ([\w -]+?) (?:for fun|as a hobby|in my (?:free|spare) time)\b", "enjoy {0}"),
    Phrasing("choir band", r"^(?=(?:sing|play) in an? (?:\w+ )?(?:choir|band|orchestra))", "am wont to {rest}"),
    Phrasing(
        "not never",
        r"^(?:am not|have never been) (?:that |too |much )?(?:big on|crazy about|into|keen on|a (?:\w+ )?fan of) ",
        "dislike {rest}",
    ),
    Phrasing(
        "person fan drinker eater lover",
        r"^am not (?:much of )?a (?:big )?(\w+) (?:person|fan|drinker|eater|lover)\b",
        "dislike {0}",
    ),
    Phrasing("stomach abide handle deal", r"^can not (?:stomach|abide|handle|deal with) ", "dislike {rest}"),
    Phrasing("find", r"^find ([\w -]+?) (?:\w+ )?(?:boring|disgusting|gross|unbearable)\b", "dislike {0}"),
    Phrasing(
        "",
        r"^(?:do not (?:do|touch)|can not (?:do|tolerate|digest)|(?:have|try|need) to avoid|stay away from"
        r"|steer clear of|am off|am cutting out) ",
        "avoid {rest}",
    ),
    Phrasing("sober teetotal", r"^(?:am|have been) (?:\w+ (?:years?|months) )?(?:sober|teetotal)\b", "do not drink"),
    Phrasing(
        "hives rash epipen",
        r"^(?:(?:get|(?:break|come) out in) (?:hives|a rash) (?:from|around)|carry an epi-?pen for) ",
        "am allergic to {rest}",
    ),
    Phrasing("intolerant sensitive", r"^am (?:intolerant|sensitive) to ", "avoid {rest}"),
    Phrasing(
        "struggle live deal get dealing developed",
        r"^(?:(?:struggle|live|deal|(?:am|have been) (?:dealing|struggling|living)) with|get|developed) ",
        "suffer from {rest}",
    ),
    Phrasing(
        "treated upgraded switched ordered", r"^(?:treated myself to|(?:upgraded|switched) to|ordered) ", "have {rest}"
    ),
    Phrasing("proud", r"^am (?:the|a) proud (?:new )?(?:owner|parent|mum|mom|dad) of ", "have {rest}"),
    Phrasing("towards toward", r"^am working towards? (?=\w)", "am aiming for {rest}"),
    Phrasing("goal", r"^(?:have )?set (?:myself )?(?:a|the) goal to ", "want to {rest}"),
    Phrasing("dreamed dreamt", r"^have (?:dreamed|dreamt) of ", "dream of {rest}"),
    Phrasing("coming lined booked scheduled", r"^(have .+?) (?:coming up|lined up|booked|scheduled)\b", "{0}{rest}"),
]
