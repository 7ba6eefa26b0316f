"""Reading a speaker's mood from one message. Every sample is model-written."""

import numpy as np
import pytest

from latewood.extraction.rules.mood import MoodReader
from latewood.language.feelings import FEELINGS
from latewood.models.embedder import LocalEmbedder
from latewood.models.vectorizer import Vectorizer


def samples(block):
    return [text for line in block.strip().splitlines() for text in line.split("|")]


GOOD = samples("""
got the job!!|Couldn't be happier.|I'm not worried any more.|Best day I've had in months.|I'm over the moon right now
Feeling pretty good today.|I passed my driving test!|Honestly I've never felt better.|I'm buzzing after that gig.
Woke up full of energy.|Things are finally looking up.|I was nervous, but it went really well.|We're engaged!!!
My anxiety is completely gone.|I don't feel lonely these days.|I'm in such a good mood.|Not bad at all today, actually.
I can't wait for Saturday!|Phew, the scan came back clear.|I've been grinning since breakfast.|I feel like myself again.
My boss praised me in front of everyone.|I'm really pleased with how it turned out.|I feel hopeful about next year.
Today was amazing.|I'm no longer angry with him.|So content, just me and a book by the fire.|I'm on cloud nine.
Nailed the presentation!|That call with Mum made my day.|I'm not stressed at all this week.|I can finally breathe again.
Just got promoted and I'm walking on air.|I feel confident and ready.|What a relief, it's finally over.|I love my life.
My daughter took her first steps and I'm so proud.|I had a blast last night.|I'm glad I went, it cheered me up.
I haven't felt this alive in years.|I don't feel down any more.|Really looking forward to the holiday!|I'm doing great.
I cried tears of joy.|Nothing can bring me down today.|I'm so happy to be home.|I can't complain, life is good.
不再焦虑了|今天心情特别好|我拿到offer了！|终于考过了，太不容易了！|我一点都不紧张|开心得不得了|今天被老板表扬了
心里的大石头总算放下了|最近状态很好，干什么都有劲|我从来没这么幸福过|之前很难过，现在好多了|涨工资啦，哈哈哈
好期待明天的旅行|感觉整个人都轻松了|我已经不生气了|今天真是美好的一天|乐得我合不拢嘴|睡了个好觉，神清气爽
我对未来充满信心|收到礼物，心里暖洋洋的|压力小多了|论文终于通过了！|今天玩得太尽兴了|我现在没那么难过了|爽！赢了比赛
日子越过越有盼头|心情还不错|我激动得睡不着|看到女儿得奖，我特别欣慰|一点也不觉得孤单|晒着太阳喝着茶，真惬意
她答应我的求婚了！|我对现在的生活很满意|烦恼都没了|高兴得不行|今天运气爆棚|总算熬出头了|我没什么好担心的了
""")
BAD = samples("""
I cried all night|I'm not happy at all|Awful day.|I feel like a failure.|I've been really down lately.|I feel empty.
Everything is falling apart.|I can't take this any more.|My dog died this morning.
I got laid off today.|Ugh, worst week.
I don't feel good about any of this.|I'm at the end of my rope.|Nobody ever calls me.|My stomach is in knots.
I'm so stressed, what should I do?|Why am I so sad all the time?|I'm not okay.|I can't stop worrying about money.
She dumped me.|I'm not excited about anything these days.|I could scream.|I'm running on fumes.|I miss him so much.
I was happy this morning but now I feel terrible.|I'm sick of being ignored.|I failed the exam again.|I'm gutted.
I haven't felt calm in weeks.|My boss yelled at me in front of the team.|I don't enjoy anything any more.|Feeling blue.
I can barely get out of bed.|I had a panic attack on the train.|I'm so embarrassed I want to disappear.|I hate my life.
Not feeling great today.|My sister makes me so angry.|I'm dreading Monday.|I've never been so scared.|I feel so guilty.
Today was not a good day.|I'm worried about my mum.|I can't relax.|It all feels pointless.|I wish I could be happy.
一点也不开心|今天被老板骂了一顿|我哭了一整晚|心情不太好|最近压力好大|我高兴不起来|烦死了|感觉自己一无是处|心里空落落的
又失眠了，脑子停不下来|我被裁员了|男朋友跟我分手了|真的快扛不住了|没有人理解我|气得我浑身发抖|我emo了|心里堵得慌
考砸了，不想说话|奶奶走了，我好想她|什么都不想干|今天倒霉透了|我怎么也放松不下来|好久没有开心过了|心累|我好想家
本来挺高兴的，但是现在很失落|一想到明天就发愁|我对自己很不满意|真是丢死人了|日子过得没什么盼头|我并不快乐|整个人都不好了
同事把我气坏了|面试又挂了，唉|心里很不踏实|忙得焦头烂额|我很焦虑，怎么办？|今天状态很差|我后悔死了|感觉活着好没劲
""")
NEUTRAL = samples("""
Great, thanks!|I love olives|My sister is really sad.|Priya is stressed about her exams.|If I failed I would be so sad.
Write a sad poem about rain.|How do I stop feeling anxious?|What makes people happy?|happy = True|Happy birthday!
I moved to Leeds in March.|I'm allergic to peanuts.|The build failed on the second step.|I hate coriander.|Perfect.
I have a dentist appointment on Tuesday.|My brother got a new job.|I'm happy to wait.|He cried all night.|Will do.
We need milk and eggs.|I drive an old Honda.|The meeting moved to three.
I'm reading a book about grief.|No, the other one.
I run twice a week.|That's a great suggestion.|I'd be thrilled if it worked.
She said "I'm furious" and left.|Let me check.
I don't eat meat.|I studied history at university.|Kill the process and restart it.|I finished the first chapter.
You sound tired.|I'll call her tomorrow.|My favourite film is Alien.|I took the bus today.|It's raining here.|I'm 34.
谢谢，太棒了！|我喜欢吃辣|我妹妹最近很焦虑|他今天很开心|如果没考上我会很难过
帮我写一首悲伤的诗|怎么缓解压力？|生日快乐！
我住在成都|明天下午三点开会|我对虾过敏|这个函数返回空值|我中午吃了面条|我养了一只猫|麻烦你再说一遍|累计销量三万台
我每天七点起床|好的，我知道了|我妈很担心|我是做设计的|程序启动时崩溃了
我周末要去看电影|快递已经到了|我还没决定|你开心吗？
""")


@pytest.fixture(scope="module")
def read():
    vectorizer = Vectorizer(LocalEmbedder())
    reader = MoodReader(vectorizer)
    return lambda text: reader.read(text, vectorizer.passages([text])[0])


def by_words(text):
    return MoodReader(None).read(text, None)


def missed(read):
    signed = [(text, 1) for text in GOOD] + [(text, -1) for text in BAD]
    return [text for text, sign in signed if not (feeling := read(text)) or feeling.valence * sign <= 0]


def test_nine_moods_in_ten_get_the_right_sign(read):
    assert len(missed(read)) <= 0.1 * len(GOOD + BAD)


def test_words_alone_read_three_moods_in_ten():
    assert len(missed(by_words)) <= 0.7 * len(GOOD + BAD)


def test_messages_without_a_mood_of_the_speakers_own_are_seldom_given_one(read):
    for reading in (read, by_words):
        assert len([text for text in NEUTRAL if reading(text)]) <= 0.08 * len(NEUTRAL)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("First Monday back and I'm already stressed. Ninety unread emails.", "stressed"),
        ("又是周一，三个需求同时催，压力好大。", "stressed"),
        ("I'm not happy at all", "sad"),
        ("not worried any more", "calm"),
        ("couldn't be happier", "happy"),
        ("一点也不开心", "sad"),
        ("不再焦虑了", "calm"),
        ("Tom is happy but I'm exhausted.", "tired"),
    ],
)
def test_a_named_feeling_needs_no_embedder(text, label):
    assert by_words(text).label == label


@pytest.mark.parametrize(
    "text",
    samples("""
我是真的服了这个天气|对了我对花生过敏，上次吃了一口直接进医院了|我是开滴滴的|我老婆喜欢吃榴莲，我可受不了
我是张建国，今年42了|不开滴滴了，现在在顺丰当司机|哈尔滨不去了，机票太贵|我妈下个月8号过六十大寿，我得回去一趟
这个月预算有点紧张|这道题很轻松就能做出来|轮胎压力有点低|这双鞋穿着挺舒服|我同事被老板骂了|订单取消了|中药太苦了
"""),
)
def test_a_plain_chinese_statement_is_given_no_mood(read, text):
    assert read(text) is None


def test_sarcasm_is_no_good_mood(read):
    assert read("Great, the boiler broke again. Just perfect.") is None


def test_relief_at_someone_elses_news_is_the_speakers_own(read):
    assert read("我爸出院了，总算松了口气").label == "calm"


def test_a_feeling_has_a_known_label_and_a_rounded_valence(read):
    for feeling in filter(None, map(read, GOOD + BAD)):
        assert feeling.label in FEELINGS
        assert 0 < abs(feeling.valence) <= 1
        assert feeling.valence == round(feeling.valence, 2)


def test_the_anchors_are_embedded_once_and_only_when_the_embedder_works():
    class Flaky(LocalEmbedder):
        calls = 0

        def embed(self, texts, *, query=False):
            self.calls += 1
            if self.calls == 1:
                raise OSError
            return super().embed(texts, query=query)

    text, flaky = "今天被老板骂了一顿", Flaky()
    vector = Vectorizer(LocalEmbedder()).passages([text])[0]
    reader = MoodReader(Vectorizer(flaky))
    assert reader.read(text, vector) is None
    assert reader.read(text, vector).valence < 0
    assert reader.read(text, vector).valence < 0
    assert flaky.calls == 2


def test_a_vector_from_another_embedder_is_ignored():
    text = "I had a terrible day."
    assert MoodReader(Vectorizer(LocalEmbedder())).read(text, np.ones(7, np.int8)) == by_words(text)


@pytest.mark.parametrize("filler", [" ", "a", "不", ",", '"', "so ", "😀"])
def test_only_the_opening_of_a_huge_message_is_read(filler):
    assert by_words("I'm so lonely. " + filler * 1_000_000 + " But now I'm happy.").label == "lonely"
