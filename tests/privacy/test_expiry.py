"""What has expired is invisible at once, and then erased as `forget` erases."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from scenes import by_words, bytes_beside, contents, held, tree, wait_until
from scripted_llm import with_llm

from latewood import InputError, Memory, privacy
from latewood.privacy import expiry
from latewood.times import to_micros

NEXT_YEAR = datetime.now(UTC) + timedelta(days=365)
READS = {
    "recall": lambda memory, _: memory.recall("Where do I live?", user="ana", at="2024-03-01"),
    "facts": lambda memory, _: memory.facts(user="ana", history=True),
    "profile": lambda memory, _: memory.profile(user="ana"),
    "timeline": lambda memory, _: tree(memory),
    "messages": lambda memory, _: contents(memory),
    "export": lambda memory, folder: Path(memory.export(folder / "all.jsonl").path).read_text(),
    "backup": lambda memory, folder: memory.backup(folder / "copy.db").read_bytes(),
}


@pytest.fixture
def a_year_passes(monkeypatch):
    def turn_the_clock():
        for module in (privacy, expiry):
            monkeypatch.setattr(module, "now_micros", lambda: to_micros(NEXT_YEAR))

    return turn_the_clock


def tell(memory):
    memory.add("I live in Leeds.", user="ana", at="2024-01-01")
    memory.add({"id": "move", "content": "I moved to Zamora."}, user="ana", at="2024-02-01", expires=NEXT_YEAR)
    memory.consolidate()


@pytest.mark.sqlite_only
@pytest.mark.parametrize("read", READS.values(), ids=READS)
def test_no_read_shows_what_has_expired_though_no_job_has_run(memory, tmp_path, a_year_passes, read):
    tell(memory)
    assert "Zamora" in repr(read(memory, tmp_path))
    a_year_passes()
    assert "Leeds" in (shown := repr(read(memory, tmp_path))) and "Zamora" not in shown


def test_it_is_erased_as_forget_would(memory, store, a_year_passes):
    tell(memory)
    assert next(memory.messages(user="ana", ids=["move"])).expires == NEXT_YEAR
    a_year_passes()
    assert memory.consolidate().failed == 0
    assert b"Zamora" not in bytes_beside(store)
    assert held(memory) == [("lives_in", "Leeds")] and memory.check().faults == ()
    assert memory.add("I moved to Zamora.", user="ana", at="2024-02-01") == []


def test_a_worker_erases_one_after_another_with_no_one_asking(store):
    with Memory(store, embedder=False) as memory:
        soon = [datetime.now(UTC) + timedelta(seconds=seconds) for seconds in (0.3, 0.6)]
        memory.add(
            [{"content": "Gate Zamora.", "expires": soon[0]}, {"content": "Gate Zagreb.", "expires": soon[1]}],
            user="ana",
        )
        memory.add("I live in Leeds.", user="ana")
        wait_until(lambda: b"Gate Za" not in bytes_beside(store))
        assert contents(memory) == ["I live in Leeds."]


def test_consolidating_as_of_a_later_time_erases_nothing_early(memory):
    tell(memory)
    assert memory.consolidate(at=NEXT_YEAR + timedelta(days=1)).failed == 0
    assert len(contents(memory)) == 2


def test_an_llm_is_not_sent_what_expired_while_its_job_waited(store):
    with with_llm(store) as (memory, server):
        memory.add([{"content": "I moved to Zamora.", "expires": "2024-01-01"}, "I like tea."], user="ana")
        memory.consolidate()
        assert server.requests and not any("Zamora" in request.prompt for request in server.requests)


def test_keep_days_takes_old_messages_those_that_come_later_and_no_one_elses(memory, store):
    old, recent = (datetime.now(UTC) - timedelta(days=days) for days in (31, 29))
    for user in ("ana", "bo"):
        memory.add([{"content": f"Old {user}.", "at": old}, {"content": "Recent.", "at": recent}], user=user)
    assert (memory.set_user("ana", keep_days=30).messages, memory.set_user("ana", name="Ana").keep_days) == (1, 30)
    memory.add("Old and late.", user="ana", at=old)
    assert [user.messages for user in memory.users()] == [1, 2]
    memory.consolidate()
    assert b"Old ana" not in (left := bytes_beside(store)) and b"Old and" not in left
    assert memory.set_user("ana", keep_days=0).keep_days is None
    memory.add("Old and kept.", user="ana", at=old)
    assert contents(memory) == ["Old and kept.", "Recent."]


def test_expiry_survives_an_export_and_erases_nothing_that_was_there(memory, tmp_path, a_year_passes):
    tell(memory)
    memory.set_user("ana", keep_days=36_500)
    memory.export(tmp_path / "all.jsonl")
    with by_words(tmp_path / "copy.db") as copy:
        copy.add("Mine.", user="bo")
        for user in ("ana", "bo"):
            copy.import_file(tmp_path / "all.jsonl", user=user)
        a_year_passes()
        assert [(user.keep_days, user.messages) for user in copy.users()] == [(36_500, 1), (None, 2)]


@pytest.mark.sqlite_only
def test_wrong_values_name_their_cause(memory):
    with pytest.raises(InputError, match="expires"):
        memory.add("Hello.", user="ana", expires="soon")
    for days in (-1, 1.5, True, "30", 10**9):
        with pytest.raises(InputError, match="keep_days must be a whole number"):
            memory.set_user("ana", keep_days=days)
