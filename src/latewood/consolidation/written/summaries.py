"""Model-written nodes of the time tree. Each replaces the extractive one, if any of its sentences holds up."""

from collections.abc import Sequence

from latewood.arguments import storable
from latewood.consolidation import schedule, summarising
from latewood.consolidation.extracts import SENTENCES
from latewood.consolidation.guarding import derive
from latewood.consolidation.summarising import Material
from latewood.consolidation.written.calling import Caller
from latewood.consolidation.written.citing import Shown, borrowed, cited, holds_up, numbered, sources_of
from latewood.knowledge.tree import Node, Place, Sentence
from latewood.language.block import one_line
from latewood.language.pleasantries import is_small_talk
from latewood.language.tokens import estimate_tokens
from latewood.models.prompting import Prompts
from latewood.records import Level
from latewood.store import nodes
from latewood.store.database import Sql
from latewood.store.jobs import Job
from latewood.store.users import Owner

_PROMPT_TOKENS = 2400  # leaves room for the reply in a small model's window
_CONTEXT_SENTENCES = 2  # of each of the three nodes before


def summary_prompt(prompts: Prompts, level: Level) -> str:
    return prompts.system("summary", level=level, most=SENTENCES[level] + 1, focus=prompts.texts[level])


class SummaryWriting:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def run(self, job: Job) -> None:
        place = Place.parse(job.key)
        system = summary_prompt(self._caller.asker.prompts, place.level)
        origin = self._caller.asker.origin(system)

        def gather(sql: Sql, owner: Owner) -> tuple[Material, list[Node]] | None:
            stored = nodes.at(sql, owner.key, [place]).get(place)
            material = summarising.gather(sql, owner, place)
            if not stored or not material or material.has_one_child:
                return None
            if material.messages and all(is_small_talk(m.content) for m in material.messages if m.role == "user"):
                return None
            is_done = summarising.last_try(stored) == (origin, material.digest)
            before = [node for node in nodes.before(sql, owner.key, place, 3) if node.last_said <= material.last_said]
            return None if is_done else (material, before)

        def make(owner: Owner, gathered: tuple[Material, list[Node]] | None) -> Node | None:
            if not gathered:
                return None
            material, before = gathered
            written = self._write(owner, system, material, before, job.attempts)
            return material.node(origin, written) if written else summarising.fallen_back(material, origin)

        def store(sql: Sql, owner: Owner, node: Node | None) -> None:
            if node:
                nodes.put(sql, owner.key, node)
                schedule.queue_parent(sql, owner, place)

        derive(self._caller.database, job, gather, make, store)

    def _write(
        self, owner: Owner, system: str, material: Material, before: Sequence[Node], attempts: int
    ) -> Sequence[Sentence]:
        from latewood.consolidation.written.shapes import Written

        lines = _lines(material, owner)
        context = [Shown.sentence(s, owner.name) for node in before for s in node.sentences[:_CONTEXT_SENTENCES]]
        text = "Lines:\n" + numbered(lines)
        if context:
            text = "Earlier summaries:\n" + "\n".join(f"- {line.line}" for line in context) + f"\n\n{text}"
        reply = self._caller.ask(owner, system, text, Written, 1024, attempts)
        people = {line.label for line in lines} | {owner.name or ""}
        written: dict[str, Sentence] = {}
        offered = reply.sentences[: 2 * SENTENCES[material.place.level]]
        for number, sentence in enumerate(offered):
            own, said = cited(lines, sentence.cites), one_line(storable(sentence.text))
            if holds_up(said, own, people):
                saw = borrowed(said, own, [*lines, *context])
                at = max(line.at for line in own)
                written.setdefault(said, Sentence(said, at, sources_of(own), round(4 - number / 10, 1), saw=saw))
        self._caller.count_dropped(owner, len(offered) - len(written))
        return list(written.values())


def _lines(material: Material, owner: Owner) -> list[Shown]:
    """Whole messages if they fit, and otherwise the weightiest sentences that do."""
    lines = [Shown.message(message, owner.name) for message in material.messages[:200]]
    if (
        lines
        and len(lines) == len(material.messages)
        and sum(estimate_tokens(x.line) + 4 for x in lines) <= _PROMPT_TOKENS
    ):
        return lines
    room, kept = _PROMPT_TOKENS, []
    for number, sentence in sorted(enumerate(material.sentences), key=lambda pair: -pair[1].weight):
        if (room := room - estimate_tokens(sentence.text) - 8) < 0:
            break
        kept.append(number)
    return [Shown.sentence(material.sentences[number], owner.name) for number in sorted(kept)]
