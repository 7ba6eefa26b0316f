"""Retells a Chinese clause. language/retelling.py says what each function does."""

from latewood.language.claims import SPEAKER
from latewood.language.rules import compiled
from latewood.language.zh.claims.words import IN_FULL, KIN, NAME, OTHER_KIN, RELATIVE

_FAMILY = f"(?:{OTHER_KIN}|{RELATIVE})"
_PRONOUN = "[他她它][们們俩]?"


def in_third_person(clause: str) -> str | None:
    if compiled("我[们們俩]|[咱俺你您]|[自忘]我").search(clause):
        return None
    return compiled(f"我(?={_FAMILY})").sub("我的", clause).replace("我", SPEAKER)


def subject(words: str) -> str:
    if kin := compiled(f"(?:我[们們]?[的家]?)?(?P<kin>{_FAMILY})(?P<name>{NAME})?").fullmatch(words):
        return kin["name"] or f"{SPEAKER}的{IN_FULL.get(kin['kin'], kin['kin'])}"
    return compiled("^我[们們]?的?(?=.)").sub(f"{SPEAKER}的", words)


def is_own(clause: str) -> bool:
    return False  # 我 also opens 我妈 and 我公司.


def is_pronoun(words: str) -> bool:
    return bool(compiled(f"{_PRONOUN}|[这這那][个個些]?").fullmatch(words))


def with_topic(clause: str, topic: str) -> str | None:
    pronoun = compiled(f"(?<!其){_PRONOUN}").search(clause, 0, 6)
    return clause[: pronoun.start()] + topic + clause[pronoun.end() :] if pronoun else None


def as_heard(words: str, speaker: str) -> str:
    return compiled("[你您]").sub("我", words.replace("我", speaker))


def kin_in(clause: str) -> str | None:
    word = compiled(RELATIVE).search(clause)
    return KIN[word[0]] if word else None
