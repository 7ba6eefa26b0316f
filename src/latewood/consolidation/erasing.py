"""Erases messages with all that rests on them, down to the bytes in the file."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace

from latewood.consolidation import schedule
from latewood.consolidation.dependents import dependent_places, drop_dependents
from latewood.consolidation.summarising import above, rebuild
from latewood.knowledge.tree import Place
from latewood.language.terms import forget_words, terms
from latewood.records import Erasure, Feedback, Message
from latewood.store import feedback, messages, meta, nodes, thoughts, users
from latewood.store.database import Database, Sql, random_key
from latewood.store.messages import Scope
from latewood.store.users import Owner
from latewood.times import NEVER, to_micros

# Set with the delete and cleared after the scrub, so that a crash between the two is made up for.
_UNSCRUBBED = "unscrubbed"


def erase(
    database: Database, user: str, scope: Scope | None, facts: Sequence[str] | None, *, dry_run: bool, with_model: bool
) -> Erasure:
    """Erase the messages in `scope` and those that state `facts`, or with no scope the user and all that is theirs."""
    erasure = Erasure(dry_run=dry_run)
    with database.read() if dry_run else database.write() as sql:
        owner = users.find(sql, user)
        if owner and not dry_run:
            owner = users.touch(sql, owner.key)
        if owner:
            if scope and facts is not None:
                scope = replace(scope, ids=[*(scope.ids or ()), *sources_of(sql, owner, facts)])
            found = dict(messages.scan(sql, owner.key, scope or Scope()))
            doomed = _doomed_feedback(sql, owner, scope, found)
            preview = _preview(sql, owner, found, echoes=bool(scope)) if found else erasure
            erasure = replace(preview, feedback=doomed, dry_run=dry_run)
            if not dry_run and (found or doomed or not scope):
                _delete(sql, owner, found if scope else None, doomed, with_model=with_model)
    if not dry_run:
        forget_words()
        finish_erasing(database)
    return erasure


def sources_of(sql: Sql, owner: Owner, facts: Sequence[str]) -> list[str]:
    """The messages that state these facts."""
    wanted = set(facts)
    held = thoughts.ledger(sql, owner).every(NEVER) if wanted else []
    return [entry.sources[-1] for fact in held if fact.id in wanted for entry in fact.entries]


def _preview(sql: Sql, owner: Owner, found: Mapping[int, Message], *, echoes: bool) -> Erasure:
    ids = {message.id: None for message in found.values()}
    held = thoughts.ledger(sql, owner).every(NEVER)
    return Erasure(
        messages=tuple(ids),
        facts=tuple(
            fact.id for fact in held if all(ids.keys() & {*entry.sources, *entry.saw} for entry in fact.entries)
        ),
        summaries=tuple(sorted(place.id for place in nodes.at(sql, owner.key, list(_places(sql, owner, found))))),
        echoes=_echoes(sql, owner.key, found) if echoes else (),
    )


def _places(sql: Sql, owner: Owner, found: Mapping[int, Message]) -> set[Place]:
    return above(found.values(), owner) | dependent_places(sql, owner, {message.id for message in found.values()})


def _doomed_feedback(sql: Sql, owner: Owner, scope: Scope | None, found: Mapping[int, Message]) -> tuple[str, ...]:
    given = feedback.every(sql, owner.key)
    if not scope or not given:
        return tuple(one.id for one in given)
    # Feedback has no session or metadata, so a choice that they narrow holds none by name.
    named = set(scope.ids or ()) if scope == Scope(scope.ids) else set()
    ids, wording = {message.id for message in found.values()}, Wording(found.values())
    return tuple(one.id for one in given if one.id in named or not ids.isdisjoint(one.sources) or wording.shows_in(one))


def _delete(
    sql: Sql, owner: Owner, found: Mapping[int, Message] | None, doomed: Sequence[str], *, with_model: bool
) -> None:
    meta.put(sql, _UNSCRUBBED, str(random_key()))
    feedback.drop_replies(sql, owner.key)
    if found is None:
        users.delete(sql, owner.key)
        return
    feedback.erase(sql, owner.key, doomed)
    messages.erase(sql, owner.key, found)
    bereft = drop_dependents(sql, owner, {message.id for message in found.values()})
    remade = rebuild(sql, owner, _places(sql, owner, found))
    if with_model:
        schedule.queue_writing(sql, owner.key, sorted(bereft.union(remade), key=lambda place: place.id))
    users.save(sql, replace(owner, epoch=owner.epoch + 1))


def finish_erasing(database: Database) -> None:
    with database.read() as sql:
        pending = meta.get(sql, _UNSCRUBBED)
    if pending:
        database.scrub()
        with database.write() as sql:
            meta.remove(sql, _UNSCRUBBED, pending)


def _echoes(sql: Sql, user_key: int, erased: Mapping[int, Message]) -> tuple[str, ...]:
    wording, since = Wording(erased.values()), min(to_micros(message.at) for message in erased.values())
    echoes, answered = [], dict[str, Message | None]()  # by session, the erased message that was said last
    for seq, said in messages.scan(sql, user_key, Scope(since=since)):
        if seq in erased or said.role == "user":
            answered[said.session] = erased.get(seq)
        elif wording.is_repeated(said.content) or _takes_up(said, answered.get(said.session)):
            echoes.append(said.id)
    return tuple(echoes)


def _takes_up(reply: Message, answered: Message | None) -> bool:
    """The very answer to a secret gives it away with a word or two, such as a name."""
    return answered is not None and not set(terms(reply.content)).isdisjoint(terms(answered.content))


class Wording:
    """The terms of erased messages, by which other text is seen to repeat them."""

    def __init__(self, erased: Iterable[Message]) -> None:
        wanted = [set(terms(message.content)) for message in erased]
        self._sizes = [len(some) for some in wanted]
        self._holders = defaultdict(list)
        for number, some in enumerate(wanted):
            for term in some:
                self._holders[term].append(number)
        self._codes = {term for term in self._holders if len(term) > 4 and any(map(str.isdigit, term))}

    def is_repeated(self, text: str) -> bool:
        """Whether it holds most of a message's terms, or a code or long number of one."""
        said = set(terms(text))
        shared = self._shared(said).items()
        return bool(said & self._codes) or any(n >= max(2, 0.6 * self._sizes[holder]) for holder, n in shared)

    def shows_in(self, given: Feedback) -> bool:
        """A right answer is often one word of a long message, so it counts if half of what it tells is in one."""
        told = set(terms(given.answer or "")) - set(terms(given.question))
        is_drawn = any(2 * n >= len(told) for n in self._shared(told).values())
        return is_drawn or self.is_repeated(f"{given.question}\n{given.answer or ''}")

    def _shared(self, said: Set[str]) -> Counter[int]:
        return Counter(holder for term in said for holder in self._holders.get(term, ()))
