"""On a user with 100,000 messages, each view costs a few requests, a little data and a short page."""

from datetime import UTC, datetime, timedelta

import pytest
from serving import serving

from latewood import Memory

START = datetime(2014, 1, 1, tzinfo=UTC)
TOLD, ALL = 1500, 100_000


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    """Only the first part is consolidated, which is enough for more facts and moods than a view may show."""
    with Memory(tmp_path_factory.mktemp("long") / "memory.db", embedder=False, background=False) as memory:
        told = (f"I am allergic to herb{n}." if n % 50 == 0 else f"I love song{n}. I feel happy." for n in range(TOLD))
        memory.add([{"content": text, "at": START + timedelta(hours=4 * n)} for n, text in enumerate(told)], user="u")
        memory.consolidate()
        assert len(memory.facts(user="u")) > 1000 and len(memory.profile(user="u").mood) > 200
        later = START + timedelta(days=365)
        rest = [{"content": "ok", "session": "one", "at": later + timedelta(hours=n)} for n in range(ALL - TOLD)]
        memory.add(rest, user="u")
        with serving(memory) as served:
            yield served


def test_no_view_fetches_or_draws_the_whole_history(visit, server, expect):
    page, calls = visit(server), []
    expect(page.locator(".whose")).to_contain_text("100,000 messages")
    page.on("request", lambda request: calls.append(request))

    def ask():
        page.get_by_label("Question").fill("song77")
        page.keyboard.press("Enter")

    def at(address):
        return lambda: page.goto(f"{server.url}/#{address}")

    steps = [
        (ask, ".line.best"),
        (page.locator(".line.best").click, "dialog .message[aria-current]"),
        (at("timeline"), ".period:has-text('2025')"),
        (at("timeline/year/2014-01-01"), ".summary"),
        (at("timeline/month/2020-06-01"), ".period:has-text('29 Jun')"),
        (at("timeline/day/2020-06-15"), ".period:has-text('Conversation')"),
        (page.locator(".period").click, "dialog .message"),
        (at("facts"), ".fact:has-text('song1499')"),
        (page.get_by_role("button", name="Older facts").click, ".fact:has-text('song1469')"),
        (at("profile"), ".stem"),
        (at("chat"), "code"),
        (at("data"), ".figures"),
        (at("privacy"), "h2:has-text('Mutes')"),
    ]
    for act, shown in steps:
        calls.clear()
        act()
        expect(page.locator(shown).first).to_be_visible()
        assert 1 <= len(calls) <= 4, shown
        assert sum(len(call.response().body()) for call in calls) < 60_000, shown
        assert page.locator("*").count() < 1200, shown
