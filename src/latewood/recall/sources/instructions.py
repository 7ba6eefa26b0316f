"""The owner's standing instructions. They come with every request, in the owner's own words, until withdrawn."""

from collections.abc import Iterable

import numpy as np

from latewood.language.block import INSTRUCTION
from latewood.language.claims import SPEAKER, USER, Claim
from latewood.language.instructions import own_words, reminds, topic_of, withdraws
from latewood.language.packs import has_cue
from latewood.language.sentences import Span
from latewood.language.terms import holds_value, term_id
from latewood.recall.candidates import Candidate
from latewood.recall.excerpts import Quotable
from latewood.recall.retrieve import Search
from latewood.records import Message
from latewood.store import messages
from latewood.store.database import Sql
from latewood.times import to_micros

_MOST = 24  # messages that are looked at, for instructions and for the withdrawal of one
_LONGEST_WITHDRAWAL = 40  # tokens


def standing(sql: Sql, search: Search, found: Iterable[Candidate]) -> list[Candidate]:
    """If they outgrow their share, those nearest to the request go first. Of two alike, the later stands."""
    claims = {seq: some for seq in search.index.fact_base.instructing if (some := _open_claims(search, seq))}
    nearest = sorted(claims, key=lambda seq: (search.relevance_of([seq]), seq), reverse=True)[:_MOST]
    said, lines = messages.by_seq(sql, search.owner.key, nearest), dict[str, Candidate]()
    for message, claim in (
        (said[seq], claim) for seq in sorted(said, key=lambda n: said[n].at) for claim in claims[seq]
    ):
        span = own_words(message.content, claim.span, claim.value) if _is_owners(search, message) else None
        if span and not _is_withdrawn(sql, search, claim, message.content[slice(*span)]):
            line = _line(search, claim.seq, message, span)
            lines[line.said.casefold().strip(" .!。！…")] = line
    return sorted(lines.values(), key=lambda line: nearest.index(line.place[0]))


def _line(search: Search, seq: int, message: Message, span: Span) -> Candidate:
    quotable = Quotable.read(message, span, (), search.names, [span], False)
    parts, stated = quotable.clauses([span]), search.index.fact_base.stated_by(seq, search.clock.until)
    return Candidate(
        kind="instruction",
        score=search.trailing_score,
        id=f"{message.id}#{span[0]}-{span[1]}",
        label=f"{INSTRUCTION} ({message.at.date()})",
        said="".join(text for text, _ in quotable.lines(parts)),
        at=message.at,
        sources=(message.id,),
        reason="instruction",
        place=(seq, span[0]),
        relevance=1.0,
        parts=parts,
        states=frozenset(fact.id for fact in stated if fact.wording.is_instruction),
    )


def _open_claims(search: Search, seq: int) -> list[Claim]:
    """Those that stand, and do more than end another. The reader's clause stands for a rule's whole sentence."""
    fact_base = search.index.fact_base
    told = [
        claim for claim in fact_base.claims_in(seq) if claim.is_instruction and not claim.ends and claim.origin != USER
    ]
    twins = [(one, ruled) for one in told for ruled in told if one.kind and not ruled.kind]
    twins = [(one, ruled) for one, ruled in twins if holds_value(one.text, ruled.value)]
    return [
        claim
        for claim in told
        if claim not in (ruled for _, ruled in twins)
        and (claim in (one for one, _ in twins) or _is_sure(search, claim))
        and not _only_ends(search, claim)
        and any(not fact.closed_by for fact in fact_base.holding(claim, search.clock.until))
    ]


def _only_ends(search: Search, claim: Claim) -> bool:
    """The words "Don't do it again" may be read as the end of "Never do it", and say the same."""
    ending = (link for link in claim.links if link.kind == "ends" and link.sure)
    ended = [old for link in ending for old in search.index.fact_base.links.meant(link.message, link.claim)]
    forbids = has_cue("forbids", claim.text)
    return not reminds(claim.text) and any(not (forbids and has_cue("forbids", old.text)) for old in ended)


def _is_sure(search: Search, claim: Claim) -> bool:
    """Half of what the reader doubts is no instruction, so it must forbid something, or take the place of one."""
    replaced = (old for link in claim.links for old in search.index.fact_base.links.meant(link.message, link.claim))
    forbids = has_cue("forbids", claim.text)
    return claim.relation == "style" or (forbids and not claim.changes) or any(old.is_instruction for old in replaced)


def _is_owners(search: Search, message: Message) -> bool:
    return message.role == "user" and search.index.fact_base.key(message.name or SPEAKER) == SPEAKER


def _is_withdrawn(sql: Sql, search: Search, claim: Claim, words: str) -> bool:
    """On less evidence than closes a fact, since an instruction that outstays its welcome is in every prompt."""
    index, until, topic = search.index, search.clock.until, topic_of(words)
    if index.fact_base.replacement(claim.message, until):
        return True
    linked = (new for new, link in index.fact_base.links.into(claim.message) if link.kind != "same")
    later = (
        topic_of(new.text)
        for new in linked
        if new.is_instruction and to_micros(new.at) < until and not reminds(new.text)
    )
    if any(2 * len(topic & other) > len(topic) for other in later):
        return True
    hits = index.words.find([term_id(term) for term in topic])
    rows, counts = np.unique(hits.row, return_counts=True)
    rows = rows[(counts == len(topic)) & (index.rows["tokens"][rows] <= _LONGEST_WITHDRAWAL)]
    seqs = index.rows["seq"][rows[(index.rows["at"][rows] < until) & ~index.rows["assistant"][rows]]].tolist()
    others = messages.by_seq(sql, search.owner.key, [seq for seq in seqs if seq != claim.seq][-_MOST:])
    return any(
        _is_owners(search, other) and (withdraws(other.content, words) if is_later else withdraws(words, other.content))
        for seq, other in others.items()
        for is_later in [(other.at, seq) > (claim.at, claim.seq)]
    )
