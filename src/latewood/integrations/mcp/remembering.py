"""The tools that store, find and correct."""

from dataclasses import dataclass
from typing import Annotated

from mcp.server.mcpserver import Context
from pydantic import Field

from latewood.errors import InputError
from latewood.integrations.mcp.tools import Source, Tools
from latewood.language.block import one_line, wrap
from latewood.records import Level

_EXCERPT = 80  # characters, enough to tell which line an id belongs to
_LISTED = 50  # facts

_Since = Annotated[str | None, Field(description="From this ISO date or time on, such as 2024-03-01.")]
_Until = Annotated[str | None, Field(description="Before this ISO date or time.")]


@dataclass(frozen=True)
class Known:
    id: str
    text: str
    outdated_since: str | None
    replaced_by: list[str]


@dataclass(frozen=True)
class Remembered:
    ids: list[str]


@dataclass(frozen=True)
class Recalled:
    memory: str
    sources: list[Source]
    note: str


class RememberingTools(Tools):
    def remember(
        self,
        context: Context,
        text: Annotated[str, Field(description="In the user's own words and language: 'I moved to Lisbon last week.'")],
        pin: Annotated[bool, Field(description="Never let it fade, as for an allergy.")] = False,
        at: Annotated[str | None, Field(description="When it was said, as an ISO time, if not just now.")] = None,
        replaces: Annotated[
            list[str] | None, Field(description="Ids from `facts` or `recall` that this outdates.", max_length=200)
        ] = None,
        expires: Annotated[
            str | None, Field(description="An ISO time at which it is erased for good. Only if the user asks for that.")
        ] = None,
    ) -> Remembered:
        """Store something that the user said, for later conversations: a fact, preference, plan or decision.

        Write it in the first person, so that it makes sense alone. Keep words like "yesterday": they are dated for
        you. When something changes, remember the new state. The old one becomes history: to be sure, name it in
        `replaces`.
        """
        with self._as_user(context) as user:
            stored = self._memory.add(
                text, user=user, at=at, importance=1 if pin else None, replaces=replaces, expires=expires
            )
        return Remembered([message.id for message in stored])

    def recall(
        self,
        context: Context,
        query: Annotated[str, Field(description="A question that makes sense alone: 'Where do I live?'")],
        budget: Annotated[int, Field(description="The most tokens of memory to return.", ge=1, le=16_000)] = 512,
        since: _Since = None,
        until: _Until = None,
        min_relevance: Annotated[
            float | None, Field(description="Leave out less likely lines. 0 brings the nearest anyway.", ge=0, le=1)
        ] = None,
    ) -> Recalled:
        """Find what the user said in earlier conversations. Use it before you say that you do not know about them.

        `memory` has dated lines in time order. `sources` has the ids behind them, best first, for `forget`.
        """
        with self._as_user(context) as user:
            if not query.strip():
                raise InputError("The query is empty. Ask a question, or call `profile` for an overview.")
            with self._hurried() as is_ready:
                found = self._memory.recall(
                    query,
                    user=user,
                    budget=budget,
                    since=since,
                    until=until,
                    reinforce=True,
                    min_relevance=min_relevance,
                )
        notes = [] if is_ready else ["The embedding model has not loaded, so only words were matched."]
        if all(item.kind == "instruction" for item in found.items):
            notes.append("Nothing was found.")
        # A summary or a profile rests on many messages, most of which have nothing to do with the question.
        exact = [item for item in found.items if item.kind in ("message", "fact", "instruction")]
        sources = [Source(list(item.sources), one_line(item.text)[:_EXCERPT]) for item in exact]
        return Recalled(found.prompt, sources, " ".join(notes))

    def facts(
        self,
        context: Context,
        containing: Annotated[str | None, Field(description="Words that each must hold: 'dose'.")] = None,
        history: Annotated[bool, Field(description="Also those that no longer hold.")] = False,
    ) -> list[Known]:
        """List the latest facts that were read from the user's words, with their ids for `remember` and `retract`."""
        with self._as_user(context) as user:
            found = self._memory.facts(
                user=user, containing=containing or None, history=history, newest_first=True, limit=_LISTED
            )
        return [
            Known(f.id, f.text, str(f.valid_until.date()) if f.valid_until else None, list(f.replaced_by))
            for f in found
        ]

    def retract(
        self,
        context: Context,
        ids: Annotated[list[str], Field(description="Ids from `facts`.", min_length=1, max_length=200)],
    ) -> str:
        """Take away facts that the user says were misunderstood or never true. What they said stays.

        For something that has changed, use `remember` with `replaces`.
        """
        with self._as_user(context) as user:
            found = self._memory.retract(user=user, facts=ids)
            if unknown := [id_ for id_ in ids if id_ not in found]:
                raise InputError(f"No fact has the id {unknown[0]!r:.40}: see `facts`. Retracted {len(found)} others.")
        return f"Retracted {len(found)}."

    def profile(
        self,
        context: Context,
        person: Annotated[str | None, Field(description="Someone the user mentions. Leave out for the user.")] = None,
    ) -> str:
        """Get an overview of who the user is, or someone they mention. Useful at the start of a conversation."""
        with self._as_user(context) as user:
            return wrap(self._memory.profile(user=user, subject=person).text) or "Nothing is known yet. Try `recall`."

    def timeline(
        self,
        context: Context,
        level: Annotated[Level, Field(description="The period that each summary covers.")] = "day",
        since: _Since = None,
        until: _Until = None,
        last: Annotated[int, Field(description="Return only the latest so many.", ge=1, le=200)] = 14,
    ) -> str:
        """Get summaries of past periods in time order, for questions such as "what happened in March?".

        A period has a summary only once it is over. For today, or for a detail, use `recall`.
        """
        with self._as_user(context) as user:
            summaries = self._memory.timeline(user=user, level=level, since=since, until=until)
        lines = [f"{summary.start:%Y-%m-%d}: {one_line(summary.text)}" for summary in summaries[-last:]]
        if len(summaries) > last:
            lines.insert(0, f"({len(summaries) - last} earlier ones are left out.)")
        return wrap("\n".join(lines)) or f"No finished {level} has a summary there. Try `recall`."
