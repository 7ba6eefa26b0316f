"""What was extracted from one message. Facts are never stored: they are folded from these claims when read."""

import json
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any

from latewood.knowledge.references import Reference
from latewood.language.claims import Claim, Link
from latewood.language.feelings import Feeling
from latewood.records import Message

_STORED = "subject relation value text days ends also saw origin span kind weight constraint changes".split()


@dataclass(frozen=True, slots=True)
class Extraction:
    origin: str  # the extractor that had the last word
    version: str  # of the local extractor, which reads every message, as in "rules@1"
    importance: float
    feeling: Feeling | None = None
    claims: tuple[Claim, ...] = ()
    former: tuple[Reference, ...] = ()  # the ids that its claims have had, and those that an erased claim left to them

    @property
    def by_llm(self) -> bool:
        return self.origin != self.version.partition("@")[0]

    def said_in(self, message: Message, seq: int = 0) -> list[Claim]:
        """Its claims with their ids."""
        return [claim.said_in(message.id, seq, message.at, message.name, 0) for claim in self.claims]

    def claim_fields(self) -> list[dict[str, Any]]:
        """Without what is empty, and without the origin where it is the extraction's own."""
        usual = {"origin": self.origin}
        return [
            {k: v for k in _STORED if (v := getattr(claim, k)) and v != usual.get(k)}
            | ({"links": list(map(asdict, claim.links))} if claim.links else {})
            for claim in self.claims
        ]

    def encode_claims(self) -> str:
        return json.dumps(self.claim_fields(), ensure_ascii=False, separators=(",", ":"), default=date.isoformat)


def decode_claims(text: str | None, origin: str) -> tuple[Claim, ...]:
    claims = []
    for fields in json.loads(text) if text else ():
        days = tuple(map(date.fromisoformat, fields.get("days", ()))) or None
        lists = {name: tuple(fields[name]) for name in ("also", "saw", "span") if name in fields}
        lists["links"] = tuple(Link(**link) for link in fields.get("links", ()))
        claims.append(Claim(**{"value": "", "text": "", "origin": origin} | fields | lists | {"days": days}))
    return tuple(claims)


def named_in(claims: str) -> list[str]:
    """The other messages that encoded claims rest on or link to. It is much quicker than decoding them."""
    found = json.loads(claims) if any(f'"{name}":' in claims for name in ("also", "saw", "links")) else ()
    return [
        id_
        for claim in found
        for id_ in (
            *claim.get("also", ()),
            *claim.get("saw", ()),
            *(link["message"] for link in claim.get("links", ())),
        )
    ]


def decode_former(text: str | None) -> tuple[Reference, ...]:
    return tuple(Reference(*fields) for fields in json.loads(text)) if text else ()
