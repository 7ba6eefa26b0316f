"""The facade: it checks arguments and delegates."""

import os
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC
from pathlib import Path
from typing import Any, Self, TypeVar

from latewood.arguments import (
    Messages,
    read_count,
    read_id,
    read_ids,
    read_keep_days,
    read_messages,
    read_optional_id,
    read_share,
    read_topic,
    read_where,
)
from latewood.engine import EmbedderChoice, Engine
from latewood.erasure import Choice, erase
from latewood.erasure.scrub import finish_erasing
from latewood.errors import InputError
from latewood.ingest import edits
from latewood.ingest.corrections import retract
from latewood.ingest.feedback import add_feedback
from latewood.ingest.messages import add_messages
from latewood.integrity import check
from latewood.jobs.embed import drop_vectors
from latewood.jobs.expire import EXPIRE
from latewood.jobs.rebuild import rebuild_with_llm
from latewood.jobs.rederive import queue_everyone
from latewood.jobs.worker import Worker
from latewood.knowledge.fact_base import UNNAMED
from latewood.language.tokens import estimate_tokens
from latewood.models.embedder import DEFAULT_MODEL
from latewood.models.llm import LanguageModel
from latewood.privacy import careful_handlers, catch_up, muting
from latewood.queries import messages as paging
from latewood.queries.facts import Selection, facts
from latewood.queries.profile import profile
from latewood.queries.status import status
from latewood.queries.timeline import periods, read_span, timeline
from latewood.recall import recall
from latewood.recall.presets import read_preset
from latewood.recall.request import Request, read_chat
from latewood.recall.retrieve import Retriever
from latewood.records import (
    Checkup,
    Consolidation,
    DateOrder,
    Erasure,
    Estimate,
    Export,
    ExportFormat,
    Fact,
    Feedback,
    Import,
    Level,
    Message,
    Mute,
    Period,
    Profile,
    Progress,
    Recollection,
    Status,
    Summary,
    User,
)
from latewood.settings import Settings
from latewood.store import feedback, mutes, users
from latewood.store.database import Sql, count_rows
from latewood.store.messages import Scope
from latewood.store.users import Owner
from latewood.times import NEVER, Clock, When, micros_in, now_micros, read_optional_time, read_zone

T = TypeVar("T")


class Memory:
    """Long-term memory for any number of users, in one store. Safe across threads and processes.

    store: the path of a SQLite file, a postgresql:// URL, or None for one in the user's data folder.
    llm: an `LLM`, or an object with `name` and `complete`. None is needed.
    embedder: a model's name or folder, an object with `name` and `embed`, or False for words alone.
    background: run jobs on a thread. With False they wait for `consolidate`.
    """

    def __init__(
        self,
        store: str | os.PathLike[str] | None = None,
        *,
        llm: LanguageModel | None = None,
        embedder: EmbedderChoice = DEFAULT_MODEL,
        settings: Settings | None = None,
        background: bool = True,
    ) -> None:
        if not isinstance(settings, Settings | None):
            raise InputError(f"settings must be a latewood.Settings, not {type(settings).__name__}.")
        settings = settings or Settings()
        read_preset(settings.preset, settings.without)
        self._engine = engine = Engine(store, llm, embedder, settings)
        self._database, self._retriever = engine.database, Retriever(engine)
        self._worker = Worker(engine.database, careful_handlers(engine), engine.stopping, [EXPIRE.name])
        self._shut_down = weakref.finalize(self, self._worker.close)
        queue_everyone(engine)
        if background:  # A thread waits on the LLM most of the time, so with one there are several.
            self._worker.start(settings.llm_concurrency if engine.client else 1)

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
        replaces: Iterable[str] | None = None,
        expires: When | None = None,
    ) -> list[Message]:
        """Store a string, an OpenAI-style dict or a list of them: all, or on an error none.

        Turns without text, system and tool turns, and messages that were erased before are left out.
        `replaces` has the ids of facts, or of messages, that the message makes outdated.
        At the time that it `expires`, it is erased.
        """
        user = read_id(user, "user")
        drafts = read_messages(
            messages,
            session=session,
            at=at,
            metadata=metadata,
            importance=importance,
            replaces=replaces,
            expires=expires,
        )
        stored = add_messages(self._engine, user, drafts).stored if drafts else []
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
        preset: str | None = None,
        min_relevance: float | None = None,
    ) -> Recollection:
        """What answers `query`, in at most `budget` tokens, as the memory stood at `at`.

        `query` may be the live chat: its last turn is the question, and none of its turns is recalled back.
        A line that is less likely than `min_relevance` to bear on it is left out, so the result may be empty.
        None is the tuned cut-off, and 0 fills the budget.
        """
        if count_tokens is not None and not callable(count_tokens):
            raise InputError("count_tokens must be a function from a string to its number of tokens.")
        settings = self._engine.settings
        stages = read_preset(settings.preset if preset is None else preset, settings.without)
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
            min_relevance=read_share(min_relevance, "min_relevance"),
        )
        return recall(self._engine, self._retriever, request, stages)

    def consolidate(
        self,
        *,
        user: str | None = None,
        at: When | None = None,
        retry: bool = False,
        rebuild: bool = False,
        progress: Progress | None = None,
    ) -> Consolidation:
        """Return once all work due at `at` is done or has failed, whoever ran it.

        `retry` gives jobs that have used up their attempts new ones, and ends a pause of the LLM.
        `rebuild` has the LLM redo whatever rules, another model or an older prompt made.
        `progress` gets (done, total) jobs.
        """
        user, moment = read_optional_id(user, "user"), read_optional_time(at, "at")
        catch_up(self._engine, user)
        finish_erasing(self._database)
        if self._engine.client and (retry or rebuild):
            self._engine.client.paused = None
        if rebuild:
            rebuild_with_llm(self._engine, user, dry_run=False)
        owner = None if user is None else self._engine.owner(user)
        if user is not None and not owner:
            return Consolidation(0, 0, ())
        due = micros_in(moment, owner.zone if owner else read_zone(self._engine.settings.timezone), now_micros())
        return self._worker.drain(max(0, due), owner.key if owner else None, retry=retry, progress=progress)

    def estimate_rebuild(self, *, user: str | None = None) -> Estimate:
        """About what `consolidate(rebuild=True)` would ask of the LLM. It makes no call."""
        return rebuild_with_llm(self._engine, read_optional_id(user, "user"), dry_run=True)

    def reindex(self, *, user: str | None = None, progress: Progress | None = None) -> Consolidation:
        """Make the vectors afresh with this Memory's embedder. Words find everything meanwhile."""
        drop_vectors(self._engine, read_optional_id(user, "user"))
        return self.consolidate(user=user, progress=progress)

    def facts(
        self,
        *,
        user: str,
        subject: str | None = None,
        at: When | None = None,
        true_at: When | None = None,
        history: bool = False,
        ids: Iterable[str] | None = None,
        containing: str | None = None,
        newest_first: bool = False,
        offset: int = 0,
        limit: int | None = None,
    ) -> list[Fact]:
        """The current facts, those that held at `true_at`, or with `history` all, as they were known at `at`.

        `ids` and `containing` (words of the text) narrow them. `newest_first` goes by when each was last stated.
        """
        wanted = Selection(
            subject=read_optional_id(subject, "subject"),
            at=read_optional_time(at, "at"),
            true_at=read_optional_time(true_at, "true_at"),
            history=history,
            ids=read_ids(ids, "ids"),
            containing=read_optional_id(containing, "containing"),
            newest_first=newest_first,
            offset=read_count(offset, "offset") if offset else 0,
            limit=None if limit is None else read_count(limit, "limit"),
        )
        return self._listed(user, lambda sql, owner: facts(sql, owner, wanted))

    def profile(
        self, *, user: str, subject: str | None = None, at: When | None = None, mood_days: int | None = None
    ) -> Profile:
        """The profile of the user, or of someone they mention. `mood_days` keeps only the last so many moods."""
        user, subject = read_id(user, "user"), read_optional_id(subject, "subject")
        moment, days = read_optional_time(at, "at"), None if mood_days is None else read_count(mood_days, "mood_days")
        catch_up(self._engine, user)
        with self._database.read() as sql:
            if owner := users.find(sql, user):
                return profile(sql, owner, subject, Clock.at(moment, owner.zone), days)
        return Profile(subject or UNNAMED, "", Clock.at(moment, read_zone(self._engine.settings.timezone)).now)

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
        span, moment = read_span(level, since, until), read_optional_time(at, "at")
        return self._listed(user, lambda sql, owner: timeline(sql, owner, *span, Clock.at(moment, owner.zone)))

    def activity(
        self, *, user: str, level: Level = "day", since: When | None = None, until: When | None = None
    ) -> list[Period]:
        """How many messages each session, day, week or month that overlaps the span has, closed or not."""
        span = read_span(level, since, until)
        return self._listed(user, lambda sql, owner: periods(sql, owner, *span))

    def pin(
        self, *, user: str, ids: Iterable[str] | None = None, facts: Iterable[str] | None = None, pinned: bool = True
    ) -> tuple[str, ...]:
        """Keep messages, or those that state some facts, from fading. Returns the ids of the messages found."""
        if ids is None and facts is None:
            raise InputError("Say what to pin: ids or facts.")
        wanted, stated = read_ids(ids, "ids") or [], read_ids(facts, "facts") or []
        return edits.pin(self._database, read_id(user, "user"), wanted, stated, pinned=bool(pinned))

    def retract(self, *, user: str, facts: Iterable[str]) -> tuple[str, ...]:
        """Take away facts that were misread or never true. Their messages stay. Returns the ids that named a fact."""
        if not (wrong := read_ids(facts, "facts")):
            raise InputError("Say what to retract: the ids of facts.")
        return retract(self._database, read_id(user, "user"), wrong)

    def mark_followed_up(self, *, user: str, facts: Iterable[str]) -> None:
        """Take plans off the profile's `follow_ups`, once they have been asked about."""
        edits.mark_followed_up(self._database, read_id(user, "user"), read_ids(facts, "facts") or [])

    def add_feedback(
        self,
        question: str,
        *,
        user: str,
        right: bool,
        answer: str | None = None,
        sources: Iterable[str] = (),
        at: When | None = None,
    ) -> Feedback:
        """Record that a question, asked at `at`, was answered rightly or wrongly, for `latewood tune prompts`.

        `answer` is the right one. The feedback is erased with any of the messages in `sources`.
        """
        user, moment = read_id(user, "user"), read_optional_time(at, "at")
        return add_feedback(self._engine, user, question, right, answer, sources, moment)

    def feedback(self, *, user: str) -> list[Feedback]:
        """The user's feedback, in time order."""
        return self._listed(user, lambda sql, owner: feedback.every(sql, owner.key))

    def messages(
        self,
        *,
        user: str,
        ids: Iterable[str] | None = None,
        session: str | None = None,
        since: When | None = None,
        until: When | None = None,
        last: int | None = None,
    ) -> Iterator[Message]:
        """The messages in time order, from `since` up to but not including `until`, or only the `last` so many."""
        most = None if last is None else min(read_count(last, "last"), NEVER)
        owner, scope = self._scope(user, ids, session, since, until)
        if not owner:
            return iter(())
        if most is None:
            return paging.every(self._database, owner.key, scope)
        with self._database.read() as sql:
            return reversed(paging.page(sql, owner.key, scope, None, most, newest_first=True)[0])

    def page_messages(
        self,
        *,
        user: str,
        ids: Iterable[str] | None = None,
        session: str | None = None,
        since: When | None = None,
        until: When | None = None,
        beyond: str | None = None,
        cursor: str | None = None,
        limit: int = 100,
        newest_first: bool = False,
    ) -> tuple[list[Message], str | None]:
        """One page of `messages`, and the `cursor` of the next, or None after the last.

        The first page starts just past the message whose id is `beyond`.
        """
        beyond = read_optional_id(beyond, "beyond")
        place, most = paging.read_cursor(cursor), min(read_count(limit, "limit"), NEVER)
        owner, scope = self._scope(user, ids, session, since, until)
        if not owner:
            return [], None
        with self._database.read() as sql:
            if beyond and not place:
                place = paging.position_of(sql, owner.key, beyond)
            return paging.page(sql, owner.key, scope, place, most, newest_first=newest_first)

    def forget(
        self,
        *,
        user: str,
        ids: Iterable[str] | None = None,
        facts: Iterable[str] | None = None,
        session: str | None = None,
        where: Mapping[str, Any] | None = None,
        about: str | None = None,
        everything: bool = False,
        dry_run: bool = False,
        scrub: bool = True,
    ) -> Erasure:
        """Erase messages and all that was derived from them.

        `ids`, `facts` (the messages that state them) and `about` (those on a topic) add up. `session` and `where`
        narrow the choice. `ids` may name feedback too. A topic is a guess, so look at it with `dry_run` first.
        Without `scrub`, the erased bytes stay in a SQLite file until the next `forget` or `consolidate`.
        """
        user, session, topic = read_id(user, "user"), read_optional_id(session, "session"), read_topic(about)
        scope = Scope(read_ids(ids, "ids"), session, where=read_where(where))
        if not isinstance(everything, bool) or everything == (scope != Scope() or facts is not None or bool(topic)):
            raise InputError("Say what to forget: either ids, facts, about, session or where, or else everything=True.")
        choice = Choice(None if everything else scope, read_ids(facts, "facts"))
        if dry_run or not everything:
            catch_up(self._engine, user)
        erasure = erase(self._engine, user, choice, topic, dry_run=dry_run)
        if not dry_run:
            self._retriever.indexes.drop(user)
            if scrub:
                finish_erasing(self._database)
        return erasure

    def mute(
        self,
        *,
        user: str,
        about: str | None = None,
        ids: Iterable[str] | None = None,
        facts: Iterable[str] | None = None,
        muted: bool = True,
    ) -> tuple[str, ...]:
        """Keep messages, and never bring them up. A topic covers what is said on it later too.

        `muted=False` lifts that. Returns the ids of the messages that it muted, or brought back.
        """
        if about is None and ids is None and facts is None:
            raise InputError("Say what to mute: about, ids or facts.")
        chosen = read_topic(about), read_ids(ids, "ids") or [], read_ids(facts, "facts") or []
        catch_up(self._engine, user := read_id(user, "user"))
        found = (muting.mute if muted else muting.unmute)(self._engine, user, *chosen)
        self._worker.wake()
        return found

    def mutes(self, *, user: str) -> list[Mute]:
        """The muted topics, and last the messages that were muted one by one."""
        return self._listed(user, lambda sql, owner: mutes.every(sql, owner.key))

    def set_user(
        self, user: str, *, name: str | None = None, timezone: str | None = None, keep_days: int | None = None
    ) -> User:
        """Say what the user is called in chats, and in which zone their days begin. None changes nothing.

        With `keep_days`, messages are erased when they are that old, those stored already too. 0 keeps them for ever.
        """
        user, name, days = read_id(user, "user"), read_optional_id(name, "name"), read_keep_days(keep_days)
        if timezone is not None:
            read_zone(timezone)
        catch_up(self._engine, user)  # What has expired must not come back with a longer `keep_days`.
        owner = edits.describe_user(self._database, user, name, timezone, days)
        catch_up(self._engine, user)
        self._worker.wake()
        with self._database.read() as sql:
            return self._user(sql, owner)

    def users(self, *, user: str | None = None, after: str | None = None, limit: int | None = None) -> list[User]:
        """Who is stored, in the order of their ids: everyone, one `user`, or a page of those `after` an id."""
        user, after = read_optional_id(user, "user"), read_optional_id(after, "after") or ""
        most = NEVER if limit is None else min(read_count(limit, "limit"), NEVER)
        catch_up(self._engine, user)
        with self._database.read() as sql:
            return [self._user(sql, owner) for owner in users.page(sql, user, after, most)]

    def import_file(
        self,
        path: str | os.PathLike[str],
        *,
        user: str | None = None,
        default_user: str | None = None,
        me: str | None = None,
        date_order: DateOrder | None = None,
        at: When | None = None,
        dry_run: bool = False,
        progress: Progress | None = None,
    ) -> Import:
        """Add what is new in a chat history or in an export of Latewood's own. The content tells the format.

        Messages go to `user`, else to the users that the file names, else to `default_user`.
        `me` is the user's name in a chat between people, and `at` dates the messages that have no time.
        """
        from latewood.transfer.importing import Choices, import_file

        whose = read_optional_id(user, "user"), read_optional_id(default_user, "default_user")
        choices = Choices(*whose, read_optional_id(me, "me"), date_order, read_optional_time(at, "at"), bool(dry_run))
        try:
            return import_file(self._engine, path, choices, progress)
        finally:
            self._worker.wake()

    def export(
        self, path: str | os.PathLike[str], *, user: str | None = None, format: ExportFormat | None = None
    ) -> Export:
        """Write one user or all to JSON Lines that `import_file` restores, or, as for a .md path, to Markdown."""
        from latewood.transfer.exporting import export

        catch_up(self._engine, user := read_optional_id(user, "user"))
        return export(self._database, path, user, format)

    def backup(self, path: str | os.PathLike[str]) -> Path:
        """Copy the whole store, while it is in use, to a file that opens as a store."""
        from latewood.transfer.files import backup

        catch_up(self._engine, None)
        return backup(self._database, path)

    def check(self, *, user: str | None = None, repair: bool = False) -> Checkup:
        """Verify the store against its messages. `repair` remakes what does not stand, and changes no message."""
        return check(self._engine, self._worker, read_optional_id(user, "user"), repair=bool(repair))

    def status(self, *, user: str | None = None) -> Status:
        """Counts and problems, of the whole store or of one user."""
        catch_up(self._engine, user := read_optional_id(user, "user"))
        return status(self._engine, user)

    def _listed(self, user: str, read: Callable[[Sql, Owner], list[T]]) -> list[T]:
        """Nothing, for a user who is not stored."""
        catch_up(self._engine, user := read_id(user, "user"))
        with self._database.read() as sql:
            return read(sql, owner) if (owner := users.find(sql, user)) else []

    def _user(self, sql: Sql, owner: Owner) -> User:
        zone = owner.timezone or self._engine.settings.timezone
        return User(owner.id, owner.name, zone, count_rows(sql, "messages", owner.key), owner.keep_days)

    def _scope(
        self, user: str, ids: object, session: object, since: object, until: object
    ) -> tuple[Owner | None, Scope]:
        """The arguments are checked even for a user who is not stored."""
        catch_up(self._engine, user := read_id(user, "user"))
        owner = self._engine.owner(user)
        zone = owner.zone if owner else UTC
        start, end = read_optional_time(since, "since"), read_optional_time(until, "until")
        first, last = micros_in(start, zone, -NEVER), micros_in(end, zone, NEVER)
        return owner, Scope(read_ids(ids, "ids"), read_optional_id(session, "session"), since=first, until=last)
