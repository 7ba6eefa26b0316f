"""The rules for dates in English, and for dates in digits."""

from collections.abc import Callable, Iterable, Set
from datetime import date
from re import Match, Pattern

from latewood.language.dates import english_words as lexicon
from latewood.language.dates import spans
from latewood.language.dates.english_words import HOLIDAYS, MONTHS, OFFSETS, SEASONS, UNITS, WEEKDAYS, words
from latewood.language.dates.grammar import Grammar, Modifier, Rule, pattern, preceded_by
from latewood.language.dates.spans import DAY, Direction, Span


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

_DETERMINER = pattern(r"\b(?:the|my|your|his|her|our|their|its|every|each|very|a|(?<!it)(?<!that)'s) \Z")
_PREPOSITION = pattern(r"\b(?:in|since|during|until|till|from|between|throughout|before|after|around) \Z")
_SEASON_CUE = pattern(r"\b(?:in|since|during|until|over) (?:the )?\Z")
_HOLIDAY_CUE = pattern(r"\b(?:on|at|for|over|since|during|until|before|after|by|from) \Z")
_NOT_HABITUAL = pattern(r"(?<!every )(?<!each )(?<!every other )(?<!\ba )(?<!\bany )(?<!black )\Z")
_VERSION = pattern(r"\b(?:version|build|release|v) \Z")
_BETWEEN = pattern(r"\bbetween \Z")
_MOVED = pattern(r"\b(?:moved?|changed?|pushed|rescheduled?|postponed?|shifted|switched)\b.* from \Z")
_RANGE, _AND = pattern(rf"{_TO}(?:the )?"), pattern(r" and (?:the )?")
_WORD_FOLLOWS = pattern(r" (?!(?:and|or|at|in|for|with|to|but|when|i|we)\b)[a-z]")
_DAY_OFFSETS = {"day before yesterday": -2, "night before last": -2, "day after tomorrow": 2}
_DAY_OFFSETS |= {"yesterday": -1, "last night": -1, "tomorrow": 1, "tmrw": 1}


def _get(match: Match[str], group: str) -> str:
    return (match.groupdict().get(group) or "").lower()


def _is_verb(match: Match[str]) -> bool:
    """Tell "4 may be enough" and "this march on" from months."""
    bare = match["month"] in ("may", "march", "mar") and match.end("month") == match.end()
    return bare and _WORD_FOLLOWS.match(match.string, match.end()) is not None


def _in_year(match: Match[str], today: date, direction: Direction, build: Callable[[int], Span]) -> Span:
    if year := _get(match, "year"):
        return build(int(year))
    if which := _get(match, "which"):
        return build(today.year + OFFSETS[which])
    return spans.yearly(today, direction, build)


def _year_first(match: Match[str], today: date, direction: Direction) -> Span:
    return spans.day(date(int(match["year"]), int(match["month"]), int(match["day"])))


def _year_last(match: Match[str], today: date, direction: Direction) -> Span:
    day, month = int(match["first"]), int(match["second"])
    if preceded_by(_VERSION, match.string, match.start()):
        raise ValueError("a version number")
    if match["mark"] != ".":
        if day != month and max(day, month) <= 12:
            raise ValueError("day and month could be either way round")
        day, month = max(day, month), min(day, month)
    return spans.day(date(int(match["year"]), month, day))


def _month_and_day(match: Match[str], today: date, direction: Direction) -> Span | None:
    if _is_verb(match) and not match["of"]:
        return None
    month, first = MONTHS[_get(match, "month")], lexicon.ORDINALS.get(_get(match, "day")) or int(match["day"])
    last = max(first, int(match["until"] or 0))
    return _in_year(
        match, today, direction, lambda year: Span(date(year, month, first), date(year, month, last) + DAY)
    )


def _builder(match: Match[str]) -> Callable[[int], Span]:
    """The month, season or holiday that a match names, in any year."""
    if holiday := _get(match, "holiday"):
        return lambda year: spans.day(date(year, *HOLIDAYS[holiday]))
    if season := _get(match, "season"):
        return lambda year: spans.months(year, SEASONS[season], 3)
    return lambda year: spans.months(year, MONTHS[_get(match, "month")])


def _named(match: Match[str], today: date, direction: Direction) -> Span:
    return _in_year(match, today, direction, _builder(match))


def _last_or_next_named(match: Match[str], today: date, direction: Direction) -> Span | None:
    if preceded_by(_DETERMINER, match.string, match.start()) or _is_verb(match):
        return None
    build, offset = _builder(match), OFFSETS[_get(match, "which")]
    if match["day"]:
        whole, number = build, int(match["day"])
        build = lambda year: spans.day(whole(year).start.replace(day=number))  # noqa: E731
    if offset:
        direction = Direction.LAST if offset < 0 else Direction.NEXT
    elif direction is Direction.NEAREST and _get(match, "season") != "winter":
        return build(today.year)
    return spans.yearly(today, direction, build)


def _year(match: Match[str], today: date, direction: Direction) -> Span:
    return spans.months(int(match["year"]), 1, 12)


def _day_of_month(match: Match[str], today: date, direction: Direction) -> Span | None:
    if which := _get(match, "which"):
        return spans.day(spans.shift(today, "month", OFFSETS[which]).replace(day=int(match["day"])))
    if _WORD_FOLLOWS.match(match.string, match.end()):  # "On the 5th floor."
        return None
    return spans.monthly(today, direction, int(match["day"]))


def _near_day(match: Match[str], today: date, direction: Direction) -> Span | None:
    name = _get(match, "name")
    if name == "last night" and preceded_by(_DETERMINER, match.string, match.start()):
        return None
    return spans.period(today, "day", _DAY_OFFSETS.get(name, 0))


def _weekday(match: Match[str], today: date, direction: Direction) -> Span | None:
    name, which = _get(match, "weekday"), _get(match, "which")
    if match["weekday"] in ("sun", "sat", "wed") and (which == "this" or not which):
        return None
    if not which:
        plain = name.endswith("day") or match["on"]
        return spans.weekly(today, direction, WEEKDAYS[name]) if plain else None
    if match["weekday"] in ("sun", "sat") and _WORD_FOLLOWS.match(match.string, match.end()):
        return None
    if which != "coming" and preceded_by(_DETERMINER, match.string, match.start()):
        raise ValueError("the last Friday of something else")
    if OFFSETS[which]:
        return spans.weekly(today, Direction.LAST if OFFSETS[which] < 0 else Direction.NEXT, WEEKDAYS[name])
    return spans.weekly(today, direction if direction is Direction.PAST else Direction.FUTURE, WEEKDAYS[name])


def _weekday_of_week(match: Match[str], today: date, direction: Direction) -> Span:
    return spans.weekday(today, WEEKDAYS[_get(match, "weekday")], OFFSETS[_get(match, "which")])


def _weekend(match: Match[str], today: date, direction: Direction) -> Span:
    return spans.weekend(today, direction)


def _last_or_next_unit(match: Match[str], today: date, direction: Direction) -> Span | None:
    which, unit = _get(match, "which"), UNITS[_get(match, "unit")]
    if which != "coming" and preceded_by(_DETERMINER, match.string, match.start()):
        return None
    if unit == "weekend" and which in ("this", "coming", "this coming"):
        behind = which == "this" and direction is Direction.PAST
        return spans.weekend(today, Direction.PAST if behind else Direction.FUTURE)
    return spans.period(today, unit, OFFSETS[which])


def _skip_one(match: Match[str], today: date, direction: Direction) -> Span:
    return spans.period(today, UNITS[_get(match, "unit")], -2 if match["back"] else 2)


def _away(match: Match[str], today: date, direction: Direction) -> Span | None:
    if _get(match, "in") and direction is Direction.PAST:  # "I read it in two days."
        return None
    sign, unit = -1 if _get(match, "back") else 1, UNITS[_get(match, "unit")]
    least, most = lexicon.count(match["count"])
    if _get(match, "half"):
        return spans.period(today, "month", 6 * sign) if unit == "year" else None
    return spans.periods(today, unit, sign * least, sign * most)


def _window(match: Match[str], today: date, direction: Direction) -> Span | None:
    which, unit = _get(match, "which"), UNITS[_get(match, "unit")]
    if not match["count"] and (unit in ("day", "weekend") or not (match["the"] or match["this"])):
        return None
    if (
        not match["count"]
        and which in ("last", "next")
        and not preceded_by(_WITHIN, match.string, match.start())
    ):
        return None
    if not match["the"] and preceded_by(_DETERMINER, match.string, match.start()):
        return None
    return spans.window(today, unit, OFFSETS[which] * lexicon.count(match["count"] or "1")[1])


def _part(match: Match[str], span: Span) -> Span | None:
    return spans.part(span, lexicon.PARTS[_get(match, "part")]) if (span.end - span.start).days >= 7 else None


def _nth(match: Match[str], span: Span) -> Span | None:
    ordinal = _get(match, "ordinal")
    index = -1 if ordinal in ("last", "final") else (lexicon.ORDINALS.get(ordinal) or int(ordinal[0])) - 1
    if (span.end - span.start).days < 28:
        return None
    if name := _get(match, "weekday"):
        return spans.weekly(spans.nth(span, "week", index).start, Direction.FUTURE, WEEKDAYS[name])
    return spans.nth(span, UNITS[_get(match, "unit")], index)


def _beside(match: Match[str], span: Span) -> Span:
    back = _get(match, "side") == "before"
    edge, direction = (span.start, Direction.LAST) if back else (span.end - DAY, Direction.NEXT)
    if name := _get(match, "weekday"):
        return spans.weekly(edge, direction, WEEKDAYS[name])
    sign, unit = -1 if back else 1, UNITS[_get(match, "unit")]
    if unit == "weekend":
        return spans.weekend(edge, direction)
    if unit == "week" and not match["count"]:
        return Span(edge - spans.WEEK, edge) if back else Span(span.end, span.end + spans.WEEK)
    least, most = lexicon.count(match["count"] or "1")
    return spans.periods(edge, unit, sign * least, sign * most)


def _week_of(match: Match[str], span: Span) -> Span | None:
    return spans.period(span.start, UNITS[_get(match, "unit")]) if span.end - span.start == DAY else None


_WITHIN = pattern(r"\b(?:in|over|during|for|within|throughout) \Z")
_DIGITS = {lexicon.FOUR_DIGITS}
_UNITS = frozenset(UNITS) | {f"{unit}s" for unit in UNITS}
_BIG_UNITS = words("week weekend month year")
_HOLIDAYS = words("christmas xmas eve valentine valentines halloween new")
_NAMED = rf"(?:{_MONTH}|(?P<season>{_any(SEASONS)})\b|{_HOLIDAY})"
_NAMES = {*MONTHS, *SEASONS, *_HOLIDAYS}
_DAY = rf"(?P<day>\d\d?|{_any(lexicon.ORDINALS)}(?= of )){_TH}?\b(?:{_TO}(?P<until>\d\d?){_TH}?\b)?"
_NOT_OWNED = r"(?! (?:of|before|after)\b)"


def _rule(
    triggers: Iterable[str],
    source: str,
    resolve: Callable[[Match[str], date, Direction], Span | None],
    *,
    recurs: bool = False,
    cue: Pattern[str] | None = None,
) -> Rule:
    return Rule(frozenset(triggers), pattern(rf"\b{source}"), resolve, recurs, cue)


_RULES = (
    _rule(
        _DIGITS,
        r"(?<![./])(?P<year>[12]\d{3})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\d|\.\d)",
        _year_first,
    ),
    _rule(
        _DIGITS,
        r"(?<![./])(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)\2(?P<year>(?:19|20)\d\d)\b(?!\.\d)",
        _year_last,
    ),
    _rule(_DIGITS, rf"{_YEAR}(?![-/]\d\d?\b)", _year, cue=_PREPOSITION),
    _rule(
        MONTHS,
        rf"{_NAMED_DAY}{_MONTH}{_DOT} (?P<of>the (?=\d\d?{_TH}))?{_DAY}{_NO_AMOUNT}{_OF_YEAR}?".replace(
            _NO_AMOUNT, rf"(?:(?=,\d{{4}})|{_NO_AMOUNT})", 1
        ),
        _month_and_day,
        recurs=True,
    ),
    _rule(
        MONTHS,
        rf"{_NAMED_DAY}(?<![.,:/$]){_DAY} (?P<of>of )?{_MONTH}(?! \d\d?\b(?!:))(?:{_DOT}{_OF_YEAR})?",
        _month_and_day,
        recurs=True,
    ),
    _rule(_NAMES, rf"{_NAMED}{_DOT}{_OF_YEAR}", _named),
    _rule(_NAMES, rf"{_WHICH} {_NAMED}(?: (?P<day>\d\d?){_TH}?\b{_NO_AMOUNT})?", _last_or_next_named),
    _rule(MONTHS, rf"{_MONTH}(?!'s)", _named, recurs=True, cue=_PREPOSITION),
    _rule(SEASONS, rf"(?P<season>{_any(SEASONS)})\b(?! of | boot)", _named, recurs=True, cue=_SEASON_CUE),
    _rule(_HOLIDAYS, _HOLIDAY, _named, recurs=True, cue=_HOLIDAY_CUE),
    _rule(
        words("0st 0nd 0rd 0th 00st 00nd 00rd 00th"),
        rf"(?<=the )(?P<day>\d\d?){_TH}\b(?: of (?P<which>last|this|next) month\b)?",
        _day_of_month,
        recurs=True,
        cue=pattern(r"\b(?:on|by|until|since|from) the \Z"),
    ),
    _rule(
        words("today tonight morning afternoon evening yesterday night tomorrow tmrw"),
        rf"(?P<name>{_any(_DAY_OFFSETS)}|today|tonight|this (?:morning|afternoon|evening))\b(?:'s\b)?",
        _near_day,
    ),
    _rule(WEEKDAYS, rf"(?:{_WHICH} |(?P<on>on ))?{_WEEKDAY}", _weekday, recurs=True, cue=_NOT_HABITUAL),
    _rule(WEEKDAYS, rf"{_WEEKDAY}(?: of)? {_WHICH} week\b", _weekday_of_week),
    _rule(WEEKDAYS, rf"{_WHICH} week,? (?:on )?(?=\w+day){_WEEKDAY}", _weekday_of_week),
    _rule(["weekend"], rf"(?:over|during|at|on|for) the weekend\b{_NOT_OWNED}", _weekend, recurs=True),
    _rule(
        _BIG_UNITS,
        rf"{_WHICH} (?P<unit>{_any(sorted(_BIG_UNITS))})\b(?! of\b)(?:'s\b)?",
        _last_or_next_unit,
    ),
    _rule(
        _BIG_UNITS,
        rf"the {_UNIT} (?:(?P<back>before last)|after next)\b(?! (?:week|month|year|night|\w+day))",
        _skip_one,
    ),
    _rule(
        words("ago back now"),
        rf"(?P<half>half )?{_COUNT} {_UNIT} (?:(?P<back>ago|back(?![- ]to[- ]back))|from now)\b",
        _away,
    ),
    _rule(
        _UNITS,
        rf"(?<!once )(?<!twice )(?<!times )(?P<in>in) (?:about )?{_COUNT} {_UNIT}(?![- ](?:of|ago|old))",
        _away,
    ),
    _rule(
        _UNITS,
        rf"(?:(?P<the>the |these )|(?P<this>this (?=past)))?(?P<which>past|last|next|coming) (?:{_COUNT} )?{_UNIT}{_NOT_OWNED}",
        _window,
    ),
)
_MODIFIERS = (
    Modifier(
        pattern(
            r"\b(?:the )?(?P<ordinal>first|second|third|fourth|last|final|1st|2nd|3rd|4th) "
            rf"(?:(?P<unit>day|weekend|week)|{_WEEKDAY}) (?:of|in) \Z"
        ),
        _nth,
    ),
    Modifier(
        pattern(rf"\b(?:the |{_COUNT} )(?:{_UNIT}|{_WEEKDAY}) (?P<side>before|after) (?:the )?\Z"), _beside
    ),
    Modifier(pattern(r"\bthe (?P<unit>weekend|week) of (?:the )?\Z"), _week_of),
    Modifier(
        pattern(
            rf"\b(?P<part>{_any(lexicon.PARTS)})(?:(?<=early)|(?<=late)|(?<=mid)| of)(?: in)?[- ](?:the )?\Z"
        ),
        _part,
    ),
)
_TRIGGERS = frozenset().union(*(rule.triggers for rule in _RULES))

_LOOSE_TIME = pattern(
    r"\b(?:recently|lately|ago|earlier|soon|noon|midnight|overnight|o'clock|the other (?:day|night|week)"
    r"|a while back|these days|\d\d?:[0-5]\d|\d\d?(?::[0-5]\d)? ?[ap]\.?m|(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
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


def mentions_loose_time(text: str) -> bool:
    return _LOOSE_TIME.search(text) is not None


GRAMMAR = Grammar(_triggers_in, _RULES, _MODIFIERS, _joins, lexicon.CLAUSE_BREAK, lexicon.tense)
