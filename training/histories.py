"""Reads the labelled histories that LABELS.md describes. Run it on files to check them."""

import re
import shlex
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from latewood.extraction.learned.heads import KINDS, MOODS, OPENINGS, WEIGHTS, Span

FOLDER = Path(__file__).parent / "histories"
FLAGS = [*WEIGHTS[1:], "constraint", "answer", "ends", *OPENINGS[1:]]
LINKS = ["replaces", "ends", "same", "near"]

_MESSAGE = re.compile(r"([UA])(?::(\S+))? (.*?)(?: ?~([a-z]{3,}))?")
_MARK = re.compile(r"</?q>|</?secret>|\{\{|\[\[|\]\](?!\])|<<|>>| ?\|(\d+ [^{}|]*)\}\}")


@dataclass
class Label:
    """One claim. Its spans are in its message's text, but for `about`, which also says how many messages back."""

    clause: Span = (0, 0)
    values: list[Span] = field(default_factory=list)
    subject: Span | None = None
    number: int = 0
    kind: str = ""
    flags: set[str] = field(default_factory=set)
    about: tuple[int, Span] | None = None
    links: dict[str, list[int]] = field(default_factory=dict)


@dataclass
class Turn:
    role: str
    text: str
    at: datetime
    name: str | None = None
    mood: str | None = None
    labels: list[Label] = field(default_factory=list)
    quoted: list[Span] = field(default_factory=list)
    secrets: list[Span] = field(default_factory=list)


@dataclass
class History:
    writer: str
    title: str
    turns: list[Turn] = field(default_factory=list)
    questions: list[tuple[int, str]] = field(default_factory=list)  # each with the claim that answers it


def load(part: str) -> list[History]:
    """The histories of "train", "focus", "changes", "former", "dev" or "test". No writer is in two of them."""
    return [history for file in sorted((FOLDER / part).glob("*/*.txt")) for history in read(file)]


def read(file: Path) -> list[History]:
    histories: list[History] = []
    at, faults = None, []
    for number, line in enumerate(file.read_text("utf-8").splitlines(), 1):
        try:
            if line.startswith("= "):
                histories.append(History(file.parent.name, line[2:]))
            elif line.startswith("@ "):
                at = datetime.fromisoformat(line[2:].strip())
            elif line.startswith("? ") and histories:
                _add_question(histories[-1], *line[2:].partition(" ")[::2])
            elif (message := _MESSAGE.fullmatch(line.rstrip())) and histories and at:
                _add_turn(histories[-1].turns, message, at)
            elif line.strip():
                raise ValueError("a line starts with '= ', then '@ ', and then 'U ', 'U:Name ', 'A ' or '? '")
        except ValueError as error:
            faults.append(f"{file}:{number}: {error}")
    if faults:
        raise ValueError("\n".join(faults))
    return histories


def _add_question(history: History, number: str, question: str) -> None:
    if number not in {str(label.number) for turn in history.turns for label in turn.labels} or not question:
        raise ValueError("a question follows '? ' and the number of the claim that answers it")
    history.questions.append((int(number), question))


def _add_turn(turns: list[Turn], message: re.Match[str], at: datetime) -> None:
    role, name, marked, mood = message.groups()
    turn = Turn("user" if role == "U" else "assistant", "", at, name, mood)
    turns.append(turn)
    for label, notes in list(_unmark(turn, marked.replace("\\n", "\n"))):
        _annotate(label, notes, turns)
    if mood not in (None, *MOODS):
        raise ValueError(f"~{mood} is not one of: {' '.join(MOODS[1:])}")


def _unmark(turn: Turn, marked: str) -> Iterator[tuple[Label, str]]:
    """Fills in the turn's text and spans, and gives each claim with the notes after its bar."""
    opened: dict[str, int] = {}
    label, done = Label(), 0

    def close(opener: str) -> Span:
        if opener not in opened:
            raise ValueError(f"a mark closes, and no {opener} opened it")
        return opened.pop(opener), len(turn.text)

    for mark in _MARK.finditer(marked):
        turn.text += marked[done : mark.start()]
        done, sign = mark.end(), mark[0]
        if sign == "</q>":
            turn.quoted.append(close("<q>"))
        elif sign == "</secret>":
            turn.secrets.append(close("<secret>"))
        elif sign in ("<q>", "<secret>"):
            opened[sign] = len(turn.text)
        elif "<q>" in opened or (sign in ("<<", ">>") and "{{" not in opened):
            turn.text += sign  # Code has such signs of its own.
        elif sign in ("{{", "[[", "<<"):
            if sign in opened or (sign != "{{" and "{{" not in opened):
                raise ValueError(f"{sign} stands inside another, or outside a claim")
            opened[sign] = len(turn.text)
        elif sign == "]]":
            label.values.append(close("[["))
        elif sign == ">>":
            label.subject = close("<<")
        else:
            label.clause = close("{{")
            yield label, mark[1]
            label = Label()
    turn.text += marked[done:]
    if opened:
        raise ValueError(f"{' and '.join(opened)} is not closed. A claim ends like ' |7 work}}}}'")


def _annotate(label: Label, notes: str, turns: list[Turn]) -> None:
    words = shlex.shlex(notes, posix=True)
    words.quotes, words.commenters, words.whitespace_split = '"', "", True
    number, label.kind, *rest = words
    label.number, known = int(number), {one.number for turn in turns for one in turn.labels}
    turns[-1].labels.append(label)
    if label.kind not in KINDS or (label.kind in ("promise", "decision")) != (turns[-1].role == "assistant"):
        raise ValueError(f"claim {number}: {label.kind!r} is not a kind for this speaker")
    if label.number in known or not label.values:
        raise ValueError(f"claim {number} needs a number of its own and a [[value]]")
    for word in rest:
        name, _, given = word.partition("=")
        if name == "about" and given:
            label.about = _find(given, label, turns)
        elif name in LINKS and given and known >= set(numbers := list(map(int, given.split(",")))):
            label.links[name] = numbers
            label.flags |= {name} & {"ends"}
        elif word in FLAGS:
            label.flags.add(word)
        else:
            raise ValueError(f"claim {number}: {word!r} is not a flag, or a link to earlier claims")
    if "+about" in label.flags and not label.about:
        raise ValueError(f'claim {number}: +about needs about="..."')


def _find(words: str, label: Label, turns: list[Turn]) -> tuple[int, Span]:
    """The nearest place before the clause where the words stand."""
    texts = [turns[-1].text[: label.clause[0]], *(turn.text for turn in turns[-2:-4:-1])]
    for back, text in enumerate(texts):
        if found := list(re.finditer(re.escape(words), text, re.IGNORECASE)):
            return back, found[-1].span()
    raise ValueError(
        f"claim {label.number}: {words!r} is not earlier in this message or the two before. "
        "Copy words that are, or leave the flag out"
    )


def count(histories: list[History]) -> Counter[str]:
    counts = Counter(histories=len(histories))
    for turn in (turn for history in histories for turn in history.turns):
        counts.update([turn.role] + ["user, no claim"] * (turn.role == "user" and not turn.labels))
        counts.update(claims=len(turn.labels), quoted=len(turn.quoted), moods=bool(turn.mood))
        for label in turn.labels:
            counts.update([*label.links, *label.flags & {"answer"}, *["about"] * bool(label.about)])
    return counts


if __name__ == "__main__":
    try:
        print(dict(count([history for name in sys.argv[1:] for history in read(Path(name))])))
    except ValueError as error:
        sys.exit(str(error))
