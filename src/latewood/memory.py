"""The facade: it checks arguments and delegates."""

import os
import threading
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal, Self

from latewood.arguments import Messages, read_count, read_id, read_ids, read_messages, read_optional_id, read_where
from latewood.consolidation import editing, schedule
from latewood.consolidation.adding import add_messages
from latewood.consolidation.embedding import Embedding
from latewood.consolidation.erasing import erase, finish_erasing
from latewood.consolidation.summarising import Summarising
from latewood.consolidation.thinking import RuleExtractor, Thinking
from latewood.consolidation.worker import Handler, Progress, Worker
from latewood.errors import InputError
from latewood.knowledge.ledger import UNNAMED
from latewood.knowledge.tree import LEVELS
from latewood.language.tokens import estimate_tokens
from latewood.models.embedder import DEFAULT_MODEL, Embedder, LocalEmbedder
from latewood.models.vectorizer import Vectorizer
from latewood.recall import browsing
from latewood.recall.engine import Recaller
from latewood.recall.request import Request, read_chat
from latewood.recall.search import Searcher
from latewood.records import Consolidation, Erasure, Fact, Level, Message, Profile, Recollection, Status, Summary, User
from latewood.settings import Settings
from latewood.store import jobs, messages, open_database, users, vectors
from latewood.store.database import Database
from latewood.store.messages import Scope
from latewood.store.users import Owner
from latewood.times import NEVER, Clock, When, micros_in, now_micros, read_optional_time, read_zone

EmbedderChoice = str | os.PathLike[str] | Embedder | Literal[False]


class Memory:
    """Long-term memory for any number of users, in one store. Safe across threads and processes.

    store: the path of a SQLite file, or None for one in the user's data folder.
    embedder: a model's name or folder, an object with `name` and `embed`, or False for words alone.
    background: run jobs on a thread. With False they wait for `consolidate`.
    """

    def __init__(
        self,
        store: str | os.PathLike[str] | None = None,
        *,
        embedder: EmbedderChoice = DEFAULT_MODEL,
        settings: Settings | None = None,
        background: bool = True,
    ) -> None:
        if not isinstance(settings, Settings | None):
            raise InputError(f"settings must be a latewood.Settings, not {type(settings).__name__}.")
        self._settings = settings or Settings()
        self._vectorizer = _vectorizer(embedder)
        self._database = open_database(store)
        stopping = threading.Event()
        self._embedding = Embedding(self._database, self._vectorizer, stopping) if self._vectorizer else None
        rules = RuleExtractor(self._database, self._vectorizer, self._embedding)
        handlers: dict[str, Handler] = {
            schedule.THINK: Thinking(self._database, rules).run,
            schedule.SUMMARISE: Summarising(self._database).run,
        }
        if self._embedding:
            handlers |= dict.fromkeys((schedule.EMBED, schedule.EMBED_REPLIES), self._embedding.run)
        embed_backlog = self._embedding.embed if self._embedding else None
        searcher = Searcher(self._database, self._vectorizer, embed_backlog, self._settings.cache_mb << 20)
        self._recaller = Recaller(self._database, searcher)
        self._worker = Worker(self._database, handlers, stopping)
        self._shut_down = weakref.finalize(self, _shut_down, self._worker, self._database)
        if background:
            self._worker.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the background thread and let go of the store. Unfinished jobs stay queued."""
        self._shut_down()

    def add(
        self,
        messages: Messages,
        *,
        user: str,
        session: str | None = None,
        at: When | None = None,
        metadata: Mapping[str, Any] | None = None,
        importance: float | None = None,
    ) -> list[Message]:
        """Store a string, an OpenAI-style dict or a list of them: all, or on an error none.

        Turns without text, system and tool turns, and messages that were erased before are left out.
        """
        user = read_id(user, "user")
        drafts = read_messages(messages, session=session, at=at, metadata=metadata, importance=importance)
        stored = add_messages(self._database, user, drafts, self._settings.timezone)
        self._worker.wake()
        return stored

    def recall(
        self,
        query: Messages,
        *,
        user: str,
        budget: int = 512,
        at: When | None = None,
        since: When | None = None,
        until: When | None = None,
        where: Mapping[str, Any] | None = None,
        count_tokens: Callable[[str], int] | None = None,
        reinforce: bool = False,
    ) -> Recollection:
        """What answers `query`, in at most `budget` tokens, as the memory stood at `at`.

        `query` may be the live chat: its last turn is the question, and none of its turns is recalled back.
        """
        if count_tokens is not None and not callable(count_tokens):
            raise InputError("count_tokens must be a function from a string to its number of tokens.")
        request = Request(
            user=read_id(user, "user"),
            chat=read_chat(query),
            live=not isinstance(query, str),
            budget=read_count(budget, "budget"),
            count=count_tokens or estimate_tokens,
            at=read_optional_time(at, "at"),
            since=read_optional_time(since, "since"),
            until=read_optional_time(until, "until"),
            where=read_where(where),
            reinforce=reinforce,
        )
        return self._recaller.recall(request)

    def consolidate(
        self,
        *,
        user: str | None = None,
        at: When | None = None,
        retry: bool = False,
        progress: Progress | None = None,
    ) -> Consolidation:
        """Return once all work due at `at` is done or has failed, whoever ran it.

        `retry` gives jobs that have used up their attempts new ones. `progress` gets (done, total) jobs.
        """
        moment = read_optional_time(at, "at")
        finish_erasing(self._database)
        owner = None if user is None else self._owner(user)
        if user is not None and not owner:
            return Consolidation(0, 0, ())
        due = micros_in(moment, owner.zone if owner else read_zone(self._settings.timezone), now_micros())
        return self._worker.drain(max(0, due), owner.key if owner else None, retry=retry, progress=progress)

    def reindex(self, *, user: str | None = None, progress: Progress | None = None) -> Consolidation:
        """Make the vectors afresh with this Memory's embedder. Words find everything meanwhile."""
        if not self._embedding or not self._vectorizer:
            raise InputError("reindex needs an embedder, and this Memory was opened without one.")
        self._vectorizer.passages(["ready"])  # An embedder that does not work must not cost the vectors there are.
        for owner in self._owners(user):
            self._embedding.start_over(owner.key)
        return self.consolidate(user=user, progress=progress)

    def facts(
        self,
        *,
        user: str,
        subject: str | None = None,
        at: When | None = None,
        true_at: When | None = None,
        history: bool = False,
    ) -> list[Fact]:
        """The current facts, those that held at `true_at`, or with `history` all, as they were known at `at`."""
        user, subject = read_id(user, "user"), read_optional_id(subject, "subject")
        moment, then = read_optional_time(at, "at"), read_optional_time(true_at, "true_at")
        with self._database.read() as sql:
            owner = users.find(sql, user)
            return (
                browsing.facts(sql, owner, subject, Clock.at(moment, owner.zone), then, history=history)
                if owner
                else []
            )

    def profile(self, *, user: str, subject: str | None = None, at: When | None = None) -> Profile:
        """The profile of the user, or of someone they mention. It is empty if nothing is known."""
        user, subject, moment = (
            read_id(user, "user"),
            read_optional_id(subject, "subject"),
            read_optional_time(at, "at"),
        )
        with self._database.read() as sql:
            if owner := users.find(sql, user):
                return browsing.profile(sql, owner, subject, Clock.at(moment, owner.zone))
        return Profile(subject or UNNAMED, "", Clock.at(moment, read_zone(self._settings.timezone)).now)

    def timeline(
        self,
        *,
        user: str,
        level: Level = "day",
        since: When | None = None,
        until: When | None = None,
        at: When | None = None,
    ) -> list[Summary]:
        """The closed sessions, days, weeks or months that overlap the span, in time order."""
        if level not in LEVELS:
            raise InputError(f"level must be one of {', '.join(LEVELS)}, not {level!r:.40}.")
        user, moment = read_id(user, "user"), read_optional_time(at, "at")
        first, last = read_optional_time(since, "since"), read_optional_time(until, "until")
        with self._database.read() as sql:
            owner = users.find(sql, user)
            return browsing.timeline(sql, owner, level, first, last, Clock.at(moment, owner.zone)) if owner else []

    def pin(
        self, *, user: str, ids: Iterable[str] | None = None, facts: Iterable[str] | None = None, pinned: bool = True
    ) -> tuple[str, ...]:
        """Keep messages, or those that state some facts, from fading. Returns the ids of the messages found."""
        if ids is None and facts is None:
            raise InputError("Say what to pin: ids or facts.")
        wanted, stated = read_ids(ids, "ids") or [], read_ids(facts, "facts") or []
        owner = self._owner(user)
        return editing.pin(self._database, owner.key, wanted, stated, pinned=bool(pinned)) if owner else ()

    def messages(
        self,
        *,
        user: str,
        ids: Iterable[str] | None = None,
        session: str | None = None,
        since: When | None = None,
        until: When | None = None,
    ) -> Iterator[Message]:
        """The messages in time order, from `since` up to but not including `until`."""
        first, last = read_optional_time(since, "since"), read_optional_time(until, "until")
        scope = Scope(read_ids(ids, "ids"), read_optional_id(session, "session"))
        if not (owner := self._owner(user)):
            return iter(())
        scope = replace(scope, since=micros_in(first, owner.zone, -NEVER), until=micros_in(last, owner.zone, NEVER))
        return self._pages(owner, scope)

    def forget(
        self,
        *,
        user: str,
        ids: Iterable[str] | None = None,
        facts: Iterable[str] | None = None,
        session: str | None = None,
        where: Mapping[str, Any] | None = None,
        everything: bool = False,
        dry_run: bool = False,
    ) -> Erasure:
        """Erase messages and all that was derived from them.

        `ids` and `facts` (the messages that state them) add up. `session` and `where` narrow the choice.
        """
        user = read_id(user, "user")
        session = read_optional_id(session, "session")
        scope = Scope(read_ids(ids, "ids"), session, where=read_where(where))
        if not isinstance(everything, bool) or everything == (scope != Scope() or facts is not None):
            raise InputError("Say what to forget: either ids, facts, session or where, or else everything=True.")
        try:
            return erase(self._database, user, None if everything else scope, read_ids(facts, "facts"), dry_run=dry_run)
        finally:
            if not dry_run:
                self._recaller.searcher.indexes.drop(user)

    def set_user(self, user: str, *, name: str | None = None, timezone: str | None = None) -> User:
        """Say what the user is called in chats, and in which zone their days begin. None changes nothing."""
        user, name = read_id(user, "user"), read_optional_id(name, "name")
        if timezone is not None:
            read_zone(timezone)
        owner = editing.describe_user(self._database, user, name, timezone)
        self._worker.wake()
        with self._database.read() as sql:
            return self._user(owner, messages.count(sql, owner.key))

    def users(self) -> list[User]:
        with self._database.read() as sql:
            return [self._user(owner, messages.count(sql, owner.key)) for owner in users.every(sql)]

    def status(self, *, user: str | None = None) -> Status:
        """Counts and problems, of the whole store or of one user."""
        owners = self._owners(user)
        pending, failures = 0, Counter[str]()
        with self._database.read() as sql:
            stored = sum(messages.count(sql, owner.key) for owner in owners)
            embedded = sum(vectors.count(sql, owner.key) for owner in owners)
            for key in [None] if user is None else [owner.key for owner in owners]:
                pending, reasons = jobs.tally(sql, self._worker.wanted(now_micros(), key))
                failures.update(reasons)
        problems: list[str | None] = [*failures]
        if self._vectorizer:
            problems += [self._vectorizer.problem, *(self._vectorizer.mismatch(o.embedder) for o in owners)]
        return Status(
            store=self._database.location,
            embedder=self._vectorizer.name if self._vectorizer else None,
            users=len(owners),
            messages=stored,
            embedded=embedded,
            pending_jobs=pending,
            failed_jobs=failures.total(),
            problems=tuple(dict.fromkeys(filter(None, problems))),
        )

    def _owner(self, user: str) -> Owner | None:
        user = read_id(user, "user")
        with self._database.read() as sql:
            return users.find(sql, user)

    def _owners(self, user: str | None) -> list[Owner]:
        if user is not None:
            return list(filter(None, [self._owner(user)]))
        with self._database.read() as sql:
            return users.every(sql)

    def _user(self, owner: Owner, count: int) -> User:
        return User(owner.id, owner.name, owner.timezone or self._settings.timezone, count)

    def _pages(self, owner: Owner, scope: Scope) -> Iterator[Message]:
        """A transaction for each page, so that a slow reader never holds up an erase."""
        after = None
        while True:
            with self._database.read() as sql:
                found, after = messages.page(sql, owner.key, scope, after)
            yield from found.values()
            if after is None:
                return


def _vectorizer(embedder: EmbedderChoice) -> Vectorizer | None:
    if embedder is False:
        return None
    if isinstance(embedder, str | os.PathLike):
        return Vectorizer(LocalEmbedder(embedder))
    if not isinstance(getattr(embedder, "name", None), str) or not hasattr(embedder, "embed"):
        raise InputError("embedder must be a model's name or folder, an object with `name` and `embed`, or False.")
    return Vectorizer(embedder)


def _shut_down(worker: Worker, database: Database) -> None:
    worker.stop()
    database.close()
