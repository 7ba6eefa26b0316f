"""Greetings, thanks and applause: the sentences that say nothing worth recalling."""

import re
from collections.abc import Set

from latewood.language.sentences import sentences
from latewood.language.terms import terms

# "Yes" and "no" are absent, since they answer something.
_COURTESY = frozenset(
    terms("""
    absolutely agree ah aha alright amazing anyway appreciate aw awesome aww bye cheers congrats congratulations
    cool cute definitely exactly fantastic glad good goodbye goodnight great ha haha hahaha hello hey hi hmm
    incredible indeed interesting lol lovely morning nice night oh ok okay omg perfect sorry sure sweet thank thanks
    thx totally ty understood welcome whoa woah wonderful wow yay yeah yep yup
    """)
)
# These say something on their own, and nothing beside a courtesy.
_PADDING = frozenset(
    terms("""
    afternoon chat evening hear help helpful kind later look lot luck man mean please really right see
    share soon sound talk true way well
    """)
)
_PHRASES = re.compile(
    r"\b(?:how are you(?: doing)?|how(?:'s| is) it going|how(?: have|'ve) you been|what's (?:up|new)|see (?:you|ya)"
    r"|no (?:problem|worries)|of course|got it|take care|long time no \w+|talk (?:to you )?(?:soon|later)|will do)\b"
    "|你好吗|你好|您好|早上好|晚上好|早安|晚安|再见|拜拜|谢谢|多谢|感谢|不客气|不用谢|没关系|没问题|好的|好呀|好啊|好吧"
    "|太好了|太棒了|真棒|不错|厉害|哈哈+|嘿|嗨|哇|嗯|哦|噢|是的|是啊|对的|当然|确实|明白了|知道了|收到|加油|恭喜",
    re.IGNORECASE,
)
_CHINESE_PADDING = re.compile("非常|真的?|听起来|帮助|建议|分享|[啊呀啦吧了呢你您的很太我]")
_ASKS = re.compile(r"\?|？|\b(?:when|where|who|which|why)\b", re.IGNORECASE)


def is_pleasantry(sentence: str, names: Set[str] = frozenset()) -> bool:
    """Whether all that the sentence holds is courtesy, perhaps addressed to someone in `names` (as terms)."""
    if len(sentence) > 60:
        return False
    rest, phrases = _PHRASES.subn(" ", sentence.replace("’", "'"))
    if not rest.isascii():
        rest = _CHINESE_PADDING.sub(" ", rest)
    said = set(terms(rest)) - names - _PADDING
    return said <= _COURTESY and bool(phrases or (said and not _ASKS.search(sentence)))


def is_small_talk(text: str) -> bool:
    return len(text) < 200 and all(map(is_pleasantry, sentences(text)))
