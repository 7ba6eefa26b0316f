"""A profile as a model wrote it at one moment, and how it is kept true afterwards."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime

from latewood.knowledge.profiles import Sitter, lines_from_facts
from latewood.records import ProfileLine


@dataclass(frozen=True, slots=True)
class Stroke:
    """A written line, with the facts that it cites and the other messages that its words may come from."""

    line: ProfileLine
    facts: tuple[str, ...]
    saw: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Portrait:
    subject: str  # a key of the ledger
    last_said: int
    origin: str
    digest: str  # of the facts that it was written from
    facts: int  # how many those were
    strokes: tuple[Stroke, ...]

    def __call__(self, sitter: Sitter) -> list[ProfileLine]:
        """The lines whose facts still hold, and the rules' lines for all that those do not cover."""
        current = {fact.id: fact for fact in sitter.ledger.about(sitter.subject, sitter.until) if not fact.closed_by}
        true = [s for s in self.strokes if current.keys() >= set(s.facts) and sitter.shows(s.line.sources)]
        covered = {
            id_
            for stroke in true
            for id_ in stroke.facts
            if current[id_].wording.value.casefold() in stroke.line.text.casefold()
        }
        return [stroke.line for stroke in true] + lines_from_facts(sitter, skip=covered)


def encode_strokes(strokes: Sequence[Stroke]) -> str:
    return json.dumps([asdict(stroke) for stroke in strokes], ensure_ascii=False, default=datetime.isoformat)


def decode_strokes(text: str) -> tuple[Stroke, ...]:
    strokes = []
    for fields in json.loads(text):
        line = ProfileLine(**fields["line"])
        line = replace(line, at=datetime.fromisoformat(fields["line"]["at"]), sources=tuple(line.sources))
        strokes.append(Stroke(line, tuple(fields["facts"]), tuple(fields["saw"])))
    return tuple(strokes)
