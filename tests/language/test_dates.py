"""Dates in English and Chinese resolve against the day on which they were said."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from latewood.language.dates import DateMention, annotate_dates, find_dates, format_span, mentions_loose_time

TODAY = date(2024, 3, 12)  # A Tuesday.


def rows(table: str) -> list[list[str]]:
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]


def read(text: str, *, past: bool = False) -> str:
    return " ".join(format_span(found.start, found.end) for found in find_dates(text, TODAY, past=past))


ENGLISH = """
Logged at 2023-05-04T10:00 | 2023-05-04
2024/3/12 or 21/09/2024 or 09/21/2024 | 2024-03-12 2024-09-21 2024-09-21
Signed 03.04.2024. | 2024-04-03
4 May 2023; May 4th, 2023; 4 May, 2023 | 2023-05-04 2023-05-04 2023-05-04
07 January, 2024 | 2024-01-07
Thursday, May 4,2023 | 2023-05-04
We met on the 4th of May | 2023-05-04
We will meet on the fourth of May | 2024-05-04
School starts Sept. 3 | 2024-09-03
It was May 4 last year | 2023-05-04
I booked a table for May 4 | 2024-05-04
We managed to plan a trip on the 10th of April | 2024-04-10
We went as planned on the 10th of April | 2023-04-10
It happened on Feb 29, we think | 2024-02-29
May 2023 and March of last year | 2023-05 2023-03
I went in May | 2023-05
I'll go in January | 2025-01
I graduated in 2019. | 2019
the summer of 2023 | 2023-06..08
early March, mid-March, the end of March | 2024-03-01..10 2024-03-11..20 2024-03-21..31
I left at the end of March | 2023-03-21..31
late 2021 | 2021-10..12
the first week of May 2023 | 2023-05-01..07
the last week of May 2023 | 2023-05-25..31
the second weekend of May 2023 | 2023-05-13..14
the last Friday of May 2023 | 2023-05-26
the week before 9 June 2023 | 2023-06-02..08
the weekend after 9 June 2023 | 2023-06-10..11
the Friday before 9 June 2023 | 2023-06-02
two days after June 9, 2023 | 2023-06-11
between May 3 and May 9 | 2024-05-03..09
between May 3 and May 9, 2021 | 2021-05-03..09
May 3-9, 2022 | 2022-05-03..09
I was away from March to May | 2024-03..05
I will be away from March 10 to March 20 | 2024-03-10..20
from Dec 28 to Jan 3 | 2023-12-28..2024-01-03
May 4 - 9 June 2023 | 2023-05-04..06-09
two weeks ago on Friday | 2024-02-26..03-03
from 2015 to 2019 | 2015..2019
We moved it from Thursday to Friday | 2024-03-07 2024-03-15
today, tonight, this morning | 2024-03-12 2024-03-12 2024-03-12
yesterday, last night, tomorrow | 2024-03-11 2024-03-11 2024-03-13
the day before yesterday | 2024-03-10
last Fri, last Tues, next Tuesday | 2024-03-08 2024-03-05 2024-03-19
this Friday, this coming Monday | 2024-03-15 2024-03-18
I went on Friday but I'll go again on Sunday | 2024-03-08 2024-03-17
The exam is on Monday | 2024-03-18
I'm so worried about Thursday | 2024-03-14
On Friday, I went home | 2024-03-08
Friday next week | 2024-03-22
last week, this week, next week | 2024-03-04..10 2024-03-11..17 2024-03-18..24
last weekend, this weekend | 2024-03-09..10 2024-03-16..17
I hiked this weekend | 2024-03-09..10
I baked over the weekend | 2024-03-09..10
last month, next year | 2024-02 2025
the week before last | 2024-02-26..03-03
last summer, last winter, this summer | 2023-06..08 2023-12..2024-02 2024-06..08
last May, last March, next March | 2023-05 2023-03 2025-03
two weeks ago | 2024-02-26..03-03
a couple of days ago | 2024-03-09..10
a few months ago | 2023-10..2024-01
3 years back | 2021
twenty-five years ago | 1999
a year and a half ago | 2022-09
I leave in two weeks | 2024-03-25..31
the past two weeks | 2024-02-27..03-12
in the last 3 months | 2023-12-12..2024-03-12
over the last year | 2023-03-12..2024-03-12
Rent is due on the 15th. | 2024-03-15
We skied at Christmas | 2023-12-25
We danced on New Year’s Eve | 2023-12-31
booked flights for Oct 10, two weeks | 2024-10-10
I got us tickets for January 5 | 2025-01-05
It was booked for January 5 | 2024-01-05
I booked flights and we left on January 5 | 2024-01-05
thinking ferns and hostas along the fence and a raised bed for rhubarb in autumn | 2024-09..11
I planted ferns and a rose in May | 2023-05
I quit my job and start at Fernhill in May | 2024-05
going to Japan in October | 2024-10
Going to Japan in May was great | 2023-05
"""

CHINESE = """
2023年5月4日，２０２３年５月４号 | 2023-05-04 2023-05-04
五月四日，4月30號 | 2024-05-04 2024-04-30
我5月4号去了北京 | 2023-05-04
我打算1月5日去 | 2025-01-05
二〇二三年，三月份 | 2023 2024-03
3月初，3月中旬，3月底 | 2024-03-01..10 2024-03-11..20 2024-03-21..31
5月1日到5日 | 2024-05-01..05
2022年5月1日至6月3日 | 2022-05-01..06-03
今天，昨晚，前天，大前天 | 2024-03-12 2024-03-11 2024-03-10 2024-03-09
明天天气好，后天呢 | 2024-03-13 2024-03-14
上周三，上上週，这周末 | 2024-03-06 2024-02-26..03-03 2024-03-16..17
下个礼拜五 | 2024-03-22
星期天要爬山 | 2024-03-17
星期天去了公园 | 2024-03-10
上周一直下雨 | 2024-03-04..10
这周天气不错 | 2024-03-11..17
上個月，下个月3号 | 2024-02 2024-04-03
去年，前年，去年夏天，去年三月 | 2023 2022 2023-06..08 2023-03
去年年底，今年上半年 | 2023-10..12 2024-01..06
三天前，两周后，半年前 | 2024-03-09 2024-03-25..31 2023-09
去年的今天 | 2023-03-12
一年半前 | 2022-09
十几年前 | 2005..2013
过去两周，最近三天 | 2024-02-27..03-12 2024-03-09..12
年初，月底 | 2024-01..03 2024-03-21..31
国庆节去了西安，元旦 | 2023-10-01 2024-01-01
我是2023-05-04到的 | 2023-05-04
"""

QUESTIONS = """
What did I do in May? | 2023-05
Where will I be on Friday? | 2024-03-08
What happened in March? | 2024-03
What do I have next week? | 2024-03-18..24
What did I cook between May 3 and May 9? | 2023-05-03..09
5月4日我说什么 | 2023-05-04
"""

NOT_DATES = """
may I | we march on | I sat down | the sun | ubuntu 22.04 | version 3.11.2 | 2000 dollars | in 2000 words
the last week of the course | last name | my last day | my last week at work | the next day | 03/04/2024
this may help | all 4 may be wrong | I gave it to May | on the 5th floor | every Friday | when I last sat down
I finished in two days | Feb 30 | on February 30, 2023 | 2023-13-01 | 99999 years ago | we fall in love
三月三十一个 | 十分 | 以前天天 | 如今天气 | 之后天气 | 一周三次
次年3月1日 | 我周末喜欢爬山 | 每周五 | 农历八月十五 | 2月30日 | 以前年轻
"""


@pytest.mark.parametrize(("text", "expected"), rows(ENGLISH) + rows(CHINESE))
def test_a_message_is_read_by_its_day_and_tense(text: str, expected: str) -> None:
    assert read(text) == expected


@pytest.mark.parametrize("text", ["The deadline has been extended through March 18", "我报了3月20号的课"])
def test_a_tense_does_not_throw_a_nearby_day_into_another_year(text: str) -> None:
    assert read(text)[:4] in ("", "2024")


def test_a_question_looks_back_a_whole_year() -> None:
    assert read("What did I do on March 18?", past=True) == "2023-03-18"


@pytest.mark.parametrize(("text", "expected"), rows(QUESTIONS))
def test_a_question_looks_back(text: str, expected: str) -> None:
    assert read(text, past=True) == expected


@pytest.mark.parametrize("text", [text for row in rows(NOT_DATES) for text in row])
def test_lookalikes_and_impossible_dates_are_left_alone(text: str) -> None:
    assert read(text) == ""


def test_a_mention_has_offsets_and_an_exclusive_end() -> None:
    assert find_dates("İ left yesterday, not 4 May 2023", TODAY) == [
        DateMention(date(2024, 3, 11), TODAY, 7, 16, relative=True),
        DateMention(date(2023, 5, 4), date(2023, 5, 5), 22, 32, relative=False),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I moved last week.", "I moved last week [2024-03-04..10]."),
        ("Today, not on 4 May 2023", "Today, not on 4 May 2023"),
        ("from May 3 to May 9, 2021", "from May 3 to May 9, 2021"),
        ("Yesterday's game", "Yesterday's [2024-03-11] game"),
        ("我去年搬家，下个月结婚", "我去年 [2023]搬家，下个月 [2024-04]结婚"),
    ],
)
def test_only_dates_that_need_help_are_annotated(text: str, expected: str) -> None:
    assert annotate_dates(text, TODAY) == expected


@pytest.mark.parametrize(
    "text",
    ["for 3 years", "recently", "the other day", "at 5pm", "at 17:30", "三年了", "最近", "八点"],
)
def test_loose_expressions_mention_time(text: str) -> None:
    assert mentions_loose_time(text)


@pytest.mark.parametrize("text", ["", "I have 3 cats", "may I sit", "十分开心", "有一点累"])
def test_other_text_does_not_mention_time(text: str) -> None:
    assert not mentions_loose_time(text)


PIECES = sorted({piece for row in rows(ENGLISH + CHINESE.lstrip()) for piece in row[0].replace("，", " ").split()})
PIECES += list("〇一两十半年月日号周天前后上下个到初底0139-/.")


@settings(derandomize=True, deadline=None, max_examples=500)
@given(
    text=st.text() | st.builds(str.join, st.sampled_from(["", " "]), st.lists(st.sampled_from(PIECES))),
    today=st.dates() | st.sampled_from([date.min, date.max]),
    past=st.booleans(),
)
def test_any_text_on_any_day_gives_ordered_mentions(text: str, today: date, past: bool) -> None:
    done = 0
    for mention in find_dates(text, today, past=past):
        assert done <= mention.begin < mention.stop <= len(text)
        assert mention.start < mention.end
        done = mention.stop
    annotate_dates(text, today)
    mentions_loose_time(text)


@pytest.mark.parametrize(
    ("text", "said", "hint"),
    [
        ("Rent goes up on the 20th.", "2025-11-02", "2025-11-20"),
        ("The wedding is 20th october.", "2025-01-10", "2025-10-20"),
        ("婚礼定在10月20号", "2025-01-10", "2025-10-20"),
        ("Wedding: 20th october", "2025-01-10", None),
        ("I'm reading The Thursday Murder Club.", "2025-01-10", None),
        ("We binged Friday Night Lights", "2025-01-10", None),
        ("我在听《明天会更好》", "2025-01-10", None),
        ("On Monday Sam Jones will call", "2025-01-10", "2025-01-13"),
    ],
)
def test_an_unsure_date_and_one_in_a_title_get_no_hint(text: str, said: str, hint: str | None) -> None:
    assert [str(one.start) for one in find_dates(text, date.fromisoformat(said))] == [hint] * bool(hint)
