"""Greetings, thanks and applause: the sentences that say nothing worth recalling."""

import re
from collections.abc import Set

from latewood.language.terms import STOP_WORDS, terms

# "Yes" and "no" are absent, since they answer something.
_ENGLISH = frozenset(
    terms("""
    absolutely agree ah aha alright amazing anyway appreciate aw aww awesome bye cheers congrats congratulations
    cool course cute dear definitely exactly fantastic glad go good goodbye got great ha haha hahaha happy hear hello
    hey hi hmm incredible indeed interesting kind lol long look lot lovely luck man mean morning nice night oh ok okay
    omg perfect please problem really right see share soon sorry sound sure sweet talk thank thanks thx today totally
    true ty understood way welcome well whoa woah wonderful wow yay yeah yep yup
    """)
)
_CHINESE = re.compile(
    "你好|您好|早上好|晚上好|早安|晚安|再见|拜拜|谢谢|多谢|感谢|不客气|不用谢|没关系|没问题|好的|好呀|太好了|太棒了|真棒|"
    "不错|厉害|哈+|嘿|嗨|哇|嗯|哦|噢|啊|呀|啦|吧|了|呢|你|您|是的|对的|当然|确实|非常|真的?|很|好|明白|知道|收到|听起来|"
    "加油|恭喜|高兴|帮助|建议|分享|的"
)
_WORD = re.compile(r"\w")


def is_pleasantry(sentence: str, names: Set[str] = frozenset()) -> bool:
    """Whether all that the sentence holds is courtesy, perhaps addressed to someone in `names` (as terms)."""
    if len(sentence) > 60:
        return False
    rest = sentence if sentence.isascii() else _CHINESE.sub(" ", sentence)
    said = set(terms(rest)) - names
    if not said:
        # Bare function words ("I did.", "Me too.") can be an answer, and a bare name can be one too.
        return rest != sentence and not (set(_WORD.findall(rest)) & STOP_WORDS)
    return said <= _ENGLISH
