"""What memory does for one proxied request: recall, store the new turns, and later store the reply."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from itertools import dropwhile, islice
from typing import Any

from latewood.knowledge.tree import IDLE
from latewood.memory import Memory
from latewood.records import Message
from latewood.server.proxy import matching
from latewood.server.proxy.matching import Match
from latewood.server.proxy.turns import Link, Turn, read_turn, read_turns
from latewood.services import has_erased
from latewood.settings import MAX_QUERY_CHARACTERS

_log = logging.getLogger(__name__)


class Chat:
    """Its methods block, and never raise: a chat without memory is better than no chat."""

    def __init__(self, memory: Memory, user: str, session: str | None) -> None:
        self._memory = memory
        self._user = user
        self._named = session
        self._last: Match | None = None  # the turn that the reply will follow

    def begin(self, messages: Sequence[dict[str, Any]], budget: int) -> str:
        """Store what is new, and return the prompt to inject."""
        # A reply that the client has started arrives whole only in the next request's history.
        prefilled = bool(messages) and messages[-1].get("role") == "assistant"
        turns, prompt = read_turns(messages[:-1] if prefilled else messages), ""
        if not any(turn.role == "user" for turn in turns):
            return prompt
        # Recall goes first, or it would wait to embed the very turns that it leaves out.
        with _surviving("Recall"):
            prompt = self._recall(turns, budget)
        with _surviving("Storing a turn"):
            last = self._store(turns)
            self._last = None if prefilled else last
        return prompt

    def finish(self, reply: str) -> None:
        with _surviving("Storing a reply"):
            if (last := self._last) and (turn := read_turn("assistant", reply)):
                link = last.link.then(turn)
                if not any(self._memory.messages(user=self._user, ids=[link.id])):
                    self._add([turn], [link], self._session(last, turn))

    def _recall(self, turns: Sequence[Turn], budget: int) -> str:
        asked = max(index for index, turn in enumerate(turns) if turn.role == "user")
        # After a tool call the question is no longer the last turn, and what follows it is live too.
        chat = [turn.content for turn in (*turns[asked + 1 :], *turns[: asked + 1])]
        if len(chat[-1]) > MAX_QUERY_CHARACTERS:
            half = MAX_QUERY_CHARACTERS // 2 - 1
            chat.append(f"{chat[-1][:half]}\n{chat[-1][-half:]}".strip() or "?")
        return self._memory.recall(chat, user=self._user, budget=budget, reinforce=True).prompt

    def _store(self, turns: Sequence[Turn]) -> Match | None:
        """Add the turns after the last stored one. None if the final turn was erased, whose reply may repeat it."""
        now = datetime.now(UTC)
        links = Link(self._named or "").through(turns)
        match = matching.by_hash(self._memory, self._user, links, now)
        answered = max((index for index, turn in enumerate(turns) if turn.role == "assistant"), default=-1)
        if answered < 0 and match and now - match.message.at > timedelta(microseconds=IDLE):
            # Too late for a retry, so the same opening has begun another chat.
            match, links = None, [Link(link.chain, matching.days(now)[-1]) for link in links]
        elif (match.index if match else -1) < answered:
            match = self._further(match, turns)
        start = match.index + 1 if match else 0
        if start == len(turns):
            return match
        links = match.link.through(turns[start:]) if match else links
        if self._is_erased(links[-1], turns[-1], now):
            return None
        session = self._session(match, turns[start]) if match else self._named or links[-1].id
        if start <= answered and has_erased(self._memory, self._user):
            # History that is not stored may have been erased under other ids, which no tombstone would show.
            asked = max(index for index, turn in enumerate(turns) if turn.role == "user")
            skipped = max(min(answered + 1, asked) - start, 0)
            start, links = start + skipped, links[skipped:]
        added = self._add(turns[start:], links, session)
        return Match(len(turns) - 1, links[-1], added[-1]) if added and added[-1].id == links[-1].id else None

    def _further(self, match: Match | None, turns: Sequence[Turn]) -> Match | None:
        found = matching.by_words(self._memory, self._user, self._named, turns)
        if not found or (match and found.index <= match.index):
            return match
        if match and (edited := turns[match.index + 1]).role == "user":
            # The client has changed a turn and kept those after it.
            session = found.message.session
            if all(m.content != edited.content for m in self._memory.messages(user=self._user, session=session)):
                self._add([edited], [match.link.then(edited)], session)
        return found

    def _session(self, parent: Match, turn: Turn) -> str:
        """The parent's session, or a new one where the chat parts from another that said the same so far."""
        if self._named:
            return self._named
        message = parent.message
        since = self._memory.messages(user=self._user, session=message.session, since=message.at)
        later = islice(dropwhile(lambda other: other.id != message.id, since), 1, None)
        # Another reply is a regeneration, except to an opening, which many chats share.
        parted = any(other.role == "user" or parent.index == 0 for other in later)
        return parent.link.then(turn).id if parted else message.session

    def _add(self, turns: Sequence[Turn], links: Sequence[Link], session: str) -> list[Message]:
        drafts = [asdict(turn) | {"id": link.id} for turn, link in zip(turns, links, strict=True)]
        return self._memory.add(drafts, user=self._user, session=session)

    def _is_erased(self, link: Link, turn: Turn, now: datetime) -> bool:
        """`add` would check only this link's id, but the chat may have been stored under that of another day."""
        ids = {Link(link.chain, day).id for day in matching.days(now)}
        probes = [Message(id_, "", turn.role, turn.name, turn.content, now, {}, None) for id_ in ids]
        return has_erased(self._memory, self._user, probes)


@contextmanager
def _surviving(step: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 (only its type is logged, since its words may quote a message)
        _log.warning("%s failed with %s. The chat goes on without it.", step, type(error).__name__)
