"""The English pack, with its search terms and its ways to call a plan off."""

from latewood.language import cancellations
from latewood.language.dates import find_dates
from latewood.language.en import claims, dates, retelling
from latewood.language.en.claims.words import KIN_KIND, KIN_WORD
from latewood.language.en.dates.lexicon import NUMBERS, ORDINALS, TENS
from latewood.language.packs import Language, read_data
from latewood.language.rules import Reading, compiled, either
from latewood.language.sentences import is_question
from latewood.language.stemming import stem

_CLAUSE_END = r"[,;:—]| - | (?:because|since|as|due to|but|so|and) "
_WE = r"(?:(?:sadly|unfortunately|well|ugh|so|oh) )*(?:i|we)"
_WHAT = r"(?P<what>[\w' -]{2,50}?)"
_OCCASION = either("trip holiday vacation visit wedding party meeting interview date dinner concert gig match move")
_CANCELLATIONS = (
    rf"{_WE}(?:'ve| have)?(?: just| finally)? (?:(?:had|decided) to )?(?:cancel(?:l?ed)?|call(?:ed)? off|scrapped) "
    rf"{_WHAT}",
    rf"{_WE}(?:'ve| have)? (?:called|had to call) {_WHAT} off",
    rf"{_WE}(?:(?:'m|'re| am| are) not| aren't| won't be) (?:going|flying|moving) to {_WHAT} (?:any ?more|after all)",
    rf"{_WE}(?:'m|'re| am| are) no longer (?:going|flying|moving) to {_WHAT}",
    rf"{_WHAT}(?: is| was| got| has been|'s been) (?:cancell?ed|called off|scrapped)",
    rf"{_WHAT} (?:fell through|(?:is not|isn't) happening(?: any ?more| after all)?|is no longer happening)",
    # An oven or the milk may be off too.
    rf"(?P<what>(?-i:[A-Z]\w+(?: [A-Z]\w+)?)|[\w' -]{{0,40}}\b{_OCCASION}(?: (?:to|in|with|at) [\w ]{{2,30}})?) is off",
)
_COUNTS = NUMBERS | TENS | ORDINALS | {"zero": 0, "seventy": 70, "eighty": 80, "ninety": 90, "twice": 2}
del _COUNTS["a"]

_data = read_data(__name__)
_data["cues"] |= {"count": "|".join(_COUNTS), "my_kin": rf"\bmy (?:{KIN_KIND} )?({KIN_WORD})s?\b"}
_data["words"]["counts"] = " ".join(f"{word}:{count}".replace(" ", "_") for word, count in _COUNTS.items())


def _terms(token: str) -> list[str]:
    word = token.replace("'", "") if token.endswith("n't") else token.partition("'")[0]
    return [] if word in LANGUAGE.words("stop") else [stem(LANGUAGE.pairs("irregular").get(word, word), "english")]


def _read(sentence: str, reading: Reading) -> None:
    claims.read(sentence, reading)
    if cancellations.may_cancel(sentence) and not is_question(sentence):
        for clause in compiled(_CLAUSE_END).split(sentence.rstrip(".!… ")):
            if not (clause.partition(" is off")[2] and find_dates(clause, reading.today)):  # "Sam is off on Friday"
                reading.add(cancellations.read(clause, _CANCELLATIONS, "^'s ", LANGUAGE, reading.today))


LANGUAGE: Language = Language(_data, [dates.GRAMMAR], _terms, _read, claims.kin_named, retelling)
