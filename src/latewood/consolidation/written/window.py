"""What post-thinking shows the model: some new messages, the last three exchanges, and the nearest facts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from latewood.consolidation.written.citing import Shown, numbered
from latewood.knowledge.folding import Held
from latewood.knowledge.ledger import Ledger
from latewood.language.block import one_line
from latewood.language.feelings import FEELINGS
from latewood.language.relations import NAMEABLE, relation
from latewood.language.sentences import clipped
from latewood.language.terms import terms
from latewood.models.prompting import Prompts
from latewood.records import Message
from latewood.store import messages, thoughts
from latewood.store.database import Sql
from latewood.store.messages import Scope
from latewood.store.users import Owner
from latewood.times import DAY, to_micros

_CONTEXT, _OVERLAP = 6, 2  # earlier messages shown with an exchange, and with a bulk window
_CONTEXT_TOKENS = 60  # of each
_FACTS, _BULK_FACTS = 8, 20


def extraction_prompt(prompts: Prompts) -> str:
    return prompts.system("extract", relations=", ".join(NAMEABLE), feelings=", ".join(FEELINGS))


@dataclass(frozen=True, slots=True)
class Window:
    owner: Owner
    said: Sequence[tuple[int, Message]]  # in time order, the earlier ones first
    lines: Sequence[Shown]  # one for each of those
    earlier: int
    facts: Sequence[Held]
    fact_lines: Sequence[Shown]
    ledger: Ledger

    @property
    def new(self) -> dict[int, Message]:
        return dict(self.said[self.earlier :])

    @property
    def text(self) -> str:
        parts = {
            "Known facts": "\n".join(f"{number}. {line.text}" for number, line in enumerate(self.fact_lines, 1)),
            "Earlier messages, for context only": numbered(self.lines[: self.earlier]),
            "NEW messages": numbered(self.lines[self.earlier :], self.earlier + 1),
        }
        return "\n\n".join(f"{title}:\n{body}" for title, body in parts.items() if body)


def window_around(sql: Sql, owner: Owner, said: Mapping[int, Message]) -> Window:
    new = sorted(said.items(), key=lambda item: (item[1].at, item[0]))
    first_seq, first = new[0]
    is_bulk, start = len(new) > 4, to_micros(first.at)
    before = messages.before(
        sql, owner.key, Scope(session=first.session, since=start - 7 * DAY), (start, first_seq), _CONTEXT
    )
    earlier = list(before.items())[-_OVERLAP if is_bulk else 0 :]
    lines = [Shown.message(message, owner.name, _CONTEXT_TOKENS) for _, message in earlier]
    lines += [Shown.message(message, owner.name) for _, message in new]

    ledger = thoughts.ledger(sql, owner)
    # Figures are left out, since any two dates share their year.
    spoken = {term for line in lines[len(earlier) :] for term in terms(line.text) if not term.isdigit()}

    def nearness(fact: Held) -> tuple[int, float]:
        shared = len(spoken.intersection(terms(fact.wording.text)))
        return 2 * shared + relation(fact.wording.relation).single, fact.said_at.timestamp()

    # As they stood before the new messages, which the rules have read already.
    known = [f for f in ledger.every(start + 1) if f.entries[0].seq not in said]
    known = [fact for fact in known if not fact.closed_by or fact.closed_by.seq in said]
    facts = sorted(known, key=nearness, reverse=True)[: _BULK_FACTS if is_bulk else _FACTS]
    return Window(owner, [*earlier, *new], lines, len(earlier), facts, [shown_fact(f, ledger) for f in facts], ledger)


def shown_fact(fact: Held, ledger: Ledger) -> Shown:
    worded = next(entry for entry in fact.entries if entry.statement is fact.wording)
    return Shown("", one_line(clipped(ledger.spell(fact.wording.text), 60)), worded.at, worded.sources, worded.saw)
