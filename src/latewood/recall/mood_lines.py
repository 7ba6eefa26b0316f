"""The messages behind the user's latest moods. They seldom share a word with "How have I been feeling?"."""

from collections.abc import Iterator

from latewood.language.dates import annotate_dates
from latewood.language.labels import speaker
from latewood.recall.gate import in_scope
from latewood.recall.packing import Line
from latewood.recall.search import Search
from latewood.store import messages, thoughts
from latewood.store.database import Sql

_MOST_MOODS = 5
_OPENING = 240  # characters: a mood is told at the start of a message


def mood_lines(sql: Sql, search: Search, score: float) -> Iterator[Line]:
    if search.question.people:
        return
    owner, dates = search.owner, search.question.dates
    felt = thoughts.feelings(sql, owner, None, search.clock.until)
    ids = [id_ for id_, at, _ in felt if not dates or any(d.start <= at.date() < d.end for d in dates)]
    said = messages.by_id(sql, owner.key, ids[-_MOST_MOODS:])
    for seq, message in sorted(said.items(), key=lambda item: item[1].at, reverse=True):
        if in_scope(sql, search, [message.id]):
            opening = message.content[:_OPENING] + "…" * (len(message.content) > _OPENING)
            yield Line(
                id=message.id,
                kind="message",
                label=speaker(message.role, message.name, owner.name),
                sentences=[annotate_dates(opening, message.at.date())],
                at=message.at,
                sources=(message.id,),
                score=score,
                place=(seq, 0),
                reason="mood",
            )
