"""Erases messages with all that rests on them. scrub.py then takes their bytes out of the file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from latewood.engine import Engine
from latewood.erasure.choosing import on_topic, related
from latewood.erasure.dependents import drop_dependents, drop_summaries
from latewood.erasure.preview import doomed_feedback, places, preview
from latewood.erasure.scrub import ask_for_scrub
from latewood.extraction.handover import hand_over
from latewood.jobs.remake import finish_remaking
from latewood.knowledge.fact_base import FactBase
from latewood.language.terms import forget_words
from latewood.records import Erasure, Message
from latewood.store import extractions, feedback, messages, users
from latewood.store.database import Sql
from latewood.store.messages import Scope
from latewood.store.users import Owner
from latewood.times import NEVER

_MOST_TOPICS = 8  # of the facts that are erased at once, for which other messages are sought


@dataclass(frozen=True, slots=True)
class Choice:
    """The messages in `scope`, with those that state `facts` among its ids. With no scope, the user."""

    scope: Scope | None
    facts: Sequence[str] | None = None

    def messages(self, sql: Sql, owner: Owner, fact_base: FactBase) -> tuple[dict[int, Message], tuple[str, ...]]:
        """With the ids of the feedback that goes with them."""
        scope = self.scope
        if scope and self.facts is not None:
            stating = fact_base.stating(set(self.facts)).values()
            scope = replace(scope, ids=[*(scope.ids or ()), *(id_ for some in stating for id_, _ in some)])
        found = dict(messages.scan(sql, owner.key, scope or Scope(), is_whole=True))
        return found, doomed_feedback(sql, owner, scope, found)


def erase(engine: Engine, user: str, choice: Choice, about: str | None, *, dry_run: bool) -> Erasure:
    """All that can be is worked out before the write, since on SQLite that makes every other user wait."""
    ids, facts = choice.scope.ids or () if choice.scope else (), choice.facts or ()
    if choice.scope and about:
        on_it = on_topic(engine, owner, about) if (owner := engine.owner(user)) else []
        choice = replace(choice, scope=replace(choice.scope, ids=[*ids, *on_it]))
    with engine.database.read() as sql:
        if not (owner := users.find(sql, user)):
            return Erasure(dry_run=dry_run, unknown=tuple(dict.fromkeys([*ids, *facts])))
        fact_base = extractions.fact_base(sql, owner)
        found, doomed = choice.messages(sql, owner, fact_base)
        erasure = preview(sql, owner, fact_base, found, is_all=not choice.scope)
        unknown = _unknown(sql, owner, fact_base, ids, facts)
    named = fact_base.named(facts, NEVER)[:_MOST_TOPICS] if facts and found else []
    names = ((fact_base.spell(name), fact) for fact in named for name in (fact.wording.text, fact.wording.value))
    topics = {name: [claim.seq for claim in fact.claims] for name, fact in names if name}
    offered = related(engine, owner, topics) if topics else []
    restored = {id_ for fact in fact_base.named(erasure.reopened, NEVER) for id_ in fact.sources} if offered else ()
    if not dry_run:
        found, doomed = delete(engine, owner, choice, fact_base)
    gone = {message.id: None for message in found.values()}
    others = tuple(id_ for id_ in offered if id_ not in gone and id_ not in erasure.echoes and id_ not in restored)
    return replace(erasure, messages=tuple(gone), feedback=doomed, dry_run=dry_run, unknown=unknown, related=others)


def delete(
    engine: Engine, before: Owner, choice: Choice, loaded: FactBase
) -> tuple[dict[int, Message], tuple[str, ...]]:
    """`loaded` is as of `before`. The choice is made again, since messages may have come or gone meanwhile."""
    with engine.database.write() as sql:
        if not (owner := users.touch(sql, before.key)):
            return {}, ()
        fact_base = extractions.fact_base(sql, owner, loaded if owner.generation == before.generation else None)
        found, doomed = choice.messages(sql, owner, fact_base)
        if found or doomed or not choice.scope:
            ask_for_scrub(sql)
            feedback.drop_replies(sql, owner.key)
            if choice.scope:
                feedback.erase(sql, owner.key, doomed)
                _delete_messages(engine, sql, owner, fact_base, found)
            else:
                users.delete(sql, owner.key)
    finish_remaking(engine, before.key)
    forget_words()
    return found, doomed


def _unknown(sql: Sql, owner: Owner, fact_base: FactBase, ids: Sequence[str], facts: Sequence[str]) -> tuple[str, ...]:
    known = {message.id for message in messages.by_id(sql, owner.key, ids).values()}
    known.update(one.id for one in feedback.every(sql, owner.key))
    stating = fact_base.stating(set(facts)) if facts else {}
    return tuple(
        dict.fromkeys([*(one for one in ids if one not in known), *(one for one in facts if one not in stating)])
    )


def _delete_messages(engine: Engine, sql: Sql, owner: Owner, fact_base: FactBase, found: Mapping[int, Message]) -> None:
    ids = {message.id for message in found.values()}
    hand_over(sql, owner, fact_base, lambda claim: claim.outlives(ids))
    messages.erase(sql, owner.key, found)
    unprofiled = drop_dependents(engine, sql, owner, ids)
    drop_summaries(engine, sql, owner, places(sql, owner, found), unprofiled)
    users.save(sql, owner, new_epoch=True)
