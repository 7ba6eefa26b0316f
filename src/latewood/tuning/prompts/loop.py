"""The rounds of a run: find wrong answers, rewrite the prompt to blame, and keep it only if it wins unseen."""

import difflib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from latewood.errors import ModelError
from latewood.models.prompting import packaged, read_folder
from latewood.tuning.prompts.checks import flaw, leak
from latewood.tuning.prompts.critic import Critic, Diagnosis
from latewood.tuning.prompts.material import Split
from latewood.tuning.prompts.metering import Halt
from latewood.tuning.prompts.trials import Answer, Trial, TrialRunner
from latewood.tuning.prompts.versions import PromptFolder

_BATCH = 4  # wrong answers to a round


@dataclass(frozen=True, slots=True)
class Round:
    """`training` and `before` score the prompts in use, and `after` the rewrite. The last two are on the unseen part.

    A rewrite that is refused for what it quotes has no `diff`, which would carry the quotation into a log.
    """

    training: float
    before: float
    outcome: Literal["accepted", "rejected", "refused", "no rewrite"] = "no rewrite"
    reason: str = ""
    prompt: str | None = None
    diff: str = ""
    after: float | None = None
    version: int | None = None


@dataclass(slots=True)
class Report:
    """`before` and `after` score, on the unseen part, the prompts in use when the run began and when it ended."""

    ended: Literal["finished", "cap", "failed"] = "finished"
    reason: str = "All rounds are done."
    before: float | None = None
    after: float | None = None
    rounds: list[Round] = field(default_factory=list)
    calls: int = 0
    cached: int = 0
    problems: list[str] = field(default_factory=list)


class Tuner:
    def __init__(
        self, split: Split, runner: TrialRunner, critic: Critic, folder: PromptFolder, least_gain: float
    ) -> None:
        self._split, self._runner, self._critic, self._folder = split, runner, critic, folder
        self._least_gain = least_gain
        self._texts = packaged() | read_folder(folder.path)

    def run(self, rounds: int, show: Callable[[Round], None]) -> Report:
        report, meter = Report(), self._runner.llm.meter
        try:
            for done in self._rounds(rounds, report):
                report.rounds.append(done)
                show(done)
            meter.cache.tidy()
        except Halt as halt:
            report.ended = "failed" if halt.problem else "cap"
            report.reason = halt.problem or "The cap on calls is reached. The same command goes on from here."
        return replace(report, calls=meter.calls, cached=meter.cached, problems=list(self._runner.problems))

    def _rounds(self, rounds: int, report: Report) -> Iterator[Round]:
        """All follows from the prompts in use and the replies, so a run that starts again retraces this one."""
        unseen = self._runner.run(self._texts, self._split.unseen)
        if not any(answer.reply for answer in unseen.answers):
            raise Halt("The LLM answered no question, so there is nothing to compare.")
        report.before = report.after = unseen.score
        training, failures = None, list[str]()
        for _ in range(rounds):
            if unseen.score == 1:
                report.reason = "Every unseen question is answered rightly, so no rewrite could gain."
                return
            training = training or self._runner.run(self._texts, self._split.training)
            if not (wrong := [answer for answer in training.answers if answer.mark < 1]):
                report.reason = "Every training question is answered rightly, so there is nothing to learn from."
                return
            done, better = self._round(Round(training.score, unseen.score), wrong, failures, unseen)
            if better:
                unseen, training, failures, report.after = better, None, [], better.score
            else:
                failures.append(done.reason)
            yield done

    def _round(
        self, done: Round, wrong: list[Answer], failures: list[str], unseen: Trial
    ) -> tuple[Round, Trial | None]:
        # Spread over the conversations, and other ones after each failure.
        batches = -(-len(wrong) // _BATCH)
        if not (blamed := self._blame(wrong[len(failures) % batches :: batches])):
            return replace(done, reason="the critic named no prompt to blame"), None
        name = max(blamed, key=lambda name: len(blamed[name]))
        done, old = replace(done, prompt=name), self._texts[name]
        try:
            new = self._critic.rewrite(old, blamed[name], failures)
        except ModelError as error:
            self._runner.problems[f"A rewrite failed. {error}"] = None
            return replace(done, reason="the critic's reply could not be read"), None
        if reason := leak(old, new, self._split.training):
            return replace(done, outcome="refused", reason=reason), None
        lines = difflib.unified_diff(old.splitlines(), new.splitlines(), "in use", "rewrite", n=1, lineterm="")
        return self._try(replace(done, diff="\n".join(lines)), name, new, unseen)

    def _blame(self, wrong: list[Answer]) -> dict[str, list[tuple[Answer, Diagnosis]]]:
        blamed: dict[str, list[tuple[Answer, Diagnosis]]] = defaultdict(list)
        for answer in wrong:
            try:
                diagnosis = self._critic.diagnose(answer, self._texts)
            except ModelError as error:
                self._runner.problems[f"A diagnosis failed. {error}"] = None
            else:
                if diagnosis.blame != "neither":
                    blamed[diagnosis.blame].append((answer, diagnosis))
        return blamed

    def _try(self, done: Round, name: str, new: str, unseen: Trial) -> tuple[Round, Trial | None]:
        if reason := flaw(name, self._texts[name], new):
            return replace(done, outcome="refused", reason=reason), None
        # Or the next night's run would undo a rollback.
        if self._folder.find(self._folder.current() | {name: new}):
            return replace(done, outcome="refused", reason="it is a version that was taken out of use"), None
        trial = self._runner.run(self._texts | {name: new}, self._split.unseen)
        done, gain = replace(done, after=trial.score), round(trial.score - unseen.score, 4)
        if trial.failed_jobs > unseen.failed_jobs:
            return replace(done, outcome="refused", reason="more of its replies break the reply schema or fail"), None
        if gain <= 0 or gain < self._least_gain:
            return replace(done, outcome="rejected", reason="it does not gain enough on the unseen questions"), None
        scores = f"Tuned {name}: {unseen.score:.3f} to {trial.score:.3f} on {len(trial.answers)} unseen questions."
        version = self._folder.add(self._folder.current() | {name: new}, scores)
        self._texts[name] = new
        return replace(
            done, outcome="accepted", reason="it gains on the unseen questions", version=version.number
        ), trial
