"""English sentences, cut into clauses, each with a subject and a predicate for the rules."""

import re
from collections.abc import Iterator

from latewood.language.relations import SPEAKER, Statement
from latewood.language.sentences import is_question
from latewood.language.statements import english_words as words
from latewood.language.statements.english_attributes import ATTRIBUTES, INTRODUCTION, REQUESTS
from latewood.language.statements.english_rules import RULES
from latewood.language.statements.english_values import CAPITAL, END, MODIFIERS, SLOTS, names
from latewood.language.statements.rules import Days, Language, Reading, compiled, either, without_dates

ENGLISH = Language(SLOTS, words.CATEGORIES, "{} {}.", "{} {} ({}).")

_SHORT_FORMS = {
    "i'm": "I am", "im": "I am", "i've": "I have", "ive": "I have", "i'll": "I will", "i'd": "I would",
    "we're": "we are", "we've": "we have", "we'll": "we will", "she's": "she is", "he's": "he is",
    "let's": "let us",
    "don't": "do not", "dont": "do not", "doesn't": "does not", "isn't": "is not", "can't": "can not",
    "cant": "can not",
    "cannot": "can not", "gonna": "going to", "wanna": "want to", "haven't": "have not", "won't": "will not",
    "i": "I",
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
    moved relocated adopted allergic_to living_in based_in born_and_raised grew_up originally_from turned
    started_an?_new_job got_(?:engaged|married|promoted|a_new_job|a_job|diagnosed) bought graduated live_in
    work_(?:at|as) working_(?:at|as) can_not_stand hate quit_my not_a_(?:big_)?fan_of (?:big|huge)_fan_of
    been_(?:vegan|vegetarian|living|working|learning) vegan_here
    got_(?:an?|my) have_an? flying_to moving_to training_for saving_up studying_(?!is)\\w+_at turning obsessed_with
    started_(?:at|learning|working) picked_up_an? gave_up switched_to
""")
_VERB = either("""
    am is have has
    living live lives work works love loves hate hates moved speak speaks do_not can_not got started study
    studies play plays prefer enjoy grew_up was_born adopted joined drive own want need looking trying wondering
""")
_NEW_SUBJECT = (
    r"(?:I|we|she|he|it|it's|that's|they|my|our|his|her|you|please|what|how|can|could|any|do you|is there|which)\b"
)
_JOINT = r"(?:and|but|so|because|since|as|though|although|plus)"
# A question or a request that follows a statement, often with no more than a comma between them.
_REQUEST = (
    r"(?:(?:is|are|should|would|will|do|does|can|could) (?:I|it|we|you|that|this)|wh(?:at|ere|y)|how|help me"
    r"|give me|recommend|suggest|tell me|any (?:tips|ideas|advice|suggestions))\b"
)
_CLAUSE_END = (
    rf"(?:, | (?={_JOINT} ))(?:{_JOINT} )?(?:now |then |also )?(?={_NEW_SUBJECT}|(?!(?<=, )(?:is|has) )"
    rf"(?:{words.ADVERB} )?{_VERB} )"
    rf"|, (?={_REQUEST}|(?:is|are|does|should|would|will) .*\?)|,? so (?={_REQUEST})"
    rf"|; |: | [-–]+ | ?— ?|, (?:but|so) |,? who (?=\w+s )"
)
_OPENERS = rf"(?:\W*+{words.OPENER}\b(?! longer))*+\W*+"
_NAME = rf"{CAPITAL}(?<!'s)"
_NAMED = r"(?:'s name is| is called| is named|,? (?:called|named))"
_RELATIVE = rf"\b(?:my|our|I have (?:got )?(?:an?|one)) (?P<kin>{words.RELATIVE})\b(?!-)"
_PET = rf"\b(?:my|our) (?P<pet>{MODIFIERS}{words.ANIMAL})\b"
_DIED = r"(?:has )?(?:died|passed away|was put (?:down|to sleep))\b"
_PREPOSITION = (
    r"(?:\b(?:on|in|at|by|of|(?:scheduled )?for|since|from|back in|as of|about|around|earlier|later|starting) )? *$"
)
_NAMING = rf"(?:^(?:his|her|its) name(?: is|'s)|\b(?:named|called)(?: him| her| it)?) ({_NAME}|\w+$)"
_OF_A_PERSON = r"(?:lives|works (?:at|as|for)|moved to|loves|hates|likes|is (?:allergic|veg))"
_INTRODUCTIONS = (
    rf"{_RELATIVE}(?:{_NAMED} (?P<told>\w+){END}|(?:,| is)? (?P<name>{_NAME})(?![\w']))",
    rf"^(?P<name>{_NAME}) is my (?P<kin>{words.RELATIVE})(?P<told>){END}",
)
_UNREAL = rf"\b{words.UNREAL}\b"
_EXCEPTION = r"\bdo not\b.*\bbut (?:when|if) I do\b"
_HAS_APPOINTMENT = rf"^(?:have )?got (?=an? {MODIFIERS}{words.OCCASION} (?:on|this|at|with)\b)"
_UPCOMING = (
    rf"(?:have (?:an?|my) {MODIFIERS}{words.OCCASION} (?:on|at|with)|{MODIFIERS}{words.OCCASION} is|start|fly|leave)\b"
)
_TERSE = rf"{_OPENERS}(?:{words.ADVERB} )*(?:{_BARE}|can't stand|cant stand|as an? )"
# Most sentences are about nobody, and hold none of these words.
_PERSONAL = (
    r"\b"
    + either("""
    i im ive my me we our she he her his its named called name always keep answer reply respond use using no_more here
    home lives works moved loves hates likes allergic vegan vegetarian birthday favou?rite being beats
""")
    + r"\b"
)
_ELIDED = rf"(?:{words.ADVERB} )*{_BARE}\b"
_CONTINUED = rf"(?:{words.ADVERB} )*(?:{_VERB}|{_BARE})\b"
_KIN_SUBJECT = rf"{_RELATIVE}(?:,? (?P<name>{_NAME}),?)?(?P<s>'s)?(?: |$)"
_NAME_SUBJECT = rf"({_NAME})(?: (?=(?:{words.ADVERB} )?{_OF_A_PERSON})|('s) (?=birthday|fav))"
_NAMED_PET = rf"{_PET}(?:{_NAMED} (?P<told>\w+){END}|,? (?P<name>{_NAME})\b,?|(?= {_DIED}))"
_BEFORE_VERB = rf"(?:{words.ADVERB} )*(?:do (?=love|like|enjoy|have))?"
_AFTER_AUXILIARY = rf"^(am not|do not|have been|am|have|can not|got|was) (?:{words.ADVERB} )*"


def read(sentence: str, reading: Reading) -> None:
    if not compiled(_PERSONAL).search(sentence) and not compiled(_TERSE).match(sentence):
        return
    sentence = compiled(_SHORT_FORM).sub(lambda form: _SHORT_FORMS.get(form[0].lower(), form[0]), sentence)
    sentence = sentence.replace("my name, which is ", "my name; my name is ")
    subject = SPEAKER
    for position, clause in enumerate(_clauses(sentence)):
        if reading.has_unnamed_pet() and (naming := compiled(_NAMING).search(clause)) and names(naming[1]):
            reading.name_pet(naming[1], " called {}.")
        else:
            subject = _read_clause(clause, subject, reading, continues=position > 0)


def _read_clause(clause: str, previous: str, reading: Reading, *, continues: bool) -> str:
    """Returns the subject, for a next clause that has none of its own."""
    if compiled(r"\b(?:my|our|have(?= (?:got|an?|one) )) ").search(clause):
        _introductions(clause, reading)
        if _pet(clause, reading):
            return ""
    subject, predicate = _subject(clause, reading)
    if subject:
        _predicate(subject, predicate, reading)
        return subject
    if compiled(_CONTINUED if continues else _ELIDED).match(clause):
        if previous:
            _predicate(previous, _with_auxiliary(clause), reading)
        return previous
    if later := compiled(r"(.{3,40}?),? ((?:I|we|my) .*)").match(clause):
        rest, days = without_dates(later[1], reading.today, _PREPOSITION)
        if days and not rest:
            return _read_clause(f"{later[2]} {later[1]}", previous, reading, continues=False)
    if role := compiled(r"(?:as|being) (an? [\w -]+?) ((?:I|we) .*)").match(clause):
        _predicate(SPEAKER, "am " + role[1], reading)
        return _read_clause(role[2], previous, reading, continues=False)
    if not continues and (role := compiled(r"(?:as|being) (an? [\w -]+)$").match(clause)):
        _predicate(SPEAKER, "am " + role[1], reading)
    reading.add(ENGLISH.apply(REQUESTS, SPEAKER, clause.removesuffix(" please"), None, reading.today))
    return "" if continues or " " in clause else previous


def _subject(clause: str, reading: Reading) -> tuple[str, str]:
    """Whom the clause is about, or "", and what it says of them. Anyone's attribute is written with "my"."""
    if own := compiled(r"(?:(?:my \w+|\w+) and I|I|we) ").match(clause):
        return SPEAKER, clause[own.end() :]
    if kin := compiled(_KIN_SUBJECT).match(clause):
        rest = clause[kin.end() :]
        if kin["s"] and compiled(r"(?:\w+ing (?:to|in|at|married)|an?|allergic) ").match(rest):
            return _subject(f"{clause[: kin.start('s')]} is {rest}", reading)
        if compiled(r"(?:name is|is called|is named) ").match(rest):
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


def _predicate(subject: str, predicate: str, reading: Reading) -> None:
    if predicate.startswith("my "):
        rules, predicate = ATTRIBUTES, predicate[3:]
    else:
        predicate = _plain(predicate)
        # With "got", a weekday would be taken for the one gone by.
        predicate = compiled(_HAS_APPOINTMENT).sub("have ", predicate)
        rules = RULES.get(predicate.partition(" ")[0], [])
    if not rules:
        return
    days: Days | None = None
    if not compiled(r"birthday|bday|date of birth|was born|fav|.*\bname is|.* (?:every|on \w+days)\b").match(predicate):
        # Said in the present tense, "on Monday" is the next one.
        tense = "will " if compiled(_UPCOMING).match(predicate) else ""
        predicate, days = without_dates(tense + predicate, reading.today, _PREPOSITION)
        predicate = predicate.removeprefix(tense)
        predicate = " ".join(predicate.split())
    if compiled(r"(?:turn|am turning|will (?:turn|be)) \d\d?$").match(predicate):
        days = None  # The age is worth having now, though the birthday is still to come.
    found = ENGLISH.apply(rules, subject, predicate, days, reading.today)
    # "I am Ana" is a name only if no rule took it for something else, as one would "I am Irish".
    reading.add(found or ENGLISH.apply([INTRODUCTION], subject, predicate, None, reading.today))


def _introductions(clause: str, reading: Reading) -> None:
    """People named beside their place in the speaker's life, anywhere in the clause."""
    for pattern in _INTRODUCTIONS:
        for match in compiled(pattern).finditer(clause):
            kin = match["kin"].lower()
            for name in names(match["name"] or match["told"]):
                if not compiled(words.NATIONALITY).fullmatch(name):
                    text = f"{reading.mention(name)} is {SPEAKER}'s {kin}."
                    reading.add([Statement(SPEAKER, kin_named(kin) or kin, name, text)])


def _pet(clause: str, reading: Reading) -> bool:
    """Reads "my cat Miso" anywhere in the clause, and says whether the pet is its subject."""
    match = compiled(_NAMED_PET).search(clause)
    if not match:
        return False
    pet, name = match["pet"], "".join(names(match["told"] or match["name"] or ""))
    if compiled(rf" {_DIED}").match(clause, match.end()):
        text = f"{SPEAKER}'s {pet} {name}".rstrip() + " died."
        days = without_dates(clause, reading.today, _PREPOSITION)[1]
        reading.add([Statement(SPEAKER, "pet", name or pet, text, days, ends=True)])
    elif name:
        article = "an" if pet[0] in "aeiou" else "a"
        reading.add([Statement(SPEAKER, "pet", name, f"{SPEAKER} has {article} {pet} called {name}.")])
    return match.start() == 0


def kin_named(phrase: str) -> str | None:
    """The relation in "older sister"."""
    parts = phrase.lower().split()
    return words.KIN.get(" ".join(parts[-2:])) or words.KIN.get("".join(parts[-1:]))


def _clauses(sentence: str) -> Iterator[str]:
    """The clauses that assert something: not the question, nor what follows an "if" or a "she said"."""
    asks = is_question(sentence)
    sentence = re.sub(r"[^\w)+#]+$", "", sentence)
    if compiled(_EXCEPTION).search(sentence):
        return
    clauses = compiled(_CLAUSE_END).split(sentence + "?" * asks)
    for position, clause in enumerate(clauses, 1):
        clause = compiled(_OPENERS).sub("", clause.removesuffix("?"), 1)
        if asks and (
            position == len(clauses)
            or compiled(r"(?:what|how|why|do|did|can|could|should|would|is|am|are)\b").match(clause)
        ):
            return
        if compiled(_UNREAL).search(clause):
            return
        if clause:
            yield clause


def _plain(predicate: str) -> str:
    """The predicate as "I" would say it, without the adverbs around its verb."""
    predicate = compiled(_BEFORE_VERB).sub("", predicate, 1)
    verb, space, rest = predicate.partition(" ")
    verb = verb.lower()
    verb = _FIRST_PERSON.get(verb) or (verb[:-1] if verb.endswith("s") and verb[:-1] in RULES else verb)
    return compiled(_AFTER_AUXILIARY).sub(r"\1 ", verb + space + rest)


def _with_auxiliary(clause: str) -> str:
    """What a terse writer left out before "allergic to nuts"."""
    clause = _plain(clause)
    if compiled(
        r"(?:allergic|living|based|from|working|not a|vegan|flying|moving|training|saving|studying|turning|obsessed)\b"
    ).match(clause):
        return "am " + clause.removesuffix(" here")
    for start, missing in (("born", "was "), ("been", "have "), ("big", "am a "), ("huge", "am a ")):
        if clause.startswith(start):
            return missing + clause
    return clause
