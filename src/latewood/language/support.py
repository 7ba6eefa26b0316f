"""Whether the messages that a model-written sentence cites support it: its dates, numbers, names and content."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from latewood.language.dates import find_dates
from latewood.language.dates.english_words import NUMBERS, ORDINALS, TENS
from latewood.language.terms import CJK, CJK_RUN, normalized, terms, tokens

# The least share of a sentence's content that its sources must hold. Fitted with benchmarks/support.py.
_SHARE = 0.2
_SHARE_OF_HEARSAY = 0.5  # When the sentence is about one speaker and only another is cited.
_SHARE_OF_CHINESE = 0.4  # Characters agree by chance more often than words do.
_SHARE_OF_VALUE = 0.6

_ROLES = ("user", "assistant", "用户", "助手")
_FREE = frozenset(
    terms(
        """
        mention say tell ask answer reply explain describe note state report express share discuss talk suggest
        recommend advise advice offer propose confirm acknowledge agree believe think feel consider plan intend want
        hope named called currently recently now still later earlier afterwards finally previously since around
        meanwhile overall additionally including regarding per according however although
        herself himself themselves one first second old aged
        """
    )
)
_FREE_CHINESE = re.compile(
    "表示|提到|提及|说|告诉|询问|回答|建议|推荐|认为|觉得|计划|打算|希望|目前|现在|最近|已经|自己|名叫|名字|[一于与并对从为被把岁]"
)
# The commonest rewordings of what people say about themselves. A group counts as its first word.
_ALIKE = """
    like love enjoy prefer favorite favourite fan adore fond passion passionate; dislike hate detest;
    live move reside relocate home; work job employed employer career; mother mom mum; father dad; child kid;
    buy purchase; start begin; photo picture pic; film movie; dog puppy pup; cat kitten; marry wedding wife husband;
    thank grateful gratitude appreciate; study learn student; grandmother grandma; grandfather grandpa
"""
_SAME = {term: group[0] for group in map(terms, _ALIKE.split(";")) for term in group}
_SAME |= {"搬": "住", "居": "住", "爱": "喜", "欢": "喜", "妈": "母", "爸": "父"}

_APOLOGY = re.compile(
    r"(?i)^\W*(?:(?:i'm |i am )?sorry\b|i (?:can't|cannot|apologi[sz]e|(?:am )?unable)|i'm unable|as an ai\b"
    r"|很?抱歉|对不起|我(?:无法|不能))"
)
_WORD = re.compile(rf"[^\W_{CJK}]+(?:'[^\W_{CJK}]+)?")
# With no dictionary, only its ending or the word after it shows that an opening word is no name.
_COMMON_OPENER = re.compile(
    r"\w{3,}(?:ing|ed|tion|ment|ness|ally|ays)\b|\w+ (?:an?|the|to|his|her|their|of|are|were)\b|\w+s [a-z]+\W*$"
)
# Chinese has no capitals, so a name is known by what leads up to it.
_CHINESE_NAME = re.compile(
    rf"(?:住在|搬到|搬去|来自|出生[于在]|(?:就职|就读|毕业)于|叫做?|名字是|名为|在(?=\w{{2,6}}(?:工作|上班)))了?+"
    rf"(?![一了的家这那])([{CJK}](?![工上])[{CJK}]|[{CJK}])|^([小老阿][{CJK}])"
)

_COUNTS = NUMBERS | TENS | ORDINALS | {"zero": 0, "seventy": 70, "eighty": 80, "ninety": 90, "twice": 2}
del _COUNTS["a"]
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
_SCALES |= {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_DIGITS = dict(zip("零一二三四五六七八九〇两", "012345678902", strict=True))
_FIGURE, _SCALE = r"\d{1,15}(?:,\d{3}(?!\d)){0,4}(?:\.\d+)?", "(?:dozen|hundred|thousand|million|billion)"
_SMALL = rf"(?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty[- ])?(?:{'|'.join(_COUNTS)})\b"
_NUMBER = re.compile(
    rf"{_FIGURE}(?: ?{_SCALE}\b|[百千万亿]{{1,2}}|k\b)?(?:st\b|nd\b|rd\b|th\b)?"
    rf"|\b(?:{_SMALL}|{_SCALE}\b)(?: {_SCALE}\b|(?<=[dn]) (?:(?<=red )and |(?<=sand )and )?{_SMALL}){{0,6}}"
    r"|[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]{0,15}(?![分起直些样般定人])"
)
_DURATION = re.compile(r"(?i)\b(?:year|month|week|day)s?\b(?! ago)|(?:年|个月|周|天)(?![前后])")
_ISO_MONTH = re.compile(r"(?<![\d-])(\d{4})-(0[1-9]|1[0-2])(?![\d-])")

_CLAUSE = re.compile(r"[.,;:!?。、\n]|\b(?:but|and|because|so|though|when|if)\b| - |—|但是?")
_NEGATION = re.compile(
    r"(?:n't|\b(?:not|never|cannot|dont|no longer))\b(?! (?:wait|believe|only|just|help|stop|forget|been|\w+ enough))"
    r"|不(?![错过少仅但久同断管])|没有?"
)
_ANY_NEGATIVE = re.compile(
    r"n't\b|\b(?:no|not|never|cannot|dont|none|nothing|neither|without|un\w+|dis\w+|hate\w*|avoid\w*|stop\w*|quit\w*"
    r"|lack\w*|miss\w*|fail\w*|refus\w*|struggl\w*|allerg\w*|used to|g[ai]ve\w* up|yet)\b|[不没无未戒]|讨厌|过敏"
)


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
    if not sources or _APOLOGY.match(sentence):
        return False
    evidence = _Evidence(sources, people)
    claim, valued = evidence.check(sentence), evidence.check(value)
    if claim is None or valued is None or not evidence.has_names(sentence):
        return False
    if not claim:  # "The user's name is Ana" has nothing to check but the name.
        named = {name.lower() for name in evidence.people.findall(sentence)}.difference(_ROLES)
        return bool(named) and named <= {name.lower() for name in evidence.people.findall(evidence.text)}
    if sum(valued) < _SHARE_OF_VALUE * len(valued) or _is_flipped(sentence.lower(), evidence.text.lower()):
        return False
    needed = _SHARE_OF_CHINESE if CJK_RUN.search(sentence) else _SHARE
    if _is_hearsay(sentence, sources, people):
        needed = _SHARE_OF_HEARSAY
    return sum(claim) >= needed * len(claim)


class _Evidence:
    """What some sources say, in the forms that a sentence is compared with."""

    def __init__(self, sources: Sequence[Source], people: Collection[str]) -> None:
        self.day = max(source.day for source in sources)
        self.text = "\n".join(_plain(source.text) for source in sources)
        self.words = _content(self.text)
        self.spans = [span for source in sources for span in _spans(source)]
        self.numbers = {_number(match[0]) for match in _NUMBER.finditer(self.text.lower())}
        self.years = {day.year for start, end in self.spans for day in (start, end - timedelta(1))}
        names = {*_ROLES, *people, *(source.speaker for source in sources)}
        parts = sorted({part for name in names for part in _plain(name).split()}, key=len, reverse=True)
        self.people = re.compile(rf"(?i)(?<![a-z])({'|'.join(map(re.escape, parts))})(?:'s)?(?![a-z])")

    def check(self, text: str) -> list[bool] | None:
        """Whether each piece of a text's content is here, or None if a date or a number is not."""
        rest = self._without_dates(text)
        if rest is None:
            return None
        rest = _FREE_CHINESE.sub(lambda free: free[0] if free[0] == "一" else " ", self.people.sub(" ", rest)).lower()
        # "One of her friends" and "her first visit" count nothing.
        numbers = {_number(m[0]) for m in _NUMBER.finditer(rest) if m[0] not in ("one", "first", "second", "一")}
        if numbers - self.numbers - self.years:
            return None
        words = _content(_NUMBER.sub(" ", rest)) - _FREE
        return [self._has(word) for word in words] + [True] * len(numbers - self.years)

    def has_names(self, sentence: str) -> bool:
        sentence = self._without_dates(sentence) or ""
        if any(
            (name[1] or name[2]) not in self.text for name in _CHINESE_NAME.finditer(self.people.sub("_", sentence))
        ):
            return False
        initials = "".join(word[0] for word in _WORD.findall(self.text) if word[0].isupper())
        written = set(tokens(self.text))
        for name in _names(sentence):
            if self.people.match(name) or (name.isupper() and name in initials):
                continue
            if any(map(str.isdigit, name)):
                if not written.issuperset(tokens(name)):
                    return False
            elif not all(map(self._has, _content(name) - _FREE)):
                return False
        return True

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
    return {_SAME.get(term, term) for term in terms(text) if len(term) == 1 or not CJK_RUN.match(term)}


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
        if opens and word.istitle() and _COMMON_OPENER.match(sentence, match.start()):
            continue
        if word != word.lower() and not word[0].isdigit():
            yield word


def _number(written: str) -> float:
    """The value of "1,200", "5k", "thirty-four", "三十四" or "3万"."""
    if written[-1] in _DIGITS and written[-2:-1] in ("百", "千", "万"):  # 两千五 leaves out its last unit.
        return _number(written[:-1]) + int(_DIGITS[written[-1]]) * _SCALES[written[-2]] / 10
    total = last = 0.0
    figures = "".join(_DIGITS.get(char, char) for char in written if char != ",")
    for part in re.findall(r"[\d.]+|[a-z]+|\w", figures):
        if scale := _SCALES.get("thousand" if part == "k" else part):
            # A scale multiplies whatever smaller amount precedes it: 二十万, "two hundred thousand".
            total, last = total - total % scale + ((total % scale + last) or 1) * scale, 0
        else:
            last += float(part) if part[0].isdigit() else _COUNTS.get(part, 0)
    return round(total + last, 6)


def _spans(source: Source) -> Iterator[tuple[date, date]]:
    """The source's own day, the dates in it, and when its durations began."""
    yield source.day, source.day + timedelta(1)
    text = _plain(source.text)
    began = _DURATION.sub(lambda unit: unit[0] + (" ago" if unit[0].isascii() else "前"), text)
    for mention in (*find_dates(text, source.day), *find_dates(began, source.day)):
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


def _is_flipped(sentence: str, said: str) -> bool:
    """Whether one side plainly denies what the other, with no hint of a negative, asserts."""
    for denier, other in ((said, sentence), (sentence, said)):
        if _ANY_NEGATIVE.search(other):
            continue
        clauses = [_NEGATION.split(clause, maxsplit=1) for clause in _CLAUSE.split(denier)]
        asserted, repeated = _content(" ".join(clause[0] for clause in clauses)), _content(other)
        for clause in clauses:
            denied = _content(" ".join(clause[1:])) - _FREE
            if (denied - asserted) & repeated and 3 * len(denied & repeated) >= 2 * len(denied):
                return True
    return False
