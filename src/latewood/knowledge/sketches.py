"""A sketch: what is kept of one clause, so that a later one can be compared with it without reading it again."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from latewood.language.packs import CJK_RUN
from latewood.language.sentences import Span
from latewood.language.terms import term_id, term_ids, terms

FACETS, FACET = 8, 96  # A vector is so many parts of this width, each made for one comparison. The topic is first.
# The fields that are stored as lists of numbers.
NUMBERS = ("span", "keys", "terms", "value_terms", "subject_terms", "topic_terms", "saw")
_MOST_TERMS = 12  # that a sketch is filed under


@dataclass(frozen=True, slots=True)
class Sketch:
    span: Span
    vector: bytes  # int8
    keys: tuple[int, ...]  # that a search finds it by: terms, and below zero the nearest of the linker's topics
    terms: frozenset[int]
    value_terms: frozenset[int]
    subject_terms: frozenset[int]
    topic_terms: frozenset[int]  # of the words outside the clause that it leans on
    has_figure: bool  # in its value
    saw: frozenset[int] = frozenset()  # hashes of the ids of the earlier messages that it holds something of

    @staticmethod
    def of(
        content: str, span: Span, value: str, subject: str, topic: str, vector: bytes = b"", cells: Iterable[int] = ()
    ) -> "Sketch":
        said = content[slice(*span)]
        telling = (term for term in terms(f"{value} {said} {topic}") if len(term) > 1 or not CJK_RUN.match(term))
        keys = (*(-1 - cell for cell in cells), *map(term_id, list(dict.fromkeys(telling))[:_MOST_TERMS]))
        every, valued, whose, about = (frozenset(term_ids(text)) for text in (said, value, subject, topic))
        return Sketch(span, vector, keys, every, valued, whose, about, any(map(str.isdigit, value)))

    def fields(self) -> dict[str, Any]:
        numbers = {name: sorted(getattr(self, name)) for name in NUMBERS}
        return numbers | {"has_figure": self.has_figure, "vector": b64encode(self.vector).decode()}

    @staticmethod
    def from_fields(fields: dict[str, Any]) -> "Sketch":
        (start, stop), vector = fields["span"], b64decode(fields["vector"])
        if len(vector) != FACETS * FACET:
            raise ValueError("The vector has the wrong length.")
        sets = {name: frozenset(fields[name]) for name in NUMBERS[2:]}
        return Sketch((start, stop), vector, tuple(fields["keys"]), has_figure=fields["has_figure"], **sets)


def encode_sketches(sketches: Iterable[Sketch]) -> str:
    return json.dumps([sketch.fields() for sketch in sketches], separators=(",", ":"))


def decode_vectors(text: str) -> list[tuple[Span, bytes]]:
    """Only each one's span and vector, which is much quicker."""
    return [((one["span"][0], one["span"][1]), b64decode(one["vector"])) for one in json.loads(text)]


def decode_sketches(text: str) -> tuple[Sketch, ...]:
    return tuple(map(Sketch.from_fields, json.loads(text)))
