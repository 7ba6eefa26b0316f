"""What erased or retracted claims did passes on to those that stay: their ids, and closing older facts."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from latewood.knowledge.corrections import Correction
from latewood.knowledge.fact_base import FactBase
from latewood.knowledge.facts import FoldedFact
from latewood.knowledge.references import Reference
from latewood.language.claims import RULES, USER, Claim, Link
from latewood.store import corrections, extractions, messages
from latewood.store.database import Sql
from latewood.store.users import Owner
from latewood.times import NEVER

_NOTHING = Reference("none")


def hand_over(sql: Sql, owner: Owner, fact_base: FactBase, stays: Callable[[Claim], bool]) -> None:
    """Call it while all the claims are still there."""
    former, links = defaultdict[int, list[Reference]](list), defaultdict[tuple[int, str], list[Link]](list)
    for fact in fact_base.every(NEVER):
        if not (kept := list(filter(stays, fact.stated))):
            continue
        heir, ids = Reference.to(kept[0]), fact_base.ids(fact)
        if not all(map(stays, _makers(fact))) or (
            kept[0].origin == USER and not _replaced_stay(fact_base, kept[0], stays)
        ):
            former[kept[0].seq] += [heir._replace(id=id_) for id_ in sorted(ids)]
            # A correction's own words stay a fact, though there is nothing left for them to replace.
            corrections.put(sql, owner, [Correction(c.message, _NOTHING, c.message) for c in kept if c.origin == USER])
        if not fact.closed_by or stays(fact.closed_by):
            continue
        closer = next(filter(stays, closers(fact_base, fact)), None)
        if closer and any(link.origin == USER for link in closer.links):
            corrections.put(sql, owner, [Correction(c.message, Reference.to(c), closer.message) for c in kept])
        elif closer and not closer.is_rival_of(fact.wording):
            links[closer.seq, closer.id] += [Link("replaces", claim.message, claim.id, RULES) for claim in kept]
    seqs = [*former, *(seq for seq, _ in links)]
    said = messages.by_seq(sql, owner.key, seqs)
    for seq, one in extractions.by_seq(sql, owner.key, seqs).items():
        claims = []
        for claim, known in zip(one.claims, one.said_in(said[seq]), strict=True):
            added = (replace(link, origin=one.origin) if one.by_llm else link for link in links[seq, known.id])
            claims.append(replace(claim, links=(*claim.links, *added)))
        references = {reference.id: reference for reference in (*one.former, *former[seq])}
        extractions.put(sql, owner, {seq: replace(one, claims=tuple(claims), former=tuple(references.values()))})


def _makers(fact: FoldedFact) -> Iterator[Claim]:
    """The claims that its id may follow from: its own, and those that took members off its list."""
    yield from fact.stated
    while fact.rest_of and fact.rest_of.closed_by:
        yield fact.rest_of.closed_by
        fact = fact.rest_of


def _replaced_stay(fact_base: FactBase, claim: Claim, stays: Callable[[Claim], bool]) -> bool:
    return all(stays(old) for link in claim.links for old in fact_base.links.meant(link.message, link.claim))


def closers(fact_base: FactBase, fact: FoldedFact) -> Iterator[Claim]:
    """The claim that closed a fact, those that said that again, the one that closed those, and so on."""
    seen = set[Claim]()
    while (closer := fact.closed_by) and closer not in seen:
        seen.add(closer)
        yield closer
        if not (holding := fact_base.holding(closer, NEVER)):
            return
        fact = holding[0]
        yield from fact.claims[fact.claims.index(closer) + 1 :]
