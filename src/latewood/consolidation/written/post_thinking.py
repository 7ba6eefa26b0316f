"""Post-thinking: one call for each exchange or window inserts, closes and merges facts, and rates the messages."""

from collections.abc import Mapping
from dataclasses import replace

from latewood.consolidation import schedule
from latewood.consolidation.guarding import derive
from latewood.consolidation.thinking import RuleExtractor
from latewood.consolidation.written.believing import believe
from latewood.consolidation.written.calling import Caller
from latewood.consolidation.written.window import Window, extraction_prompt, window_around
from latewood.knowledge.thoughts import Thought
from latewood.language.relations import relation
from latewood.store import jobs, messages, thoughts
from latewood.store.database import Sql, batches
from latewood.store.jobs import Job
from latewood.store.users import Owner
from latewood.times import now_micros


class PostThinking:
    def __init__(self, caller: Caller, rules: RuleExtractor) -> None:
        self._caller = caller
        self._rules = rules

    def run(self, job: Job) -> None:
        first, last = map(int, job.key.split("-"))
        seqs = range(first, last + 1)
        # A window that failed may have been too long or too slow for the model, so later attempts halve it.
        for some in batches(seqs, max(4, len(seqs) >> min(job.attempts + job.outages // 2, 4))):
            self._think(job, list(some))

    def _think(self, job: Job, seqs: list[int]) -> None:
        from latewood.consolidation.written.shapes import Extraction

        system = extraction_prompt(self._caller.asker.prompts)
        origin = self._caller.asker.origin(system)

        def gather(sql: Sql, owner: Owner) -> Window | None:
            done = thoughts.by_seq(sql, owner.key, seqs)
            said = messages.by_seq(sql, owner.key, [s for s in seqs if s not in done or done[s].origin != origin])
            return window_around(sql, owner, said) if any(m.role == "user" for m in said.values()) else None

        def make(owner: Owner, window: Window | None) -> tuple[Window, dict[int, Thought]] | None:
            if not window:
                return None
            room = 1024 if len(seqs) <= 4 else 4096
            reply = self._caller.ask(owner, system, window.text, Extraction, room, job.attempts)
            made, dropped = believe(window, reply, origin)
            self._caller.count_dropped(owner, dropped)
            return window, _completed(made, self._rules.extract(owner, window.new))

        def store(sql: Sql, owner: Owner, made: tuple[Window, dict[int, Thought]] | None) -> None:
            if made:
                thoughts.put(sql, owner, made[1], replace=True)
                jobs.enqueue(sql, owner.key, schedule.for_sessions(made[0].new.values(), owner.zone), now_micros())

        derive(self._caller.database, job, gather, make, store)


def _completed(made: Mapping[int, Thought], by_rules: Mapping[int, Thought]) -> dict[int, Thought]:
    """Where the model gave no rating, the rules' stands. No rating makes an allergy unimportant."""
    completed = {}
    for seq, thought in made.items():
        if thought.importance < 0:
            thought = replace(thought, importance=by_rules[seq].importance, feeling=by_rules[seq].feeling)
        weights = (relation(claim.statement.relation).importance for claim in thought.claims)
        completed[seq] = replace(thought, importance=max([thought.importance, *weights]))
    return completed
