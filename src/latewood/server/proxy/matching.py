"""Finds how much of a resent chat is stored already, from the store alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from latewood.memory import Memory
from latewood.records import Message
from latewood.server.proxy.turns import Link, Turn

_TAIL = 4  # turns, among which the last stored one nearly always is
_RECENT = (32, 2000)  # messages searched for a chat that has lost its opening: a few first, then many
_COMPARED = 16  # turns at the end of such a chat
_NAMESAKES = 8  # stored messages tried for the same words


@dataclass(frozen=True, slots=True)
class Match:
    """The last turn of a request that is stored, and its place in the request."""

    index: int
    link: Link
    message: Message


def days(now: datetime) -> tuple[str, ...]:
    """The days that a link is looked up under, with today last. Older ones are found by their words."""
    return "", f"{now - timedelta(days=1):%Y%m%d}", f"{now:%Y%m%d}"


def by_hash(memory: Memory, user: str, links: Sequence[Link], now: datetime) -> Match | None:
    """For a chat that is sent from its opening. Of several that say the same, the latest is meant."""
    tried = days(now)
    split = max(len(links) - _TAIL, 0)
    for indexes in (range(split, len(links)), range(split)):
        places = [(index, Link(links[index].chain, day)) for index in indexes for day in tried]
        wanted = {link.id: (index, link) for index, link in places}
        if found := [Match(*wanted[m.id], m) for m in memory.messages(user=user, ids=wanted)]:
            return max(found, key=lambda match: (match.index, match.message.at))
    return None


def by_words(memory: Memory, user: str, session: str | None, turns: Sequence[Turn]) -> Match | None:
    """For a chat whose hashes lead nowhere, as when a sliding window has dropped its first turns."""
    match = None
    for most in _RECENT:
        recent = list(memory.messages(user=user, session=session, last=most))
        match, matched = _longest_run(recent, turns)
        # A short run may be a pleasantry that another chat shares.
        if len(recent) < most or matched >= min(len(turns) - 1, _TAIL):
            break
    return match


def _longest_run(recent: Sequence[Message], turns: Sequence[Turn]) -> tuple[Match | None, int]:
    """Start at each message with a turn's words, and follow the hashes on, across any that were erased."""
    stored = {link: message for message in recent if (link := Link.of(message.id))}
    saying: dict[str, list[Link]] = {}
    for link, message in stored.items():
        saying.setdefault(Turn(message.role, message.content, message.name).key, []).append(link)
    runs: dict[Link, int] = {}
    found: list[tuple[int, Match]] = []
    for index in range(max(len(turns) - _COMPARED, 0), len(turns)):
        starts = dict.fromkeys(saying.get(turns[index].key, [])[-_NAMESAKES:], 0)
        runs = starts | {link.then(turns[index]): matched for link, matched in runs.items()}
        for link in runs.keys() & stored.keys():
            runs[link] += 1
            # One turn alone proves little, unless it is all the history there is.
            if runs[link] > 1 or (index == 0 and len(turns) == 2 and turns[0].role == "assistant"):
                found.append((runs[link], Match(index, link, stored[link])))
    if not found:
        return None, 0
    matched, match = max(found, key=lambda run: (run[0], run[1].index, run[1].message.at))
    return match, matched
