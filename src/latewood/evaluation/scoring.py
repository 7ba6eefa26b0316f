"""The figures for one question."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set

from latewood.evaluation.histories import Question
from latewood.language.packs import CJK
from latewood.records import Item

_WORD = re.compile(rf"[{CJK}]|[^\W{CJK}]+")
_RUN = 3  # words in a row that count as quoted
_ENOUGH = 20  # words
_ARTICLES = frozenset(("a", "an", "the"))


def evidence_recall(evidence: Mapping[str, str], cited: Set[str], context: str) -> float:
    """The share of the evidence messages that are cited, and of which the context quotes half, or 20 words."""
    flat = f" {' '.join(_words(context))} "
    return sum(id_ in cited and _is_quoted(_words(text), flat) for id_, text in evidence.items()) / len(evidence)


def _is_quoted(said: list[str], flat: str) -> bool:
    found = [False] * len(said)
    for start in range(max(1, len(said) - _RUN + 1)):
        if f" {' '.join(run := said[start : start + _RUN])} " in flat:
            found[start : start + len(run)] = [True] * len(run)
    return sum(found) >= min(_ENOUGH, len(said) / 2)


def answer_coverage(answer: str, context: str) -> float | None:
    """The share of the right answer's words that stand in the context. Trimming the wrong part lowers it."""
    wanted = set(_words(answer)) - _ARTICLES
    return len(wanted.intersection(_words(context))) / len(wanted) if wanted else None


def truth(question: Question, items: Sequence[Item]) -> dict[str, float | None]:
    """The figures of change and silence that apply to the question."""
    is_silent = all(item.kind == "instruction" for item in items)
    shown = [not all(map(is_marked, giving(items, *one))) for one in question.need]
    old = [
        item for id_, value, later in question.stale for item in giving(items, id_, value) if later not in item.sources
    ]
    latest = (bool(shown) and all(shown)) or any(map(is_marked, old))
    return {
        "current": sum(shown) / len(shown) if shown else None,
        "latest": float(latest) if question.stale else None,
        "change": float(latest and all(map(is_marked, old))) if question.stale else None,
        "silence": float(is_silent) if question.abstain else None,
        "wrong_silence": float(is_silent and not any(shown)) if question.evidence or question.need else None,
    }


def giving(items: Sequence[Item], id_: str, value: str) -> list[Item]:
    return [item for item in items if id_ in item.sources and holds(item.text, value)]


def holds(text: str, value: str) -> bool:
    return "".join(value.casefold().split()) in "".join(text.casefold().split())


def is_marked(item: Item) -> bool:
    return "outdated" in item.text.partition(": ")[0]


def token_f1(answer: str, reply: str) -> float:
    right, given = (Counter(word for word in _words(text) if word not in _ARTICLES) for text in (answer, reply))
    return 2 * (right & given).total() / max(1, right.total() + given.total())


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())
