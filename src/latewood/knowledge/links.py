"""The links between one user's claims, looked up from either end."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from latewood.knowledge.references import Reference
from latewood.language.claims import USER, Claim, Link
from latewood.language.terms import holds_value


class LinkedClaims:
    """Each message's claims, and the links that point at them."""

    def __init__(self) -> None:
        self._claims: dict[str, Sequence[Claim]] = {}
        self._former: dict[str, dict[str, Reference]] = {}
        self._incoming: dict[str, dict[str, None]] = defaultdict(dict)  # the messages that link, or once did, to each

    def put(self, message: str, claims: Sequence[Claim], former: Sequence[Reference]) -> None:
        self._claims[message] = claims
        for link in (link for claim in claims for link in claim.links):
            self._incoming[link.message][message] = None
        if former:
            self._former[message] = {reference.id: reference for reference in former}

    def stated(self, message: str) -> Sequence[Claim]:
        return self._claims.get(message, ())

    def former(self, message: str) -> list[Reference]:
        return list(self._former.get(message, {}).values())

    def meant(self, message: str, id_: str) -> list[Claim]:
        """The message's claim that has this id, or stands in the place of one that had it."""
        return (self._former.get(message, {}).get(id_) or Reference(id_)).among(self.stated(message))

    def once_had(self, ids: Collection[str]) -> Iterator[tuple[str, str]]:
        """Each of the ids that a claim has had, with its message."""
        return ((id_, message) for message, former in self._former.items() for id_ in former if id_ in ids)

    def ids(self, claim: Claim) -> list[str]:
        """Its own, and those that it stands for."""
        former = self._former.get(claim.message, ())
        return [claim.id, *(id_ for id_ in former if claim in self.meant(claim.message, id_))]

    def has_incoming(self, message: str) -> bool:
        return message in self._incoming

    def into(self, message: str) -> Iterator[tuple[Claim, Link]]:
        """The later claims that link to a message."""
        for later in self._incoming.get(message, ()):
            yield from ((c, link) for c in self._claims[later] for link in c.links if link.message == message)

    def to(self, claim: Claim) -> Iterator[tuple[Claim, Link]]:
        return (pair for pair in self.into(claim.message) if claim in self.meant(claim.message, pair[1].claim))

    def restated(self, claim: Claim) -> Claim | None:
        """The earlier claim whose fact an open one joins. It must add nothing to it, and close nothing."""
        if not claim.links or not claim.is_open or any(link.closes for link in claim.links):
            return None
        same = (old for link in claim.links if link.sure for old in self.meant(link.message, link.claim))
        earlier = (old for old in same if (old.at, old.seq) < (claim.at, claim.seq))
        return next(
            (old for old in earlier if old.subject == claim.subject and holds_value(old.text, claim.value)), None
        )

    def leaders(self, claim: Claim) -> list[Claim]:
        """The claims of a known relation that an open one says again at greater length, and so closes with."""
        if not claim.is_open or claim.origin == USER:
            return []
        same = (link for link in claim.links if link.kind == "same" and link.sure)
        twins = (one for one in self.stated(claim.message) if one.relation.partition(":")[0] == claim.kind)
        found = [*twins, *(old for link in same for old in self.meant(link.message, link.claim))]
        return [one for one in found if one.relation != "other" and not one.ends and holds_value(claim.text, one.value)]
