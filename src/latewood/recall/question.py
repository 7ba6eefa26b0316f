"""A question, read for what ranking needs: its terms, people and dates."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from latewood.language.dates import DateMention, find_dates
from latewood.language.names import in_first_person, mentions
from latewood.language.packs import has_cue
from latewood.language.terms import search_ids
from latewood.recall.index import Index, Speaker

_CAPITALISED = re.compile(r"(?<= )[A-Z][a-z]+")
_CONTEXT_TURNS, _CONTEXT_CHARACTERS = 2, 400


@dataclass(frozen=True, slots=True)
class Question:
    terms: dict[int, float]  # each with its weight
    texts: dict[str, float]  # what to embed, each with its weight
    people: dict[str, list[int]]  # the speakers that it names, with their codes
    dates: list[DateMention]
    today: date
    leans: bool  # on the turns before it


def read_question(
    chat: Sequence[str], index: Index, speakers: Mapping[Speaker, int], owner_name: str | None, today: date
) -> Question:
    """The last of `chat` is the question, and the turns before it explain it."""
    text = chat[-1]
    dates = find_dates(text, today, past=True)
    people: dict[str, list[int]] = {}
    for (role, name), code in speakers.items():
        if known_as := name or (owner_name if role == "user" else None):
            people.setdefault(known_as, []).append(code)
    named = {name: words for name in people if (words := mentions(text, name))}
    for word in _CAPITALISED.findall(text[:1000]) if len(named) < len(people) == 2 else ():
        if (called := index.addressee(word, speakers)) and called[1]:
            named.setdefault(called[1], set()).add(word)
    # A speaker's own lines lack their name, and the lines that hold it mostly just greet them.
    calls = {word for words in named.values() for word in words}
    unnamed = in_first_person(text, calls)
    said = unnamed if search_ids(unnamed) else text
    # A question of nothing but stop words may hold a name in lower case.
    terms, texts = dict.fromkeys(search_ids(said) or search_ids(said.title() * (len(chat) == 1)), 1.0), {said: 1.0}
    leans = has_cue("leans", text) or len(terms) < 2
    if context := " ".join(turn[:_CONTEXT_CHARACTERS] for turn in chat[-1 - _CONTEXT_TURNS : -1]):
        weight = 0.7 if leans else 0.15
        terms = dict.fromkeys(search_ids(context), weight) | terms
        texts = {context: weight} | texts
    return Question(terms, texts, {name: people[name] for name in named}, dates, today, leans)
