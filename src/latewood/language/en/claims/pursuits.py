"""The English rules for tastes, hobbies, possessions, plans and events, filed as in rules.py."""

from latewood.language.en.claims.values import MODIFIERS, STOP
from latewood.language.en.claims.words import BE, JOB, LIKE, OCCASION
from latewood.language.rules import Rule, either

HABIT = (
    r"(?=.* (?:every|each|most|a lot|twice|once a|\w+ times a|daily|regularly|on \w+days|(?:on|at) "
    r"(?:the )?weekends)\b)"
)
ARRANGED = either("""
    going flying moving travell?ing heading visiting starting running meeting seeing having getting taking hosting
    leaving attending presenting driving coming planning giving throwing playing performing competing launching
    graduating joining sitting doing_(?:an?|my|the) putting_together celebrating adopting defending submitting
    interviewing retiring camping picking_up spending staying speaking
""")
BOOKED = r"(?:have|have got|got|booked|have booked|signed up for)"
# Verbs with which someone says what they want from this conversation, not from life.
CHAT = (
    r"(?!(?:know|ask|understand|see|hear|make sure|ensure|check|say|tell|talk|discuss|thank|share|use|add|try"
    r"|keep|be sure"
    r"|do|go with|let|think|look|need|have|give|show|find out|figure|confirm|get (?:back|started)|be$)\b)"
)
AIM = (
    r"(?=(?:learn|become|lose|save|quit|retire|run an?|buy an?|open|start (?:an?|my own)|travel|move to|visit"
    r"|finish my|go back to|switch careers|launch|own an?|build an?"
    r"|pay off|write a"
    r"|get (?:fit|in shape|better at|a job|into)|read more|eat |cut down|study|publish|climb|adopt|stop smoking"
    rf"|be (?:an? {JOB}|debt|fluent)|get (?:my|promoted|out of debt|stronger|healthier)|gain|drop \d|read \d"
    rf"|hike the|break into"
    r"|switch (?:to a career|into)|change careers|transition (?:in)?to|find a (?:new )?job|spend more time|drink "
    r"(?:less|more)"
    r"|sleep (?:more|better)|exercise|stop \w+ing|pass (?:my|the)|start \w+ing|go (?:vegan|freelance)|improve my"
    r"|cut back|complete an?|master|live (?:in|abroad)|work abroad)\b)"
)

GROUPS: dict[str, list[Rule]] = {
    "like love enjoy adore am have hate dislike detest loathe despise can do never prefer avoid value care would "
    "drink switched got started": [
        Rule(
            "style", r"(?:prefer|like|want) (?=.*\b(?:answers|replies|responses|explanations)\b)<manner>", "prefers {}"
        ),
        Rule(
            "likes",
            rf"(?P<how>{LIKE})(?! .*\b(?:answers|replies|responses|explanations)\b) (?!to )<things>",
            "{how}s {}",
        ),
        Rule("likes", rf"(?P<how>like|love) to {CHAT}<activity>", "{how}s to {}"),
        Rule("likes", r"have (?:loved|liked|enjoyed) <things>", "likes {}"),
        Rule(
            "likes",
            rf"{BE} (?:(?:big )?into|big on|obsessed with|passionate about|fond of|keen on|crazy about|(?:fascinated"
            rf"|intrigued) (?:by|with)|an? "
            r"(?:[\w-]+ )?(?:fan|lover) of) <things>",
            "likes {}",
        ),
        Rule(
            "likes",
            r"am (?:such )?an? (?:(?:pretty|really|very|big|huge|massive|lifelong|total|die-?hard|avid|dedicated"
            r"|loyal|true|bit of an?) )*+"
            r"<noun> (?:fan|lover|nerd|supporter|geek|junkie|fanatic|addict|enthusiast"
            r"|buff|drinker)\b(?! of)",
            "likes {}",
        ),
        Rule(
            "dislikes",
            r"(?:hate|dislike|detest|loathe|despise|can not (?:stand|bear)|have (?:hated|never liked)"
            r"|never liked) <things>",
            "dislikes {}",
        ),
        Rule(
            "dislikes",
            rf"(?:do not (?:{LIKE}|care for)|am not (?:a (?:\w+ )?fan of|into|keen on|fond of))"
            r" <things>",
            "dislikes {}",
        ),
        Rule("dislikes", r"am (?:afraid|scared|terrified) of <things>", "is afraid of {}"),
        Rule(
            "prefers",
            r"prefer (?!.*\b(?:answers|replies|responses|explanations)\b)<preferred>(?P<other> (?:to|over"
            r"|rather than) [\w -]{1,30}$)?",
            "prefers {}{other}",
        ),
        Rule(
            "avoids",
            r"(?:do not|never|can not) (?P<how>eat|drink) (?!.*\b(?:much|often|enough|before|after)\b)<things>",
            "does not {how} {}",
        ),
        Rule("avoids", rf"(?:do not|never) drink{STOP}", "does not drink {}", value="alcohol"),
        Rule("avoids", rf"(?:do not|never) smoke{STOP}", "avoids {}", value="smoking"),
        Rule("avoids", r"(?:avoid|am avoiding|can not have) <food>", "avoids {}"),
        Rule("likes", r"(?:drink|am drinking) (?=.* (?:these days|nowadays|now|every \w+)$)<drink>", "drinks {}"),
        Rule("likes", r"(?:have )?switched (?:from [\w ]{1,20} )?to <drink>", "drinks {}"),
        Rule(
            "likes",
            r"(?:am hooked on|am addicted to|can not get enough of|have (?:gotten|got) into|got into) (?!an? "
            r"|trouble|debt)<things>",
            "likes {}",
        ),
        Rule(
            "likes",
            r"(?:have (?:grown|come) to (?:love|like)|started (?:to like|liking|enjoying)) <things>",
            "likes {}",
        ),
        Rule("prefers", r"would rather (?:have )?<noun> than \w+", "prefers {}"),
        Rule("values", r"(?:value|care (?:a lot |deeply )?about) <things>", "values {}"),
    ],
    "play do go practise practice took started have am got collect "
    "run swim cycle jog hike meditate paint knit bake lift climb crochet sew surf ski row draw garden volunteer": [
        Rule("hobby", r"(?:play|have been playing|started playing) (?P<a>the )?<pastime>", "plays {a}{}"),
        Rule(
            "hobby",
            r"(?:do|go|practi[sc]e|started|have been(?: doing| practi[sc]ing)?|(?:took|have taken) up|(?:got|am getting"
            r"|have gotten) into) <pastime>",
            "has {} as a hobby",
        ),
        Rule("hobby", r"(?:took|have taken) up <things>", "has taken up {}"),
        Rule(
            "hobby",
            rf"play (?:{HABIT}|(?=(?:the )?\w+ (?:in an?|competitively)))(?!with|it|around|dumb|dead|nice|safe"
            rf"|along)(?P<a>the )?<role>",
            "plays {a}{}",
        ),
        Rule("hobby", r"am wont to <phrase>", "likes to {}"),
        Rule("hobby", r"collect <things>", "collects {}"),
        Rule("hobby", r"am an? (?P<how>avid|keen|amateur) <role>", "is a keen {}"),
        Rule("hobby", rf"{HABIT}<habit>", "tends to {}"),
        Rule("hobby", r"volunteer at <phrase>", "volunteers at {}"),
    ],
    "have own bought got drive ride purchased picked use": [
        Rule(
            "owns",
            r"(?:have got|(?:have )?(?:bought|purchased)|have|own|got|picked up)(?: myself)? "
            r"(?P<a>an?|my first) <possession>",
            "has a {}",
        ),
        Rule("owns", r"(?:(?:have )?bought|own) (?P<a>an?) <model>", "has {a} {}"),
        Rule("owns", r"use (?P<a>an?) <possession>", "uses {a} {}"),
        Rule("owns", r"(?P<how>own|drive|ride) (?P<a>an?) (?!hard|lot|bit|bus|train)<role>", "{how}s {a} {}"),
    ],
    "am will have plan intend start fly leave move booked need want hope would dream aim turn got "
    "signed graduate bought": [
        Rule(
            "plan",
            rf"(?:will|am going to(?! (?:the|an?|my|(?-i:[A-Z])))|am planning to|plan to|intend to) {CHAT}<phrase>",
            "plans to {}",
            dated=True,
        ),
        Rule(
            "plan",
            rf"am (?={ARRANGED} (?!to (?:feel|be|think)))<phrase>",
            "is {}",
            dated=True,
        ),
        Rule(
            "plan",
            rf"(?:{BOOKED}|bought) (?=(?:tickets|flights|a table) (?:for|to|at) )<phrase>",
            "has {}",
            dated=True,
        ),
        Rule("plan", r"am off to (?!an? .*start)<phrase>", "is going to {}", dated=True),
        Rule("plan", rf"{BOOKED} my <occasion>", "has their {}", dated=True),
        Rule("plan", rf"{BOOKED} (?P<a>(?:an?|the) )?<occasion>", "has {a}{}", dated=True),
        Rule(
            "plan",
            r"(?=(?:start|fly|leave|move) (?:an?|my|at|to|for|out|into|house)\b|graduate)<phrase>",
            "will {}",
            dated=True,
        ),
        Rule("plan", r"am (?=(?:moving|relocating) to (?-i:[A-Z])|getting married|planning a trip)<phrase>", "is {}"),
        Rule(
            "goal",
            r"(?:want|hope|plan|aim|intend|would (?:like|love)(?= to (?:learn|become|retire|live|own|open|lose"
            r"|get into|start my own)|.* (?:someday|one day)\b)"
            r"|am (?:trying|hoping|planning|aiming|determined)"
            rf"|have wanted) to {AIM}<phrase>",
            "wants to {}",
        ),
        Rule(
            "goal",
            r"am (?P<how>training for|saving (?:up )?(?:for|to)|studying for|preparing for(?= (?:the|an?"
            r"|my) )) <phrase>",
            "is {how} {}",
        ),
        Rule("age", r"(?:turn|am turning|will (?:be|turn)) <age>" + STOP, "turns {}"),
        Rule(
            "plan",
            r"(?:have|need) to (?=(?:fly|move|present|submit|give an?|see the|renew|travel) )<phrase>",
            "has to {}",
            dated=True,
        ),
        Rule(
            "goal",
            r"am working on (?=(?:paying|saving|losing|quitting|becoming|getting (?:fit|my)|improving my) )<phrase>",
            "is working on {}",
        ),
        Rule("goal", r"am aiming for <phrase>", "is working towards {}"),
        Rule("goal", r"dream of <phrase>", "dreams of {}"),
    ],
    "got have had graduated won passed ran finished completed published broke gave went visited "
    "attended climbed travelled traveled joined started launched opened bought took saw signed celebrated": [
        Rule(
            "event",
            r"(?:have (?=\w+ed\b))?(?=graduated|passed away|got (?:promoted|a promotion|accepted|my (?:degree"
            r"|licen[cs]e))"
            r"|won (?:an?|the|first)|passed (?:my|the) |(?:ran|finished|completed) (?:an?|my|the) [\w -]*"
            r"(?:marathon|triathlon|\d+k|degree|phd|thesis)|published|gave birth|had (?:a baby|surgery"
            r"|our first)|broke my (?:leg|arm|wrist|ankle|foot)|(?:launched|opened|started) my own)<phrase>",
            "{}",
        ),
        Rule(
            "event",
            r"(?=(?:went (?:to|on|\w+ing)|visited|attended|climbed|travell?ed|joined|started an?|launched"
            rf"|opened|bought|took an?(?! lot| few| bunch| couple)|saw|signed up|celebrated"
            rf"|had (?:an?|my) {MODIFIERS}{OCCASION})\b(?! "
            r"(?:bed|sleep|work)))<phrase>",
            "{}",
            dated=True,
        ),
    ],
}
