"""The tools that erase and mute. A model reads their previews, so these have secrets masked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from mcp.server.mcpserver import Context
from pydantic import Field

from latewood.errors import InputError
from latewood.integrations.mcp.tools import Source, Tools
from latewood.language.block import one_line
from latewood.records import Erasure
from latewood.services import fact_texts, masked_messages

_EXCERPT = 200  # characters, enough for a person to decide on a line
_MOST = 200  # ids in a call, and lines in a list

_Ids = Annotated[
    list[str] | None,
    Field(description="Ids of messages, from a preview, `recall` or `remember`.", min_length=1, max_length=_MOST),
]
_Facts = Annotated[
    list[str] | None,
    Field(description="Ids from `facts`, for the messages that state them.", min_length=1, max_length=_MOST),
]
_Topic = Annotated[str | None, Field(description="A topic in the user's words and language: 'my divorce'.")]


@dataclass(frozen=True)
class Forgotten:
    erased: bool
    count: int
    messages: list[Source]
    facts: int
    fact_texts: list[str]
    summaries: list[str]
    feedback: list[str]
    profiles: list[str]
    reopened: list[str]
    echoes: list[Source]
    related: list[Source]
    unknown: list[str]
    note: str


@dataclass(frozen=True)
class Muted:
    about: str | None
    count: int
    messages: list[Source]


class PrivacyTools(Tools):
    def forget(
        self,
        context: Context,
        ids: _Ids = None,
        facts: _Facts = None,
        about: _Topic = None,
        offset: Annotated[int, Field(description="Skip so many lines of a long preview.", ge=0)] = 0,
        confirm: Annotated[bool, Field(description="Erase for good. Without it, only preview.")] = False,
    ) -> Forgotten:
        """Erase messages and all that was derived from them, when the user asks you to forget something.

        Preview by `about`, `facts` or `ids`, show the user the lines, and let them leave any out. Then call again with
        confirm=true and the `ids` of the rest. It cannot be undone. `echoes` are replies that seem to repeat the text,
        and `related` are other messages on the same facts: offer both, as they stay unless you add their ids. Tell
        the user of `reopened`, the outdated facts that count as current again. It cannot erase the whole memory: for
        that, the user runs `latewood forget --everything`.
        """
        with self._as_user(context) as user:
            if not (ids or facts) and about is None:
                raise InputError("Say what to forget: ids, facts or about.")
            if confirm and (about is not None or offset):
                raise InputError(
                    "Nothing was erased: `about` and `offset` are only for a preview. Show its lines to the user, "
                    "then confirm with the ids of those that they want erased."
                )
            if confirm:
                erasure = self._memory.forget(user=user, ids=ids, facts=facts)
            else:
                erasure = self._preview(user, ids, facts, about)
            if not (erasure.messages or erasure.feedback or about):
                raise InputError("No stored message has any of these ids. Take them from `recall` or from `facts`.")
            return self._described(user, erasure, offset)

    def mute(self, context: Context, about: _Topic = None, ids: _Ids = None, facts: _Facts = None) -> str:
        """Keep something stored and never bring it up, when the user says "don't mention that again".

        A topic covers what is said on it later too. `unmute` undoes it. To erase, use `forget`.
        """
        with self._as_user(context) as user:
            if about is None:
                found = self._memory.mute(user=user, ids=ids, facts=facts)
            else:
                with self._hurried():
                    found = self._memory.mute(user=user, about=about, ids=ids, facts=facts)
            if not (found or about):
                raise InputError("No stored message has any of these ids. Take them from `recall` or from `facts`.")
        return f"Muted {len(found)}.{' What is said on the topic later is muted too.' * bool(about)}"

    def unmute(
        self,
        context: Context,
        about: Annotated[str | None, Field(description="A topic as `mutes` gives it.")] = None,
        ids: _Ids = None,
        facts: _Facts = None,
    ) -> str:
        """Lift a mute, only when the user asks for that: a whole topic, or some messages whatever muted them."""
        with self._as_user(context) as user:
            found = self._memory.mute(user=user, about=about, ids=ids, facts=facts, muted=False)
            if not (found or about):
                raise InputError("None of these is muted. See `mutes`.")
        return f"Brought back {len(found)}."

    def mutes(
        self,
        context: Context,
        messages: Annotated[bool, Field(description="Also the lines, if the user wants to see them.")] = False,
    ) -> list[Muted]:
        """List what is muted, when the user asks. `about` is null for the messages that were muted one by one."""
        with self._as_user(context) as user:
            return [
                Muted(one.about, len(one.messages), self._lines(user, one.messages) if messages else [])
                for one in self._memory.mutes(user=user)
            ]

    def _preview(self, user: str, ids: list[str] | None, facts: list[str] | None, about: str | None) -> Erasure:
        with self._hurried() as is_ready:
            erasure = self._memory.forget(user=user, ids=ids, facts=facts, about=about, dry_run=True)
            if facts or about or not (erasure.facts and is_ready):
                return erasure
            # `recall` gives a fact by the ids of its messages, so this is how a model most often erases one.
            offered = self._memory.forget(user=user, facts=erasure.facts, dry_run=True).related
        listed = {*erasure.messages, *erasure.echoes}
        return replace(erasure, related=tuple(id_ for id_ in offered if id_ not in listed))

    def _described(self, user: str, erasure: Erasure, offset: int) -> Forgotten:
        """Erased text is not put back into the chat, so only a preview has `messages` and `fact_texts`."""
        texts = fact_texts(self._memory, user) if erasure.reopened or (erasure.dry_run and erasure.facts) else {}
        return Forgotten(
            erased=not erasure.dry_run,
            count=len(erasure.messages),
            messages=self._lines(user, erasure.messages[offset:]) if erasure.dry_run else [],
            facts=len(erasure.facts),
            fact_texts=[texts[id_] for id_ in erasure.facts if id_ in texts] if erasure.dry_run else [],
            summaries=list(erasure.summaries),
            feedback=list(erasure.feedback),
            profiles=list(erasure.profiles),
            reopened=[texts[id_] for id_ in erasure.reopened if id_ in texts],
            echoes=self._lines(user, erasure.echoes),
            related=self._lines(user, erasure.related),
            unknown=list(erasure.unknown),
            note=_note(erasure, offset),
        )

    def _lines(self, user: str, ids: Sequence[str]) -> list[Source]:
        found = masked_messages(self._memory, user, ids[:_MOST])
        return [Source([message.id], one_line(message.content)[:_EXCERPT]) for message in found]


def _note(erasure: Erasure, offset: int) -> str:
    if not erasure.dry_run:
        return ""
    if not (erasure.messages or erasure.feedback):
        return "Nothing was found on this topic."
    note = "Nothing was erased. Show these to the user, then call again with confirm=true and the ids that are to go."
    if len(erasure.messages) > offset + _MOST:
        note += f" There are more lines: before you erase any, get them with offset={offset + _MOST}."
    return note
