"""Sentences that call a plan off, in English and Chinese, and whether one of them names a given plan."""

from collections.abc import Iterator
from datetime import date, timedelta

from latewood.language.dates import find_dates
from latewood.language.relations import SPEAKER, Statement
from latewood.language.sentences import is_question
from latewood.language.statements.chinese_clauses import clauses
from latewood.language.statements.chinese_words import ADVERB, NAME, PROVINCE, RELATIVE, SOON
from latewood.language.statements.rules import Days, compiled, either, without_dates
from latewood.language.terms import CJK_RUN, terms, tokens

_CUE = r"cancel|\boff\b|scrapped|fell thr|any ?more|longer|after all|happening|取消|泡汤|黄了|不[去回飞办开考参了成]"
_DOUBT = (
    r"\b(?:if|unless|maybe|perhaps|might|probably|hope|wish|think|thought|dream\w*|almost|nearly|not sure|kidding"
    r"|back on|rebooked|last (?:year|time))\b|差点|大概|估计|好像|恐怕|才怪|上次|那次|去年|了吧|又[去能]|还是[要得去]"
)

_ENGLISH_CLAUSE_END = r"[,;:—]| - | (?:because|since|as|due to|but|so|and) "
_WE = r"(?:(?:sadly|unfortunately|well|ugh|so|oh) )*(?:i|we)"
_WHAT = r"(?P<what>[\w' -]{2,50}?)"
_OCCASION = either("trip holiday vacation visit wedding party meeting interview date dinner concert gig match move")
_ENGLISH = (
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
_NOT_MINE = r"\b(?:his|her|their|your|not|never|nothing)\b"

_AFTER_ALL = rf"(?:我们?)?(?:{ADVERB}|决定|打算|只好|只能|临时|先)*+"
_CHINESE = (
    rf"{_AFTER_ALL}(?:不(?:打算|准备)?(?:去|回|飞|参加)|[去回]不[了成])(?P<what>\w{{2,12}})了",
    rf"{_AFTER_ALL}取消了(?P<what>\w{{2,14}})",
    rf"{_AFTER_ALL}把?(?P<what>\w{{2,14}}?){_AFTER_ALL}"
    r"(?:不(?:打算|准备)?(?:去|回|办|开|考|参加)|[去回办开]不[了成]|[被给]?取消|泡汤|黄)了",
)
_SOMEONE_ELSE = rf"[他她你您]|(?:我们?[的家]?)?{RELATIVE}|(?!{PROVINCE}|.[山湖岛]|取消){NAME}"
_LATELY = timedelta(days=14)

# Words that any plan could be called by.
_GENERIC_TERMS = frozenset(terms("trip plan holiday vacation visit going whole thing everything"))
_GENERIC_CHINESE = "^[去回飞]|[的我]|那[趟个次场]|这[趟个次场]|旅[行游]|行程|计划|安排|之行"


def read(sentence: str, today: date) -> Iterator[Statement]:
    if not compiled(_CUE).search(sentence) or compiled(_DOUBT).search(sentence):
        return
    chinese = bool(CJK_RUN.search(sentence))
    for clause in _chinese_clauses(sentence) if chinese else _english_clauses(sentence):
        said, days = without_dates(clause, today, r"(?:\b(?:on|in|for) )?$")
        said = compiled(rf"^(我?){SOON}|^的|^'s ").sub(r"\1", " ".join(said.split()))
        if not chinese and days and clause.partition(" is off")[2]:
            continue  # "Sam is off on Friday"
        matches = (compiled(pattern).fullmatch(said) for pattern in (_CHINESE if chinese else _ENGLISH))
        what = next((match["what"] for match in matches if match), "")
        if _distinctive(what) and not compiled(_NOT_MINE).search(what):
            text = f"{SPEAKER}取消了计划：{what}。" if chinese else f"{SPEAKER} called off a plan: {what}."
            yield Statement(SPEAKER, "plan", what, text, _due(clause, today), ends=True)


def names(cancellation: Statement, plan: Statement) -> bool:
    """Whether the plan holds each distinctive word of the cancellation, and is due on any day that it gives."""
    given, due = cancellation.days, plan.days
    if given and due and not (given[0] < due[1] and due[0] < given[1]):
        return False
    words = _distinctive(cancellation.value)
    return bool(words) and all(
        word in (plan.value if CJK_RUN.match(word) else _distinctive(plan.value)) for word in words
    )


def _due(clause: str, today: date) -> Days | None:
    """When the plan was for. The date is read alone, since "cancelled" would put "in June" in the past."""
    alone = (f"in {clause[said.begin : said.stop]}" for said in find_dates(clause, today))
    mentions = (one for words in alone for one in find_dates(words, today))
    # "Yesterday" tells when it was called off.
    return next(((one.start, one.end) for one in mentions if not today - _LATELY <= one.start <= today), None)


def _english_clauses(sentence: str) -> list[str]:
    return [] if is_question(sentence) else compiled(_ENGLISH_CLAUSE_END).split(sentence.rstrip(".!… "))


def _chinese_clauses(sentence: str) -> Iterator[str]:
    """A clause without a subject keeps that of the one before."""
    is_mine = True
    for clause in clauses(sentence):
        if compiled(_SOMEONE_ELSE).match(clause):
            is_mine = False
        elif "我" in clause:
            is_mine = True
        if is_mine:
            yield clause


def _distinctive(value: str) -> frozenset[str]:
    words = tokens(compiled(_GENERIC_CHINESE).sub(" ", value))
    found = (term for word in words for term in ([word] if CJK_RUN.match(word) else terms(word)))
    return frozenset(term for term in found if len(term) > 1) - _GENERIC_TERMS
