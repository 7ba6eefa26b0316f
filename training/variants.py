"""More examples from the same histories: typed sloppily, run together, and pasted into other people's messages."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from latewood.language.packs import language_of
from training.histories import History, Span, Turn

_MARKS = "?？.,!'’:;\"“”。，！、：；"


@dataclass
class Example:
    turn: Turn
    earlier: list[Turn]  # the last two of its session, the nearest first


def examples(history: History) -> list[Example]:
    turns = history.turns
    return [
        Example(turn, [one for one in turns[max(0, place - 2) : place][::-1] if one.at == turn.at])
        for place, turn in enumerate(turns)
    ]


def variants(histories: list[History], rng: random.Random) -> Iterator[Example]:
    by_language = {}
    for history in histories:
        language = language_of("".join(turn.text for turn in history.turns[:9]))
        by_language.setdefault(language, []).extend(one for one in examples(history) if one.turn.role == "user")
    for said in by_language.values():
        alone = [one.turn for one in said if _stands_alone(one.turn)]
        stating = [turn for turn in alone if turn.labels and not turn.quoted]
        for one in said:
            if rng.random() < 0.2:
                yield replace(one, turn=_sloppy(one.turn, rng))
            if rng.random() < 0.2:
                yield replace(one, turn=_joined([one.turn, *rng.sample(alone, rng.choice([1, 1, 2, 4]))], rng))
            for _ in range(3 if one.turn.quoted else 0):
                yield replace(one, turn=_pasted(one.turn, rng.sample(stating, rng.choice([1, 1, 2, 3, 6])), rng))


def _stands_alone(turn: Turn) -> bool:
    return not any("answer" in label.flags or (label.about and label.about[0]) for label in turn.labels)


def _sloppy(turn: Turn, rng: random.Random) -> Turn:
    """In lower case, and with few marks or none."""
    dropped = set(rng.sample(_MARKS, rng.randint(len(_MARKS) // 2, len(_MARKS))))
    letters = []
    for letter, following in zip(turn.text, turn.text[1:] + " ", strict=True):
        if letter not in dropped or following.isdigit():
            letters.append(letter.lower())
        else:
            letters.append("" if letter.isascii() or letter == "’" else " ")
    places = [0, *accumulate(map(len, letters))]
    return _moved(turn, "".join(letters), places.__getitem__)


def _joined(turns: list[Turn], rng: random.Random) -> Turn:
    """One long message. What is pasted goes last, since nothing would show where it ends."""
    whole, *others = [turns[0], *(turn for turn in turns[1:] if not turn.quoted)]
    for other in others:
        first, second = (
            (other, whole) if whole.quoted or (_stands_alone(whole) and rng.random() < 0.5) else (whole, other)
        )
        stop = "" if not first.text[-1].isalnum() else "." if first.text[-1].isascii() else "。"
        opening = first.text + stop + rng.choice([" ", " ", " ", "\n", "\n\n"])
        second = _moved(second, opening + second.text, len(opening).__add__)
        spans = {name: getattr(first, name) + getattr(second, name) for name in ("labels", "quoted", "secrets")}
        whole = replace(second, name=whole.name, mood=first.mood or second.mood, **spans)
    return whole


def _pasted(turn: Turn, others: list[Turn], rng: random.Random) -> Turn:
    """Other people's statements in place of what was pasted, so that only its setting shows that it is no claim."""
    start, stop = turn.quoted[0]
    if turn.text[start] in '"“「' and stop - start > 2:
        start, stop = start + 1, stop - 1
    if len(turn.text[:start].strip()) < 4:
        start = stop = (start + stop) // 2  # With no lead-in, the text's own opening must stay.
    words = rng.choice([" ", "\n"]).join(other.text for other in others)
    shift = len(words) - (stop - start)
    moved = _moved(turn, turn.text[:start] + words + turn.text[stop:], lambda place: place + shift * (place >= stop))
    return replace(moved, secrets=[])


def _moved(turn: Turn, text: str, to: Callable[[int], int]) -> Turn:
    def move(span: Span) -> Span:
        return to(span[0]), to(span[1])

    labels = [
        replace(
            label,
            clause=move(label.clause),
            values=list(map(move, label.values)),
            subject=label.subject and move(label.subject),
            about=(0, move(label.about[1])) if label.about and not label.about[0] else label.about,
        )
        for label in turn.labels
    ]
    return replace(turn, text=text, labels=labels, quoted=[*map(move, turn.quoted)], secrets=[*map(move, turn.secrets)])
