"""Chats as tokens in a model's own chat template, with the places of the replies."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from jinja2 import TemplateError

from latewood.errors import InputError
from latewood.tuning.lora.chats import Chat, Turn

_LEAST_REPLY = 16  # tokens that must fit, for a reply to be cut and not left out
_OPENING = 16  # tokens at a prompt's end that a template may write only when it asks for a reply


@dataclass(frozen=True, slots=True)
class Example:
    tokens: "array[int]"
    replies: tuple[range, ...]  # the places of the tokens to learn
    task: str | None

    @property
    def targets(self) -> list[int]:
        return [place for reply in self.replies for place in reply]


class Encoder:
    """`over_long` counts the replies that lost `earlier_turns`, lost their `end`, or were `left_out`."""

    def __init__(self, tokenizer: Any, max_length: int) -> None:
        self.over_long = Counter[str](earlier_turns=0, end=0, left_out=0)
        self._tokenizer = tokenizer
        self._max_length = max_length

    def examples(self, chat: Chat) -> list[Example]:
        """One for the whole chat, unless it is too long, or the template writes a reply differently once it is past."""
        made: list[Example] = []
        for tokens, start in self._replies(chat):
            replies: tuple[range, ...] = (range(start, len(tokens)),)
            if made and len(last := made[-1].tokens) <= start and tokens[: len(last)] == last:
                replies = (*made.pop().replies, *replies)
            made.append(Example(tokens, replies, chat.task))
        return made

    def _replies(self, chat: Chat) -> Iterator[tuple["array[int]", int]]:
        """Each reply with as much before it as fits, and where it starts. The system prompt always stays."""
        turns = chat.turns
        opening = first = next(number for number, turn in enumerate(turns) if turn.role != "system")
        for end in (number for number, turn in enumerate(turns) if turn.learnt):
            while True:
                shown = [*turns[:opening], *turns[first : end + 1]]
                tokens = self._ended(self._tokens(chat, shown, asking=False))
                later = next((number for number in range(first + 1, end) if turns[number].role == "user"), None)
                if len(tokens) <= self._max_length or later is None:
                    break
                first = later
            start = self._start(chat, self._tokens(chat, shown[:-1], asking=True), tokens)
            if len(tokens) <= self._max_length:
                self.over_long["earlier_turns"] += first > opening
            elif start + _LEAST_REPLY <= self._max_length:
                self.over_long["end"] += 1
            else:
                self.over_long["left_out"] += 1
                continue
            yield array("i", tokens[: self._max_length]), start

    def _tokens(self, chat: Chat, turns: Sequence[Turn], *, asking: bool) -> list[int]:
        try:
            # Sanitised, a message that spells out a control token cannot end its turn.
            tokens: list[int] = self._tokenizer.apply_chat_template(
                [{"role": turn.role, "content": turn.content} for turn in turns],
                add_generation_prompt=asking,
                sanitize_control_tokens=True,
                return_dict=False,
            )
        except TemplateError as error:
            raise InputError(
                f"{chat.place}: the model's chat template refuses it: {error}. Change the chat or the model."
            ) from None
        return tokens

    def _ended(self, tokens: list[int]) -> list[int]:
        """The line break after the end-of-turn token is the template's, not the model's."""
        return tokens[:-1] if self._tokenizer.decode(tokens[-1:]).isspace() else tokens

    def _start(self, chat: Chat, prompt: Sequence[int], whole: Sequence[int]) -> int:
        start = next(
            (n for n, (one, other) in enumerate(zip(prompt, whole, strict=False)) if one != other), len(prompt)
        )
        if not max(1, len(prompt) - _OPENING) <= start < len(whole):
            raise InputError(
                f"{chat.place}: the model's chat template does not write the reply after its prompt, "
                "so the two cannot be told apart. Choose another model."
            )
        return start
