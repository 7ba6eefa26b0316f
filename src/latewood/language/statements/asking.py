"""Which relations a question asks about, and which a request for advice must take into account."""

from latewood.language.relations import Statement
from latewood.language.statements import chinese_words, english_words
from latewood.language.statements.rules import compiled, either

# Each row: the relations, words of which the question must hold one (a quick test), and the pattern.
Table = list[tuple[str, str, str]]

_ASKED: Table = [
    ("name", "name who call", r"\bmy (?:first |full )?name\b|who am i\b|(?:am i called|call me)\W*$"),
    ("age", "old age", r"how old (?:am|is)|(?:\bmy|'s) age\b"),
    ("birth_year", "born", r"(?:when|year) .* born"),
    ("birthday", "birth born", r"(?:when|what).* (?:birthday\W*$|birthday (?:is|again)|date of birth)|when .* born"),
    (
        "lives_in",
        "liv based home mov address",
        r"(?:where|which|what (?:city|town|country)).* (?:live[sd]?|living|based|home|moved?)\b|\b(?:do"
        r"|does) [\w ]{1,20} live in|my address",
    ),
    (
        "comes_from",
        "from grow born hometown national",
        r"where (?:am|is|do|does) .* from\W*$|where .* (?:grow up|born)|hometown|nationality",
    ),
    ("speaks", "speak", r"languages? .* speak|(?:do|can|does) \w+ speak"),
    (
        "job works_at",
        "do job occupation profession",
        r"for (?:work|a living)|what (?:do i|does (?:my )?\w+) do\W*$|what.*(?:\bmy|'s) (?:\w+ )?(?:job"
        r"|occupation|profession)\b",
    ),
    (
        "works_at",
        "work employ",
        r"(?:where|who|(?:which|what) company) (?:do|does|did|am|is|was) .*work(?:ing)?\b(?! out)|employer|\b"
        r"(?:do|does) [\w ]{1,20} work (?:at|for)|where i work",
    ),
    ("job", "work", r"what .* work as"),
    (
        "studies studies_at",
        "stud major school universit college learning",
        r"(?:what|where) (?:do|does|did|am|is) .*(?:study|studying|learning)\b|my major|(?:which|what) "
        r"(?:school|university|college)",
    ),
    (
        "marital_status partner",
        "married single dating engaged friend partner wife husband seeing relationship",
        r"\b(?:am i|is \w+) (?:still )?(?:married|single|dating|engaged|seeing (?:any|some)one|in a relationship)"
        r"|\bdo i (?:still )?have an? (?:(?:boy|girl)friend|partner|wife|husband)",
    ),
    ("children son daughter child", "kids children", r"(?:how many|have(?: any)?|my) (?:kids|children)"),
    ("sister brother", "sibling", "siblings"),
    (
        "pet",
        "pet cat dog pupp kitten rabbit parrot hamster",
        r"\b(?:pet|cat|dog|puppy|kitten|rabbit|parrot|hamster)s?(?:'s?)? (?:names?|called|named)|(?:what|which"
        r"|any|how many|have an?|have|name of my) (?:pet|cat|dog)s?\b",
    ),
    ("hobby likes", "hobb fun time interests", r"hobb(?:y|ies)|for fun|(?:free|spare) time|my interests"),
    ("hobby", "play", r"(?:what|which) (?:\w+ )?(?:do|does) \w+ play"),
    (
        "likes dislikes prefers avoids",
        "like love enjoy prefer hate stand",
        r"\b(?:do|does) (?:i|my \w+|(?!you|it)\w+) (?:still |not |really )?(?:like|love|enjoy|prefer|hate"
        r"|dislike)\b|can't i stand|don't i like",
    ),
    ("favourite", "favo", r"(?:\bmy|'s|\bhis|\bher) favou?rite"),
    ("allergic_to", "allerg", r"\b(?:am i|i'm|i am|is [\w ]{1,20}) allergic|(?:my|any|what|'s) (?:\w+ )?allerg"),
    (
        "diet avoids allergic_to",
        "diet veg eat drink",
        r"my diet|dietary|\b(?:am i|is \w+) (?:still )?(?:a )?veg|(?:can't|don't|do) i (?:not )?(?:eat|drink)",
    ),
    ("condition", "health medical condition", r"(?:health|medical) (?:condition|problem|issue)|what conditions"),
    ("trait", "like personality person", r"what am i like|my personality|kind of person"),
    ("values", "value matters important", r"my values|do i value|(?:matters|important) to me"),
    (
        "owns",
        "own drive car bike",
        r"\bdo i (?:still )?(?:own|drive)|(?:car|bike) do i|do i (?:still )?have a (?:car|bike)",
    ),
    ("goal", "goal dream training saving", r"my (?:\w+ )?(?:goals?|dreams?)\b|am i (?:training|saving) for"),
    ("plan", "plan coming", r"my plans|i (?:have )?plann(?:ed|ing)|any plans|coming up"),
    ("name", "名 叫 谁 姓 称呼", "我[叫姓](?:什么|啥)|我的?(?:名字|姓名|[全小]名|英文名)|我是谁|怎么称呼我"),
    ("age", "多大 岁 年龄", "多大(?:了|年纪|岁数)|[我年]多大|几岁|多少岁|年龄"),
    ("birth_year", "年", "[哪几]一?年(?:出?生|的\\W*$)"),
    ("birthday", "生日 出生", "生日[是在哪几]|的生日|(?:时候|哪天|几号)(?:过?生日|出生)"),
    ("lives_in", "住 搬 家在 城市", "住在?(?:哪|什么|啥)|我(?:现在)?在哪个城市|搬[到去]了?哪|家在哪|住址|住在.*吗"),
    ("comes_from", "人 老家 家乡 来自 长大", "哪[里儿]?的?人|哪.{0,3}长大|老家|家乡|来自哪"),
    ("speaks", "语", "会[说讲].*语"),
    (
        "job works_at",
        "工作 职业 上班 公司 单位 做什么的 干什么的 啥的 哪行",
        "(?:什么|啥)工作|工作是|职业|[做干](?:什么|啥|哪行)的|在哪.*(?:工作|上班)|哪[家个](?:公司|单位)",
    ),
    ("studies studies_at", "学 专业 读", "(?:什么|啥)专业|专业是|哪.*(?:上学|读书|大学|学校)|(?:在学|学的是?)[什啥]"),
    (
        "marital_status partner",
        "婚 单身 对象 朋友 老公 老婆 恋爱 感情 分手",
        "(?:结婚|离婚|分手)了[吗没]|单身[吗么]|是不是单身|(?:感情|婚姻)状[况态]"
        "|(?:有没有|[有谈]了?(?=.{2,3}[吗么没]))(?:对象|[男女]朋友|老公|老婆|恋爱)",
    ),
    ("children son daughter child", "孩 娃", "(?:几个|有)(?:孩子|小孩|娃)"),
    ("pet", "猫 狗 宠物 养", "(?:猫|狗|宠物).{0,2}(?:叫|名字)|养了?(?:什么|几|的)|养.*吗"),
    ("hobby likes", "爱好 兴趣", "爱好|兴趣是"),
    ("likes dislikes prefers avoids", "喜欢 爱 讨厌", "(?<!你)(?:喜欢|爱|讨厌).*(?:什么|啥|哪|吗)"),
    ("favourite", "最", "最(?:喜欢|爱)"),
    ("allergic_to", "过敏", "(?:什么|啥|哪些).{0,3}过敏|过敏(?:吗|史|源|原)"),
    (
        "diet avoids allergic_to",
        "忌口 吃 饮食",
        "忌口|不能?[吃喝](?:什么|啥)|(?:什么|啥|哪些).{0,2}不能?吃|吃素吗|饮食习惯",
    ),
    ("condition", "病 健康 身体", "(?:什么|啥|哪些)毛?病|(?:健康|身体)(?:问题|状况)"),
    ("trait", "性格 样的人", "性格|样的人"),
    ("owns", "车 手机 电脑 相机", "我.{0,5}(?:什么|啥)(?:车|手机|电脑|相机)|什么车|有车吗"),
    ("goal", "目标 梦想", "的(?:目标|梦想)"),
    ("plan", "计划 打算 安排", "(?:什么|啥|哪些)(?:计划|打算|安排)|的(?:计划|安排)|有安排[吗没]|打算.*(?:什么|啥|哪)"),
]

_ADVICE = (
    r"\b(?:should|shall|recommend\w*|suggest\w*|ideas?|advice|tips?|help me|(?:can|could) (?:i|we)|how (?:do i"
    r"|to)|what to|"
    r"where to|give me|find me|plan (?:an?|my)|good|best|recipes?|looking for|(?:what's|what is) for|thinking "
    r"(?:of|about)|hungry)\b"
    "|推荐|建议|什么好|应该|该|怎么|帮我|适合|可以|能不能|[吃喝做干玩]点?(?:什么|啥)|去哪|菜谱|食谱|想养|好吃|好玩"
    "|能[吃喝用].{1,10}[吗么]"
)
_DRUG = (
    r"cillin|mycin|antibiotic|aspirin|ibuprofen|paracetamol|codeine|\bsulfa|nsaid|ana?esthe"
    "|霉素|头孢|西林|磺胺|沙星|阿司匹林|布洛芬|抗生素|(?<![山芍])药"
)
_UNWELL = r"\b(?:sick|ill|fever|flu|cold|cough|pain|hurts?|\w*ache|infection|pills?)\b|感冒|发烧|咳|[疼痛炎病]|不舒服"
_UNMOVED_BY_FOOD = r"sighted|blind|dyslexi|\bback\b|knee|近视|散光|色[盲弱]|恐高|晕车|腰|膝|颈椎"
_FOOD = "allergic_to diet avoids condition"
_CONSTRAINTS = [
    (
        _FOOD,
        "cook cooking eat dinner lunch breakfast brunch supper meals? recipes? restaurants? snacks? food dish"
        "(?:es)? bake baking desserts? cake takeaway takeout menu drinks? hungry groceries picnic",
        "吃 喝 菜 饭 餐 食 外卖 甜点 蛋糕 夜宵",
    ),
    (
        "condition allergic_to",
        "exercises? workouts? gym training fitness medicines? medications? painkillers? antibiotics? "
        "supplements? headache",
        "运动 锻炼 健身 药 减肥 头疼",
    ),
    ("allergic_to pet", "pets? cat dog kitten puppy", "宠物 猫 狗"),
    (
        "lives_in hobby",
        "weekend nearby near_me around_here things_to_do day_trip day_off saturday sunday",
        "周末 附近 周边 好玩 哪玩 假期",
    ),
    ("job works_at goal", "career jobs? promotion raise resume cv salary", "职业 工作 跳槽 简历 升职 转行"),
    ("likes dislikes hobby", "books? films? movies? watch read music podcasts? hobby", "书 电影 音乐 电视剧"),
]
_TOPICS = [(names.split(), rf"\b{either(english)}\b|{either(chinese)}") for names, english, chinese in _CONSTRAINTS]
_CUES = [(names.split(), cue, pattern) for names, cues, pattern in _ASKED for cue in cues.split()]
_ENGLISH_CUES = [row for row in _CUES if row[1].isascii()]
_KIN = rf"\bmy (?:{english_words.KIN_KIND} )?({english_words.KIN_WORD})s?\b|我们?[的家]?({chinese_words.RELATIVE})"
_WHO = r"\b(?:who|name|names|called|do i have)\b|叫什么|叫啥|名字|是谁"
_LONGEST = 300  # A direct question is short, and a long message ends with what it asks.


def asked_relations(question: str) -> list[str]:
    """The relations that a question asks for directly."""
    question = _plain(question)
    cues = _ENGLISH_CUES if question.isascii() else _CUES
    found = [
        name for names, cue, pattern in cues if cue in question and compiled(pattern).search(question) for name in names
    ]
    if compiled(_WHO).search(question):
        found += asked_kin(question)
    return list(dict.fromkeys(found))


def asked_kin(question: str) -> list[str]:
    """The relations to the speaker of the people that a question mentions without a name."""
    found = compiled(_KIN).findall(_plain(question))
    kin = (english_words.KIN.get(english) or chinese_words.KIN.get(chinese) for english, chinese in found)
    return list(dict.fromkeys(name for name in kin if name))


def constraints_for(question: str) -> list[str]:
    """The relations that advice on this topic must respect, though the request does not mention them."""
    question = _plain(question)
    if not compiled(_ADVICE).search(question):
        return []
    return list(dict.fromkeys(name for names, topic in _TOPICS if compiled(topic).search(question) for name in names))


def bears_on(question: str, constraint: Statement) -> bool:
    """A meal need not respect an allergy to penicillin. What is in doubt bears on it, since to omit it may do harm."""
    question = _plain(question)
    topics = [names for names, topic in _TOPICS if constraint.relation in names and compiled(topic).search(question)]
    if topics != [_FOOD.split()] or compiled(f"{_DRUG}|{_UNWELL}").search(question):
        return True
    beside = {"allergic_to": _DRUG, "condition": _UNMOVED_BY_FOOD}.get(constraint.relation)
    # One value may list several things, of which only the first is a drug.
    return not beside or not all(compiled(beside).search(one) for one in compiled(",| and |、").split(constraint.value))


def _plain(question: str) -> str:
    return question[-_LONGEST:].lower().replace("’", "'")
