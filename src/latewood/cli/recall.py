"""The commands that ask the memory a question, and say whether it answered rightly."""

from typing import Any

import click

from latewood.cli.groups import latewood
from latewood.cli.maintenance import caught_up
from latewood.cli.options import Options, pairs_option, with_options
from latewood.cli.terminal import counted, read_stdin, say, show_json, show_table
from latewood.records import Item, Recollection
from latewood.settings import PRESETS

_SIGNALS_SHOWN = 4


@latewood.command()
@click.argument("question", nargs=-1)
@click.option("--budget", type=int, default=512, show_default=True, metavar="TOKENS", help="The most to return.")
@click.option("--min-relevance", type=float, metavar="0..1", help="Leave out less likely lines. 0 fills the budget.")
@click.option("--at", metavar="TIME", help="Ask as of this time: nothing said later shows.")
@click.option("--since", metavar="TIME", help="Only what was said from this time on.")
@click.option("--until", metavar="TIME", help="Only what was said before this time.")
@pairs_option("--where", "Only messages with this metadata.")
@click.option("--preset", type=click.Choice(PRESETS), help="Recall in the way of one of the papers.")
@click.option("--reinforce", is_flag=True, help="Count this as a use, so that the best hits fade more slowly.")
@click.option("--explain", is_flag=True, help="Also show the plan, and each line's figures, signals and sources.")
@click.option("--prompt", is_flag=True, help="Wrap the text in the block that goes into a model's prompt.")
@with_options
def recall(options: Options, question: tuple[str, ...], explain: bool, prompt: bool, **limits: Any) -> None:
    """Print what answers QUESTION, dated and within a budget.

    \b
    Examples:
      latewood recall "Where do I live?"
      latewood recall "Where do I live?" --at 2024-01-01 --explain
      latewood recall "What can't I eat?" --where topic=health --budget 100 --prompt
    """
    query = read_stdin("the question") if question in ((), ("-",)) else " ".join(question)
    if options.llm_judges:
        options.need_llm("--llm-planner or --llm-gate")
    with caught_up(options, llm=options.llm_judges) as memory:
        found = memory.recall(query, user=options.user, **limits)
    if options.json:
        show_json(found)
    elif not found.text:
        click.echo(f"Nothing recalled for the user {options.user!r}.", err=True)
        if explain:
            click.echo(f"Plan: {found.plan.kind}.", err=True)
    else:
        click.echo(found.prompt if prompt else found.text)
        if explain:
            _explain(found)


def _explain(found: Recollection) -> None:
    click.echo()
    say(f"Plan: {found.plan.kind}. {counted(len(found.items), 'line')}, {counted(found.tokens, 'token')}.")
    for label, named in (("People", found.plan.people), ("Dates", found.plan.dates)):
        if named:
            say(f"{label} in the question: {', '.join(named)}")
    rows = ((f"{i.score:.2f}", f"{i.relevance:.2f}", i.text, _signals(i), " ".join(i.sources)) for i in found.items)
    show_table(("Score", "Relevance", "Line", "Strongest signals", "Sources"), rows)


def _signals(item: Item) -> str:
    shares = (signal for signal in item.signals.items() if signal[0] != "base")
    strongest = sorted(shares, key=lambda signal: -abs(signal[1]))[:_SIGNALS_SHOWN]
    return ", ".join(f"{name} {share:+.2f}" for name, share in strongest if share)


@latewood.command()
@click.argument("question", nargs=-1)
@click.option("--right/--wrong", default=None, help="How QUESTION was answered.")
@click.option("--answer", metavar="TEXT", help="The right answer. Tuning needs it.")
@click.option("--source", "sources", multiple=True, metavar="ID", help="A message that holds the answer. Repeatable.")
@click.option("--at", metavar="TIME", help="When it was asked; now if not given.")
@with_options
def feedback(options: Options, question: tuple[str, ...], right: bool | None, **details: Any) -> None:
    """Record that QUESTION was answered rightly or wrongly, or with no QUESTION list the feedback.

    `latewood tune prompts` learns from it, and `latewood forget ID` erases it.

    \b
    Examples:
      latewood feedback "Where do I live?" --wrong --answer Lisbon
      latewood feedback
    """
    if (question or right is not None or any(details.values())) and (not question or right is None):
        raise click.UsageError("Give a QUESTION with --right or --wrong, or nothing to list the feedback.")
    with options.open() as memory:
        if right is not None:
            given = memory.add_feedback(" ".join(question), user=options.user, right=right, **details)
            advice = "" if right or given.answer else " Tuning cannot use it without --answer."
            options.report(given, f"Recorded {given.id}.{advice}")
            return
        found = memory.feedback(user=options.user)
    if options.json:
        show_json(found)
    elif found:
        rows = ((f.id, f.at.date(), "right" if f.right else "wrong", f.question, f.answer or "") for f in found)
        show_table(("Id", "Asked", "Verdict", "Question", "Right answer"), rows)
    else:
        click.echo(f"The user {options.user!r} has given no feedback.", err=True)
