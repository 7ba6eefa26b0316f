"""The file readers: each format with its pitfalls, files saved differently, and broken ones."""

import json
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from latewood.arguments import read_id, read_metadata, storable
from latewood.errors import InputError
from latewood.transfer.importers import Conversation, Note, Skipped, read_history

SAMPLES = {path.name: path.read_text("utf-8") for path in sorted((Path(__file__).parent / "samples").iterdir())}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_history(tmp_path / "file", **options))

    return read


def drafts(found):
    return [draft for each in found if isinstance(each, Conversation) for draft in each.drafts]


def texts(found):
    return [draft.content for draft in drafts(found)]


def skipped(found):
    return [each.place for each in found if isinstance(each, Skipped)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("chatgpt.json", ["I run a café", "Lovely", "Round"]),
        ("openai.jsonl", ["Hi", "Olá", "Hi", "My café"]),
        ("telegram.json", ["I love São Paulo", "Nice"]),
        ("whatsapp.txt", ["I moved to São Paulo\nand I love it", "ok", "ok", "Note: the café is great"]),
    ],
)
def test_only_what_was_said_is_read_each_with_its_own_id(read, name, expected):
    found = read(SAMPLES[name])
    assert texts(found) == expected
    assert len({draft.id for draft in drafts(found)}) == len(expected)


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"])
def test_encodings_and_line_ends_change_nothing(read, name, encoding):
    assert drafts(read(SAMPLES[name].replace("\n", "\r\n").encode(encoding))) == drafts(read(SAMPLES[name]))


@pytest.mark.parametrize("name", ["chat.csv", "chatgpt.json", "openai.jsonl"])
def test_a_markdown_fence_changes_nothing(read, name):
    found = read(f"```\n{SAMPLES[name]}```\n")
    assert (drafts(found), skipped(found)) == (drafts(read(SAMPLES[name])), [])


def test_claude_gives_the_live_branch_without_thinking(read):
    blocks = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "New"}]
    messages = [
        {"uuid": "a", "sender": "human", "text": "Hi", "created_at": None},
        {"uuid": "b", "parent_message_uuid": "a", "sender": "assistant", "text": "Old"},
        {"uuid": "c", "parent_message_uuid": "a", "sender": "assistant", "text": "hm New", "content": blocks},
    ]
    found = read([{"uuid": "x", "chat_messages": 3}, {"uuid": "y", "chat_messages": messages}])
    assert (texts(found), skipped(found)) == (["Hi", "New"], ["file, item 1"])


def test_sharegpt_loses_its_markup_and_tool_turns(read):
    turns = [("human", "Is <p> a tag?"), ("observation", "42"), ("gpt", "2 / 2<p>Yes &amp; no</p>")]
    found = read([{"conversations": [{"from": who, "value": text} for who, text in turns]}])
    assert texts(found) == ["Is <p> a tag?", "Yes & no"]


def test_mem0_names_its_users_and_warns_of_the_cap(read):
    found = read({"results": [{"id": n, "memory": f"Fact {n}", "user_id": f"u{n % 2}"} for n in range(100)]})
    assert [(each.user, len(each.drafts)) for each in found[:2]] == [("u0", 50), ("u1", 50)]
    assert "exactly 100" in found[2].text


@pytest.mark.parametrize(
    "header",
    [
        "9/21/24, 8:15\u202fPM - ",
        "\u200f[21/09/2024, 8:15:00\u2009PM] ",
        "21/9/2024 8:15 p.\xa0m. - ",
        "[21.09.24, 20:15:00] ",
        "21/09/24 20.15 - ",
        "2024-09-21, 8:15 p.m. - ",
        "2024/9/21 晚上8:15 - ",
    ],
)
def test_whatsapp_in_every_locale(read, header):
    (draft,) = drafts(read(f"{header}+1 555 0100: hi\n"))
    assert (draft.name, draft.content, str(draft.at)) == ("+1 555 0100", "hi", "2024-09-21 20:15:00")


def test_me_loses_the_name_but_not_the_id(read):
    plain, mine = read(SAMPLES["whatsapp.txt"]), read(SAMPLES["whatsapp.txt"], me="ana")
    assert [draft.name for draft in drafts(mine)] == [None, "Ben", "Ben", None]
    assert [draft.id for draft in drafts(mine)] == [draft.id for draft in drafts(plain)]
    assert isinstance(plain[-1], Note) and "'Ana', 'Ben'" in plain[-1].text
    with pytest.raises(InputError, match="'Ana', 'Ben'"):
        read(SAMPLES["whatsapp.txt"], me="Anna")


def test_an_export_that_starts_later_has_the_same_ids(read):
    whole = SAMPLES["whatsapp.txt"]
    later = whole[whole.index("3/9/24, 8:16") :]
    assert [draft.id for draft in drafts(read(later))] == [draft.id for draft in drafts(read(whole))][1:]


@pytest.mark.parametrize("content", ["3/4/24, 08:15 - Ana: hi", "date,text\n3/4/2024,hi"])
def test_an_ambiguous_date_names_the_flag(read, content):
    with pytest.raises(InputError, match="--date-order"):
        read(content)
    assert drafts(read(content, date_order="dmy"))[0].at.month == 4


@pytest.mark.parametrize(
    "spelling",
    ["21.09.2024 20:15", "Sat, Sep 21st, 2024 at 8:15 PM", "21-Sep-24 20:15", "2024年9月21日 20:15", "45556.84375"],
)
def test_a_chinese_table_with_a_title_and_other_dates(read, spelling):
    (draft,) = drafts(read(f"聊天记录\n\n时间;角色;内容\n;;\n{spelling};助手;你好\n".encode("gb18030")))
    assert (draft.role, draft.content, str(draft.at)) == ("assistant", "你好", "2024-09-21 20:15:00")


def test_broken_rows_lines_and_items_are_skipped(read):
    one, two = (json.dumps({"role": "user", "content": text}) for text in ("one", "two"))
    for content, place in [
        ('role,text\nuser,one\nuser,"open\nuser,two\n', "file, line 3"),
        (f"{one}\n{one[:-3]}\n{two}\n", "file, line 2"),
        (f'[{one}, {{"role": oops}}, {two}]', "file, item 2"),
        (f"[{one}, {two}, {one[:-3]}", "file, item 3"),
    ]:
        found = read(content)
        assert (texts(found), skipped(found)) == (["one", "two"], [place])


def test_a_long_chat_comes_in_pieces(read):
    messages = [{"id": n, "type": "message", "date": "2024-03-09", "from": "A", "text": "x" * 400} for n in range(4500)]
    assert [len(each.drafts) for each in read({"id": 7, "messages": messages}, me="A")] == [2000, 2000, 500]


def test_a_message_over_the_limit_is_split(read):
    parts = texts(read([{"role": "user", "content": "好" * 500_000}]))
    assert (len(parts), "".join(parts)) == (2, "好" * 500_000)


def test_split_files_in_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("user.json", "{}")
        for number, conversation in enumerate(json.loads(SAMPLES["chatgpt.json"])):
            archive.writestr(f"export/conversations-00{number}.json", json.dumps([conversation]))
    steps = []
    history = read_history(tmp_path / "export.zip", progress=lambda *step: steps.append(step))
    assert (history.format, texts(history)) == ("chatgpt", ["I run a café", "Lovely", "Round"])
    assert steps == sorted(steps) and steps[-1][0] == steps[-1][1]


def test_zip_expansion_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations.json", b" " * (40 << 20))
    with pytest.raises(InputError, match="expands"):
        read_history(tmp_path / "export.zip")


@pytest.mark.parametrize(
    ("content", "cause"),
    [("[" * 100_000, "nested"), ("Dear diary", "Expected"), ("role,text\n", "Expected"), (b"PK\3\4 cut", "damaged")],
    ids=["nesting", "prose", "header", "zip"],
)
def test_a_refusal_names_its_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@settings(derandomize=True, deadline=None, max_examples=300, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(sorted(SAMPLES)),
    st.integers(0, 1500),
    st.integers(0, 12),
    st.binary(max_size=4) | st.sampled_from([b'"', b"[", b"{}", b"null", b"\\ud83d", b"\n", b",", b"1e999"]),
)
def test_a_damaged_file_gives_storable_drafts_or_an_input_error(read, name, start, length, insert):
    data = SAMPLES[name].encode()
    start %= len(data)
    found = []
    with suppress(InputError):
        found = read(data[:start] + insert + data[start + length :])
    for draft in drafts(found):
        assert storable(draft.content) == draft.content.strip() != ""
        assert read_id(draft.id, "id") and read_metadata(draft.metadata)


@pytest.mark.parametrize(
    "header",
    ["Question,Answer", "prompt,response", "user,assistant", "message,reply", "问题,回答", "question,answer,note"],
)
def test_a_row_may_be_a_question_and_its_answer(read, header):
    found = read(f'{header}\nWhere?,"In Lisbon, by the sea"\nWhy?,\n')
    said = [(draft.role, draft.content) for draft in drafts(found)]
    assert said == [("user", "Where?"), ("assistant", "In Lisbon, by the sea"), ("user", "Why?")]
    assert found[0].user is None and not skipped(found)


@pytest.mark.parametrize("header", ["user_id,text", "User,Message", "用户,内容", "user,question,answer"])
def test_a_user_column_says_whose_each_row_is_whatever_lies_between(read, header):
    found = read(f"{header}\nana,Hi\nbob,Hello\nana,Yes\n,Whose?\n")
    assert [(each.user, texts([each])) for each in found] == [
        ("ana", ["Hi", "Yes"]),
        ("bob", ["Hello"]),
        (None, ["Whose?"]),
    ]
    assert found[0].drafts == drafts(read(f"{header}\nana,Hi\nana,Yes\n"))
