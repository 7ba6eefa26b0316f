"""The interface of a language pack, and the choice of one for a sentence.

A pack is a folder named by the language's code. Its `LANGUAGE` joins its code to its data.toml, where a cue is a named
pattern in which line breaks do not count and `<name>` stands for another cue.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module, resources
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from latewood.language.dates.grammar import Grammar
    from latewood.language.retelling import Retelling
    from latewood.language.rules import Reading

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
CJK_RUN = re.compile(f"[{CJK}]")
# What shows that a text is in each language. Any other text is read as English.
SIGNS = {"zh": CJK_RUN}

_REFERENCE = re.compile(r"<([a-z_]+)>")


@dataclass(frozen=True, eq=False)
class Language:
    data: dict[str, Any]  # from `read_data`
    grammars: Sequence["Grammar"]  # of dates
    terms: Callable[[str], list[str]]  # the search terms of one token
    read: Callable[[str, "Reading"], None]  # adds one sentence's claims
    kin: Callable[[str], str | None]  # the relation that a word such as "mum" names
    retelling: "Retelling"
    terms_a_word: int = 1
    least_support: float = 0.2  # the share of a model's sentence that its sources must hold: see benchmarks/support.py

    @cache  # noqa: B019 - A pack lasts as long as the process.
    def cue(self, name: str) -> re.Pattern[str]:
        return re.compile(self._spelt(name) or "(?!)")

    @cache  # noqa: B019
    def words(self, name: str) -> frozenset[str]:
        return frozenset(self.data["words"][name].split())

    @cache  # noqa: B019
    def pairs(self, name: str) -> dict[str, str]:
        """From a list of words written `key:value`, where an underscore stands for a space."""
        return dict(pair.replace("_", " ").split(":") for pair in self.words(name))

    def phrase(self, name: str, *parts: object) -> str:
        return str(self.data["phrases"][name].format(*parts))

    def name(self, english: str) -> str:
        return self.pairs("names").get(english, english)

    def _spelt(self, name: str) -> str:
        def part(other: re.Match[str]) -> str:
            return f"(?:{self._spelt(other[1]).removeprefix('(?i)')})"  # The whole cue's flags hold for its parts.

        return _REFERENCE.sub(part, self.data["cues"][name].replace("\n", ""))


def read_data(package: str, *, mixed_with: Language | None = None) -> dict[str, Any]:
    """A pack's data.toml. A language that people mix with another adds its cues and words to that one's."""
    data = tomllib.loads((resources.files(package) / "data.toml").read_text(encoding="utf-8"))
    data["asks"] = [
        (names.split(), words.split(), asks.replace("\n", "")) for names, (words, asks) in data["asks"].items()
    ]
    if mixed_with:
        data["asks"] = mixed_with.data["asks"] + data["asks"]
        for table, joint in (("cues", "|"), ("words", " ")):
            for name, other in mixed_with.data[table].items():
                data[table][name] = joint.join(filter(None, [other, data[table].get(name)]))
    return data


@cache
def pack(code: str) -> Language:
    """Loaded when first needed, so that nobody waits for a language that they do not use."""
    language: Language = import_module(f"latewood.language.{code}").LANGUAGE
    return language


def language_of(text: str) -> Language:
    for code, sign in () if text.isascii() else SIGNS.items():
        if sign.search(text):
            return pack(code)
    return pack("en")


def written_in(text: str) -> Language:
    """The language of its grammar, which a borrowed word does not change: English for "I love 饺子"."""
    found, english = language_of(text), pack("en")
    own = found.words("stop") - english.words("stop")
    is_english = not own.intersection(text) and not english.words("stop").isdisjoint(text.lower().split())
    return english if is_english else found


def usual_language(texts: Iterable[str]) -> Language:
    """That of most of the texts, and English in a tie."""
    counts = Counter(map(language_of, texts))
    return max([pack("en"), *counts], key=counts.__getitem__)


def cue(name: str, text: str) -> re.Pattern[str]:
    """The pattern of that name in the text's language."""
    return language_of(text).cue(name)


def has_cue(name: str, text: str) -> bool:
    return bool(language_of(text).cue(name).search(text))
