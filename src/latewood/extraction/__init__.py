"""Messages into claims. Extractors only propose: checking against the source and merging happen here, once."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from latewood.extraction.base import Extractor, Proposal
from latewood.extraction.checks import checked
from latewood.extraction.links import ending
from latewood.extraction.rewording import save
from latewood.extraction.rules import RuleExtractor
from latewood.extraction.window import Window, load_window
from latewood.knowledge.extractions import Extraction
from latewood.language.claims import Claim
from latewood.language.relations import relation
from latewood.language.terms import overlap
from latewood.models.vectorizer import Vectorizer
from latewood.store import extractions, messages
from latewood.store.database import Sql
from latewood.store.users import Owner


def local_extractor(vectorizer: Vectorizer | None) -> Extractor:
    """The one that reads every message, with no LLM."""
    return RuleExtractor(vectorizer)


def extract(window: Window, extractors: Sequence[Extractor]) -> tuple[dict[int, Extraction], int]:
    """An extraction for each new message, and how many claims and links failed the check.

    The local extractor comes first, and each later one goes on top.
    """
    made, dropped = {seq: Extraction("", extractors[0].stamp, 0) for seq in window.new}, 0
    for extractor in extractors:
        proposals = extractor.extract(window)
        if extractor.can_invent:
            dropped += sum(len(one.claims) + len(one.ends) for one in proposals.values())
            proposals = {seq: checked(window, seq, proposals[seq]) for seq in window.new if seq in proposals}
            dropped -= sum(len(one.claims) + len(one.ends) for one in proposals.values())
        for seq, under in made.items():
            proposal = proposals.get(seq) or Proposal()
            found = [*proposal.claims, *(ending(window, seq, fact, proposal.claims) for fact in proposal.ends)]
            claims = tuple(dict.fromkeys(replace(claim, origin=extractor.origin) for claim in found))
            importance, feeling = proposal.rating or (under.importance, under.feeling)
            made[seq] = merge(under, Extraction(extractor.origin, under.version, importance, feeling, claims))
    return made, dropped


def merge(under: Extraction, over: Extraction) -> Extraction:
    """The upper one's own claims, and those of the lower that they do not cover. So a weak model loses no allergy."""
    own = [claim for claim in over.claims if claim.origin == over.origin]
    claims = (*own, *(claim for claim in under.claims if not any(_covers(one, claim) for one in own)))
    importance = max([over.importance, *(relation(claim.relation).importance for claim in claims)])
    return replace(over, version=under.version, importance=importance, claims=claims)


def drop_claims(sql: Sql, owner: Owner, local: Extractor, seqs: Sequence[int], is_gone: Callable[[str], bool]) -> None:
    """Take out the claims that rest on a message that is gone. The local extractor's claims return in their place."""
    kept = {}
    for seq, stored in extractions.by_seq(sql, owner.key, seqs).items():
        claims = tuple(claim for claim in stored.claims if not any(map(is_gone, (*claim.also, *claim.saw))))
        if claims != stored.claims:
            kept[seq] = replace(stored, claims=claims)
    if said := messages.by_seq(sql, owner.key, list(kept)):
        fresh = extract(load_window(sql, owner, said, context=local.needs_context), [local])[0]
        merged = {seq: merge(replace(fresh[seq], version=kept[seq].version), kept[seq]) for seq in said}
        save(sql, owner, said, merged, local.stamp)


def _covers(claim: Claim, other: Claim) -> bool:
    kind = relation(other.relation)
    # A model's word for the relation will do, unless closing or advice depends on the right one.
    is_exact = kind.single or kind.family or kind.section in ("health", "relationships")
    is_same = claim.value.casefold() == other.value.casefold() or overlap(claim.value, other.value)
    return (claim.relation == other.relation or not is_exact) and is_same and claim.ends == other.ends
