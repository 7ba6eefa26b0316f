"""Vectors come after the message, and their absence never loses it."""

import logging

import pytest
from scenes import Switched, chatter, sources

from latewood import InputError, Memory, ModelError

TURNS = [
    {"id": "dog", "content": "My puppy chewed the sofa.", "session": "a"},
    {"id": "tax", "content": "The tax return is overdue.", "session": "b"},
]


def found_by_meaning(memory):
    return sources(memory.recall("dog", user="ana"))[:1] == ["dog"]


def test_recall_embeds_a_small_backlog_first(embedding_memory):
    embedding_memory.add(TURNS, user="ana")
    assert embedding_memory.status().embedded == 0
    assert found_by_meaning(embedding_memory)


def test_a_large_backlog_is_found_by_its_words(embedding_memory):
    embedding_memory.add([*chatter(300), *TURNS], user="ana")
    assert sources(embedding_memory.recall("puppy", user="ana"))[0] == "dog"
    assert embedding_memory.status().embedded < 300


@pytest.mark.parametrize("width", [384, 128])
def test_another_embedder_is_noticed_and_reindex_mends_it(store, width):
    class Cut(Switched):
        def embed(self, texts, *, query=False):
            return super().embed(texts, query=query)[:, :width]

    with Memory(store, embedder="all-MiniLM-L6-v2", background=False) as first:
        first.add(TURNS, user="ana")
        assert found_by_meaning(first)
        with Memory(store, embedder=Cut(), background=False) as second:
            assert "reindex" in second.status().problems[0]
            assert not found_by_meaning(second)
            assert sources(second.recall("puppy", user="ana")) == ["dog"]
            assert second.reindex().failed == 0
            assert second.status().problems == ()
            assert found_by_meaning(second)
        assert sources(first.recall("puppy", user="ana")) == ["dog"]


def test_reindex_keeps_the_vectors_if_the_embedder_is_down(embedding_memory, store):
    embedding_memory.add(TURNS, user="ana")
    embedding_memory.consolidate()
    with Memory(store, embedder=Switched(on=False), background=False) as broken, pytest.raises(ModelError):
        broken.reindex()
    assert embedding_memory.status().embedded == 2


def test_reindex_needs_an_embedder(memory):
    with pytest.raises(InputError, match="embedder"):
        memory.reindex()


def test_words_serve_through_an_outage_that_is_logged_once_without_text(store, caplog):
    caplog.set_level(logging.DEBUG, "latewood")
    embedder = Switched(on=False)
    with Memory(store, embedder=embedder, background=False) as memory:
        memory.add(TURNS, user="ana")
        for _ in range(8):
            assert memory.consolidate().failed == 1
        assert sources(memory.recall("puppy", user="ana")) == ["dog"]
        assert not found_by_meaning(memory)
        assert len(caplog.records) == 1
        assert memory.status().problems
        assert "puppy" not in caplog.text + repr(memory.status())
        embedder.on = True
        assert memory.consolidate().failed == 0
        assert memory.status().problems == ()
        assert found_by_meaning(memory)
