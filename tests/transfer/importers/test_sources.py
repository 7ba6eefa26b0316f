"""Where a history is found: in folders and zips, and up to the limit on one conversation."""

import json
import zipfile

import pytest

from latewood.errors import InputError
from latewood.transfer.importers import cursor, sources, whatsapp

pytestmark = pytest.mark.sqlite_only

CHAT = "21/09/2024, 20:15 - Ana: I moved to Lisbon\n21/09/2024, 20:16 - Ben: <Media omitted>\n"
LIMIT = 2 << 20


def said(memory, user="ana"):
    return [message.content for message in memory.messages(user=user)]


def conversation(key, *texts):
    turns = [{"uuid": f"{key}{n}", "sender": "human", "text": text} for n, text in enumerate(texts)]
    return {"uuid": key, "chat_messages": turns}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def folder(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(content, encoding="utf-8")
    return path


@pytest.mark.parametrize("name", ["_chat.txt", "WhatsApp Chat with Ben.txt", "与小明的 WhatsApp 聊天.txt", "Ben.txt"])
def test_a_zipped_whatsapp_chat_is_found_among_its_media(memory, tmp_path, name):
    files = {"IMG-20240921-WA0001.jpg": b"\xff\xd8\0\1", f"__MACOSX/._{name}": b"\0\5", name: CHAT}
    report = memory.import_file(zipped(tmp_path / "chat.zip", files), user="ana", me="Ana")
    assert (report.format, report.skipped, said(memory)) == ("whatsapp", (), ["I moved to Lisbon"])
    assert memory.import_file(folder(tmp_path / "unpacked", {name: CHAT}), user="ana", me="Ana").already_there == 1


def test_an_encrypted_zip_is_refused(memory, tmp_path):
    with zipfile.ZipFile(tmp_path / "chat.zip", "w") as archive:
        archive.writestr("_chat.txt", CHAT)
        archive.getinfo("_chat.txt").flag_bits |= 1  # zipfile cannot encrypt, but can say in its index that it did.
    with pytest.raises(InputError, match="is encrypted"):
        memory.import_file(tmp_path / "chat.zip", user="ana")


def test_of_an_unpacked_export_only_the_history_is_read(memory, tmp_path):
    files = {"data/conversations.json": json.dumps([conversation("a", "One")]), "users.json": "{}"}
    report = memory.import_file(folder(tmp_path / "export", files), user="ana")
    assert (report.format, report.skipped, said(memory)) == ("claude", (), ["One"])


def test_any_other_folder_is_read_file_by_file(memory, tmp_path):
    files = {"a.json": '[{"role": "user", "content": "One"}]', "b/chat.txt": CHAT, "c.txt": "Dear diary", ".d.txt": "?"}
    path = folder(tmp_path / "chats", files)
    with pytest.raises(InputError, match="Nobody called 'Anna'"):
        memory.import_file(path, user="ana", me="Anna")
    report = memory.import_file(path, user="ana", me="Ana")
    assert (said(memory), [skip.place for skip in report.skipped]) == (["I moved to Lisbon", "One"], ["c.txt"])
    with pytest.raises(InputError, match="holds no history"):
        memory.import_file(folder(tmp_path / "photos", {"a.jpg": ""}), user="ana")


@pytest.mark.parametrize("pack", [folder, zipped])
def test_our_own_export_is_not_taken_for_one_users_chat(memory, tmp_path, pack):
    for user in ("ana", "bob"):
        memory.add(f"I am {user}.", user=user)
    memory.export(tmp_path / "all.jsonl")
    path = pack(tmp_path / "packed", {"all.jsonl": (tmp_path / "all.jsonl").read_text("utf-8")})
    with pytest.raises(InputError, match="by itself"):
        memory.import_file(path, default_user="default")
    assert said(memory, "default") == []


@pytest.fixture
def lowered(monkeypatch, tmp_path):
    for module in (cursor, sources, whatsapp):
        monkeypatch.setattr(module, "MAX_CONVERSATION_CHARACTERS", LIMIT)
    return lambda content: folder(tmp_path, {"history": content}) / "history"


def test_a_conversation_over_the_limit_is_skipped(memory, lowered):
    large = conversation("b", *["x" * (LIMIT // 8)] * 16)
    path = lowered(json.dumps([conversation("a", "One"), large, conversation("c", "Three")]))
    [skip] = memory.import_file(path, user="ana").skipped
    assert (said(memory), skip.place) == (["One", "Three"], "history, item 2") and "256 MB" in skip.reason


def test_a_text_over_the_limit_says_that_it_ends_the_reading(memory, lowered):
    path = lowered(json.dumps([conversation("a", "One"), conversation("b", "x" * 2 * LIMIT), conversation("c", "Hi")]))
    [skip] = memory.import_file(path, user="ana").skipped
    assert said(memory) == ["One"] and "256 MB" in skip.reason and "Nothing after it was read" in skip.reason


@pytest.mark.parametrize(
    ("start", "more"),
    [('{"role": "user", "content": "One"}\n' * 2, "x" * 1024), ("role,text\n", "x" * 1024), (CHAT, "x" * 1023 + "\n")],
    ids=["jsonl", "csv", "whatsapp"],
)
def test_a_line_or_a_chat_message_over_the_limit_is_an_error(memory, lowered, start, more):
    with pytest.raises(InputError, match="256 MB"):
        memory.import_file(lowered(start + more * (LIMIT >> 9)), user="ana")
