"""Retells an English clause. language/retelling.py says what each function does."""

import re

from latewood.language.claims import SPEAKER
from latewood.language.en.claims.words import ADVERB, KIN, KIN_WORD, RELATIVE
from latewood.language.rules import compiled

_SAME = frozenset(
    """can cannot could will would shall should must may might was had did ate became began bit bought broke brought
    built came caught chose cut drank drew drove dug fed fell felt flew forgot fought found froze gave got grew heard
    held hid hit hung hurt kept knew led left lent let lost made meant met paid put quit ran rang read rode said sang
    sat saw sent set shot shut slept sold spent split spoke stood stuck swam taught thought threw told took tore
    understood went woke won wore wrote rebuilt redid rewrote withdrew overslept beat blew cant couldnt wont wouldnt
    didnt wasnt hadnt gotta agreed freed""".split()
)
_CHANGED = {"am": "is", "'m": "is", "m": "is", "have": "has", "'ve": "has", "ve": "has", "'ll": "will", "do": "does"}
_CHANGED |= {"go": "goes", "don't": "doesn't", "dont": "doesn't", "haven't": "hasn't", "havent": "hasn't"}
_IN_LY = r"(?!(?:apply|reply|rely|supply|fly)\b)\w+ly"
_BEFORE_VERB = rf"(?:(?:{ADVERB}|never|sometimes|even|no longer|then|once|almost|first|{_IN_LY}) )*"
_I = rf"\bI(?:(?P<short>'?m|'?ve|'ll)\b| (?P<adverbs>{_BEFORE_VERB})(?P<verb>[a-z]+(?:'t)?)(?![\w'-]))"
_NO_VERB = r"\w*[aeiouy]\w*ing|\w+[^su]s|been|gone|done|seen|an?|the|to|in|at|of|and|not"  # to follow a bare "I"
_OTHERS = r"\b(?:we|(?-i:us)|ours|mine|you|your|yours|u|ur|and I|me and|I and|I'd)\b"
_LATER = {"i": "they", "i'm": "they're", "im": "they're", "i've": "they've", "ive": "they've", "i'll": "they'll"}
_LATER |= {"my": "their", "our": "their", "me": "them", "myself": "themselves"}
_ME = "|".join(sorted(_LATER, key=len, reverse=True))
_NAMED = rf"(?:(?:my|our) (?-i:[a-z-]+,? )+?|{RELATIVE},? )(?P<name>(?-i:[A-Z][^\W\d]+(?: [A-Z]\w+)?))"
_PRONOUN = r"(?P<who>s?he|it|they|this|that)(?P<short>'s|'re|(?<=he)s|(?<=it)s)?\b|(?P<whose>his|her|their)\b"


def in_third_person(clause: str) -> str | None:
    if compiled(_OTHERS).search(clause):
        return None
    if not (i := compiled(_I).search(clause)):
        clause = compiled(r"\b(?:my|our)\b").sub(f"{SPEAKER}'s", clause)
        told = compiled(r"\bme\b(?!-)").sub(SPEAKER, clause)
        return None if compiled(r"\b(?:I|myself)\b").search(told) else told
    before, after = in_third_person(clause[: i.start()]), clause[i.end() :]
    verb = _CHANGED[i["short"].lower()] if i["short"] else i["adverbs"] + _agreeing(i["verb"])
    # A second "I" would need its verb seen to as well.
    if (
        before is None
        or (i["verb"] and compiled(_NO_VERB).fullmatch(i["verb"]))
        or compiled(r"\bI (?:am|was)\b").search(after)
    ):
        return None
    later = compiled(rf"\b(?:{_ME})\b(?!-)").sub(lambda word: _LATER.get(word[0].lower(), word[0]), after)
    return f"{before}{SPEAKER} {verb}{later}"


def _agreeing(verb: str) -> str:
    word = verb.lower()
    if word in _CHANGED:
        return _CHANGED[word]
    if word in _SAME or word.endswith("'t") or (word.endswith("ed") and not word.endswith("eed")):
        return word
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "sh", "ch", "x", "z")) else "s")


def subject(words: str) -> str:
    if named := compiled(_NAMED).fullmatch(words):
        return named["name"]
    if compiled(RELATIVE).fullmatch(words):
        return f"{SPEAKER}'s {words.lower()}"
    return compiled(r"^the ").sub("the ", compiled(r"^(?:my|our) ").sub(f"{SPEAKER}'s ", words))


def is_own(clause: str) -> bool:
    return bool(compiled(r"(?:I|im|ive)\b(?! think| guess| heard)").match(clause))


def is_pronoun(words: str) -> bool:
    return bool(compiled(rf"{_PRONOUN}|him|them|both|these|those").fullmatch(words))


def with_topic(clause: str, topic: str) -> str | None:
    if not (pronoun := compiled(_PRONOUN).match(clause)) or pronoun[0].lower() in ("this", "that"):
        return None
    rest = clause[pronoun.end() :]
    if pronoun["whose"]:
        return f"{topic}'s{rest}"
    has = compiled(r" (?:\w+ly |just )?(?:got|been|had)\b").match(rest)
    return topic + {None: "", "'re": " are"}.get(pronoun["short"], " has" if has else " is") + rest


def as_heard(words: str, speaker: str) -> str:
    return compiled(r"\b(?:your|ur)\b").sub("my", compiled(r"\b(?:my|our)\b").sub(lambda _: f"{speaker}'s", words))


def kin_in(clause: str) -> str | None:
    word = compiled(rf"\b{KIN_WORD}(?=s?\b)(?!'s|[ -]in[ -]law)").search(clause)
    return KIN.get(word[0].lower()) if word else None
