"""Search terms: stems of words, and the characters and character pairs of Chinese, Japanese and Korean."""

import re
import threading
import unicodedata
import zlib
from functools import lru_cache
from typing import Literal

import Stemmer

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
# \w leaves out combining marks, which the scripts of India and South-East Asia write their vowels with.
_LETTER = rf"(?:[^\W_{CJK}]|[\u0900-\u0963\u0981-\u0e4e])"
_TOKEN = re.compile(rf"[{CJK}]+|{_LETTER}+(?:'{_LETTER}+|(?:\.\d+)+|\+\+|#)?")
_ASCII_TOKEN = re.compile(r"[a-z0-9]+(?:'[a-z]+|(?:\.\d+)+|\+\+|#)?")
CJK_RUN = re.compile(f"[{CJK}]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_MARKS = re.compile(r"((?:[^\w\x00-\x7f]|[\uff9e\uff9f]){32})")  # holds all that is or becomes a combining mark

# Negations are left in: "never" and "don't" change what a line says.
STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are as at be because been before being both but by can could
    did do does doing during each for from had has have having he her here hers him his how i if in into is it
    its just me more most much my of on once only or other our ours out over own she should so some such than
    that the their theirs them then there these they this those through to too under until up us very was we
    were what when where which while who whom whose why will with would you your yours
    的 了 是 我 你 他 她 它 们 吗 呢 吧 啊 呀 哦 嗯 在 有 和 也 都 就 很 这 那 什 么 个 过 着 哪 些 什么 我们 你们
    """.split()
)

# The stemmer knows only regular endings, and questions ask "did you go" about lines that say "went".
_IRREGULAR = dict(
    pair.split(":")
    for pair in """
    ate:eat eaten:eat became:become began:begin begun:begin bought:buy broke:break broken:break brought:bring
    built:build came:come caught:catch children:child chose:choose chosen:choose drank:drink drawn:draw drew:draw
    driven:drive drove:drive fell:fall felt:feel feet:foot flew:fly flown:fly forgot:forget fought:fight
    found:find gave:give given:give gone:go got:get gotten:get grew:grow grown:grow heard:hear held:hold kept:keep
    knew:know known:know led:lead left:leave lost:lose made:make meant:mean men:man met:meet paid:pay ran:run
    rode:ride said:say sang:sing sat:sit saw:see seen:see sent:send shot:shoot slept:sleep sold:sell spent:spend
    spoke:speak spoken:speak stood:stand swam:swim taken:take taught:teach teeth:tooth thought:think threw:throw
    told:tell took:take went:go women:woman won:win wore:wear worn:wear written:write wrote:write
    """.split()
)

_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()  # A stemmer keeps state between calls.


def normalized(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """Python sorts a run of combining marks in quadratic time, so one longer than any script needs goes in pieces."""
    return "".join(unicodedata.normalize(form, piece) for piece in _MARKS.split(text))


def tokens(text: str) -> list[str]:
    """Words and runs of CJK, without case or accents. "don't", "c++" and "22.04" each stay whole."""
    text = text.replace("’", "'")
    if text.isascii():
        return _ASCII_TOKEN.findall(text.lower())
    plain = _ACCENTS.sub("", normalized("NFKD", text.casefold()))
    return _TOKEN.findall(normalized("NFC", plain).lower())


def terms(text: str) -> list[str]:
    return [term for token in tokens(text) for term in (_known_terms(token) if len(token) < 24 else _terms_of(token))]


def term_ids(text: str) -> list[int]:
    """The terms as 31-bit hashes, so that no vocabulary has to be stored, or erased."""
    return [id_ for token in tokens(text) for id_ in (_ids_of(token) if len(token) < 24 else _hash(token))]


def term_id(term: str) -> int:
    return zlib.crc32(term.encode()) >> 1


def forget_words() -> None:
    """Empty this process's cache of recent words."""
    _ids_of.cache_clear()
    _known_terms.cache_clear()


def _terms_of(token: str) -> list[str]:
    if CJK_RUN.match(token):
        pairs = (token[i : i + 2] for i in range(len(token) - 1))
        return [term for term in (*token, *pairs) if term not in STOP_WORDS]
    word = token.replace("'", "") if token.endswith("n't") else token.partition("'")[0]
    if word in STOP_WORDS:
        return []
    with _stemming:
        return [_stemmer.stemWord(_IRREGULAR.get(word, word))]


def _hash(token: str) -> tuple[int, ...]:
    return tuple(map(term_id, _terms_of(token)))


_known_terms = lru_cache(maxsize=10_000)(_terms_of)
_ids_of = lru_cache(maxsize=30_000)(_hash)
