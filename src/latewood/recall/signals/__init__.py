"""The evidence for each passage. A conversation is no bag of documents, so much of it is about the neighbours."""

from collections.abc import Set
from itertools import compress

import numpy as np

from latewood.language.names import names_in
from latewood.language.questions import CUES
from latewood.recall.index import Index
from latewood.recall.index.clauses import ScoredClauses
from latewood.recall.index.table import Array, best
from latewood.recall.meaning import Meaning
from latewood.recall.pool import Pool, are_marked
from latewood.recall.question import Question
from latewood.recall.ranker import Signals
from latewood.recall.signals.nearness import OF_KINDS, by_clauses, by_meaning
from latewood.recall.signals.setting import by_form, by_speaker, by_time
from latewood.recall.signals.words import by_words

# Those that are 0 until the reader has run, those without the question encoder, and those with no embedder at all.
BY_READER = "clause clause_behind clause_nearby has_clause like_the_best_clause".split()
BY_ENCODER = "encoded cosine answer answer_behind answer_before answer_after answer_in_session".split() + OF_KINDS
BY_ENCODER += [*BY_READER, "binding_on_advice"]
BY_MEANING = [*BY_ENCODER, "embedded", "similarity", "like_the_best", "typical", "meaning"]
BY_MEANING += [f"meaning_{where}" for where in ("before", "after", "in_session", "around")]

_RARE = 12  # A name is followed if no more passages than this hold it, or than one in a hundred.


def measure(
    pool: Pool, question: Question, cues: Set[str], index: Index, meaning: Meaning | None, clauses: ScoredClauses | None
) -> Signals:
    signals = by_words(pool) | by_time(pool, question) | by_speaker(pool, question, cues) | by_form(pool, cues)
    rough = np.zeros(len(pool.rows), np.float32) + 3 * signals.get("words", 0) + 1.5 * signals.get("named_speaker", 0)
    if index.vectors and meaning:
        signals |= by_meaning(pool, index.vectors, meaning, rough)
        signals |= by_clauses(pool, clauses, rough) if clauses else {}
        rough += signals.get("meaning", 0) + 2 * signals.get("answer", 0) + signals.get("clause", 0)
    signals |= _by_claims(pool, question, index, rough)
    signals["binding_on_advice"] = signals["binding"] * signals.get("is_advice", 0)
    return signals | {f"asks_{cue}": float(cue in cues) for cue in CUES}


def _by_claims(pool: Pool, question: Question, index: Index, rough: Array) -> Signals:
    """The best passages name people and things, which others then speak of by name alone."""
    seqs, fact_base, followed = pool.columns["seq"], index.fact_base, np.zeros(len(pool.rows), np.float32)
    signals: Signals = {"unknown_words": pool.unknown}
    signals["binding"] = are_marked(fact_base.constraining, seqs)
    leaders = best(rough, 3).tolist()
    names = {name: slot for slot in leaders[::-1] for name in names_in(fact_base.claims_in(seqs.item(slot)))}
    if wanted := list(names.keys() - question.terms.keys()):
        wanted = list(compress(wanted, index.words.frequencies(wanted) <= max(_RARE, index.rows.size // 100)))
        hits = index.words.find(wanted)
        slots, sources = pool.slots[hits.row] - 1, np.array([names[name] for name in wanted], np.intp)[hits.term]
        is_other = (slots >= 0) & (seqs[slots] != seqs[sources])
        np.maximum.at(followed, slots[is_other], np.exp((rough[sources[is_other]] - rough[leaders[0]]) / 3))
    return signals | {"follows_a_name": followed}
