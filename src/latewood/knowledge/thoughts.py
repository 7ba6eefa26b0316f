"""What is concluded from one message. Facts are never stored: they are folded from these claims when read."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date

from latewood.language.claims import Statement
from latewood.language.feelings import Feeling

RULES = "rules"


@dataclass(frozen=True, slots=True)
class Claim:
    statement: Statement
    also: tuple[str, ...] = ()  # earlier messages that it rests on, such as the question that was answered
    saw: tuple[str, ...] = ()  # other messages that a model may have taken its words from
    by_rules: bool = False  # set where it stands beside a model's claims


@dataclass(frozen=True, slots=True)
class Thought:
    origin: str
    importance: float
    feeling: Feeling | None = None
    claims: tuple[Claim, ...] = ()


def encode_claims(claims: Sequence[Claim]) -> str:
    fields = (
        asdict(claim.statement) | {"also": claim.also, "saw": claim.saw, "by_rules": claim.by_rules} for claim in claims
    )
    kept = [{key: value for key, value in some.items() if value or key == "value"} for some in fields]
    return json.dumps(kept, ensure_ascii=False, separators=(",", ":"), default=date.isoformat)


def decode_claims(text: str | None) -> tuple[Claim, ...]:
    claims = []
    for fields in json.loads(text) if text else ():
        also, saw, by_rules = tuple(fields.pop("also", ())), tuple(fields.pop("saw", ())), fields.pop("by_rules", False)
        if days := fields.get("days"):
            fields["days"] = tuple(map(date.fromisoformat, days))
        claims.append(Claim(Statement(**{"text": ""} | fields), also, saw, by_rules))
    return tuple(claims)
