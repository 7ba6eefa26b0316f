"""What was extracted from one message. Facts are never stored: they are folded from these claims when read."""

import json
from dataclasses import dataclass
from datetime import date
from typing import Any

from latewood.language.claims import Claim
from latewood.language.feelings import Feeling

_STORED = "subject relation value text days ends also saw origin span kind weight constraint changes".split()


@dataclass(frozen=True, slots=True)
class Extraction:
    origin: str  # the extractor that had the last word
    version: str  # of the local extractor, which reads every message, as in "rules@1"
    importance: float
    feeling: Feeling | None = None
    claims: tuple[Claim, ...] = ()

    @property
    def by_llm(self) -> bool:
        return self.origin != self.version.partition("@")[0]

    def claim_fields(self) -> list[dict[str, Any]]:
        """Without what is empty, and without the origin where it is the extraction's own."""
        usual = {"origin": self.origin}
        return [{k: v for k in _STORED if (v := getattr(c, k)) and v != usual.get(k)} for c in self.claims]

    def encode_claims(self) -> str:
        return json.dumps(self.claim_fields(), ensure_ascii=False, separators=(",", ":"), default=date.isoformat)


def decode_claims(text: str | None, origin: str) -> tuple[Claim, ...]:
    claims = []
    for fields in json.loads(text) if text else ():
        days = tuple(map(date.fromisoformat, fields.get("days", ()))) or None
        lists = {name: tuple(fields[name]) for name in ("also", "saw", "span") if name in fields}
        claims.append(Claim(**{"value": "", "text": "", "origin": origin} | fields | lists | {"days": days}))
    return tuple(claims)
