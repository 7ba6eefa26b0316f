"""How a message puts what it says: as so or as supposed, as a yes or a no."""

import re

from latewood.language.packs import cue, has_cue
from latewood.language.pleasantries import is_pleasantry
from latewood.language.sentences import is_question, sentences

_LAST_CLAUSE = re.compile(r"(?:^|(?<=[,，;]))[^,，;]*$")


def asserted(text: str) -> str:
    """The text without its courtesies, and without what it only supposes or asks."""
    return " ".join(filter(None, (_asserted(part) for part in sentences(text) if not is_pleasantry(part))))


def _asserted(sentence: str) -> str:
    asks = is_question(sentence)
    if (supposed := cue("supposed", sentence).search(sentence)) is not None:
        return sentence[: supposed.start()].strip()
    if asks and (question := _LAST_CLAUSE.search(sentence)):
        # A question may still tell: "I have asthma, is running ok?", "Can my dog Rex eat grapes?"
        owned = cue("owned", sentence).search(question[0])
        return (sentence[: question.start()] + (owned[0] if owned else "")).strip()
    return sentence


def inquiries(text: str) -> str:
    """The questions that ask what is so. "How about pottery?" only suggests."""
    return " ".join(part for part in sentences(text) if is_question(part) and not has_cue("proposal", part))


def confirms(answer: str, conclusion: str) -> bool:
    """Whether the answer is a yes, or a no where the conclusion is a denial too."""
    return has_cue("no" if has_cue("denial", conclusion) else "yes", answer)
