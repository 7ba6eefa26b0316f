"""Who reads: the learned reader where it can run, and the rules until then."""

import pytest
from scenes import by_words, tell

from latewood import InputError, Memory, ModelError, Settings
from latewood.models.embedder import LocalEmbedder
from latewood.models.encoder import Encoder

SAID = ("2024-01-01", "I live in Leeds."), ("2024-01-02", "My sertraline dose is 50 mg.")
BY_RULES, BY_READER = ["Leeds"], ["Leeds", "50 mg"]


class Another(LocalEmbedder):
    def embed(self, texts, *, query=False):
        return -super().embed(texts, query=query)


def values(memory):
    assert (memory.consolidate().failed, memory.status().stale, memory.check().faults) == (0, 0, ())
    return [fact.value for fact in memory.facts(user="ana")]


def test_the_reader_takes_up_what_a_process_without_it_read_and_is_not_undone(store):
    with Memory(store, background=False) as reading, by_words(store) as ruled:
        tell(ruled, *SAID)
        assert values(ruled) == BY_RULES
        assert reading.status().stale > 0
        assert values(reading) == BY_READER
        assert "The user's sertraline" in reading.timeline(user="ana", level="month")[0].text
    with by_words(store) as ruled:
        assert values(ruled) == BY_READER


def test_the_setting_goes_back_to_the_rules_and_forth_again(store):
    with Memory(store, background=False) as memory:
        tell(memory, *SAID)
    for reader, expected in (("rules", BY_RULES), ("learned", BY_READER)):
        with Memory(store, settings=Settings(reader=reader), background=False) as memory:
            assert values(memory) == expected


def test_a_look_with_other_settings_does_not_use_up_the_rereading(store):
    with Memory(store, settings=Settings(reader="rules"), background=False) as ruled:
        tell(ruled, *SAID)
        Memory(store, background=False).close()
        assert values(ruled) == BY_RULES
    with Memory(store, background=False) as memory:
        assert values(memory) == BY_READER
        assert "The user's sertraline" in memory.timeline(user="ana", level="month")[0].text


def test_the_rules_stand_in_while_the_model_is_down(store, monkeypatch):
    def fail(_):
        raise ModelError("The model is out of reach.")

    with Memory(store, background=False) as memory:
        with monkeypatch.context() as patch:
            patch.setattr(LocalEmbedder, "_loaded", fail)
            memory.add([{"role": "user", "content": text, "at": at} for at, text in SAID], user="ana")
            assert memory.consolidate().failed
            assert [fact.value for fact in memory.facts(user="ana")] == BY_RULES
        assert values(memory) == BY_READER


def test_another_embedder_has_the_rules_until_the_default_one_is_back(store):
    with Memory(store, embedder=Another(), background=False) as memory:
        tell(memory, *SAID)
        assert (values(memory), memory.status().pending_jobs) == (BY_RULES, 0)
    with Memory(store, background=False) as memory:
        memory.reindex()
        assert values(memory) == BY_READER


def test_a_reader_that_cannot_run_is_refused(store):
    with pytest.raises(InputError, match="default embedder"):
        by_words(store, settings=Settings(reader="learned"))
    with pytest.raises(InputError, match="auto, learned, rules"):
        Settings(reader="clever")


def test_reading_and_embedding_share_one_run_of_the_model(store, monkeypatch):
    runs, feed = [], Encoder._feed
    with Memory(store, background=False) as memory:
        memory.add("Hello.", user="ana", at="2023-01-01")
        memory.consolidate()
        monkeypatch.setattr(Encoder, "_feed", lambda self, ids: runs.append(ids) or feed(self, ids))
        tell(memory, *SAID)
        assert (len(runs), memory.status().embedded) == (2, 3)


def test_the_readers_facts_come_through_an_export(store, tmp_path):
    with Memory(store, background=False) as memory:
        tell(memory, *SAID)
        memory.export(tmp_path / "ana.jsonl", user="ana")
        facts = memory.facts(user="ana", at="2024-02-01")
    with by_words(tmp_path / "other.db") as other:
        other.import_file(tmp_path / "ana.jsonl")
        other.consolidate()
        assert other.facts(user="ana", at="2024-02-01") == facts
