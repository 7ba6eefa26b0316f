"""Reads the messages that SECRETS.md describes, and makes variants of them."""

import random
import re
import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from latewood.language.masks import LABELS, Secret, masked
from latewood.masking.tagger import CONTEXT

FOLDER = Path(__file__).parent / "secrets"

_MARK = re.compile(rf"⟦({'|'.join(LABELS)})\|(.+?)⟧", re.DOTALL)
_ALPHABETS = (string.digits, string.ascii_lowercase, string.ascii_uppercase)
_CODE = re.compile(r"[A-Za-z0-9]*\d[A-Za-z0-9]*")


@dataclass(frozen=True)
class Sample:
    text: str
    marks: tuple[Secret, ...] = ()
    previous: str = ""  # masked, as the tagger gets it
    is_question: bool = False  # Its marks are the words that ask for a secret.


def load(part: str) -> list[Sample]:
    """The messages of "train", "questions", "dev", "test" or "final"."""
    samples = []
    for file in sorted((FOLDER / part).glob("*.txt")):
        for line in filter(str.strip, file.read_text("utf-8").splitlines()):
            previous, _, text = line.replace("⏎", "\n").rpartition(" ⇒ ")
            samples.append(Sample(*_unmarked(text), masked(*_unmarked(previous))[-CONTEXT:], part == "questions"))
            if "⟦" in samples[-1].text:
                raise ValueError(f"{file} has a wrong mark: {line}")
            if part == "train" and "⟦" in previous:
                samples.append(Sample(*_unmarked(previous)))
    return samples


def _unmarked(marked: str) -> tuple[str, tuple[Secret, ...]]:
    text, marks, done = "", [], 0
    for mark in _MARK.finditer(marked):
        text += marked[done : mark.start()] + mark[2]
        marks.append(Secret(len(text) - len(mark[2]), len(text), mark[1]))
        done = mark.end()
    return text + marked[done:], tuple(marks)


def varied(sample: Sample, values: Mapping[str, Sequence[str]], chat: Sequence[str], rng: random.Random) -> Sample:
    """With other secrets of the same kinds, other figures, and ordinary talk around it."""

    def other(value: str, kind: str) -> str:
        if sample.is_question:
            return value
        if kind in ("password", "token", "pin") and rng.random() < 0.5:
            value = rng.choice(values["pin" if kind == "password" and rng.random() < 0.1 else kind])
        return _scrambled(value, rng)

    text, marks, done = f"{rng.choice(chat)} " * (rng.random() < 0.2 and not sample.previous), [], 0
    for start, stop, kind in sample.marks:
        text += _scrambled(_thinned(sample.text[done:start], rng), rng)
        marks.append(Secret(len(text), len(text := text + other(sample.text[start:stop], kind)), kind))
        done = stop
    text += _scrambled(sample.text[done:], rng)
    text += rng.choice([f" {rng.choice(chat)}", f"\n{rng.choice(chat)}"]) * (rng.random() < 0.2)
    text = text.lower() if rng.random() < 0.1 and len(text.lower()) == len(text) else text
    previous = sample.previous or rng.choice(chat)[-CONTEXT:] * (rng.random() < 0.3 and not sample.is_question)
    return replace(sample, text=text, marks=tuple(marks), previous=previous)


def joined(some: Sequence[Sample]) -> Sample:
    """One long message of those that stand alone."""
    text, marks = "Some notes.", []
    for sample in (one for one in some if not one.is_question and not (one.previous and one.marks)):
        marks += [Secret(len(text) + 1 + start, len(text) + 1 + stop, kind) for start, stop, kind in sample.marks]
        text += f"\n{sample.text}"
    return Sample(text, tuple(marks))


def _thinned(text: str, rng: random.Random) -> str:
    """Now and then without its start, so that the words beside a secret must do."""
    words = text.split(" ")
    return " ".join(words[rng.randrange(len(words) - 4) :]) if len(words) > 6 and rng.random() < 0.15 else text


def _scrambled(text: str, rng: random.Random) -> str:
    """Each long code keeps its shape and its first two characters."""

    def code(found: re.Match[str]) -> str:
        if len(found[0]) < 5 or rng.random() < 0.4:
            return found[0]
        return found[0][:2] + "".join(rng.choice(next(a for a in _ALPHABETS if one in a)) for one in found[0][2:])

    return _CODE.sub(code, text)
