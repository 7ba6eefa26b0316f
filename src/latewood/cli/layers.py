"""Commands on what was made of the messages: facts, retract, profile and timeline."""

import calendar
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

import click
from rich.console import Console, Group
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from latewood.cli.groups import latewood
from latewood.cli.maintenance import caught_up
from latewood.cli.options import Options, with_options
from latewood.cli.terminal import counted, plain, show_json, show_json_array
from latewood.errors import InputError
from latewood.records import Fact, Level, Profile, Summary

_LEVELS: tuple[Level, ...] = ("month", "week", "day", "session")
_SOURCES_SHOWN = 3
_MOODS_SHOWN = 7

_as_of = click.option("--at", metavar="TIME", help="As known at this time: nothing said later shows.")


@latewood.command()
@click.option("--subject", metavar="NAME", help="Only about this person.")
@_as_of
@click.option("--true-at", metavar="TIME", help="What held at this time, even if it was told later.")
@click.option("--history", is_flag=True, help="Also the facts that no longer hold.")
@with_options
def facts(options: Options, **scope: Any) -> None:
    """List the facts, with when each held and what says so.

    \b
    Examples:
      latewood facts
      latewood facts --history --subject Priya
      latewood facts --true-at 2024-01-01
    """
    with caught_up(options) as memory:
        found = memory.facts(user=options.user, **scope)
    if options.json:
        show_json_array(found)
    elif found:
        Console().print(_fact_table(found))
    else:
        click.echo(f"No facts found for the user {options.user!r}.", err=True)


def _fact_table(found: Sequence[Fact]) -> Table:
    table = Table(box=None, pad_edge=False)
    # An id that is broken over lines cannot be pasted into `forget` or `pin`.
    table.add_column("Id", no_wrap=True)
    table.add_column("Fact", overflow="fold")
    table.add_column("Valid", no_wrap=True)
    table.add_column("Sources", overflow="fold", min_width=16)
    for fact in found:
        valid = f"from  {fact.valid_from:%Y-%m-%d}"
        if fact.valid_until:
            valid += f"\nuntil {fact.valid_until:%Y-%m-%d}"
        text = plain(fact.text, "dim" if fact.valid_until else "")
        if fact.strength is None:
            text.append(" (pinned)", "yellow")
        if fact.replaced_by:
            text.append(f" Replaced by {', '.join(fact.replaced_by)}.")
        sources = [plain(source) for source in fact.sources[-_SOURCES_SHOWN:]]
        if more := len(fact.sources) - len(sources):
            sources.append(Text(f"and {more:,} more"))
        table.add_row(plain(fact.id, "cyan"), text, valid, Text("\n", "dim").join(sources))
    return table


@latewood.command()
@click.argument("ids", nargs=-1, required=True)
@with_options
def retract(options: Options, ids: tuple[str, ...]) -> None:
    """Take away the facts IDS, which were misread or never true.

    Their messages stay. For a fact that has changed, use `add --replaces`.

    \b
    Examples:
      latewood retract 8c41d07be2f9
    """
    with caught_up(options) as memory:
        found = memory.retract(user=options.user, facts=ids)
    if unknown := [id_ for id_ in ids if id_ not in found]:
        done = f" Retracted {counted(len(found), 'other')}." * bool(found)
        raise InputError(
            f"The user {options.user!r} has no fact {unknown[0]!r:.40}. `latewood facts` lists them.{done}"
        )
    options.report(found, f"Retracted {counted(len(found), 'fact')}.")


@latewood.command()
@click.option("--subject", metavar="NAME", help="Someone the user mentions; else the user.")
@_as_of
@with_options
def profile(options: Options, **scope: Any) -> None:
    """Show who the user is, or someone they mention.

    \b
    Examples:
      latewood profile
      latewood profile --subject Priya --at 2024-06-01
    """
    with caught_up(options) as memory:
        found = memory.profile(user=options.user, **scope)
    if options.json:
        show_json(found)
    elif sections := [(heading, lines) for heading, lines in _sections(found) if lines]:
        table = Table.grid(padding=(0, 2))
        table.add_column(style="cyan", no_wrap=True)
        table.add_column(overflow="fold")
        for heading, lines in sections:
            table.add_row(plain(heading), Text("\n").join(map(plain, lines)))
        title = Text.assemble(plain(found.subject, "bold"), (f", as of {found.at:%Y-%m-%d}\n", "dim"))
        Console().print(Group(title, table))
    else:
        click.echo(f"Nothing is known of {scope['subject'] or options.user!r}.", err=True)


def _sections(found: Profile) -> Iterator[tuple[str, list[str]]]:
    written: dict[str, list[str]] = defaultdict(list)
    for line in found.lines:
        # Patterns have a section of their own below, which also gives the evidence.
        if not (line.section == "mood" and any(line.sources == pattern.sources for pattern in found.patterns)):
            written[line.section.capitalize()].append(line.text)
    yield from written.items()
    yield "Recent mood", [f"{m.day:%Y-%m-%d %a} {m.valence:+.1f} {m.feeling}" for m in found.mood[-_MOODS_SHOWN:]]
    patterns = [
        f"Often {p.feeling} on {calendar.day_name[p.weekday]}s ({counted(p.weeks, 'week')})." for p in found.patterns
    ]
    yield "Patterns", patterns
    yield "Follow-ups", [plan.text for plan in found.follow_ups]
    yield "People", [", ".join(found.people)] if found.people else []


@latewood.command()
@click.option("--level", type=click.Choice(_LEVELS), default="day", show_default=True, help="How deep to go.")
@click.option("--since", metavar="TIME", help="From this time on.")
@click.option("--until", metavar="TIME", help="Before this time.")
@_as_of
@with_options
def timeline(options: Options, level: Level, **scope: Any) -> None:
    """Show the history as a tree of months, weeks, days and sessions.

    \b
    Examples:
      latewood timeline --level month
      latewood timeline --level session --since 2024-03-01 --until 2024-04-01
    """
    depth = _LEVELS.index(level)
    with caught_up(options) as memory:
        nodes = [node for each in _LEVELS for node in memory.timeline(user=options.user, level=each, **scope)]
    # A finer node stands in for a parent that has not closed, or the latest days would be missing.
    ids = {node.id for node in nodes}
    nodes = [node for node in nodes if _LEVELS.index(node.level) <= depth or node.parent not in ids]
    nodes.sort(key=lambda node: (node.start, _LEVELS.index(node.level)))
    if options.json:
        show_json_array(nodes)
    elif nodes:
        Console().print(Group(*_trees(nodes)))
    else:
        click.echo(f"No summaries found for the user {options.user!r}. A session gets one once it has ended.", err=True)


def _trees(nodes: Sequence[Summary]) -> list[Tree]:
    """Only the leaves show their text, since a parent's repeats its children's."""
    parents = {node.parent for node in nodes}
    trees = {}
    for node in nodes:
        lines = [] if node.id in parents else node.text.splitlines()
        trees[node.id] = Tree(Text("\n", overflow="fold").join([_heading(node), *map(plain, lines)]), guide_style="dim")
    roots = []
    for node in nodes:
        if node.parent in trees:
            trees[node.parent].children.append(trees[node.id])
        else:
            roots.append(trees[node.id])
    return roots


def _heading(node: Summary) -> Text:
    if node.level == "month":
        return Text(f"{node.start:%B %Y}", "bold")
    if node.level == "week":
        # Half a day back is the last day even if the clocks changed.
        return Text(f"Week {node.start:%Y-%m-%d} to {node.end - timedelta(hours=12):%Y-%m-%d}", "blue")
    if node.level == "day":
        return Text(f"{node.start:%Y-%m-%d %a}", "cyan")
    return Text(f"Session {node.start:%Y-%m-%d %H:%M}", "green")
