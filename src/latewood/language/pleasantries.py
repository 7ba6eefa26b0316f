"""Greetings, thanks and applause: the sentences that say nothing worth recalling."""

from collections.abc import Sequence, Set
from functools import cache

from latewood.language.packs import language_of, pack
from latewood.language.sentences import is_question, sentences
from latewood.language.terms import listed_stems, listed_terms, search_ids, stems, term_id, term_ids, terms


def is_pleasantry(sentence: str, names: Set[str] = frozenset(), ids: Sequence[int] = ()) -> bool:
    """Whether all that the sentence holds is courtesy, perhaps addressed to someone in `names` (as terms).

    If its search `ids` are at hand, they rule most English sentences out at once.
    """
    if len(sentence) > 60 or (ids and sentence.isascii() and _says_more(ids, names)):
        return False
    language = language_of(sentence)
    rest, phrases = language.cue("courtesy").subn(" ", sentence.replace("’", "'"))
    said = set(terms(language.cue("padding").sub(" ", rest))) - names - listed_terms(language, "padding")
    is_courteous = phrases or (said and not language.cue("wants_answer").search(sentence))
    return said <= listed_terms(language, "courtesy") and bool(is_courteous)


def _says_more(ids: Sequence[int], names: Set[str]) -> bool:
    """A courtesy may hold a name or two, and one word that no list has, as "Long time no speak" does."""
    return len(set(ids) - _courteous_ids()) > 1 + min(2, len(names))


@cache
def _courteous_ids() -> frozenset[int]:
    english = pack("en")
    in_phrases = search_ids(english.cue("courtesy").pattern.replace(r"\b", " "))
    listed = listed_terms(english, "courtesy") | listed_terms(english, "padding")
    return frozenset([*in_phrases, *map(term_id, listed)])


def is_echo(reply: str, said: str) -> bool:
    """Whether the reply only acknowledges a statement, in its own words."""
    language, own, told = language_of(reply), set(stems(reply)), set(stems(said))
    acknowledging = listed_stems(language, "acknowledging") | listed_stems(language, "courtesy")
    return len(own & told) > 1 and own <= told | acknowledging and not any(map(is_question, sentences(said)))


def is_small_talk(text: str) -> bool:
    """The reply "Will do" is, and "What did Will do?" is not."""
    return len(text) < 200 and all(map(is_pleasantry, sentences(text))) and not _asks_of_a_name(text)


def _asks_of_a_name(text: str) -> bool:
    return is_question(text) and search_ids(text) != term_ids(text)
