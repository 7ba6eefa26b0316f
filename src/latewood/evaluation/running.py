"""Puts a history into a scratch memory, and asks its questions under each preset."""

import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from latewood.errors import ModelError
from latewood.evaluation.answering import Grader, OutOfOrder
from latewood.evaluation.histories import History, Question
from latewood.evaluation.rows import KeptRows, Row, digest
from latewood.evaluation.scoring import answer_coverage, evidence_recall, token_f1, truth
from latewood.memory import Memory

log = logging.getLogger("latewood")


@dataclass(slots=True)
class Run:
    """`identity` must differ whenever the memory would recall differently. `problems` gathers its failed jobs'."""

    memory: Memory
    presets: Sequence[str] = ("latewood",)
    budget: int = 512
    grader: Grader | None = None
    kept: KeptRows | None = None
    identity: str = ""
    warm_up: bool = True
    problems: list[str] = field(default_factory=list)
    min_relevance: float | None = None

    def rows(self, history: History) -> Iterator[Row]:
        # Named by content, so that an edited history never meets its old self in a kept store.
        user = digest(history.user, history.asked_at, history.messages)
        self.memory.add(history.messages, user=user)
        built = self.memory.consolidate(user=user, at=history.asked_at, retry=True)
        for problem in built.problems:
            if problem not in self.problems:
                self.problems.append(problem)
                log.warning(problem)
        examined_by = self.grader and self.grader.identity
        shared = digest(self.identity, self.budget, self.min_relevance, examined_by, user, built.failed, built.problems)
        texts = {message.id: message.content for message in self.memory.messages(user=user)}
        for preset in self.presets:
            cold = self.warm_up
            for number, question in enumerate(history.questions):
                key = digest(shared, preset, number, question)
                if not (row := self.kept.get(key) if self.kept else None):
                    if cold:
                        # The first recall loads the index and the model, which a running assistant did long before.
                        self.memory.recall("Where did we go?", user=user, at=history.asked_at, preset=preset)
                        cold = False
                    row = self._recall(history, user, preset, question, texts)
                if self.grader:
                    row = examine(self.grader, history, question, row)
                if self.kept:
                    self.kept.put(key, row)
                yield row

    def _recall(self, history: History, user: str, preset: str, question: Question, texts: dict[str, str]) -> Row:
        started = time.perf_counter()
        found = self.memory.recall(
            question.text,
            user=user,
            budget=self.budget,
            at=history.asked_at,
            preset=preset,
            min_relevance=self.min_relevance,
        )
        milliseconds = (time.perf_counter() - started) * 1000
        evidence = {id_: texts[id_] for id_ in question.evidence}
        cited = {source for item in found.items for source in item.sources}
        row = Row(
            user=history.user,
            preset=preset,
            question=question.text,
            kind=question.kind,
            answer=question.answer,
            evidence=question.evidence,
            context=found.text,
            tokens=found.tokens,
            milliseconds=round(milliseconds, 3),
            evidence_recall=evidence_recall(evidence, cited, found.text) if evidence else None,
            answer_coverage=answer_coverage(question.answer or "", found.text),
        )
        figures: dict[str, Any] = truth(question, found.items)
        return replace(row, **figures)


def can_be_judged(question: Question) -> bool:
    return question.abstain or question.answer is not None


def examine(grader: Grader, history: History, question: Question, row: Row) -> Row:
    """The row with whichever of its reply and marks it lacks. Only a model that cannot be used at all raises."""
    if row.correctness is not None or not can_be_judged(question):
        return row
    try:
        if (reply := row.reply) is None:
            reply = grader.answer(question, row.context, history.asked_at)
            row = replace(row, reply=reply, f1=token_f1(question.answer, reply) if question.answer else None)
        verdict = grader.judge(question, reply)
    except OutOfOrder:
        raise
    except ModelError as error:
        log.warning(str(error))
        return replace(row, problem=str(error))
    return replace(row, **verdict.model_dump(), problem=None)
