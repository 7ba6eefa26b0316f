"""What kind of thing a question asks for, read from its wording."""

import re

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
