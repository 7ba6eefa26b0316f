"""How a message puts what it says: as so or as supposed, as a change or an addition, as a yes or a no."""

import re

from latewood.language.pleasantries import is_pleasantry
from latewood.language.sentences import is_question, sentences

_SUPPOSED = re.compile(
    r"\b(?:what if|if only|i wish|imagine|suppose|pretend)\b.*"
    r"|\bif (?:i|we) (?:ever )?(?:were|was|had|could|won|got|\w+[^e\W]ed)\b.*"
    r"|(?:\b(?:would|could)|['’]d)\b[^,;]* if (?:i|we)\b.*"
    "|(?:如果|假如|要是|假设|万一).*",
    re.IGNORECASE,
)
_LAST_CLAUSE = re.compile(r"(?:^|(?<=[,，;]))[^,，;]*$")
_OWNED = re.compile(r"\b[Mm]y\b.*|我(?:的|家).*")
_PROPOSAL = re.compile(r"(?i)\b(?:(?:how|what) about|why not|why don['’]t)\b|要不要|不如|试试")
_YES = re.compile(
    r"(?i)\W*(?:(?:yes|yeah|yep|yup|correct|exactly|that['’]s right|i (?:am|do|have|did))\b(?! not)|对|是|嗯|没错)"
)
_NO = re.compile(r"(?i)\W*(?:(?:no|nope|never|not)\b|不|没(?!错))")
_NEGATIVE = re.compile(r"(?i)n['’]t\b|\b(?:no|not|never|avoids?|dislikes?)\b|[不没]")
_CHANGE = re.compile(
    r"n['’]t\b|\b(?:no|not|never|any ?more|instead|left|leaving|quit|stopped|gave|given|sold|lost|died|passed|broke"
    r"|split|divorced|cancell?ed|off|over|ended|finished|done|moved|switched|changed|replaced|fired|retired|resigned"
    r"|fell through|scrapped|dropped|graduated|postponed|recovered|outgr[eo]wn?|used to|former|ex)\b"
    "|[不没改换辞离卖丢戒退停搬]|去世|走了|分手|取消|泡汤|黄了|推迟|毕业|结束",
    re.IGNORECASE,
)
_NOW = re.compile(r"(?i)\b(?:now|nowadays|these days|actually)\b|现在|如今|其实")
_PRONOUN = re.compile(r"(?i)\W*(?:(?:she|he|they|her|his|their)\b|[她他])")
_ADDITION = re.compile(
    r"(?i)\b(?:also|as well|another|second|on the side|in addition)\b|还(?![是没不好])|也|又|另外|兼职|第二|多了"
)


def asserted(text: str) -> str:
    """The text without its courtesies, and without what it only supposes or asks."""
    return " ".join(filter(None, (_asserted(part) for part in sentences(text) if not is_pleasantry(part))))


def _asserted(sentence: str) -> str:
    asks = is_question(sentence)
    if (supposed := _SUPPOSED.search(sentence)) is not None:
        return sentence[: supposed.start()].strip()
    if asks and (question := _LAST_CLAUSE.search(sentence)):
        # A question may still tell: "I have asthma, is running ok?", "Can my dog Rex eat grapes?"
        owned = _OWNED.search(question[0])
        return (sentence[: question.start()] + (owned[0] if owned else "")).strip()
    return sentence


def inquiries(text: str) -> str:
    """The questions that ask what is so. "How about pottery?" only suggests."""
    return " ".join(part for part in sentences(text) if is_question(part) and not _PROPOSAL.search(part))


def confirms(answer: str, conclusion: str) -> bool:
    """Whether the answer is a yes, or a no where the conclusion is a denial too."""
    return bool((_NO if _NEGATIVE.search(conclusion) else _YES).match(answer))


def tells_of_change(text: str) -> bool:
    return bool(_CHANGE.search(text))


def tells_of_now(text: str) -> bool:
    """It hints that things were otherwise before, but does not say that anything ended."""
    return bool(_NOW.search(text))


def opens_with_pronoun(text: str) -> bool:
    return bool(_PRONOUN.match(text))


def tells_of_addition(text: str) -> bool:
    return bool(_ADDITION.search(text))
