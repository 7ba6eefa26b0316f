"""Chat with the companion, on a scripted model."""

import threading

import pytest
from scripted import Server, fail, say

from latewood import LLM, Memory


@pytest.fixture
def replies():
    return []


@pytest.fixture
def memory(tmp_path, replies):
    with Server(lambda body: replies.pop(0)) as model:
        with Memory(tmp_path / "memory.db", embedder=False) as by_rules:
            by_rules.add("I am allergic to peanuts.", user="ana", at="2024-03-12T09:30")
            by_rules.consolidate()
        llm = LLM("scripted", model.url)
        with Memory(tmp_path / "memory.db", llm=llm, embedder=False, background=False) as opened:
            yield opened


def send(page, text):
    page.get_by_label("Your message").fill(text)
    page.keyboard.press("Enter")


def said(memory):
    return [message.content for message in memory.messages(user="ana")][1:]


def test_what_was_recalled_shows_first_and_then_the_reply(visit, server, memory, replies, expect):
    go_on = threading.Event()
    replies.append(say(["Try <b>", "risotto</b>.\n\n", "烩饭。"], hold=go_on))
    page = visit(server, "#chat")
    send(page, "What should I cook tonight?")
    expect(page.locator(".beside")).to_contain_text("allergic to peanuts")
    expect(page.locator(".said").last).to_be_empty()
    go_on.set()
    expect(page.get_by_role("button", name="Send")).to_be_visible()
    assert page.locator(".said").last.text_content() == "Try <b>risotto</b>.\n\n烩饭。"
    assert said(memory) == ["What should I cook tonight?", "Try <b>risotto</b>.\n\n烩饭。"]
    page.locator(".beside .line").first.click()
    expect(page.locator("dialog [aria-current]")).to_contain_text("I am allergic to peanuts.")


def test_a_reply_shows_as_it_comes_and_can_be_stopped(visit, server, memory, replies, expect):
    replies.append(say("Once upon a time " * 200, pace=0.1))
    page = visit(server, "#chat")
    send(page, "Tell me a story.")
    expect(page.locator(".growing")).to_contain_text("Once upon")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("alert")).to_contain_text("not stored")
    assert said(memory) == ["Tell me a story."]


def test_a_failed_reply_says_why_and_the_chat_goes_on(visit, server, replies, expect):
    replies += [fail(400), "Hello again."]
    page = visit(server, "#chat")
    send(page, "Hello?")
    expect(page.get_by_role("alert")).to_contain_text("400")
    send(page, "Anyone there?")
    expect(page.locator(".said").last).to_have_text("Hello again.")
