"""English sentences, cut into clauses, each with a subject and a predicate for the rules."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date

from latewood.language.relations import SPEAKER, Statement
from latewood.language.sentences import is_question
from latewood.language.statements import english_words as words
from latewood.language.statements.english_rules import ATTRIBUTES, REQUESTS, RULES
from latewood.language.statements.english_values import CAPITAL, END, MODIFIERS, SLOTS, names
from latewood.language.statements.rules import Days, Language, compiled, either, without_dates

ENGLISH = Language(SLOTS, words.CATEGORIES, "{} {}.", "{} {} ({}).")

_SHORT_FORMS = {
    "i'm": "I am", "im": "I am", "i've": "I have", "ive": "I have", "i'll": "I will", "i'd": "I would", "i": "I",
    "we're": "we are", "we've": "we have", "we'll": "we will", "she's": "she is", "he's": "he is", "let's": "let us",
    "don't": "do not", "dont": "do not", "doesn't": "does not", "isn't": "is not", "can't": "can not", "cant": "can not",
    "cannot": "can not", "gonna": "going to", "wanna": "want to", "haven't": "have not", "won't": "will not",
}  # fmt: skip
_SHORT_FORM = rf"\b{either(' '.join(_SHORT_FORMS))}(?![\w'])"
_FIRST_PERSON = {
    "is": "am",
    "are": "am",
    "has": "have",
    "does": "do",
    "goes": "go",
    "studies": "study",
    "teaches": "teach",
}
# Verbs that are plainly the speaker's when the subject is left out: "Just moved to Leeds".
_BARE = either("""
    moved relocated adopted allergic_to living_in based_in born_and_raised grew_up originally_from turned started_an?_new_job
    got_(?:engaged|married|promoted|a_new_job|a_job|diagnosed) bought graduated live_in work_(?:at|as) working_(?:at|as)
    can_not_stand hate quit_my not_a_(?:big_)?fan_of (?:big|huge)_fan_of been_(?:vegan|vegetarian|living|working|learning) vegan_here
""")
_VERB = either(
    "am is have has live lives work works love loves hate hates moved speak speaks do_not can_not got started study studies play plays prefer enjoy grew_up was_born adopted joined drive own want"
)
_NEW_SUBJECT = (
    r"(?:I|we|she|he|it|it's|that's|they|my|our|his|her|you|please|what|how|can|could|any|do you|is there|which)\b"
)
_JOINT = r"(?:and|but|so|because|since|as|though|although|plus)"
_CLAUSE_END = (
    rf"(?:, | (?={_JOINT} ))(?:{_JOINT} )?(?:now |then |also )?(?={_NEW_SUBJECT}|(?:{words.ADVERB} )?{_VERB} )"
    rf"|; |: | [-–]+ | ?— ?|, (?:but|so) |,? who (?=\w+s )"
)
_OPENERS = rf"(?:\W*{words.OPENER}\b(?! longer)[,! ]*)*\W*"
_NAME = rf"{CAPITAL}(?<!'s)"
_NAMED = r"(?:'s name is| is called| is named|,? (?:called|named))"
_RELATIVE = rf"\b(?:my|our|I have (?:got )?(?:an?|one)) (?P<kin>{words.RELATIVE})\b(?!-)"
_PET = rf"\b(?:my|our) (?P<pet>{MODIFIERS}{words.ANIMAL})\b"
_DIED = r"(?:has )?(?:died|passed away|was put (?:down|to sleep))\b"
_PREPOSITION = r"(?:\b(?:on|in|at|by|for|since|from|back in|as of|about|around|earlier|later|starting) )? *$"


@dataclass
class Reader:
    """Reads one message, remembering who and what it has mentioned so far."""

    today: date
    found: list[Statement] = field(default_factory=list)
    people: list[str] = field(default_factory=list)

    def read(self, sentence: str) -> None:
        sentence = compiled(_SHORT_FORM).sub(lambda form: _SHORT_FORMS.get(form[0].lower(), form[0]), sentence)
        subject = SPEAKER
        for position, clause in enumerate(_clauses(sentence)):
            subject = self._read_clause(clause, subject, continues=position > 0)

    def _read_clause(self, clause: str, previous: str, *, continues: bool) -> str:
        """Returns the subject, for a next clause that has none of its own."""
        self._introductions(clause)
        if "my " in clause.lower() and self._pet(clause):
            return ""
        subject, predicate = self._subject(clause)
        if subject:
            self._predicate(subject, predicate)
        elif (continues and compiled(rf"(?:{words.ADVERB} )?{_VERB} ").match(clause)) or compiled(
            rf"(?:{words.ADVERB} )*{_BARE}\b"
        ).match(clause):
            if subject := previous:
                self._predicate(subject, _with_auxiliary(clause))
        elif later := compiled(r"(.{3,40}?),? ((?:I|we|my) .*)").match(clause):
            rest, days = without_dates(later[1], self.today, _PREPOSITION)
            if days and not rest:
                return self._read_clause(f"{later[2]} {later[1]}", previous, continues=False)
        if not subject:
            self.found += ENGLISH.apply(REQUESTS, SPEAKER, clause.removesuffix(" please"), None, self.today)
        return subject

    def _subject(self, clause: str) -> tuple[str, str]:
        if own := compiled(r"(?:(?:my \w+|\w+) and I|I|we) ").match(clause):
            return SPEAKER, clause[own.end() :]
        if kin := compiled(rf"{_RELATIVE}(?:,? (?P<name>{_NAME}),?)?(?P<s>'s)? ").match(clause):
            subject = kin["name"] or f"{SPEAKER}'s {kin['kin'].lower()}"
            self._mention(subject)
            return subject, ("my " if kin["s"] else "") + clause[kin.end() :]
        if compiled("(?:my|our) ").match(clause):
            return SPEAKER, "my " + clause.partition(" ")[2]
        if pronoun := compiled(r"(?:s?he|(his|her)) ").match(clause):
            return self.people[0] if len(self.people) == 1 else "", ("my " if pronoun[1] else "") + clause[
                pronoun.end() :
            ]
        name = compiled(
            rf"({_NAME}) (?=(?:{words.ADVERB} )?(?:lives|works (?:at|as|for)|moved|loves|hates|likes|is (?:allergic|from|an? |veg)))"
        ).match(clause)
        if name and names(name[1]):
            self._mention(name[1])
            return name[1], clause[name.end() :]
        return "", clause

    def _predicate(self, subject: str, predicate: str) -> None:
        if predicate.startswith("my "):
            rules, predicate = ATTRIBUTES, predicate[3:]
        else:
            predicate = _plain(predicate)
            rules = RULES.get(predicate.partition(" ")[0], [])
        if not rules:
            return
        days: Days | None = None
        if not compiled("birthday|bday|date of birth|was born on|fav").match(predicate):
            predicate, days = without_dates(predicate, self.today, _PREPOSITION)
            predicate = " ".join(predicate.split())
        found = ENGLISH.apply(rules, subject, predicate, days, self.today)
        if (
            not found
            and subject == SPEAKER
            and (name := compiled(rf"am ({_NAME}(?: {_NAME})?)(?:$|,| from | and )").match(predicate))
        ):
            found = [
                Statement(SPEAKER, "name", value, f"{SPEAKER} is called {value}.")
                for value in names(name[1])
                if not value.isupper()
            ]
        self.found += [statement for statement in found if subject == SPEAKER or statement.relation != "name"]

    def _introductions(self, clause: str) -> None:
        """People named beside their place in the speaker's life, anywhere in the clause."""
        patterns = (
            rf"{_RELATIVE}(?:{_NAMED} (?P<told>\w+){END}|(?:,| is)? (?P<name>{_NAME})(?![\w']))",
            rf"^(?P<name>{_NAME})(?: is|,) my (?P<kin>{words.RELATIVE})(?P<told>){END}",
        )
        for pattern in patterns:
            for match in compiled(pattern).finditer(clause):
                kin = match["kin"].lower()
                for name in names(match["name"] or match["told"]):
                    if not compiled(words.NATIONALITY).fullmatch(name):
                        self.found.append(
                            Statement(SPEAKER, kin_named(kin) or kin, name, f"{SPEAKER}'s {kin} is {name}.")
                        )
                        self._mention(name)

    def _pet(self, clause: str) -> bool:
        match = compiled(
            rf"{_PET}(?:{_NAMED} (?P<told>\w+){END}|,? (?P<name>{_NAME})\b,?|(?= (?:is|has|was|died|passed|\w+s)\b))"
        ).search(clause)
        if not match:
            return False
        name, pet = next(iter(names(match["told"] or match["name"] or "it")), ""), match["pet"]
        if compiled(rf" {_DIED}").match(clause, match.end()):
            text = f"{SPEAKER}'s {pet} {name}".rstrip() + " died."
            self.found.append(
                Statement(
                    SPEAKER, "pet", name or pet, text, without_dates(clause, self.today, _PREPOSITION)[1], ends=True
                )
            )
        elif name:
            self.found.append(
                Statement(
                    SPEAKER, "pet", name, f"{SPEAKER} has {'an' if pet[0] in 'aeiou' else 'a'} {pet} called {name}."
                )
            )
        return match.start() == 0

    def name_pet(self, sentence: str) -> None:
        """ "I adopted a cat. He is called Miso" is one pet, not two."""
        last = self.found[-1] if self.found else None
        if last and last.relation == "pet" and not last.ends and " called " not in last.text:
            named = compiled(
                rf"\b(?:(?:his|her|its) name(?: is|'s)|(?:named|called)(?: him| her| it)?) ({_NAME}|\w+\W*$)"
            ).search(sentence)
            for name in names(named[1].rstrip(".! ")) if named else []:
                self.found[-1] = replace(last, value=name, text=f"{last.text[:-1]} called {name}.")

    def _mention(self, person: str) -> None:
        if person not in self.people:
            self.people.append(person)


def kin_named(phrase: str) -> str | None:
    """The relation in "older sister"."""
    parts = phrase.lower().split()
    return words.KIN.get(" ".join(parts[-2:])) or words.KIN.get("".join(parts[-1:]))


def _clauses(sentence: str) -> Iterator[str]:
    """The clauses that assert something: not the question, nor what follows an "if" or a "she said"."""
    asks = is_question(sentence)
    sentence = re.sub(r"[^\w)+#]+$", "", sentence)
    clauses = compiled(_CLAUSE_END).split(sentence)
    for position, clause in enumerate(clauses, 1):
        clause = compiled(_OPENERS).sub("", clause, 1)
        if asks and (
            position == len(clauses)
            or compiled(r"(?:what|how|why|do|did|can|could|should|would|is|am|are)\b").match(clause)
        ):
            return
        if unreal := compiled(rf"\b{words.UNREAL}\b").search(clause):
            if unreal[0].lower() not in ("hope", "hoping") or not clause.startswith(" to ", unreal.end()):
                return
        if clause:
            yield clause


def _plain(predicate: str) -> str:
    """The predicate as "I" would say it, without the adverbs around its verb."""
    adverbs = rf"(?:{words.ADVERB} )*"
    predicate = compiled(rf"{adverbs}(?:do (?=love|like|enjoy|have))?").sub("", predicate, 1)
    verb, space, rest = predicate.partition(" ")
    verb = verb.lower()
    verb = _FIRST_PERSON.get(verb) or (verb[:-1] if verb.endswith("s") and verb[:-1] in RULES else verb)
    return compiled(rf"^(am not|do not|have been|am|have|can not|got|was) {adverbs}").sub(r"\1 ", verb + space + rest)


def _with_auxiliary(clause: str) -> str:
    """What a terse writer left out before "allergic to nuts"."""
    clause = _plain(clause)
    if compiled(r"(?:allergic|living|based|from|working|not a|vegan)\b").match(clause):
        return "am " + clause.removesuffix(" here")
    for start, missing in (("born", "was "), ("been", "have "), ("big", "am a "), ("huge", "am a ")):
        if clause.startswith(start):
            return missing + clause
    return clause
