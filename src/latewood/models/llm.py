"""A chat model on any OpenAI-compatible server. A call is one request: whether to try again is the caller's choice."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Protocol

from latewood.errors import InputError, ModelError
from latewood.language.tokens import estimate_tokens
from latewood.models.endpoint import CHECK_URL, Endpoint
from latewood.models.failures import ModelBusyError, ModelUnusableError, Refused
from latewood.models.replies import ReasoningFilter, without_reasoning

__all__ = ["LLM", "Adapted", "Chat", "Completion", "LanguageModel", "ModelBusyError", "ModelUnusableError"]

Chat = Sequence[Mapping[str, str]]

_PATH = "/chat/completions"
_TIMEOUTS_PER_STREAM = 10
# How a server's refusal names each optional part of a request.
_REFUSALS = {
    "temperature": re.compile(r"temperature"),
    "max_tokens": re.compile(r"max_completion_tokens|max_tokens.{0,40}(unsupported|not supported)"),
    "stream_options": re.compile(r"stream_options|include_usage"),
    "response_format": re.compile(r"response[_ ]format|schema|json[_ ](object|mode)|grammar|structured output"),
}
_HAN = re.compile(r"[\u4e00-\u9fff]")


@dataclass(frozen=True)
class Completion:
    """A reply with no reasoning text. One with a `problem` must not be used, but its tokens were spent."""

    text: str
    prompt_tokens: int = 0
    completion_tokens: int = 0
    problem: str | None = None


class Adapted(ModelError):
    """The server refused an optional part of the request, which is left out from now on. Call again at once."""


class LanguageModel(Protocol):
    """What `Memory(llm=...)` takes. `complete` is called from several threads."""

    @property
    def name(self) -> str:
        """The identity that is stored with what the model writes."""

    def complete(
        self, messages: Chat, *, schema: Mapping[str, Any] | None = None, max_tokens: int = 1024
    ) -> str | Completion:
        """One attempt at a reply. It may ignore `schema`, since the caller validates."""


class LLM:
    """A model at `base_url`, or at OpenAI if there is none. Only then is OPENAI_API_KEY read."""

    def __init__(
        self, model: str, base_url: str | None = None, api_key: str | None = None, *, timeout: float = 120
    ) -> None:
        self._endpoint = Endpoint(model, base_url, api_key, timeout)
        # It only grows, and by what was sent, so threads that meet the same refusal take the same one step.
        self._refused: set[str] = set()

    def __repr__(self) -> str:
        return f"LLM({self.name!r}, {self._endpoint.url!r})"

    @property
    def name(self) -> str:
        return self._endpoint.model

    def complete(
        self, messages: Chat, *, schema: Mapping[str, Any] | None = None, max_tokens: int = 1024
    ) -> Completion:
        """The whole reply, within the timeout."""
        body = self._request(messages, schema, max_tokens)
        try:
            reply = self._endpoint.post(_PATH, body)
        except Refused as refusal:
            raise self._adapt(body, refusal) from None
        if "choices" not in reply:
            raise ModelUnusableError(f"{self._endpoint} sent no chat reply. {CHECK_URL}")
        draft = _Draft()
        draft.take(reply, "message")
        return draft.finish(body["messages"])

    def stream(self, messages: Chat, *, max_tokens: int = 1024) -> Iterator[str | Completion]:
        """Pieces of text, then one Completion. The timeout limits each silence, and ten times it the whole.

        Reasoning that has no opening tag cannot be told in time, so only the Completion is free of that.
        """
        body = self._request(messages, None, max_tokens) | {"stream": True}
        if "stream_options" not in self._refused:
            body["stream_options"] = {"include_usage": True}
        return self._stream(body)

    def _stream(self, body: dict[str, Any]) -> Iterator[str | Completion]:
        draft, visible, done = _Draft(), ReasoningFilter(), False
        try:
            with closing(self._endpoint.events(_PATH, body, _TIMEOUTS_PER_STREAM * self._endpoint.timeout)) as events:
                for event in events:
                    if event is None:
                        done = True
                    elif piece := visible.feed(draft.take(event, "delta")):
                        yield piece
        except Refused as refusal:
            raise (refusal if draft.pieces else self._adapt(body, refusal)) from None
        if not done and not draft.finish_reason:
            raise ModelBusyError(f"The reply of {self._endpoint} broke off. Try again.")
        if piece := visible.flush():
            yield piece
        yield draft.finish(body["messages"])

    def _request(self, messages: Chat, schema: Mapping[str, Any] | None, max_tokens: int) -> dict[str, Any]:
        if isinstance(max_tokens, bool) or not isinstance(max_tokens, int) or max_tokens < 1:
            raise InputError("max_tokens must be a whole number above 0.")
        refused = self._refused.copy()
        # This order, because Ollama ignores the newer field and so gives no error to learn from.
        limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
        body: dict[str, Any] = {"model": self.name, "messages": _checked_chat(messages), limit: max_tokens}
        if schema is None:
            return body
        written = _checked_schema(schema)
        if "temperature" not in refused:
            body["temperature"] = 0
        if "json_schema" not in refused:
            form = {"name": "reply", "strict": True, "schema": dict(schema)}
            return body | {"response_format": {"type": "json_schema", "json_schema": form}}
        # The prompt must now carry the shape. JSON mode also demands that it mentions JSON.
        body["messages"][0]["content"] += f"\n\nReply with one JSON object that fits this schema: {written}"
        if "json_object" not in refused:
            body["response_format"] = {"type": "json_object"}
        return body

    def _adapt(self, body: Mapping[str, Any], refusal: Refused) -> ModelError:
        for field, named in _REFUSALS.items():
            if field in body and not refusal.too_large and named.search(refusal.reason):
                part = body[field]["type"] if field == "response_format" else field
                self._refused.add(part)
                return Adapted(f"{self._endpoint} does not take {part}, so it is no longer sent. Call again.")
        return refusal


class _Draft:
    """A reply as it arrives, whole or in chunks. No field is trusted to be there or to have its proper type."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.finish_reason = ""
        self._reasoning: list[str] = []
        self._refused = False
        self._usage: dict[str, Any] = {}

    def take(self, reply: Mapping[str, Any], field: str) -> str:
        """Returns the content that `reply` adds."""
        choices = reply.get("choices")
        choice = _object(choices[0] if isinstance(choices, list) and choices else None)
        message = _object(choice.get(field))
        self._usage = _object(reply.get("usage")) or self._usage
        self.finish_reason = _text(choice.get("finish_reason")) or self.finish_reason
        self._refused |= bool(message.get("refusal"))
        self._reasoning.append(_text(message.get("reasoning_content") or message.get("reasoning")))
        if piece := _text(message.get("content")):
            self.pieces.append(piece)
        return piece

    def finish(self, messages: Chat) -> Completion:
        # Joins a surrogate pair that was split between chunks, and replaces a lone half, which cannot be stored.
        content = "".join(self.pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = without_reasoning(content)
        prompt = "\n".join(message["content"] for message in messages)
        read = self._count("prompt_tokens")
        written = self._count("completion_tokens") or estimate_tokens("".join(self._reasoning) + content)
        return Completion(text, read or estimate_tokens(prompt), written, self._problem(text, prompt, read))

    def _count(self, field: str) -> int:
        count = self._usage.get(field)
        return count if isinstance(count, int) and 0 < count < 1 << 31 else 0

    def _problem(self, text: str, prompt: str, read: int) -> str | None:
        if self.finish_reason == "length":
            return "The reply was cut off at its length limit. Allow more tokens, or use a model that reasons less."
        if self.finish_reason == "content_filter":
            return "The server's content filter stopped the reply."
        if self.finish_reason in ("error", "abort", "insufficient_system_resource"):
            return "The server gave up partway through the reply."
        if self._refused:
            return "The model refused to answer."
        if not text:
            return "The model's reply was empty."
        # A floor for any tokenizer. The usual estimate is several times too high for some scripts.
        fewest = 0.8 * max(len(prompt.split()), len(_HAN.findall(prompt)) / 2)
        if fewest > 400 and 0 < read < fewest:
            return f"The server truncated the prompt to {read} tokens. Give the model a larger context window."
        return None


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    if isinstance(value, list):
        return "".join(_text(part.get("text")) for part in map(_object, value) if part.get("type") == "text")
    return value if isinstance(value, str) else ""


def _checked_chat(messages: Chat) -> list[dict[str, str]]:
    def fits(message: object) -> bool:
        return (
            isinstance(message, Mapping)
            and {"role", "content"} <= message.keys()
            and all(isinstance(value, str) for value in message.values())
        )

    if not isinstance(messages, Sequence) or not messages or not all(map(fits, messages)):
        raise InputError('messages must be a list such as [{"role": "user", "content": "Hello"}].')
    return [dict(message) for message in messages]


def _checked_schema(schema: Mapping[str, Any]) -> str:
    try:
        return json.dumps({**schema}, ensure_ascii=False, separators=(",", ":"))
    except (TypeError, ValueError):
        raise InputError("schema must be a JSON schema, as a dict.") from None
