"""Erasing does its slow work with no lock held, and can leave the scrub for later."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from scenes import by_words, bytes_beside, chatter, contents, tree, wait_until

from latewood import InputError, erasure
from latewood.jobs import remake
from latewood.store import sqlite


@pytest.mark.parametrize(("module", "step"), [(erasure, "preview"), (remake, "gather")], ids=["preview", "summaries"])
def test_others_write_during_the_slow_steps(memory, store, monkeypatch, module, step):
    memory.add(chatter(30), user="ana")
    memory.consolidate()
    monkeypatch.setattr(sqlite, "PATIENCE", 0.1)
    real = getattr(module, step)
    with by_words(store) as other:

        def with_an_add(*arguments, **options):
            other.add("Hello.", user="bo")
            return real(*arguments, **options)

        monkeypatch.setattr(module, step, with_an_add)
        assert memory.forget(user="ana", ids=["m3"]).messages == ("m3",)
    assert contents(memory, "bo")


def test_a_message_that_joins_the_choice_during_the_preview_goes_too(memory, monkeypatch):
    memory.add({"id": "first", "content": "One."}, user="ana", session="s")
    real = erasure.preview

    def with_an_add(*arguments, **options):
        memory.add({"id": "second", "content": "Two."}, user="ana", session="s")
        return real(*arguments, **options)

    monkeypatch.setattr(erasure, "preview", with_an_add)
    assert memory.forget(user="ana", session="s").messages == ("first", "second")


def test_summaries_come_back_after_a_crash_that_follows_the_delete(memory, monkeypatch):
    memory.add(chatter(30), user="ana")
    memory.consolidate()
    before = set(tree(memory))
    monkeypatch.setattr(erasure, "finish_remaking", lambda *_: None)
    memory.forget(user="ana", ids=["m3"])
    assert "month/2024-01-01" not in tree(memory) and memory.check().faults == ()
    memory.consolidate()
    assert before - set(tree(memory)) == {"session/2024-01-01/auto-20240101T120000Z"}


@pytest.mark.sqlite_only
def test_others_write_while_the_scrub_waits_for_a_reader(memory, store):
    memory.add({"id": "gone", "content": "I moved to Zamora."}, user="ana")
    with ThreadPoolExecutor() as pool, closing(sqlite3.connect(store)) as reader:
        reader.execute("BEGIN").execute("SELECT count(*) FROM messages").fetchall()
        erasing = pool.submit(memory.forget, user="ana", ids=["gone"])
        wait_until(lambda: not contents(memory))
        for number in range(20):
            memory.add(f"Hello {number}.", user="bo")
        assert not erasing.done()
        reader.rollback()
        erasing.result()
    assert b"Zamora" not in bytes_beside(store)


@pytest.mark.sqlite_only
def test_the_scrub_can_be_left_to_a_later_call(memory, store):
    memory.add([{"id": city, "content": f"I saw {city}."} for city in ("Zamora", "Zagreb")], user="ana")
    for city in ("Zamora", "Zagreb"):
        memory.forget(user="ana", ids=[city], scrub=False)
    assert contents(memory) == [] and b"Zamora" in bytes_beside(store)
    assert "Erased text may still be in the store's files" in memory.status().problems[0]
    memory.consolidate()
    assert b"I saw Za" not in bytes_beside(store) and memory.status().problems == ()


def test_other_words_under_an_erased_id_are_refused_and_the_same_are_skipped(memory):
    memory.add({"id": "a", "content": "I moved to Zamora."}, user="ana")
    memory.forget(user="ana", ids=["a"])
    assert memory.add({"id": "a", "content": "I moved to Zamora."}, user="ana") == []
    with pytest.raises(InputError, match="'a' belonged to a message that was erased"):
        memory.add(["Hello.", {"id": "a", "content": "I like tea."}], user="ana")
    assert contents(memory) == []
