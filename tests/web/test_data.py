"""Import, export and background work. The chats are fiction."""

from scripted import Server, fail
from serving import serving

from latewood import LLM, Memory

DOUBTFUL = "3/9/24, 8:15 PM - Ana O'Neil: I live in Lisbon.\n3/9/24, 8:16 PM - Ben: I live in Oslo.\n"


def choose(page, text):
    page.locator("input[type=file]").set_input_files(
        {"name": "chat.txt", "mimeType": "text/plain", "buffer": text.encode()}
    )


def test_an_import_asks_for_the_date_order_and_who_the_user_is(visit, server, memory, expect):
    page = visit(server, refusals=[400])
    page.get_by_role("link", name="Import a history").click()
    choose(page, DOUBTFUL)
    expect(page.locator(".importing")).to_contain_text("The date “3/9/24")
    page.get_by_role("button", name="The day").click()
    page.get_by_label("Or type your name").fill("Anna")
    page.keyboard.press("Enter")
    expect(page.locator(".importing")).to_contain_text("Nobody of that name")
    page.get_by_role("button", name="Ana O'Neil").click()
    go = page.get_by_role("button", name="Import", exact=True)
    expect(go).to_be_visible()
    assert memory.status().messages == 0
    go.click()
    expect(page.locator(".importing")).to_contain_text("Imported 2 messages.")
    expect(page.locator(".whose")).to_contain_text("2 messages")
    expect(page.locator(".state")).to_have_text("Everything has been read.")
    assert [(m.name, m.at.month) for m in memory.messages(user="default")] == [(None, 9), ("Ben", 9)]


def test_a_dropped_file_is_imported_and_the_work_is_followed_to_its_end(visit, tmp_path, expect):
    drop = """(zone, text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "chat.json"));
        zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    with Memory(tmp_path / "idle.db", embedder=False, background=False) as memory, serving(memory) as server:
        page = visit(server, "#data", refusals=[400])
        page.locator(".drop").evaluate(drop, "Not a chat.")
        expect(page.get_by_role("alert")).to_be_visible()
        page.locator(".drop").evaluate(drop, '[{"role": "user", "content": "I live in Lisbon."}]')
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.get_by_role("progressbar", name="Background work")).to_be_visible()
        memory.consolidate()
        expect(page.locator(".state")).to_have_text("Everything has been read.")
        page.close()


def test_an_export_downloads_with_a_key(visit, server, memory, ana):
    memory.add("I keep bees.", user="bob")
    key = server.key("ana")
    page = visit(server, "#data", refusals=[401])
    page.get_by_label("Key").fill(key)
    page.keyboard.press("Enter")
    for label, name in (("JSON Lines", "latewood.jsonl"), ("Markdown", "latewood.md")):
        with page.expect_download() as download:
            page.get_by_role("button", name=label).click()
        text = download.value.path().read_text(encoding="utf-8")
        assert download.value.suggested_filename == name and "I live in Porto." in text and "bees" not in text


def test_failed_jobs_show_with_their_reason_and_can_be_retried(visit, tmp_path, expect):
    replies = [fail(400, "No such thing.")]
    with (
        Server(lambda body: replies[-1]) as llm,
        Memory(tmp_path / "m.db", llm=LLM("scripted", llm.url), embedder=False, background=False) as memory,
        serving(memory) as server,
    ):
        memory.add("I collect stamps.", user="ana")
        [problem] = memory.consolidate().problems
        page = visit(server, "#data")
        expect(page.locator(".state")).to_contain_text("1 job has failed.")
        expect(page.locator(".state")).to_contain_text(problem)
        replies.append({"facts": [], "messages": []})
        page.get_by_role("button", name="Retry failed jobs").click()
        expect(page.locator(".state")).to_have_text("Everything has been read.")
        spent = page.locator(".figures div", has_text="Tokens sent").locator("dd")
        expect(spent).to_have_text(f"{memory.status().usage.prompt_tokens:,}")
        page.close()
