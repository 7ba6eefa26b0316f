"""The textual gradient: a model says why an answer went wrong and which prompt is to blame, and rewrites that."""

import json
import threading
from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import BaseModel

from latewood.arguments import storable
from latewood.language.sentences import clipped
from latewood.models.asking import Asker, Reply
from latewood.models.prompting import Prompts, split_examples
from latewood.tuning.prompts.metering import Metered
from latewood.tuning.prompts.trials import Answer
from latewood.tuning.prompts.versions import TUNED

_SHOWN = 4  # messages of the evidence


class Diagnosis(BaseModel):
    why: str
    blame: Literal["extract", "profile", "neither"]
    advice: str


class Rewrite(BaseModel):
    prompt: str


class Critic:
    """Each step makes one call, and raises ModelError if the reply is of no use."""

    def __init__(self, llm: Metered, prompts: Prompts) -> None:
        self._meter, self._prompts = llm.meter, prompts
        self._asker = Asker(llm, prompts, 1, lambda _user, _reply: None, threading.Event())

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
        return self._ask("diagnose", case, Diagnosis, [wrong], 1024)

    def rewrite(self, text: str, advised: Sequence[tuple[Answer, Diagnosis]], failures: Sequence[str]) -> str:
        """Only the instructions are rewritten, and from the advice alone: examples are where answers would leak to."""
        instructions, examples = split_examples(text)
        advice = [clipped(diagnosis.advice, 150) for _, diagnosis in advised]
        case = {"prompt": instructions, "advice": advice, "earlier_rewrites_failed_because": failures}
        reply = self._ask("rewrite", case, Rewrite, [wrong for wrong, _ in advised], 2048)
        # As it will be read back from its file.
        return ("\n".join(storable(reply.prompt).replace("\ufeff", "").splitlines()).strip() + examples).strip()

    def _ask(self, name: str, case: object, shape: type[Reply], about: Sequence[Answer], room: int) -> Reply:
        self._meter.turn_to(sorted({wrong.conversation.user for wrong in about}))
        # As JSON, so that a message cannot pose as a prompt or as the right answer.
        return self._asker.ask(
            "", self._prompts.system(name), json.dumps(case, ensure_ascii=False), shape, max_tokens=room
        )
