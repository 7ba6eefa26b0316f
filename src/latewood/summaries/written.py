"""Model-written nodes of the time tree. Each replaces the extractive one, if any of its sentences holds up."""

from collections.abc import Sequence
from dataclasses import replace

from latewood.arguments import storable
from latewood.knowledge.citations import PromptLine, borrowed, cited, holds_up, numbered, sources_of
from latewood.knowledge.tree import Node, Place, Sentence
from latewood.language.block import one_line
from latewood.language.pleasantries import is_small_talk
from latewood.language.tokens import estimate_tokens
from latewood.models.client import Ask
from latewood.models.prompting import Prompts
from latewood.records import Level
from latewood.store import summaries
from latewood.store.database import Sql
from latewood.store.users import Owner
from latewood.summaries.extractive import SENTENCES
from latewood.summaries.nodes import Material, gather

_PROMPT_TOKENS = 2400  # leaves room for the reply in a small model's window
_CONTEXT_SENTENCES = 2  # of each of the three nodes before


def summary_prompt(prompts: Prompts, level: Level) -> str:
    return prompts.system("summary", level=level, most=SENTENCES[level] + 1, focus=prompts.texts[level])


def gather_unwritten(sql: Sql, owner: Owner, place: Place, origin: str) -> tuple[Material, list[Node]] | None:
    """The material and the nodes before it, if it is worth a call that this origin has not made yet."""
    stored, material = summaries.at(sql, owner.key, [place]).get(place), gather(sql, owner, place)
    if not stored or not material or len(material.messages) + len(material.children) == 1:
        return None
    if material.messages and all(is_small_talk(m.content) for m in material.messages if m.role == "user"):
        return None
    before = [node for node in summaries.before(sql, owner.key, place, 3) if node.last_said <= material.blank.last_said]
    return None if stored.last_try == (origin, material.blank.digest) else (material, before)


def write_node(
    ask: Ask, system: str, origin: str, owner: Owner, material: Material, before: Sequence[Node]
) -> tuple[Node, int]:
    """The node, and how many sentences failed the check."""
    from latewood.models.schemas import SummaryReply

    lines = _lines(material, owner)
    context = [PromptLine.sentence(s, owner.name) for node in before for s in node.sentences[:_CONTEXT_SENTENCES]]
    text = "Lines:\n" + numbered(lines)
    if context:
        text = "Earlier summaries:\n" + "\n".join(f"- {line.line}" for line in context) + f"\n\n{text}"
    offered = ask(system, text, SummaryReply, 1024).sentences[: 2 * SENTENCES[material.blank.place.level]]
    people, kept = {line.label for line in lines} | {owner.name or ""}, dict[str, Sentence]()
    for number, sentence in enumerate(offered):
        own, said = cited(lines, sentence.cites), one_line(storable(sentence.text))
        if holds_up(said, own, people):
            at, saw = max(line.at for line in own), borrowed(said, own, [*lines, *context])
            kept.setdefault(said, Sentence(said, at, sources_of(own), round(4 - number / 10, 1), saw=saw))
    node = replace(material.blank, origin=origin, sentences=tuple(kept.values()))
    return node if kept else material.extractive(origin), len(offered) - len(kept)


def _lines(material: Material, owner: Owner) -> list[PromptLine]:
    """Whole messages if they fit, and otherwise the weightiest sentences that do."""
    lines = [PromptLine.message(message, owner.name) for message in material.messages[:200]]
    if (
        lines
        and len(lines) == len(material.messages)
        and sum(estimate_tokens(x.line) + 4 for x in lines) <= _PROMPT_TOKENS
    ):
        return lines
    room, kept = _PROMPT_TOKENS, []
    for number, sentence in sorted(enumerate(material.blank.sentences), key=lambda pair: -pair[1].weight):
        if (room := room - estimate_tokens(sentence.text) - 8) < 0:
            break
        kept.append(number)
    return [PromptLine.sentence(material.blank.sentences[number], owner.name) for number in sorted(kept)]
