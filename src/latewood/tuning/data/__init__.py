"""Writes a store's conversations as chat JSON Lines, to train a model on replying and on extracting claims."""

import json
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from latewood.companion import Turn, prompt_for
from latewood.errors import InputError, StoreError
from latewood.extraction.llm import extraction_prompt, window_text
from latewood.extraction.window import load_window
from latewood.knowledge.extractions import Extraction
from latewood.memory import Memory
from latewood.models.prompting import Prompts, as_turns
from latewood.privacy import catch_up
from latewood.records import Message
from latewood.services import engine_of
from latewood.settings import MAX_QUERY_CHARACTERS, Settings
from latewood.store.users import Owner
from latewood.transfer.files import read_path, replacing
from latewood.tuning.data.extractions import as_reply
from latewood.tuning.data.replay import Replay, Said, exchanges

REPLY, THINK = TASKS = ("reply", "think")

Example = tuple[str, list[Turn], str]  # a task, a prompt and its reply


@dataclass(frozen=True, slots=True)
class Written:
    path: str
    users: int
    lines: dict[str, int]  # by task
    by_rules: int  # `think` lines that teach the rules' reading and not a model's
    unread: int  # messages that are not read yet
    too_long: int  # questions that the companion would refuse


def write_data(
    memory: Memory,
    target: str | Path,
    *,
    user: str | None = None,
    tasks: Collection[str] = TASKS,
    budget: int = 400,
    llm_only: bool = False,
    prompts: Prompts | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Written:
    """One user's or everyone's. The store is only read. `progress` gets (done, total) messages."""
    engine = engine_of(memory)
    for owner in engine.owners(user):
        catch_up(engine, owner.id)
    path, owners = read_path(target, engine.database), engine.owners(user)
    if user is not None and not owners:
        raise InputError(f"There is no user {user!r}. `latewood users` lists them.")
    total, done = memory.status(user=user).messages, 0
    lines, users = Counter[str](), set[str]()
    with (
        replacing(path) as partial,
        partial.open("w", encoding="utf-8", newline="\n") as file,
        tempfile.TemporaryDirectory(prefix="latewood-") as folder,
        _scratch_like(memory, Path(folder, "replay.db")) as scratch,
    ):
        maker = _Maker(scratch, prompts or Prompts({}), tasks, budget, llm_only)
        for owner in owners:
            replay = Replay(engine.database, owner, engine_of(scratch).database)
            for exchange in exchanges(engine.database, owner):
                for example in maker.examples(replay, exchange):
                    print(_line(owner.id, *example), file=file)
                    lines[example[0]] += 1
                    users.add(owner.id)
                done += len(exchange)
                progress(done, total)
            replay.close()
        _check_unchanged(memory, [owner for owner in owners if owner.id in users])
        if not lines:
            raise InputError(
                "There is nothing to train on. `reply` needs a user's message that the assistant answers, "
                f"and `think` one that `latewood consolidate` has read{' with an LLM' if llm_only else ''}."
            )
    noted = maker.noted
    counts = {task: lines[task] for task in TASKS if task in tasks}
    return Written(str(path), len(users), counts, noted["by_rules"], noted["unread"], noted["too_long"])


def _scratch_like(memory: Memory, store: Path) -> Memory:
    vectorizer, settings = engine_of(memory).vectorizer, engine_of(memory).settings
    same = Settings(
        **{name: getattr(settings, name) for name in ("timezone", "preset", "without", "secrets")}, cache_mb=0
    )
    return Memory(store, embedder=vectorizer.embedder if vectorizer else False, settings=same, background=False)


def _check_unchanged(memory: Memory, owners: Sequence[Owner]) -> None:
    """What was erased during the run must not turn up in a file that is finished after it."""
    for owner in owners:
        now = engine_of(memory).owner(owner.id)
        if not now or now.generation != owner.generation:
            raise StoreError(
                f"Something of {owner.id!r} was erased or edited meanwhile, so nothing was written. Run it again."
            )


def _line(user: str, task: str, prompt: Sequence[Turn], reply: str) -> str:
    """A weight of 0 marks a reply as context, as in OpenAI's fine-tuning format."""
    context = [{**turn, "weight": 0} if turn["role"] == "assistant" else turn for turn in prompt]
    messages = [*context, {"role": "assistant", "content": reply}]
    return json.dumps({"user": user, "task": task, "messages": messages}, ensure_ascii=False)


@dataclass(frozen=True, slots=True)
class _Maker:
    scratch: Memory
    prompts: Prompts
    tasks: Collection[str]
    budget: int
    llm_only: bool
    noted: Counter[str] = field(default_factory=Counter)

    def examples(self, replay: Replay, exchange: Sequence[Said]) -> Iterator[Example]:
        first, *answer = exchange
        replayed = {replay.add(first): first}
        for said in answer:
            if REPLY in self.tasks:
                yield from self._reply(replay.owner.id, first[1], said[1])
            replayed[replay.add(said)] = said
        made = {seq: extraction for seq, (_, _, extraction) in replayed.items() if extraction}
        self.noted["unread"] += len(replayed) - len(made)
        _, message, extraction = first
        if THINK in self.tasks and message.role == "user" and extraction and (extraction.by_llm or not self.llm_only):
            self.noted["by_rules"] += not extraction.by_llm
            yield self._think(replay.owner, {seq: said[1] for seq, said in replayed.items()}, made)
        replay.conclude(made)

    def _reply(self, user: str, question: Message, reply: Message) -> Iterator[Example]:
        if len(question.content) > MAX_QUERY_CHARACTERS:
            self.noted["too_long"] += 1
            return
        chat, _, plan = prompt_for(self.scratch, self.prompts, user, question, budget=self.budget, as_of_then=True)
        if plan:
            self.scratch.mark_followed_up(user=user, facts=[plan.id])
        yield REPLY, chat, reply.content

    def _think(self, owner: Owner, new: Mapping[int, Message], made: Mapping[int, Extraction]) -> Example:
        with engine_of(self.scratch).database.read() as sql:
            window = load_window(sql, owner, new, context=True)
        chat = [*as_turns(extraction_prompt(self.prompts)), {"role": "user", "content": window_text(window)}]
        return THINK, chat, as_reply(window, made)
