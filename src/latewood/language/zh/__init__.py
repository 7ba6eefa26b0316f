"""The Chinese pack, with its search terms and its ways to call a plan off. Chinese chat has English mixed in."""

import re

from latewood.language import cancellations
from latewood.language.en import LANGUAGE as ENGLISH
from latewood.language.packs import CJK, Language, read_data
from latewood.language.rules import Reading, compiled
from latewood.language.zh import claims, dates, retelling
from latewood.language.zh.claims.clauses import clauses
from latewood.language.zh.claims.words import ADVERB, KIN, NAME, PROVINCE, RELATIVE, SOON

_AFTER_ALL = rf"(?:我们?)?(?:{ADVERB}|决定|打算|只好|只能|临时|先)*+"
_CANCELLATIONS = (
    rf"{_AFTER_ALL}(?:不(?:打算|准备)?(?:去|回|飞|参加)|[去回]不[了成])(?P<what>\w{{2,12}})了",
    rf"{_AFTER_ALL}取消了(?P<what>\w{{2,14}})",
    rf"{_AFTER_ALL}把?(?P<what>\w{{2,14}}?){_AFTER_ALL}"
    r"(?:不(?:打算|准备)?(?:去|回|办|开|考|参加)|[去回办开]不[了成]|[被给]?取消|泡汤|黄)了",
)
_SOMEONE_ELSE = rf"[他她你您]|(?:我们?[的家]?)?{RELATIVE}|(?!{PROVINCE}|.[山湖岛]|取消){NAME}"
_LEAD = f"(?:^|(?<=^我)){SOON}|^的"
_HAN = re.compile("[\u3400-\u9fff]")

_data = read_data(__name__, mixed_with=ENGLISH)
_data["cues"]["script"] = f"[{CJK}]"
_data["cues"]["my_kin"] += f"|我们?[的家]?({RELATIVE})"


def _terms(token: str) -> list[str]:
    pairs = (token[i : i + 2] for i in range(len(token) - 1))
    return [term for term in (*token, *pairs) if term not in LANGUAGE.words("stop")]


def _read(sentence: str, reading: Reading) -> None:
    # An English sentence may have a Chinese, Japanese or Korean word in it.
    if not _HAN.search(sentence) or compiled(r"(?:I|I'm|my|we) [a-z]").match(sentence):
        ENGLISH.read(sentence, reading)
        return
    claims.read(sentence, reading)
    is_mine = True  # A clause without a subject keeps that of the one before.
    for clause in clauses(sentence) if cancellations.may_cancel(sentence) else ():
        is_mine = not compiled(_SOMEONE_ELSE).match(clause) and (is_mine or "我" in clause)
        if is_mine:
            reading.add(cancellations.read(clause, _CANCELLATIONS, _LEAD, LANGUAGE, reading.today))


# Characters agree by chance more often than words do, so a sentence needs more of them in its sources.
LANGUAGE: Language = Language(
    _data, [dates.GRAMMAR, *ENGLISH.grammars], _terms, _read, KIN.get, retelling, terms_a_word=3, least_support=0.4
)
