"""Reading chats to train on, and holding some out. The chats are fiction."""

import gzip
import json
import sys

import pytest

from latewood import InputError
from latewood.cli import main
from latewood.tuning.lora.chats import Chat, Turn, hold_out, read_chats

ASKED = {"role": "user", "content": "Olá\u2028?"}
GOOD = json.dumps({"messages": [ASKED, {"role": "assistant", "content": "你好"}]}, ensure_ascii=False)
TURNS = (Turn("user", "Olá\u2028?"), Turn("assistant", "你好", learnt=True))


def file_of(tmp_path, *lines):
    path = tmp_path / "chats.jsonl"
    lines = [line if isinstance(line, str) else json.dumps(line) for line in lines]
    path.write_text("\n".join([*lines, *[GOOD] * 10]), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("windows.jsonl", f"{GOOD}\r\n\r\n".encode("utf-8-sig") * 10),
        ("powershell.jsonl", (f"{GOOD}\r\n" * 10).encode("utf-16")),
        ("packed.jsonl.gz", gzip.compress(f"{GOOD}\n".encode() * 10)),
        ("array.json", json.dumps([json.loads(GOOD)] * 10, indent=2).encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_is_read_however_it_was_saved(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert [chat.turns for chat in read_chats(tmp_path / name).chats] == [TURNS] * 10


def test_only_answers_of_weight_one_are_learnt(tmp_path):
    said = [("gpt", "Welcome."), ("human", "Hi"), ("gpt", "Hello."), ("human", "Bye"), ("gpt", " ")]
    shared = {"system": "Be kind.", "user_id": 7, "conversations": [{"from": f, "value": v} for f, v in said]}
    parts = {"role": "assistant", "content": [{"type": "text", "text": "Yes."}]}
    weighted = {"messages": [ASKED, {"role": "assistant", "content": "No.", "weight": 0}, ASKED, parts]}
    tools = {"messages": [ASKED, {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]}]}
    corpus = read_chats(file_of(tmp_path, shared, weighted, tools, {"messages": [ASKED]}))
    assert [[turn.content for turn in chat.turns if turn.learnt] for chat in corpus.chats[:2]] == [["Hello."], ["Yes."]]
    assert (corpus.chats[0].user, corpus.chats[0].turns[0]) == ("7", Turn("system", "Be kind."))
    assert (len(corpus.chats), corpus.with_tools, corpus.without_reply) == (12, 1, 1)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (GOOD[:-1], "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ({"prompt": "Hi"}, 'no list of "messages"'),
        ("7", 'no list of "messages"'),
        ({"messages": ["Hi"]}, "turn 1: it is not an object"),
        ({"messages": [ASKED, {"role": "therapist", "content": "Hi"}]}, "turn 2: the role 'therapist' is unknown"),
        ({"messages": [{"role": "user"}]}, 'turn 1: it has no "content"'),
        ({"messages": [ASKED | {"weight": 0.5}]}, "must be 0 or 1"),
    ],
    ids=range(8),
)
def test_a_malformed_line_is_named(tmp_path, line, reason):
    with pytest.raises(InputError, match=f"chats.jsonl, line 3: .*{reason}"):
        read_chats(file_of(tmp_path, GOOD, "", line))


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    (tmp_path / "cut.jsonl.gz").write_bytes(gzip.compress(f"{GOOD}\n".encode() * 50)[:-12])
    with pytest.raises(InputError, match="cannot be read to its end"):
        read_chats(tmp_path / "cut.jsonl.gz")


def chats_of(users):
    return [Chat("", (Turn("user", str(number)),), user) for number, user in enumerate(users)]


@pytest.mark.parametrize("seed", range(5))
def test_whole_users_are_held_out_and_never_the_larger_half(seed):
    split = hold_out(chats_of("abcd" * 3 + "e" * 20), 0.1, seed)
    assert split.by == "user" and len(split.held_out) == 3 and len(split.training) == 29
    assert {chat.user for chat in split.held_out}.isdisjoint(chat.user for chat in split.training)


def test_of_one_user_the_last_lines_are_held_out():
    chats = chats_of("a" * 20)
    assert hold_out(chats, 0.1, 0).held_out == chats[-2:]


def test_copies_of_a_line_stay_on_one_side():
    split = hold_out(chats_of([None] * 10) * 2, 0.2, 0)
    assert split.by == "line" and len(split.held_out) == 4 and set(split.held_out).isdisjoint(split.training)


def test_bad_input_is_refused_even_without_the_extra(tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "peft", None)
    path, folder = file_of(tmp_path), tmp_path / "tuned"

    def refusal(*options):
        assert main(["tune", "lora", str(path), str(folder), "--model", "any", *options]) == 1
        return capsys.readouterr().err

    assert "All the chats are the same" in refusal()
    path.write_text(GOOD, encoding="utf-8")
    assert "at least 10 chats" in refusal()
    file_of(tmp_path, GOOD.replace("Olá", "Hi"))
    assert "learning rate" in refusal("--learning-rate", "nan")
    assert "pip install 'latewood[lora]'" in refusal() and not folder.exists()
    (folder / "adapter").mkdir(parents=True)
    assert "would replace" in refusal()
