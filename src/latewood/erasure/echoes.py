"""Replies and feedback that seem to repeat an erased message."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Set

from latewood.language.terms import overlap, terms
from latewood.records import Feedback, Message
from latewood.store import messages
from latewood.store.database import Sql
from latewood.store.messages import Scope
from latewood.times import to_micros


def find_echoes(sql: Sql, user_key: int, erased: Mapping[int, Message]) -> tuple[str, ...]:
    wording, since = Wording(erased.values()), min(to_micros(message.at) for message in erased.values())
    echoes, answered = [], dict[str, Message | None]()  # by session, the erased message that was said last
    for seq, said in messages.scan(sql, user_key, Scope(since=since), is_whole=True):
        if seq in erased or said.role == "user":
            answered[said.session] = erased.get(seq)
        elif wording.is_repeated(said.content) or _takes_up(said, answered.get(said.session)):
            echoes.append(said.id)
    return tuple(echoes)


def _takes_up(reply: Message, answered: Message | None) -> bool:
    """The very answer to a secret gives it away with a word or two, such as a name."""
    return answered is not None and overlap(reply.content, answered.content)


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
