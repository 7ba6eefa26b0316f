"""Stores extractions. Where a new version words a claim differently, all that referred to the claim follows it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from latewood.knowledge.extractions import Extraction
from latewood.knowledge.references import Reference
from latewood.language.claims import Claim
from latewood.language.terms import overlap, terms
from latewood.records import Message
from latewood.store import extractions
from latewood.store.database import Sql
from latewood.store.users import Owner


def save(sql: Sql, owner: Owner, said: Mapping[int, Message], fresh: Mapping[int, Extraction], version: str) -> None:
    stored = extractions.by_seq(sql, owner.key, list(fresh))
    stale = {seq: one for seq, one in stored.items() if one.version != version}
    extractions.put(sql, owner, {**fresh, **{seq: _after(said[seq], one, fresh[seq]) for seq, one in stored.items()}})
    if not (pairs := [pair for seq, one in stale.items() for pair in _reworded(said[seq], one, fresh[seq])]):
        return
    # In format 1 an LLM ended a fact by repeating its value, so that must repeat the new one too.
    for seq, one in extractions.by_seq(sql, owner.key, extractions.seqs_with(sql, owner.key, "ends")).items():
        again = tuple(
            replace(link, relation=new.relation, value=new.value, saw=tuple(dict.fromkeys([*link.saw, new.message])))
            for link in one.claims
            if one.by_llm and link.origin == one.origin and link.ends
            for old, new in pairs
            if (link.relation, link.value) == (old.relation, old.value)
        )
        if again:
            extractions.put(sql, owner, {seq: replace(one, claims=tuple(dict.fromkeys(one.claims + again)))})


def _after(message: Message, before: Extraction, after: Extraction) -> Extraction:
    """With a reference to each claim that is gone, so that its id still works."""
    stated = before.said_in(message)
    gone = (Reference.to(claim, stated) for claim in stated if not claim.ends)
    former, kept = {one.id: one for one in (*before.former, *gone)}, {claim.id for claim in after.said_in(message)}
    return replace(after, former=tuple(one for id_, one in former.items() if id_ not in kept))


def _reworded(message: Message, before: Extraction, after: Extraction) -> Iterator[tuple[Claim, Claim]]:
    """Each claim that is gone, with the likest of the new ones that share a word of its value."""
    was, now = before.said_in(message), after.said_in(message)
    kept = {old.id for old in was} & {new.id for new in now}
    added = [new for new in now if not new.ends and new.id not in kept]
    for old in (old for old in was if not old.ends and old.id not in kept):
        if alike := [new for new in added if overlap(old.value, new.value) or old.value == new.value]:
            yield old, min(alike, key=lambda new: (new.subject != old.subject, len(_words(old) ^ _words(new))))


def _words(claim: Claim) -> set[object]:
    return {claim.relation, claim.days, *terms(claim.value)}
