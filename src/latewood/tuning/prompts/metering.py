"""Every call of a run goes through here, to be answered from the cache or counted against the cap."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import count
from typing import Any

from latewood.errors import LatewoodError
from latewood.evaluation.rows import digest
from latewood.models.failures import Refused
from latewood.models.llm import LLM, Adapted, Chat, Completion, ModelBusyError
from latewood.tuning.prompts.caches import Cache

_ATTEMPTS = 4
_LONGEST_WAIT = 60  # seconds


class Halt(BaseException):
    """Ends the run: at the cap, or with a `problem`.

    It is no Exception, since the engine would take that for one failed job, and a half-built memory would be scored.
    """

    def __init__(self, problem: str | None = None) -> None:
        self.problem = problem


@dataclass(slots=True)
class Meter:
    cache: Cache
    cap: int
    calls: int = 0
    cached: int = 0
    _users: Sequence[str] = ()

    def turn_to(self, users: Sequence[str]) -> None:
        """Say whose text the next calls draw on."""
        self._users = users
        try:
            self.cache.check(users)
        except LatewoodError as error:
            raise Halt(str(error)) from error

    def reply(self, key: str, ask: Callable[[], Completion]) -> Completion:
        try:
            return self._reply(key, ask)
        except Refused:
            raise  # The fault of this one request, such as its length.
        except (LatewoodError, OSError) as error:
            raise Halt(str(error)) from error

    def _reply(self, key: str, ask: Callable[[], Completion]) -> Completion:
        attempts = count(1)
        while (reply := self._kept(key)) is None:
            if self.calls >= self.cap:
                raise Halt
            self.calls += 1
            try:
                reply = ask()
            except Adapted:
                continue
            except ModelBusyError as busy:
                if (attempt := next(attempts)) == _ATTEMPTS:
                    raise
                time.sleep(min(_LONGEST_WAIT, busy.retry_after or 0.25 * attempt))
            else:
                self.cache.put(key, self._users, json.dumps(asdict(reply)))
                return reply
        self.cached += 1
        return reply

    def _kept(self, key: str) -> Completion | None:
        with suppress(ValueError, TypeError):  # A damaged reply is asked for again.
            return Completion(**json.loads(self.cache.get(key, self._users) or ""))
        return None


@dataclass(frozen=True, slots=True)
class Metered:
    llm: LLM
    meter: Meter

    @property
    def name(self) -> str:
        return self.llm.name

    def complete(
        self, messages: Chat, *, schema: Mapping[str, Any] | None = None, max_tokens: int = 1024
    ) -> Completion:
        key = digest(repr(self.llm), messages, schema, max_tokens)
        return self.meter.reply(key, lambda: self.llm.complete(messages, schema=schema, max_tokens=max_tokens))
