"""The command that scores recall, and with an LLM answers, on a benchmark's file."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from latewood.cli.groups import latewood
from latewood.cli.options import COUNT, Options, with_model_options
from latewood.cli.terminal import counted, progress_bar, say, show_json, show_table
from latewood.settings import LAYERS, PRESETS

if TYPE_CHECKING:
    from latewood.evaluation.histories import History
    from latewood.evaluation.report import Result
    from latewood.evaluation.running import Run


@latewood.command("eval")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--budget", type=COUNT, default=512, show_default=True, metavar="TOKENS", help="The most to recall.")
@click.option("--min-relevance", type=click.FloatRange(0, 1), metavar="0..1", help="The cut-off. 0 fills the budget.")
@click.option("--preset", "presets", type=click.Choice([*PRESETS, "all"]), multiple=True, help="Repeatable.")
@click.option("--without", type=click.Choice(LAYERS), multiple=True, help="Leave this layer out. Repeatable.")
@click.option("--judge", metavar="MODEL", help="Another model of the same server to mark the answers.")
@click.option("--limit", type=COUNT, metavar="N", help="Only the first N questions.")
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Keep the work here, and resume it.")
@click.option("--rows", type=click.Path(dir_okay=False, path_type=Path), help="Write each result here, as JSON Lines.")
@with_model_options
def evaluate(
    options: Options,
    file: Path,
    budget: int,
    min_relevance: float | None,
    presets: Sequence[str],
    without: Sequence[str],
    judge: str | None,
    limit: int | None,
    keep: Path | None,
    rows: Path | None,
) -> None:
    """Score recall on a suite, or on LoCoMo's or LongMemEval's own FILE.

    With an LLM, the questions are also answered and judged. Your own store is never opened.

    \b
    Examples:
      latewood eval locomo10.json --preset all --keep runs
      latewood eval suite.jsonl.gz --budget 256 --without facts --rows rows.jsonl
      latewood eval longmemeval_s.json --limit 20 --llm gpt-4o-mini --judge gpt-4o
    """
    if judge or options.llm_judges:
        options.need_llm("--judge" if judge else "--llm-planner or --llm-gate")
    if not file.is_file():
        raise click.UsageError("FILE is read twice, so it cannot be a pipe.")
    if rows and rows.exists() and rows.samefile(file):
        raise click.UsageError("--rows would overwrite FILE.")

    from latewood.evaluation.histories import read_histories
    from latewood.evaluation.report import summarise

    presets = PRESETS if "all" in presets else list(dict.fromkeys(presets or PRESETS[:1]))
    without = sorted(set(without))
    total, done = _survey(options, read_histories(file, limit), len(presets)), []
    with ExitStack() as stack:
        run = stack.enter_context(_start(options, presets, without, budget, judge, keep))
        run.min_relevance = min_relevance
        out = stack.enter_context(rows.open("w", encoding="utf-8", errors="backslashreplace")) if rows else None
        progress = stack.enter_context(progress_bar("Evaluating"))
        for history in read_histories(file, limit):
            for row in run.rows(history):
                if out:
                    print(json.dumps(asdict(row), ensure_ascii=False), file=out, flush=True)
                done.append(replace(row, context=""))
                progress(len(done), total)
    results = summarise(done)
    if options.json:
        show_json({"budget": budget, "without": without, "results": results, "problems": run.problems})
    else:
        say(f"Budget: {counted(budget, 'token')}.{' Without: ' + ', '.join(without) + '.' if without else ''}")
        _show(results, answered=options.has_llm)
    if run.problems:
        raise click.ClickException("Some of the memory could not be built, so these figures may be too low.")


def _survey(options: Options, histories: Iterable["History"], presets: int) -> int:
    """Checks the whole file before any long work, says what lies ahead, and returns the number of recalls."""
    from latewood.evaluation.running import can_be_judged

    messages = questions = judged = 0
    for history in histories:
        messages += len(history.messages)
        questions += len(history.questions)
        judged += sum(map(can_be_judged, history.questions))
    size = f"{counted(questions, 'question')} on {counted(messages, 'message')}, under {counted(presets, 'preset')}."
    click.echo(size, err=True)
    if options.has_llm:
        calls = counted(presets * (2 * judged + (options.llm_planner + options.llm_gate) * questions), "LLM call")
        click.echo(f"The questions take up to {calls}, besides retries and those that build the memory.", err=True)
    return questions * presets


@contextmanager
def _start(
    options: Options, presets: Sequence[str], without: Sequence[str], budget: int, judge: str | None, keep: Path | None
) -> Iterator["Run"]:
    from latewood.evaluation.answering import PROMPTS, Grader
    from latewood.evaluation.rows import KeptRows, code_digest, digest
    from latewood.evaluation.running import Run
    from latewood.models.prompting import Prompts, read_folder

    grader, writer = None, None
    if options.has_llm:
        prompts = Prompts(read_folder(Path(options.prompts).expanduser()) if options.prompts else {})
        grader = Grader(options.model(), options.model(judge), prompts)
        building = {name: text for name, text in prompts.texts.items() if name not in PROMPTS}
        writer = (options.llm, options.llm_url, options.instructions, building)
    built_by = digest(code_digest(), options.embedder, options.embedder_url, writer)
    kept = KeptRows(keep / "rows") if keep else None
    with tempfile.TemporaryDirectory(prefix="latewood-") as scratch:
        store = (keep or Path(scratch)).resolve() / f"{built_by}.db"
        with replace(options, store=str(store)).open(create=True, llm=True, without=without) as memory:
            identity = digest(built_by, without, options.llm_planner, options.llm_gate)
            yield Run(memory, presets, budget, grader, kept, identity, warm_up=not options.llm_judges)


def _show(results: Sequence["Result"], *, answered: bool) -> None:
    def table(columns: dict[str, tuple[str, int]]) -> None:
        click.echo()
        lines = ([r.preset, *(_number(getattr(r.overall, n), p) for n, p in columns.values())] for r in results)
        show_table(("Preset", *columns), lines)

    recall = {"Questions": ("questions", 0), "Evidence": ("evidence_recall", 3), "Coverage": ("answer_coverage", 3)}
    table(recall | {"Tokens": ("tokens", 0), "p50 ms": ("p50_ms", 1), "p95 ms": ("p95_ms", 1)})
    if any(
        one is not None for one in (results[0].overall.current, results[0].overall.change, results[0].overall.silence)
    ):
        truth = {"Current": ("current", 3), "Latest": ("latest", 3), "Change": ("change", 3), "Silence": ("silence", 3)}
        table(truth | {"Wrongly silent": ("wrong_silence", 3)})
    if answered:
        marks = {"F1": ("f1", 3), "Correct": ("correctness", 3), "Coherent": ("coherence", 3), "Judged": ("judged", 0)}
        table(marks | {"No answer": ("failed_answers", 0), "No judgement": ("failed_judgements", 0)})
    click.echo()
    kinds = (
        [kind, figures.with_evidence, *(_number(result.kinds[kind].evidence_recall, 3) for result in results)]
        for kind, figures in results[0].kinds.items()
    )
    show_table(("Evidence by kind", "Scored", *(result.preset for result in results)), kinds)


def _number(value: float | None, places: int) -> str:
    return "-" if value is None else f"{value:,.{places}f}"
