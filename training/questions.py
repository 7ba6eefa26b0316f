"""Reads the labelled questions that QUESTIONS.md describes. Run it to check files of them, or to show a history."""

import argparse
import sys
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from training import histories
from training.histories import History

FOLDER = Path(__file__).parent / "questions"
# Whether a question of each kind has messages that bear on it. None if it may or may not.
KINDS = {"ask": True, "all": True, "advice": None, "chat": None, "unsaid": False, "general": False, "everything": False}


@dataclass(frozen=True)
class Question:
    kind: str
    evidence: tuple[int, ...]  # places among its history's turns
    text: str


Asked = tuple[History, list[Question]]


def load(*parts: str) -> list[Asked]:
    return [asked for part in parts for file in sorted((FOLDER / part).glob("*/*.txt")) for asked in read(file)]


def read(file: Path) -> list[Asked]:
    told = histories.read(histories.FOLDER.joinpath(*file.parts[-3:]))
    asked: list[Asked] = []
    faults = []
    for number, line in enumerate(file.read_text("utf-8").splitlines(), 1):
        try:
            if line.strip() == f"= {len(asked) + 1}" and len(asked) < len(told):
                asked.append((told[len(asked)], []))
            elif line.strip():
                question = _question(line, asked)
                asked[-1][1].append(question)
        except ValueError as error:
            faults.append(f"{file}:{number}: {error}")
    if faults:
        raise ValueError("\n".join(faults))
    return asked


def _question(line: str, asked: list[Asked]) -> Question:
    kind, numbers, text = [*line.split(maxsplit=2), "", ""][:3]
    if not asked or kind not in KINDS or not text:
        raise ValueError(f"a line is '= {len(asked) + 1}', or one of {', '.join(KINDS)} with numbers and a question")
    evidence = () if numbers == "-" else tuple(int(number) - 1 for number in numbers.split(","))
    if KINDS[kind] not in (None, bool(evidence)):
        raise ValueError(f"{kind} takes {'message numbers' if KINDS[kind] else '-'}")
    if not all(0 <= place < len(asked[-1][0].turns) for place in evidence):
        raise ValueError("the history has no message of that number")
    return Question(kind, evidence, text.strip().replace("\\n", "\n"))


def show(file: Path) -> None:
    print(f"# {'/'.join(file.parts[-3:])}")
    for number, history in enumerate(histories.read(file), 1):
        print(f"= {number}")
        for day, turns in groupby(enumerate(history.turns, 1), lambda pair: pair[1].at.date()):
            print(f"@ {day}")
            for place, turn in turns:
                print(place, turn.name or turn.role[0].upper(), turn.text.replace("\n", "\\n"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["show", "check"], help="show histories with numbers, or check questions")
    parser.add_argument("files", nargs="+", type=Path)
    arguments = parser.parse_args()
    try:
        if arguments.action == "check":
            print(dict(Counter(one.kind for file in arguments.files for _, some in read(file) for one in some)))
        else:
            for file in arguments.files:
                show(file)
    except ValueError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
