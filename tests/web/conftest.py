"""Chromium on a real server. Any console error, uncaught exception or breach of the page's policy fails a test."""

import re
import shutil
from urllib.parse import urlsplit

import pytest
from serving import serving

from latewood import Memory

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu", "--disable-sync"]
PATIENCE = 30_000


@pytest.fixture(scope="package")
def browser():
    """For this folder only: while Playwright runs, its event loop keeps other tests from starting theirs."""
    api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed: pip install playwright")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH: apt-get install chromium")
    api.expect.set_options(timeout=PATIENCE)
    with (
        api.sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=QUIET) as opened,
    ):
        yield opened


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def memory(tmp_path):
    with Memory(tmp_path / "memory.db", embedder=False) as opened:
        yield opened


@pytest.fixture
def server(memory):
    with serving(memory) as served:
        yield served


@pytest.fixture
def visit(browser):
    """`visit(server, "#facts")` gives a page. `refusals` are the HTTP statuses that the test means to cause."""
    faults, contexts = [], []

    def open_(server, address="", *, refusals=(), **options):
        def logged(entry):
            status = re.match(r"Failed to load resource: .* status of (\d+)", entry.text)
            if entry.type in ("error", "warning") and not (status and int(status[1]) in refusals):
                faults.append(entry.text)

        def asked(request):
            if request.url.startswith("http") and urlsplit(request.url).netloc != urlsplit(server.url).netloc:
                faults.append(f"A request left for {request.url}")

        contexts.append(browser.new_context(**{"locale": "en-GB", "reduced_motion": "reduce", **options}))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("console", logged)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", asked)
        page.goto(f"{server.url}/{address}")
        return page

    yield open_
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def ana(memory):
    """A fictional history of two months, in which a fact changes."""
    memory.set_user("ana", name="Ana", timezone="Europe/Lisbon")
    said = [
        ("porto", "2024-02-05T09:00", "user", "I live in Porto."),
        ("sister", "2024-02-05T09:01", "user", "My sister Mia works at Brightmoor."),
        ("nuts", "2024-02-20T18:00", "user", "I am allergic to peanuts. I feel so anxious today."),
        ("echo", "2024-02-20T18:01", "assistant", "Allergic to peanuts, and you feel anxious today. Noted."),
        ("lisbon", "2024-03-12T09:30", "user", "I moved to Lisbon last week."),
        ("welcome", "2024-03-12T09:31", "assistant", "Welcome to the new flat!"),
        ("plan", "2024-03-12T20:00", "user", "I have a job interview next Friday."),
    ]
    memory.add([{"id": id_, "at": at, "role": role, "content": text} for id_, at, role, text in said], user="ana")
    memory.consolidate()
