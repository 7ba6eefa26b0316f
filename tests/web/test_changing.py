"""Finding, correcting, pinning and erasing facts."""

import pytest

pytestmark = pytest.mark.usefixtures("ana")


def opened(page, text):
    fact = page.locator(".fact", has=page.locator(".stated", has_text=text))
    fact.locator("summary").click()
    return fact


def stored(memory):
    return [message.id for message in memory.messages(user="ana")]


def test_facts_are_searched_and_closed_ones_hidden(visit, server, expect):
    page = visit(server, "#facts")
    page.get_by_label("Search").fill("LIVES")
    expect(page.locator(".stated")).to_have_text(["Ana lives in Lisbon.", "Ana lives in Porto."])
    expect(page.locator(".fact.closed")).to_contain_text("5 Feb 2024 – 4 Mar 2024")
    page.get_by_label("Show closed facts").uncheck()
    expect(page.locator(".stated")).to_have_text(["Ana lives in Lisbon."])


@pytest.mark.parametrize("words", ["Oslo", "I live in Oslo now.", "I moved to Oslo in 2019."])
def test_a_correction_closes_the_fact_whatever_its_words(visit, server, memory, expect, words):
    page = visit(server, "#facts")
    opened(page, "Lisbon").get_by_role("button", name="Correct").click()
    page.get_by_label("What is true now?").fill(words)
    page.get_by_role("button", name="Add the correction").click()
    expect(page.get_by_role("status")).to_contain_text("The old fact is closed")
    expect(page.locator(".fact.closed .stated")).to_have_text(["Ana lives in Lisbon.", "Ana lives in Porto."])
    expect(page.locator(".fact:not(.closed) .stated", has_text="Oslo")).to_have_count(1)
    assert [message.content for message in memory.messages(user="ana", last=1)] == [words]


def test_a_wrong_fact_goes_after_a_yes_and_its_message_stays(visit, server, memory, expect):
    page, before = visit(server, "#facts"), stored(memory)
    wrong = opened(page, "peanuts").get_by_role("button", name="That's wrong")
    wrong.click()
    page.get_by_role("button", name="Cancel").click()
    assert memory.facts(user="ana", containing="peanuts")
    wrong.click()
    page.get_by_role("button", name="Take it away").click()
    expect(page.get_by_role("status")).to_have_text("The fact is gone.")
    expect(page.locator("main")).not_to_contain_text("peanuts")
    assert stored(memory) == before


def test_a_pinned_fact_never_fades_until_it_is_unpinned(visit, server, memory, expect):
    fact = opened(visit(server, "#facts"), "Lisbon")
    expect(fact).to_contain_text("I moved to Lisbon last week.")
    expect(fact).to_contain_text("Made without an LLM")
    fact.get_by_role("button", name="Pin").click()
    expect(fact).to_contain_text("never fades")
    assert [message.importance for message in memory.messages(user="ana", ids=["lisbon"])] == [1]
    fact.get_by_role("button", name="Unpin").click()
    expect(fact).to_contain_text("Retention today")


def test_erasing_shows_what_goes_and_waits_for_a_yes(visit, server, memory, expect):
    page, before = visit(server, "#facts"), stored(memory)
    erase = opened(page, "peanuts").get_by_role("button", name="Erase")
    erase.click()
    preview = page.get_by_role("dialog")
    for shown in ("1 message goes", "I am allergic to peanuts", "Ana is allergic to peanuts", "4 summaries", "Noted."):
        expect(preview).to_contain_text(shown)
    preview.get_by_role("button", name="Cancel").click()
    assert stored(memory) == before
    erase.click()
    preview.get_by_label("Also erase 1 reply").check()
    preview.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_role("status")).to_have_text("Erased 2 messages.")
    expect(page.locator("main")).not_to_contain_text("peanuts")
    assert set(before) - set(stored(memory)) == {"nuts", "echo"}


def test_a_message_erased_from_its_conversation_leaves_the_answer_behind_it(visit, server, memory, expect):
    page = visit(server)
    page.get_by_role("button", name="Where do I live?").click()
    page.locator(".line.best").click()
    page.locator("dialog [aria-current]").get_by_role("button", name="Erase this message").click()
    page.get_by_role("button", name="Erase for good").click()
    expect(page.locator("body")).not_to_contain_text("Lisbon")
    expect(page.locator(".line.best")).to_contain_text("Porto")
    assert "lisbon" not in stored(memory)
