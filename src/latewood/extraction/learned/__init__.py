"""The reader: a small trained network on the default embedder's middle layers. training/README.md is its model card."""

from dataclasses import replace
from functools import partial

from latewood.extraction.base import Extractor, Proposal
from latewood.extraction.learned.claims import claims_of
from latewood.extraction.learned.reader import read, sketches
from latewood.extraction.learned.tokens import Tokens, encode
from latewood.extraction.rules import ordinary_importance
from latewood.extraction.window import Window
from latewood.language import rules
from latewood.language.claims import LEARNED
from latewood.language.feelings import FEELINGS, Feeling
from latewood.language.terms import term_id
from latewood.models.embedder import TokenEncoder, in_parallel
from latewood.records import Message
from latewood.store.database import batches

_AT_ONCE = 16  # messages. The states of a long one take 8 MB.
_LEAST_MOOD = 0.4  # chosen on the dev writers


class LearnedExtractor(Extractor):
    origin = LEARNED
    version = 3 + rules.VERSION  # Raise the first with new weights. The rules have a say in what it finds.

    def __init__(self, encoder: TokenEncoder) -> None:
        self._encoder = encoder

    def extract(self, window: Window) -> dict[int, Proposal]:
        proposals, tokens = dict[int, Proposal](), dict[str, Tokens]()
        for seqs in batches(list(window.new), _AT_ONCE):
            said = {one.id: one for seq in seqs for one in (*window.previous.get(seq, ()), window.new[seq])}
            tokens = {id_: tokens[id_] for id_ in said if id_ in tokens}
            fresh = [one for one in said.values() if one.id not in tokens]
            tokens.update(zip((one.id for one in fresh), in_parallel(self._encode, fresh), strict=True))
            for seq in seqs:
                window.encoded.update(tokens[window.new[seq].id].vectors)
            proposals.update(zip(seqs, in_parallel(partial(_propose, window, tokens), seqs), strict=True))
        return proposals

    def _encode(self, message: Message) -> Tokens:
        return encode(message.content, message.role, message.name, self._encoder)


def _propose(window: Window, tokens: dict[str, Tokens], seq: int) -> Proposal:
    message, previous = window.new[seq], window.previous.get(seq, ())
    found = read(tokens[message.id], [tokens[other.id] for other in previous])
    feeling = _feeling(found.moods) if message.role == "user" else None
    claims = claims_of(found, message, previous, window.owner.name)
    if claims and found.clauses:
        saw = frozenset(term_id(other.id) for other in previous)
        window.sketches[seq] = tuple(replace(sketch, saw=saw) for sketch in sketches(found, message.content))
    return Proposal(claims, rating=(ordinary_importance(message, feeling), feeling))


def _feeling(moods: dict[str, float]) -> Feeling | None:
    """The likeliest of the good feelings or of the bad, if those together are likely."""
    for sign in (-1, 1):
        alike = {label: moods[label] for label in FEELINGS if FEELINGS[label] * sign > 0}
        if sum(alike.values()) > _LEAST_MOOD:
            label = max(alike, key=alike.__getitem__)
            return Feeling(FEELINGS[label], label)
    return None
