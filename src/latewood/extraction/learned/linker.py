"""Judges a message's clauses against earlier ones, and turns the verdicts into links between their claims."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from latewood.extraction.learned.features import VERDICTS, Said, pairs
from latewood.extraction.learned.heads import Scores
from latewood.extraction.learned.reader import network
from latewood.knowledge.members import members
from latewood.knowledge.sketches import FACET, FACETS, Sketch
from latewood.language.claims import LEARNED, Claim, Link, LinkKind
from latewood.language.relations import of_kind, relation
from latewood.language.sentences import overlap
from latewood.language.terms import term_ids

SURE, POSSIBLE, SURELY_SAME = 0.9, 0.03, 0.8  # chosen on the dev writers, and on labelled histories from elsewhere
_MOST_UNSURE = 2  # earlier clauses for one new one
_MINOR = 0.2  # how far below its kind's usual weight a one-off lies
_LIKEST, _LATEST = 24, 6  # earlier clauses that are judged


class Stated(NamedTuple):
    """A clause, with the claims that were made of it."""

    said: Said
    claims: Sequence[Claim]


def claims_of(sketch: Sketch, claims: Sequence[Claim]) -> list[Claim]:
    """A rule's span is a whole sentence and an LLM's claim has none, so the values must agree too."""

    def is_of(claim: Claim) -> bool:
        if claim.span and (not overlap(claim.span, sketch.span) or claim.kind or not claim.value):
            return overlap(claim.span, sketch.span)
        return _names(sketch, claim) and (bool(claim.span) or not sketch.value_terms.isdisjoint(term_ids(claim.value)))

    return list(filter(is_of, claims))


def nearness(sketch: Sketch, others: Sequence[Sketch]) -> Scores:
    """The cosines of their topics."""
    topics = _vectors([sketch, *others])[:, 0]
    topics /= np.linalg.norm(topics, axis=1, keepdims=True).clip(1)
    return np.asarray(topics[1:] @ topics[0])


def shortlist(sketch: Sketch, found: Sequence[Sketch]) -> list[int]:
    """The places of those that are worth judging. `found` has the latest first."""
    shared = np.array([len(sketch.terms & other.value_terms) / (1 + len(other.value_terms)) for other in found])
    likest = np.argsort(-nearness(sketch, found) - shared / 2, kind="stable")[:_LIKEST]
    return sorted({*likest.tolist(), *range(min(_LATEST, len(found)))})


def links(new: Stated, earlier: Sequence[Stated], *, may_close: bool) -> Iterator[Link]:
    """What is closed already is left out, so that it does not compete with what took its place."""
    closed = {link.claim for one in earlier for claim in one.claims for link in claim.links if link.closes}
    earlier = [one for one in earlier if any(not c.ends and (c.id not in closed or members(c)) for c in one.claims)]
    if not earlier:
        return
    given = {"new": _vectors([new.said.sketch]), "old": _vectors([one.said.sketch for one in earlier])}
    [verdicts], _ = network("judge").run(None, given | {"pairs": pairs(new.said, [one.said for one in earlier])[None]})
    same, replaces, ends = np.exp(verdicts[:, [VERDICTS.index(name) for name in ("same", "replaces", "ends")]]).T
    changes, unsure = replaces + ends, 0
    for place in np.argsort(-changes).tolist():
        old = earlier[place]
        if same[place] >= SURELY_SAME:
            yield from (Link("same", claim.message, claim.id, LEARNED) for claim in old.claims if not claim.ends)
        elif changes[place] >= SURE or (changes[place] >= POSSIBLE and (unsure := unsure + 1) <= _MOST_UNSURE):
            kind: LinkKind = "ends" if ends[place] > replaces[place] else "replaces"
            is_repeat = kind == "replaces" and _value_of(new.said.sketch) == _value_of(old.said.sketch)
            is_one_off = kind == "replaces" and all(map(_is_minor, (*new.claims, *old.claims)))
            is_sure = may_close and changes[place] >= SURE and not is_repeat and not is_one_off
            yield from _changes(kind, new, old.claims, is_sure=bool(is_sure))


def with_links(claims: Sequence[Claim], found: Mapping[int, Sequence[Link]]) -> tuple[Claim, ...]:
    """`found` is by the claim's place. It takes the place of the linker's earlier links."""
    return tuple(
        replace(claim, links=(*(link for link in claim.links if link.origin != LEARNED), *found.get(place, ())))
        for place, claim in enumerate(claims)
    )


def _changes(kind: LinkKind, new: Stated, old: Sequence[Claim], *, is_sure: bool) -> Iterator[Link]:
    """One clause may hold several claims: a list's members, or a diagnosis beside its medicine."""
    old = [claim for claim in old if not claim.ends]
    named = [claim for claim in old if _names(new.said.sketch, claim)]
    sections = {claim.category.section for claim in new.claims}
    whole = [claim for claim in old if claim.is_open]
    for claim in whole + [claim for claim in named or old if not claim.is_open]:
        # An allergy or a diagnosis is not replaced by another, and ends only by name.
        is_vital = relation(claim.relation).section == "health" and not relation(claim.relation).single
        is_detail = not claim.is_open and any(one.kind != claim.relation.partition(":")[0] for one in whole)
        # A town is replaced by a town, and not by the host that "we moved to".
        is_unlike = relation(claim.relation).single and kind == "replaces" and claim.category.section not in sections
        is_meant = (kind == "ends" and claim in named) or not (is_vital or is_detail or is_unlike)
        yield Link(kind, claim.message, claim.id, LEARNED, is_sure and is_meant)


def _is_minor(claim: Claim) -> bool:
    """Today's lunch bill does not replace yesterday's."""
    return bool(claim.weight and claim.weight < of_kind(claim.kind).importance - _MINOR)


def _value_of(sketch: Sketch) -> tuple[frozenset[int], frozenset[int]]:
    return sketch.subject_terms, sketch.value_terms


def _names(sketch: Sketch, claim: Claim) -> bool:
    """Whether the clause has at least half of the claim's value."""
    value = set(term_ids(claim.value))
    return 2 * len(value & sketch.terms) >= len(value)


def _vectors(sketches: Sequence[Sketch]) -> Scores:
    flat = np.frombuffer(b"".join(sketch.vector for sketch in sketches), np.int8)
    return flat.reshape(-1, FACETS, FACET).astype(np.float32)
