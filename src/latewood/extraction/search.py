"""Finds the clauses that a message's own may bear on. Each search reads a bounded number of rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from latewood.extraction.learned import linker
from latewood.extraction.learned.features import said_in
from latewood.extraction.learned.linker import Stated
from latewood.knowledge.extractions import Extraction
from latewood.knowledge.sketches import Sketch
from latewood.language.claims import Claim, Link
from latewood.records import Message
from latewood.store import extractions, messages, sketches
from latewood.store.database import Sql
from latewood.times import to_micros

_MOST_LATER = 6  # messages that are linked again for each clause that arrives late


class ClauseSearch:
    """It keeps what it has read, and so serves one transaction."""

    def __init__(self, sql: Sql, user_key: int, said: Mapping[int, Message]) -> None:
        self._sql, self._user_key = sql, user_key
        self._sketches: dict[int, Sequence[Sketch]] = {}
        self._said = dict(said)
        self._extractions: dict[int, Extraction] = {}
        self._stated: dict[int, list[Stated]] = {}
        self._load_sketches(list(said))

    def linked(self, seq: int) -> Extraction | None:
        """The message's extraction with its links found afresh, or None if they are as they were."""
        if not (own := self._clauses([seq]).get(seq)):
            return None
        before, found = self._extractions[seq], dict[int, list[Link]]()
        claims = before.said_in(self._said[seq], seq)
        for clause in (clause for clause in own if clause.claims):
            places = self._shortlist(seq, clause.said.sketch)
            stated = self._clauses([other for other, _ in places])
            earlier = [stated[other][number] for other, number in places if stated[other]]
            source = claims.index(max(clause.claims, key=_speaks_for_clause))
            # An LLM that has read the message was shown what it may replace, and judges that better.
            found.setdefault(source, []).extend(linker.links(clause, earlier, may_close=not before.by_llm))
        after = replace(before, claims=linker.with_links(before.claims, found))
        self._extractions[seq] = after
        del self._stated[seq]
        return after if after != before else None

    def later(self, seq: int) -> Iterator[int]:
        """The later messages whose links may change, now that this one is known."""
        for sketch in self._sketches.get(seq, ()):
            near = self._nearness(sketch, self._found(seq, sketch, later=True))
            yield from sorted(near, key=near.__getitem__)[-_MOST_LATER:]

    def earlier(self, seq: int) -> Iterator[tuple[int, float]]:
        """For each of the message's clauses, earlier messages and how near their topics come to it."""
        for sketch in self._sketches.get(seq, ()):
            yield from self._nearness(sketch, self._found(seq, sketch)).items()

    def _found(self, seq: int, sketch: Sketch, *, later: bool = False) -> list[tuple[int, int]]:
        """Each clause as its message and its number there."""
        seqs = sketches.search(self._sql, self._user_key, sketch, (to_micros(self._said[seq].at), seq), later=later)
        self._load_sketches(seqs)
        return [(other, number) for other in seqs for number in range(len(self._sketches.get(other, ())))]

    def _shortlist(self, seq: int, sketch: Sketch) -> list[tuple[int, int]]:
        found = self._found(seq, sketch)
        return [found[place] for place in linker.shortlist(sketch, [self._sketches[s][n] for s, n in found])]

    def _nearness(self, sketch: Sketch, found: Sequence[tuple[int, int]]) -> dict[int, float]:
        cosines = linker.nearness(sketch, [self._sketches[seq][number] for seq, number in found]).tolist()
        return {seq: cosine for cosine, (seq, _) in sorted(zip(cosines, found, strict=True))}

    def _load_sketches(self, seqs: Sequence[int]) -> None:
        self._sketches |= sketches.by_seq(self._sql, self._user_key, [seq for seq in seqs if seq not in self._sketches])

    def _clauses(self, seqs: Sequence[int]) -> dict[int, list[Stated]]:
        self._said |= messages.by_seq(self._sql, self._user_key, [seq for seq in seqs if seq not in self._said])
        self._extractions |= extractions.by_seq(self._sql, self._user_key, list(set(seqs) - self._extractions.keys()))
        for seq in set(seqs) - self._stated.keys():
            message, extraction = self._said.get(seq), self._extractions.get(seq)
            self._stated[seq] = []
            if message and extraction:
                claims = extraction.said_in(message, seq)
                said = said_in(self._sketches.get(seq, ()), seq, message.role, message.name)
                self._stated[seq] = [Stated(one, linker.claims_of(one.sketch, claims)) for one in said]
        return {seq: self._stated[seq] for seq in seqs}


def nearest(sql: Sql, user_key: int, said: Mapping[int, Message]) -> dict[int, float]:
    """Earlier messages, each with how near its topic comes to one of these. The linker's own choices count most."""
    search, best = ClauseSearch(sql, user_key, said), dict[int, float]()
    for cosine, other in sorted((cosine, other) for seq in said for other, cosine in search.earlier(seq)):
        best[other] = cosine
    claims = (claim for one in extractions.by_seq(sql, user_key, list(said)).values() for claim in one.claims)
    linked = [link.message for claim in claims for link in claim.links if link.kind != "same"]
    return best | dict.fromkeys(messages.by_id(sql, user_key, linked), 2.0)


def _speaks_for_clause(claim: Claim) -> tuple[bool, int]:
    """The fullest of a clause's claims carries its links."""
    return not claim.ends, len(claim.text)
