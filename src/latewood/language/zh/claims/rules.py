"""The Chinese rules in order. They see a predicate without its leading adverbs, dates, duration or final particle."""

from latewood.language.rules import Rule
from latewood.language.zh.claims.attributes import HEALTH, HOUSEHOLD, IDENTITY
from latewood.language.zh.claims.pursuits import INTENTIONS, POSSESSIONS, TASTES
from latewood.language.zh.claims.work import WORK

_RULES = [*IDENTITY, *WORK, *HOUSEHOLD, *HEALTH, *TASTES, *POSSESSIONS, *INTENTIONS]

# Most rules cannot fit without one of these characters, which is quicker to see than trying each pattern.
_CUES = {
    "name": "名叫称号喊姓",
    "age": "岁今月十0123456789",
    "birthday": "生",
    "birth_year": "年生",
    "lives_in": "住居家搬坐在来驻址移b",
    "comes_from": "来家乡籍生人长是",
    "speaks": "语文话",
    "works_at": "在职跳入进司位家的辞裁业",
    "studies_at": "学读上念生大中研博",
    "studies": "专学修读念系研报大博高初硕级",
    "marital_status": "婚单异证偶家",
    "partner": "分离",
    "children": "孩儿女娃宝胎",
    "brother": "哥弟",
    "sister": "姐妹",
    "son": "儿",
    "daughter": "女",
    "pet": "养有买捡抱接添的家",
    "allergic_to": "敏疹",
    "diet": "素酮碳真麸断糖低海脂",
    "favourite": "最",
    "style": "回说",
    "likes": "喜爱迷趣改是衷钟坑离好对欢味每",
    "dislikes": "不讨怕反厌恨烦无没",
    "avoids": "不戒忌嘱",
    "values": "重乎",
}
_CUED = [(frozenset(_CUES.get(rule.relation, "")), rule) for rule in _RULES]


def rules_for(predicate: str) -> list[Rule]:
    letters = set(predicate)
    return [rule for cues, rule in _CUED if not cues or not letters.isdisjoint(cues)]
