"""The LLM as the engine uses it: bounded, retried, validated and counted."""

import logging
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from latewood.errors import LatewoodError, ModelError
from latewood.language.tokens import estimate_tokens
from latewood.models.llm import Adapted, Chat, Completion, LanguageModel, ModelBusyError, ModelUnusableError
from latewood.models.prompting import Prompts, as_turns, fingerprint
from latewood.models.replies import flat_schema, read_json, without_reasoning

if TYPE_CHECKING:
    from pydantic import BaseModel

log = logging.getLogger("latewood")

T = TypeVar("T")
Reply = TypeVar("Reply", bound="BaseModel")

_ATTEMPTS = 3
_ADAPTATIONS = 6


class Ask(Protocol):
    def __call__(self, system: str, text: str, shape: type[Reply], room: int, /) -> Reply:
        """One job's way to call the LLM, with `room` tokens for the reply."""


class LlmClient:
    def __init__(
        self,
        llm: LanguageModel,
        prompts: Prompts,
        concurrency: int,
        spend: Callable[[str, Completion], None],
        stopping: threading.Event,
    ) -> None:
        self.llm = llm
        self.prompts = prompts
        self.paused: str | None = None
        self._slots = threading.BoundedSemaphore(concurrency)
        self._spend = spend
        self.stopping = stopping
        self._not_before = 0.0

    def origin(self, system: str) -> str:
        """What a record keeps of its making: the model, and a hash of the prompt."""
        return f"{self.llm.name}#{fingerprint(system)}"

    def ask(
        self,
        user: str,
        system: str,
        text: str,
        shape: type[Reply],
        *,
        max_tokens: int = 1024,
        patience: float = 60,
        before: Callable[[], None] = lambda: None,
    ) -> Reply:
        """`before` runs ahead of every attempt, and may raise to keep the prompt from being sent."""
        from pydantic import ValidationError

        chat = [*as_turns(system), {"role": "user", "content": text}]

        def attempt() -> Completion:
            # A pause is set and checked with the slot in hand, so that it holds for the threads that queue for one.
            # A recall has no patience, and does not queue behind slow jobs.
            with self._slots if patience else nullcontext():
                if self.paused:
                    raise ModelUnusableError(self.paused)
                self._wait(patience)
                before()
                try:
                    return self._complete(chat, schema=flat_schema(shape), max_tokens=max_tokens)
                except ModelUnusableError as error:
                    self.paused = f"Work with the LLM is paused. {error} Then run `latewood consolidate --retry`."
                    log.warning(self.paused)
                    raise ModelUnusableError(self.paused) from error
                except ModelBusyError as busy:
                    self._heed(busy)
                    raise

        completion = self._retried(attempt, patience)
        try:
            return shape.model_validate(read_json(self._accept(user, completion)))
        except ValidationError as error:
            place = ".".join(str(part) for part in error.errors()[0]["loc"] if not isinstance(part, int))
            raise ModelError(f"The LLM's reply has the wrong shape at '{place}'. Try a more capable model.") from None

    def chat(self, user: str, chat: Chat, *, stream: bool) -> Generator[str, None, str]:
        """Yields a free reply, in pieces if asked and if the model can. Returns its final text, or raises."""
        streaming = getattr(self.llm, "stream", None) if stream else None
        if not streaming:
            text = self._accept(user, self._retried(lambda: self._complete(chat, max_tokens=2048), 10))
            yield text
            return text

        def start() -> tuple[str | Completion | None, Iterator[str | Completion]]:
            pieces = iter(streaming(chat, max_tokens=2048))
            return next(pieces, None), pieces

        with self._own_errors():
            piece, pieces = self._retried(start, 10)
            try:
                while isinstance(piece, str):
                    yield piece
                    piece = next(pieces, None)
            finally:
                if isinstance(pieces, Generator):
                    pieces.close()
        if piece is None:
            raise ModelError(f"The stream of the LLM {self.llm.name} must end with a Completion.")
        return self._accept(user, piece)

    @contextmanager
    def _own_errors(self) -> Iterator[None]:
        try:
            yield
        except LatewoodError:
            raise
        except Exception as error:  # A caller's own model may raise anything, and may quote the prompt in doing so.
            raise ModelError(f"The LLM {self.llm.name} raised {type(error).__name__}.") from error

    def _complete(self, chat: Chat, **options: Any) -> Completion:
        with self._own_errors():
            reply: object = self.llm.complete(chat, **options)
        if isinstance(reply, str):
            read = sum(estimate_tokens(turn["content"]) for turn in chat)
            return Completion(without_reasoning(reply), read, estimate_tokens(reply))
        if not isinstance(reply, Completion):
            raise ModelError(f"The LLM {self.llm.name} returned {type(reply).__name__}. Return the reply as a string.")
        return reply

    def _accept(self, user: str, completion: Completion) -> str:
        self._spend(user, completion)
        if completion.problem:
            raise ModelError(completion.problem)
        return completion.text

    def _retried(self, attempt: Callable[[], T], patience: float) -> T:
        """Waits for a busy server for up to `patience` seconds at a time. Its Retry-After holds for every thread."""
        failures = adaptations = 0
        while True:
            self._wait(patience)
            try:
                return attempt()
            except Adapted:
                if (adaptations := adaptations + 1) > _ADAPTATIONS:
                    raise
            except ModelBusyError as busy:
                self._heed(busy)
                if (failures := failures + 1) == _ATTEMPTS or not patience:
                    raise
                if not busy.retry_after:
                    self.stopping.wait(0.25 * failures)

    def _heed(self, busy: ModelBusyError) -> None:
        if busy.retry_after:
            self._not_before = max(self._not_before, time.monotonic() + min(3600, busy.retry_after))

    def _wait(self, patience: float) -> None:
        wait = self._not_before - time.monotonic()
        if wait > patience or self.stopping.wait(max(0, wait)):
            raise ModelBusyError("The LLM's server has asked for a pause. Work goes on after it.", retry_after=wait)
