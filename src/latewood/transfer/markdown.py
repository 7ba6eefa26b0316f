"""A memory for people to read: the profile, the facts, the feedback, and the conversations by day."""

import re
from collections.abc import Iterator

from latewood.language.block import one_line
from latewood.language.labels import speaker
from latewood.queries.facts import Selection, facts
from latewood.queries.profile import profile
from latewood.store import feedback, messages, mutes
from latewood.store.database import Sql
from latewood.store.messages import Scope
from latewood.store.users import Owner
from latewood.times import Clock

# Inline markup and HTML anywhere, and what opens a list or underlines a heading at the start of a line.
_MARKUP = re.compile(r"[\\`*_\[\]<>&#|~$]|^[-+=]")
_NUMBERED = re.compile(r"^(\d+)([.)])")


def lines(sql: Sql, owner: Owner) -> Iterator[str]:
    yield from (f"# {_text(owner.name or owner.id)}", "")
    if about := profile(sql, owner, None, Clock.at(None, owner.zone)).lines:
        yield from ("## Profile", "", *(f"- **{x.section.capitalize()}:** {_text(x.text)}" for x in about), "")
    if known := facts(sql, owner, Selection(history=True, with_muted=True)):
        yield from ("## Facts", "")
        for fact in known:
            until = f" until {fact.valid_until.date()}" if fact.valid_until else ""
            yield f"- {_text(fact.text)} (from {fact.valid_from.date()}{until})"
        yield ""
    if given := feedback.every(sql, owner.key):
        yield from ("## Feedback", "")
        for one in given:
            answer = f" The right answer: {_text(one.answer)}" if one.answer else ""
            yield f"- {_text(one.question)} ({one.at.date()}, answered {'rightly' if one.right else 'wrongly'}){answer}"
        yield ""
    if topics := mutes.topics(sql, owner.key):
        yield from ("## Muted topics", "", *(f"- {_text(about)}" for about in topics), "")
    yield from ("## Conversations", "")
    day = session = None
    for _, message in messages.scan(sql, owner.key, Scope(), is_whole=True):
        at = message.at.astimezone(owner.zone)
        if at.date() != day:
            yield from (f"### {at:%Y-%m-%d %a}", "")
        elif message.session != session:
            yield from ("---", "")
        day, session = at.date(), message.session
        yield from (f"**{_text(speaker(message.role, message.name, owner.name))}** {at:%H:%M}", "")
        # Two spaces keep each line break.
        yield "  \n".join(f"> {_text(line)}".rstrip() for line in message.content.strip().splitlines())
        yield ""


def _text(text: str) -> str:
    """Stored text as one line that a renderer shows and never obeys."""
    return _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", one_line(text).strip()))
