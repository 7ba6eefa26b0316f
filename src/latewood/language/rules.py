"""What a rule is, and how one language's rules turn a predicate into claims."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, cached_property

from latewood.language.claims import DATED, SPEAKER, Claim
from latewood.language.dates import find_dates, format_span
from latewood.language.masks import LABEL
from latewood.language.packs import cue, has_cue, language_of
from latewood.language.sentences import sentence_spans
from latewood.language.tokens import estimate_tokens

VERSION = 3  # Raise it when the rules would read a text differently, and every store is read again.

Days = tuple[date, date]

_SLOT = re.compile(r"(?<!\?P)<([a-z]+)>")
# People talk about themselves in short sentences near the start. What lies beyond these is pasted.
_LONGEST_MESSAGE = 8000
_LONGEST_SENTENCE = 500
_ASIDE = 4  # tokens
_GAP = "\0"
_NOT_SAID = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*|^(?: {4}|\t)[^\n]*|`[^`\n]*`", re.DOTALL | re.MULTILINE)
_QUOTATION = re.compile(r"""["“「]([^"“”「」]*)["”」]|(?<!\w)['‘]((?:I|[Mm]y)\b[^\n]{0,200}?)'(?!\w)""")


def either(words: str) -> str:
    """A pattern for any one of the words, longest first. An underscore stands for a space."""
    # Grouped by first letter, since `re` tries each branch in turn.
    branches: dict[str, list[str]] = {}
    for word in sorted(words.split(), key=len, reverse=True):
        first = word[0] if word[:2].isalpha() else ""
        branches.setdefault(first, []).append(word[len(first) :].replace("_", " "))
    return "(?:" + "|".join(f"{first}(?:{'|'.join(rests)})" for first, rests in branches.items()) + ")"


def meanings(table: str) -> dict[str, str]:
    """From "mother: mum mom; father: dad", the key of each word."""
    rows = (row.split(":") for row in table.split(";"))
    return {word.replace("_", " "): key.strip() for key, words in rows for word in words.split()}


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compiled on first use: most runs need few of the patterns, and all of them would slow every start."""
    return re.compile(pattern, re.IGNORECASE)


@dataclass(frozen=True)
class Rule:
    """A predicate that begins like `pattern` states `relation`, in the words of `text`.

    The pattern's `<slot>` is the value. The text has `{}` for it and may use the pattern's named groups.
    """

    relation: str
    pattern: str
    text: str
    ends: bool = False
    value: str = ""  # for a pattern without a slot
    dated: bool = False  # it needs a date: one to come for a plan, one gone by for anything else

    @cached_property
    def slot(self) -> str:
        found = _SLOT.search(self.pattern)
        return found[1] if found else ""


@dataclass(frozen=True)
class Slot:
    """What a value looks like, and how the matched words are trimmed, split or refused."""

    pattern: str
    read: Callable[[str], list[str]] = lambda words: [words]
    before: str = ""  # what must come next


@dataclass(frozen=True, eq=False)
class RuleSet:
    slots: Mapping[str, Slot]
    categories: Mapping[str, str]  # of favourites
    sentence: str
    dated_sentence: str

    def apply(self, rules: Iterable[Rule], subject: str, predicate: str, days: Days | None, today: date) -> list[Claim]:
        """The claims of the first rule that fits, for each relation."""
        found: list[Claim] = []
        done: set[tuple[str, bool]] = set()
        for rule in rules:
            match = _pattern(self, rule.pattern).match(predicate)
            if not match or not _timely(rule, days, today):
                continue
            if found and rule.relation in ("plan", "event", "goal", "owns", "hobby"):
                continue  # Their rules are broad, and would say again what a narrower one has said.
            groups = match.groupdict("")
            relation = rule.relation
            if category := groups.get("category", "").lower():
                relation += ":" + self.categories.get(category, category)
            if (relation, rule.ends) in done:
                continue
            for value in self.slots[rule.slot].read(groups["value"]) if rule.slot else [rule.value]:
                text = self.write(subject, rule.text.format(value, **groups), days if relation in DATED else None)
                found.append(Claim(subject, relation, value, text, days, rule.ends))
                done.add((relation, rule.ends))
        return found

    def write(self, subject: str, predicate: str, days: Days | None = None) -> str:
        if subject.endswith("parents"):
            verb, _, rest = predicate.partition(" ")
            predicate = f"{_PLURAL.get(verb) or verb.removesuffix('s')} {rest}".strip()
        if days:
            return self.dated_sentence.format(subject, predicate, format_span(*days)).replace(" 's ", "'s ")
        return self.sentence.format(subject, predicate).replace(" 's ", "'s ")


_PLURAL = {"is": "are", "has": "have", "was": "were", "does": "do", "studies": "study", "'s": "'s"}


def without_dates(clause: str, today: date, preposition: str) -> tuple[str, Days | None]:
    """The clause with its dates and their prepositions taken out, and the first of those dates."""
    mentions = find_dates(clause, today)
    for mention in reversed(mentions):
        clause = compiled(preposition).sub("", clause[: mention.begin], 1) + clause[mention.stop :]
    return clause.strip(" ,"), (mentions[0].start, mentions[0].end) if mentions else None


def _timely(rule: Rule, days: Days | None, today: date) -> bool:
    """A state that has not begun is not yet a fact, and a plan for a day gone by is no plan."""
    if days is None:
        return not rule.dated
    return days[1] > today if rule.relation in ("plan", "goal") else days[0] <= today


@cache
def _pattern(rule_set: RuleSet, pattern: str) -> re.Pattern[str]:
    def fill(name: re.Match[str]) -> str:
        slot = rule_set.slots[name[1]]
        return f"(?P<value>{slot.pattern}){slot.before}"

    return compiled(_SLOT.sub(fill, pattern))


@dataclass
class Reading:
    """What one message has said so far, which a later "she" or "his name is" may refer to."""

    today: date
    found: list[Claim] = field(default_factory=list)
    people: set[str] = field(default_factory=set)

    def add(self, claims: Iterable[Claim]) -> None:
        # Someone else's name is their relation to the speaker, which an introduction records.
        self.found += [found for found in claims if found.subject == SPEAKER or found.relation != "name"]

    def mention(self, person: str) -> str:
        self.people.add(person)
        return person

    def only_person(self) -> str:
        return next(iter(self.people)) if len(self.people) == 1 else ""

    def has_unnamed_pet(self) -> bool:
        return any(
            last.relation == "pet" and not last.ends and not compiled(" called |叫").search(last.text)
            for last in self.found[-1:]
        )

    def name_pet(self, name: str, ending: str) -> None:
        """A pet and the name given to it a moment later are one fact."""
        pet = self.found[-1]
        self.found[-1] = replace(pet, value=name, text=pet.text[:-1] + ending.format(name))


def read_claims(text: str, today: date) -> list[Claim]:
    """What one message of the user's says about them and the people in their life."""
    reading, own = Reading(today), _own_words(text)
    for start, stop in sentence_spans(own):
        said = own[start:stop].strip()
        sentence, span = " ".join(said.replace(_GAP, "").split()), (begin := own.index(said, start), begin + len(said))
        if has_cue("joking", sentence):
            # On its own, "Just kidding" takes back the sentence before.
            if estimate_tokens(cue("joking", sentence).sub("", sentence)) <= _ASIDE:
                reading.found = [claim for claim in reading.found if claim.span and claim.span[1] < _last(own, start)]
        elif sentence and len(sentence) <= _LONGEST_SENTENCE:
            language_of(sentence).read(sentence, reading)
            reading.found = [claim if claim.span else replace(claim, span=span) for claim in reading.found]
    labels = " ".join(LABEL.findall(text))  # What stands for a secret is the value of nothing.
    kept = (found for found in reading.found if not (found.value and found.value in labels))
    return list({(found.subject, found.relation, found.value, found.ends): found for found in kept}.values())


def _last(text: str, stop: int) -> int:
    """A place within the last sentence before `stop`."""
    return len(text[:stop].rstrip()) - 1


def _own_words(text: str) -> str:
    """The message without code, quotations, and whatever follows a sign of role-play or pasted text.

    What is taken out leaves gaps, so that all else stays in its place.
    """
    text = text[:_LONGEST_MESSAGE].replace(SPEAKER, " ").replace(_GAP, " ").replace("’", "'")
    text = _NOT_SAID.sub(lambda code: "\n" * len(code[0]), text)
    text = _QUOTATION.sub(_title, text)
    return cue("pasted", text).split(text, 1)[0]


def _title(quotation: re.Match[str]) -> str:
    """Quotation marks around a title or a name are dropped. Speech becomes a word that no rule accepts."""
    inside = quotation[1] or quotation[2] or ""
    kept = "that" if has_cue("speech", inside) or len(inside) > 50 else inside
    return kept.ljust(len(quotation[0]), _GAP)[: len(quotation[0])]
