"""What kind of thing a question asks for, read from its wording."""

import re
from datetime import date

from latewood.language.dates import find_dates
from latewood.language.terms import terms

CUES = {
    name: re.compile(pattern, re.IGNORECASE)
    for name, pattern in {
        "when": r"^\W*when\b|\bwhen (?:did|do|does|is|was|were|will|are)\b|\bhow long\b|\b(?:what|which) "
        r"(?:day|date|time|week|month|year)\b|\bhow many (?:days|weeks|months|years)\b"
        r"|什么时候|何时|哪一?[天年]|几[月号点]|多久",
        "amount": r"\bhow (?:many|much|old|often|far)\b|多少|几[个次岁]",
        "name": r"\b(?:who|where|which|named?|called|title)\b|谁|哪|名字|叫什么",
        "several": r"\b(?:what|which) (?:\w+ ){0,3}\w+[^\W s]s (?:do|does|did|has|have|are|were)\b|\b(?:what|who) "
        r"(?:are|were)\b|\b(?:all|both|list|how many)\b|哪些|所有|都有",
        "your_words": r"\byou(?:'ve| have| had| once| also| ever)* (?:said|told|gave|given|wrote|taught|\w{3,}ed)\b"
        r"|\b(?:did|have) you \w+|\byour (?:advice|answer|idea|recommendation|suggestion|tip)"
        r"|你[^，。？我]{0,6}(?:[给跟和向对]我|推荐|建议|告诉|教|分享|提到|说)",
        "my_words": r"\b(?:did|do|have|was|am) I\b|\bI (?:\w+ )?(?:said|told|\w{3,}ed)\b|(?:^|[，。])我",
        "advice": r"\b(?:should|could|can) (?:I|we)\b|\b(?:can|could|would|do) you (?:\w+ )?(?:recommend|suggest|help)"
        r"|\b(?:recommend|suggest|recommendations|suggestions|ideas|tips|advice|best|good)\b"
        r"|应该|该[^，。？]{0,4}(?:什么|哪|怎么)|怎么办|推荐[一几点个些]|有什么(?:好|建议|推荐)|什么好",
        "latest": r"\b(?:now|current|currently|latest|still|these days|recently|anymore)\b|现在|目前|最近|如今",
    }.items()
}

# A question that leans on the turns before it.
LEANS = re.compile(
    r"^\W*(?:and|but|so|what about|how about)\b|\b(?:he|she|it|they|him|her|his|its|them|their|that|those|there)\b"
    r"|[他她它那]|呢\W*$",
    re.IGNORECASE,
)


def cues(question: str) -> frozenset[str]:
    return frozenset(name for name, pattern in CUES.items() if pattern.search(question))


# The words of a question that asks about a span of time, and about nothing in particular within it.
_OVERVIEW = re.compile(
    r"\bhappen|\bgoing on\b|\bup to\b|\b(?:summar[yi]|recap|overview|highlights|catch me up)|\bhow (?:was|did|has)\b"
    r"|\bwhat (?:all )?(?:did|have|was|were|has) .{0,30}\b(?:do|doing|done|talk|talked|chat|discuss|discussed)\b"
    r"|发生|总结|回顾|概括|过得|[做干聊忙谈说][了过些]{0,2}(?:什么|啥|哪些)|经历了",
    re.IGNORECASE,
)
_OVERVIEW_WORDS = re.compile(
    r"\b(?:happen\w*|going|go|gone|summar\w+|recap|overview|highlights|catch|talk\w*|chat\w*|discuss\w*|done|give|tell"
    r"|please|life|lately|recently|everything|anything|things?|main|important|big|back|week|month|year|day|far)\b"
    r"|发生|总结|回顾|概括|过得|怎么样|如何|经历|事情?|一下|最近|生活|主要|重要|[做干聊忙谈说啥哪些帮请给里都我你们在的了过有]|什么",
    re.IGNORECASE,
)
_PORTRAIT = re.compile(
    r"\bwhat (?:am I|is [\w' ]{1,30}) like\W*$|\bwho am I\b|\bwho is [\w' ]{1,30}\W*$"
    r"|\bdescribe (?:me|my (?:person|char))"
    r"|\b(?:know|remember|tell me) about (?:me|myself|(?-i:[A-Z])\w+)\W*(?:so far\W*)?$"
    r"|\bmy (?:personality|character|profile)\b"
    r"|\b(?:kind|sort|type) of (?:a )?person\b"
    r"|[什怎]么?样的(?:一个)?人|是谁\W*$|[了瞭]解我|对我.{0,3}(?:了解|印象)|关于我.{0,4}(?:知道|记得)|(?:描述|介绍|评价)(?:一下)?我"
    r"|的性格|记得我(?:什么|哪些)",
    re.IGNORECASE,
)
_MOOD = re.compile(
    r"\bhow (?:have|had|am|was|did|do) I (?:been )?(?:feel|feeling|felt)\b(?! about)|\bhow have I been(?: doing)?"
    r"(?: lately| recently)?\W*$|\b(?:how|what)(?:'s| is| was| has) my mood\b"
    r"|我(?:的|最近|这\w{1,3}|上\w{1,2}|[今昨]天|近来|现在){0,3}(?:(?:心情|情绪|状态)(?:怎么?样|咋样|如何|好不好|好吗)|开心吗)",
    re.IGNORECASE,
)


def is_overview(question: str) -> bool:
    if not _OVERVIEW.search(question):
        return False
    for mention in reversed(find_dates(question, date(2024, 6, 15))):
        question = f"{question[: mention.begin]} {question[mention.stop :]}"
    # One word may be left: the name of the person whom it is about.
    rest = re.sub(r"(?<=\w )[A-Z]\w+", " ", _OVERVIEW_WORDS.sub(" ", question), count=1)
    return not terms(rest)


def asks_mood(question: str) -> bool:
    return bool(_MOOD.search(question))


def asks_portrait(question: str) -> bool:
    return bool(_PORTRAIT.search(question))
