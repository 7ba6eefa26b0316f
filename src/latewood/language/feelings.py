"""The feelings that have a name, and the clauses in which a speaker tells of their own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from latewood.language.packs import cue, has_cue, language_of
from latewood.language.pleasantries import is_pleasantry
from latewood.language.sentences import is_question, sentences

# Each feeling with its usual valence.
FEELINGS = {"happy": 0.7, "excited": 0.8, "calm": 0.5, "proud": 0.7, "grateful": 0.6}
FEELINGS |= {"stressed": -0.6, "anxious": -0.6, "sad": -0.7, "angry": -0.7, "tired": -0.4, "lonely": -0.6}
# A mood is told at the start of a message, and what follows at length is usually pasted.
_OPENING = 500
_BORROWED = re.compile(r'(?s)```.*|`[^`]*`|"[^"]*"|“[^”]*”|「[^」]*」|《[^》]*》')
_CODE = re.compile(r"[={}]|\w\(|\w_\w|</")


@dataclass(frozen=True, slots=True)
class Feeling:
    valence: float  # From -1 to 1, rounded to two places.
    label: str  # A key of FEELINGS.


def own_clauses(text: str) -> list[str]:
    """The clauses of a message's opening, in lower case, that could tell of the speaker's mood."""
    opening = _BORROWED.sub(" ", text[:_OPENING]).replace("’", "'").lower()
    if len(opening) < 30 and has_cue("thanks", opening) and not has_cue("feeling", opening):
        return []
    return [clause for sentence in sentences(opening) if not _CODE.search(sentence) for clause in _own(sentence)]


def _own(sentence: str) -> Iterator[str]:
    clauses = [clause for part in cue("mood_break", sentence).split(sentence) if (clause := part.strip())]
    if clauses and is_question(sentence) and not has_cue("why_me", clauses[-1]):
        clauses.pop()
        clauses = [clause for clause in clauses if not has_cue("asking", clause)]
    others = False  # A clause with no subject keeps that of the one before.
    for clause in clauses:
        if has_cue("condition", clause) or has_cue("task", clause):
            return
        if subject := cue("someone_else", clause).match(clause):
            others = not cue("me", clause).search(clause, subject.end())
        elif has_cue("me", clause) or has_cue("inward", clause):
            others = False
        name = cue("feeling", clause).search(clause)
        if name and not has_cue("me", clause):
            before = clause[: name.start()]
            others = others or (has_cue("copula", before) and not has_cue("no_person", before))
        if others and (name or has_cue("state", clause)):
            continue
        if name and has_cue("unreal", clause[: name.start()]):
            continue
        if has_cue("of_a_thing", clause) and not has_cue("me", clause):
            continue
        if others and has_cue("keeps_subject", clause) and not clause.endswith(("!", "！")):
            continue
        if has_cue("polite", clause) or (not name and has_cue("taste", clause)):
            continue
        # "I'm doing great" and "but it went well" are made of the same words as applause.
        is_news = name or has_cue("contrast", clause) or (clause.isascii() and is_personal(clause))
        if is_news or not is_pleasantry(clause):
            yield clause


def named_feeling(clauses: Sequence[str]) -> Feeling | None:
    """The feeling that the clauses name. Of several, the present outweighs the past, and what follows "but" wins."""
    best, most = None, 0.0
    for clause in clauses:
        weight = 2.0 if has_cue("contrast", clause) else 0.5 if has_cue("past", clause) else 1.0
        if weight > most and (name := cue("feeling", clause).search(clause)):
            best, most = _feeling(clause, name), weight
        elif best and weight > 1 > most:
            return None  # "I was nervous, but it went well": the mood now is in other words.
    return best


def _feeling(clause: str, name: re.Match[str]) -> Feeling:
    label = next(label for label in FEELINGS if cue(label, clause).match(clause, name.start()))
    valence = FEELINGS[label]
    if has_cue("emphasis", clause[: name.end()]):
        return Feeling(round(valence * 1.2, 2), label)
    is_denied = has_cue("negated_within", name[0]) or has_cue("negated", clause[: name.start()])
    if not (is_denied or cue("ended", clause).match(clause, name.end())):
        return Feeling(valence, label)
    if valence < 0:
        return Feeling(0.4, "calm")
    return Feeling(-0.5, "anxious" if label == "calm" else "sad")


def leaning(clauses: Sequence[str]) -> int | None:
    """1 or -1 if the words of good and bad fortune all point one way, else 0. None in a language without them."""
    language, signs = language_of("".join(clauses)), set()
    if not language.data["cues"]["good_fortune"]:
        return None
    for clause in clauses:
        for word in language.cue("fortune").finditer(clause):
            is_good = language.cue("good_fortune").match(clause, word.start())
            is_denied = has_cue("negated", clause[: word.start()])
            if is_good or not is_denied:  # "Not satisfied" is bad, but "did not cry" is not yet good.
                signs.add(1 if is_good and not is_denied else -1)
    return signs.pop() if len(signs) == 1 else 0


def is_personal(clause: str) -> bool:
    """Whether the clause speaks of the speaker or their day."""
    return has_cue("me", clause) or has_cue("my_day", clause)
