"""The rules for dates in Chinese, simplified and traditional.

Chinese has no spaces, so most patterns name the neighbours that would make their characters part
of another word: the 前天 in 以前天天, the 周三 in 一周三次.
"""

from collections.abc import Callable, Set
from datetime import date
from re import Match

from latewood.language.dates import spans
from latewood.language.dates.grammar import Grammar, Modifier, Rule, pattern
from latewood.language.dates.spans import DAY, Direction, Part, Span, Unit

_DIGITS = {char: value for value, char in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2, "兩": 2}
_DAYS = {"今": 0, "昨": -1, "前": -2, "大前": -3, "明": 1, "后": 2, "後": 2, "大后": 3, "大後": 3}
_YEARS = _DAYS | {"去": -1}
_SEASONS = {"春": 3, "夏": 6, "秋": 9, "冬": 12}
_HOLIDAYS = {
    "元旦": (1, 1),
    "情人[节節]": (2, 14),
    "[妇婦]女[节節]": (3, 8),
    "[劳勞][动動][节節]": (5, 1),
    "[儿兒]童[节節]": (6, 1),
    "[国國][庆慶][节節]?": (10, 1),
    "[万萬][圣聖][节節]": (10, 31),
    "平安夜": (12, 24),
    "[圣聖][诞誕](?:[节節]|(?![树樹老礼禮歌]))": (12, 25),
}
_PARTS: dict[str, Part] = {
    "初": "early",
    "上": "early",
    "中": "middle",
    "下": "late",
    "底": "late",
    "末": "late",
}

_NUMERAL = r"[\d〇零一二两兩三四五六七八九十百千万]"
_FRESH = rf"(?<!{_NUMERAL})(?<![.第几幾])"
_SMALL = r"(?:\d\d?|[二三]?十[一二三四五六七八九]?|[一二三四五六七八九])"
_COUNT = r"(?P<count>\d{1,6}|[一二两兩三四五六七八九十]{1,3}|半|好?[几幾])"
_WEEK = r"(?:[周週]|星期|[礼禮]拜)"
_UNIT = rf" ?(?P<unit>天|[个個]?{_WEEK}|[个個]多?月|(?<=半)月|年)"
_MEASURE = r"[次个個天遍趟节節位本家件种種块塊岁歲人]"
_YEAR = (
    rf"(?:{_FRESH}(?P<year>(?:19|20)\d\d|[一二][〇零九][〇零一二三四五六七八九]{{2}}) ?年"
    r"|(?P<which>大[前后後]|(?<![如至])今|(?<![过過失])去|(?<![聪聰])明|(?<![以之目从從提])前|(?<![以之然最今])[后後])"
    r"年(?![轻輕纪紀龄齡级級代]))"
)
_IN_YEAR = rf"(?:{_YEAR}的? ?)?"
_WHICH = r"(?P<which>(?<![马馬晚早加以网網线線身路])上上?|(?<![一以线線剩私])下下?|[这這]一?|(?<![基原日根成])本)[个個]?"
_DAY = rf"(?P<day>{_SMALL})(?: ?[日号號]?[到至~～—-](?P<until>{_SMALL}))? ?[日号號](?![线線楼樓])"
_WEEKDAY = rf"(?P<weekday>[二三四五六1-7](?!{_MEASURE}|\d)|一(?!{_MEASURE}|[直起定共般样樣些切下])|日(?![子程常])|天(?![气氣天])|末)"


def _number(text: str) -> int:
    if text.isdigit() and text.isascii():
        return int(text)
    tens, ten, ones = text.partition("十")
    if ten:
        return 10 * _number(tens or "一") + _number(ones or "零")
    return int("".join(str(_DIGITS.get(char, char)) for char in text))


def _count(text: str) -> tuple[int, int]:
    """The least and the most that a count may mean."""
    if text[-1] in "几幾":
        return 2, 5
    if len(text) == 2 and all(char in _DIGITS for char in text):  # 两三天
        return _DIGITS[text[0]], _DIGITS[text[1]]
    return _number(text), _number(text)


def _amount(match: Match[str]) -> tuple[Unit, int, int]:
    last = match["unit"][-1]
    unit: Unit = "day" if last == "天" else "month" if last == "月" else "year" if last == "年" else "week"
    if match["count"] != "半":
        return (unit, *_count(match["count"]))
    if unit == "year":
        return "month", 6, 6
    if unit == "month":
        return "week", 2, 2
    raise ValueError("half a day or week is no date")


def _offset(which: str) -> int:
    return which.count("下") - which.count("上")


def _in_year(match: Match[str], today: date, direction: Direction, build: Callable[[int], Span]) -> Span:
    if match["year"]:
        return build(_number(match["year"]))
    if match["which"]:
        return build(today.year + _YEARS[match["which"]])
    return spans.yearly(today, direction, build)


def _days(match: Match[str], year: int, month: int) -> Span:
    first = _number(match["day"])
    last = max(first, _number(match.groupdict().get("until") or "0"))
    return Span(date(year, month, first), date(year, month, last) + DAY)


def _month_and_day(match: Match[str], today: date, direction: Direction) -> Span:
    return _in_year(match, today, direction, lambda year: _days(match, year, _number(match["month"])))


def _month(match: Match[str], today: date, direction: Direction) -> Span:
    return _in_year(match, today, direction, lambda year: spans.months(year, _number(match["month"])))


def _lunar(match: Match[str], today: date, direction: Direction) -> Span:
    raise ValueError("a date in the lunar calendar")


def _year(match: Match[str], today: date, direction: Direction) -> Span:
    return _in_year(match, today, direction, lambda year: spans.months(year, 1, 12))


def _season(match: Match[str], today: date, direction: Direction) -> Span:
    return _in_year(match, today, direction, lambda year: spans.months(year, _SEASONS[match["season"]], 3))


def _this_season(match: Match[str], today: date, direction: Direction) -> Span:
    offset = _offset(match["which"])
    direction = Direction.LAST if offset < 0 else Direction.NEXT if offset > 0 else direction
    return spans.yearly(today, direction, lambda year: spans.months(year, _SEASONS[match["season"]], 3))


def _holiday(match: Match[str], today: date, direction: Direction) -> Span:
    month, day = next(when for name, when in _HOLIDAYS.items() if pattern(name).match(match["holiday"]))
    return _in_year(match, today, direction, lambda year: spans.day(date(year, month, day)))


def _near_day(match: Match[str], today: date, direction: Direction) -> Span:
    return spans.period(today, "day", _DAYS[match[0][:-1]])


def _near_week(match: Match[str], today: date, direction: Direction) -> Span:
    name, which = match["weekday"], match.groupdict().get("which")
    if not name:
        return spans.period(today, "week", _offset(which or ""))
    if name == "末":
        return spans.period(today, "weekend", _offset(which)) if which else spans.weekend(today, direction)
    index = 6 if name in "日天" else _number(name) - 1
    return spans.weekday(today, index, _offset(which)) if which else spans.weekly(today, direction, index)


def _near_month(match: Match[str], today: date, direction: Direction) -> Span:
    month = spans.period(today, "month", _offset(match["which"]))
    return _days(match, month.start.year, month.start.month) if match["day"] else month


def _edge(match: Match[str], today: date, direction: Direction) -> Span:
    unit: Unit = "year" if match[0][0] == "年" else "month"
    options = [spans.part(spans.period(today, unit, offset), _PARTS[match[0][1]]) for offset in (-1, 0, 1)]
    return options[1] if direction is Direction.NEAREST else spans.choose(options, today, direction)


def _away(match: Match[str], today: date, direction: Direction) -> Span:
    unit, least, most = _amount(match)
    sign = -1 if "前" in match[0] else 1
    return spans.periods(today, unit, sign * least, sign * most)


def _window(match: Match[str], today: date, direction: Direction) -> Span:
    unit, _, most = _amount(match)
    return spans.window(today, unit, most if match["ahead"] else -most)


def _part(match: Match[str], span: Span) -> Span | None:
    return spans.part(span, _PARTS[match["part"]]) if (span.end - span.start).days >= 28 else None


def _half_year(match: Match[str], span: Span) -> Span | None:
    whole_year = span == spans.period(span.start, "year")
    return spans.months(span.start.year, 1 if "上" in match[0] else 7, 6) if whole_year else None


def _nth(match: Match[str], span: Span) -> Span | None:
    if (span.end - span.start).days < 28:
        return None
    unit: Unit = "weekend" if match[0][-1] == "末" else "day" if match[0][-1] == "天" else "week"
    return spans.nth(span, unit, _number(match["index"]) - 1 if match["index"] else -1)


_MONTH = rf"{_IN_YEAR}{_FRESH}(?P<month>{_SMALL}) ?月"
_SEASON = r"(?P<season>[春夏秋冬])[天季]"
_RULES = (
    Rule(
        {"月"},
        pattern(rf"(?:[农農阴陰][历曆]{_MONTH}(?:初?{_SMALL}[日号號]?)?|{_SMALL}月初{_SMALL}(?![起直]))"),
        _lunar,
    ),
    Rule({"月"}, pattern(rf"{_MONTH}份? ?{_DAY}"), _month_and_day, recurs=True),
    Rule({"月"}, pattern(rf"{_MONTH}(?P<day>\d\d?)(?![\d.%万元点]|{_MEASURE})"), _month_and_day, recurs=True),
    Rule({"月"}, pattern(rf"{_MONTH}(?:份|(?=一[起直定])|(?!{_NUMERAL}))"), _month, recurs=True),
    Rule({"年"}, pattern(rf"{_YEAR}(?![前后後]|以?[来來]的?[历歷]史|的?[历歷]史)"), _year),
    Rule(set(_SEASONS), pattern(rf"(?=[^春夏秋冬]){_YEAR}的?{_SEASON}"), _season),
    Rule(set(_SEASONS), pattern(rf"{_WHICH}(?<=[个個]){_SEASON}"), _this_season),
    Rule(
        set("旦节節庆慶夜诞誕"),
        pattern(rf"{_IN_YEAR}(?<![每中全])(?<!每年)(?P<holiday>{'|'.join(_HOLIDAYS)})(?!祝)"),
        _holiday,
        recurs=True,
    ),
    Rule(
        set("今昨明天"),
        pattern(
            r"(?:(?<![如至])|(?<=[比例假]如))今[天日晚早夜]|昨[天日晚夜]|(?<![聪聰证證文发發透])明[天日晚早]"
            r"|大[前后後]天|(?<![以之目提眼当當面])前天(?!天(?![气氣]))"
            r"|(?<![以之然最今此随隨午雨])[后後]天(?!天(?![气氣])|性|的?(?:努力|培[养養]|形成|[环環]境))"
        ),
        _near_day,
    ),
    Rule(
        set("周週期拜"),
        pattern(rf"{_WHICH}{_WEEK}(?![围圍边邊期年岁歲])(?:(?:的?{_WEEK})?{_WEEKDAY})?"),
        _near_week,
    ),
    Rule(set("周週期拜"), pattern(rf"{_FRESH}(?<![每个個]){_WEEK}{_WEEKDAY}"), _near_week, recurs=True),
    Rule({"月"}, pattern(rf"{_WHICH}月(?![亮球光饼餅])(?:的?{_DAY})?"), _near_month),
    Rule(
        set("年月"),
        pattern(rf"{_FRESH}(?<![每个個当當那])[年月][初底末](?![中级級恋戀薪])"),
        _edge,
        recurs=True,
    ),
    Rule(set("前后後"), pattern(rf"{_FRESH}{_COUNT}{_UNIT}多?[以之]?[前后後]"), _away),
    Rule(
        set("天周週期拜月年"),
        pattern(
            rf"(?:[过過]去|最近|(?<![将將接附])近|前(?=[几幾两兩]天)(?<![提以之]前)|[这這](?!一)|(?P<ahead>未[来來]|接下[来來]))的?{_COUNT}{_UNIT}"
        ),
        _window,
    ),
)
_MODIFIERS = (
    Modifier(pattern(r"的?[上下]半年"), _half_year, follows=True),
    Modifier(
        pattern(rf"的?(?:第(?P<index>[一二三四1-4])|最[后後]一)(?:[个個]?{_WEEK}末?|天)"),
        _nth,
        follows=True,
    ),
    Modifier(
        pattern(r"[年月]?(?P<part>[初底末](?![中级級恋戀薪次])|[上中下](?=旬)|中(?![\u4e00-\u9fff]))旬?"),
        _part,
        follows=True,
    ),
)
_TRIGGER = pattern(f"[{''.join(sorted({char for rule in _RULES for char in rule.triggers}))}]")
_RANGE = pattern(r" ?(?:一?直?到|至|[~～—–-]) ?")
_CLAUSE_BREAK = pattern(r"[，。！？；,.!?;\n]|但是|不过|然后")
_FUTURE = pattern(
    r"(?<![主重只])要|打算|[计計][划劃]|[准準][备備]|(?<![开開聚机機社学學约約晚])[会會](?![议議])|[将將]|想去|[预預][计計]"
)
_PAST = pattern(r"(?<![为為除])了(?!解)|(?<![不难難通超])[过過](?![来來年节節生])|已[经經]|曾|[刚剛]|那天")

LOOSE_TIME = pattern(
    r"最近|近[来來]|[刚剛][才刚剛]|不久|前[阵陣]子|前段[时時][间間]|那天|小[时時]候|[早晚]上|[上中下]午|凌晨"
    rf"|每[天周週月年晚]|(?:{_NUMERAL}|[半几幾多])(?:{_UNIT}|[个個]?半?(?:小[时時]|[钟鐘][头頭])|分[钟鐘])"
    r"|[\d二两兩三四五六七八九十][点點]|一[点點][钟鐘半]"
)


def _triggers_in(text: str) -> Set[str]:
    return set(_TRIGGER.findall(text))


def _joins(text: str, begin: int, stop: int, second: int) -> bool:
    return _RANGE.fullmatch(text, stop, second) is not None


def _tense(before: str, after: str) -> Direction:
    # Future first: 了 also ends a plan, as in 要走了.
    for cues, direction in ((_FUTURE, Direction.FUTURE), (_PAST, Direction.PAST)):
        if cues.search(before) or cues.search(after):
            return direction
    return Direction.NEAREST


GRAMMAR = Grammar(_triggers_in, _RULES, _MODIFIERS, _joins, _CLAUSE_BREAK, _tense)
