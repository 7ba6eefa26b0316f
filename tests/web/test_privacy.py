"""Erasing and muting topics, facts and messages, and how long messages are kept."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from scripted import Server
from serving import serving

from latewood import LLM, Memory

from .test_changing import opened, stored
from .test_frame import MARKUP, each_view

TOPIC = "my divorce"
TELLING = re.compile(r"divorc|custody|Rui|Teixeira", re.IGNORECASE)
ON_TOPIC = {"filed", "sorry", "lawyer", "papers"}


@pytest.fixture
def memory(tmp_path):
    with Memory(tmp_path / "memory.db") as by_meaning:
        yield by_meaning


@pytest.fixture
def divorce(memory, ana):
    said = [
        ("filed", "2024-03-20T21:00", "user", "I am getting divorced from my husband Rui."),
        ("sorry", "2024-03-20T21:01", "assistant", "I am sorry that you and Rui are getting divorced."),
        ("lawyer", "2024-03-20T21:02", "user", "My lawyer Teixeira says that Rui will fight me for custody."),
        ("bread", "2024-03-25T08:00", "user", "I love baking sourdough bread."),
        ("papers", "2024-04-02T10:00", "user", "I signed the divorce papers today."),
    ]
    memory.add([{"id": id_, "at": at, "role": role, "content": text} for id_, at, role, text in said], user="ana")
    memory.consolidate()


def find(page, topic=TOPIC):
    page.get_by_role("link", name="Privacy").click()
    page.get_by_label("Topic").fill(topic)
    page.keyboard.press("Enter")
    return page.get_by_role("dialog")


def line(dialog, text):
    return dialog.get_by_role("checkbox", name=text)


def ask(page, expect, question):
    """With the nearest lines, if nothing bears on it."""
    page.get_by_role("link", name="Ask").click()
    page.get_by_label("Question").fill(question)
    with page.expect_response("**/api/recall"):
        page.keyboard.press("Enter")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    if (anyway := page.get_by_role("button", name="Show the nearest lines anyway")).count():
        anyway.click()
    expect(page.locator(".recalled")).to_be_visible()
    return page.locator(".recalled").inner_text()


def told(page, expect, text):
    """And the view has been drawn again."""
    expect(page.get_by_role("status")).to_have_text(text)
    expect(page.locator("[aria-busy]")).to_have_count(0)


def everything_on(page):
    return page.content() + page.evaluate("[...document.querySelectorAll('input, textarea')].map(e => e.value).join()")


def muted(memory):
    return {mute.about: set(mute.messages) for mute in memory.mutes(user="ana")}


def test_after_erasing_a_topic_no_view_and_no_question_shows_it(visit, memory, divorce, expect, tmp_path):
    before, urls = set(stored(memory)), []
    with (
        Server(lambda body: "Hello.") as model,
        Memory(tmp_path / "memory.db", llm=LLM("scripted", model.url), background=False) as chatty,
        serving(chatty) as server,
    ):
        page = visit(server, "#chat")
        expect(page.locator(".log")).to_contain_text("divorce papers")
        page.on("request", lambda request: urls.append(request.url))
        assert "Rui" in ask(page, expect, "Who am I divorcing?")
        dialog = find(page)
        expect(line(dialog, "fight me for custody")).to_be_checked()
        assert set(stored(memory)) == before
        dialog.get_by_role("button", name="Erase for good").click()
        told(page, expect, "Erased 4 messages.")
        assert before - set(stored(memory)) == ON_TOPIC

        for view in each_view(page, expect):
            assert not TELLING.search(everything_on(page)), view
        for place in ("month/2024-03-01", "week/2024-03-18", "day/2024-03-20", "month/2024-04-01"):
            page.goto(f"{server.url}/#timeline/{place}")
            expect(page.locator("[aria-busy]")).to_have_count(0)
            assert not TELLING.search(everything_on(page)), place
        for question in ("Who am I divorcing?", "Who is my husband?", "What did my lawyer say?", "Am I married?"):
            assert not TELLING.search(ask(page, expect, question)), question
        kept = page.evaluate("JSON.stringify([localStorage, sessionStorage, history.state, document.cookie])")
        visited = page.context.new_cdp_session(page).send("Page.getNavigationHistory")
        assert not TELLING.search(f"{kept} {visited} {urls}")
        page.close()


def test_the_preview_follows_the_ticks_and_only_ticked_lines_go(visit, server, memory, divorce, expect):
    page, before = visit(server), set(stored(memory))
    dialog = find(page)
    erase, total = dialog.get_by_role("button", name="Erase for good"), dialog.locator(".dialog-foot small")
    expect(dialog.locator(".consequences")).to_contain_text("Rui")
    line(dialog, "messages on this topic").uncheck()
    expect(total).to_have_text("Nothing is ticked.")
    expect(erase).to_be_disabled()
    line(dialog, "divorce papers").press("Space")
    expect(total).to_contain_text("1 message,")
    expect(dialog.locator(".consequences")).not_to_contain_text("Rui")
    memory.add({"id": "late", "content": "The divorce is final."}, user="ana")
    erase.click()
    told(page, expect, "Erased 1 message.")
    assert set(stored(memory)) == before - {"papers"} | {"late"}


def test_a_long_topic_is_shown_a_page_at_a_time(visit, server, memory, ana, expect):
    memory.add([f"Day {n} of the divorce." for n in range(45)], user="ana", at="2024-05-01T10:00")
    dialog = find(page := visit(server))
    expect(dialog.locator(".tick")).to_have_count(20)
    dialog.get_by_role("button", name="Show more (25 left)").click()
    expect(line(dialog, "Day 20 of")).to_be_focused()
    page.keyboard.press("Space")
    dialog.get_by_role("button", name="Erase for good").click()
    told(page, expect, "Erased 44 messages.")
    assert [one.content for one in memory.messages(user="ana", since="2024-05-01")] == ["Day 20 of the divorce."]


def test_a_topic_is_muted_without_its_unticked_lines_and_lifted(visit, server, memory, divorce, expect):
    page, before = visit(server), stored(memory)
    dialog = find(page)
    line(dialog, "divorce papers").uncheck()
    dialog.get_by_role("button", name="Mute instead").click()
    expect(page.locator(".mutes .names")).to_have_text(f"{TOPIC}3 messages")
    assert muted(memory) == {TOPIC: ON_TOPIC - {"papers"}} and stored(memory) == before
    page.get_by_role("button", name="3 messages").click()
    expect(page.locator("dialog .mute-mark:visible")).to_have_count(3)
    page.keyboard.press("Escape")
    assert "Rui" not in ask(page, expect, "Who am I divorcing?")
    page.get_by_role("link", name="Privacy").click()
    page.get_by_role("button", name=f"Lift the mute: {TOPIC}").click()
    told(page, expect, "Lifted. 3 messages are back.")
    assert "Rui" in ask(page, expect, "Who am I divorcing?")


def test_a_line_that_another_mute_holds_is_not_brought_back(visit, server, memory, divorce, expect):
    memory.mute(user="ana", ids=["papers", "bread"])
    dialog = find(page := visit(server))
    line(dialog, "divorce papers").uncheck()
    dialog.get_by_role("button", name="Mute instead").click()
    expect(page.locator(".mutes li")).to_have_count(2)
    assert muted(memory)[None] == {"papers", "bread"}
    page.get_by_role("button", name="Lift the mute: Single").click()
    told(page, expect, "Lifted. 1 message is back. Another mute still holds 1.")


def test_erasing_a_muted_topic_removes_its_name_and_keeps_the_rest_muted(visit, server, memory, divorce, expect):
    memory.mute(user="ana", about="My Divorce")
    dialog = find(page := visit(server))
    expect(dialog).to_contain_text("not shown")
    line(dialog, "divorce papers").uncheck()
    dialog.get_by_role("button", name="Erase for good").click()
    expect(page.locator(".mutes b")).to_have_text(["Single messages and facts"])
    assert muted(memory) == {None: {"papers"}}


def test_a_topic_with_no_messages_says_so_and_can_be_muted_as_text(visit, server, memory, expect):
    dialog = find(page := visit(server, "?user=ana"), MARKUP)
    expect(dialog.get_by_role("alert")).to_have_text("No message on this topic was found.")
    expect(dialog.get_by_role("button", name="Erase for good")).to_have_count(0)
    dialog.get_by_role("button", name="Mute it anyway").click()
    expect(page.locator(".mutes b")).to_have_text(MARKUP)
    assert muted(memory) == {MARKUP: set()}


def test_erasing_a_fact_offers_the_other_messages_that_speak_of_it(visit, server, memory, ana, expect):
    memory.add({"id": "pen", "content": "Is satay safe with a peanut allergy?"}, user="ana", at="2024-04-01T10:00")
    memory.add_feedback(user="ana", question="What can't I eat?", right=True, sources=["pen"])
    page, before = visit(server, "#facts"), set(stored(memory))
    opened(page, "peanuts").get_by_role("button", name="Erase").click()
    dialog = page.get_by_role("dialog")
    expect(line(dialog, "satay")).not_to_be_checked()
    expect(dialog).not_to_contain_text("What can't I eat?")
    line(dialog, "satay").check()
    expect(dialog).to_contain_text("What can't I eat?")
    dialog.get_by_role("button", name="Erase for good").click()
    told(page, expect, "Erased 2 messages.")
    assert before - set(stored(memory)) == {"nuts", "pen"}


def test_a_preview_names_the_closed_fact_that_would_hold_again(visit, server, ana, expect):
    page = visit(server, "#facts")
    opened(page, "Lisbon").get_by_role("button", name="Erase").click()
    reopened = page.locator(".consequences section", has_text="1 closed fact becomes current again")
    expect(reopened.locator("li")).to_have_text("Ana lives in Porto.")
    page.locator(".consequences summary").click()
    expect(page.get_by_text("March 2024")).to_be_visible()


def test_a_fact_and_a_message_are_muted_where_they_stand(visit, server, memory, ana, expect):
    page = visit(server, "#facts")
    opened(page, "peanuts").get_by_role("button", name="Mute").click()
    page.get_by_role("dialog").get_by_role("button", name="Mute").click()
    expect(page.locator("main")).not_to_contain_text("peanuts")
    opened(page, "Brightmoor").get_by_role("button", name="1 source").click()
    message = page.locator("dialog [aria-current]")
    message.get_by_role("button", name="Mute this message").click()
    expect(message.get_by_text("Muted")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("Brightmoor")
    assert muted(memory) == {None: {"nuts", "sister"}}
    message.get_by_role("button", name="Mute this message", pressed=True).click()
    expect(message.get_by_text("Muted")).to_be_hidden()
    expect(page.locator("main")).to_contain_text("Brightmoor")
    page.keyboard.press("Escape")
    expect(page.locator("main")).to_be_focused()


def test_keeping_messages_for_some_days_erases_older_ones_after_a_yes(visit, server, memory, ana, expect):
    at = datetime.now(UTC).replace(hour=9, minute=30) - timedelta(days=2)
    soon, late = at + timedelta(days=5), at + timedelta(days=30)
    memory.add({"id": "bees", "content": "I keep bees."}, user="ana", at=at)
    memory.add({"id": "code", "content": "The door is blue."}, user="ana", at=at, expires=soon)
    page = visit(server, "#privacy")
    page.get_by_label("Days to keep my messages").fill("30")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("erased at once")
    assert len(stored(memory)) == 9
    page.get_by_role("button", name="Erase older ones").click()
    expect(page.locator("main")).to_contain_text("Messages are erased after 30 days.")
    assert stored(memory) == ["bees", "code"]
    ask(page, expect, "Do I keep bees?")
    page.locator(".line.best").click()
    expect(page.locator(".expiry")).to_have_text(
        [re.compile(rf"erased on {day.day} {day:%b}\w? {day.year} at 09:30") for day in (late, soon)]
    )
    page.goto(f"{server.url}/#privacy")
    page.get_by_role("button", name="Keep them for ever").click()
    expect(page.locator("main")).to_contain_text("Messages are kept for ever.")
    assert [user.keep_days for user in memory.users()] == [None]


def test_a_chinese_topic_is_erased_on_a_phone_by_keyboard(visit, server, memory, expect):
    said = ["我和老公正在办离婚。", "律师说离婚协议下周就能签。"]
    memory.add(said, user="mei", at="2024-03-20T21:00")
    memory.add("我喜欢吃火锅。", user="mei", at="2024-03-25T12:00")
    page = visit(server, "#privacy", locale="zh-CN", viewport={"width": 320, "height": 640})
    page.get_by_label("话题").fill("我离婚的事")
    page.keyboard.press("Enter")
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(".said")).to_have_text(said)
    assert dialog.locator(".dialog-body").evaluate("body => body.scrollWidth <= body.clientWidth")
    assert re.findall(r"- (?:button|checkbox)(?! \").*", dialog.aria_snapshot()) == []
    dialog.get_by_role("button", name="永久抹除").press("Enter")
    told(page, expect, "已抹除 2 条消息。")
    expect(page.get_by_label("话题")).to_be_empty()
    expect(page.locator("main")).to_be_focused()
