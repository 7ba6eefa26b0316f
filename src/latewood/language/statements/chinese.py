"""Chinese sentences, cut into clauses, each with a subject and a predicate for the rules."""

from collections.abc import Iterator

from latewood.language.relations import SPEAKER, Statement
from latewood.language.sentences import is_question
from latewood.language.statements import chinese_words as words
from latewood.language.statements.chinese_rules import SLOTS, rules_for
from latewood.language.statements.rules import Days, Language, Reading, compiled, without_dates

CHINESE = Language(SLOTS, words.CATEGORIES, "{}{}。", "{}{}（{}）。")

_CLAUSE_END = r"[，,；;：:]|(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])|(?<=.)(?=但是|而且|所以|因为)"
_ASKS = "什么|怎么|哪|[吗呢]$|是不是|有没有|多少|几岁|谁|是否|要不要"
_RELATIVE = rf"(?:我们?(?:的|家|有一?[个位])?|^)(?P<kin>{words.RELATIVE})"
_INTRODUCTIONS = (
    rf"{_RELATIVE}(?:的?(?:名字)?(?:名?叫做?|(?<=名字)是)(?![我你他她])(?P<name>[A-Za-z]+|\w{{2,3}})$)",
    rf"(?=我){_RELATIVE}是?(?P<name>{words.NAME})(?!{words.NAME_LETTER}(?<!明))",
    rf"^(?P<name>{words.NAME})是我的?(?P<kin>{words.RELATIVE})$",
)
_NAMING = r"(?:[它他她]的?)?(?:名字)?(?:名?叫做?|(?<=名字)是)(?![我你])(\w{1,6})$"
# A clause with no subject is about the one before it only if it starts like this, or has a date.
_CONTINUES = (
    r"[在是对不有会想要叫从]|住|搬|来自|老家|今年|\d+岁|最?喜欢|最?爱|讨厌|养|新?工作|职业|生日|性格|每|经常|打算"
    r"|准备|专业|目标|[做当]|学\w+的$"
)
# With nobody named before it, fewer beginnings are safely the speaker's.
_BARE = (
    r"对.*过敏|\w{1,4}过敏|住在|搬[到来]|不[吃喝]|养了|最?喜欢|爱[吃喝]|你?可以叫我|叫我|回[答复]|用.*回|今年|入职"
    r"|在.*(?:上班|工作)$|辞职|迷上|要[带去]|打算|在自?学|开始学|家里?[有养]|新?买了|入手了|领养了|跳槽|老家|坐标|讨厌"
    r"|不喜欢|受不了|吃素|戒[了烟酒]|想[学考开]|准备考|正在准备|定居|从.*(?:离职|辞职|搬到)|搬去|目标是|查出|确诊"
)
# With a date and nobody named, an appointment is the speaker's.
_APPOINTED = rf"(?:[上下]午|晚上|早上)?(?:有.{{0,8}}{words.OCCASION}$|想[学考减]|要[去带飞考交和跟]|得去|约了|去|飞)"
_UPCOMING = r"^[^了过上昨前]*[号日一二三四五六](?:考(?![虑得上])|面试|体检|结婚|答辩|有个)[^了过]*$"
_DEGREE = r"(?:是真的?|真的?|是|也|就|都|一直|特别|非常|很|挺|超级?|比较|最|实在|一点[都也])*"
# Other orders and other words for what the rules know as "subject, verb, object".
_REWORDED = (
    (r"^本人", "我"),
    (r"^(?:作为|身为)", "我是"),
    (r"^(我?)(?:比起|相比于?|[和跟与](?=.*比))\w{1,8}?(我?)(?:还是)?更(喜欢|爱)", r"我\3"),
    (
        rf"^(?!.*[我你他她说].*我)([^我\W]{{2,6}})我{_DEGREE}((?:不太?)?(?:喜欢|爱)[吃喝看听玩]?|讨厌|不能?[吃喝]|受不了)[了的啊]?$",
        r"我\2\1",
    ),
    (r"^([^我\W]{2,5})我过敏$", r"我对\1过敏"),
    (rf"(?<=..)了?{words.DURATION}了$", ""),
    (r"(?<=叫我)(\w{1,4}?)就[行好可]以?了?$", r"\1"),
)
_BEFORE_SPEAKER = rf"^{words.ADVERB}++(?=我)"
_HAS_KIN = rf"我有一?个{words.RELATIVE}$"
_KIN_SUBJECT = rf"{_RELATIVE}(?P<name>{words.NAME})?"
_ADVERBS = rf"^{words.ADVERB}+"
_OWN_NAME = rf"是({words.NAME})(?<![人族生者手])$"
_OPENERS = rf"^(?:{words.OPENER}|\W)+"
_BEFORE_VERB = rf"^(?:{words.ADVERB}|是(?=很|挺|非常|特别))+"
_NAME_SUBJECT = rf"{words.NAME}(?={words.ADVERB}*+(?:住在|搬到|在.*(?:工作|上班)|不?喜欢|讨厌|对.*过敏|是一?[名个位]))"


def read(sentence: str, reading: Reading) -> None:
    subject: str | None = None
    days: Days | None = None
    for clause in _clauses(sentence):
        if reading.has_unnamed_pet() and (naming := compiled(_NAMING).match(clause)):
            reading.name_pet(naming[1], "，叫{}。")
            continue
        _introductions(clause, reading)
        earlier, days = days, None
        if not compiled(r"生日|出生|今年.{1,3}岁?$|每|周末.{0,2}(?:喜欢|经常|常常)").search(clause) or compiled(
            "今年.*[婚职业]"
        ).search(clause):
            # With nothing to mark it as done, an appointment on a named day is the next one.
            tense = "将要" if compiled(_UPCOMING).search(clause) else ""
            clause, days = without_dates(tense + clause, reading.today, "(?:在|从|于)?$")
            clause = clause.removeprefix(tense)
        if not clause:
            continue
        days = days or (earlier if subject is None else None)
        if days and subject is None and compiled(_APPOINTED).match(clause):
            subject, predicate = SPEAKER, clause
        else:
            subject, predicate = _subject(clause, subject, reading)
        if subject:
            plain = _plain(predicate)
            found = CHINESE.apply(rules_for(plain), subject, plain, days, reading.today)
            reading.add(found or _self_introduction(subject, predicate))


def _subject(clause: str, previous: str | None, reading: Reading) -> tuple[str, str]:
    """Whom the clause is about, or "" for anyone else, and what it says of them."""
    clause = compiled(_BEFORE_SPEAKER).sub("", clause)
    if parents := compiled("我的?(爸妈|父母|爸爸妈妈)").match(clause):
        return f"{SPEAKER}的{parents[1]}", clause[parents.end() :]
    if compiled(_HAS_KIN).match(clause):
        return SPEAKER, clause[1:]
    if kin := compiled(_KIN_SUBJECT).match(clause):
        return reading.mention(kin["name"] or f"{SPEAKER}的{kin['kin']}"), clause[kin.end() :]
    if own := compiled("我们?").match(clause):
        return SPEAKER, clause[own.end() :]
    if compiled("[他她](?!们)").match(clause):
        return reading.only_person(), clause[1:]
    name = compiled(_NAME_SUBJECT).match(clause)
    if name and not compiled("方[法式面案]|程序|周末|高[中铁]|白天|夏天|金融|许多|马上").match(clause):
        return reading.mention(name[0]), clause[name.end() :]
    rest = compiled(_ADVERBS).sub("", clause)
    if previous is None:
        return (SPEAKER if compiled(_BARE).match(rest) else ""), clause
    if compiled(_BARE if not previous else f"{_CONTINUES}|{_BARE}").match(rest):
        return previous, clause
    return "", clause


def _introductions(clause: str, reading: Reading) -> None:
    for pattern in _INTRODUCTIONS:
        if match := compiled(pattern).search(clause):
            name, kin = reading.mention(match["name"]), match["kin"]
            reading.add([Statement(SPEAKER, words.KIN[kin], name, f"{SPEAKER}的{kin}叫{name}。")])
            return


def _self_introduction(subject: str, predicate: str) -> list[Statement]:
    name = compiled(_OWN_NAME).match(predicate)
    return [Statement(SPEAKER, "name", name[1], f"{SPEAKER}叫{name[1]}。")] if name and subject == SPEAKER else []


def _clauses(sentence: str) -> Iterator[str]:
    """The clauses that assert something: not the question, nor what follows 如果 or 他说."""
    clauses = compiled(_CLAUSE_END).split(compiled(r"[^\w》]+$").sub("", sentence))
    for clause in clauses[:-1] if is_question(sentence) else clauses:
        clause = compiled(_OPENERS).sub("", clause)
        if compiled(words.UNREAL).search(clause):
            return
        if clause and not compiled(_ASKS).search(clause.replace("不怎么", "")):
            yield _reworded(clause)


def _reworded(clause: str) -> str:
    for pattern, replacement in _REWORDED:
        clause = compiled(pattern).sub(replacement, clause, 1)
    return clause


def _plain(predicate: str) -> str:
    predicate = compiled(_BEFORE_VERB).sub("", predicate)
    # A final 了 turns "do not like" into "no longer like".
    predicate = compiled("^不(?=(?:喜欢|爱).*了$)").sub("不再", predicate)
    predicate = compiled("^(?:[上下]午|晚上|早上)(?=[有要得去飞考])").sub("", predicate)
    return compiled("[了啦呀啊哦吧嘛哈]+$").sub("", predicate)
