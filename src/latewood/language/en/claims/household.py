"""The English rules for family, pets, diet and health, filed as in rules.py."""

from latewood.language.en.claims.values import END, MODIFIERS, STOP, A
from latewood.language.en.claims.words import ANIMAL, BE, COUNT
from latewood.language.rules import Rule, either

HAVE = r"(?:have got|have adopted|have|own|got|adopted|rescued|brought home)"
# An allergy to one of these is a joke.
CHORE = either("mondays mornings work cardio meetings commitment drama bullshit small_talk housework maths?")

GROUPS: dict[str, list[Rule]] = {
    "am got have broke split married": [
        Rule(
            "marital_status",
            r"am (?:going through a divorce|getting (?:a divorce|divorced))",
            "is {}",
            value="getting divorced",
        ),
        Rule("marital_status", r"am an? (?=widow|single (?:mum|mom|dad|parent|mother|father))<role>", "is a {}"),
        Rule("marital_status", r"(?:am|got|have been) <status>", "is {}"),
        Rule("partner", r"(?:am|got|have been) (?P<how>married to|engaged to|dating|seeing) <person>", "is {how} {}"),
        Rule("sister", r"have (?:got )?(?P<a>an?|one) (?=.*sister)<kin>", "has {a} {}"),
        Rule("sister", r"have (?:got )?(?=\w+ (?:\w+ )?sisters\b)<role>", "has {}"),
        Rule("brother", r"have (?:got )?(?=\w+ (?:\w+ )?brothers\b)<role>", "has {}"),
        Rule("brother", r"have (?:got )?(?P<a>an?|one) (?=.*brother)<kin>", "has {a} {}"),
        Rule("son", r"have (?:got )?(?P<a>an?) (?=.*\bson)<kin>", "has {a} {}"),
        Rule("daughter", r"have (?:got )?(?P<a>an?) (?=.*daughter)<kin>", "has {a} {}"),
        Rule("children", r"have (?:got )?(?=twin)<role>", "has {}"),
        Rule("grandchild", r"have (?:got )?(?=\w+ grand(?:kids|children|sons|daughters))<role>", "has {}"),
        Rule(
            "child",
            r"have (?:\w+ )?(?:kids|children),? (?:called |named )?(?=(?-i:[A-Z]))<pets>",
            "has a child called {}",
        ),
        Rule("partner", r"married <person>", "is married to {}"),
        Rule("partner", r"(?:have )?(?:broke|broken|split) up with <person>", "broke up with {}", ends=True),
        Rule(
            "partner",
            rf"(?:have )?(?:(?:broke|broken|split) up|got divorced)(?:{STOP}| with my)",
            "broke up with their partner",
            ends=True,
        ),
        Rule(
            "children",
            r"have (?:got )?<count> (?:\w+ )?(?P<who>teenagers|toddlers|kids?|child(?:ren)?|sons?|daughters?|boys"
            r"|girls)\b",
            "has {} {who}",
        ),
        Rule(
            "children",
            rf"am (?:an? (?:\w+ )?)?(?:mum|mom|mother|dad|father|parent) (?:of|to) <count>(?: kids| children|{END})",
            "has {} children",
        ),
    ],
    "have own keep got adopted rescued brought": [
        Rule(
            "pet",
            rf"{HAVE} (?P<pet>(?:an?|{COUNT}) {MODIFIERS}{ANIMAL}s?)(?:,? (?:called|named)|,) <pets>",
            "has {pet} called {}",
        ),
        Rule("pet", rf"(?:{HAVE}|keep) (?={ANIMAL}s\b)<animal>", "has {}"),
        Rule("pet", rf"{HAVE} (?P<a>an?|{COUNT}) (?!.*(?:hot ?dog|chicken\b))<animal>", "has {a} {}"),
    ],
    "am have take developed turned went eat follow keep became suffer was got switched started": [
        Rule(
            "diet",
            rf"(?:{BE}|went|turned|am going|have gone|eat|keep|switched to) (?:an? )?(?:strict |lifelong "
            rf"|[\w-]+ and )?<diet>(?: diet| household| family)?{END}",
            "is {}",
        ),
        Rule(
            "diet", r"(?:follow|am following|am on|eat|am doing) (?:an? |the )?(?:strict )?<diet>", "follows a {} diet"
        ),
        Rule("diet", rf"(?:{BE}|went|have gone|eat|keep|switched to) (?:[\w-]+ and )?<regimen>{END}", "eats {}"),
        Rule(
            "diet",
            r"(?:follow|(?:am|have been) (?:following|on|doing|eating)|eat|started) (?:an? |the )?"
            r"(?:strict )?<regimen>",
            "eats {}",
        ),
        Rule("condition", r"have (?:an? )?(?=\w+ intolerance$)<things>", "has {}"),
        Rule(
            "allergic_to",
            rf"(?:{BE} allergic to|(?:have|(?:have )?developed) (?:got )?(?:an? )?(?:\w+ )?allerg(?:y"
            rf"|ies) to) (?!{CHORE}(?:{STOP}))<things>",
            "is allergic to {}",
        ),
        Rule(
            "allergic_to",
            r"have (?:got )?(?:an? )?(?:severe |mild |bad |serious )?+<noun> allerg(?:y|ies)\b(?! to)",
            "has a {} allergy",
        ),
        Rule(
            "condition",
            r"(?:have(?: got| had)?|suffer from|(?:was|got|have been) diagnosed with) (?P<a>an? )?<illness>",
            "has {a}{}",
        ),
        Rule("condition", r"(?:was|got|have been) diagnosed with <things>", "has {}"),
        Rule("condition", r"(?:take|am on|am taking) [\w ]{1,30} for (?:my )?<illness>", "has {}"),
        Rule("condition", r"(?:take|am on|am taking) <medicine>", "takes {}"),
        Rule("trait", r"am not (?:much of )?(?P<a>an? )<trait>", "is not {a}{}", ends=True),
        Rule("condition", r"am (?:an? |\w+ (?:weeks|months) )?<ailing>", "is {}"),
        Rule(
            "trait",
            rf"{BE} (?:a bit of |a bit |more of |such )?{A}?(?:total |huge |real |very |pretty )?<trait>",
            "is {a}{}",
        ),
    ],
}
