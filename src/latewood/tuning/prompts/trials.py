"""Builds a scratch memory with some prompts, and marks the answers that it gives."""

import statistics
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from latewood.engine import EmbedderChoice
from latewood.errors import ModelError
from latewood.evaluation.answering import Grader
from latewood.evaluation.scoring import token_f1
from latewood.memory import Memory
from latewood.services import engine_of
from latewood.settings import Settings
from latewood.tuning.prompts.material import Case, Conversation
from latewood.tuning.prompts.metering import Halt, Metered


@dataclass(frozen=True, slots=True)
class Answer:
    """A reply with its mark from 0 to 1, and what the memory held: the facts from the evidence, and the profile."""

    conversation: Conversation
    case: Case
    context: str
    facts: Sequence[str]
    profile: str
    reply: str
    mark: float


@dataclass(frozen=True, slots=True)
class Trial:
    answers: Sequence[Answer]
    failed_jobs: int

    @property
    def score(self) -> float:
        return round(statistics.fmean(answer.mark for answer in self.answers), 4)


@dataclass(slots=True)
class TrialRunner:
    """`problems` gathers the reasons of the jobs and calls that failed."""

    llm: Metered
    grader: Grader
    embedder: EmbedderChoice
    settings: Settings
    budget: int
    scratch: Path
    problems: dict[str, None] = field(default_factory=dict)

    def run(self, prompts: Mapping[str, str], conversations: Sequence[Conversation]) -> Trial:
        answers, failed = list[Answer](), 0
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            for name, text in prompts.items():
                Path(folder, f"{name}.txt").write_text(text, encoding="utf-8")
            store, settings = Path(folder, "memory.db"), replace(self.settings, prompts=folder)
            with Memory(store, llm=self.llm, embedder=self.embedder, settings=settings, background=False) as memory:
                for number, conversation in enumerate(conversations):
                    self.llm.meter.turn_to([conversation.user])
                    failed += self._build(memory, str(number), conversation)
                    answers += self._ask(memory, str(number), conversation)
        return Trial(answers, failed)

    def _build(self, memory: Memory, user: str, conversation: Conversation) -> int:
        memory.set_user(user, name=conversation.name, timezone=conversation.timezone)
        memory.add(conversation.messages, user=user)
        built = memory.consolidate(user=user, at=conversation.cases[-1].at)
        self.problems |= dict.fromkeys(built.problems)
        return built.failed

    def _ask(self, memory: Memory, user: str, conversation: Conversation) -> Iterator[Answer]:
        for case in conversation.cases:
            context = memory.recall(case.question.text, user=user, budget=self.budget, at=case.at).text
            # A recall by words alone would be held against the prompt, or for it.
            if (vectorizer := engine_of(memory).vectorizer) and vectorizer.problem:
                raise Halt(f"Tuning cannot go on. {vectorizer.problem}")
            known = memory.facts(user=user, at=case.at, history=True)
            facts = [fact.text for fact in known if not set(fact.sources).isdisjoint(case.question.evidence)]
            profile = memory.profile(user=user, at=case.at).text
            yield Answer(conversation, case, context, facts, profile, *self._marked(case, context))

    def _marked(self, case: Case, context: str) -> tuple[str, float]:
        """Every question gets a mark, so that two prompts are always compared on the same ones."""
        try:
            reply = self.grader.answer(case.question, context, case.at)
        except ModelError as error:
            self.problems[f"An answer failed, and was marked 0. {error}"] = None
            return "", 0
        if (overlap := token_f1(case.question.answer or "", reply)) == 1:
            return reply, 1
        try:
            return reply, self.grader.judge(case.question, reply).correctness
        except ModelError as error:
            self.problems[f"A judgement failed, so word overlap stood in for it. {error}"] = None
            return reply, overlap
