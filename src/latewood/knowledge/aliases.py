"""Who is meant by "my sister" or "the new API", once the chat has given them a name."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from latewood.language.claims import SPEAKER, Claim
from latewood.language.relations import relation
from latewood.times import DAY, NEVER, to_micros

MANY = ("friend", "colleague", "cousin", "neighbour", "roommate")  # "my friend" need not be one person
UNNAMED = "/unnamed"  # ends the key of whoever held a role before the one who was named

_NO_ROLES = (*MANY, "pet", "children", "marital_status")
_SINCE = attrgetter("since")


class _Holder(NamedTuple):
    since: int
    name: str | None  # None if it is nobody, or more than one
    is_new: bool  # it was put as a change


class Aliases:
    """All in the keys of a fact base. `until` is the first moment that a reading must not know of."""

    def __init__(self) -> None:
        self._namings: dict[str, list[Claim]] = defaultdict(list)
        self._holders: dict[str, list[_Holder]] = {}  # worked out from the namings, when first needed
        self._called: dict[str, set[str]] = defaultdict(set)  # the keys that each name may stand for

    def add(self, subject: str, claim: Claim) -> bool:
        """Whether the claim gives someone or something a name."""
        if claim.relation == "name" and subject not in (SPEAKER, claim.speaker.casefold()):
            key = subject
        elif relation(claim.relation).section == "relationships":
            key = f"{subject}/{claim.relation}"
        else:
            return False
        if _role(key) in _NO_ROLES:
            return False
        self._namings[key].append(claim)
        self._holders.pop(key, None)
        self._called[claim.value.casefold()].add(key)
        return not claim.ends

    def remove(self, seq: int) -> None:
        for namings in self._namings.values():
            namings[:] = [claim for claim in namings if claim.seq != seq]
        self._holders.clear()

    def meant(self, key: str, until: int, said: int = NEVER) -> str:
        """Whom the key means now, or meant in a claim of the moment `said`. A name may lead on to another."""
        chain = [key]
        while (name := self._named(chain[-1], until, said)) not in chain:
            chain.append(name)
        return min(chain[chain.index(name) :])

    def asked_for(self, key: str, until: int) -> list[str]:
        """Whom a question about the key is about. "My wife" takes in the time before her name, if she had no rival."""
        holders = self._history(key)
        is_first = bisect_left(holders, until, key=_SINCE) == 1 and holders[0].name and not holders[0].is_new
        return [self.meant(key, until), *[key + UNNAMED] * bool(is_first)]

    def keys(self, person: str) -> list[str]:
        """The person's own key, and then those whose claims may be theirs."""
        keys = list(dict.fromkeys([person, person.removesuffix(UNNAMED)]))
        for key in keys if person != SPEAKER else ():  # The list grows as it is walked.
            keys += sorted(self._called.get(key, set()).difference(keys))
        return keys

    def _named(self, key: str, until: int, said: int) -> str:
        holders = self._history(key)
        if not (known := bisect_left(holders, until, key=_SINCE)):
            return key
        if not relation(_role(key)).single:
            return holders[known - 1].name or key
        before = bisect_right(holders, said, hi=known, key=_SINCE)
        if not before and not holders[0].is_new and holders[0].since - said < DAY // 4:
            before = 1  # The first name reaches back through its conversation.
        return (holders[before - 1].name if before else None) or (key + UNNAMED if holders[known - 1].name else key)

    def _history(self, key: str) -> list[_Holder]:
        if key in self._namings and key not in self._holders:
            namings = sorted(self._namings[key], key=lambda one: (one.at, one.seq, not one.ends))
            self._holders[key] = list((_in_turn if relation(_role(key)).single else _side_by_side)(namings))
        return self._holders.get(key, [])


def _in_turn(namings: list[Claim]) -> Iterator[_Holder]:
    """A partner or a boss is the one last named, but not by a story of years ago."""
    holder, latest = None, -NEVER
    for claim in namings:
        name, when = claim.value.casefold(), to_micros(claim.vouches_for)
        if when < latest or (claim.ends and holder and name not in ("", holder)):
            continue
        if claim.ends or name != holder:
            holder = None if claim.ends else name
            yield _Holder(to_micros(claim.at), holder, claim.changes)
        latest = when


def _side_by_side(namings: list[Claim]) -> Iterator[_Holder]:
    """A sister is Mia as long as only Mia has been called that."""
    names = set[str]()
    for claim in namings:
        if not claim.ends and (name := claim.value.casefold()) not in names:
            names.add(name)
            yield _Holder(to_micros(claim.at), name if len(names) == 1 else None, claim.changes)


def _role(key: str) -> str:
    return key.rpartition("/")[2]
