"""With an LLM: a reply to a question from what was recalled, and a judge's marks for it."""

import json
import threading
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from pydantic import BaseModel, field_validator

from latewood.errors import ModelError
from latewood.evaluation.histories import Question
from latewood.language.block import as_prompt
from latewood.models.client import LlmClient
from latewood.models.llm import Chat, Completion, LanguageModel, ModelUnusableError
from latewood.models.prompting import Prompts, as_turns

PROMPTS = ("answer", "judge")


class Verdict(BaseModel):
    reason: str = ""
    correctness: float
    coherence: float

    @field_validator("correctness", "coherence")
    @classmethod
    def _on_the_scale(cls, mark: float) -> float:
        if mark not in (0, 0.5, 1):
            raise ValueError("a mark is 0, 0.5 or 1")
        return mark


class OutOfOrder(ModelError):
    """The reader or the judge cannot be used at all."""


class _Unpaused:
    """An LlmClient would answer an unusable model with a pause and advice to consolidate, which is beside the point."""

    def __init__(self, llm: LanguageModel) -> None:
        self.name, self._llm = llm.name, llm

    def complete(
        self, messages: Chat, *, schema: Mapping[str, Any] | None = None, max_tokens: int = 1024
    ) -> str | Completion:
        try:
            return self._llm.complete(messages, schema=schema, max_tokens=max_tokens)
        except ModelUnusableError as error:
            raise OutOfOrder(str(error)) from error


class Grader:
    """Each step makes one call, and raises ModelError if that fails."""

    def __init__(self, llm: LanguageModel, judge: LanguageModel, prompts: Prompts) -> None:
        self._prompts = prompts
        self._reader, self._judge = (
            LlmClient(_Unpaused(model), prompts, 1, lambda _user, _reply: None, threading.Event())
            for model in (llm, judge)
        )
        self.identity = (llm.name, judge.name, *map(prompts.system, PROMPTS))

    def answer(self, question: Question, context: str, at: datetime) -> str:
        text = f"{as_prompt(context) or 'There are no notes.'}\n\nToday is {at:%Y-%m-%d %a}.\nQuestion: {question.text}"
        chat = [*as_turns(self._prompts.system("answer")), {"role": "user", "content": text}]
        return "".join(self._reader.chat("", chat, stream=False)).strip()

    def judge(self, question: Question, reply: str) -> Verdict:
        # As JSON, so that a reply cannot pose as the reference.
        case = {"question": question.text, "reference": None if question.abstain else question.answer, "reply": reply}
        return self._judge.ask("", self._prompts.system("judge"), json.dumps(case, ensure_ascii=False), Verdict)
