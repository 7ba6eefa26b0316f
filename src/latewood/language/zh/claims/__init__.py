"""Chinese clauses, each given a subject and a predicate for the rules."""

from dataclasses import replace

from latewood.language.claims import SPEAKER, Claim
from latewood.language.rules import Days, Reading, RuleSet, compiled
from latewood.language.zh.claims import words
from latewood.language.zh.claims.clauses import clauses, is_appointment, plain, undated
from latewood.language.zh.claims.rules import rules_for
from latewood.language.zh.claims.values import SLOTS
from latewood.language.zh.claims.words import ADVERB, NAME, NAME_LETTER, RELATIVE

RULE_SET = RuleSet(SLOTS, words.CATEGORIES, "{}{}。", "{}{}（{}）。")

_NOBODY = ""  # as a subject: someone or something that is not the speaker's
_MY = r"(?:我们?(?:的|家的?|[还也]?有一?[个位]|一?[个位]|部门|公司的?|组)?|^(?:家里的?|有个)?)"
_KIND = "(?:新来的|大学|高中|初中|小学|合租|直属|隔壁|新|亲)?"
_KIN = rf"{_MY}{_KIND}(?P<kin>{RELATIVE})"
_CALLED = (
    r"的?(?:名字|[小大]名)?(?:名?叫做?|(?<=名字)是|(?<=[小大]名)是?)(?![我你他她了个得醒])(?P<name>[A-Za-z]+|\w{2,3})$"
)
_INTRODUCTIONS = (
    rf"{_KIN}{_CALLED}",
    rf"(?:{_MY}|[和跟给陪带]){_KIND}(?P<kin>{RELATIVE})是?(?P<name>{NAME})"
    rf"(?!{NAME_LETTER}(?<![明天生结出平一喜推邀介周]))",
    rf"{_KIN}(?=[小老阿])(?P<name>{NAME})",
    rf"^(?P<name>{NAME})是我的?{_KIND}(?P<kin>{RELATIVE})$",
    rf"^我有一?[个位]叫(?P<name>\w{{2,3}})的{_KIND}(?P<kin>{RELATIVE})",
)
_NAMING = (
    r"(?:[它他她]的?|一只)?(?:名字|小名|[取起]名字?|给它[取起]名字?)?"
    r"(?:名?叫做?|(?<=名字)是|(?<=[取起]名))(?![我你了得个])(\w{1,6})$"
)
_KIN_SUBJECT = rf"{_MY}{_KIND}(?P<kin>{words.OTHER_KIN}|{RELATIVE})(?P<name>{NAME})?(?:[他她](?!们))?"
_NAME_SUBJECT = (
    rf"{NAME}(?={ADVERB}*+(?:住在|搬到|在.*(?:工作|上班)|不?喜欢|讨厌|对.*过敏|是一?[名个位]"
    r"|[是上读](?:.年级|[初高大研][一二三四])了?$))"
)
_BARE_MEASURE = "(有|养了)([辆台套部架把个副块只条缸窝对])$"
_OWN_NAME = rf"(?:就?是)({NAME})(?<![人族生者手师员的座迷控粉])$"
_HAS_KIN = rf"我(?:家里?)?还?有一?个{_KIND}{RELATIVE}$"
_THIRD_PARTY = "[他她它你您]|这[部首本个位家里]|那[部首本个位家里]|该"
# A subject is dropped when it is the speaker, but these beginnings as often go on about the topic of the last turn.
_IMPERSONAL = (
    r"是|[名]?叫|的|来自|出?生[于在]|有(?!一?[只辆台]|.个[孩娃儿女]|.*(?:过敏|[病炎症压]|习惯)$)|[会能用做当]"
    r"(?!了|.*(?:回[答复]|的是|[了的]$))|成为|担任|获得|拿到|通过|名字|[本全中英]文?名|地址|.*出生|生[人的]"
    r"|\d{2,4}年|.{1,5}人$"
)
# After a clause about something else, only these beginnings come back to the speaker.
_PERSONAL = (
    r"对.*过敏|住在|搬[到来]|不能?[吃喝]|养了|打算|准备|正?在(?:自?学|准备|减肥)|家里?[有养]|老家|坐标|吃素|想[学考]"
    r"|目标是|.*(?:回答|回复)|平时|最近|现在|目前|刚"
)


def read(sentence: str, reading: Reading) -> None:
    subject: str | None = None
    earlier: Days | None = None  # a date that stood alone, before its comma
    for clause in clauses(sentence):
        if _names_the_last(clause, reading):
            continue
        _introductions(clause, reading)
        clause, days = undated(clause, reading.today)
        clause, soon = compiled(rf"^(我们?)?{words.SOON}(?!就?[要满]?{words.NUMBER}[岁了])").subn(r"\1", clause)
        if not clause:
            earlier = days
            continue
        days, earlier = days or earlier, None
        about, predicate, is_unsaid = _subject(clause, subject, bool(days), reading)
        found = _claims(about, predicate, days, bool(soon), reading) if about else []
        if is_unsaid and subject is None and _is_only_a_topic(predicate, found):
            continue
        reading.add(found)
        if _turns_to_a_thing(predicate, found):
            subject = _NOBODY
        elif found or about != SPEAKER:
            subject = about
        elif not is_unsaid:
            subject = subject or None  # "我知道" does not make the speaker the subject of what follows.
        elif subject is None and len(clause) > 6:
            subject = _NOBODY  # So long a clause that no rule knows probably has a subject of its own.


def _claims(subject: str, predicate: str, days: Days | None, soon: bool, reading: Reading) -> list[Claim]:
    said = plain(predicate)
    if days and days[0] > reading.today and is_appointment(said):
        said = "要" + said  # Chinese needs no word for "will".
    elif soon and not days and is_appointment(said):
        said = "即将" + said
    elif days and days[1] > reading.today and compiled("[下晚][午上]|点").search(predicate) and is_appointment(said):
        said = "要" + said
    found = RULE_SET.apply(rules_for(said), subject, said, days, reading.today)
    if not found and subject == SPEAKER and (name := compiled(_OWN_NAME).match(said)):
        return [Claim(SPEAKER, "name", name[1], f"{SPEAKER}叫{name[1]}。")]
    return [_with_numeral(each) for each in found]


def _with_numeral(found: Claim) -> Claim:
    """Speech drops the 一 of 有一辆车, and writing does not."""
    before, value, after = found.text.rpartition(found.value or found.text)
    return replace(found, text=compiled(_BARE_MEASURE).sub(r"\1一\2", before) + value + after)


def _is_only_a_topic(clause: str, found: list[Claim]) -> bool:
    """A bare noun, such as 糖尿病, is as likely to be what the speaker asks about as what they have."""
    is_echo = any(each.value == clause and not each.days and each.relation != "plan" for each in found)
    return is_echo and clause not in ("已婚", "未婚", "单身", "离异")


def _turns_to_a_thing(predicate: str, found: list[Claim]) -> bool:
    """After "my cat" or "my car", a clause without a subject is about the cat or the car."""
    if found:
        return found[-1].relation in ("pet", "owns", "son", "daughter", "children", "brother", "sister")
    return predicate.startswith(("的", "家", "觉得", "看", "听"))


def _subject(clause: str, previous: str | None, is_dated: bool, reading: Reading) -> tuple[str, str, bool]:
    """Whom the clause is about, what it says of them, and whether the subject was left unsaid."""
    clause = compiled(rf"^(?:{ADVERB}|{words.CLOCK})++(?=我|{RELATIVE})").sub("", clause)
    if compiled(_HAS_KIN).match(clause):
        return SPEAKER, clause[1:], False
    if kin := compiled(_KIN_SUBJECT).match(clause):
        return reading.mention(kin["name"] or _relative(kin["kin"])), clause[kin.end() :], False
    if own := compiled(rf"我(?:[和跟](?:{RELATIVE}|家人)俩?(?=[都一住在养有结打准计要]))?们?").match(clause):
        return SPEAKER, clause[own.end() :], False
    if compiled("[他她](?!们)").match(clause):
        return reading.only_person() or reading.mention(_NOBODY), clause[1:], False
    if name := compiled(_NAME_SUBJECT).match(clause):
        return reading.mention(name[0]), clause[name.end() :], False
    return _unsaid_subject(clause, previous, is_dated, reading), clause, True


def _unsaid_subject(clause: str, previous: str | None, is_dated: bool, reading: Reading) -> str:
    rest = compiled(rf"^{ADVERB}+").sub("", clause)
    if compiled(_THIRD_PARTY).match(rest):
        return _NOBODY
    if compiled(f"[小老阿]{words.SURNAME}").match(rest):  # 小王辞职了，搬去杭州了
        return reading.mention(_NOBODY)
    if previous:
        return previous
    if _NOBODY in reading.people:
        return _NOBODY
    if previous is None:
        is_engagement = is_dated and rest.startswith(("有", "做", "当"))
        return SPEAKER if is_engagement or not compiled(_IMPERSONAL).match(rest) else _NOBODY
    return SPEAKER if compiled(_PERSONAL).match(clause) and not compiled(_IMPERSONAL).match(rest) else _NOBODY


def _names_the_last(clause: str, reading: Reading) -> bool:
    """Gives "叫豆包" to the pet or the relative that was just mentioned."""
    if not reading.found or not (naming := compiled(_NAMING).match(clause)):
        return False
    last = reading.found[-1]
    if reading.has_unnamed_pet():
        reading.name_pet(naming[1], "，叫{}。")
    elif last.value in words.KIN:
        reading.found[-1] = _introduction(last.value, reading.mention(naming[1]))
    elif last.relation == "children" and (child := compiled("儿子|女儿").search(last.text)):
        reading.add([_introduction(child[0], reading.mention(naming[1]))])
    else:
        return False
    return True


def _introductions(clause: str, reading: Reading) -> None:
    if not compiled(RELATIVE).search(clause):
        return
    for pattern in _INTRODUCTIONS:
        if match := compiled(pattern).search(clause):
            reading.add([_introduction(match["kin"], reading.mention(match["name"]))])
            return


def _introduction(kin: str, name: str) -> Claim:
    return Claim(SPEAKER, words.KIN[kin], name, f"{_relative(kin)}叫{name}。")


def _relative(kin: str) -> str:
    return f"{SPEAKER}的{words.IN_FULL.get(kin, kin)}"
