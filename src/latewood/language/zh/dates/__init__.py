"""The rules for dates in Chinese, simplified and traditional.

Chinese has no spaces, so most patterns name the neighbours that would make their characters part
of another word: the 前天 in 以前天天, the 周三 in 一周三次.
"""

from collections.abc import Set

from latewood.language.dates.grammar import Grammar, Modifier, Rule, pattern
from latewood.language.dates.spans import Direction
from latewood.language.zh.dates import meanings

_NUMERAL = r"[\d〇零一二两兩三四五六七八九十百千万]"
_FRESH = rf"(?<!{_NUMERAL})(?<![.第几幾])"
_SMALL = r"(?:\d\d?|[二三]?十[一二三四五六七八九]?|[一二三四五六七八九])"
_COUNT = r"(?P<count>\d{1,3}|[一二两兩三四五六七八九十]{1,3}|半|[好十]?[几幾])"
_WEEK = r"(?:[周週]|星期|[礼禮]拜)"
_UNIT = rf" ?(?P<unit>天|[个個]?{_WEEK}|[个個]多?月|(?<=半)月|年)"
_MEASURE = r"[次个個天遍趟节節位本家件种種块塊岁歲人]"
_YEAR = (
    rf"(?:{_FRESH}(?P<year>(?:19|20)\d\d|[一二][〇零九][〇零一二三四五六七八九]{{2}}) ?年"
    r"|(?P<which>大[前后後]|(?<![如至])今|(?<![过過失])去|(?<![聪聰])明"
    r"|(?<![以之目从從提])前|(?<![以之然最今])[后後])"
    r"年(?![轻輕纪紀龄齡级級代]))"
)
_IN_YEAR = rf"(?:{_YEAR}的? ?)?"
_WHICH = (
    r"(?P<which>(?<![马馬晚早加以网網线線身路])上上?|(?<![一以线線剩私])下下?"
    r"|[这這]一?|(?<![基原日根成])本)[个個]?"
)
_DAY = rf"(?P<day>{_SMALL})(?: ?[日号號]?[到至~～—-](?P<until>{_SMALL}))? ?[日号號](?![线線楼樓])"
_WEEKDAY = (
    rf"(?P<weekday>[二三四五六1-7](?!{_MEASURE}|\d)|一(?!{_MEASURE}|[直起定共般样樣些切下])"
    r"|日(?![子程常])|天(?![气氣天])|末)"
)
_MONTH = rf"{_IN_YEAR}{_FRESH}(?P<month>{_SMALL}) ?月"
_AGE = (
    r"(?<=今年)(?:[都才刚剛就也快满滿]|已[经經]){0,3} ?(?:\d\d?|[一二两兩三四五六七八九十]{1,3}) ?"
    r"(?:[多周]?[岁歲]|[了啦，。,！!]|$)"
)
_SEASON = r"(?P<season>[春夏秋冬])[天季]"
_RULES = (
    Rule({"年"}, (rf"{_YEAR}的?今[天日]"), meanings.anniversary),
    Rule({"月"}, (rf"(?:[次翌同当當每]年|第二年)的?{_SMALL}月(?:{_DAY})?"), meanings.unknowable),
    Rule(
        {"月"},
        (rf"(?:[农農阴陰][历曆]{_MONTH}(?:初?{_SMALL}[日号號]?)?|{_SMALL}月初{_SMALL}(?![起直]))"),
        meanings.unknowable,
    ),
    Rule({"月"}, (rf"{_MONTH}份? ?{_DAY}"), meanings.month_and_day, recurs=True),
    Rule(
        {"月"},
        (rf"{_MONTH}(?P<day>\d\d?)(?![\d.%万元点]|{_MEASURE})"),
        meanings.month_and_day,
        recurs=True,
    ),
    Rule({"月"}, (rf"{_MONTH}(?:份|(?=一[起直定])|(?!{_NUMERAL}))"), meanings.whole_month, recurs=True),
    Rule({"年"}, (rf"{_YEAR}(?!{_AGE}|[前后後]|以?[来來]的?[历歷]史|的?[历歷]史)"), meanings.whole_year),
    Rule(set(meanings.SEASONS), (rf"(?=[^春夏秋冬]){_YEAR}的?{_SEASON}"), meanings.season),
    Rule(set(meanings.SEASONS), (rf"{_WHICH}(?<=[个個]){_SEASON}"), meanings.this_season),
    Rule(
        set("旦节節庆慶夜诞誕"),
        (rf"{_IN_YEAR}(?<![每中全])(?<!每年)(?P<holiday>{'|'.join(meanings.HOLIDAYS)})(?!祝)"),
        meanings.holiday,
        recurs=True,
    ),
    Rule(
        set("今昨明天"),
        (
            r"(?:(?<![如至])|(?<=[比例假]如))今[天日晚早夜]|昨[天日晚夜]|(?<![聪聰证證文发發透])明[天日晚早]"
            r"|大[前后後]天|(?<![以之目提眼当當面])前天(?!天(?![气氣]))"
            r"|(?<![以之然最今此随隨午雨])[后後]天(?!天(?![气氣])|性|的?(?:努力|培[养養]|形成|[环環]境))"
        ),
        meanings.near_day,
    ),
    Rule(
        set("周週期拜"),
        (rf"{_WHICH}{_WEEK}(?![围圍边邊期年岁歲])(?:(?:的?{_WEEK})?{_WEEKDAY})?"),
        meanings.near_week,
    ),
    Rule(
        set("周週期拜"),
        (rf"{_FRESH}(?<![每个個的（(]){_WEEK}{_WEEKDAY}"),
        meanings.near_week,
        recurs=True,
    ),
    Rule({"月"}, (rf"{_WHICH}月(?![亮球光饼餅])(?:的?{_DAY})?"), meanings.near_month),
    Rule(
        set("年月"),
        (rf"{_FRESH}(?<![每个個当當那])[年月][初底末](?![中级級恋戀薪])"),
        meanings.edge,
        recurs=True,
    ),
    Rule(set("前后後"), (rf"{_FRESH}{_COUNT}{_UNIT}(?P<half>半)?多?[以之]?[前后後]"), meanings.away),
    Rule(
        set("天周週期拜月年"),
        (
            r"(?:[过過]去|最近|(?<![将將接附])近|前(?=[几幾两兩]天)(?<![提以之]前)|[这這](?!一)"
            rf"|(?P<ahead>未[来來]|接下[来來]))的?{_COUNT}{_UNIT}"
        ),
        meanings.window,
    ),
)
_MODIFIERS = (
    Modifier(pattern(r"的?[上下]半年"), meanings.half_year, follows=True),
    Modifier(
        pattern(rf"的?(?:第(?P<index>[一二三四1-4])|最[后後]一)(?:[个個]?{_WEEK}末?|天)"),
        meanings.nth,
        follows=True,
    ),
    Modifier(
        pattern(r"[年月]?(?P<part>[初底末](?![中级級恋戀薪次])|[上中下](?=旬)|中(?![\u4e00-\u9fff]))旬?"),
        meanings.part,
        follows=True,
    ),
)
_TRIGGER = pattern(f"[{''.join(sorted({char for rule in _RULES for char in rule.triggers}))}]")
_RANGE = pattern(r" ?(?:一?直?到|至|[~～—–-]) ?")
_CLAUSE_BREAK = pattern(r"[，。！？；,.!?;\n]|但是|不过|然后")
_FUTURE = pattern(
    r"(?<![主重只])要|打算|[计計][划劃]|[准準][备備]|(?<![开開聚机機社学學约約晚])[会會](?![议議])|[将將]|想去|[预預][计計]"
    r"|定[在于於]"
)
_PAST = pattern(r"(?<![为為除])了(?!解)|(?<![不难難通超])[过過](?![来來年节節生])|已[经經]|曾|[刚剛]|那天")

_LOOSE_TIME = pattern(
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


GRAMMAR = Grammar(_triggers_in, _RULES, _MODIFIERS, _joins, _CLAUSE_BREAK, _tense, _LOOSE_TIME.search)
