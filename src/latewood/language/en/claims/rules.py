"""The English rules. They see a predicate in the first person, without contractions, adverbs or dates.

Each group is filed under the first words that its rules can match, so a predicate meets only a few of them.
"""

from latewood.language.en.claims import household, pursuits
from latewood.language.en.claims.values import END, MODIFIERS, PROPER, ROLE, STOP, A
from latewood.language.en.claims.words import BE, LIKE
from latewood.language.rules import Rule, either

WORK = (
    r"(?:work|am working|have been working|started working|am employed)"
    r"(?: (?:remotely|from home|nights|over|\w{4}[- ]time))?"
)
NEW_JOB = r"(?:have )?(?:got|started|landed|accepted|took|found|have) (?:an?|my) (?:\w+ )?(?:job|position|role)"
LIVE = (
    r"(?:live|reside|am living|am based|am located|have lived|have been living|am settled|settled)"
    r"(?: alone| here| out| up| down)?"
)
MOVED = r"(?:have )?(?:moved|relocated|emigrated)(?: back| house| here| over| out)?"
HOME = (
    rf"(?:an?|the) {MODIFIERS}(?:flat|apartment|house|town|village|city|suburbs?|studio|farm) (?:in|near|of|called"
    r"|outside)"
)
STUDY = r"(?:study|am studying|have been studying|started studying|major in|am majoring in)"
DEGREE = (
    r"(?:am (?:doing|getting|pursuing|working on|finishing|starting|studying for)|started) (?:an?|my) "
    r"(?:phd|doctorate|master'?s|degree|mba|bachelor'?s|[mb]sc|[mb]a|diploma|undergrad)(?: degree)?"
)
QUIT = r"(?:have )?(?:stopped|quit|gave up|given up|cut out)"
LEFT = (
    r"(?:have )?(?:left|quit|lost(?= my job at)|resigned from|(?:got|was|been) (?:fired|laid off|let go) (?:from|by))"
)
NOTICE = r"(?:have )?(?:handed in|gave|given|put in) (?:my )?(?:two weeks'? )?(?:notice|resignation)"
# "I am at Heathrow Airport now" says where the speaker is, not who pays them.
NOT_EMPLOYERS = (
    r"airport|station|park|beach|hotel|mall|street|terminal|gate|'s|starbucks|costco|ikea|walmart|level|chapter"
)
FIRM = either("""
    bank labs? inc ltd group systems logistics health technologies consulting barclays hsbc solutions partners media
    insurance google amazon microsoft apple meta ibm intel oracle deloitte pwc kpmg accenture boeing siemens nhs
""")
SCHOOL = (
    r"\b(?:University|College|School|Academy|State|Tech|MIT|NYU|LSE|UC\w{0,2}|U[BS]C|Harvard|Yale|Stanford|Princeton"
    r"|Cornell|Purdue|McGill|Berkeley|Duke|Caltech|Rutgers)\b"
)
DISCIPLINE = either(r"""
    law med medical medicine vet dental pharmacy art music history science cs business maths? english film design
    architecture philosophy finance psych econ bio drama geography journalism \w+(?:ics|ogy|ing|istry)
""")
LONGER = r"(?:no longer|used to|do not)"
NOT_NOW = r"am (?:no longer|not)"

_GROUPS: dict[str, list[Rule]] = {
    "am go turned have call": [
        Rule("name", r"(?:am called|am named|go by|call me) <name>" + STOP, "is called {}"),
        Rule("age", rf"(?:am|(?:have )?turned) <age>(?:[- ]years?[- ]old\b| ?y/?o\b|{STOP})", "is {} years old"),
        Rule("age", r"am an? <age>(?:[- ]years?[- ]old| ?y/?o\b)", "is {} years old"),
        Rule("age", r"am (?:only|nearly|almost|pushing|about to turn) <age>" + STOP, "is about {} years old"),
        Rule("age", r"am aged <decade>", "is in their {}"),
    ],
    "live reside am have settled moved relocated emigrated bought rent": [
        Rule(
            "lives_in",
            rf"{LIVE}(?: with [\w ]{{1,30}}?)? in (?:{HOME} |downtown |central |rural |the suburbs of )?<place>",
            "lives in {}",
        ),
        Rule(
            "lives_in",
            r"(?:bought|rent|am renting) (?:an?|our first) (?:house|flat|apartment) in <proper>",
            "lives in {}",
        ),
        Rule("lives_in", r"am based out of <place>", "lives in {}"),
        Rule(
            "lives_in",
            rf"{LIVE} (?P<how>near|close to|(?:just |right )?(?:outside|(?:north|south|east|west) of)(?: of)?) <place>",
            "lives {how} {}",
        ),
        Rule("lives_in", rf"{MOVED}(?: from [\w ]{{1,30}}?)? (?:in)?to (?:{HOME} )?<place>", "lives in {}"),
        Rule("lives_in", r"am (?:an? [\w -]{1,40}?|from [\w ]{1,20}),? (?:living|based) in <place>", "lives in {}"),
        Rule("lives_in", r"(?:have )?moved (?:away from|out of) <proper>", "no longer lives in {}", ends=True),
    ],
    "am come grew was": [
        Rule("comes_from", rf"(?:am|come|am an? [\w -]{{1,40}}?|am \d\d,?) from (?:{HOME} )?<place>", "is from {}"),
        Rule(
            "comes_from",
            r"(?P<how>grew up|was born(?: and raised)?|was raised) (?:(?:on|in) an? [\w -]{1,20}? (?=in ))?in <place>",
            "{how} in {}",
        ),
        Rule("comes_from", r"am <nationality>", "is {}"),
        Rule("birth_year", r"was born in <year>\b", "was born in {}"),
        Rule("birthday", r"was born (?:on )?(?:the )?<day>", "'s birthday is {}"),
    ],
    "speak can am": [
        Rule(
            "speaks",
            r"(?:(?:can )?speak(?: fluent| native)?|am (?:fluent in|a native|bilingual in)) <languages>",
            "speaks {}",
        )
    ],
    "work am have started got landed accepted took found became joined was teach run own manage "
    "switched changed moved do": [
        Rule(
            "job",
            rf"(?:{WORK}|{NEW_JOB})(?: (?:at|for|in) [\w&' ]{{1,40}}?)? as (?!a team|a group|hard|much|well"
            rf"|fast){A}?<role>",
            "works as {a}{}",
        ),
        Rule("job", rf"{BE} {A}(?:\d+[- ]years?[- ]old )?<job>", "is {a}{}"),
        Rule("job", rf"(?:got|was|have been) (?:promoted to|hired as) {A}?<role>", "works as {a}{}"),
        Rule(
            "job",
            rf"(?:{BE} (?:the )?|have qualified as an? )(?=(?:head|director|vp|chief) of )<phrase>",
            "works as {}",
        ),
        Rule("job", r"do (?=freelance |.* for a living$)<role>", "works in {}"),
        Rule("job", rf"(?:{WORK}|am(?=.* in \w+(?: \w+)?$)(?! in (?:law|education))) in <field>", "works in {}"),
        Rule("job", r"am paid to <phrase>", "is paid to {}"),
        # Any trade will do where the words around it show that it is one.
        Rule("job", rf"am {A}(?=.* by (?:trade|profession|day)$)<role>", "is {a}{}"),
        Rule("job", r"(?:run|own|manage) (?:an?|my own) <business>", "runs a {}"),
        Rule("job", rf"(?:am |have )?retired{STOP}", "is {}", value="retired"),
        Rule("job", rf"am self[- ]employed{END}", "is {}", value="self-employed"),
        Rule("job", rf"am unemployed{END}", "is {}", value="unemployed"),
        Rule("job", r"teach (?!my|him|her|them|you)<role>", "teaches {}"),
        Rule("job", r"teach (?=at |in )", "is a {}", value="teacher"),
        Rule("works_at", rf"(?:{WORK}|{NEW_JOB})(?: (?:as|in) [\w -]{{1,40}}?)? (?:at|for|by) <place>", "works at {}"),
        Rule(
            "works_at",
            rf"(?:{WORK}|{NEW_JOB})(?: as [\w -]{{1,40}}?)? (?:at|for|in) (?!a company)<workplace>",
            "works at {}",
        ),
        Rule(
            "works_at",
            rf"am {A}{ROLE}(?<!student)(?<!undergrad) (?:working )?(?:at|for|with(?= .*\b{FIRM}\b)) <place>",
            "works at {}",
        ),
        Rule(
            "works_at", rf"am {A}{ROLE}(?<!student)(?<!undergrad) (?:at|for|in) (?!a company)<workplace>", "works at {}"
        ),
        Rule("works_at", r"(?:(?:have )?started at|got hired (?:at|by)|teach (?:\w+ ){0,2}at) <proper>", "works at {}"),
        Rule(
            "works_at",
            rf"(?:have )?joined (?={PROPER} as an? (?!member|volunteer)|.*\b{FIRM}$)(?!.*group$)<proper>",
            "works at {}",
        ),
        Rule("works_at", rf"am at (?!.*(?:{NOT_EMPLOYERS}))(?={PROPER} (?:now|these days)$)<proper>", "works at {}"),
        Rule("works_at", r"(?:have )?accepted (?:an?|the) (?:job )?offer (?:from|with) <proper>", "works at {}"),
        Rule("works_at", r"(?:switched|changed|moved) (?:jobs|companies) to <proper>", "works at {}"),
        Rule(
            "works_at",
            rf"have been (?:at|with) (?!.*(?:{NOT_EMPLOYERS}))(?=.* years?$)(?=.*\b{FIRM}\b)<proper>",
            "works at {}",
        ),
        Rule("job", rf"(?:joined|started at) {PROPER} as {A}<role>", "works as {a}{}"),
    ],
    "left quit resigned got was have lost no never do used stopped handed gave put": [
        Rule("works_at", rf"{NOTICE} (?:at|with) <proper>", "has given notice at {}", ends=True),
        Rule("works_at", rf"{LEFT} (?:my job at )?<proper>", "no longer works at {}", ends=True),
        Rule(
            "works_at",
            rf"(?:{LONGER} work|stopped working|(?:have )?never worked) (?:at|for) <place>",
            "no longer works at {}",
            ends=True,
        ),
        Rule("works_at", rf"{LEFT} (?:my job at )?{PROPER} (?:for|to join|and joined) <proper>", "works at {}"),
        *(
            Rule(
                name,
                r"(?:have )?(?:(?:left|quit|lost|resigned from) my job|resigned|(?:got|was|been) (?:fired"
                rf"|laid off|made redundant)){STOP}",
                "left their job",
                ends=True,
            )
            for name in ("works_at", "job")
        ),
    ],
    "no never do used am stopped quit gave have sold cut went": [
        Rule("lives_in", rf"(?:{LONGER} live|(?:have )?never lived) in <place>", "no longer lives in {}", ends=True),
        Rule("diet", rf"(?:{NOT_NOW}|used to be|{QUIT} being) (?:an? )?<diet>", "is no longer {}", ends=True),
        Rule("diet", rf"(?:{NOT_NOW}|used to be|{QUIT}(?: being| doing)?) <regimen>", "is no longer {}", ends=True),
        Rule("likes", r"(?:have gone|went) off <things>", "no longer likes {}", ends=True),
        Rule("dislikes", r"(?:have gone|went) off <things>", "dislikes {}"),
        Rule("job", rf"(?:{NOT_NOW}|used to be|{LONGER} work as) {A}<job>", "is no longer {a}{}", ends=True),
        Rule("allergic_to", rf"{NOT_NOW} allergic to <things>", "is no longer allergic to {}", ends=True),
        Rule(
            "likes",
            rf"(?:(?!do not(?!.* any ?more)){LONGER} {LIKE}|{NOT_NOW} into) <things>",
            "no longer likes {}",
            ends=True,
        ),
        Rule(
            "hobby",
            rf"(?:{LONGER} (?:play|do|go)|{QUIT}(?: playing| doing)?) (?:the )?<pastime>",
            "gave up {}",
            ends=True,
        ),
        Rule(
            "owns",
            rf"(?:(?:have )?sold|gave away|{LONGER} (?:have|own)) (?:my|our|an?|the) (?:old )?<possession>",
            "no longer has their {}",
            ends=True,
        ),
        Rule("pet", rf"{LONGER} (?:have|own) (?:an?|any) <animal>", "has no {}", ends=True),
        Rule("avoids", rf"{QUIT} (?:eating |drinking (?=\w))?<food>", "has given up {}"),
    ],
    "study am have started major go attend": [
        Rule(
            "studies_at",
            rf"(?:{STUDY}|{DEGREE}|am an? [\w -]{{0,30}}(?:student|undergrad|freshman|sophomore|junior|senior|major))"
            rf"(?: [\w ]{{1,30}}?)? at <place>",
            "studies at {}",
        ),
        Rule(
            "studies",
            r"am (?:studying|training|in school) to (?:be|become) (?P<a>an?) <role>",
            "is training to be {a} {}",
        ),
        Rule(
            "studies",
            r"am (?:doing|getting|pursuing) (?:an?|my) (?=(?:mba|phd|ged)\b(?! in))<role>",
            "is studying for the {}",
        ),
        Rule("studies", r"am in (?:my \w+ year (?:of|at|studying) |(?=\w+ school))<role>", "is a student of {}"),
        Rule(
            "studies",
            r"am an? (?:\w+[- ]year )?(?!(?:grad|graduate|college|university|phd|\w+[- ](?:time|year)|good|new)\b)"
            rf"(?=(?:\w+ )?\w+ major|(?:\w+ )?{DISCIPLINE} student)"
            r"<noun> (?:major|student)\b",
            "studies {}",
        ),
        Rule("studies", rf"am taking (?:an? )?<noun> (?:class|lessons|classes|course){END}", "is learning {}"),
        Rule("studies_at", rf"attend (?={PROPER}$)(?!.*(?:church|AA))<proper>", "studies at {}"),
        Rule("studies_at", rf"(?:go to|attend) (?=.*{SCHOOL})<proper>", "studies at {}"),
        Rule(
            "studies",
            rf"(?:{STUDY}|{DEGREE} in|am an? [\w -]{{0,20}}student (?:studying|in)) (?!hard|late|best|abroad"
            r"|prep)<subject>",
            "studies {}",
        ),
        Rule(
            "studies",
            r"(?:am|have been|started) (?:learning|teaching myself) (?:(?:how )?to (?:play (?:the )?|(?=code|drive"
            r"|cook|swim|sew|knit|draw|paint|surf|ski|sail))|the )?(?!a lot)<subject>",
            "is learning {}",
        ),
    ],
}

RULES: dict[str, list[Rule]] = {}
for _heads, _rules in (*_GROUPS.items(), *household.GROUPS.items(), *pursuits.GROUPS.items()):
    for _head in _heads.split():
        RULES.setdefault(_head, []).extend(_rules)
