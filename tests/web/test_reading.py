"""Ask, sources, the timeline and profiles."""

import pytest

pytestmark = pytest.mark.usefixtures("ana")


def ask(page, question):
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")


def test_ask_shows_the_exact_context_and_why_as_of_any_day(visit, server, memory, expect):
    page = visit(server)
    page.get_by_label("Tokens").fill("90")
    ask(page, "Where do I live?")
    found = memory.recall("Where do I live?", user="ana", budget=90)
    expect(page.locator(".exact")).to_have_text(found.text.splitlines())
    expect(page.locator(".answer-head")).to_contain_text(f"{found.tokens} of 90 tokens")
    expect(page.locator(".line:has(.reason)")).to_have_count(len(found.items))
    expect(page.locator(".line.best")).to_contain_text("The fact asked for")
    page.get_by_label("As of").fill("2024-02-05")
    page.get_by_role("button", name="Recall").click()
    expect(page.locator(".recalled")).not_to_contain_text("Lisbon")
    expect(page.locator(".recalled")).to_contain_text("Porto")
    ask(page, "Thanks!")
    expect(page.get_by_text("That needs no memory")).to_be_visible()


def test_a_line_opens_its_conversation_by_keyboard_and_gives_the_focus_back(visit, server, expect):
    page = visit(server)
    ask(page, "When did I move to Lisbon?")
    line = page.get_by_role("button", name="I moved to Lisbon")
    line.press("Enter")
    expect(page.locator("dialog [aria-current] .said")).to_have_text("I moved to Lisbon last week.")
    expect(page.locator("dialog .said")).to_have_text(["I moved to Lisbon last week.", "Welcome to the new flat!"])
    page.keyboard.press("Escape")
    expect(line).to_be_focused()


def test_a_source_is_found_among_many_of_one_moment_and_the_drawer_stays_short(visit, server, memory, expect):
    lines = ["I keep a theremin." if n == 200 else f"Line {n}." for n in range(300)]
    memory.add(lines, user="ana", at="2024-04-01T10:00")
    page = visit(server)
    ask(page, "theremin")
    page.get_by_role("button", name="I keep a theremin").click()
    said = page.locator("dialog .said")
    expect(said).to_have_text(lines[180:221])
    for first in range(160, 60, -20):
        page.get_by_role("button", name="Earlier messages").click()
        expect(said.first).to_have_text(lines[first])
    expect(said).to_have_text(lines[80:200])
    page.get_by_role("button", name="Later messages").click()
    expect(said).to_have_text(lines[100:220])


def test_the_timeline_zooms_from_months_to_messages_and_back(visit, server, expect):
    page = visit(server, "#timeline", timezone_id="Asia/Tokyo")
    names = page.locator(".period b")
    expect(names).to_have_text(["February 2024", "March 2024"])
    expect(page.locator(".summary").last).to_contain_text("I moved to Lisbon")
    label = page.locator(".disc text", has_text="Mar").bounding_box()
    page.mouse.click(label["x"] + label["width"] / 2, label["y"] + label["height"] / 2)
    page.get_by_role("button", name="11 Mar – 17 Mar").click()
    page.get_by_role("button", name="Tue 12 Mar").click()
    expect(names).to_have_text(["Conversation at 09:30", "Conversation at 20:00"])
    names.last.click()
    expect(page.locator("dialog .said")).to_have_text(["I have a job interview next Friday."])
    page.go_back()
    expect(names).to_have_text(["Tue 12 Mar"])
    page.get_by_role("link", name="2024", exact=True).click()
    expect(names).to_have_count(2)


def test_the_timeline_shows_what_has_no_summary_yet(visit, server, memory, expect):
    memory.add("Hello from the future.", user="ana", at="2999-01-01T10:00")
    page = visit(server, "#timeline/day/not-a-day")
    expect(page.locator(".periods li").last).to_contain_text("Still growing")
    expect(page.locator(".ring.open")).to_have_count(1)


def test_a_profile_has_people_mood_and_follow_ups_as_of_any_day(visit, server, memory, expect):
    page = visit(server, "#profile")
    card = page.locator(".profile-lines")
    expect(card).to_contain_text("Ana lives in Lisbon.")
    page.get_by_role("button", name="20 Feb 2024 · anxious").click()
    expect(page.locator("dialog [aria-current]")).to_contain_text("so anxious")
    page.keyboard.press("Escape")
    page.get_by_label("As of").fill("2024-03-30")
    expect(page.locator(".follow-up")).to_contain_text("interview")
    page.get_by_role("button", name="Done").click()
    expect(page.locator(".follow-up")).to_have_count(0)
    assert memory.profile(user="ana", at="2024-03-30").follow_ups == ()
    page.get_by_label("As of").fill("2024-02-05")
    expect(card).to_contain_text("Ana lives in Porto.")
    page.get_by_role("button", name="Mia", exact=True).click()
    expect(card).to_contain_text("Brightmoor")


def test_nothing_relevant_offers_the_nearest_and_a_listing_keeps_its_lines(visit, server, memory, expect):
    memory.add(["Never use bullet points.", "The kiosk config:\nserver:\n  port: 8080"], user="ana", at="2024-04-01")
    memory.consolidate()
    page = visit(server)
    ask(page, "kiosk config")
    expect(page.locator(".line").first).to_contain_text("A standing instruction")
    assert page.locator(".line.best .exact").inner_text() == "Ana: The kiosk config:\n  server:\n    port: 8080"
    page.get_by_label("As of").fill("2024-03-30")
    ask(page, "quokka")
    page.get_by_role("button", name="Show the nearest lines anyway").click()
    expect(page.get_by_role("button", name="Show the nearest lines anyway")).to_have_count(0)
