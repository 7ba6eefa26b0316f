"""The feelings that have a name, and the clauses in which a speaker tells of their own, in English and Chinese."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from latewood.language.pleasantries import is_pleasantry
from latewood.language.sentences import is_question, sentences

FEELINGS = {
    "happy": "开心",
    "excited": "兴奋",
    "calm": "平静",
    "proud": "自豪",
    "grateful": "感恩",
    "stressed": "压力大",
    "anxious": "焦虑",
    "sad": "难过",
    "angry": "生气",
    "tired": "疲惫",
    "lonely": "孤独",
}


@dataclass(frozen=True, slots=True)
class Feeling:
    valence: float  # From -1 to 1, rounded to two places.
    label: str  # A key of FEELINGS.


# Each label's usual valence, and the words that name it. Moods told in other words are left to the models.
_NAMES = {
    "happy": (
        0.7,
        "happy|happier|happiest|delighted|chuffed|cheerful|overjoyed|on cloud nine"
        "|(?<=never felt )better|(?<=never been )better",
        "开心|高兴|快乐|幸福|愉快|欣慰|心情.{0,3}好",
    ),
    "excited": (0.8, "excited|thrilled|ecstatic|can't wait(?! any)", "兴奋|激动|期待|惊喜"),
    "calm": (
        0.5,
        "calm|calmer|relaxed|relieved|at peace|at ease",
        "平静|惬意|放松|轻松|踏实|安心|松了一?口气|舒[服畅坦]",
    ),
    "proud": (0.7, "proud|prouder", "自豪|骄傲|成就感"),
    "grateful": (0.6, "grateful|thankful|blessed", "感恩|感激|感动|满足(?!条件|要求|需求)"),
    "stressed": (
        -0.6,
        "stress(?:ed|ful|ing)?(?! test)|overwhelmed|under pressure|end of my (?:rope|tether)",
        "压力(?![测锅表])|(?<=[我要快点人接])崩溃|喘不过气",
    ),
    "anxious": (
        -0.6,
        "anxious|anxiety|nervous|worried|worrying|scared|terrified",
        "焦虑|紧张|担心|害怕|不安(?![全装排])|心慌|发愁",
    ),
    "sad": (
        -0.7,
        "sad|sadder|unhappy|depressed|miserable|upset|heartbroken|(?<=feeling )(?:blue|down)|disappointed",
        "难过|伤心|难受|沮丧|失落|郁闷|低落|失望|委屈|心情.{0,3}[差糟]",
    ),
    "angry": (
        -0.7,
        "angry|angrier|furious|annoyed|frustrated|fed up",
        "生气|气死|[好很真越]气(?![派氛质色])|愤怒|火大|(?<![麻耐])烦(?!请)",
    ),
    "tired": (-0.4, "tired|exhausted|drained|burn(?:ed|t) out|worn out", "疲惫|疲倦|(?<![积连拖])累(?![计积加])"),
    "lonely": (-0.6, "lonely|lonelier|homesick", "孤独|孤单|寂寞|想家"),
}
VALENCES = {label: valence for label, (valence, _, _) in _NAMES.items()}
_NAME = re.compile(
    r"\b(?:{})\b|{}".format(
        "|".join(english for _, english, _ in _NAMES.values()), "|".join(chinese for _, _, chinese in _NAMES.values())
    )
)
_LABELS = {label: re.compile(f"{english}|{chinese}") for label, (_, english, chinese) in _NAMES.items()}

# A mood is told at the start of a message, and what follows at length is usually pasted.
_OPENING = 500
_BORROWED = re.compile(r'(?s)```.*|`[^`]*`|"[^"]*"|“[^”]*”|「[^」]*」|《[^》]*》')
_CODE = re.compile(r"[={}]|\w\(|\w_\w|</")
_CLAUSE = re.compile(
    r"[,;:，；：—]|\s-\s|\s(?=(?:but|because|and (?:i|now)|so i)\b)|(?=但是|可是|不过(?!来|去))|(?<=[一-鿿])\s"
)
_LEAD = r"(?:(?:and|but|so|because|well|now|please|just) |但是?|可是|不过|今天|昨天|最近|现在)*"
_ME = re.compile(r"\b(?:i|im|me|myself|we|us)\b|我(?!的|家)|自己|[让令]人")
_MY_DAY = re.compile(r"\b(?:feeling|felt|today|day|week|life)\b")
_KIN_ENGLISH = (
    "mum|mom|mother|dad|father|parents?|sister|brother|son|daughter|kids?|child|children|baby|wife|husband|partner"
    r"|\w*friends?|boss|manager|colleagues?|coworkers?|\w+mates?|neighbou?rs?|grand\w+|customers?|clients?|dog|cat"
)
_KIN_CHINESE = (
    "[爸妈哥姐弟妹爷奶]|父母|儿子|女儿|孩子|老[公婆板师]|[男女]?朋友|同[事学]|室友|闺蜜|领导|客户|邻居|[猫狗]"
)
_OTHER = re.compile(
    rf"{_LEAD}(?:(?:he|she|they|you|his|her|their|your|people|everyone|(?:my|our|the) (?:\w+ )?(?:{_KIN_ENGLISH}))\b"
    rf"|[他她它你您]|大家|(?:我们?[的家]?)?(?:{_KIN_CHINESE}))"
)
_PRONOUN = re.compile(r"(?:he|she|they|you|your)\b|[他她它你您]")
_STATE = re.compile(r"\b(?:feels?|felt|seems?|seemed|looks?|sounds?|loves?|hates?|likes?)\b|觉得|看起来|心情|喜欢")
_COPULA = re.compile(r"(?:\b(?:is|are|was|were|has|gets)|'s)\b")
_NOT_A_NAME = re.compile(r"\b(?:it|this|that|today|tonight|\w+day|week|work|life|job|everything|things|my|the)\b")
_SUPPOSED = re.compile(
    rf"{_LEAD}(?:if|suppose|imagine|unless|when(?:ever)? i(?:'m| am| feel| get))\b|.*?(?:如果|假如|要是|假设|万一)"
)
_UNREAL = re.compile(r"\b(?:would|might|will|hope|to be|to feel|used to)\b|'ll\b|'d be\b|希望|祝|(?<![机聚约开])会")
_TASK = re.compile(
    rf"{_LEAD}(?:(?:write|tell|give|explain|translate|list|show|make|help|find|remind|recommend|suggest|summari[sz]e"
    r"|define|describe|draft|create|fix|add|(?:can|could|would) you|i (?:need|want) (?:an?|you))\b"
    r"|请(?![了假])|帮我|给我|麻烦|写一|翻译|解释|推荐|介绍|提醒我)"
)
_ASKING = re.compile(
    rf"{_LEAD}(?:what|how|which|who|where|when|is|are|do|does|can|should|any)\b|.*(?:什么|怎么|如何|哪)"
)
_WHY_ME = re.compile(r"why (?:am|do) i\b|为什么我|我为什么|我怎么这么")
_TASTE = re.compile(
    r"\bi (?!feel|felt)(?:\w+ |don't )?(?:love|like|enjoy|prefer|hate|dislike|adore)\b"
    r"(?! (?:my (?:life|job)|myself|feel|anything))"
    r"|favou?rite \w+ is|allergic|喜欢|最?爱[吃喝看听]|讨厌[吃喝]|过敏"
)
_COURTESY = re.compile(
    r"\b(?:thanks|thank you|(?:happy|glad) (?:to(?! be\b)|you|birthday|new year)\b"
    r"|good (?:idea|point)|no worries|that (?:helps|works))"
    r"|谢谢|多谢|(?:生日|新年|节日?)快乐|很高兴认识"
)
_REPLY = re.compile(r"thanks|thank you|cheers\W*$|谢谢|^好的")
_NEGATION = re.compile(
    r"(?:\b(?:not|no|never|hardly|less|without|far from|anything but|stopped|wish|dont|cant)|n't)(?: [\w']+){0,4} $"
    r"|(?:不(?![得住过禁知少错])|没(?!想)).{0,4}$"
)
_EMPHASIS = re.compile(
    r"(?:never|n't|not) (?:\w+ )?(?:be|been|felt|feel) (?:any )?"
    r"(?:more |so |this |\w+ier|prouder|calmer|sadder|better)"
    r"|n't (?:stop|help|believe|tell)|not (?:just|only)|(?:没有?|不是)不|[从好]来?[没久].{0,3}这么|不能再|得不得了"
)
_ENDED = re.compile(
    r".{0,20}\b(?:gone|lifted|eased|disappeared)\b|.{0,3}(?:不[起下]来|消失|没了|没有了|散了|小多了|减轻|不大|一扫而|烟消)"
)
_PAST = re.compile(r"\b(?:was|were|yesterday|earlier)\b|之前|以前|本来|昨天")
_TURN = re.compile(r"but\b|但|可是|不过|.*(?:\bnow\b|现在)")


def own_clauses(text: str) -> list[str]:
    """The clauses of a message's opening, in lower case, that could tell of the speaker's mood."""
    opening = _BORROWED.sub(" ", text[:_OPENING]).replace("’", "'").lower()
    if len(opening) < 30 and _REPLY.search(opening) and not _NAME.search(opening):
        return []
    return [clause for sentence in sentences(opening) if not _CODE.search(sentence) for clause in _own(sentence)]


def _own(sentence: str) -> Iterator[str]:
    clauses = [clause for part in _CLAUSE.split(sentence) if (clause := part.strip())]
    if clauses and is_question(sentence) and not _WHY_ME.search(clauses[-1]):
        clauses.pop()
        clauses = [clause for clause in clauses if not _ASKING.match(clause)]
    others = False  # A clause with no subject keeps that of the one before.
    for clause in clauses:
        if _SUPPOSED.match(clause) or _TASK.match(clause):
            return
        if subject := _OTHER.match(clause):
            others = not _ME.search(clause, subject.end())
        elif _ME.search(clause):
            others = False
        name = _NAME.search(clause)
        if name and not _ME.search(clause):
            before = clause[: name.start()]
            others = others or bool(_COPULA.search(before) and not _NOT_A_NAME.search(before))
        if others and (name or _STATE.search(clause)):
            continue
        if name and _UNREAL.search(clause, 0, name.start()):
            continue
        if others and _PRONOUN.match(clause) and not clause.endswith(("!", "！")):
            continue
        if _COURTESY.search(clause) or (not name and _TASTE.search(clause)):
            continue
        # "I'm doing great" and "but it went well" are made of the same words as applause.
        if name or _TURN.match(clause) or (clause.isascii() and is_personal(clause)) or not is_pleasantry(clause):
            yield clause


def named_feeling(clauses: Sequence[str]) -> Feeling | None:
    """The feeling that the clauses name. Of several, the present outweighs the past, and what follows "but" wins."""
    best, most = None, 0.0
    for clause in clauses:
        weight = 2.0 if _TURN.match(clause) else 0.5 if _PAST.search(clause) else 1.0
        if weight > most and (name := _NAME.search(clause)):
            best, most = _feeling(clause, name), weight
        elif best and weight > 1 > most:
            return None  # "I was nervous, but it went well": the mood now is in other words.
    return best


def _feeling(clause: str, name: re.Match[str]) -> Feeling:
    label = next(label for label, words in _LABELS.items() if words.match(clause, name.start()))
    valence = VALENCES[label]
    if _EMPHASIS.search(clause, 0, name.end()):
        return Feeling(round(valence * 1.2, 2), label)
    inside = name[0].startswith("心情") and "不" in name[0]
    if not (inside or _NEGATION.search(clause, 0, name.start()) or _ENDED.match(clause, name.end())):
        return Feeling(valence, label)
    if valence < 0:
        return Feeling(0.4, "calm")
    return Feeling(-0.5, "anxious" if label == "calm" else "sad")


def is_personal(clause: str) -> bool:
    """Whether the clause speaks of the speaker or their day."""
    return bool(_ME.search(clause) or _MY_DAY.search(clause))
