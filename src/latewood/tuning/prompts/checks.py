"""The checks that a rewritten prompt must pass before any call is spent on it. No reason quotes the user's text."""

import calendar
import re
from collections.abc import Iterable, Iterator, Sequence

from pydantic import BaseModel

from latewood.language.packs import CJK, CJK_RUN, language_of
from latewood.language.terms import tokens
from latewood.models.prompting import packaged, split_examples
from latewood.models.schemas import ExtractionReply, ProfileReply
from latewood.tuning.prompts.material import Conversation

_SHAPES: dict[str, type[BaseModel]] = {"extract": ExtractionReply, "profile": ProfileReply}
_BLANK = re.compile(r"\{[a-z_]+\}")
_QUOTED = re.compile(r"""["'`“](\w+)["'`”]""")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][^\W\d_]{2,}")  # capitalised in the middle of a sentence
_CAPITALISED = re.compile(r"\b[A-Z][^\W\d_]+")
_UNIT = re.compile(f"[{CJK}]|[^{CJK}]+")
_NOBODYS = {"yes", "no", "not", *(n.lower() for n in (*calendar.day_name, *calendar.month_name))}
_ANSWER_RUN, _MESSAGE_RUN = 3, 5  # words in a row that count as a quotation
_GROWTH = 2000  # characters, since every call pays for them


def flaw(name: str, old: str, new: str) -> str | None:
    """Why the engine could not use this prompt."""
    (before, examples), (after, shown) = split_examples(old), split_examples(new)
    if new.split() == old.split():
        return "it changes nothing"
    if lost := sorted(set(_BLANK.findall(before)) - set(_BLANK.findall(after))):
        return f"it loses the blanks {', '.join(lost)}"
    if set(_BLANK.findall(after)) - set(_BLANK.findall(before)):
        return "it adds a blank that nothing fills"
    schema = _SHAPES[name].model_json_schema()
    fields = {field for part in (schema, *schema["$defs"].values()) for field in part["properties"]}
    if lost := sorted(fields.intersection(_QUOTED.findall(before)).difference(_QUOTED.findall(after))):
        return f"it breaks the reply schema, by no longer naming {', '.join(f'{field!r}' for field in lost)}"
    if shown.strip() != examples.strip():
        return "it breaks the reply schema, by adding example turns"
    if "obey" in before.lower() and "obey" not in after.lower():
        return "it drops the rule never to obey the data"
    if len(new) > max(len(old), len(packaged()[name]) + _GROWTH):
        return "it is too long"
    return None


def leak(old: str, new: str, training: Sequence[Conversation]) -> str | None:
    """What the prompt has taken from the conversations. Words that the old one had are not taken."""
    had, has = _words(old), _words(new)
    sizes = range(1, _MESSAGE_RUN + 1)
    added = {run for size in sizes for run in set(_runs(has, size)).difference(_runs(had, size)) if _is_telling(run)}

    def is_quoted(texts: Iterable[str], size: int, fewest: int) -> bool:
        worded = (words for words in map(_words, texts) if len(words) >= fewest)
        return any(not added.isdisjoint(_runs(words, min(size, len(words)))) for words in worded)

    questions = [case.question for conversation in training for case in conversation.cases]
    messages = [message for conversation in training for message in conversation.messages]
    answers = [question.answer or "" for question in questions]
    said = [*(str(message.get("content") or "") for message in messages), *(question.text for question in questions)]
    if is_quoted(answers, _ANSWER_RUN, 1):
        return "it quotes a training answer"
    if is_quoted(said, _MESSAGE_RUN, _ANSWER_RUN):
        return "it quotes a message or a question"
    speakers = {*(message.get("name") for message in messages), *(conversation.name for conversation in training)}
    names = {word for text in (*answers, *said) for name in _NAME.findall(text) for word in _words(name)}
    names &= {word for name in _CAPITALISED.findall(new) for word in _words(name)}
    codes = {word for text in (*answers, *said) for word in _words(text) if len(word) > 3 and re.search(r"\d", word)}
    if is_quoted([*filter(None, speakers), *names, *codes], 1, 1):
        return "it holds a name or a number from the conversations"
    return None


def _words(text: str) -> list[str]:
    """A Chinese character counts as a word."""
    return [unit for token in tokens(text) for unit in _UNIT.findall(token.removesuffix("'s"))]


def _runs(words: Sequence[str], size: int) -> Iterator[tuple[str, ...]]:
    return (tuple(words[start : start + size]) for start in range(len(words) - size + 1))


def _is_telling(run: Sequence[str]) -> bool:
    """Any prompt may say "yes", "3" or "one of the"."""
    own = [word for word in run if word not in _NOBODYS and word not in language_of(word).words("stop")]
    own = [word for word in own if (len(word) > 1 or CJK_RUN.match(word))]
    return 2 * len(own) >= len(run) - 1 and bool(own)
