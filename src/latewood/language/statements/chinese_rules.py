"""The Chinese rules and their slots. They see a predicate without its leading adverbs, dates or final particle."""

from latewood.language.statements import chinese_words as words
from latewood.language.statements.chinese_words import ANIMAL, JOB, LANGUAGE, NUMBER, OCCASION, PASTIME, WORKPLACE
from latewood.language.statements.rules import Rule, Slot, compiled


def things(text: str) -> list[str]:
    """The items of a list, or the one thing."""
    items = compiled("、|(?<=.)(?:和|以及|还有|或者|与)(?=.)").split(
        compiled("(?:等等?|之类的?|什么的)$").sub("", text)
    )
    if compiled("^[和跟与在]|一起|[和与].*的").search(text):
        items = [text]
    return [item.strip() for item in items if 0 < len(item) <= 14 and not compiled(words.VAGUE).search(item)]


def places(text: str) -> list[str]:
    return [] if compiled(f"{words.VAGUE}|{words.NOT_PLACES}|^家$").search(text) else [text.strip()]


def phrases(text: str) -> list[str]:
    return (
        []
        if compiled("[这那你您她它啥谁哪]|(?<!吉)他|什么|怎么|一下").search(text)
        else [text.replace("我的", "").replace("我", "")]
    )


SLOTS = {
    "name": Slot(r"[A-Za-z][A-Za-z ]{1,20}|(?![了个车])(?:(?!外卖)\w){1,4}", places, "$"),
    "pet": Slot(r"\w{1,8}", places, "$"),
    "place": Slot(r"[\w ]{2,12}?", places),
    "province": Slot(rf"{words.PROVINCE}\w{{0,3}}?"),
    "things": Slot(".+?", things),
    "phrase": Slot(".{2,24}", phrases, "$"),
    "year": Slot(r"(?:19|20)\d\d"),
    "number": Slot(NUMBER),
    "day": Slot(rf"(?:农历)?{NUMBER}月(?:初?{NUMBER}[日号]?)?"),
    "job": Slot(rf"(?:(?![的你他她个名位])\w){{0,6}}{JOB}", places, "(?:的?工作|的)?$"),
    "illness": Slot(rf"\w{{0,4}}?{words.ILLNESS}", places, "$"),
    "trait": Slot(words.TRAIT),
    "languages": Slot(rf"{LANGUAGE}.*", lambda text: compiled(LANGUAGE).findall(text)),
    "pastime": Slot(rf"[打踢弹拉练下做]?{PASTIME}"),
    "animal": Slot(rf"\w{{0,4}}?{ANIMAL}", places, "$"),
    "possession": Slot(rf"\w{{0,6}}?{words.POSSESSION}[a-z\d ]*", places, "$"),
    "diet": Slot("纯素|素食|吃素"),
    "regimen": Slot("(?P<category>生酮|低碳水?|清真|无麸质)"),
    "status": Slot("结婚|已婚|单身|离婚|订婚|未婚"),
    "manner": Slot(r"\w{0,6}?(?:简短|简洁|详细|直接|简单|正式|口语|中文|英文)\w{0,6}"),
}

ONE = "(?:一?[名个位])?"
FIRM = "(?:一[家所个])?"
MANY = rf"(?P<count>{NUMBER}?[只条个])"
KEEP = "(?:养|领养|收养|有|买|捡)[了着]?"
LIKE = "(?:喜欢|喜爱|热爱|爱(?!好))"
TASTE = "(?P<how>[吃喝](?=.))?"

RULES = [
    Rule("name", "(?:的?名字(?:叫做?|是)|名?叫做?(?!我)|(?:你?可以)?叫我)<name>", "叫{}"),
    Rule("age", "(?:今年|刚|满|年龄是)*<number>岁$", "{}岁"),
    Rule("age", "今年(?:都|已经|刚)?(?=..)<number>$", "{}岁"),
    Rule("age", "(?:马上|快)[就要满]*<number>岁$", "快{}岁了"),
    Rule("birthday", r"(?:的?生日[是在]?|出生于)(?:\d{4}年)?<day>", "的生日是{}"),
    Rule("birthday", r"是?(?:\d{4}年)?<day>(?:出?生|过生日)", "的生日是{}"),
    Rule(
        "lives_in",
        r"(?:家?住在?(?![院了得着])|居住在|坐标|定居在?|生活在|家在)<place>(?:的\w+|[\d一两三四五六七八九十几多]+年)?$",
        "住在{}",
    ),
    Rule("lives_in", r"(?:从\w{2,8})?搬家?[到来去]了?<place>(?:住|生活|定居|来|去)?$", "住在{}"),
    Rule("lives_in", r"在<place>(?:生活|定居|居住|住)(?:了\w+)?$", "住在{}"),
    Rule("comes_from", "(?:来自|的?(?:老家|家乡)(?:是在|[是在])?|出生在)<place>的?$", "来自{}"),
    Rule("comes_from", "是?(?:土生土长的|个)?<province>人$", "是{}人"),
    Rule("comes_from", "是?在<place>(?:出生|长大)的?$", "在{}长大"),
    Rule("speaks", "(?:会[说讲]?|能[说讲]|的?母语是)(?:一点|流利的)?<languages>", "会说{}"),
    Rule(
        "job",
        rf"(?:是|成为了?|当上了|的?新?(?:工作|职业)是|升职?[为成]了?|转行[做当]了?|[做当](?=.{{2,8}}$)){ONE}做?"
        rf"(?:\w{{2,10}}的{ONE})?<job>",
        "是{}",
    ),
    Rule("job", rf"(?:在|去了?|跳槽到了?)[\w ]{{2,14}}?(?:[做当]|担任){ONE}<job>", "是{}"),
    Rule("job", "(?:是做|从事)<place>(?:的|工作|行业)$", "从事{}工作"),
    Rule("job", "退休$", "已经{}", value="退休"),
    Rule(
        "works_at",
        rf"在{FIRM}(?!{words.PROVINCE}(?:工作|上班|[做当]))(?!.*(?:找|考虑|换)|公司|努力|认真|加班|忙"
        rf"|找)<place>(?:里?(?:工作|上班|任职|实习)(?:了\w+)?$|(?:[做当]|担任)\w{{0,8}}{JOB}$)",
        "在{}工作",
    ),
    Rule(
        "works_at",
        rf"(?:入职了?|就职于|跳槽[到去]了?|加入了(?=.*{WORKPLACE}$)){FIRM}<place>(?:工作|[做当]\w+)?$",
        "在{}工作",
    ),
    Rule("works_at", rf"是{FIRM}(?=\w+{WORKPLACE}的)<place>的{ONE}(?!.*生$)\w{{0,6}}{JOB}$", "在{}工作"),
    Rule("works_at", "从<place>(?:离职|辞职)$", "已从{}离职", ends=True),
    Rule("works_at", "不在<place>(?:工作|上班|干)$", "已从{}离职", ends=True),
    *(
        Rule(name, "(?:辞职|离职|被裁员?|失业|辞掉了工作|把工作辞)$", "离职了", ends=True)
        for name in ("works_at", "job")
    ),
    Rule("lives_in", "(?:不住在?|搬离了?|(?:以前|曾经|之前)住在)<place>$", "不再住在{}", ends=True),
    Rule(
        "studies_at",
        r"(?:在|是|考上了|就读于)(?=\w+(?:大学|学院|中学))<place>(?<=[学院])(?:[读学上念]\w+|的?\w{0,6}生)?$",
        "在{}读书",
    ),
    Rule("studies", r"(?:的?专业是|学的是|主修|在\w+(?:大学|学院)[学读](?![书研博大]))<things>(?:专业)?$", "学的是{}"),
    Rule(
        "studies_at",
        rf"在(?!{words.PROVINCE}[读上念]|家|图书馆|国外)<place>(?:[读上念](?:书|学|研|博|大|本科|硕士)\w?)$",
        "在{}读书",
    ),
    Rule("studies", "是?[学读]<things>(?:专业)?的$", "学的是{}"),
    Rule("studies", "(?:正?在|开始)自?学习?(?![校习])<things>$", "在学{}"),
    Rule("marital_status", rf"(?:是|[和跟]\w{{2,4}})?<status>(?:{NUMBER}年)?$", "的婚姻状况是{}"),
    Rule("partner", r"(?:[和跟]\w{1,5})?(?:分手|离婚)$", "和伴侣分开了", ends=True),
    Rule("birth_year", r"是?(?:出生于)?<year>年?(?:出?生的?)?$", "出生于{}年"),
    *(
        Rule(name, rf"有一?个(?=(?:{kin})$)<things>$", "有一个{}")
        for name, kin in (("brother", "哥哥|弟弟"), ("sister", "姐姐|妹妹"))
    ),
    Rule("children", "有<number>个(?P<who>孩子|小孩|儿子|女儿|娃)$", "有{}个{who}"),
    Rule("pet", rf"家?里?{KEEP}{MANY}?(?P<pet>\w{{0,4}}?{ANIMAL})(?:名字)?名?叫做?<pet>", "养了一只{pet}，叫{}"),
    Rule("pet", rf"家?里?{KEEP}{MANY}名?叫做?<place>的(?P<pet>\w{{0,4}}{ANIMAL})$", "养了一只{pet}，叫{}"),
    Rule(
        "pet", rf"[的家]的?(?P<pet>\w{{0,3}}?{ANIMAL})的?(?:名字)?(?:名?叫做?|(?<=名字)是)<pet>", "养了一只{pet}，叫{}"
    ),
    Rule("pet", rf"家?里?(?:(?:养|领养|收养)[了着]?|(?:有|捡了)(?=.?[只条])){MANY}?<animal>", "养了{count}{}"),
    Rule("pet", rf"[的家]的?\w{{0,2}}?{ANIMAL}<place>(?:去世|死|走)$", "的宠物{}去世了", ends=True),
    Rule("pet", rf"[的家]的?(?=\w{{0,2}}{ANIMAL}(?:去世|死)$)<things>(?:去世|死)$", "的{}去世了", ends=True),
    Rule(
        "allergic_to",
        "(?:对|吃|一吃)?(?!皮肤|有点|严重|容易|对)<things>(?<![不没])(?:严重|有点|有些|都|会|就|也)*过敏$",
        "对{}过敏",
    ),
    Rule("allergic_to", "对<things>不再?过敏$", "对{}不过敏", ends=True),
    Rule("diet", "(?:是|开始|改|坚持|在)?一?[个名]?<diet>(?:主义者|主义|者|饮食)?$", "的饮食习惯是{}"),
    Rule("diet", "不再?是?<diet>(?:主义者|者)?$", "不再{}", ends=True),
    Rule("diet", "(?:是|开始|改|坚持|在|只?吃)*<regimen>(?:饮食)?$", "坚持{}饮食"),
    Rule("diet", "不再?吃?<regimen>(?:饮食)?$", "不再坚持{}饮食", ends=True),
    Rule("condition", "(?:患有|有点?|得了|被?确诊了?|查出了?)?<illness>", "有{}"),
    Rule("condition", rf"怀孕(?:{NUMBER}个?[月周])?$", "{}了", value="怀孕"),
    Rule("trait", r"(?:是一?个|的?性格|这个?人|是)?(?:比较|很|有点|非常|挺|偏)*<trait>(?:的人|的)?$", "的性格特点是{}"),
    Rule(
        "favourite",
        "的?最(?:喜欢|喜爱|爱)[吃喝看听玩]?的(?P<category>\\w{1,4}?)就?是<things>$",
        "最喜欢的{category}是{}",
    ),
    Rule("style", "(?:希望你|喜欢你?)?的?(?:回答|回复|说话)问?题?时?(?:尽量|要|请|能)*<manner>$", "希望回答{}"),
    Rule("style", "(?:都|尽量)?(?:喜欢|用)<manner>的?(?:回答|回复)我?$", "希望回答方式是{}"),
    Rule("likes", rf"(?:不再|(?:以前|曾经)很?){LIKE}{TASTE}<things>$", "不再喜欢{how}{}", ends=True),
    Rule("likes", rf"最?(?:{LIKE}上?了?|迷上了)(?:的是)?(?!.*(?:回答|回复)){TASTE}<things>$", "喜欢{how}{}"),
    Rule("likes", "对<things>(?<!不)(?:很|非常|特别|比较|挺|也|越来越)*(?:感兴趣|有兴趣|着迷)$", "对{}感兴趣"),
    Rule("dislikes", rf"最?(?:不[太再]?(?:怎么)?{LIKE}|讨厌|受不了|吃不惯){TASTE}<things>$", "不喜欢{how}{}"),
    Rule("dislikes", "最?害?怕(?=.{1,3}$)<things>$", "怕{}"),
    Rule("avoids", "(?:从来?)?不(?:太|怎么)?能?(?P<how>[吃喝抽])(?!饭|了|下|完)<things>$", "不{how}{}"),
    Rule("avoids", "(?P<how>[吃喝])不了<things>$", "不{how}{}"),
    Rule("avoids", "戒了?掉?了?<things>$", "戒了{}"),
    Rule("likes", "改(?P<how>[吃喝])(?!素)<things>$", "现在{how}{}"),
    Rule("likes", "是(?:个|一[个名])?<things>的?(?:粉丝|爱好者|(?<![财球昏])迷)$", "喜欢{}"),
    Rule("hobby", "的?(?:业余|兴趣)?(?:爱好|兴趣)(?:是|有|包括)<things>$", "的爱好是{}"),
    Rule(
        "hobby",
        r"(?:每[天周晚个]\w{0,5}?|经常|常常|坚持|周末\w{0,2}?|会(?=[弹拉]))[都会去要]*<pastime>\w{0,5}$",
        "经常{}",
    ),
    Rule("values", "最?(?:看重|重视|在乎)<things>$", "看重{}"),
    Rule(
        "owns", rf"(?:新?买了|有|入手了|开的是|开)(?P<count>{NUMBER}?[辆台套部架把个副块])<possession>", "有{count}{}"
    ),
    Rule("owns", "(?:开的是|的车是|用的是)<possession>", "有{}"),
    Rule("owns", r"(?:把|的)<things>卖掉?$", "卖掉了{}", ends=True),
    Rule("owns", "卖掉?了(?:我的)?<possession>", "卖掉了{}", ends=True),
    Rule("plan", "(?!.*睡)(?:打算|计划|准备|将要?|要|得|会(?=去)|约了)<phrase>", "计划{}", dated=True),
    Rule(
        "plan",
        rf"(?=(?:去|飞|搬|参加|出差|考(?!虑)|面试|体检|结婚|答辩|做手术|回|[和跟带]\w+去)(?!.*[了过])|有\w{{0,8}}{OCCASION}$)<phrase>",
        "{}",
        dated=True,
    ),
    Rule("plan", "(?:打算|计划|准备|要)(?=搬[到去]|结婚|去.*(?:旅[游行]|留学))<phrase>", "计划{}"),
    Rule("goal", "的?(?:目标|梦想|理想|愿望)是<phrase>", "的目标是{}"),
    Rule(
        "goal",
        "(?:(?:以后|将来)?想要?|希望能?|打算|计划|正?在?准备|立志|正?在(?=减肥|攒钱|备考))(?=学|成为|考(?!虑)|去.*留学|减肥|攒钱|备考|存钱|买房"
        "|创业|开一?[家个间]|当一?[名个]|出国|转行|环游|跑.{0,2}马|减[掉到])<phrase>",
        "的目标是{}",
    ),
    Rule("event", r"(?=毕业$|升职$|生了|拿到了|通过了|考上了|获得了|跑完了)<phrase>", "{}"),
    Rule("event", r"(?=(?:[和跟]\w{2,5}?)?(?:去\w*了|参加了|参观了|看了|买了|做了手术))<phrase>", "{}", dated=True),
]

# Most rules cannot fit without one of these characters, which is quicker to see than trying each pattern.
_CUES = {
    "name": "名叫", "age": "岁今", "birthday": "生", "birth_year": "生012", "lives_in": "住居生家搬坐",
    "comes_from": "来家生人长", "speaks": "语文话", "studies_at": "学读上念", "studies": "专学修读",
    "marital_status": "婚单", "partner": "分离", "children": "有", "brother": "哥弟", "sister": "姐妹",
    "allergic_to": "敏", "diet": "素酮碳真麸", "favourite": "最", "style": "回说", "likes": "喜爱迷趣改粉",
    "dislikes": "不讨怕", "avoids": "不戒", "values": "重乎",
}  # fmt: skip
_CUED = [(frozenset(_CUES.get(rule.relation, "")), rule) for rule in RULES]


def rules_for(predicate: str) -> list[Rule]:
    letters = set(predicate)
    return [rule for cues, rule in _CUED if not cues or not letters.isdisjoint(cues)]
