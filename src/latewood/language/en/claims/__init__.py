"""English clauses, each parted into a subject and a predicate for the rules."""

from dataclasses import replace
from datetime import date
from itertools import chain

from latewood.language.claims import SPEAKER, Claim
from latewood.language.dates import format_span
from latewood.language.dates.spans import DAY
from latewood.language.en.claims import words
from latewood.language.en.claims.attributes import ATTRIBUTES, INTRODUCTION, REQUESTS
from latewood.language.en.claims.clauses import VERB, clauses
from latewood.language.en.claims.phrasings import CLAUSES, MENTIONS, rephrased
from latewood.language.en.claims.rules import RULES
from latewood.language.en.claims.synonyms import PREDICATES
from latewood.language.en.claims.values import CAPITAL, END, MODIFIERS, SLOTS, names
from latewood.language.en.dates.lexicon import MONTHS
from latewood.language.rules import Days, Reading, Rule, RuleSet, compiled, either, meanings, without_dates

RULE_SET = RuleSet(SLOTS, words.CATEGORIES, "{} {}.", "{} {} ({}).")

_FIRST_PERSON = meanings("am: is are; have: has; do: does; go: goes; study: studies; teach: teaches")
_NAME = rf"(?:(?:Mrs?|Ms|Dr) )?{CAPITAL}(?<!'s)(?<!')"
_NAMED = r"(?:'?s name(?: is|'s)|(?: is|'s) (?:called|named)|,? (?:called|named))"
_RELATIVE = rf"\b(?:my|our|I have (?:got )?(?:an?|one)) (?P<kin>{words.RELATIVE})\b(?!-)"
_PET = rf"\b(?:my|our) (?P<pet>{MODIFIERS}{words.ANIMAL})\b"
_DIED = r"(?:has )?(?:died|passed away|was put (?:down|to sleep))\b"
_PREPOSITION = (
    r"(?:\b(?:on(?: the)?|in|at|by|of|(?:scheduled )?for|since|from|back in|as of|about|around|earlier|later"
    r"|starting|due) )? *$"
)
_NAMING = rf"(?:^(?:his|her|its) name(?: is|'s)|\b(?:named|called)(?: him| her| it)?) ({_NAME}|\w+$)"
_OF_A_PERSON = r"(?:lives|works (?:at|as|for)|moved to|loves|hates|likes|is (?:allergic|veg))"
_INTRODUCTIONS = (
    rf"{_RELATIVE}(?:{_NAMED} (?P<told>\w+){END}|(?:,? | is | \()(?P<name>{_NAME})(?:'s)?(?![\w']))",
    # Without a capital, only a verb after it shows that the word is a name.
    rf"^{_RELATIVE} (?!{words.ADVERB} |\w+(?:ly|ed|ing) )(?P<name>[a-z]+)(?P<told>) (?:is|has|loves|wants|and I)\b",
    rf"^(?P<name>{_NAME}) is my (?P<kin>{words.RELATIVE})(?P<told>){END}",
)
_HAS_APPOINTMENT = rf"^(?:have )?got (?=an? {MODIFIERS}{words.OCCASION} (?:on|this|at|with)\b)"
_UPCOMING = (
    rf"(?:have (?:got )?{MODIFIERS}(?:an? |my |the )?{MODIFIERS}{words.OCCASION}|{MODIFIERS}{words.OCCASION} is"
    rf"|start|fly|leave|move|graduate|turn|am (?:off|\w+ing))\b"
)
# Most sentences are about the listener or about nobody, and can be passed over at a glance.
_IMPERSONAL = (
    r"(?!.*\b(?:i|im|ive|my|me|we|our|s?he|his|her|named?|called|work|birthday|bday)\b)"
    r"(?:[a-z]+\W*$|(?:\S+ ){0,2}(?:that|it|they|you|what|how|sounds|thanks|photo)\b)"
)
# "My Volvo" is no longer mine in "I sold my Volvo".
_GONE = (
    r"\b"
    + either("""
    sold selling lost (?<!my_)left leaving quit miss missed stole stolen totall?ed traded returned gave rid any_?more
    no_longer used_to was were had hated loved cured gone outgr[eo]wn?
""")
    + r"\b"
)
_CONTINUED = rf"(?:{words.ADVERB} )*{VERB}\b"
_SETTING = r"(?:as|being|for|at|after|in|outside(?: of)?|when not|by) (?!.* (?:where|that|when|which)\b).+"
_PURPOSE = r"for (?:work|a living|fun)|in my (?:free|spare) time|by (?:day|trade)"
_KIN_SUBJECT = rf"{_RELATIVE}(?:,? (?P<name>{_NAME}),?)?(?P<s>'s)?(?: |$)"
_NAME_SUBJECT = rf"({_NAME})(?: (?=(?:{words.ADVERB} )?{_OF_A_PERSON})|('s) (?=birthday|fav))"
_NAMED_PET = (
    rf"{_PET}(?:{_NAMED} (?P<told>\w+){END}|,? (?P<name>{_NAME})\b,?|(?= {_DIED})|(?P<bare>(?= (?:is|has|keeps|will"
    rf"|does|\w+s|ate)\b|$)))"
)
_PUT_DOWN = rf"^(?:(?:I|we) )?(?:just |had to )*put ({_PET}(?: {_NAME})?) (?:down|to sleep)\b"
_PET_NAMED_FIRST = rf"^({_NAME}) is (?:my|our) ({MODIFIERS}{words.ANIMAL})$"
# A passing "my cat" would stand beside the cat known by name as a second pet.
# The others are someone else's, long gone, or dinner.
_NOT_NEWS = (
    r"^(?:cat|dog|kitten|kitty|pup|puppy)$|'s |\b(?:childhood|old|late|first|last|future|dream|fav\w*|\w+ed)\b|chicken"
)
# "I am Maya, 31, a nurse" says three things.
_LISTED = rf"(I am (?!.(?-i:[A-Z]))(?:{_NAME}(?: {_NAME})?|\d\d))(?:,| and|(?= from {CAPITAL})) (?!{CAPITAL}|\d\b)(.+)"
_COMING_AGE = r"(?:turn|am turning|will (?:turn|be)) \d\d?\b"
_VOWEL = r"(?!eu|one\b)[aeio]"
_COPULA = (
    rf"(?:'s(?= an? )| (?:is|has (?:always )?been|would (?:have to )?be|has (?:got )?to be)) (?:{words.ADVERB} "
    rf"|probably )*"
)
_BEFORE_VERB = rf"(?:{words.ADVERB} )*(?:do (?=love|like|enjoy|have))?"
_AFTER_AUXILIARY = (
    rf"^(am not|do not|have been|am|have|can not|got|was|eat) (?:{words.ADVERB} )*(?:(been )(?:{words.ADVERB} )*)?"
)


def read(sentence: str, reading: Reading) -> None:
    if compiled(_IMPERSONAL).match(sentence):
        return
    subject = SPEAKER
    for position, clause in enumerate(clauses(sentence)):
        if reading.has_unnamed_pet() and (naming := compiled(_NAMING).search(clause)) and names(naming[1]):
            reading.name_pet(naming[1], " called {}.")
            continue
        subject = _read_clause(clause, subject, reading, continues=position > 0)
        for plain in rephrased(MENTIONS, clause):
            if not compiled(_GONE).search(clause):
                _read_plain(plain, reading)


def _read_clause(clause: str, previous: str, reading: Reading, *, continues: bool) -> str:
    """Returns the subject, for a next clause that has none of its own."""
    clause = compiled(_PET_NAMED_FIRST).sub(r"my \2 \1", clause)
    clause = compiled(_PUT_DOWN).sub(r"\1 died", clause)
    if compiled(r"\b(?:my|our|have(?= (?:got|an?|one) )) ").search(clause):
        _introductions(clause, reading)
        if _pet(clause, reading):
            return ""
    if compiled(_LISTED).match(clause):
        _read_listed(clause, reading)
        return SPEAKER
    if subject := _read_plain(clause, reading):
        return subject
    if continues and compiled(_CONTINUED).match(clause):
        if previous and not _predicate(previous, clause, reading):
            _predicate(previous, "am " + clause, reading)
        return previous
    if later := compiled(r"(.{3,40}?),? ((?:I|we|my) .*)").match(clause):
        rest, days = without_dates(later[1], reading.today, _PREPOSITION)
        if days and not rest:
            return _read_clause(f"{later[2]} {later[1]}", previous, reading, continues=False)
        if compiled(_PURPOSE).fullmatch(later[1]):
            return _read_clause(f"{later[2]} {later[1].lower()}", previous, reading, continues=False)
        if compiled(_SETTING).fullmatch(later[1]):
            _read_clause(later[1], previous, reading, continues=False)
            return _read_clause(later[2], previous, reading, continues=False)
    if found := RULE_SET.apply(REQUESTS, SPEAKER, clause, None, reading.today):
        reading.add(found)
    elif plain := next(rephrased(CLAUSES, clause), ""):
        if not plain.startswith("I "):
            return _read_clause(plain, previous, reading, continues=False)
        # A subject left out is that of the clause before.
        if previous:
            _predicate(previous, plain[2:], reading)
        return previous
    return "" if continues or clause.count(" ") > 2 else previous


def _read_listed(clause: str, reading: Reading) -> None:
    while listed := compiled(_LISTED).match(clause):
        _read_plain(listed[1], reading)
        clause = f"I am {listed[2]}"
    last = clause.removeprefix("I am ")
    if not _predicate(SPEAKER, f"am {last}", reading):
        _predicate(SPEAKER, f"am a {last}", reading)


def _read_plain(clause: str, reading: Reading) -> str:
    """Reads a clause that starts with its subject, and returns that."""
    subject, predicate = _subject(clause, reading)
    # "I am Ana" is a name only if no rule took it for something else, as one would "I am Irish".
    if subject and not _predicate(subject, predicate, reading):
        reading.add(RULE_SET.apply([INTRODUCTION], subject, _plain(predicate), None, reading.today))
    return subject


def _subject(clause: str, reading: Reading) -> tuple[str, str]:
    """Whom the clause is about, or "", and what it says of them. Anyone's attribute is written with "my"."""
    # A team moves to a product in the very words in which a family moves to a town.
    if compiled(r"we (?:have |just )*moved (?:over |from [\w ]{1,30} )?to (?!an? )").match(clause):
        return "", clause
    if own := compiled(r"(?:(?:my \w+(?: \w+)?|\w+) and I|I|we) ").match(clause):
        return SPEAKER, clause[own.end() :]
    if kin := compiled(_KIN_SUBJECT).match(clause):
        rest = clause[kin.end() :]
        if kin["s"] and compiled(r"(?:\w+ing (?:to|in|at|married)|an?|allergic) ").match(rest):
            return _subject(f"{clause[: kin.start('s')]} is {rest}", reading)
        if compiled(r"(?:name is|is called|is named|called|named) ").match(rest):
            return "", clause
        return reading.mention(kin["name"] or f"{SPEAKER}'s {kin['kin'].lower()}"), ("my " if kin["s"] else "") + rest
    if group := compiled(r"my ((?:grand)?parents) ").match(clause):
        return f"{SPEAKER}'s {group[1].lower()}", clause[group.end() :]
    if compiled("(?:my|our) ").match(clause):
        return SPEAKER, "my " + clause.partition(" ")[2]
    if pronoun := compiled(r"(?:s?he|(his|her)) ").match(clause):
        return reading.only_person(), ("my " if pronoun[1] else "") + clause[pronoun.end() :]
    if (name := compiled(_NAME_SUBJECT).match(clause)) and names(name[1]):
        return reading.mention(name[1]), ("my " if name[2] else "") + clause[name.end() :]
    return "", clause


def _predicate(subject: str, predicate: str, reading: Reading) -> bool:
    """Reads what is said of the subject, and says whether it was a fact."""
    if predicate.startswith("my "):
        found = _claims(ATTRIBUTES, subject, compiled(_COPULA).sub(" is ", predicate[3:], 1), reading)
    else:
        # With "got", a weekday would be taken for the one gone by.
        predicate = compiled(_HAS_APPOINTMENT).sub("have ", _plain(predicate))
        for plain in chain([predicate], rephrased(PREDICATES, predicate)):
            if found := _claims(RULES.get(plain.partition(" ")[0], []), subject, plain, reading):
                break
    reading.add(map(_with_article, found))
    return bool(found)


def _with_article(found: Claim) -> Claim:
    """A rule writes "a" without knowing what will follow."""
    if compiled(_VOWEL).match(found.value):
        return replace(found, text=found.text.replace(f" a {found.value}", f" an {found.value}"))
    return found


def _claims(rules: list[Rule], subject: str, predicate: str, reading: Reading) -> list[Claim]:
    if not rules:
        return []
    days: Days | None = None
    if not compiled(r"birthday|dob|date of birth|was born|fav|.*\bname is|.* (?:every|on \w+days)\b").match(predicate):
        # Said in the present tense, "on Monday" is the next one.
        tense = "will " if compiled(_UPCOMING).match(predicate) else ""
        predicate, days = without_dates(tense + predicate, reading.today, _PREPOSITION)
        predicate = predicate.removeprefix(tense)
        predicate = " ".join(predicate.split())
    if compiled(_COMING_AGE).match(predicate):
        # The age is worth having now, though the birthday is still to come.
        found = RULE_SET.apply(rules, subject, predicate, None, reading.today)
        return [dated for age in found if age.relation == "age" for dated in _coming_age(age, days, reading.today)]
    return RULE_SET.apply(rules, subject, predicate, days, reading.today)


def _coming_age(age: Claim, days: Days | None, today: date) -> list[Claim]:
    """Worded with a date, so that it is still true after the birthday."""
    when = f"({format_span(*days)})" if days else f"next, as of {today}"
    found = [replace(age, text=f"{age.text[:-1]} {when}.")]
    if days and days[1] - days[0] == DAY:
        month = next(name for name, number in MONTHS.items() if number == days[0].month)
        day = f"{days[0].day} {month.title()}"
        found.append(Claim(age.subject, "birthday", day, RULE_SET.write(age.subject, f"'s birthday is {day}")))
    return found


def _introductions(clause: str, reading: Reading) -> None:
    """People named beside their place in the speaker's life, anywhere in the clause."""
    for pattern in _INTRODUCTIONS:
        for match in compiled(pattern).finditer(clause):
            kin = match["kin"].lower().removeprefix("new ")  # They will not be new for long.
            for name in names(match["name"] or match["told"]):
                if not compiled(words.NATIONALITY).fullmatch(name):
                    text = f"{reading.mention(name)} is {SPEAKER}'s {kin}."
                    is_new = match["kin"].lower() != kin
                    reading.add([Claim(SPEAKER, kin_named(kin) or kin, name, text, changes=is_new)])


def _pet(clause: str, reading: Reading) -> bool:
    """Reads "my cat Miso" anywhere in the clause, and says whether the pet is its subject."""
    match = compiled(_NAMED_PET).search(clause)
    if not match:
        return False
    pet, name = match["pet"], "".join(names(match["told"] or match["name"] or ""))
    article = "an" if compiled(_VOWEL).match(pet) else "a"
    if compiled(rf" {_DIED}").match(clause, match.end()):
        text = f"{SPEAKER}'s {pet} {name}".rstrip() + " died."
        days = without_dates(clause, reading.today, _PREPOSITION)[1]
        # It may have been known by its name, or only as "a rabbit".
        known_as = filter(None, [name, pet, *compiled(rf"\b{words.ANIMAL}$").findall(pet)])
        reading.add(Claim(SPEAKER, "pet", value, text, days, ends=True) for value in known_as)
    elif name:
        reading.add([Claim(SPEAKER, "pet", name, f"{SPEAKER} has {article} {pet} called {name}.")])
    elif (
        match["bare"] is not None
        and not compiled(_NOT_NEWS).search(pet)
        and all(f.relation != "pet" for f in reading.found)
    ):
        _predicate(SPEAKER, f"have {article} {pet}", reading)
    return match.start() == 0


def kin_named(phrase: str) -> str | None:
    """The relation in "older sister"."""
    parts = phrase.lower().split()
    return words.KIN.get(" ".join(parts[-2:])) or words.KIN.get("".join(parts[-1:]))


def _plain(predicate: str) -> str:
    """The predicate as "I" would say it, without the adverbs around its verb."""
    predicate = compiled(_BEFORE_VERB).sub("", predicate, 1)
    verb, space, rest = predicate.partition(" ")
    verb = verb.lower()
    verb = _FIRST_PERSON.get(verb) or (verb[:-1] if verb.endswith("s") and verb[:-1] in RULES else verb)
    return compiled(_AFTER_AUXILIARY).sub(r"\1 \2", verb + space + rest)
