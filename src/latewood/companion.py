"""A chat partner on top of a Memory: store the turn, recall, reply, store the reply."""

from collections.abc import Generator, Sequence
from datetime import date, timedelta
from typing import Self

from latewood.arguments import read_count
from latewood.errors import InputError
from latewood.knowledge.profiles import in_order, profile_text
from latewood.language.block import as_prompt, one_line
from latewood.language.claims import ASSISTANT
from latewood.language.tokens import estimate_tokens
from latewood.memory import Memory
from latewood.models.prompting import Prompts
from latewood.recall.request import read_chat
from latewood.records import Fact, Message, Profile, Recollection
from latewood.services import engine_of
from latewood.times import WEEKDAYS, When, read_zone

_NO_LLM = (
    "The companion needs an LLM. Pass llm=LLM(...) to Memory. "
    'Ollama: LLM("llama3.2", "http://localhost:11434/v1"). '
    'llama.cpp: LLM("local", "http://localhost:8080/v1"). '
    'OpenAI: LLM("gpt-4o-mini"), with OPENAI_API_KEY set.'
)
_TURNS, _TURN_TOKENS, _CHAT_TOKENS = 6, 250, 600
_ASK_AFTER = "The date of the plan marked Follow-up has passed. End your reply by asking how it went."
_KEEP_PROMISE = "The promise marked Follow-up is yours, and its date has passed. End your reply by bringing it up."
_PROFILE_TOKENS = 250
_MOODS, _MOOD_LASTS = 3, timedelta(days=7)

Turn = dict[str, str]


class Reply:
    """An iterator of a reply's pieces. The model is asked at the first piece, and the reply stored after the last.

    `question` (the user's stored turn) and `recollection` are there from the start.
    `text` and `message` (the stored reply) are there once the reply has ended whole.
    """

    def __init__(
        self, question: Message, recollection: Recollection, pieces: Generator[str, None, tuple[str, Message | None]]
    ) -> None:
        self.question = question
        self.recollection = recollection
        self.text = ""
        self.message: Message | None = None
        self._pieces = pieces

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        try:
            return next(self._pieces)
        except StopIteration as end:
            if end.value:
                self.text, self.message = end.value
            raise StopIteration from None

    def close(self) -> None:
        """Give up on an unfinished reply. None of it is stored."""
        self._pieces.close()


class Companion:
    """Talks with any of a Memory's users, through its LLM. `budget` is the most tokens to recall for a reply."""

    def __init__(self, memory: Memory, *, budget: int = 400) -> None:
        if not isinstance(memory, Memory):
            raise InputError(f"memory must be a latewood.Memory, not {type(memory).__name__}.")
        if not (client := engine_of(memory).client):
            raise InputError(_NO_LLM)
        self._memory = memory
        self._client = client
        self._budget = read_count(budget, "budget")

    def reply(self, text: str, *, user: str, session: str | None = None, at: When | None = None) -> str:
        """The whole reply. `text` stays stored even if the model fails."""
        reply = self._begin(text, user, session, at, stream=False)
        for _ in reply:
            pass
        return reply.text

    def stream(self, text: str, *, user: str, session: str | None = None, at: When | None = None) -> Reply:
        """Store `text` and recall at once. The reply comes in pieces as the result is iterated."""
        return self._begin(text, user, session, at, stream=True)

    def _begin(self, text: str, user: str, session: str | None, at: When | None, *, stream: bool) -> Reply:
        memory = self._memory
        if not isinstance(text, str) or not read_chat(text)[0].strip():
            raise InputError("text must be what the user said, as a string that is not empty.")
        if not (stored := memory.add(text, user=user, session=session, at=at)):
            raise InputError("This very message was erased before, so it is not stored again. Give it another time.")
        question = stored[0]
        chat, found, follow_up = prompt_for(
            memory, self._client.prompts, user, question, budget=self._budget, as_of_then=at is not None
        )

        def pieces() -> Generator[str, None, tuple[str, Message | None]]:
            whole = yield from self._client.chat(user, chat, stream=stream)
            # A reply would bring back the words of a turn that was erased meanwhile.
            if not list(memory.messages(user=user, ids=[question.id])):
                return whole, None
            said = memory.add({"role": "assistant", "content": whole}, user=user, session=question.session, at=at)
            if follow_up:
                memory.mark_followed_up(user=user, facts=[follow_up.id])
            return whole, said[0] if said else None

        return Reply(question, found, pieces())


def prompt_for(
    memory: Memory, prompts: Prompts, user: str, question: Message, *, budget: int, as_of_then: bool
) -> tuple[list[Turn], Recollection, Fact | None]:
    """The chat that asks for a reply to a stored question, what it recalls, and the plan that it asks about."""
    owner = engine_of(memory).owner(user)
    now = question.at.astimezone(owner.zone if owner else read_zone(engine_of(memory).settings.timezone))
    as_of = now if as_of_then else None
    turns = [*_earlier_turns(memory, user, question), {"role": "user", "content": question.content}]
    found = memory.recall(turns, user=user, budget=budget, at=as_of, reinforce=True)
    profile = memory.profile(user=user, at=as_of)
    follow_up = profile.follow_ups[0] if profile.follow_ups else None
    system = _system(prompts.system("companion"), now.date(), profile, found, follow_up)
    return [{"role": "system", "content": system}, *_alternating(turns)], found, follow_up


def _earlier_turns(memory: Memory, user: str, question: Message) -> list[Turn]:
    until = question.at + timedelta(microseconds=1)
    said = memory.messages(user=user, session=question.session, until=until, last=_TURNS + 1)
    turns = [{"role": m.role, "content": _clipped(m.content, _TURN_TOKENS)} for m in said if m.id != question.id]
    # Many chat templates refuse a chat that opens with the assistant.
    while turns and (turns[0]["role"] != "user" or _tokens(turns) > _CHAT_TOKENS):
        del turns[0]
    return turns


def _system(prompt: str, today: date, profile: Profile, found: Recollection, follow_up: Fact | None) -> str:
    """Instructions go outside the block, and all that was stored goes inside it."""
    weekday = WEEKDAYS[today.weekday()]
    notes = [_about(profile)]
    if moods := [mood for mood in profile.mood if today - _MOOD_LASTS <= mood.day <= today][-_MOODS:]:
        notes.append(one_line("Recent mood: " + ", ".join(f"{mood.feeling} on {mood.day}" for mood in moods) + "."))
    notes += [one_line(f"Often {p.feeling} on {weekday}s.") for p in profile.patterns if p.weekday == today.weekday()]
    if follow_up:
        notes.append(f"Follow-up: {one_line(_clipped(follow_up.text, _TURN_TOKENS))}")
    recalled = as_prompt(found.text, "\n".join(filter(None, notes)))
    parts = [prompt, f"Today is {weekday}, {today}.", recalled or "You have no notes yet."]
    if follow_up:
        parts.append(_KEEP_PROMISE if follow_up.subject == ASSISTANT else _ASK_AFTER)
    return "\n".join(parts)


def _about(profile: Profile) -> str:
    """The mood section is left out, since it names every weekday's pattern. Health has first claim on the room."""
    kept, room = [], _PROFILE_TOKENS
    for line in sorted(profile.lines, key=lambda line: line.section != "health"):
        cost = estimate_tokens(f"{line.section}: {line.text} ")
        if line.section not in ("mood", "history") and cost <= room:
            kept.append(line)
            room -= cost
    return "\n".join(map(one_line, profile_text(in_order(kept)).splitlines()))


def _alternating(turns: Sequence[Turn]) -> list[Turn]:
    """A failed reply leaves two user turns in a row, which many chat templates refuse."""
    joined: list[Turn] = []
    for turn in turns:
        if joined and joined[-1]["role"] == turn["role"]:
            joined[-1]["content"] += f"\n\n{turn['content']}"
        else:
            joined.append(dict(turn))
    return joined


def _tokens(turns: Sequence[Turn]) -> int:
    return sum(estimate_tokens(turn["content"]) for turn in turns)


def _clipped(text: str, tokens: int) -> str:
    kept = text[: 8 * tokens]
    while estimate_tokens(kept) > tokens:
        kept = kept[: len(kept) * 9 // 10]
    return text if kept == text else f"{kept}…"
