"""The many ways to say a thing in English, each turned into the plain way that the rules read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from latewood.language.en.claims import words
from latewood.language.en.claims.values import CAPITAL, MODIFIERS, PROPER, ROLE
from latewood.language.rules import compiled, either


@dataclass(frozen=True)
class Phrasing:
    """Words like `pattern` mean `plain`. It is tried only on text that holds one of the `cues`, or any if none."""

    cues: str
    pattern: str
    plain: str

    @cached_property
    def triggers(self) -> frozenset[str]:
        return frozenset(self.cues.split())


def rephrased(table: Sequence[Phrasing], text: str) -> Iterator[str]:
    """The plain form of each phrasing that the text holds. "{all}" stands for the match, "{rest}" for what follows."""
    present = set(compiled(r"[a-z]+").findall(text.lower()))
    for row in table:
        if (not row.cues or not row.triggers.isdisjoint(present)) and (match := compiled(row.pattern).search(text)):
            yield row.plain.format(*match.groups(""), all=match[0], rest=text[match.end() :])


_FAMILY = either("""
    mum mom mam dad mother father grandma granny nan nana grandpa grandad wife husband hubby son daughter sister
    brother boyfriend girlfriend gf bf partner fianc[eé]e? boss roommate flatmate
""")
_KINDS_OF_PERSON = rf"(?:{ROLE}|{words.DIET}|{words.AILING}|{words.TRAIT}|(?:mum|mom|dad|mother|father) of \w+)"
_PERSON = rf"(?:\d\d[- ]year[- ]old |type \w+ |lifelong |total |single )?{_KINDS_OF_PERSON}"
_ATTRIBUTE = r"(?:(?:[\w-]+ )?fav\w*(?: \w+){1,3}?|birthday|home ?town|(?:\w+ )?(?:hobby|language|goal)|major|employer)"
_ANYONE = r"(?:you (?:can|may)|feel free to|(?:most )?people|every(?:one|body)|friends)"
_DOING = either("""
    allergic_to based obsessed_with off_to from_(?-i:[A-Z])\\w+ not_(?:an?_(?:\\w+_)?fan|keen|into|big_on) into_\\w+
    hooked_on addicted_to crazy_about married engaged divorced widowed retired terrified_of scared_of fluent_in
    \\d\\d_years_old \\d\\d_?y/?o on_(?:keto|an?_[\\w-]+_diet) self-employed unemployed in_my \\w+_intolerant
    \\w+_(?:weeks|months)_pregnant
    (?:liv|work|fly|mov|train|sav|study|turn|major|learn|head|go|try|hop|plann|start|do|tak|visit|host|runn)ing
    (?:gett|travell?|meet|hav|leav|driv|cutt|aim|teach|intern|follow|eat|prepar|relocat)ing (?-i:enjoying|loving)
""")
_DOES = either("""
    \\w+ed hit grew_up got bought live_(?:in|near|with|just)
    work_(?:at|as|for|in) can_not_(?:stand|eat|have|get_enough) hate quit have_(?:an?|two|three) picked_up gave_up
    went_(?:vegan|veg\\w+|keto|\\w+[-_]free) took_up never_liked own_an? drive_an?
    do_not_(?:eat|drink|like) want_to adore prefer turn_\\d\\d would_love_to
    love(?!_(?:the|to|ya|hearing|seeing|talking|chatting|is|u)\\b)
""")

# Whole clauses that have no subject, or have it in the wrong place. The first that fits is read.
CLAUSES = [
    Phrasing("me", rf"^me and (?:my {words.RELATIVE}(?: {CAPITAL})?|the \w+|{CAPITAL}) ", "we {rest}"),
    Phrasing(
        "", rf"^(?:the (?=wife|hubby))?((?:{words.KIN_KIND} )?{_FAMILY}(?:'s)?) (?!of |here|and )", "my {0} {rest}"
    ),
    Phrasing("birthday", r"^it(?:'?s| is| was| will be) my (?:\w+ )?birthday ", "my birthday is {rest}"),
    Phrasing("birthday", rf"^it(?:'?s| is) (my {words.RELATIVE}'s) birthday ", "{0} birthday is {rest}"),
    Phrasing(
        "my",
        rf"^(?!wh)(.+?)(?: is| are|'s| has (?:always )?been| has to be) (?:{words.ADVERB} "
        rf"|by far )*my ({_ATTRIBUTE})(?: by far| ever|,.*)?$",
        "my {1} is {0}",
    ),
    Phrasing("", r"^(fav\w* \w+|birthday|home ?town|hobbies|dream|goal|dob)(?='s| is| are)", "my {0}{rest}"),
    Phrasing("is are", rf"^(?:the )?(?=(?:plan|dream) is to |{MODIFIERS}{words.OCCASION} (?:is|are) )", "my {rest}"),
    Phrasing(
        "dentist doctor interview exam flight surgery",
        r"^(?=(?:dentist|doctor|interview|exam|flight|surgery) (?:on|at|next|this|tom))",
        "I have the {rest}",
    ),
    Phrasing("family all", r"^(?:we are all|my (?:whole |entire )family (?:is|are)) ", "I am {rest}"),
    Phrasing(
        "dream goal ambition",
        r"^it(?:'?s| is| has)(?: always been)? my (?:\w+ )?(?:dream|goal|ambition) to ",
        "my dream is to {rest}",
    ),
    Phrasing("home", rf"^({PROPER}) (?:is|has been) (?:my |our )?home\b", "I live in {0}"),
    Phrasing(
        "call calls refer address",
        rf"^(?:{_ANYONE} )?(?:just )?(?:calls? me|refer to me as|address me as) (?={CAPITAL})",
        "I am called {rest}",
    ),
    Phrasing("allergy intolerance", r"^(?!no )((?:[\w-]+ ){1,2}(?:allergy|intolerance)) here\b", "I have a {0}"),
    Phrasing(
        "here",
        rf"^({MODIFIERS}{words.ANIMAL}|{MODIFIERS}{words.POSSESSION}) (?:owner|user|mum|mom|dad) here\b",
        "I have a {0}",
    ),
    Phrasing(
        "here",
        rf"^(?:an? )?({_PERSON}|[\w -]+ (?:fan|lover|nerd|major|native)|\d\d[- ]year[- ]old(?: \w+)?) here\b",
        "I am a {0}",
    ),
    Phrasing(
        "",
        rf"^(?:\w+[- ]year [\w ]+ student|(?!(?:dear|hey|hello|thanks?|act|you|ask|call|see|be)\b)[\w-]+ {ROLE}"
        rf"(?= at {PROPER}$|, \d+ years| by trade)|(?:retired|freelance|full[- ]time) {ROLE})(?= at |,|$)",
        "I am a {all}{rest}",
    ),
    Phrasing("as being", r"^(?:speaking )?(?:as|being) (?:someone|somebody|a person) (?:who|that) ", "I {rest}"),
    Phrasing("with", r"^as (?:someone|somebody|a person) with ", "I have {rest}"),
    Phrasing("as being", r"^(?:speaking )?(?:as (?=an? )|as someone |being )", "I am {rest}"),
    Phrasing("m f", r"^([1-9]\d) ?[mf]\b(?:$|,| here)", "I am {0}"),
    Phrasing("at", r"^at (?:age |the age of )?([2-9]\d)(?:$|,| I )", "I am {0}"),
    Phrasing(
        "work", r"^the (?:company|firm|place) (?:that |where )?I work (?:for |at )?is (?:called )?", "I work at {rest}"
    ),
    Phrasing("day week", r"^(?:my )?(?:first|second) (?:day|week) (?:at|working at) ", "I work at {rest}"),
    Phrasing("me", r"^no ([\w ,]+) for me$", "I avoid {0}"),
    Phrasing("me", r"^([\w ]+?) (?:does|do) not agree with me", "I avoid {0}"),
    Phrasing("born", rf"^({PROPER}) born and (?:raised|bred)", "I am from {0}"),
    Phrasing("fan", r"^((?:big|huge|massive|lifelong|die-?hard) (?:[\w-]+ ){0,3}fan)\b", "I am a {0}{rest}"),
    Phrasing("born raised diagnosed", r"^(?=(?:born|raised|diagnosed) )", "I was {rest}"),
    Phrasing("been lived worked", rf"^(?:{words.ADVERB} )*(?=(?:(?:never )?been|lived|worked) )", "I have {rest}"),
    Phrasing(
        "",
        rf"^(?:{words.ADVERB} )*(?={_DOING}\b(?!.* (?:is|are|was|can|will|must|would|has|sounds?|helps|makes|gives"
        rf"|brings|tips|advice)\b))",
        "I am {rest}",
    ),
    Phrasing("", rf"^(?:{words.ADVERB} )*(?={_DOES}\b)", "I {rest}"),
    Phrasing("for since", rf"^({words.DIET}|{words.REGIMEN}|sober) (?=for \w+ years|since)", "I am {0} {rest}"),
    Phrasing(
        "",
        rf"^(?=(?:big|job|final|dentist|doctor's|driving) {MODIFIERS}{words.OCCASION} (?:on|next|this|tom))",
        "I have a {rest}",
    ),
]

_MY = r"\b(?:my|our)"
_SOME = rf"(?:an?|{words.COUNT})"
_HOUSE = r"(?:flat|apartment|house|home|condo|garden|balcony|backyard)"

# What a phrase takes for granted, wherever in an asserted clause it stands.
MENTIONS = [
    Phrasing(
        "job role",
        r"\b(?:my (?:new |current |day )?|(?:day|week) \d+ (?:at|of|in) the new )"
        rf"(?:job|role|shifts?|internship) (as an? {ROLE}|at {PROPER})",
        "I work {0}",
    ),
    Phrasing("boss manager team colleagues", rf"\bmy (?:boss|manager|team|colleagues) at ({PROPER})", "I work at {0}"),
    Phrasing("employer", rf"\bmy employer,? ({PROPER})", "I work at {0}"),
    Phrasing("in", rf"{_MY} (?:new |little |small )?{_HOUSE} (?:here )?in ({PROPER})", "I live in {0}"),
    Phrasing("where", rf"\b({PROPER}),? where (?:I|we) live\b", "I live in {0}"),
    Phrasing("hometown", rf"\bmy hometown(?:,| of)? ({PROPER})", "I am from {0}"),
    Phrasing(
        "phd degree master masters", r"\b(?:for|of|through|with) my (?:phd|degree|master'?s) in ", "I study {rest}"
    ),
    Phrasing("allergy", r"\bmy ((?:\w+ ){1,2}allergy)", "I have a {0}"),
    Phrasing("my", rf"\bmy ((?:type \w+ )?{words.ILLNESS})\b", "I have {0}"),
    Phrasing(
        "my our",
        rf"{_MY} (?:new )?((?:(?:19|20)\d\d )?{words.BRAND}(?: (?!I\b)(?:{CAPITAL}|\d+)){{0,2}})\b",
        "I have a {0}",
    ),
    Phrasing("old yo", rf"{_MY} (\w+)[- ]?(?:year[- ]old|yo) ({words.KIN_WORD})\b(?! {CAPITAL})", "my {1} is {0}"),
    Phrasing(
        "with",
        rf"^I am an? [\w -]+ with (?=an? |\w+ (?:kids|children|cats|dogs)|(?:type \w+ )?{words.ILLNESS})",
        "I have {rest}",
    ),
    Phrasing(
        "with",
        r"^I (?:am (?:\w+ )?married|live(?: in \w+)?) with (?:my \w+ and )?(?=an? |\w+ (?:kids|children|cats|dogs))",
        "I have {rest}",
    ),
    Phrasing(
        "my our",
        rf"{_MY} (?:{words.COUNT} )?({words.ANIMAL}s),? (?:are (?:called |named )?)?({CAPITAL} and {CAPITAL})",
        "I have two {0} called {1}",
    ),
    Phrasing(
        "my our",
        rf"{_MY} (?:{words.COUNT} )?(?:kids|children|twins),? (?:are (?:called |named )?)?({CAPITAL} and {CAPITAL})",
        "I have children called {0}",
    ),
    Phrasing(
        "and",
        rf"^(?:I|we) have (?:got )?{_SOME} {MODIFIERS}(?:{words.ANIMAL}s?|kids|children) and (?={_SOME} )",
        "I have {rest}",
    ),
    Phrasing("my our", rf"{_MY} ({words.COUNT} (?:kids|children|sons|daughters|boys|girls|cats|dogs))\b", "I have {0}"),
]
