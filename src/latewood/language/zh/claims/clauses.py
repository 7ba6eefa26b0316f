"""Chinese sentences, cut into the clauses that assert something and put in the order "subject, verb, object"."""

from collections.abc import Iterator
from datetime import date

from latewood.language.rules import Days, compiled, without_dates
from latewood.language.sentences import is_question
from latewood.language.zh.claims import words
from latewood.language.zh.claims.words import ADVERB, CLOCK, DURATION, NUMBER, OCCASION, RELATIVE

# People often run a request on to a statement without a comma.
_REQUEST = (
    "(?<![要想能请会以来你常都爱欢])(?:[帮给]我(?=[推写想看做找列算出查规选])|请问|(?<!的)有(?:什么|啥|没有)"
    "|[该要应]*[怎咋]么?办|求推荐|能不能|应?该怎么|推荐[一几个下点些])"
)
_CLAUSE_END = (
    r"[，,；;～~]|(?<!\d)[：:]|(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])|(?<=..)(?=但是|而且|所以|因为)|"
    r"(?<=[岁年月\d]了)(?=[还也想但却])|(?<=[\d十]岁)(?=还|想|能|适合|可以)|(?<=岁的人)"
)
# What a comma parts though it is one statement, and what has none though it is two.
_REPUNCTUATED = (
    (rf"((?<!\w)我\w{{3,20}}?)(?={_REQUEST})", r"\1，"),
    (r"([叫喊]我\w{1,8})就好[了啦]", r"\1"),
    (r"^(?:作为|身为)[^，,]*[，,](?=请?[你您])", ""),  # This gives the assistant a role.
    ("(?<=的)[，,]那?(?:肯定|当然|必须|绝对)?就?是", "是"),
    (rf"(我\w{{0,2}}?(?:有|养了))({NUMBER}[个只条]\w{{1,4}}?)(?:[和、]|，?还有)?(?={NUMBER}[个只条缸])", r"\1\2，\1"),
    # Unlike other hearsay, a doctor's word is taken.
    (
        rf"(?:体检|检查|医生|大夫|医院)(?:报告|结果)?(?:说|显示)(我(?:的?{RELATIVE})?)?(?:有点?|得了|是)?"
        rf"(?=(?:[轻中重]度|[慢急]性)?[^\W不没是有可能会像]{{0,3}}{words.ILLNESS}(?!\w))",
        r"\1确诊",
    ),
    ("(?:医生|大夫)(?:让|叫|建议|嘱咐|要求|说)(我?)[要得]?(?=少[吃喝])", r"\1遵医嘱"),
    # Without what it does to them, 隔夜菜不能吃 is true of everyone.
    (
        rf"(?<!\w)(?!{RELATIVE})([^我你他她的\W]{{1,5}}?)[也都]?不能([吃喝碰])[，,](?=一?\2了?\w{{0,3}}就)",
        r"不能\2\1，",
    ),
)
_ASKS = "什么(?!的$)|怎[么样]|咋|如何|啥(?!的$)|哪|[吗么]$|是不是|有没有|多少|多大|几岁|谁|是否|要不要|还是.*好$"
_DOUBTS = r"[，,](?:对|是)[吗不]\W*$"
_OPENERS = rf"^(?:{words.OPENER}|还有(?=我)|[^\w《])+"
_DEGREE = rf"(?:{ADVERB}|是|最|一口[都也]|从来?)*+"
_TASTE = "(?:不(?:太|怎么)?)?(?:喜欢|爱)[吃喝看听玩]?|讨厌|不能?[吃喝碰]|受不了|[吃喝]不[了惯]|接受不了"
_TOPIC = r"(?![因如])([^我你他她\W]{1,8}?)(?:[这那][种类个股]?\w{0,2}|什么的|的话)?"
_WHO = rf"(我(?:的|家)?{RELATIVE}|我)"
# Each row: characters of which the clause must hold one (a quick test), the pattern, and what to put in its place.
_REWORDED = (
    ("本俺咱鄙", "^(?:本人|俺|鄙人)", "我"),
    ("为", "^我?(?:作为|身为)", "我是"),
    ("枚", r"^我?是?(\w{2,8})一枚$", r"我是\1"),
    ("人", r"^我这个?人(?=.)", "我"),
    ("比", r"^我?(?:比起|相比于?|[和跟与](?=.*比))\w{1,8}?我?(?:还是)?更(喜欢|爱)", r"我\1"),
    ("里中面上话说", rf"^[^我你他她\W]{{1,6}}(?:里面?|当?中|方面|上|的话|来说)(?=我{_DEGREE}(?:{_TASTE})[^了的])", ""),
    ("挺蛮很超特", "((?:挺|蛮|很|超级?|特别)(?:喜欢|爱|讨厌|着迷|感兴趣|反感|怕).*)(?<![辣甜酸咸苦淡腻])的$", r"\1"),
    ("我", rf"^(?!{ADVERB}+我){_TOPIC}{_WHO}{_DEGREE}({_TASTE})[了的啊]?$", r"\2\3\1"),
    ("敏", rf"^(?!{ADVERB}+我)对?{_TOPIC}{_WHO}{_DEGREE}过敏$", r"\2对\1过敏"),
    (
        "不",
        rf"^我(?!{_DEGREE}不)(?!{RELATIVE}){ADVERB}*+(\w{{1,4}}?)(?:[都也]|一点[都也]|一口[都也])(不能?[吃喝碰沾])$",
        r"我\2\1",
    ),
    ("最", rf"^{_TOPIC}(?:一直|就|才)?是我的?最(喜欢|爱|讨厌)[吃喝看听玩]?的(\w{{0,4}})$", r"我最\2的\3是\1"),
    ("最", rf"^{_TOPIC}(?:一直|就|才)?是我的最爱$", r"我最爱\1"),
    ("生", rf"^(.{{0,8}}月.{{1,5}}?)就?是{_WHO}的?生日$", r"\2生日是\1"),
    ("生", rf"^(.{{2,5}}?)就?是{_WHO}的?生日$", r"\2\1过生日"),
    (
        "乡家好想标专",
        r"^(\w{2,8}?)是我的?(?:最大的|唯一的|一直以来的)?(老家|家乡|故乡|爱好|梦想|目标|专业)$",
        r"我的\2是\1",
    ),
    ("岁", rf"^.{{0,4}}?我家?({NUMBER}岁)的({RELATIVE}).*", r"我\2\1"),
    ("有", rf"^我有一?[个位]({RELATIVE})(?=[在是住])", r"我\1"),
    (
        "叫喊呼",
        r"^(?:你|您|大家|朋友们?|同事们?|同学们?|他们|别人|家里人)?(?:以后|平时|一般|都|就|也|可以|直接|还是|请|习惯"
        r"|喜欢)*((?:叫|喊|称呼)我|管我叫)([\w ]{1,12}?)(?:就[行好可成]以?了?|即可|好了)?$",
        r"我\1\2",
    ),
    ("年月久", rf"^(我?)((?:[打踢弹拉练下跳玩]\w{{0,3}}?)?{words.PASTIME})了?{DURATION}了$", r"\1经常\2"),
    ("年月久", rf"^(我?)([打踢弹拉练下跳玩])了{DURATION}的?(\w{{0,3}}{words.PASTIME})了?$", r"\1经常\2\3"),
    ("来到", rf"^(我?)[来到]({words.PROVINCE}){DURATION}了$", r"\1住在\2"),
    ("年月久", rf"(?<=..)(?<![是在于的])了?{DURATION}了$", "了"),
    ("年月久", rf"(?<=[住作活班习干居])了{DURATION}$", ""),
    ("年月久", rf"(?:(?<=[做当干]了)|(?<=[学练养开教吃上])了){DURATION}的?(?=..|[猫狗素班书])", ""),
    ("戒", rf"^(我?){ADVERB}*+({words.HABIT})(我?){ADVERB}*+戒掉?了$", r"\1\3戒了\2"),
    # The speaker may be in a city for the day, but that is how one tells where one's family lives.
    ("在", rf"^(我的?{RELATIVE})(?:一直)?在({words.PROVINCE})$", r"\1住在\2"),
    ("约", rf"约好?了(?={RELATIVE})", "约"),
    ("婚", "结[的了]婚", "结婚了"),
)
_KEEPS_ITS_DATE = (
    r"生日|出生|生[于在的]|年的$|(?:喜欢|爱|讨厌|叫)[听看]?.{0,2}[月天年]|每"
    r"|周末.{0,2}(?:喜欢|爱|经常|常常|一般|都)"
)
_DONE = "(?<![约订定报])(?<![约订定]好)[了过](?!$|生日|年|节)|[昨前刚]|上个?[周月]|去年"
_MOOD = "(?<=..)(?:[呀啊哦喔嘛哈哟噢呗]|(?<![酒网书])吧)+$"
_BEFORE_VERB = (
    rf"^(?:{ADVERB}|{CLOCK}的?|[们俩]|[和跟](?:{RELATIVE}|{words.OTHER_KIN}|家人)(?:一起|一块儿?)?(?=住|租"
    r"|在\w+[住活]$)|是(?=很|挺|非常|特别))+"
)
_OCCASION = (
    rf"(?:有|是(?=.*的)|(?=[\w ]{{0,8}}$))[^很太不没好真]{{0,12}}{OCCASION}(?<![机社体学不都就也]会)"
    rf"(?<![方里外上下前后见]面)(?:要\w{{1,3}}|[去飞回到]\w{{2,5}})?$"
)


def clauses(sentence: str) -> Iterator[str]:
    """The clauses that assert something: not the question, nor what follows 如果 or 他说."""
    if compiled(_DOUBTS).search(sentence):
        return
    for pattern, replacement in _REPUNCTUATED:
        sentence = compiled(pattern).sub(replacement, sentence, 1)
    parts = compiled(_CLAUSE_END).split(compiled(r"[^\w》]+$").sub("", sentence))
    for clause in parts[:-1] if is_question(sentence) else parts:
        clause = compiled(_MOOD).sub("", compiled(_OPENERS).sub("", clause)).replace("啦", "了")
        unreal = compiled(words.UNREAL).search(clause)
        if unreal and unreal[0] == "说" and unreal.start() > 3:
            yield clause[: unreal.end()]  # Who speaks may be introduced, though what they say is not a fact.
        if unreal:
            return
        if clause and not compiled(_ASKS).search(compiled("不怎么|不咋|没啥").sub("", clause)):
            yield _reworded(clause)


def undated(clause: str, today: date) -> tuple[str, Days | None]:
    """The clause without its dates, unless they are its value or tell of a habit, and the first of them."""
    if compiled(_KEEPS_ITS_DATE).search(clause) and not compiled("[去要给].*生日|生日[会聚派宴]|^[^月]*过生日").search(
        clause
    ):
        return clause, None
    # With nothing to mark it as done, what happens on a named day happens on the next one.
    tense = "" if compiled(_DONE).search(clause) or compiled("(?<!要..)[了的]$").search(clause) else "将要"
    clause, days = without_dates(tense + clause, today, "(?:在|从|于)?$")
    return compiled("^(?:开始|起|之?前|以前|的(?=.{2,4}[是在]))" if days else "^$").sub(
        "", clause.removeprefix(tense)
    ), days


def plain(predicate: str) -> str:
    """The predicate as the rules expect it."""
    if age := compiled(r"(?:现在|已经|[都才刚就也])*([1-9]\d|[一二三四五六七八九]?十[一二三四五六七八九]?)了?$").match(
        predicate
    ):
        return f"已经{age[1]}"
    predicate = compiled(_BEFORE_VERB).sub("", predicate)
    # A final 了 turns "do not like" into "no longer like".
    predicate = compiled("^不(?=(?:喜欢|爱).*了$)").sub("不再", predicate)
    predicate = compiled(
        rf"(?:(?<=打算|计划|准备|决定|希望|争取)|(?<=^[想要]))(?:{CLOCK}|{words.SOON}|[之以]?前|内)+"
    ).sub("", predicate)
    return compiled("(?<=.)[了咯呢]+$").sub("", predicate)


def is_appointment(predicate: str) -> bool:
    """Whether a predicate with a time to come is something that a person is going to do."""
    doing = (
        rf"(?:要|得|打算|计划|准备|一起|第一次|第一天)*(?:[和跟给在替]\w{{1,8}}?)?"
        rf"(?!考虑|开心|看[起来上]|到[时底期]|生[气病]|[吃玩]得){words.ACTION}"
    )
    return bool(compiled(doing).match(predicate) or compiled(_OCCASION).match(predicate)) and not compiled(
        "(?<![约订定报])[了过](?!年|生日|节)."
    ).search(predicate)


def _reworded(clause: str) -> str:
    letters = set(clause)
    for cues, pattern, replacement in _REWORDED:
        if not letters.isdisjoint(cues):
            clause = compiled(pattern).sub(replacement, clause, 1)
    return clause
