"""Whether a model's sentence is of the relation that it is filed under.

Small models file at random, and a wrong `works_at` would close the real employer.
"""

import re

from latewood.language.relations import relation
from latewood.language.terms import CJK_RUN, terms

_CUES = {
    name: re.compile(pattern, re.IGNORECASE)
    for name, pattern in {
        "name": r"name|call|goes by|known as|[叫名姓]",
        "age": r"\d|years old|岁",
        "birthday": r"birth|born|生",
        "birth_year": r"birth|born|生",
        "lives_in": r"\bliv|mov(?:ed|ing)|based|settl|resid|relocat|home|rent|flat|apartment|house|[住搬居家]|生活",
        "comes_from": r"from|born|grew|raised|native|hometown|[人乡籍]|老家|来自|出生|长大",
        "job": r"\b(?:is|was|as|became) (?:now )?(?:an?|the)\b|work|job|role|promot|teach|does|[是当做任职师员]|工作",
        "works_at": r"work|job|employ|join|hired|start|\bat\b|[职班任入]|工作|公司",
        "studies_at": r"stud|attend|enrol|school|college|universit|[学读]",
        "partner": r"partner|wife|husband|spouse|friend|fianc|marri|dating|engaged"
        r"|[妻夫婚]|朋友|老[婆公]|对象|爱人|伴侣",
        "marital_status": r"marri|single|divorc|engaged|widow|separat|relationship|[婚]|单身",
        "boss": r"boss|manager|supervis|reports to|老板|上司|领导|经理|主管",
        "children": r"child|kid|son|daughter|twin|[孩娃]|儿子|女儿",
        "diet": r"veg|diet|eat|free|halal|kosher|keto|pesc|[吃食素]|清真",
        "allergic_to": r"allerg|intoleran|react|epipen|过敏|不耐",
    }.items()
}
_ENGLISH = re.compile(r"\b(?:is|has|was|the|at|to|and|of|for|with)\b")


def fits_relation(name: str, text: str, value: str) -> bool:
    if name not in _CUES and relation(name).section != "relationships":
        return True
    if not any(term[:4] in text.casefold() for term in [value.casefold(), *terms(value)]):
        return False
    if not (CJK_RUN.search(text) or _ENGLISH.search(text)):
        return True  # There are no cues for other languages.
    if name in _CUES:
        return bool(_CUES[name].search(text))
    return len(value.split()) <= 3 and not value[0].isdigit()  # A relative's or a pet's name.
