"""An import adds only what is new, in batches."""

import json

import pytest
from scenes import contents
from scripted_llm import tasks, with_llm

from latewood import InputError
from latewood.ingest import messages


def saved(path, texts):
    """A Claude export with a conversation of one exchange for each text."""
    chats = (
        [{"uuid": f"u{n}", "sender": "human", "text": text}, {"uuid": f"a{n}", "sender": "assistant", "text": "Noted."}]
        for n, text in enumerate(texts)
    )
    path.write_text(json.dumps([{"uuid": f"c{n}", "chat_messages": chat} for n, chat in enumerate(chats)]))
    return path


def test_only_what_is_new_is_added(memory, tmp_path):
    path = saved(tmp_path / "a.json", ["One.", "Two.", "Three."])
    with pytest.raises(InputError, match="user="):
        memory.import_file(path)
    assert memory.import_file(path, user="ana", dry_run=True).added == 6
    assert not memory.users()
    memory.import_file(path, user="ana", at="2024-03-12")
    assert {message.at.year for message in memory.messages(user="ana")} == {2024}
    memory.forget(user="ana", ids=[m.id for m in memory.messages(user="ana") if m.content == "Two."])
    report = memory.import_file(saved(path, ["One.", "Two.", "Edited.", "Four."]), user="ana")
    assert (report.added, report.already_there, report.erased, report.changed) == (2, 4, 1, 1)
    assert [text for text in contents(memory) if text != "Noted."] == ["One.", "Three.", "Four."]


def test_a_conversation_that_cannot_be_stored_does_not_sink_its_batch(memory, tmp_path, monkeypatch):
    pack = messages.pack_passages

    def failing(content, today):
        if content == "Two.":
            raise OverflowError("date value out of range")
        return pack(content, today)

    monkeypatch.setattr(messages, "pack_passages", failing)
    report = memory.import_file(saved(tmp_path / "a.json", ["One.", "Two.", "Three."]), user="ana")
    assert (report.added, len(report.skipped)) == (4, 1)


@pytest.mark.parametrize(("exchanges", "windows"), [(2, 1), (38, 2)])
def test_the_llm_reads_an_import_in_bulk(store, tmp_path, exchanges, windows):
    path = saved(tmp_path / "a.json", [f"The ferry {n} was late." for n in range(exchanges)])
    with with_llm(store) as (memory, server):
        report = memory.import_file(path, user="ana", at="2024-03-12")
        memory.consolidate()
        assert tasks(server).count("extract") == windows
        assert len(server.requests) <= report.llm_calls
