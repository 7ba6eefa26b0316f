"""The slots of the Chinese rules: what each kind of value looks like, and which are too vague to keep."""

from latewood.language.rules import Slot, compiled
from latewood.language.zh.claims import words

_LIST = "、|(?<=[^暖温柔])(?:和|以及|还有|或者|与|跟)(?=[^牛服平])"
_AND_SO_ON = "(?:等等?|之类的?|什么的|啥的|这[类种些]\\w{0,4}|多一[点些]|得不[行得]了?|到不行|了)$"
_DESCRIBED = r"^(?:太|比较|偏)?(\w{0,2}[辣甜酸咸苦淡腻冷凉热炸烤])(?:一点)?的$"
_HOW_OFTEN = "^(?:老(?![年花寒])是?|总是?|经常|常常|天天|整夜|容易|一直|又|点儿?|偶尔)+"
# The 个 of 钓个鱼 and the 点 of 看点书 only soften the verb.
_SOFTENED = "^([钓打跑爬看听喝吃下唱逛游旅健遛散追泡拍做养种练跳]?)(?:个(?![性人子])|点儿?(?![心评外赞菜])|会儿)(?=.)"
_POINTS_ELSEWHERE = "[这那你您她它啥谁哪]|(?<!吉)他|什么|怎么|多久|一下|^[的了得]|^[聊谈问]|^[去做看学买]$"


def things(text: str) -> list[str]:
    """The items of a list, or the one thing."""
    text = compiled("(?<=别人)[给对跟]我").sub("", compiled(_AND_SO_ON).sub("", text))
    items = [text] if compiled("^[和跟与在]|一起|[和与跟].*的").search(text) else compiled(_LIST).split(text)
    items = [compiled(_DESCRIBED).sub(r"\1", compiled(_SOFTENED).sub(r"\1", item.strip())) for item in items]
    return [item for item in items if _is_title(item) or (0 < len(item) <= 14 and not _is_vague(item))]


def places(text: str) -> list[str]:
    return [] if _is_vague(text) or compiled(f"{words.NOT_PLACES}|^家$").search(text) else [text.strip()]


def jobs(text: str) -> list[str]:
    return [] if compiled(words.NOT_JOBS).search(text) else places(text)


def illnesses(text: str) -> list[str]:
    text = compiled(_HOW_OFTEN).sub("", text)
    is_topic = compiled("毛病|[生看治有]病|^[病症炎癌]$|^[发消]炎|[治防怕查问像]|研究|了解").search(text)
    return [] if is_topic or _is_vague(text.replace("不耐", "")) else [text]


def phrases(text: str) -> list[str]:
    text = text.replace("一下", "").replace("那边", "")
    text = compiled("我的?([妈爸姐妹哥弟])\\1?(?![妈爸夫妹们])").sub(r"\1\1", text)
    return [] if compiled(_POINTS_ELSEWHERE).search(text) else [compiled("我[的们]?").sub("", text)]


def _is_title(text: str) -> bool:
    return compiled("《[^《》]{1,20}》").fullmatch(text) is not None


def _is_vague(text: str) -> bool:
    return compiled(words.VAGUE).search(text) is not None


SLOTS = {
    "name": Slot(r"[A-Za-z][A-Za-z ]{1,20}|(?![了个车醒起去来])(?:(?!外卖|起床|滴滴)\w){1,4}", places, "$"),
    "pet": Slot(r"(?![个了得])\w{1,8}", places, "$"),
    "nickname": Slot("..", places),
    "place": Slot(r"[\w ]{2,14}?", places),
    "province": Slot(rf"{words.PROVINCE}\w{{0,4}}?", places),
    "school": Slot(rf"\w{{0,10}}?{words.SCHOOL}(?!学(?![生习]|\w+$))(?!学[读学念上的])", places),
    "things": Slot(".+?", things),
    "phrase": Slot(".{2,28}", phrases, "$"),
    "year": Slot(r"(?:19|20)\d\d|[06-9]\d(?=年)"),
    "number": Slot(rf"{words.NUMBER}|[俩仨]"),
    "day": Slot(
        rf"(?:[农阴阳公]历的?)?(?:(?:{words.NUMBER}|[正腊冬])月份?(?:[初廿]?{words.NUMBER}[日号]?)?|\d\d?[./-]\d\d?)"
    ),
    "job": Slot(rf"[\w ]{{0,8}}?{words.JOB}", jobs, "(?:方面|相关)?(?:的?工作|岗位?|的)?$"),
    "illness": Slot(rf"\w{{0,6}}?{words.ILLNESS}", illnesses, r"(?:\d+度|患者|早期|中期|晚期|犯|又犯|发作|很严重)?$"),
    "trait": Slot(words.TRAIT),
    "languages": Slot(rf"{words.LANGUAGE}.*", lambda text: compiled(words.LANGUAGE).findall(text)),
    "pastime": Slot(rf"(?:[打踢弹拉练下做跳跑玩写拼织]\w{{0,3}}?)?{words.PASTIME}", things),
    "animal": Slot(rf"\w{{0,8}}?{words.ANIMAL}", places),
    "possession": Slot(rf"[\w ]{{0,10}}?{words.POSSESSION}(?<![司危动时飞]机)[a-z\d ]*", places),
    "diet": Slot("纯素食?|蛋奶素|全素|素食|吃素"),
    "regimen": Slot("(?P<category>生酮|低碳水?|清真|无麸质|轻断食|控糖|低盐|低脂|低糖|低嘌呤|地中海|减脂餐)"),
    "status": Slot("结婚|已婚|单身|离婚|离异|订婚|未婚|领证|丧偶"),
    "manner": Slot(r"\w{0,6}?(?:简短|简洁|详细|直接|简单|正式|口语|中文|英文)\w{0,6}"),
}
