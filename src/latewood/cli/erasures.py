"""Puts into words what an erasure takes with it, and what it leaves."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

import click

from latewood.cli.terminal import counted
from latewood.language.block import one_line
from latewood.records import Erasure

if TYPE_CHECKING:
    from latewood.memory import Memory

ECHOES = "These replies seem to repeat the text."
RELATED = "These messages seem to speak of the same."


@dataclass(frozen=True, slots=True)
class Texts:
    """What a user's facts and feedback say, by their ids. Load it first: after erasing, it is gone."""

    facts: Mapping[str, str] = field(default_factory=dict)
    feedback: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls, memory: "Memory", user: str) -> Self:
        from latewood.services import fact_texts

        return cls(fact_texts(memory, user), {one.id: one.question for one in memory.feedback(user=user)})


def consequences(erasure: Erasure, texts: Texts | None) -> Iterator[str]:
    """Lines on all that goes or changes beside the messages. With no `texts`, it is only counted."""
    erased, remade, current = (
        ("Would erase", "Would remake or remove", "would become")
        if erasure.dry_run
        else ("Erased", "Remade or removed", "became")
    )
    facts, feedback = (texts.facts, texts.feedback) if texts else ({}, {})
    end = ":" if texts else "."
    if ids := erasure.facts:
        yield f"{erased} {counted(len(ids), 'fact')}{end}"
        yield from _named(ids if texts else (), facts)
    if ids := erasure.feedback:
        yield f"{erased} {counted(len(ids), 'piece')} of feedback."
        yield from _named(ids if texts else (), feedback)
    if ids := erasure.summaries:
        yield f"{remade} {counted(len(ids), 'summary', 'summaries')}{end}"
        yield from (f"  {one_line(id_)}" for id_ in ids if texts)
    if people := erasure.profiles:
        yield f"{erased} {counted(len(people), 'profile')} that an LLM wrote{end}"
        yield from (f"  {one_line(person)}" for person in people if texts)
    if ids := erasure.reopened:
        yield f"{counted(len(ids), 'outdated fact')} {current} current again{end}"
        yield from _named(ids if texts else (), facts)


def _named(ids: Iterable[str], texts: Mapping[str, str]) -> Iterator[str]:
    return (f"  {click.style(one_line(id_), dim=True)}  {one_line(texts.get(id_, ''))}" for id_ in ids)
