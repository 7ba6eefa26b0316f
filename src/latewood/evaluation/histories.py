"""A benchmark's file as histories and questions, from our suite format, LoCoMo's or LongMemEval's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from latewood.arguments import read_id, read_messages, storable
from latewood.errors import InputError
from latewood.evaluation.reading import read_records
from latewood.times import localize, read_time

T = TypeVar("T")

_TYPES: dict[type, str] = {str: "text", list: "a list", dict: "an object"}
_VALUES = {"need": ("id", "value"), "stale": ("id", "value", "id of the later message")}
_LOCOMO_KINDS = {"1": "multi-hop", "2": "temporal", "3": "open-domain", "4": "single-hop", "5": "adversarial"}
_LOCOMO_TURN = re.compile(r"D?:?(\d{1,9}):(\d{1,9})")  # also "D:3:7", "D3:07", and several in one string
_LOCOMO_TIMES = ("%I:%M %p on %d %B, %Y", "%I:%M %p on %d %b, %Y", "%I:%M %p on %d %B %Y")
_LONGMEMEVAL_TIMES = ("%Y/%m/%d (%a) %H:%M", "%Y/%m/%d %H:%M", "%Y/%m/%d")


@dataclass(frozen=True, slots=True)
class Question:
    """`evidence` holds message ids. With `abstain`, the right reply is that the history does not say.

    `need` has the values that are true now, each after its message's id. `stale` has those that they replaced, each
    before the id of the message that replaced it too.
    """

    text: str
    kind: str
    answer: str | None
    evidence: tuple[str, ...]
    abstain: bool = False
    need: tuple[tuple[str, ...], ...] = ()
    stale: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True, slots=True)
class History:
    """One user's messages, as `Memory.add` takes them, and what is asked of them at `asked_at`."""

    user: str
    asked_at: datetime
    messages: Sequence[Mapping[str, Any]]
    questions: Sequence[Question]


def read_histories(path: Path, limit: int | None = None) -> Iterator[History]:
    """The histories that have questions, up to `limit` questions in all. A record's fields tell its format."""
    asked = 0
    for place, record in read_records(path):
        with _within(place):
            history = _history(record)
        if questions := history.questions[: None if limit is None else limit - asked]:
            yield replace(history, questions=questions)
        if (asked := asked + len(questions)) == limit:
            break
    if not asked:
        raise InputError(f"{path} holds no questions.")


def _history(record: object) -> History:
    if isinstance(record, dict) and "probes" in record:
        record = {"questions": record["probes"]} | record
    for field, read in (("questions", _suite), ("qa", _locomo), ("haystack_sessions", _longmemeval)):
        if isinstance(record, dict) and field in record:
            return read(record)
    raise InputError(
        "expected an object with 'questions' (a suite), 'qa' (LoCoMo) or 'haystack_sessions' (LongMemEval)."
    )


def _suite(record: dict[str, Any]) -> History:
    messages = []
    for number, message in enumerate(_field(record, "messages", list), 1):
        with _within(f"message {number}"):
            read_time(_field(message, "at", str), "'at'")
            messages.append(message | {"id": read_id(message.get("id"), "'id'")})
    known, questions = _ids(messages), []
    for number, asked in enumerate(_field(record, "questions", list), 1):
        with _within(f"question {number}"):
            text = _question(asked)
            evidence = tuple(dict.fromkeys(map(str, _field(asked, "evidence", list, []))))
            if unknown := [id_ for id_ in evidence if id_ not in known]:
                raise InputError(f"the evidence {unknown[0]!r:.40} is not the id of a message with text.")
            kind, values = _field(asked, "kind", str, "other"), (_values(asked, name, known) for name in _VALUES)
            abstain = kind == "none" and not evidence and _answer(asked) is None
            questions.append(Question(text, kind, _answer(asked), evidence, abstain, *values))
    asked_at = read_time(_field(record, "asked_at", str), "'asked_at'")
    return History(read_id(record.get("user"), "'user'"), asked_at, messages, questions)


def _values(asked: dict[str, Any], name: str, known: set[str]) -> tuple[tuple[str, ...], ...]:
    found, shape = _field(asked, name, list, []), _VALUES[name]
    if not all(isinstance(one, list) and len(one) == len(shape) for one in found):
        raise InputError(f"each of '{name}' must be [{', '.join(shape)}].")
    if unknown := [id_ for one in found for id_ in map(str, one[::2]) if id_ not in known]:
        raise InputError(f"{unknown[0]!r:.40} in '{name}' is not the id of a message with text.")
    return tuple(tuple(map(str, one)) for one in found)


def _locomo(record: dict[str, Any]) -> History:
    conversation, messages = _field(record, "conversation", dict), []
    sessions = [key for key in conversation if re.fullmatch(r"session_\d{1,9}", key)]
    for session in sorted(sessions, key=lambda key: int(key.removeprefix("session_"))):
        at = _time(_field(conversation, f"{session}_date_time", str), _LOCOMO_TIMES)
        for number, turn in enumerate(_field(conversation, session, list), 1):
            with _within(f"{session}, turn {number}"):
                text, caption = _field(turn, "text", str, ""), _field(turn, "blip_caption", str, "")
                content = f"{text} [photo: {caption}]".strip() if caption else text
                id_, name = _field(turn, "dia_id", str), _field(turn, "speaker", str)
            messages.append({"id": id_, "session": session, "at": at, "name": name, "content": content})
    known, questions = _ids(messages), []
    for number, asked in enumerate(_field(record, "qa", list), 1):
        with _within(f"question {number}"):
            text, answer = _question(asked), _answer(asked)
        kind = _LOCOMO_KINDS.get(str(asked.get("category")), "other")
        # An adversarial question's `adversarial_answer` is the trap, and its evidence is the bait.
        abstain = kind == "adversarial" and answer is None
        cited = (f"D{int(session)}:{int(turn)}" for session, turn in _LOCOMO_TURN.findall(str(asked.get("evidence"))))
        evidence = () if abstain else tuple(id_ for id_ in dict.fromkeys(cited) if id_ in known)
        questions.append(Question(text, kind, answer, evidence, abstain))
    asked_at = max(message["at"] for message in messages) + timedelta(days=1)
    return History(read_id(record.get("sample_id", "conversation"), "'sample_id'"), asked_at, messages, questions)


def _longmemeval(record: dict[str, Any]) -> History:
    sessions, dates = _field(record, "haystack_sessions", list), _field(record, "haystack_dates", list)
    if len(sessions) != len(dates):
        raise InputError(f"there are {len(sessions)} 'haystack_sessions' but {len(dates)} 'haystack_dates'.")
    messages: list[dict[str, Any]] = []
    marked = []
    # Sessions go by number, since the file's own ids can repeat within a history.
    for session, (turns, date) in enumerate(zip(sessions, dates, strict=True), 1):
        with _within(f"session {session}"):
            at = _time(str(date), _LONGMEMEVAL_TIMES)
            if not isinstance(turns, list):
                raise InputError("expected a list of turns.")
        for number, turn in enumerate(turns, 1):
            with _within(f"session {session}, turn {number}"):
                role, content = _field(turn, "role", str), _field(turn, "content", str)
            id_ = f"{session}:{number}"
            messages.append({"id": id_, "session": str(session), "at": at, "role": role, "content": content})
            if turn.get("has_answer"):
                marked.append(id_)
    known, user = _ids(messages), read_id(record.get("question_id"), "'question_id'")
    if user.endswith("_abs"):
        question = Question(_question(record), "abstention", None, (), abstain=True)
    else:
        evidence = tuple(id_ for id_ in marked if id_ in known)
        question = Question(_question(record), _field(record, "question_type", str, "other"), _answer(record), evidence)
    messages.sort(key=lambda message: message["at"])
    # Recall hides whatever was said after the question, and the benchmark means every session to be known.
    asked_at = max(_time(_field(record, "question_date", str), _LONGMEMEVAL_TIMES), messages[-1]["at"])
    return History(user, asked_at, messages, [question])


def _ids(messages: Sequence[Mapping[str, Any]]) -> set[str]:
    """Of the messages that a store would keep. Checking them here finds a bad file before any long work."""
    ids: set[str] = set()
    for draft in read_messages(messages):
        if draft.id in ids:
            raise InputError(f"two messages have the id {draft.id!r:.40}.")
        ids.add(str(draft.id))
    if not ids:
        raise InputError("there is no message with text.")
    return ids


def _question(record: object) -> str:
    if not (text := _field(record, "question", str)).strip():
        raise InputError("'question' is empty.")
    return storable(text)


def _answer(record: Mapping[str, Any]) -> str | None:
    if not isinstance(answer := record.get("answer"), str | int | float | None):
        raise InputError("'answer' must be text or a number.")
    return None if answer is None else storable(str(answer)).strip() or None


def _time(text: str, forms: Sequence[str]) -> datetime:
    for form in forms:
        try:
            return datetime.strptime(text.strip(), form).replace(tzinfo=UTC)
        except ValueError:
            continue
    try:
        return localize(read_time(text, "the date"), UTC)
    except InputError:
        example = datetime(2024, 3, 12, 9, 30, tzinfo=UTC).strftime(forms[0])
        raise InputError(f"cannot read the date {text!r:.40}. Write it like '{example}'.") from None


def _field(record: object, name: str, kind: type[T], default: T | None = None) -> T:
    if not isinstance(record, dict):
        raise InputError(f"expected an object, not {record!r:.40}.")
    value = default if record.get(name) is None else record[name]
    if not isinstance(value, kind):
        raise InputError(f"'{name}' is missing." if value is None else f"'{name}' must be {_TYPES[kind]}.")
    return value


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
