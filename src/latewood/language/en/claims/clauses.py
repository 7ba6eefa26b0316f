"""Where an English sentence divides into clauses, and which of them the speaker asserts."""

import re
from collections.abc import Iterator

from latewood.language.en.claims import words
from latewood.language.rules import compiled, either
from latewood.language.sentences import is_question

_SHORT_FORMS = {
    "i'm": "I am", "im": "I am", "i've": "I have", "ive": "I have", "i'll": "I will", "i'd": "I would",
    "we're": "we are", "we've": "we have", "we'll": "we will", "she's": "she is", "he's": "he is",
    "let's": "let us", "don't": "do not", "dont": "do not", "doesn't": "does not", "doesnt": "does not",
    "isn't": "is not", "aren't": "are not", "can't": "can not", "cant": "can not", "cannot": "can not",
    "gonna": "going to", "wanna": "want to", "haven't": "have not", "havent": "have not", "won't": "will not",
    "tryna": "trying to", "luv": "love", "tmrw": "tomorrow", "appt": "appointment", "yrs": "years", "yr": "year",
    "b-day": "birthday", "bday": "birthday", "cuz": "because", "coz": "because", "bc": "because", "pls": "please",
    "plz": "please", "rn": "right now", "atm": "at the moment", "i": "I", "shes": "she is",
    "hes": "he is", "alergic": "allergic", "allergik": "allergic", "vegitarian": "vegetarian",
}  # fmt: skip
# In capitals, "RN" is a nurse and "BC" a province.
_SHORT_FORM = rf"\b(?!(?-i:RN|BC|ATM)\b){either(' '.join(_SHORT_FORMS))}(?![\w'])"

# Verbs that carry on from the clause before: "I live in Leeds and work at Norvik".
VERB = either("""
    am is have has living live lives work works love loves hate hates moved speak speaks do_not does_not can_not got
    started study studies play plays prefer enjoy grew_up was_born adopted joined drive own want wants need needs
    looking trying wondering turns teach teaches keeps will_not never_know still would can_never keep_\\w+ing
    allergic
""")
_SUBJECT = r"(?:I|we|she|he|it|it's|its|that's|they|my|our|his|her|you|there|nothing|everything|this is|the \w+ is)\b"
_JOINT = r"(?:and|but|so|because|since|as|though|although|plus|given(?: that)?|considering|seeing as|now that)"
_ASKS = (
    r"(?:(?:is|are|should|would|will|do|does|did|can|could) (?:I|it|we|you|u|that|this|there)|what'?s?|wh(?:ere|en"
    r"|o else)"
    r"|why|how|which|any)\b"
)
_REQUEST = either("""
    help give_me recommend suggest tell_me show_me let_me please make_(?:me|it|an?) write draft find explain
    plan_(?:an?|me) keep_(?:it|that|the) leave_(?:it|them|out) skip quiz_me need thoughts ideas tips advice got_any
""")
# Without punctuation, only these are sure to start something new.
_RUN_ON = (
    r"(?:(?:what|where|how|which)(?: \w+)? (?:should|can|do|could|would) (?:I|we|you)|(?:can|could) (?:you|u)"
    r"|any (?:tips|ideas|advice|suggestions|recs|recommendations)|help me|give me|please|what's an?"
    r"|need (?:help|an?|some|ideas|tips|advice))\b"
)
_NOT_AFTER = "".join(rf"(?<!\b{word})" for word in ("I", "we", "to", "not", "you", "really", "just", "that", "they"))
_BOUNDARY = (
    rf"((?:, | (?={_JOINT} ))(?:{_JOINT} )?(?:now |then |also )?"
    rf"(?={_SUBJECT}|{_ASKS}|{_REQUEST}\b|(?!(?<=, )(?:is|has) )(?:{words.ADVERB} )?{VERB} )"
    rf"|, (?=(?:is|are|does|should|would|will) .*\?)|{_NOT_AFTER} (?={_RUN_ON})"
    # Three words after a comma are a new thought, unless they go on with a list or describe what came before.
    r"|, (?!(?:called|named|living|based|from|who|even|like|such|not)\b)(?!.*\b(?:and|or)\b)"
    r"(?=(?-i:[a-z])[^ ,]* [^ ,]+ [^,]+$)"
    # Whatever follows the last comma of a question is what it asks.
    r"|, (?!right\?|correct\?)(?=[^,]+\?$)"
    r"|; |: | [-–]+ | ?— ?|\.{2,} ?|, (?:but|so) | so (?=no |not |nothing |(?:be|go|use|do not|avoid|pick|give"
    r"|check|stick|just|assume|try) )|,? who (?=\w+s )| \((?=I |my )|\),? )"
)
OPENERS = rf"(?:\W*+{words.OPENER}\b(?! longer))*+\W*+"
# The second half takes back the first, or shows that it describes the listener.
_EXCEPTION = r"\bdo not\b.*\bbut (?:when|if) I do\b|^as an? [\w -]+, (?:(?:what|how) \w+ )?you\b(?!.*\b(?:I|me|my)\b)"
# These look like conditions, and take nothing away from what is said.
_ASIDE = (
    r",? ?\b(?:if (?:that|it) (?:helps|matters|makes (?:a|any) difference|makes sense|changes anything)"
    r"|believe it or not|if you must know|if I am (?:being )?honest|in case (?:that|it) (?:helps|matters)"
    r"|needless to say|(?:sad|happy|proud) to say|without a doubt)\b,?"
)
_APPOSITION = rf"^((?-i:[A-Z][a-z]+))(?:, | \()my ({words.RELATIVE})[,)] (?=is |has |\w+s )"
_NAME_THEN_ROLE = r"(\bI am (?:(?-i:[A-Z])\w+|\d\d)(?:, \d\d)?), (?=an? |(?:mum|mom|dad|mother|father) of )"
_FILLER = (
    r"(?<=\ba )(?:really|pretty|very|super|fairly) |(?<=\bdo )(?:a (?:bit|lot) of|some) |(?<=\b(?:Mr|Ms|Dr))\.|"
    r"(?<=Mrs)\."
)
# Only after a greeting is "it's Dana" sure to name the speaker.
_GREETING = (
    r"^(?:hi|hey|hello|hiya|good \w+)(?: there| again)?,? (?:(?:this is|it'?s) |(?=\w+ here))(?!same)("
    r"(?-i:[A-Z][a-z]+))(?: here| again|(?=,|$))"
)
_QUESTION = r"(?:what|when|who|any|where|which|how|why|do(?! not)|does|did|can(?! not)|could|should|would|is|am|are)\b"
_UNREAL = rf"\b{words.UNREAL}\b|\b{words.UNREAL_VERB}\b"
# Even as a noun, "the claim that" reports something.
_NOUN = (
    rf"(?<=\w )(?-i:(?=[A-Z][a-z])){words.UNREAL_VERB}\b(?! (?:I|we|my|that)\b)"
    rf"|\b(?:an?|the|my|in|insurance|medical|expense) {words.UNREAL_VERB}\b(?! (?:I|we|my|that|is|was|of)\b)"
    rf"|\bclaims (?:{words.JOB}|team|department)\b"
)
_REPORTER = rf"my {words.RELATIVE} \w+(?= (?:says|said|thinks|told|asked)\b)"
# "Should I go, and I quit my job?" still asks. "What can I eat, I am vegan?" does not.
_RESUMES = r",? ?(?:because|since|given(?: that)?|considering|seeing as|[,;–—-]+) ?"


def clauses(sentence: str) -> Iterator[str]:
    """The clauses that assert something: not the question, nor what follows an "if" or a "she said"."""
    asks = is_question(sentence)
    sentence = compiled(_SHORT_FORM).sub(lambda form: _SHORT_FORMS.get(form[0].lower(), form[0]), sentence)
    sentence = compiled(_APPOSITION).sub(r"my \2 \1 ", sentence)
    sentence = sentence.replace("my name, which is ", "my name; my name is ")
    sentence = re.sub(r"(?: [:;]-?[()DP]| <3|[^\w)+#])++$", "", compiled(_ASIDE).sub("", sentence))
    if compiled(_EXCEPTION).search(sentence):
        return
    sentence = compiled(_GREETING).sub(r"I am \1", sentence)
    sentence = compiled(_NAME_THEN_ROLE).sub(r"\1; I am ", sentence)
    sentence = compiled(_FILLER).sub("", sentence)
    parts = ["", *compiled(_BOUNDARY).split(sentence + "?" * asks)]
    asking = unsure = False
    for joint, part in zip(parts[::2], parts[1::2], strict=True):
        clause = compiled(OPENERS).sub("", part.removesuffix("?"), 1)
        if compiled(_UNREAL).search(compiled(_NOUN).sub("_", clause)):
            if not asking and (reporter := compiled(_REPORTER).match(clause)):
                yield reporter[0]
            return
        if asking and not (compiled(_RESUMES).fullmatch(joint) and compiled("(?:I|we|my) ").match(clause)):
            continue
        asking = asks and (bool(compiled(_QUESTION).match(clause)) or (part.endswith("?") and not asking))
        # A clause with no subject shares the doubt of the one before.
        unsure = bool(compiled(rf"\b{words.UNSURE}\b").search(clause)) or (
            unsure and not compiled(_SUBJECT).match(clause)
        )
        if clause and not asking and not unsure:
            yield clause
