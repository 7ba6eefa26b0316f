"""The feelings that have a name, and the clauses in which a speaker tells of their own, in English and Chinese."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from latewood.language.pleasantries import is_pleasantry
from latewood.language.sentences import is_question, sentences
from latewood.language.terms import CJK_RUN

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
        "平静|惬意|放松|轻松|踏实|安心|松了?一?口气|放心了|舒[服畅坦]",
    ),
    "proud": (0.7, "proud|prouder", "自豪|骄傲|成就感"),
    "grateful": (0.6, "grateful|thankful|blessed", "感恩|感激|感动|满足(?!条件|要求|需求)"),
    "stressed": (
        -0.6,
        "stress(?:ed|ful|ing)?(?! test)|overwhelmed|under pressure|end of my (?:rope|tether)",
        "压力(?=.{0,4}[大小重])|(?<=[有多的])压力(?![测锅表])|(?<=[我要快点人接])崩溃|喘不过气",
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

# Chinese words that show which way a mood leans, though they name none.
_GOOD = """
    太[好棒赞]了 真[好棒] 好多了 好起来 [很超真挺]好(?![吃喝看用听的像]) 美好 美滋滋 爽 痛快 尽兴 过瘾 满意 知足 顺利
    幸运 走运 运气[好爆] 好运 乐[得坏开] 笑[得醒] 合不拢嘴 暖[暖洋心] 温暖 治愈 有劲 干劲 信心 盼头 希望了 熬出头 解脱
    石头.{0,3}[落放] 放心了 如释重负 一身轻 表扬 夸 [考通]过了 考上 上岸 录取 录用 拿到.{0,4}offer 升职 加薪 涨[薪工]
    中奖 [得获拿]了?奖 赢了 成功了 做到了 求婚 脱单 好耶 飞起 迫不及待 等不及 值了
"""
_BAD = """
    哭 泪 骂 批评 吵[了架] 被[裁炒甩拒坑骗] 开除 失业 分手 失恋 去世 [考搞演]砸 挂[了科] 落榜 [我好太真试白业]失败
    倒霉 糟 不顺
    [很好太真]差 [扛撑顶熬]不[住下] 受够 够了 绝望 心[碎痛疼酸塞寒凉] 痛苦 煎熬 折磨 滋味 空落落 堵得 憋 慌 忐忑
    七上八下 坐立 睡不着 失眠 没[劲意] 提不起 不想[干活说动上见] 一无是处 没用 丢[死人脸] 后悔 内疚 愧疚 自责 尴尬
    舍不得 想[他她] 没有?人[理懂关陪在] 气[得坏炸疯人] 恼火 窝火 抓狂 无语 焦头烂额 头[都大] 忙[死疯] 掏空 迷茫 压抑
    抑郁了 丧 emo 破防 [好太真]难了?$ 不好了 吓 愁 唉 命苦 打鼓
"""
_FORTUNE = re.compile(f"(?P<good>{'|'.join(_GOOD.split())})|{'|'.join(_BAD.split())}")

# A mood is told at the start of a message, and what follows at length is usually pasted.
_OPENING = 500
_BORROWED = re.compile(r'(?s)```.*|`[^`]*`|"[^"]*"|“[^”]*”|「[^」]*」|《[^》]*》')
_CODE = re.compile(r"[={}]|\w\(|\w_\w|</")
_CLAUSE = re.compile(
    r"[,;:，；：—]|\s-\s|\s(?=(?:but|because|and (?:i|now)|so i)\b)|(?=但是|可是|不过(?!来|去))|(?<=[一-鿿])\s"
)
_LEAD = r"(?:(?:and|but|so|because|well|now|please|just) |但是?|可是|不过|今天|昨天|最近|现在)*"
_ME = re.compile(r"\b(?:i|im|me|myself|we|us)\b|我(?!的|家)|自己|[让令]人")
# These tell of the speaker even after a clause about someone else: 我爸出院了，总算松了口气.
_INWARD = re.compile("(?:总算|终于|可算|这下)(?:可以|能)?(?:松|放心|踏实|安心)|心里")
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
# Shoes may be comfortable and budgets tight, in the words that also name a feeling.
_OF_A_THING = re.compile(
    "[这那][双道件款张把台部本家间条首种电].*(?:轻松|舒服|紧张|放松|感动|激动|哭)|(?:穿|坐|用|戴|摸|看)(?:着|起来).{0,3}舒服"
    "|.*(?:预算|时间|资金|手头|关系|局势|气氛|剧情|票|资源|内存|床位|人手|供应|工期).{0,4}紧张|.*轻松(?:就|地|搞定|解决)"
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
        elif _ME.search(clause) or _INWARD.match(clause):
            others = False
        name = _NAME.search(clause)
        if name and not _ME.search(clause):
            before = clause[: name.start()]
            others = others or bool(_COPULA.search(before) and not _NOT_A_NAME.search(before))
        if others and (name or _STATE.search(clause)):
            continue
        if name and _UNREAL.search(clause, 0, name.start()):
            continue
        if _OF_A_THING.match(clause) and not _ME.search(clause):
            continue
        if others and (_PRONOUN.match(clause) or CJK_RUN.match(clause)) and not clause.endswith(("!", "！")):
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


def leaning(clauses: Sequence[str]) -> int:
    """1 or -1 if the Chinese words of good and bad fortune all point one way, else 0."""
    signs = set()
    for clause in clauses:
        for word in _FORTUNE.finditer(clause):
            is_denied = bool(_NEGATION.search(clause, 0, word.start()))
            if word["good"] or not is_denied:  # 不满意 is bad, but 没哭 is not yet good.
                signs.add(1 if word["good"] and not is_denied else -1)
    return signs.pop() if len(signs) == 1 else 0


def is_personal(clause: str) -> bool:
    """Whether the clause speaks of the speaker or their day."""
    return bool(_ME.search(clause) or _MY_DAY.search(clause))
