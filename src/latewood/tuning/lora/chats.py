"""Chats to train on: reading them as OpenAI's or ShareGPT's JSON Lines, and holding some out."""

import gzip
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal, cast

from latewood.arguments import storable
from latewood.errors import InputError
from latewood.evaluation.reading import read_records
from latewood.transfer.importers.drafts import ROLES, first_label, role_word, text_of
from latewood.transfer.importers.sources import Source

FEWEST_CHATS = 10
_EXAMPLE = '{"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]}'


@dataclass(frozen=True, slots=True)
class Turn:
    role: str  # system, user, assistant or tool
    content: str
    learnt: bool = False


@dataclass(frozen=True, slots=True)
class Chat:
    place: str  # in the file, for error messages
    turns: tuple[Turn, ...]
    user: str | None = None
    task: str | None = None


@dataclass(frozen=True, slots=True)
class Corpus:
    chats: list[Chat]
    with_tools: int  # chats left out
    without_reply: int


@dataclass(frozen=True, slots=True)
class Split:
    training: list[Chat]
    held_out: list[Chat]
    by: Literal["user", "time", "line"]


def read_chats(path: Path) -> Corpus:
    chats, with_tools, without_reply = [], 0, 0
    # A .json file is an array as a rule, which is how ShareGPT corpora come.
    for place, record in read_records(path) if ".json" in path.suffixes[-2:] else _lines(path):
        try:
            chat = _chat(place, record)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        if any(turn.role == "tool" for turn in chat.turns):
            with_tools += 1
        elif not any(turn.learnt for turn in chat.turns):
            without_reply += 1
        else:
            chats.append(chat)
    if len(chats) < FEWEST_CHATS:
        reasons = ((with_tools, "use tools"), (without_reply, "have no reply to a user"))
        others = "".join(f" Another {count:,} {reason}." for count, reason in reasons if count)
        raise InputError(f"Training needs at least {FEWEST_CHATS} chats, and {path} has {len(chats)}.{others}")
    return Corpus(chats, with_tools, without_reply)


def _lines(path: Path) -> Iterator[tuple[str, object]]:
    def opened() -> IO[bytes]:
        return cast(IO[bytes], gzip.open(path)) if path.suffix == ".gz" else path.open("rb")

    source = Source(str(path), 0, opened)
    for number, line in enumerate(source.lines(), 1):
        if not line.strip():
            continue
        try:
            yield f"{path}, line {number}", json.loads(line)
        except (ValueError, RecursionError) as error:
            if source.failure:
                break
            reason = error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else "too deep or long"
            advice = "Give each chat one line, or name a file that is one array .json."
            raise InputError(f"{path}, line {number}: not valid JSON ({reason}). {advice}") from None
    if source.failure:
        raise InputError(f"{path}: {source.failure}")
    if source.garbled:
        raise InputError(f"{path} has bytes that are not text. Save it as UTF-8.")


def _chat(place: str, record: object) -> Chat:
    fields = record if isinstance(record, dict) else {"messages": record}
    given = fields.get("messages") or fields.get("conversations")
    if not isinstance(given, list):
        raise InputError(f'it has no list of "messages" or "conversations". A chat looks like {_EXAMPLE}.')
    system = storable(text_of(fields.get("system")))
    turns = [Turn("system", system)] if system else []
    is_asked = False
    for number, value in enumerate(given, 1):
        try:
            turn = _turn(value, is_asked=is_asked)
        except InputError as error:
            raise InputError(f"turn {number}: {error}") from None
        is_asked |= turn.role == "user"
        turns.append(turn)
    return Chat(place, tuple(turns), first_label(fields, "user", "user_id"), first_label(fields, "task"))


def _turn(value: object, *, is_asked: bool) -> Turn:
    if not isinstance(value, dict):
        raise InputError('it is not an object with "role" and "content".')
    speaker = role_word(first_label(value, "role", "from"))
    if speaker not in ROLES:
        raise InputError(f"the role {speaker!r:.40} is unknown. Use system, user or assistant.")
    role = ROLES[speaker] or ("system" if speaker in ("system", "developer", "系统") else "tool")
    if role == "tool" or value.get("tool_calls") or value.get("function_call"):
        return Turn("tool", "")
    content = value.get("content", value.get("value"))
    if content is None:
        raise InputError('it has no "content".')
    if (weight := value.get("weight")) not in (None, 0, 1):
        raise InputError(f'its "weight" must be 0 or 1, not {weight!r:.40}.')
    text = storable(text_of(content))
    return Turn(role, text, role == "assistant" and is_asked and weight != 0 and bool(text.strip()))


def hold_out(chats: Sequence[Chat], share: float, seed: int) -> Split:
    """Whole users if there are several, since a user's later prompts quote the earlier replies."""
    wanted, users = max(1, round(share * len(chats))), {chat.user for chat in chats}
    if len(users) == 1 and None not in users:
        return Split(list(chats[:-wanted]), list(chats[-wanted:]), "time")
    groups = defaultdict[object, list[Chat]](list)
    for chat in chats:
        groups[chat.user or chat.turns].append(chat)  # Copies of a line stay on one side.
    if len(groups) < 2:
        raise InputError("All the chats are the same, so none can be held out. Add others.")
    order = list(groups.values())
    random.Random(seed).shuffle(order)
    training, held_out = list[Chat](), list[Chat]()
    for group in order:
        fits = len(held_out) < wanted and 2 * (len(held_out) + len(group)) <= len(chats)
        (held_out if fits else training).extend(group)
    return Split(training, held_out, "line" if users == {None} else "user")
