"""The English vocabulary of time: names, counts, and the cues that give a clause its tense."""

from string import ascii_letters, digits

from latewood.language.dates.grammar import pattern
from latewood.language.dates.spans import Direction, Part, Unit


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _numbered(names: str, first: int) -> dict[str, int]:
    return {name: index for index, group in enumerate(names.split(), first) for name in group.split("/")}


MONTHS = _numbered(
    "january/jan february/feb march/mar april/apr may june/jun july/jul august/aug "
    "september/sept/sep october/oct november/nov december/dec",
    1,
)
WEEKDAYS = _numbered(
    "monday/mon tuesday/tues/tue wednesday/weds/wed thursday/thurs/thur/thu friday/fri saturday/sat sunday/sun",
    0,
)
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
HOLIDAYS = {
    "christmas eve": (12, 24),
    "christmas day": (12, 25),
    "christmas": (12, 25),
    "xmas": (12, 25),
    "new year's eve": (12, 31),
    "new years eve": (12, 31),
    "new year's day": (1, 1),
    "new years day": (1, 1),
    "valentine's day": (2, 14),
    "valentines day": (2, 14),
    "halloween": (10, 31),
}
ORDINALS = _numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
    1,
)
NUMBERS = _numbered(
    "one/a two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen",
    1,
)
TENS = {name: 10 * tens for name, tens in _numbered("twenty thirty forty fifty sixty", 2).items()}
VAGUE_COUNTS = {"couple": (2, 3), "few": (2, 5), "several": (3, 7)}
UNITS: dict[str, Unit] = {"day": "day", "night": "day", "week": "week", "weekend": "weekend"}
UNITS |= {"month": "month", "year": "year", "yr": "year"}
PARTS: dict[str, Part] = {"early": "early", "beginning": "early", "start": "early", "mid": "middle"}
PARTS |= {"middle": "middle", "late": "late", "end": "late"}
OFFSETS = {"last": -1, "past": -1, "this past": -1, "this": 0, "this coming": 1, "coming": 1, "next": 1}
NEAR_DAYS = {"day before yesterday": -2, "night before last": -2, "day after tomorrow": 2}
NEAR_DAYS |= {"yesterday": -1, "last night": -1, "tomorrow": 1, "tmrw": 1}

FOUR_DIGITS = "0000"
_FOLD = bytes(
    ord(char.lower() if char in ascii_letters else "0" if char in digits else " ") for char in map(chr, range(256))
)

CLAUSE_BREAK = pattern(r"[.!?;,\n]|\b(?:but|because|so(?= (?:i|we|it)\b)|though|while)\b")
_FUTURE = pattern(
    r"'ll\b|\b(?:will|won't|shall|gonna|plans? to|planning|hop(?:e|ing)|wants? to|needs? to|ha(?:ve|s) to"
    r"|due|scheduled|upcoming|let's|see you|can't wait|looking forward|remind me|starts|begins|leaves"
    r"|how about|works for|should|can (?:we|you)|(?:is|are) (?:on|in))\b"
    r"|(?:'m|'re|'s|\bam|\bis|\bare) (?:\w+ )?\w+ing\b"
)
_PAST = pattern(
    r"\b(?:was|were|had|did|didn't|been|went|got|saw|met|made|took|came|left|ran|ate|bought|began|gave|won"
    r"|lost|told|said|found|felt|spent|wrote|flew|drove|broke|sold|paid|sent|fell|threw|built|heard|sang)\b"
    # A regular past needs its subject, or "I'm so worried about Friday" would be one.
    r"|(?:^ ?|\b(?:i|we|he|she|they|you|it|who|ve|have|has|just|also|(?:my|our|the) \w+|(?-i:[A-Z])\w+) )"
    r"(?:\w+ly )?(?!excited)\w{2,}[^e\W]ed\b"
)
_SINCE = pattern(r"\b(?:since|back in|back on) \Z")
_BOOKED = pattern(
    r"(?<!had )(?<!'d )(?<!was )(?<!were )(?<!originally )"
    r"\b(?:(?:re)?booked|reserved|arranged|signed up|registered|(?:got|bought) (?:\w+ ){0,2}(?:tickets?|flights?))\b"
    r".* for (?:the )?\Z"
)
_INTENT = pattern(
    r"^ ?(?:thinking(?! back)|considering|going|flying|moving|starting|heading|hosting|off to)\b"
    r"|\b(?:might(?! have)|would (?:like|love))\b"
)
# "The wedding is 20 October" looks ahead, and "today is 20 October" and "it is from May" do not.
_PRESENT = pattern(r"(?<!today)(?<!\bit)(?<!date)(?: is| are|(?<=[a-z]{3})'s) (?:the )?\Z")
_AND = pattern(r"\band\b")
_LISTED = pattern(r" (?:an?|some) (?!.*\b(?:is|are|has|have|comes|arrives)\b)")
_AHEAD = pattern(r"\b(?:for|to|by) (?:the )?\Z|\b(?:to (?:plan|book|arrange|schedule)|booked|scheduled) ")


def fold(text: str) -> str:
    """Lower-case letters, zeros for digits and spaces for the rest: far cheaper than a regex."""
    return text.encode("ascii", "replace").translate(_FOLD).decode()


def tense(before: str, after: str) -> Direction:
    *earlier, own = _AND.split(before)
    direction = _own_tense(own, _AND.split(after)[0])
    # In "I planted ferns and a rose in spring" the verb lies before the "and".
    while direction is Direction.NEAREST and earlier and _LISTED.match(own):
        direction = _own_tense("and".join([earlier.pop(), own]), "")
    return direction


def _own_tense(before: str, after: str) -> Direction:
    if _SINCE.search(before):
        return Direction.PAST
    if _BOOKED.search(before):
        return Direction.FUTURE
    for side in (before, after):
        # Future first: plans are full of participles ("will be married").
        if _FUTURE.search(side):
            return Direction.FUTURE
        if _PAST.search(side):
            # In "moved it to Friday" the tense is that of the arranging.
            return Direction.NEAREST if _AHEAD.search(before) else Direction.PAST
    return Direction.FUTURE if _INTENT.search(before) or _PRESENT.search(before) else Direction.NEAREST


def count(phrase: str) -> tuple[int, int]:
    """The least and the most that a count may mean."""
    if phrase[0].isdigit():
        numbers = [int(number) for number in pattern(r"\d+").findall(phrase)]
        return min(numbers), max(numbers)
    parts = fold(phrase).split()
    for part in parts:
        if part in VAGUE_COUNTS:
            return VAGUE_COUNTS[part]
    values = [TENS.get(part) or NUMBERS[part] for part in parts if part != "or"]
    return (min(values), max(values)) if "or" in parts else (sum(values), sum(values))
