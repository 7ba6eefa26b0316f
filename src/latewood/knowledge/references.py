"""A reference names a claim so that it is found again once another extractor has worded it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from latewood.language.claims import Claim
from latewood.language.terms import term_ids


class Reference(NamedTuple):
    """It has hashes of its own message's words alone, since it outlives the erasure of any other."""

    id: str  # empty for all that the message states
    value_terms: Sequence[int] = ()
    terms: Sequence[int] = ()

    @staticmethod
    def to(claim: Claim, beside: Iterable[Claim] = ()) -> "Reference":
        """`beside` are the message's claims. A value that two of them have tells nothing."""
        borrows = bool(claim.also or claim.saw)
        is_shared = any(one.value == claim.value and one.origin == claim.origin and one != claim for one in beside)
        value = "" if is_shared or (borrows and not claim.span) else claim.value
        return Reference(claim.id, sorted(set(term_ids(value))), [] if borrows else sorted(set(term_ids(claim.text))))

    def among(self, claims: Iterable[Claim]) -> list[Claim]:
        """Of one message's claims, that with the id, or else the likest that fits."""
        stating = [claim for claim in claims if not claim.ends]
        if found := [claim for claim in stating if self.id in ("", claim.id)]:
            return found
        alike = filter(self.fits, stating)
        return sorted(alike, key=lambda claim: len(set(term_ids(claim.text)) ^ set(self.terms)))[:1]

    def fits(self, claim: Claim) -> bool:
        """Whether the claim has most of the value or, with none to go by, most of the words."""
        own, other, text = set(self.value_terms), set(term_ids(claim.value)), set(term_ids(claim.text))
        if not own:
            return 2 * len(text.intersection(self.terms)) > len(text.union(self.terms))
        return 2 * len(own & other) > min(len(own), len(other)) or own <= text
