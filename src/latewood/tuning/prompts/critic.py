"""The textual gradient: a model says why an answer went wrong and which prompt is to blame, and rewrites that."""

import json
import threading
from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import BaseModel

from latewood.arguments import storable
from latewood.errors import ModelError
from latewood.language.sentences import clipped
from latewood.language.tokens import estimate_tokens
from latewood.models.client import LlmClient, Reply
from latewood.models.llm import Completion
from latewood.models.prompting import Prompts, split_examples
from latewood.tuning.prompts.metering import Metered
from latewood.tuning.prompts.trials import Answer
from latewood.tuning.prompts.versions import TUNED

_SHOWN = 4  # messages of the evidence
_ROOM, _ROOM_TO_REASON = 256, 4096  # tokens


class Diagnosis(BaseModel):
    why: str
    blame: Literal["extract", "profile", "neither"]
    advice: str


class Rewrite(BaseModel):
    prompt: str


class Critic:
    """Each step raises ModelError if the reply is of no use.

    Replies get little room, since a small model may ramble until it runs out. One that is seen to reason gets more.
    """

    def __init__(self, llm: Metered, prompts: Prompts) -> None:
        self._meter, self._prompts = llm.meter, prompts
        self._client = LlmClient(llm, prompts, 1, self._watch, threading.Event())
        self._reasons = False

    def diagnose(self, wrong: Answer, texts: Mapping[str, str]) -> Diagnosis:
        question = wrong.case.question
        said = [str(m.get("content")) for m in wrong.conversation.messages if m["id"] in question.evidence]
        case = {
            "prompts": {name: split_examples(texts[name])[0] for name in TUNED},
            "said": [clipped(text, 150) for text in said[:_SHOWN]],
            "facts": wrong.facts[: 3 * _SHOWN],
            "profile": clipped(wrong.profile, 300),
            "recalled": wrong.context,
            "question": clipped(question.text, 200),
            "right_answer": question.answer and clipped(question.answer, 200),
            "reply": clipped(wrong.reply, 150),
        }
        return self._ask("diagnose", case, Diagnosis, [wrong], _ROOM)

    def rewrite(self, text: str, advised: Sequence[tuple[Answer, Diagnosis]], failures: Sequence[str]) -> str:
        """Only the instructions are rewritten, and from the advice alone: examples are where answers would leak to."""
        instructions, examples = split_examples(text)
        advice = [clipped(diagnosis.advice, 150) for _, diagnosis in advised]
        case = {"prompt": instructions, "advice": advice, "earlier_rewrites_failed_because": failures}
        reply = self._ask(
            "rewrite", case, Rewrite, [wrong for wrong, _ in advised], estimate_tokens(instructions) + _ROOM
        )
        # As it will be read back from its file.
        return ("\n".join(storable(reply.prompt).replace("\ufeff", "").splitlines()).strip() + examples).strip()

    def _ask(self, name: str, case: object, shape: type[Reply], about: Sequence[Answer], room: int) -> Reply:
        self._meter.turn_to(sorted({wrong.conversation.user for wrong in about}))
        # As JSON, so that a message cannot pose as a prompt or as the right answer.
        text, reasoned = json.dumps(case, ensure_ascii=False), self._reasons
        try:
            most = room + _ROOM_TO_REASON * reasoned
            return self._client.ask("", self._prompts.system(name), text, shape, max_tokens=most)
        except ModelError:
            if reasoned == self._reasons:
                raise
            return self._ask(name, case, shape, about, room)

    def _watch(self, _user: str, reply: Completion) -> None:
        """Reasoning is left out of a reply's text, so it shows as tokens that the text does not account for."""
        self._reasons |= reply.completion_tokens > estimate_tokens(reply.text) + _ROOM // 4
