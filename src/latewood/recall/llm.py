"""The planner and the gate that ask an LLM. Whenever it fails, the rules' decision stands."""

import logging
from dataclasses import replace

from pydantic import BaseModel

from latewood.errors import ModelError
from latewood.language.block import one_line
from latewood.language.relations import NAMEABLE
from latewood.models.client import LlmClient
from latewood.recall.candidates import Candidate
from latewood.recall.plan import Intent
from latewood.recall.request import Request
from latewood.records import PlanKind

log = logging.getLogger("latewood")


class Planned(BaseModel):
    kind: PlanKind
    relations: list[str] = []
    overview: bool = False
    portrait: bool = False  # Users' own plan prompts name it so.


class Kept(BaseModel):
    keep: list[int]


def plan(client: LlmClient, request: Request, intent: Intent) -> Intent:
    system = client.prompts.system("plan", relations=", ".join(NAMEABLE))
    try:
        reply = client.ask(request.user, system, _chat(request), Planned, patience=0)
    except ModelError as error:
        log.warning("The rules planned a recall, since the LLM failed. %s", error)
        return intent
    relations = list(dict.fromkeys([*intent.relations, *(name for name in reply.relations if name in NAMEABLE)]))
    return replace(intent, kind=reply.kind, relations=relations, overview=reply.overview, profile=reply.portrait)


def gate(client: LlmClient, request: Request, lines: list[Candidate]) -> list[Candidate]:
    offered = ((number, line) for number, line in enumerate(lines, 1) if line.reason != "secret")
    listed = "\n".join(f"[{number}] {line.at.date()} {line.text}" for number, line in offered)
    system, text = client.prompts.system("gate"), f"Lines:\n{listed}\n\nQuestion:\n{_chat(request)}"
    try:
        keep = set(client.ask(request.user, system, text, Kept, patience=0).keep)
    except ModelError as error:
        log.warning("The rules gated a recall, since the LLM failed. %s", error)
        return lines
    # No model may hide an allergy, nor show an outdated line without its successor.
    kept = [line for number, line in enumerate(lines, 1) if number in keep or line.reason in ("constraint", "secret")]
    needed = {other.id for line in kept for other in line.companions}
    return [line for line in lines if line in kept or not needed.isdisjoint([line.id, *line.id.split("+")])]


def _chat(request: Request) -> str:
    return "\n".join(f"> {one_line(turn[-1000:])}" for turn in request.masked[-3:])
