"""The parts behind one Memory, wired together, and the upkeep that spans them."""

import os
import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

from latewood.consolidation import schedule
from latewood.consolidation.checking import check_user, repair_user
from latewood.consolidation.embedding import Embedding
from latewood.consolidation.erasing import erase, finish_erasing
from latewood.consolidation.summarising import Summarising
from latewood.consolidation.thinking import RuleExtractor, Thinking
from latewood.consolidation.worker import Handler, Progress, Worker
from latewood.consolidation.written.calling import Caller
from latewood.consolidation.written.portraying import Portraying
from latewood.consolidation.written.post_thinking import PostThinking
from latewood.consolidation.written.rebuilding import Rebuild, plan_rebuild, queue_rebuild
from latewood.consolidation.written.summaries import SummaryWriting
from latewood.errors import InputError, StoreError
from latewood.models.asking import Asker
from latewood.models.embedder import Embedder, LocalEmbedder
from latewood.models.llm import Completion, LanguageModel
from latewood.models.prompting import Prompts, read_folder
from latewood.models.vectorizer import Vectorizer
from latewood.recall.engine import Recaller
from latewood.recall.plan import plan_by_rules
from latewood.recall.presets import read_preset
from latewood.recall.search import Searcher
from latewood.records import Checkup, Consolidation, Erasure, Estimate, Fault, Status
from latewood.settings import Settings
from latewood.store import jobs, messages, open_database, users, vectors
from latewood.store.jobs import Wanted
from latewood.store.messages import Scope
from latewood.store.users import Owner
from latewood.times import micros_in, now_micros, read_zone

EmbedderChoice = str | os.PathLike[str] | Embedder | Literal[False]


class Engine:
    def __init__(
        self,
        store: str | os.PathLike[str] | None,
        llm: LanguageModel | None,
        embedder: EmbedderChoice,
        settings: Settings,
    ) -> None:
        stopping = threading.Event()
        read_preset(settings.preset, settings.without)
        self.settings = settings
        self.vectorizer = _vectorizer(embedder)
        self.asker = self._asker(llm, stopping)
        self.database = database = open_database(store)
        self.embedding = Embedding(database, self.vectorizer, stopping) if self.vectorizer else None
        self.worker = Worker(database, self._handlers(), stopping)
        embed_backlog = self.embedding.embed if self.embedding else None
        self.searcher = Searcher(database, self.vectorizer, embed_backlog, settings.cache_mb << 20)
        self.recaller = self._recaller()

    def _asker(self, llm: LanguageModel | None, stopping: threading.Event) -> Asker | None:
        settings = self.settings
        if llm is None:
            if settings.llm_planner or settings.llm_gate:
                raise InputError("llm_planner and llm_gate need an LLM. Pass llm=LLM(...), or turn them off.")
            return None
        if not isinstance(getattr(llm, "name", None), str) or not hasattr(llm, "complete"):
            raise InputError("llm must be a latewood.LLM(model, ...), or an object with `name` and `complete`.")
        overrides = read_folder(Path(settings.prompts).expanduser()) if settings.prompts else {}
        return Asker(llm, Prompts(overrides, settings.instructions), settings.llm_concurrency, self._spend, stopping)

    def _handlers(self) -> dict[str, Handler]:
        rules = RuleExtractor(self.database, self.vectorizer, self.embedding)
        handlers: dict[str, Handler] = {
            schedule.THINK: Thinking(self.database, rules).run,
            schedule.SUMMARISE: Summarising(self.database, with_model=bool(self.asker)).run,
        }
        if self.embedding:
            handlers |= dict.fromkeys(schedule.EMBEDDER_KINDS, self.embedding.run)
        if self.asker:
            caller = Caller(self.database, self.asker)
            handlers[schedule.POST_THINK] = PostThinking(caller, rules).run
            handlers[schedule.WRITE] = SummaryWriting(caller).run
            handlers[schedule.PORTRAY] = Portraying(caller).run
        return handlers

    def _recaller(self) -> Recaller:
        if not self.asker or not (self.settings.llm_planner or self.settings.llm_gate):
            return Recaller(self.database, self.searcher)
        from latewood.recall.judging import Judge

        judge = Judge(self.asker)
        planner = judge.plan if self.settings.llm_planner else plan_by_rules
        return Recaller(self.database, self.searcher, planner, judge.gate if self.settings.llm_gate else None)

    def _spend(self, user: str, reply: Completion) -> None:
        # A reply that has been paid for is not thrown away for want of its accounting.
        with suppress(StoreError), self.database.write(durable=False) as sql:
            users.spend(sql, user, 1, reply.prompt_tokens, reply.completion_tokens)

    def start(self) -> None:
        """A thread waits on the LLM most of the time, so with one there are several, each on another user."""
        self.worker.start(self.settings.llm_concurrency if self.asker else 1)

    def close(self) -> None:
        self.worker.stop()
        self.database.close()

    def owner(self, user: str) -> Owner | None:
        with self.database.read() as sql:
            return users.find(sql, user)

    def owners(self, user: str | None) -> list[Owner]:
        """One user if they are stored, or with None everyone."""
        with self.database.read() as sql:
            return users.every(sql) if user is None else list(filter(None, [users.find(sql, user)]))

    def need_llm(self, purpose: str) -> Asker:
        if not self.asker:
            raise InputError(f"{purpose} needs an LLM. Pass llm=LLM(...) to Memory, or --llm on the command line.")
        return self.asker

    def consolidate(
        self, user: str | None, at: datetime | None, *, retry: bool, rebuild: bool, progress: Progress | None
    ) -> Consolidation:
        finish_erasing(self.database)
        if self.asker and (retry or rebuild):
            self.asker.paused = None
        if rebuild:
            self.rebuild(user, dry_run=False)
        owner = None if user is None else self.owner(user)
        if user is not None and not owner:
            return Consolidation(0, 0, ())
        due = micros_in(at, owner.zone if owner else read_zone(self.settings.timezone), now_micros())
        return self.worker.drain(max(0, due), owner.key if owner else None, retry=retry, progress=progress)

    def erase(self, user: str, scope: Scope | None, facts: Sequence[str] | None, *, dry_run: bool) -> Erasure:
        try:
            return erase(self.database, user, scope, facts, dry_run=dry_run, with_model=bool(self.asker))
        finally:
            if not dry_run:
                self.searcher.indexes.drop(user)

    def drop_vectors(self, user: str | None) -> None:
        if not self.embedding or not self.vectorizer:
            raise InputError("reindex needs an embedder, and this Memory was opened without one.")
        self.vectorizer.passages(["ready"])  # An embedder that does not work must not cost the vectors there are.
        for owner in self.owners(user):
            self.embedding.start_over(owner.key)

    def rebuild(self, user: str | None, *, dry_run: bool) -> Estimate:
        asker, planned = self.need_llm("A rebuild"), list[Rebuild]()
        for owner in self.owners(user):
            if not dry_run:
                with self.database.write() as sql:
                    jobs.cancel(sql, owner.key, [schedule.POST_THINK])  # The plan covers their messages.
            with self.database.read() as sql:
                planned.append(plan_rebuild(sql, users.get(sql, owner.key) or owner, asker))
            if not dry_run:
                with self.database.write() as sql:
                    if users.touch(sql, owner.key):
                        queue_rebuild(sql, owner, planned[-1])
        return Estimate(sum(p.estimate.calls for p in planned), sum(p.estimate.prompt_tokens for p in planned))

    def check(self, user: str | None, *, repair: bool) -> Checkup:
        if damage := self.database.damage():  # Writing to a damaged file could lose more of it.
            return Checkup(0, 0, (Fault("file", None, "The file is damaged. Restore a backup.", tuple(damage)),), ())
        owners, stored, faults, repaired = self.owners(user), 0, list[Fault](), list[Fault]()
        for owner in owners:
            count, found = check_user(self.database, owner.key)
            if found and repair:
                repair_user(self.database, owner.key)
                self.worker.drain(now_micros(), owner.key, retry=False, progress=None)
                before, found = found, check_user(self.database, owner.key)[1]
                repaired += [fault for fault in before if fault not in found]
            stored += count
            faults += found
        return Checkup(len(owners), stored, tuple(faults), tuple(repaired))

    def status(self, user: str | None) -> Status:
        owners = self.owners(user)
        kinds = [*schedule.RULE_KINDS, *schedule.LLM_KINDS, *(schedule.EMBEDDER_KINDS if self.vectorizer else ())]
        stored, embedded, pending, failures = 0, 0, 0, Counter[str]()
        with self.database.read() as sql:
            for key in [None] if user is None else [owner.key for owner in owners]:
                stored, embedded = messages.count(sql, key), vectors.count(sql, key)
                pending, reasons = jobs.tally(sql, Wanted(kinds, now_micros(), key))
                failures.update(reasons)
            usage = users.usage(sql, user)
        problems: list[str | None] = [*failures, self.asker.paused if self.asker else None]
        if self.vectorizer:
            problems += [self.vectorizer.problem, *(self.vectorizer.mismatch(owner.embedder) for owner in owners)]
        return Status(
            store=self.database.location,
            embedder=self.vectorizer.name if self.vectorizer else None,
            llm=self.asker.llm.name if self.asker else None,
            users=len(owners),
            messages=stored,
            embedded=embedded,
            pending_jobs=pending,
            failed_jobs=failures.total(),
            usage=usage,
            problems=tuple(dict.fromkeys(filter(None, problems))),
        )


def _vectorizer(embedder: EmbedderChoice) -> Vectorizer | None:
    if embedder is False:
        return None
    if isinstance(embedder, str | os.PathLike):
        return Vectorizer(LocalEmbedder(embedder))
    if not isinstance(getattr(embedder, "name", None), str) or not hasattr(embedder, "embed"):
        raise InputError("embedder must be a model's name or folder, an object with `name` and `embed`, or False.")
    return Vectorizer(embedder)
