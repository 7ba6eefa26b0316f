"""What `Memory` returns. Every record is frozen, and `sources` always holds message ids."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal

Role = Literal["user", "assistant"]
Level = Literal["session", "day", "week", "month"]
PlanKind = Literal["none", "simple", "hybrid", "complex"]
ExportFormat = Literal["jsonl", "markdown"]
DateOrder = Literal["dmy", "mdy"]
FaultKind = Literal["file", "sources", "tree", "vectors", "index", "thoughts"]
ItemKind = Literal["message", "fact", "summary", "profile", "instruction"]
Progress = Callable[[int, int], None]  # gets (done, total)


@dataclass(frozen=True, slots=True)
class Message:
    """One thing said. `at` keeps the UTC offset that it was said in. It is erased when it `expires`."""

    id: str
    session: str
    role: Role
    name: str | None
    content: str
    at: datetime
    metadata: Mapping[str, Any]
    importance: float | None = None
    expires: datetime | None = None


@dataclass(frozen=True, slots=True)
class User:
    """The owner of one memory. With `keep_days`, their messages are erased when they are that old."""

    id: str
    name: str | None
    timezone: str
    messages: int
    keep_days: int | None = None


@dataclass(frozen=True, slots=True)
class Span:
    """Some words of the message with this id: `content[start:stop]`."""

    message: str
    start: int
    stop: int


@dataclass(frozen=True, slots=True)
class Fact:
    """Something that held from `valid_from`, and still does unless it has a `valid_until`.

    Its retention is exp(-t/strength), with t in days since `refreshed_at`. A pinned fact has no `strength`.
    `spans` are the words that state it. An LLM's facts have none.
    `replaced_by` has the ids of the facts that followed it.
    """

    id: str
    subject: str
    relation: str
    value: str
    text: str
    valid_from: datetime
    valid_until: datetime | None
    sources: tuple[str, ...]
    origin: str
    retention: float
    strength: float | None
    refreshed_at: datetime
    spans: tuple[Span, ...] = ()
    replaced_by: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Summary:
    """A node of the time tree. `end` is exclusive, and `parent` is None until the parent has closed."""

    id: str
    level: Level
    start: datetime
    end: datetime
    text: str
    parent: str | None
    sources: tuple[str, ...]
    origin: str


@dataclass(frozen=True, slots=True)
class Period:
    """A session, day, week or month in which something was said. Once it has closed, its `Summary` has the same id."""

    id: str
    level: Level
    start: datetime
    end: datetime
    session: str | None
    messages: int


@dataclass(frozen=True, slots=True)
class Mood:
    """One day's mood. `valence` runs from -1 to 1."""

    day: date
    valence: float
    feeling: str
    sources: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Pattern:
    """A feeling that came back on one weekday (Monday is 0) in so many weeks."""

    weekday: int
    feeling: str
    weeks: int
    sources: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ProfileLine:
    section: str
    text: str
    at: datetime
    sources: tuple[str, ...]
    origin: str = "rules"


@dataclass(frozen=True, slots=True)
class Profile:
    """Who someone is as of `at`. `follow_ups` are plans whose date has passed, and `people` have profiles too."""

    subject: str
    text: str
    at: datetime
    lines: tuple[ProfileLine, ...] = ()
    mood: tuple[Mood, ...] = ()
    patterns: tuple[Pattern, ...] = ()
    follow_ups: tuple[Fact, ...] = ()
    people: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Plan:
    """How a question was read: its kind, and the speakers and the spans of days that it names."""

    kind: PlanKind
    people: tuple[str, ...] = ()
    dates: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Item:
    """One recalled line. `signals` holds each signal's share of `score`.

    `relevance` is how likely the line bears on the question, from 0 to 1. A standing instruction's is 1.
    """

    id: str
    kind: ItemKind
    text: str
    at: datetime
    score: float
    signals: Mapping[str, float]
    retention: float
    sources: tuple[str, ...]
    relevance: float = 1.0


@dataclass(frozen=True, slots=True)
class Recollection:
    """What a question brought back. `text` reads in time order; `items` has the best line first."""

    text: str
    prompt: str
    tokens: int
    items: tuple[Item, ...]
    plan: Plan


@dataclass(frozen=True, slots=True)
class Feedback:
    """Whether a question, asked at `at`, was answered rightly. `answer` is the right one, whatever was replied."""

    id: str
    question: str
    right: bool
    answer: str | None
    sources: tuple[str, ...]
    at: datetime


@dataclass(frozen=True, slots=True)
class Erasure:
    """The ids of what `forget` erased, or would erase.

    `facts` lose their last source and go. `summaries` are remade without the messages.
    `echoes` are replies that seem to repeat the erased text. They stay until they are forgotten too.
    `feedback` goes: it was named, or cites one of the messages, or seems to repeat one.
    `unknown` are the ids that were given and named nothing.
    `related` are other messages that seem to speak of the facts that were named. They stay, as `echoes` do.
    `reopened` are closed facts that become current again, since what replaced them goes.
    `profiles` names the people whose profile, as an LLM wrote it, goes.
    """

    messages: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()
    summaries: tuple[str, ...] = ()
    echoes: tuple[str, ...] = ()
    feedback: tuple[str, ...] = ()
    dry_run: bool = False
    unknown: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    reopened: tuple[str, ...] = ()
    profiles: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Mute:
    """A muted topic, with the ids of its messages so far. `about` is None for those that were muted by id or fact."""

    about: str | None
    messages: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Consolidation:
    """The jobs that one call finished, and those that stand failed, with the distinct reasons."""

    done: int
    failed: int
    problems: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Fault:
    """One way in which the store is damaged, and the ids of what it touches. A fault of the file has no `user`."""

    kind: FaultKind
    user: str | None
    problem: str
    ids: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Checkup:
    """How much `check` looked at, the faults that stand, and those that it repaired."""

    users: int
    messages: int
    faults: tuple[Fault, ...]
    repaired: tuple[Fault, ...]


@dataclass(frozen=True, slots=True)
class Skip:
    """A part of a file that could not be imported."""

    place: str
    reason: str


@dataclass(frozen=True, slots=True)
class Import:
    """What became of a file's messages, or would.

    `erased` were forgotten before, and `changed` have an id that is stored with other text. Both stay out.
    `llm_calls` is about how many the new messages will cost to consolidate.
    """

    format: str
    users: tuple[str, ...]
    added: int
    already_there: int
    erased: int
    changed: int
    skipped: tuple[Skip, ...]
    notes: tuple[str, ...]
    llm_calls: int
    dry_run: bool


@dataclass(frozen=True, slots=True)
class Export:
    path: str
    format: ExportFormat
    users: tuple[str, ...]
    messages: int


@dataclass(frozen=True, slots=True)
class Estimate:
    """About what a rebuild would ask of the LLM."""

    calls: int
    prompt_tokens: int


@dataclass(frozen=True, slots=True)
class Usage:
    """What the LLM has cost, and how many of its facts and sentences their sources did not bear out."""

    calls: int
    prompt_tokens: int
    completion_tokens: int
    dropped: int


@dataclass(frozen=True, slots=True)
class Status:
    """What the store holds and what it still has to do. Each of `problems` says what to do about it.

    `stale` counts the rows that another version of Latewood derived. They serve while jobs derive them again.
    """

    store: str
    embedder: str | None
    llm: str | None
    users: int
    messages: int
    embedded: int
    pending_jobs: int
    failed_jobs: int
    usage: Usage
    problems: tuple[str, ...]
    stale: int = 0
