"""Whether the messages that a model-written sentence cites support it: its dates, numbers, names and content."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

from latewood.language.dates import find_dates, possible_dates
from latewood.language.packs import CJK, CJK_RUN, Language, cue, has_cue, language_of
from latewood.language.relations import relation
from latewood.language.terms import listed_terms, normalized, overlap, terms, tokens

_SHARE_OF_HEARSAY = 0.5  # of a sentence about one speaker, when only another is cited
_SHARE_OF_VALUE = 0.6
_WORD = re.compile(rf"[^\W_{CJK}]+(?:'[^\W_{CJK}]+)?")
_ISO_MONTH = re.compile(r"(?<![\d-])(\d{4})-(0[1-9]|1[0-2])(?![\d-])")


@dataclass(frozen=True, slots=True)
class Source:
    text: str
    speaker: str
    day: date


def is_supported(sentence: str, sources: Sequence[Source], *, people: Collection[str] = (), value: str = "") -> bool:
    """Whether the sources hold a sentence's names, numbers and dates, and enough of its other words.

    `people` are names that need no support. `value` is a fact's value, most of which must be in the sources.
    """
    sentence, value = _plain(sentence), _plain(value)
    if not sources or has_cue("apology", sentence):
        return False
    evidence = _Evidence(sources, people, sentence + value)
    claim, valued = evidence.check(sentence), evidence.check(value)
    if claim is None or valued is None or not evidence.has_names(sentence):
        return False
    if not claim:  # "The user's name is Ana" has nothing to check but the name.
        named = {name.lower() for name in evidence.people.findall(sentence)} - evidence.language.words("roles")
        return bool(named) and named <= {name.lower() for name in evidence.people.findall(evidence.text)}
    if sum(valued) < _SHARE_OF_VALUE * len(valued) or evidence.is_flipped(sentence):
        return False
    needed = _SHARE_OF_HEARSAY if _is_hearsay(sentence, sources, people) else language_of(sentence).least_support
    return sum(claim) >= needed * len(claim)


def fits_relation(name: str, text: str, value: str) -> bool:
    """Small models file at random, and a wrong `works_at` would close the real employer."""
    has_cues = f"of_{name}" in language_of(text).data["cues"]
    if not has_cues and relation(name).section != "relationships":
        return True
    if not any(term[:4] in text.casefold() for term in [value.casefold(), *terms(value)]):
        return False
    if not has_cue("own_sentence", text):
        return True  # There are no cues for other languages.
    # Without cues, the value is a relative's or a pet's name.
    return has_cue(f"of_{name}", text) if has_cues else len(value.split()) <= 3 and not value[0].isdigit()


def can_name(subject: str, lines: Iterable[str]) -> bool:
    """`is_supported` knows a name by its capital, so one without any is looked for here. 用户的母亲 is no name."""
    return not CJK_RUN.match(subject) or has_cue("possessive", subject) or any(overlap(line, subject) for line in lines)


class _Evidence:
    """What some sources say, in the forms that a sentence is compared with."""

    def __init__(self, sources: Sequence[Source], people: Collection[str], checked: str) -> None:
        self.day = max(source.day for source in sources)
        self.text = "\n".join(_plain(source.text) for source in sources)
        self.language = language_of(checked + self.text)
        self.free = listed_terms(self.language, "needs_no_source")
        self.words = _content(self.text)
        self.spans = [span for source in sources for span in _spans(source)]
        self.numbers = set(map(_number, self.language.cue("number").findall(self.text.lower())))
        self.years = {day.year for start, end in self.spans for day in (start, end - timedelta(1))}
        names = {*self.language.words("roles"), *people, *(source.speaker for source in sources)}
        parts = sorted({part for name in names for part in _plain(name).split()}, key=len, reverse=True)
        self.people = re.compile(rf"(?i)(?<![a-z])({'|'.join(map(re.escape, parts))})(?:'s)?(?![a-z])")

    def check(self, text: str) -> list[bool] | None:
        """Whether each piece of a text's content is here, or None if a date or a number is not."""
        rest = self._without_dates(text)
        if rest is None:
            return None
        rest = self.language.cue("needs_no_source").sub(" ", self.people.sub(" ", rest)).lower()
        number = self.language.cue("number")
        numbers = set(map(_number, set(number.findall(rest)) - self.language.words("no_count")))
        if numbers - self.numbers - self.years:
            return None
        words = _content(number.sub(" ", rest)) - self.free
        return [self._has(word) for word in words] + [True] * len(numbers - self.years)

    def has_names(self, sentence: str) -> bool:
        sentence = self._without_dates(sentence) or ""
        uncased = self.language.cue("uncased_name").finditer(self.people.sub("_", sentence))
        if any("".join(name.groups("")) not in self.text for name in uncased):
            return False
        initials = "".join(word[0] for word in _WORD.findall(self.text) if word[0].isupper())
        written = set(tokens(self.text))
        for name in _names(sentence):
            if self.people.match(name) or (name.isupper() and name in initials):
                continue
            if any(map(str.isdigit, name)):
                if not written.issuperset(tokens(name)):
                    return False
            elif not all(map(self._has, _content(name) - self.free)):
                return False
        return True

    def is_flipped(self, sentence: str) -> bool:
        """Whether one side plainly denies what the other, with no hint of a negative, asserts."""
        said, sentence, cue = self.text.lower(), sentence.lower(), self.language.cue
        for denier, other in ((said, sentence), (sentence, said)):
            if cue("any_negative").search(other):
                continue
            clauses = [cue("negation").split(clause, maxsplit=1) for clause in cue("clause_break").split(denier)]
            asserted, repeated = _content(" ".join(clause[0] for clause in clauses)), _content(other)
            for clause in clauses:
                denied = _content(" ".join(clause[1:])) - self.free
                if (denied - asserted) & repeated and 3 * len(denied & repeated) >= 2 * len(denied):
                    return True
        return False

    def _has(self, word: str) -> bool:
        return word in self.words or (len(word) > 3 and any(_akin(word, other) for other in self.words))

    def _without_dates(self, text: str) -> str | None:
        """The text less the dates that agree with the sources, or None if a definite one does not."""
        text = _ISO_MONTH.sub(lambda month: f"{month[1]}年{int(month[2])}月", text)
        for mention in reversed(find_dates(text, self.day)):
            written = text[mention.begin : mention.stop]
            if any(_agrees(mention.start, mention.end, span, mention.relative) for span in self.spans):
                text = f"{text[: mention.begin]} ~ {text[mention.stop :]}"
            elif re.search(r"\d", written) and not set(tokens(written)) <= set(tokens(self.text)):
                return None
        return text


def _plain(text: str) -> str:
    return normalized("NFKC", text).replace("’", "'").strip()


def _content(text: str) -> set[str]:
    """Stems, and single characters of Chinese: its pairs straddle words, so rewording loses most of them."""
    same = _alike(language_of(text))
    return {same.get(term, term) for term in terms(text) if len(term) == 1 or not CJK_RUN.match(term)}


@cache
def _alike(language: Language) -> dict[str, str]:
    return {term: group[0] for group in map(terms, language.data["words"]["alike"].split(";")) for term in group}


def _akin(word: str, other: str) -> bool:
    """Forms of a word that the stemmer leaves apart: "allergic" and "allergy", "Lissabon" and "Lissabons"."""
    if word[:4] != other[:4]:
        return False
    lengths = len(word), len(other)
    shared = next((index for index in range(min(lengths)) if word[index] != other[index]), min(lengths))
    return shared >= min(lengths) - (shared > 4) and max(lengths) - shared <= 3


def _names(sentence: str) -> Iterator[str]:
    for match in _WORD.finditer(sentence):
        word = match[0]
        opens = sentence[: match.start()].rstrip(" \"'“(*-")[-1:] in ("", ".", "!", "?", ":")
        if opens and word.istitle() and cue("common_opener", sentence).match(sentence, match.start()):
            continue
        if word != word.lower() and not word[0].isdigit():
            yield word


def _number(written: str) -> float:
    """The value of "1,200", "5k", "thirty-four", "三十四" or "3万"."""
    counts, scales = (language_of(written).pairs(name) for name in ("counts", "scales"))
    if written[-1] in counts and 100 <= (unit := int(scales.get(written[-2:-1], 0))) <= 10_000:
        return _number(written[:-1]) + int(counts[written[-1]]) * unit / 10  # 两千五 leaves out its last unit.
    total = last = 0.0
    figures = "".join(counts.get(char, char) for char in written if char != ",")
    for part in re.findall(r"[\d.]+|[a-z]+|\w", figures):
        if scale := int(scales.get("thousand" if part == "k" else part, 0)):
            # A scale multiplies whatever smaller amount precedes it: 二十万, "two hundred thousand".
            total, last = total - total % scale + ((total % scale + last) or 1) * scale, 0
        else:
            last += float(part if part[0].isdigit() else counts.get(part, 0))
    return round(total + last, 6)


def _spans(source: Source) -> Iterator[tuple[date, date]]:
    """The source's own day, the dates in it, and when its durations began."""
    yield source.day, source.day + timedelta(1)
    text = _plain(source.text)
    began = cue("duration", text).sub(lambda unit: language_of(unit[0]).phrase("ago", unit[0]), text)
    for mention in (*possible_dates(text, source.day), *find_dates(began, source.day)):
        yield mention.start, mention.end


def _agrees(start: date, end: date, known: tuple[date, date], any_year: bool) -> bool:
    """A date may be vaguer than the known one, but only a little more exact: "last year" gives no day."""
    years = known[0].year - start.year if any_year else 0
    for shift in {0, years}:
        first, stop = (_in_year(day, day.year + shift) for day in (start, end))
        if first < known[1] and known[0] < stop and known[1] - known[0] <= 7 * (end - start):
            return True
    return False


def _in_year(day: date, year: int) -> date:
    return date(min(max(year, date.min.year), date.max.year), day.month, 1) + timedelta(day.day - 1)


def _is_hearsay(sentence: str, sources: Sequence[Source], people: Collection[str]) -> bool:
    named = [person for person in people if person in sentence]
    subject = min(named, key=sentence.index, default=None)
    return subject is not None and all(source.speaker in people and source.speaker != subject for source in sources)
