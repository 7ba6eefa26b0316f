"""Messages into claims. Extractors only propose: checking against the source and merging happen here, once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from latewood.errors import InputError
from latewood.extraction.base import Extractor, Proposal
from latewood.extraction.checks import checked
from latewood.extraction.learned import LearnedExtractor
from latewood.extraction.links import ending, is_ended, linked, outdated
from latewood.extraction.rewording import save
from latewood.extraction.rules import RuleExtractor
from latewood.extraction.window import Window, load_window
from latewood.knowledge.extractions import Extraction
from latewood.language.claims import LEARNED, RULES, Claim
from latewood.language.relations import relation
from latewood.language.terms import holds_value, overlap
from latewood.models.embedder import token_encoder
from latewood.models.vectorizer import Vectorizer
from latewood.store import extractions, messages
from latewood.store.database import Sql
from latewood.store.users import Owner


def local_extractor(vectorizer: Vectorizer | None, reader: str) -> Extractor:
    """The one that reads every message, with no LLM."""
    encoder = token_encoder(vectorizer.embedder) if vectorizer else None
    if reader == LEARNED and not encoder:
        raise InputError('The learned reader runs on the default embedder. Use that one, or the reader "auto".')
    return LearnedExtractor(encoder) if encoder and reader != RULES else RuleExtractor(vectorizer)


def extract(
    window: Window, extractor: Extractor, under: Mapping[int, Extraction] | None = None
) -> tuple[dict[int, Extraction], int]:
    """An extraction for each new message, and how many claims and links failed the check.

    An LLM's goes on top of what the local extractor made.
    """
    proposals, made, dropped = extractor.extract(window), dict[int, Extraction](), 0
    if extractor.can_invent:
        dropped += sum(len(one.claims) + len(one.ends) + len(one.ends_new) for one in proposals.values())
        proposals = {seq: checked(window, seq, proposals[seq]) for seq in window.new if seq in proposals}
        dropped -= sum(len(one.claims) for one in proposals.values())
    for seq in window.new:
        proposal = proposals.get(seq) or Proposal()
        below, found = under[seq] if under else Extraction("", extractor.stamp(), 0), proposal.claims
        if extractor.can_invent:
            found = [replace(claim, origin=extractor.origin) for claim in found]
        importance, feeling = proposal.rating or (below.importance, below.feeling)
        own = Extraction(extractor.origin, below.version, importance, feeling, tuple(dict.fromkeys(found)))
        claims = (over := _over(below, own, own.claims)).claims
        for old in outdated(window, proposal, made):
            if old and is_ended(window, seq, old[0], over.claims):
                claims, dropped = tuple(linked(window, seq, claims, old, extractor.origin)), dropped - 1
        made[seq] = replace(over, claims=claims)
    return made, dropped


def merge(local: Extraction, by_llm: Extraction) -> Extraction:
    """The LLM's own claims, over a new reading by the local extractor."""
    own = [claim for claim in by_llm.claims if claim.origin == by_llm.origin]
    for claim in (claim for claim in by_llm.claims if claim.origin != by_llm.origin):
        if links := tuple(link for link in claim.links if link.origin == by_llm.origin):
            own.append(ending(links, by_llm.origin, claim.value))
    return _over(local, by_llm, own)


def drop_claims(sql: Sql, owner: Owner, rules: Extractor, seqs: Sequence[int], is_gone: Callable[[str], bool]) -> bool:
    """Take out the claims and links that rest on a message that is gone. What an LLM's claim covered returns.

    No model may run under the write lock, so the rules stand in for the reader. Returns whether they did.
    """
    kept = {}
    for seq, stored in extractions.by_seq(sql, owner.key, seqs).items():
        unlinked = (replace(c, links=tuple(one for one in c.links if not is_gone(one.message))) for c in stored.claims)
        claims = tuple(claim for claim in unlinked if not any(map(is_gone, (*claim.also, *claim.saw))))
        if len(claims) < len(stored.claims):
            kept[seq] = replace(stored, claims=claims)
        elif claims != stored.claims:
            extractions.put(sql, owner, {seq: replace(stored, claims=claims)})
    said = messages.by_seq(sql, owner.key, [seq for seq, one in kept.items() if one.origin != LEARNED])
    extractions.put(sql, owner, {seq: one for seq, one in kept.items() if seq not in said})
    learned = {seq for seq in said if kept[seq].version.startswith(LEARNED)}
    if said:
        merged = extract(load_window(sql, owner, said, context=False), rules)[0]
        for seq, one in merged.items():
            if seq in learned:
                merged[seq] = _over(one, kept[seq], kept[seq].claims)
            else:
                merged[seq] = merge(replace(one, version=kept[seq].version), kept[seq])
        save(sql, owner, said, merged, rules.stamp())
    return bool(learned)


def _over(under: Extraction, over: Extraction, own: Sequence[Claim]) -> Extraction:
    """With `own`, and the lower one's claims that those do not cover. So a weak model loses no allergy."""
    left = (claim for claim in under.claims if not any(_covers(one, claim) for one in own))
    claims = (*own, *(claim for claim in left if not _is_parted(claim, own)))
    importance = max([over.importance, *(claim.weight or claim.category.importance for claim in claims)])
    return replace(over, version=under.version, importance=importance, claims=claims)


def _is_parted(claim: Claim, others: Sequence[Claim]) -> bool:
    """Whether they tell its values one by one. Those can then close one by one, which it cannot."""
    parts = [one for one in others if one.text and not one.is_local and overlap(one.value, claim.text)]
    return claim.is_open and len(parts) > 1 and holds_value(" ".join(one.text for one in parts), claim.value)


def _covers(claim: Claim, other: Claim) -> bool:
    kind = relation(other.relation)
    # A model's word for the relation will do, unless closing or advice depends on the right one.
    is_exact = kind.single or kind.family or kind.section in ("health", "relationships")
    is_same = claim.value.casefold() == other.value.casefold() or overlap(claim.value, other.value)
    if other.is_open:  # It may list more than the model's does.
        is_same = is_same and holds_value(claim.text, other.value)
    return (claim.relation == other.relation or not is_exact) and is_same and claim.ends == other.ends
