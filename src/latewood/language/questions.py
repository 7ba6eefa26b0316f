"""What a question asks for, read from its wording."""

import re
from datetime import date

from latewood.language.claims import Claim
from latewood.language.dates import find_dates
from latewood.language.packs import cue, has_cue, language_of
from latewood.language.rules import compiled
from latewood.language.terms import listed_stems, stems, terms

CUES = ("when", "amount", "name", "several", "your_words", "my_words", "advice", "latest")

# The relations that advice on each topic must respect.
_CONSTRAINTS = {
    "food": ("allergic_to", "diet", "avoids", "condition"),
    "health": ("condition", "allergic_to"),
    "pets": ("allergic_to", "pet"),
    "outings": ("lives_in", "hobby"),
    "career": ("job", "works_at", "goal"),
    "media": ("likes", "dislikes", "hobby"),
}
_LONGEST = 300  # A direct question is short, and a long message ends with what it asks.


def cues(question: str) -> frozenset[str]:
    language = language_of(question)
    return frozenset(name for name in CUES if language.cue(f"asks_{name}").search(question))


def is_overview(question: str) -> bool:
    """Whether it asks about a span of time, and about nothing in particular within it."""
    if not has_cue("asks_overview", question):
        return False
    for mention in reversed(find_dates(question, date(2024, 6, 15))):
        question = f"{question[: mention.begin]} {question[mention.stop :]}"
    # One word may be left: the name of the person whom it is about.
    return not terms(re.sub(r"(?<=\w )[A-Z]\w+", " ", cue("no_topic", question).sub(" ", question), count=1))


def asks_everything(question: str) -> bool:
    """Whether it has words of remembering, and no others: "List all my memories"."""
    language = language_of(question)
    said, recalling = set(stems(question[:_LONGEST])), listed_stems(language, "recalling")
    return bool(said & recalling) and said <= recalling | listed_stems(language, "of_recalling")


def asked_relations(question: str) -> list[str]:
    """The relations that a question asks for directly."""
    question, found = _plain(question), []
    for names, words, pattern in language_of(question).data["asks"]:
        if any(map(question.__contains__, words)) and compiled(pattern).search(question):
            found += names
    return list(dict.fromkeys(found + asked_kin(question) if has_cue("asks_who", question) else found))


def asked_kin(question: str) -> list[str]:
    """The relations to the speaker of the people that a question mentions without a name."""
    words = ("".join(found.groups("")) for found in cue("my_kin", question).finditer(_plain(question)))
    return list(dict.fromkeys(kin for word in words if (kin := language_of(word).kin(word))))


def constraints_for(question: str) -> list[str]:
    """The relations that advice on this topic must respect, though the request does not mention them."""
    question = _plain(question)
    topics = _topics(question) if has_cue("wants_advice", question) else []
    return list(dict.fromkeys(name for topic in topics for name in _CONSTRAINTS[topic]))


def bears_on(question: str, constraint: Claim) -> bool:
    """A meal need not respect an allergy to penicillin. What is in doubt bears on it, since to omit it may do harm."""
    question, value = _plain(question), constraint.value
    topics = [topic for topic in _topics(question) if constraint.relation in _CONSTRAINTS[topic]]
    if topics != ["food"] or has_cue("drug", question) or has_cue("unwell", question):
        return True
    beside = {"allergic_to": "drug", "condition": "unmoved_by_food"}.get(constraint.relation)
    # One value may list several things, of which only the first is a drug.
    return not beside or not all(has_cue(beside, one) for one in cue("list_break", value).split(value))


def _topics(question: str) -> list[str]:
    return [topic for topic in _CONSTRAINTS if has_cue(topic, question)]


def _plain(question: str) -> str:
    return question[-_LONGEST:].lower().replace("’", "'")
