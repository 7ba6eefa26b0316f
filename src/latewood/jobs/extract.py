"""Reads each new message for claims, mood and importance: at once with the local extractor, and later with the LLM."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from latewood.engine import Engine
from latewood.errors import ModelError
from latewood.extraction import drop_claims, extract
from latewood.extraction.llm import LlmExtractor, extraction_prompt
from latewood.extraction.rewording import save
from latewood.extraction.search import nearest
from latewood.extraction.window import LIVE, Window, load_window, with_previous
from latewood.jobs.base import Kind, block_of, blocks, queue
from latewood.jobs.derive import asking, counted, derive
from latewood.jobs.embed import embed
from latewood.jobs.link import store_sketches
from latewood.jobs.summarise import session_work
from latewood.knowledge.citations import SHOWN_TOKENS
from latewood.knowledge.extractions import Extraction
from latewood.language.claims import LEARNED, RULES
from latewood.language.tokens import estimate_tokens
from latewood.records import Message
from latewood.store import extractions, messages, sketches
from latewood.store.database import Sql, batches
from latewood.store.jobs import Job
from latewood.store.users import Owner
from latewood.times import DAY

_WINDOW, _WINDOW_TOKENS = 38, 2000  # with two earlier messages, 40

EXTRACT = Kind("extract", 0, None, lambda new, _: blocks(new))
EXTRACT_BY_LLM = Kind("extract-by-llm", DAY, "llm", lambda new, bulk: map(window_key, windows(new, bulk=bulk)))
# Wherever the rules stand in for the reader, this waits for a process that has it. jobs/rederive.py runs it.
REREAD = Kind("reread", 365 * DAY, "reader")


@EXTRACT
def _run(engine: Engine, job: Job) -> None:
    _extract(engine, job, block_of(job))


@EXTRACT_BY_LLM
def _run_with_llm(engine: Engine, job: Job) -> None:
    client, seqs = engine.need_llm(), window_seqs(job.key)
    # A window that failed may have been too long or too slow for the model, so later attempts halve it.
    for some in batches(seqs, max(LIVE, len(seqs) >> min(job.attempts + job.outages // 2, 4))):
        _extract(engine, job, some, client.origin(extraction_prompt(client.prompts)))


def _extract(engine: Engine, job: Job, seqs: Sequence[int], llm: str | None = None) -> None:
    """Those messages that are not read yet, or with `llm` those that this origin has not read."""

    def gather(sql: Sql, owner: Owner) -> Window | None:
        done = {seq for seq, one in extractions.by_seq(sql, owner.key, seqs).items() if llm in (None, one.origin)}
        said = messages.by_seq(sql, owner.key, [seq for seq in seqs if seq not in done])
        is_due = any(message.role == "user" or not llm for message in said.values())
        return window_for(engine, sql, owner, said, context=bool(llm)) if is_due else None

    def make(owner: Owner, window: Window) -> tuple[Window, dict[int, Extraction]]:
        try:
            made = extract(window, engine.extractor)[0]
        except ModelError:
            made = extract(window, engine.rules)[0]
        if window.encoded:
            with suppress(ModelError):
                embed(engine, owner.key, seqs, known=window.encoded)
        if llm:
            on_top = LlmExtractor(engine.need_llm(), asking(engine, job, owner), 1024 if len(seqs) <= LIVE else 4096)
            made = counted(engine, owner, *extract(window, on_top, made))
        return window, made

    def store(sql: Sql, owner: Owner, made: tuple[Window, dict[int, Extraction]]) -> None:
        store_extractions(sql, owner, *made)
        queue(sql, owner.key, session_work(made[0].new.values(), owner.zone))

    if not engine.has_reader:
        with suppress(ModelError):  # Mood then goes by words.
            embed(engine, job.user_key, seqs, replies=False)
    derive(engine, job, gather, make, store)


def store_extractions(sql: Sql, owner: Owner, window: Window, made: dict[int, Extraction]) -> None:
    [version] = {one.version for one in made.values()}
    save(sql, owner, window.new, made, version)
    store_sketches(sql, owner, window.new, window.sketches if version.startswith(LEARNED) else {})
    if version.startswith(RULES):
        queue_rereading(sql, owner.key)


def queue_rereading(sql: Sql, user_key: int) -> None:
    queue(sql, user_key, REREAD.work(["extractions/0"]))


def drop_unfounded(engine: Engine, sql: Sql, owner: Owner, seqs: Sequence[int], is_gone: Callable[[str], bool]) -> None:
    """Of these messages' claims, those that rest on one that is gone."""
    if drop_claims(sql, owner, engine.rules, seqs, is_gone):
        queue_rereading(sql, owner.key)


def drop_sketches(engine: Engine, sql: Sql, owner: Owner, gone: Iterable[str]) -> None:
    """A sketch holds a little of the two messages before its own. Those that saw one that is gone are made again."""
    if stale := extractions.by_seq(sql, owner.key, sketches.drop_those_that_saw(sql, owner.key, gone)):
        extractions.put(sql, owner, {seq: replace(one, version=engine.rules.stamp()) for seq, one in stale.items()})
        queue_rereading(sql, owner.key)


def window_for(engine: Engine, sql: Sql, owner: Owner, said: Mapping[int, Message], *, context: bool) -> Window:
    if engine.has_reader:
        near = nearest(sql, owner.key, said) if context else {}
        return with_previous(sql, load_window(sql, owner, said, context=context, near=near))
    usable = engine.vectorizer and engine.vectorizer.name == owner.embedder and not engine.vectorizer.problem
    return load_window(sql, owner, said, context=context or engine.extractor.needs_context, embedded=bool(usable))


def shown_tokens(message: Message) -> int:
    return min(SHOWN_TOKENS[message.role], estimate_tokens(message.content[:8000]))


def windows(said: Mapping[int, Message], *, bulk: bool = False) -> list[list[int]]:
    """The seqs for each call of the LLM: an exchange a call for live chat, and up to 40 messages for bulk."""
    is_live = not bulk and len(said) <= LIVE
    groups: list[list[int]] = []
    size = 0
    for seq, message in said.items():
        tokens = shown_tokens(message)
        if is_live:
            is_full = bool(groups) and len(groups[-1]) >= 2 and message.role == "user"
        else:
            is_full = bool(groups) and (len(groups[-1]) >= _WINDOW or size + tokens > _WINDOW_TOKENS)
        if not groups or is_full or seq - groups[-1][0] > 10 * _WINDOW:
            groups.append([])
            size = 0
        groups[-1].append(seq)
        size += tokens
    return groups


def window_key(seqs: Sequence[int]) -> str:
    return f"{seqs[0]}-{seqs[-1]}"


def window_seqs(key: str) -> range:
    first, last = map(int, key.split("-"))
    return range(first, last + 1)
