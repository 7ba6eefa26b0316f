"""The figures of many questions together."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from latewood.evaluation.rows import Row


@dataclass(frozen=True, slots=True)
class Figures:
    """Each mean is over the rows that have the figure, and None if there are none."""

    questions: int
    with_evidence: int
    evidence_recall: float | None
    answer_coverage: float | None
    tokens: float | None
    p50_ms: float
    p95_ms: float
    f1: float | None
    correctness: float | None
    coherence: float | None
    judged: int
    failed_answers: int
    failed_judgements: int
    current: float | None
    latest: float | None
    change: float | None
    silence: float | None
    wrong_silence: float | None


@dataclass(frozen=True, slots=True)
class Result:
    preset: str
    overall: Figures
    kinds: dict[str, Figures]


def summarise(rows: Sequence[Row]) -> list[Result]:
    results = []
    for preset in dict.fromkeys(row.preset for row in rows):
        own = [row for row in rows if row.preset == preset]
        kinds = {kind: _figures([r for r in own if r.kind == kind]) for kind in sorted({row.kind for row in own})}
        results.append(Result(preset, _figures(own), kinds))
    return results


def _figures(rows: Sequence[Row]) -> Figures:
    times = sorted(row.milliseconds for row in rows)
    return Figures(
        questions=len(rows),
        with_evidence=sum(row.evidence_recall is not None for row in rows),
        evidence_recall=_mean(row.evidence_recall for row in rows),
        answer_coverage=_mean(row.answer_coverage for row in rows),
        tokens=_mean(row.tokens for row in rows),
        p50_ms=round(statistics.median(times), 3),
        p95_ms=times[math.ceil(0.95 * len(times)) - 1],
        f1=_mean(row.f1 for row in rows),
        correctness=_mean(row.correctness for row in rows),
        coherence=_mean(row.coherence for row in rows),
        judged=sum(row.correctness is not None for row in rows),
        failed_answers=sum(row.problem is not None and row.reply is None for row in rows),
        failed_judgements=sum(row.problem is not None and row.reply is not None for row in rows),
        current=_mean(row.current for row in rows),
        latest=_mean(row.latest for row in rows),
        change=_mean(row.change for row in rows),
        silence=_mean(row.silence for row in rows),
        wrong_silence=_mean(row.wrong_silence for row in rows),
    )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(statistics.fmean(known), 4) if known else None
