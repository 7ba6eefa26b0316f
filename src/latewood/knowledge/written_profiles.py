"""A profile as a model wrote it at one moment, and how it is kept true afterwards."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from latewood.knowledge.profiles import ProfileRequest, lines_from_facts
from latewood.knowledge.tree import from_json
from latewood.records import ProfileLine


@dataclass(frozen=True, slots=True)
class WrittenLine:
    """A written line, with the facts that it cites and the other messages that its words may come from."""

    line: ProfileLine
    facts: tuple[str, ...]
    saw: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class WrittenProfile:
    subject: str  # a key of the fact base
    last_said: int
    origin: str
    digest: str  # of the facts that it was written from
    facts: int  # how many those were
    lines: tuple[WrittenLine, ...]

    @property
    def rests_on(self) -> set[str]:
        return {id_ for written in self.lines for id_ in (*written.line.sources, *written.saw)}

    def current_lines(self, request: ProfileRequest) -> list[ProfileLine]:
        """The lines whose facts still hold, and the rules' lines for all that those do not cover."""
        known = request.fact_base.about(request.subject, request.until)
        current = {id_: fact for fact in known if not fact.closed_by for id_ in request.fact_base.ids(fact)}
        true = [one for one in self.lines if current.keys() >= set(one.facts) and request.shows(one.line.sources)]
        true = [one for one in true if request.fact_base.muted.keys().isdisjoint([*one.line.sources, *one.saw])]
        cited = ((current[id_], one.line.text.casefold()) for one in true for id_ in one.facts)
        covered = {fact.id for fact, text in cited if fact.wording.value.casefold() in text}
        return [written.line for written in true] + lines_from_facts(request, skip=covered)


def encode_lines(lines: Sequence[WrittenLine]) -> str:
    return json.dumps([asdict(written) for written in lines], ensure_ascii=False, default=datetime.isoformat)


def decode_lines(text: str) -> tuple[WrittenLine, ...]:
    return tuple(WrittenLine(ProfileLine(**from_json(one.pop("line"))), **from_json(one)) for one in json.loads(text))
