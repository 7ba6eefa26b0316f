"""The slots of the English rules: where a value stops, and which values are too vague to keep."""

import re

from latewood.language.en.claims import words
from latewood.language.rules import Slot, compiled

A = r"(?P<a>(?:an?|the) )"
END = rf"(?=$|[,(]| (?:{words.TAIL}|{words.LINK})\b)"
STOP = rf"(?=$|[,(]| (?:{words.TAIL}|and)\b)"
CAPITAL = r"(?-i:[A-ZÀ-Þ])[\w'&-]*"
PROPER = rf"{CAPITAL}(?:\.?(?: (?:of|de|da|del|upon|van|&|the))? (?!I\b){CAPITAL}){{0,4}}"
MODIFIERS = rf"(?:(?!(?:{words.LINK}|an?|the|my|your|not?|is|are|was)\b)[\w/'+-]+ ){{0,5}}"
ROLE = rf"(?:(?!(?:{words.LINK}|{words.AMATEUR}|an?|the|my|your|not?)\b)[\w/'+-]+ ){{0,3}}{words.JOB}"

_OWN = {"my": "their", "our": "their", "myself": "themselves", "me": "them"}
# "I love the colour" is about something just shown.
_ABSTRACT = (
    rf"the (?!{CAPITAL}|(?:outdoors|beach|sea|ocean|mountains|countryside|rain|snow|cold|heat|gym|theatre|theater"
    r"|cinema|dark|colou?r \w+$|(?:smell|taste) of)\b)"
)
_TRIVIAL = (
    r"\b(?:to (?:bed|sleep)|a (?:nap|shower|break|bath|rest|look)|some (?:rest|sleep)|(?:head|heading) (?:out|off|home)"
    r"|(?:go|going) (?:home|to work)|(?:eat|have|having|make|cook) (?:dinner|lunch|breakfast)$|relax$|chill$)"
)


def names(text: str) -> list[str]:
    if text == "Hope":  # Only in lower case is it a plain word.
        return [text]
    return [] if text.lower() in words.NOT_NAMES or text.lower() in words.KIN or text.endswith("'s") else [text]


def proper_names(text: str) -> list[str]:
    """A place or an organisation: its capitals show where it stops, if the writer uses any."""
    if found := compiled(rf"(?:the )?({PROPER})").match(text):
        rest = text[found.end() :]
        whole = compiled(rf"{END}| (?:area|office|right|currently|today|last|this|a|about|almost|around)\b").match(rest)
        named = found[1].startswith("University of ") or found[1].split()[0].lower() not in words.NOT_NAMES
        return [found[0]] if whole and named else []
    name = compiled(END).split(text, 1)[0]
    parts = name.split()
    plain = 0 < len(parts) <= 2 and all(part.isalpha() and not part.endswith("ing") for part in parts)
    return [name] if plain and words.NOT_NAMES.isdisjoint(parts) and words.VAGUE.isdisjoint(parts) else []


def things(text: str) -> list[str]:
    """The items of a list, or the one thing."""
    text = compiled(rf",? {words.TAIL}\b|\(|, (?:like|such as|not|even|mostly|'?cause)\b| (?:over|rather than) ").split(
        text, 1
    )[0]
    if not compiled(r", .*\b(?:and|or) |,.*,").search(text):
        text = text.partition(",")[0]
    # In "walking with Ann and Tom" the "and" joins the companions, not the things liked.
    joined = compiled(r"^[^,]* (?:with|in|of|about|for|between) [^,]* and |^(?:fish|mac|rock|salt) and ").match(text)
    # In "action and comedy films" the first word needs the last.
    joined = joined or compiled(r"\w+(?<!ing)(?<!s) and [\w-]+ (?:music|movies|films|books|novels|food|games)$").match(
        text
    )
    items = [text] if joined else compiled(r",? (?:and|or|&) |, ").split(text)
    # In "Spanish culture, music, and cuisine" the others need the first word.
    if len(items) > 1 and compiled(rf"{words.NATIONALITY} \w+$").match(items[0]) and " " not in "".join(items[1:]):
        shared = compiled(r"culture|music|cuisine|food|art|history|cinema|films|literature|wine|architecture")
        items[1:] = [f"{items[0].split()[0]} {item}" if shared.fullmatch(item) else item for item in items[1:]]
    kept = [item for item in map(str.strip, items) if _stands_alone(item, 6)]
    return [_third_person(item) for item in kept] if kept and kept[0] == items[0].strip() else []


def phrases(text: str) -> list[str]:
    """Something done or to be done, whole."""
    text = compiled(rf",(?!\d{{3}})| {words.TAIL}\b|\(").split(text, 1)[0].strip()
    parts = text.lower().split()
    fits = (
        0 < len(parts) <= 12
        and text not in ("took", "take", "took a", "have", "go", "going", "bought", "saw", "went", "get")
        and parts[-1] not in ("the", "a", "learn", "something")
        and words.POINTING.isdisjoint(parts)
        and not compiled(_TRIVIAL).search(text)
        and not compiled(words.LINK).fullmatch(parts[-1])
    )
    return [_third_person(text)] if fits else []


def occasions(text: str) -> list[str]:
    """In "the dentist is on Friday" the person stands for the appointment."""
    return phrases(compiled(r"^(?:dentist|doctor|physio)(?=$| at | with )").sub(r"\g<0> appointment", text))


def _stands_alone(item: str, longest: int) -> bool:
    parts = item.lower().split()
    if (
        not 0 < len(parts) <= longest
        or parts[0] in words.VAGUE
        or parts[-1] in ("hobby", "lately", "ones", "me")
        or not words.POINTING.isdisjoint(parts)
    ):
        return False
    return not compiled(rf"{_ABSTRACT}|.*\b(?:is|are|was|were|{words.LINK}$|the$|an?$)\b").match(item)


def _third_person(text: str) -> str:
    return re.sub(r"\b(?:my|our|myself|me)\b", lambda word: _OWN[word[0]], text)


SLOTS = {
    "name": Slot(rf"{CAPITAL}(?: (?!I\b){CAPITAL}){{0,2}}|\w+{STOP}", names),
    "person": Slot(rf"{CAPITAL}(?: (?!I\b){CAPITAL})?", names, END),
    "place": Slot(".+", proper_names),
    "proper": Slot(rf"(?:the )?{CAPITAL}.*", proper_names),
    "workplace": Slot(rf"(?:an?|the) {MODIFIERS}{words.WORKPLACE}", before=END),
    "things": Slot(".+", things),
    "phrase": Slot(".+", phrases),
    "age": Slot(
        r"[1-9]\d?|two|three|four|five|six|seven|eight|nine|ten|(?:twenty|thirty|forty|fifty|sixty|seventy)"
        r"(?:[- ](?:one|two|three|four|five|six|seven|eight|nine))?"
    ),
    "decade": Slot(r"[\w -]+"),
    "model": Slot(rf"{MODIFIERS}{CAPITAL}(?: (?!I\b)(?:{CAPITAL}|\w*\d\w*))*", before=END),
    "count": Slot(words.COUNT),
    "day": Slot(
        rf"{words.MONTH}\.? (?:the )?\d\d?(?:st|nd|rd|th)?\b|\d\d?(?:st|nd|rd|th)? (?:of )?{words.MONTH}\b"
        rf"|{words.MONTH}$|halloween|christmas (?:day|eve)|new year's (?:day|eve)|valentine's day|\d\d?/\d\d?"
    ),
    "job": Slot(ROLE, before=rf"(?:{END}|(?= (?:\w+ing|by trade|based|here|named)\b))"),
    "role": Slot(rf"{MODIFIERS}(?!{words.LINK}\b)[\w-]+?", things, END),
    "diet": Slot(words.DIET),
    "regimen": Slot(rf"(?P<category>{words.REGIMEN})"),
    "subject": Slot(
        rf"(?!(?:different|various|several|new|these)\b){MODIFIERS}(?!{words.LINK}\b)[\w+#-]+?",
        things,
        rf"(?! of\b){END}",
    ),
    "illness": Slot(
        rf"(?:(?:type \w+|chronic|severe|mild|bad|social|seasonal|\w+oid|breast|lung) )?{words.ILLNESS}", before=END
    ),
    "ailing": Slot(rf"(?:type \w+ )?{words.AILING}", before=END),
    "trait": Slot(words.TRAIT, before=rf"(?: person)?(?:{STOP}|(?= by nature| at heart))"),
    "languages": Slot(
        rf"{words.LANGUAGE}.*", lambda text: compiled(rf"\b{words.LANGUAGE}\b").findall(text.split(" but ")[0])
    ),
    "nationality": Slot(words.NATIONALITY, before=STOP),
    "pastime": Slot(
        rf"(?:(?!(?:{words.LINK}|not|an?|my|the|busy|\w+ing)\b)[\w-]+ )??{words.PASTIME}(?:,? (?:and )?"
        rf"(?:the )?{words.PASTIME})*",
        things,
        rf"(?:{END}|(?= (?:lessons|classes|\w+ times)))",
    ),
    "animal": Slot(rf"{MODIFIERS}{words.ANIMAL}s?", before=END),
    "possession": Slot(
        rf"{MODIFIERS}{words.POSSESSION}(?: (?:{CAPITAL}|\w*\d\w*|pro|air|max|mini)){{0,3}}", before=END
    ),
    "occasion": Slot(rf"{MODIFIERS}{words.OCCASION}\b.*", occasions),
    "status": Slot("married|single|divorced|engaged|widowed|separated", before=rf"(?:{STOP}|(?= to | with ))"),
    "manner": Slot(rf"(?:[\w-]+,? ){{0,5}}?{words.MANNER}\b.*", lambda text: phrases(text.replace(",", ""))),
    "kin": Slot(words.RELATIVE, before=STOP),
    "year": Slot(r"(?:19|20)\d\d"),
    "activity": Slot(".+", lambda text: [item for item in things(text)[:1] if item not in ("play", "help", "go")]),
    "business": Slot(rf"{MODIFIERS}(?:{words.WORKPLACE}|business)", before=END),
    "medicine": Slot(words.MEDICINE, before=END),
    "noun": Slot(r"[\w-]+(?: [\w-]+){0,2}?", things),
    "drink": Slot(rf"{MODIFIERS}{words.DRINK}", things, END),
    "field": Slot(words.FIELD, before=END),
    "food": Slot(rf"(?:(?:processed|fried|fast|junk|raw|spicy) \w+|{words.VICE})\b.*", things),
    "pets": Slot(
        rf"{CAPITAL}(?:,? (?:and )?(?!I\b){CAPITAL})*|(?<!, )\w+{STOP}",
        lambda text: [name for part in re.split(",? and |, ", text) for name in names(part)],
    ),
    "preferred": Slot(r"(?:to )?.+?(?= to | over | rather than |$)", lambda text: things(text.removeprefix("to "))),
    "favourite": Slot(
        ".+",
        lambda text: [
            value for value in phrases(text) if _stands_alone(re.sub(r"^the (?=\w+$)(?!one|same|best)", "", value), 7)
        ],
    ),
    "habit": Slot(
        r"(?:go (?:to the|for an?) \w+|run|swim|cycle|jog|hike|meditate|paint|knit|bake|lift|climb|crochet|sew|surf"
        r"|ski|row|draw|garden)\b[\w ]{0,40}$",
        lambda text: [_third_person(text)],
    ),
    "appointment": Slot(rf"{MODIFIERS}{words.OCCASION}(?: (?:to|with|at) {PROPER})?", occasions),
}
