"""The signals of a passage's setting: when it was said, by whom, and in what form."""

from collections.abc import Set
from functools import reduce

import numpy as np

from latewood.language import passages
from latewood.recall.pool import Pool
from latewood.recall.question import Question
from latewood.recall.ranker import Signals


def by_time(pool: Pool, question: Question) -> Signals:
    if not question.dates:
        return {}
    day, event_start, event_end = (pool.columns[name] for name in ("day", "event_start", "event_end"))
    on, after, about = np.zeros((3, len(day)), np.float32)
    for named in question.dates[:4]:
        start, end = named.start.toordinal(), named.end.toordinal()
        if end - start == 7 and start <= question.today.toordinal() < end:  # "This week" may mean the last seven days.
            start = min(start, question.today.toordinal() - 7)
        on = np.maximum(on, (day >= start) & (day < end))
        after = np.maximum(after, (day >= end) / (1 + np.abs(day - end) / 3))
        about = np.maximum(
            about, (event_start < end) & (event_end > start) & (event_end - event_start < 8 + end - start)
        )
    return {"said_on_date": on, "said_after_date": after, "speaks_of_date": about}


def by_speaker(pool: Pool, question: Question, cues: Set[str]) -> Signals:
    assistant = pool.columns["assistant"]
    signals: Signals = {
        "assistant": assistant,
        "assistant_asked_for": assistant * ("your_words" in cues),
    }
    if len(question.people) == 1:
        [codes] = question.people.values()
        signals["names_speaker"] = 1.0
        signals["named_speaker"] = reduce(np.logical_or, (pool.columns["speaker"] == code for code in codes))
    return signals


def by_form(pool: Pool, cues: Set[str]) -> Signals:
    columns = pool.columns
    traits = columns["traits"]
    timed, asking = traits & passages.TIMED > 0, traits & passages.ENDS_ASKING > 0
    turn_asks = asking[np.append(pool.turns.starts[1:], len(asking)) - 1]
    age = columns["day"] - columns["day"].min()
    counted = ("first_person", "second_person", "names", "new_terms", "terms")
    return {name: np.log1p(columns[name], dtype=np.float32) for name in counted} | {
        "timed": timed,
        "dated": columns["event_end"] > 0,
        "states_facts": pool.states,
        "recent": age / max(1, age.max()),
        "timed_asked_for": timed * ("when" in cues),
        "ends_asking": asking,
        "answers": pool.beside(turn_asks, 1),
        "numbered": traits & passages.NUMBERED > 0,
        "opinion": traits & passages.OPINION > 0,
        "code": traits & passages.CODE > 0,
        "long_message": np.log(columns["passages"], dtype=np.float32),
        "opens_message": columns["start"] == 0,
        "opens_session": 1 / (1 + pool.turns.of - pool.turns.of[pool.sessions.starts][pool.sessions.of]),
    }
