"""The rules for dates in English, and for dates in digits."""

from collections.abc import Callable, Iterable, Set
from datetime import date
from re import Match, Pattern

from latewood.language.dates.grammar import Grammar, Modifier, Rule, pattern, preceded_by
from latewood.language.dates.spans import Direction, Span
from latewood.language.en.dates import lexicon, meanings
from latewood.language.en.dates.lexicon import HOLIDAYS, MONTHS, SEASONS, UNITS, WEEKDAYS, words


def _any(names: Iterable[str]) -> str:
    return f"(?:{'|'.join(names)})"


_MONTH = rf"(?P<month>{_any(MONTHS)})\b"
_DOT = r"(?:(?<=\b[a-z]{3})(?<!may)\.|(?<=sept)\.)?"
_WEEKDAY = rf"(?P<weekday>{_any(WEEKDAYS)})\b"
_NAMED_DAY = rf"(?:{_any(WEEKDAYS)}\.?,? (?:the )?)?"
_TH = r"(?:st|nd|rd|th)"
_TO = r"(?: ?[-–—~] ?| (?:to|through|thru|until|till) )"
_NO_AMOUNT = (
    r"(?![%+]|[.,:/]\d| ?(?:dollars|euros|bucks|pounds|usd|words|people|times|miles|km|meters|steps|points"
    r"|calories|percent|characters|tokens|ms|[ap]m|(?:second|minute|hour|day|week|month|year)s)\b)"
)
_YEAR = rf"(?P<year>(?:19|20)\d\d)\b{_NO_AMOUNT}"
_OF_YEAR = rf"(?:(?:,? |,| of ){_YEAR}|(?:,| of)? (?P<which>last|this|next) year\b)"
_WHICH = r"(?P<which>this past|this coming|last|past|this|coming|next)"
_ONES = _any(lexicon.NUMBERS)
_COUNT = (
    r"(?P<count>(?<![.,/])\d{1,6}(?:(?:-| or | to )\d{1,2})?|(?:a )?(?:couple(?: of)?|few)|several"
    rf"|{_any(lexicon.TENS)}(?:[- ]{_ONES})?|{_ONES}(?: or {_ONES})?)"
)
_UNIT = r"(?P<unit>day|night|weekend|week|month|year|yr)s?\b"
_HOLIDAY = rf"(?P<holiday>{_any(HOLIDAYS)})\b"

_PREPOSITION = pattern(r"\b(?:in|since|during|until|till|from|between|throughout|before|after|around) \Z")
_SEASON_CUE = pattern(r"\b(?:in|since|during|until|over) (?:the )?\Z")
_HOLIDAY_CUE = pattern(r"\b(?:on|at|for|over|since|during|until|before|after|by|from) \Z")
# A weekday that is a habit, or that belongs to the date before it, is not the nearest one.
_STANDS_ALONE = pattern(
    r"(?<!every )(?<!each )(?<!every other )(?<!\ba )(?<!\bany )(?<!black )"
    r"(?<!ago on )(?<!\d, )(?<!\d \()\Z"
)
_BETWEEN = pattern(r"\bbetween \Z")
_MOVED = pattern(r"\b(?:moved?|changed?|pushed|rescheduled?|postponed?|shifted|switched)\b.* from \Z")
_RANGE, _AND = pattern(rf"{_TO}(?:the )?"), pattern(r" and (?:the )?")

_DIGITS = {lexicon.FOUR_DIGITS}
_UNITS = frozenset(UNITS) | {f"{unit}s" for unit in UNITS}
_BIG_UNITS = words("week weekend month year")
_HOLIDAYS = words("christmas xmas eve valentine valentines halloween year years")
_NAMED = rf"(?:{_MONTH}|(?P<season>{_any(SEASONS)})\b|{_HOLIDAY})"
_NAMES = {*MONTHS, *SEASONS, *_HOLIDAYS}
_DAY = rf"(?P<day>\d\d?|{_any(lexicon.ORDINALS)}(?= of )){_TH}?\b(?:{_TO}(?P<until>\d\d?){_TH}?\b)?"
_NOT_AFTER_MONTH = "".join(rf"(?<!\b{name} )" for name in MONTHS)  # The 4 in "May 4 - 9 June" is taken.
_NOT_OWNED = r"(?! (?:of|before|after)\b)"


def _rule(
    triggers: Iterable[str],
    source: str,
    resolve: Callable[[Match[str], date, Direction], Span | None],
    *,
    recurs: bool = False,
    cue: Pattern[str] | None = None,
) -> Rule:
    return Rule(frozenset(triggers), rf"\b{source}", resolve, recurs, cue)


_RULES = (
    _rule(
        _DIGITS,
        r"(?<![./])(?P<year>[12]\d{3})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\d|\.\d)",
        meanings.year_first,
    ),
    _rule(
        _DIGITS,
        r"(?<![./])(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)\2(?P<year>(?:19|20)\d\d)\b(?!\.\d)",
        meanings.year_last,
    ),
    _rule(_DIGITS, rf"{_YEAR}(?![-/]\d\d?\b)", meanings.whole_year, cue=_PREPOSITION),
    _rule(
        MONTHS,
        rf"{_NAMED_DAY}{_MONTH}{_DOT} (?P<of>the (?=\d\d?{_TH}))?{_DAY}"
        rf"(?! {_any(MONTHS)}\b)(?:{_OF_YEAR}|{_NO_AMOUNT})",
        meanings.month_and_day,
        recurs=True,
    ),
    _rule(
        MONTHS,
        rf"{_NAMED_DAY}(?<![.,:/$])(?=\d|\w+ of ){_NOT_AFTER_MONTH}{_DAY} "
        rf"(?P<of>of )?{_MONTH}(?! \d\d?\b(?!:))(?:{_DOT}{_OF_YEAR})?",
        meanings.month_and_day,
        recurs=True,
    ),
    _rule(_NAMES, rf"{_NAMED}{_DOT}{_OF_YEAR}", meanings.named),
    _rule(_NAMES, rf"{_WHICH} {_NAMED}(?: (?P<day>\d\d?){_TH}?\b{_NO_AMOUNT})?", meanings.last_or_next_named),
    _rule(MONTHS, rf"{_MONTH}(?!'s)", meanings.named, recurs=True, cue=_PREPOSITION),
    _rule(SEASONS, rf"(?P<season>{_any(SEASONS)})\b(?! of | boot)", meanings.named, recurs=True, cue=_SEASON_CUE),
    _rule(_HOLIDAYS, _HOLIDAY, meanings.named, recurs=True, cue=_HOLIDAY_CUE),
    _rule(
        words("0st 0nd 0rd 0th 00st 00nd 00rd 00th"),
        rf"(?<=the )(?P<day>\d\d?){_TH}\b(?: of (?P<which>last|this|next) month\b)?",
        meanings.day_of_month,
        recurs=True,
        cue=pattern(r"\b(?:on|by|until|since|from) the \Z"),
    ),
    _rule(
        words("today tonight morning afternoon evening yesterday night tomorrow tmrw"),
        rf"(?P<name>{_any(lexicon.NEAR_DAYS)}|today|tonight|this (?:morning|afternoon|evening))\b(?:'s\b)?",
        meanings.near_day,
    ),
    _rule(
        WEEKDAYS,
        rf"(?:{_WHICH} |(?<=\bon )(?P<on>))?{_WEEKDAY}",
        meanings.weekday,
        recurs=True,
        cue=_STANDS_ALONE,
    ),
    _rule(WEEKDAYS, rf"{_WEEKDAY}(?: of)? {_WHICH} week\b", meanings.weekday_of_week),
    _rule(WEEKDAYS, rf"{_WHICH} week,? (?:on )?(?=\w+day){_WEEKDAY}", meanings.weekday_of_week),
    _rule(["weekend"], rf"(?:over|during|at|on|for) the weekend\b{_NOT_OWNED}", meanings.weekend, recurs=True),
    _rule(
        _BIG_UNITS,
        rf"{_WHICH} (?P<unit>{_any(sorted(_BIG_UNITS))})\b(?! of\b)(?:'s\b)?",
        meanings.last_or_next_unit,
    ),
    _rule(
        _BIG_UNITS,
        rf"the {_UNIT} (?:(?P<back>before last)|after next)\b(?! (?:week|month|year|night|\w+day))",
        meanings.skip_one,
    ),
    _rule(
        words("ago back now"),
        rf"(?P<half>half )?{_COUNT} {_UNIT}(?P<and_half> and a half)? "
        r"(?:(?P<back>ago|back(?![- ]to[- ]back))|from now)\b",
        meanings.away,
    ),
    _rule(
        _UNITS,
        r"(?<!once )(?<!twice )(?<!times )(?P<in>in) "
        rf"(?:about )?{_COUNT} {_UNIT}(?![- ](?:of|ago|old))",
        meanings.away,
    ),
    _rule(
        _UNITS,
        rf"(?:(?P<the>the |these )|(?P<this>this (?=past)))?"
        rf"(?P<which>past|last|next|coming) (?:{_COUNT} )?{_UNIT}{_NOT_OWNED}",
        meanings.window,
    ),
)
_MODIFIERS = (
    Modifier(
        pattern(
            r"\b(?:the )?(?P<ordinal>first|second|third|fourth|last|final|1st|2nd|3rd|4th) "
            rf"(?:(?P<unit>day|weekend|week)|{_WEEKDAY}) (?:of|in) \Z"
        ),
        meanings.nth,
    ),
    Modifier(
        pattern(rf"\b(?:the |{_COUNT} )(?:{_UNIT}|{_WEEKDAY}) (?P<side>before|after) (?:the )?\Z"),
        meanings.beside,
    ),
    Modifier(pattern(r"\bthe (?P<unit>weekend|week) of (?:the )?\Z"), meanings.week_of),
    Modifier(
        pattern(
            rf"\b(?P<part>{_any(lexicon.PARTS)})"
            r"(?:(?<=early)|(?<=late)|(?<=mid)| of)(?: in)?[- ](?:the )?\Z"
        ),
        meanings.part,
    ),
)
_TRIGGERS = frozenset().union(*(rule.triggers for rule in _RULES))

_LOOSE_TRIGGERS = {*_UNITS, *WEEKDAYS, *(f"{name}s" for name in WEEKDAYS)} | words(
    "recently lately ago earlier soon noon midnight overnight clock back minute minutes hour hours decade decades"
)
_LOOSE_TIME = pattern(
    r"\b(?:recently|lately|ago|earlier|soon|noon|midnight|overnight|o'clock|the other (?:day|night|week)"
    r"|a while back|these days|\d\d?:[0-5]\d|\d\d?(?::[0-5]\d)? ?[ap]\.?m"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
    rf"|(?:{_COUNT}|an|for|many|every)[- ](?:minute|hour|day|night|weekend|week|month|year|decade)s?)\b"
)


def _triggers_in(text: str) -> Set[str]:
    folded = lexicon.fold(text)
    found = _TRIGGERS.intersection(folded.split())
    return found | _DIGITS if lexicon.FOUR_DIGITS in folded else found


def _joins(text: str, begin: int, stop: int, second: int) -> bool:
    if _RANGE.fullmatch(text, stop, second):
        return preceded_by(_MOVED, text, begin) is None
    return bool(_AND.fullmatch(text, stop, second) and preceded_by(_BETWEEN, text, begin))


def _loose_time(text: str) -> bool:
    folded = lexicon.fold(text)
    likely = "0" in folded or not _LOOSE_TRIGGERS.isdisjoint(folded.split())
    return likely and _LOOSE_TIME.search(text) is not None


GRAMMAR = Grammar(_triggers_in, _RULES, _MODIFIERS, _joins, lexicon.CLAUSE_BREAK, lexicon.tense, _loose_time)
