"""Tells whether a line would only repeat what the context already has."""

from collections.abc import Hashable, Sequence

from latewood.language.pleasantries import is_echo
from latewood.recall.candidates import Candidate
from latewood.recall.retrieve import Search


class Repeats:
    def __init__(self, search: Search) -> None:
        self._search, self._is_counting = search, search.intent.counts or bool(search.question.dates)
        self._wordings: set[Hashable] = set()
        self._profiled: set[tuple[str, ...]] = set()  # the messages whose facts a profile's line has given
        self._covered: set[str] = set()  # the ids of what is quoted or stated already

    def add(self, line: Candidate) -> None:
        self._profiled.update([line.sources] * (line.kind == "profile"))
        self._wordings.add(self._wording(line))
        self._covered.update(_covers(line), (f"fact {id_}" for id_ in line.states))
        self._search.taken[line.place[0]] += [part.span for part in line.parts]

    def has(self, line: Candidate) -> bool:
        if line.states and len(line.parts) == 1 and line.sources in self._profiled:
            return True
        return self._wording(line) in self._wordings or self._covered.issuperset(_covers(line))

    def is_echo(self, line: Candidate, lines: Sequence[Candidate]) -> bool:
        """Whether it is a reply that only repeats the one of `lines` that it answers."""
        if not line.is_passage or line.place[0] - 1 not in self._search.taken or line.companions:
            return False
        if "your_words" in self._search.intent.cues or not self._search.pool.columns["assistant"][line.slot]:
            return False
        return is_echo(line.said, " ".join(one.said for one in lines if one.place[0] == line.place[0] - 1))

    def _wording(self, line: Candidate) -> Hashable:
        """The same words are news if someone is counting, or on another day unless they state the same facts."""
        if self._is_counting and line.is_passage:
            return line.id
        return (line.said, line.states) if line.states else (line.text, line.at.date())


def _covers(line: Candidate) -> list[str]:
    """A merged fact's id joins those of its parts, and a summary's sentence may stand for its message."""
    if line.kind == "fact":
        return [f"fact {part}" for part in line.id.split("+")]
    if line.retells:
        return [f"message {line.sources[0]}"]
    return [f"{line.kind} {line.id}"]
