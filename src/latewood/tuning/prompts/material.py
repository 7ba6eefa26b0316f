"""What prompts are tuned on: conversations with questions, in a part for the critic and a part it never sees."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from latewood.erasure.echoes import Wording
from latewood.errors import InputError
from latewood.evaluation.histories import Question, read_histories
from latewood.evaluation.rows import digest
from latewood.evaluation.running import can_be_judged
from latewood.ingest.secrets import masked_feedback
from latewood.language.terms import terms
from latewood.memory import Memory
from latewood.records import Feedback, Message, User
from latewood.services import engine_of, shown_messages

FEWEST = 3  # questions in each part
_UNSEEN_SHARE = 1 / 3


@dataclass(frozen=True, slots=True)
class Case:
    question: Question
    at: datetime


@dataclass(frozen=True, slots=True)
class Conversation:
    """One user's messages, as `Memory.add` takes them, and what is asked of them."""

    user: str
    messages: Sequence[Mapping[str, Any]]
    cases: Sequence[Case]
    name: str | None = None
    timezone: str | None = None


@dataclass(frozen=True, slots=True)
class Split:
    training: Sequence[Conversation]
    unseen: Sequence[Conversation]

    @property
    def is_enough(self) -> bool:
        return min(count_cases(self.training), count_cases(self.unseen)) >= FEWEST


def count_cases(conversations: Iterable[Conversation]) -> int:
    return sum(len(conversation.cases) for conversation in conversations)


def from_suite(path: Path, limit: int | None) -> Split:
    found = [
        Conversation(history.user, history.messages, cases)
        for history in read_histories(path, limit)
        if (cases := [Case(question, history.asked_at) for question in history.questions if can_be_judged(question)])
    ]
    return _enough(_by_user(found), found, f"{path} has", "Add histories, or raise --limit.")


def from_feedback(memory: Memory, users: Iterable[User]) -> Split:
    found = [conversation for user in users if (conversation := _conversation(memory, user))]
    if not (split := _by_user(found)).is_enough:
        split = _by_session(found)
    advice = "Record more with `latewood feedback QUESTION --wrong --answer TEXT --source ID`, or give --suite."
    return _enough(split, found, "The feedback has", advice)


def _enough(split: Split, found: Sequence[Conversation], subject: str, advice: str) -> Split:
    if not split.is_enough:
        raise InputError(
            f"Too little to tune on. It takes {FEWEST} questions with a right answer to learn from, and {FEWEST} about "
            f"other conversations to test on. {subject} {count_cases(found)} in all, which split into "
            f"{count_cases(split.training)} and {count_cases(split.unseen)}. {advice}"
        )
    return split


def _conversation(memory: Memory, user: User) -> Conversation | None:
    muted = {id_ for mute in memory.mutes(user=user.id) for id_ in mute.messages}
    wording = Wording(memory.messages(user=user.id, ids=muted))
    usable = (
        one for one in memory.feedback(user=user.id) if muted.isdisjoint(one.sources) and not wording.shows_in(one)
    )
    if not (given := [masked_feedback(engine_of(memory), user.id, one) for one in usable if one.answer]):
        return None
    last = max(one.at for one in given)
    if not (said := [message for message in shown_messages(memory, user.id) if message.at <= last]):
        return None
    worded = [(message, set(terms(message.content))) for message in said if message.role == "user"]
    cases = [
        Case(Question(one.question, "feedback", one.answer, one.sources or _holder(one, worded)), one.at)
        for one in given
    ]
    return Conversation(user.id, [asdict(message) for message in said], cases, user.name, user.timezone)


def _holder(given: Feedback, worded: Sequence[tuple[Message, Set[str]]]) -> tuple[str, ...]:
    """For feedback that cites nothing: the latest earlier message with the most of the answer's words."""
    told = set(terms(given.answer or "")) - set(terms(given.question))
    shared = [(len(told & words), message.at, message.id) for message, words in worded if message.at <= given.at]
    return (max(shared)[2],) if shared and max(shared)[0] else ()


def _last_unseen(questions: Counter[str]) -> str:
    """Those with a hash up to this one are held out. So a conversation seldom changes sides as the data grows."""
    total = questions.total()
    wanted, held, cuts = max(FEWEST, total * _UNSEEN_SHARE), 0, []
    for key in sorted(questions):
        held += questions[key]
        cuts.append((min(held, total - held) < FEWEST, abs(held - wanted), key))
    return min(cuts)[2] if cuts else ""


def _by_user(found: Sequence[Conversation]) -> Split:
    last = _last_unseen(Counter(digest(one.user) for one in found for _ in one.cases))
    return Split([c for c in found if digest(c.user) > last], [c for c in found if digest(c.user) <= last])


def _by_session(found: Sequence[Conversation]) -> Split:
    """Each part gets a memory of its own sessions. A question goes to the part that holds all of its evidence."""
    keyed = [(one, {m["id"]: digest(one.user, m["session"]) for m in one.messages}) for one in found]
    first = (keys.get(id_) for one, keys in keyed for case in one.cases for id_ in case.question.evidence[:1])
    last = _last_unseen(Counter(filter(None, first)))

    def part(*, unseen: bool) -> list[Conversation]:
        chosen = []
        for one, keys in keyed:
            ids = {id_ for id_, key in keys.items() if (key <= last) == unseen}
            if cases := [case for case in one.cases if case.question.evidence and ids >= set(case.question.evidence)]:
                chosen.append(replace(one, messages=[m for m in one.messages if m["id"] in ids], cases=cases))
        return chosen

    return Split(part(unseen=False), part(unseen=True))
