"""Chinese rules for who someone is: name, age, home, family, pets and health."""

from latewood.language.rules import Rule
from latewood.language.zh.claims.words import ANIMAL, JOB, NAME_LETTER, NUMBER, PROVINCE, WORKPLACE

_YEAR = r"(?:\d{2,4}年)?"
_MANY = rf"(?P<count>(?:{NUMBER}|好?几)?[只条个缸窝对]|[俩仨])"
_KEEP = "(?:家里?)?[还也]?[新刚]?(?:养|领养|收养|有|买|捡|抱|接|添)(?:回来?)?[了着的]?"
_CALLED = "的?(?:名字|小名)?(?:[名取起]{0,2}叫做?|(?<=名字)是)"
_OUR = "(?:养的|[的家]里?的?)(?:那[只条])?"
_NICKNAME = rf"(?=[小阿]\w|(?P<twice>\w)(?P=twice)|\w[包圆豆球糕宝财米茶糖丁丸团福]|[a-z]){NAME_LETTER}{{2}}"
_NEAR = r"(?:的\w+|这边|那边|附近|这儿|一带)?"
_CHILD = "孩子|小孩|儿子|女儿|闺女|娃|男孩|女孩|宝宝"
_SIBLINGS = (("brother", "哥哥?|弟弟?"), ("sister", "姐姐?|妹妹?"), ("son", "儿子"), ("daughter", "女儿|闺女"))
# 潍坊人 names a home town, and these do not.
_KIND_OF_PERSON = (
    "(?:[好坏男女老新懒穷富敌客病商诗艺本地年通常来间事生明实体法乐器计告益护保险姻a-z]|年轻|外[国星行]|[一家]家|自己)"
)
_DEGREE = "(?:严重|轻微|有点|有些|特别|容易|一直|都|会|就|也|还|很)*"

IDENTITY = [
    Rule("name", "的?(?P<kind>小名|英文名|昵称|外号|网名)字?(?:叫做?|是)?<name>", "的{kind}是{}"),
    Rule("name", "(?:的?(?:[全真大本]名|中文名字?|名字|姓名)(?:叫做?|是)?|名?叫做?(?!我))<name>", "叫{}"),
    Rule("name", r"(?:管我叫|(?:叫|喊|称呼)我[为作做]?) ?<name>", "平时被叫作{}"),
    Rule("name", r"(?:免贵)?姓(?=\w$|欧阳$)<name>", "姓{}"),
    Rule(
        "age",
        r"(?:今年|都|已经?|[刚正]好|刚|才|也|[年过]?满|过完?|的?年[龄纪]是?|是|一?[个名位])*<number>周?岁"
        r"(?:半|多|整|生日|的\w+)?$",
        "{}岁",
    ),
    Rule("age", r"(?:今年|都|已经|[刚正]好|刚|才|满|年龄是?)+(?=[1-9]\d|.?十)<number>$", "{}岁"),
    Rule("age", "(?:今年)?(?:马上|快)[就要满]*(?=..)<number>岁?$", "快{}岁了"),
    Rule("age", "<number>(?:多岁|来岁|岁?出头)$", "{}多岁"),
    Rule("age", rf"(?:才|刚|满|快)*(?={NUMBER}个多?月大?$)<place>(?<=月)大?$", "{}大"),
    Rule(
        "birthday",
        rf"(?:的?(?:[农阴阳公]历)?(?:生日|出生日期)就?[是在]?(?:每年的?)?|出?生[于在]){_YEAR}<day>",
        "的生日是{}",
    ),
    Rule("birthday", rf"是?(?:每年的?)?{_YEAR}<day>(?:那天)?(?:出?生|[过的]生日)", "的生日是{}"),
    Rule("birth_year", r"是?(?:出?生[于在])<year>", "出生于{}年"),
    Rule("birth_year", r"是?<year>年(?:\w{1,3}月\w{0,4}?)?(?:出?生[的人]?|的)$", "出生于{}年"),
    Rule(
        "lives_in",
        r"(?:的?家?(?:现在|目前)?[就是租]?住(?![院了得着校宿])(?:在|的是)?|[现定]居[在于]?|居住[在于]|坐标"
        rf"|常[住驻]在?|留在(?={PROVINCE})|base在?|生活在"
        rf"|的?家就?安?在|(?:的|家的?)(?:住址|地址)[是在]|(?:所在|住)的(?:城市|地方)[是在])<place>{_NEAR}$",
        "住在{}",
    ),
    Rule("lives_in", r"(?:从\w{2,8}?)?(?:搬家?[到来去回]|移[居民]到?)了?<place>(?:住|生活|定居|来|去)?$", "住在{}"),
    Rule(
        "lives_in",
        rf"[在来]<place>{_NEAR}(?:生活|定居|居住|[租买]了?房子?住?|住|安了?家|落户)(?:和?工作|的|下来)?$",
        "住在{}",
    ),
    Rule("lives_in", "人在<province>$", "住在{}"),
    Rule("lives_in", "(?:不住在?|搬离了?|(?:以前|曾经|之前)住在)<place>$", "不再住在{}", ends=True),
    Rule(
        "comes_from",
        "(?:来自于?|的?(?:老家|家乡|故乡|籍贯|祖籍)(?:是在|[是在])|出?生[在于](?!\\d))<place>(?:那边)?的?$",
        "来自{}",
    ),
    Rule(
        "comes_from",
        rf"(?:的?(?:老家|家乡|籍贯|祖籍)|家?是(?!\w*{WORKPLACE}))<province>(?:那边)?的?(?<![人生师员])$",
        "来自{}",
    ),
    Rule("comes_from", "是?一?个?(?:土生土长的?|地道的?|老)?<province>(?:本地)?(?:人|土著|姑娘|妹子|小伙)$", "是{}人"),
    Rule(
        "comes_from",
        rf"是(?:一?个?(?:土生土长|地道)的?)?(?!\w*(?:[个的种类]|{_KIND_OF_PERSON}人|{JOB}$))(?=\w{{2,5}}人$)<place>人$",
        "是{}人",
    ),
    Rule("comes_from", "是?在<place>(?:出生|长大|土生土长)的?$", "在{}长大"),
    Rule("comes_from", "是?从?<province>(?:长大|过?来)的$", "来自{}"),
    Rule("speaks", "(?:会[说讲]?|能[说讲]|的?母语是|精通)(?:一点|流利的)?<languages>", "会说{}"),
    Rule(
        "trait",
        r"(?:是一?个|的?性格|这个?人|是)?(?:比较|很|有点|非常|特别|挺|偏)*<trait>(?:的人|的)?$",
        "的性格特点是{}",
    ),
]

HOUSEHOLD = [
    Rule("marital_status", r"(?:是|已|[和跟]\w{2,4})?<status>(?:状态|人士|狗|带娃|[有未]\w{1,2})?$", "的婚姻状况是{}"),
    Rule("marital_status", "没有?(?:结婚|成家)$", "的婚姻状况是{}", value="未婚"),
    Rule("partner", r"(?:[和跟]\w{1,5})?(?:分手|离婚)$", "和伴侣分开了", ends=True),
    Rule("children", rf"(?:家里?)?[有是]?<number>个?(?P<who>{_CHILD})(?:的(?:妈妈?|爸爸?|母亲|父亲))?$", "有{}个{who}"),
    Rule("children", "(?:家里?)?有(?=一儿一女|一[对双]|[双龙].胎)<things>(?<=[女胎子儿])$", "有{}"),
    *(
        Rule(
            name,
            rf"(?:家里?|[上下]面)?还?有(?:.个\w\w和?)?(?P<count>{NUMBER}?个)(?=(?:\w{{1,5}}的|亲|双胞胎)?(?:{kin})$)"
            r"<things>$",
            "有{count}{}",
        )
        for name, kin in _SIBLINGS
    ),
    Rule("pet", rf"{_KEEP}{_MANY}?(?P<pet>\w{{0,6}}?{ANIMAL}){_CALLED}<pet>", "养了一只{pet}，叫{}"),
    Rule("pet", rf"{_KEEP}{_MANY}名?叫做?<place>的(?P<pet>\w{{0,4}}{ANIMAL})$", "养了一只{pet}，叫{}"),
    Rule("pet", rf"{_OUR}(?P<pet>\w{{0,3}}?{ANIMAL}){_CALLED}<pet>", "养了一只{pet}，叫{}"),
    Rule(
        "pet",
        r"(?:家里?)?[还也新刚]?(?:[领收]?养[了着的]?是?"
        rf"|(?:有|[捡买抱接添来多](?:回来?了?|了))(?=.?[只条缸])){_MANY}?<animal>$",
        "养了{count}{}",
    ),
    Rule("pet", r"(?:家里?)?养[了着](?P<count>.?[只条缸])<place>$", "养了{count}{}"),
    Rule("pet", r"(?:家里?)?(?:没有?|不再?)养过?<animal>$", "没有养{}", ends=True),
    Rule("pet", r"家里?有(?=.$)<animal>$", "养了{}"),
    Rule("pet", rf"{_OUR}\w{{0,2}}?{ANIMAL}<place>(?:去世|死|走)$", "的宠物{}去世了", ends=True),
    Rule("pet", rf"{_OUR}(?=\w{{0,2}}{ANIMAL}(?:去世|死)$)<things>(?:去世|死)$", "的{}去世了", ends=True),
    Rule(
        "pet",
        rf"(?!.*(?:去世|[死走丢]$|送人)){_OUR}(?P<pet>\w?{ANIMAL})(?={_NICKNAME}(?!{NAME_LETTER}))<nickname>",
        "养了一只{pet}，叫{}",
    ),
    Rule(
        "pet",
        rf"(?!.*(?:去世|[死走丢]$|送人)){_OUR}(?=[小老大橘黑白蓝]?{ANIMAL})<animal>(?![粮砂眼肉缸窝咪狗子店])",
        "养了{}",
    ),
]

HEALTH = [
    Rule(
        "allergic_to",
        r"(?:是|有点?|查出来?)?(?:对|一?(?:吃|喝|碰|用|打|接触)了?)?"
        rf"(?!皮肤|有点|严重|容易|对|\w*[治防抗怕像]|[脸身眼鼻又])<things>(?<![不没]){_DEGREE}过敏"
        r"(?:体质|史|的|[很挺特]\w*)?$",
        "对{}过敏",
    ),
    Rule("allergic_to", r"一?(?:吃|喝|碰)了?<things>[就会]+(?:浑身|全身)?(?:起|长)(?:疹子|红疹|荨麻疹)$", "对{}过敏"),
    Rule("allergic_to", "的?过敏[原源][是有]<things>$", "对{}过敏"),
    Rule("allergic_to", "对<things>不再?过敏$", "对{}不过敏", ends=True),
    Rule(
        "diet",
        "(?:是|开始|改|坚持|在|只(?=吃))*(?:一?[个名]|吃(?=.素|素食))?<diet>(?:主义者|主义|者|饮食|的)?$",
        "的饮食习惯是{}",
    ),
    Rule("diet", "不再?是?<diet>(?:主义者|者)?$", "不再{}", ends=True),
    Rule(
        "diet", "(?:是|开始|改|坚持|正?在|只?吃|尝试|执行|进行|实行|做|要)*<regimen>(?:饮食|食品|餐|的)?$", "坚持{}饮食"
    ),
    Rule("diet", "不再?吃?<regimen>(?:饮食)?$", "不再坚持{}饮食", ends=True),
    Rule("condition", r"有?(?=\w{0,3}(?:失眠|晕车|恐高)$)<illness>", "有{}的问题"),
    Rule(
        "condition",
        "(?:患有|患了?|有点?|得了|是一?[个名]?|被?(?:确诊|诊断)[了为出]?|(?:体检|检)?查出来?了?有?|的)?<illness>",
        "有{}",
    ),
    Rule(
        "condition",
        r"(?=(?:血[压糖脂]|尿酸|胆固醇)(?:一直|有点|比较|偏|很)*[高低]$"
        r"|(?:肠?胃|腰|膝盖|心脏|颈椎)(?:一直)?(?:不太?好|有伤)$)<phrase>",
        "{}",
    ),
    Rule("condition", rf"怀孕?(?:{NUMBER}个?多?[月周]|二胎)?$", "{}了", value="怀孕"),
]
