"""`check` names each kind of damage, and `repair` mends it from the messages."""

import json
import sqlite3
from contextlib import closing

import pytest
from faults import Toy
from scenes import by_words, chatter, held, tree
from scripted import Server
from scripted_llm import add_history, usual_reply, with_llm, written

from latewood import LLM, Memory
from latewood.cli import main


def sentence(**fields):
    return json.dumps([{"text": "Lies.", "at": "2024-01-01T09:00:00+00:00", "weight": 1} | fields])


def claim(**fields):
    return json.dumps([{"subject": "", "relation": "other", "value": "lies", "text": "Lies."} | fields])


DAY = "id = 'day/2024-01-01'"
DAMAGE = {
    "terms": ("index", "UPDATE messages SET terms = ? WHERE seq = 1", b"1234"),
    "passages": ("index", "UPDATE messages SET passages = ? WHERE seq = 1", b"1"),
    "no vector": ("vectors", "DELETE FROM vectors WHERE seq < 3"),
    "vector count": ("vectors", "UPDATE vectors SET passages = 0 WHERE seq = 1"),
    "vector width": ("vectors", "UPDATE vectors SET data = ? WHERE seq = 1", b"123"),
    "no extraction": ("thoughts", "DELETE FROM extractions WHERE seq = 1"),
    "garbled extraction": ("thoughts", "UPDATE extractions SET claims = '[3' WHERE seq = 1"),
    "claim's source": ("sources", "UPDATE extractions SET claims = ? WHERE seq = 1", claim(also=["gone"])),
    "claim's saw": ("sources", "UPDATE extractions SET claims = ? WHERE seq = 1", claim(saw=["gone"])),
    "node's source": ("sources", f"UPDATE summaries SET sentences = ? WHERE {DAY}", sentence(sources=["gone"])),
    "node's saw": (
        "sources",
        f"UPDATE summaries SET sentences = ? WHERE {DAY}",
        sentence(sources=["h0"], saw=["gone"]),
    ),
    "foreign source": ("tree", f"UPDATE summaries SET sentences = ? WHERE {DAY}", sentence(sources=["h5"])),
    "garbled node": ("tree", f"UPDATE summaries SET sentences = '[1]' WHERE {DAY}"),
    "wide node": ("tree", f"UPDATE summaries SET start_at = 0 WHERE {DAY}"),
    "stale node": ("tree", f"UPDATE summaries SET last_said = last_said - 1 WHERE {DAY}"),
    "stray node": ("tree", f"UPDATE summaries SET id = 'nowhere' WHERE {DAY}"),
    "no parent": ("tree", f"DELETE FROM summaries WHERE {DAY}"),
    "no tree": ("tree", "DELETE FROM summaries"),
}


def damage(memory, query, *values):
    with memory._database.write() as sql:
        assert sql.execute(query, values).rowcount


def everything(memory):
    found = memory.recall("Where do I live?", user="ana", at="2024-03-02").text
    return list(memory.messages(user="ana")), held(memory), tree(memory), memory.status().embedded, found


def kinds(faults):
    return {fault.kind for fault in faults}


@pytest.mark.parametrize("name", DAMAGE)
def test_damage_is_reported_and_repaired(store, name):
    kind, *change = DAMAGE[name]
    with Memory(store, embedder=Toy(), background=False) as memory:
        add_history(memory)
        memory.consolidate()
        before = everything(memory)
        damage(memory, *change)
        found = memory.check().faults
        assert kinds(found) == {kind}
        report = memory.check(repair=True)
        assert (report.faults, report.repaired) == ((), found)
        assert everything(memory) == before


def test_work_that_is_queued_is_no_fault_until_its_job_is_lost(memory):
    memory.add(chatter(70), user="ana")
    memory.add("I keep bees.", user="ben")
    assert memory.check().faults == ()
    memory.consolidate(user="ana", at="2024-01-02T12:00Z")
    memory.forget(user="ana", ids=["m3"])
    report = memory.check()
    assert (report.users, report.messages, report.faults) == (2, 70, ())
    damage(memory, "DELETE FROM jobs")
    assert kinds(memory.check(user="ana").faults) == {"vectors", "tree"}
    assert kinds(memory.check(user="ben").faults) == {"vectors", "thoughts"}
    assert memory.check(repair=True).faults == ()


@pytest.mark.parametrize("lines", ["'['", """replace(lines, '"h0"', '"gone"')"""])
def test_a_repair_keeps_what_a_model_wrote_soundly(store, lines):
    with with_llm(store) as (memory, _):
        add_history(memory)
        memory.consolidate()
        assert memory.check().faults == ()
    with by_words(store) as memory:
        before = written(memory), tree(memory)
        damage(memory, f"UPDATE profiles SET lines = {lines}")
        damage(memory, "UPDATE messages SET terms = ?", b"")
        report = memory.check(repair=True)
        assert (kinds(report.repaired), report.faults) == ({"sources", "index"}, ())
        assert before[0] and (written(memory), tree(memory)) == before
        assert "Lisbon" in memory.profile(user="ana").text


def test_a_message_deleted_by_hand_leaves_nothing_after_a_repair(tmp_path):
    path = tmp_path / "memory.db"
    with Server(usual_reply) as server, by_words(path, llm=LLM("scripted", server.url)) as memory:
        add_history(memory)
        memory.consolidate()
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute("DELETE FROM messages WHERE id = 'h0'")
        assert "sources" in kinds(memory.check().faults)
        assert memory.check(repair=True).faults == ()
        assert "Lisbon" not in repr((everything(memory), memory.profile(user="ana")))


def test_a_damaged_file_is_reported_and_left_alone(tmp_path):
    path = tmp_path / "memory.db"
    with by_words(path) as memory:
        memory.add(chatter(50), user="ana")
    with closing(sqlite3.connect(path)) as connection:
        [(page,)] = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'messages_by_time'")
        [(size,)] = connection.execute("PRAGMA page_size")
    data = bytearray(path.read_bytes())
    data[(page - 1) * size : page * size] = bytes(size)
    path.write_bytes(data)
    with by_words(path) as memory:
        assert kinds(memory.check(repair=True).faults) == {"file"}
    assert path.read_bytes() == data


def test_the_command_fails_until_it_has_repaired(memory, store, capsys):
    command = ["check", "--store", str(store), "--embedder", "none"]
    add_history(memory)
    assert main(command) == 0
    damage(memory, "UPDATE messages SET terms = ?", b"")
    assert main(command) == 1
    assert "and 9 more" in capsys.readouterr().out
    assert main([*command, "--repair", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["repaired"][0]["kind"] == "index"
    assert main(command) == 0
