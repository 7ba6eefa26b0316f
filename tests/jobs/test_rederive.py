"""A later Latewood, with a raised version, opens what this one derived."""

from dataclasses import replace

import pytest
from scenes import Switched, by_words, bytes_beside, chatter, held, tell, tree, wait_until
from scripted_llm import add_history, lines, task, usual_reply, with_llm, written

from latewood import Estimate, Memory, Settings
from latewood.cli import main
from latewood.extraction.rules import RuleExtractor
from latewood.jobs import rederive
from latewood.language import passages, sentences
from latewood.store import jobs
from latewood.summaries import extractive

BEFORE, AFTER = ("works_at", "Brightmoor"), ("works_at", "BRIGHTMOOR")
QUESTION = "Was the harbour ferry late?"


def raise_the_extractor(monkeypatch, on_window=lambda window: None, reword=str.upper):
    """The new one reads every value in capitals, or as `reword` has it."""
    released = RuleExtractor.extract

    def extract(self, window):
        on_window(window)
        found = released(self, window)
        for proposal in found.values():
            words = ((claim, reword(claim.value)) for claim in proposal.claims)
            proposal.claims = [replace(c, value=value, text=c.text.replace(c.value, value)) for c, value in words]
        return found

    monkeypatch.setattr(RuleExtractor, "extract", extract)
    monkeypatch.setattr(RuleExtractor, "version", RuleExtractor.version + 1)


def raise_the_summaries(monkeypatch):
    """The new ones keep a single sentence."""
    monkeypatch.setattr(extractive, "choose", lambda level, offered: tuple(offered[:1]))
    monkeypatch.setattr(extractive, "VERSION", "extractive@next")


def raise_the_index(monkeypatch):
    """The new one has shorter passages."""
    monkeypatch.setattr(sentences, "PASSAGE_TOKENS", 8)
    monkeypatch.setattr(passages, "VERSION", "index@next")


RAISES = [raise_the_extractor, raise_the_summaries, raise_the_index]


@pytest.fixture
def derived(store, monkeypatch):
    monkeypatch.setattr(rederive, "BATCH", 4)
    with by_words(store) as memory:
        add_history(memory)
        memory.consolidate()
    return store


def test_the_same_versions_queue_nothing(derived):
    with by_words(derived) as memory:
        assert (memory.status().stale, memory.status().pending_jobs) == (0, 0)


def test_old_facts_serve_until_new_ones_replace_them(derived, monkeypatch):
    raise_the_extractor(monkeypatch)
    with by_words(derived) as memory:
        assert memory.status().stale == 12 + len(tree(memory))
        assert BEFORE in held(memory) and "Brightmoor" in memory.recall("Where do I work?", user="ana").text
        assert memory.check().faults == ()

        assert memory.consolidate().failed == 0
        assert AFTER in held(memory) and BEFORE not in held(memory)
        assert "BRIGHTMOOR" in memory.recall("Where do I work?", user="ana", preset="tim").text


@pytest.mark.parametrize("raising", RAISES)
def test_the_result_is_that_of_a_new_store(derived, tmp_path, monkeypatch, raising):
    def seen(memory):
        assert memory.consolidate().failed == 0
        recalled = memory.recall("What fills my evenings?", user="ana", budget=60, at="2024-03-01", reinforce=False)
        return sorted(held(memory)), tree(memory), recalled.text, [item.score for item in recalled.items]

    for_later = "The kettle broke at dawn. Then I mended the ladder, and that fills my evenings. I work at Ashby."
    with by_words(derived) as memory:
        memory.add({"id": "long", "content": for_later}, user="ana", at="2024-02-13T09:05Z")
        before, said = seen(memory), list(memory.messages(user="ana"))
    raising(monkeypatch)
    with by_words(derived) as upgraded, by_words(tmp_path / "new.db") as new:
        assert upgraded.recall(QUESTION, user="ana", reinforce=False).items  # So an index is loaded beforehand.
        new.add([{"id": m.id, "role": m.role, "content": m.content, "at": m.at} for m in said], user="ana")
        assert seen(upgraded) == seen(new) != before
        assert (upgraded.status().stale, upgraded.check().faults) == (0, ())


def test_the_background_worker_does_it_unasked(derived, monkeypatch):
    raise_the_extractor(monkeypatch)
    with Memory(derived, embedder=False) as memory:
        wait_until(lambda: memory.status().stale == 0)
        assert AFTER in held(memory)


def test_it_goes_user_by_user_behind_new_messages_and_on_from_where_it_stopped(store, monkeypatch):
    monkeypatch.setattr(rederive, "BATCH", 4)
    with by_words(store) as memory:
        for user in ("ana", "ben"):
            memory.add([turn | {"id": f"{user}{n}"} for n, turn in enumerate(chatter(12))], user=user)
        memory.consolidate()
    read, stops = [], [8]

    def note(window):
        if len(read) in stops:
            raise KeyboardInterrupt(stops.clear())
        read.extend(message.id for message in window.new.values())

    raise_the_extractor(monkeypatch, note)
    with by_words(store) as memory:
        at_first = memory.status().stale
        with pytest.raises(KeyboardInterrupt):
            memory.consolidate()
        assert memory.status().stale == at_first - 8
    with by_words(store) as memory:
        memory.add({"id": "new", "content": "I keep bees."}, user="cy")
        assert (memory.consolidate().failed, memory.status().stale) == (0, 0)
    assert read.pop(8) == "new"
    assert read == [f"{user}{n}" for user in (read[0][:3], read[-1][:3]) for n in range(12)]


@pytest.mark.parametrize("raising", RAISES)
@pytest.mark.parametrize("has_llm", [True, False])
def test_what_an_llm_wrote_is_kept_and_not_paid_for_again(store, monkeypatch, raising, has_llm):
    def its_work(memory):
        lines = [line for line in memory.profile(user="ana").lines if line.origin != "rules"]
        return sorted(written(memory)), tree(memory), lines

    with with_llm(store) as (memory, _):
        add_history(memory)
        memory.consolidate()
        before = its_work(memory)
        assert all(before)
    raising(monkeypatch)
    with with_llm(store, []) as (paying, _), by_words(store) as plain:  # That server fails the test on any request.
        memory = paying if has_llm else plain
        assert memory.status().stale
        assert (memory.consolidate().failed, memory.status().stale) == (0, 0)
        assert its_work(memory) == before
        assert (AFTER in held(memory)) == (raising is raise_the_extractor)
        assert (paying.status().pending_jobs, paying.consolidate().done) == (0, 0)
        if raising is not raise_the_extractor:  # New facts do call for a new profile, once it is asked for.
            assert paying.estimate_rebuild() == Estimate(0, 0)


@pytest.mark.parametrize("asked", ["job interview", "visa interview"])
@pytest.mark.parametrize("llm_job_waits", [False, True])
def test_a_plan_that_was_followed_up_stays_so(store, monkeypatch, asked, llm_job_waits):
    def due(memory):
        return {plan.value.lower(): plan.id for plan in memory.profile(user="ana", at="2024-01-12").follow_ups}

    with with_llm(store) as (paying, _), by_words(store) as memory:
        said = "I have a job interview on Friday. I have a visa interview on Monday."
        (paying if llm_job_waits else memory).add(said, user="ana", at="2024-01-01")
        memory.consolidate()
        memory.mark_followed_up(user="ana", facts=[due(memory)[asked]])
        [(other, its_id)] = due(memory).items()
    raise_the_extractor(monkeypatch)
    with with_llm(store) as (memory, _):
        memory.consolidate()
        assert list(due(memory)) == [other] and due(memory)[other] != its_id


def test_a_fact_that_an_llm_ended_stays_ended_and_erasable(store, monkeypatch):
    def ending(body):
        is_over = task(body) == "extract" and any("no longer" in line for line in lines(body).values())
        return {"facts": [], "outdated": [{"message": max(lines(body)), "fact": 1}]} if is_over else usual_reply(body)

    with with_llm(store, ending) as (memory, _):
        tell(memory, ("2024-01-01", {"id": "tea", "content": "I love green tea."}))
        tell(memory, ("2024-02-01", "Green tea no longer does it for me."))
        assert held(memory) == []
    raise_the_extractor(monkeypatch, reword="sipping {}".format)
    with by_words(store) as memory:
        memory.consolidate()
        assert (held(memory), held(memory, history=True)) == ([], [("likes", "sipping green tea")])
        memory.forget(user="ana", ids=["tea"])
        assert b"sipping" not in bytes_beside(store)


def test_without_the_embedder_the_moods_that_it_read_stay(store, monkeypatch):
    with Memory(store, settings=Settings(reader="rules"), background=False) as memory:
        tell(memory, ("2024-01-01", "I can't stop crying since she left."), ("2024-01-02", "I work at Brightmoor."))
        moods = memory.profile(user="ana").mood
        assert [mood.feeling for mood in moods] == ["sad"]
    raise_the_extractor(monkeypatch)
    with by_words(store) as memory:
        memory.consolidate()
        assert (memory.profile(user="ana").mood, held(memory)) == (moods, [AFTER])


def test_a_mended_version_takes_up_what_a_faulty_one_gave_up(derived, monkeypatch):
    with monkeypatch.context() as patch:
        raise_the_extractor(patch, lambda window: 1 / 0)
        patch.setattr(RuleExtractor, "version", 0)
        with by_words(derived) as memory:
            assert [memory.consolidate().failed for _ in range(jobs.MAX_ATTEMPTS + 1)][-1] == 1
            assert BEFORE in held(memory)
    raise_the_extractor(monkeypatch)
    with by_words(derived) as memory:
        assert (memory.consolidate().failed, memory.status().stale) == (0, 0)


def test_summaries_wait_for_the_stale_extractions_that_an_import_brings(derived, tmp_path, monkeypatch):
    with by_words(tmp_path / "old.db") as memory:
        tell(memory, ("2024-06-03", "I have a cat."))
        memory.export(tmp_path / "old.jsonl")
    raise_the_extractor(monkeypatch, lambda window: steps.append("extractions"))
    steps, summarise = [], rederive._summaries

    def stop_once(*arguments):
        if "stopped" not in steps:
            raise KeyboardInterrupt(steps.append("stopped"))
        steps.append("summaries")
        summarise(*arguments)

    monkeypatch.setattr(rederive, "_summaries", stop_once)
    with by_words(derived) as memory:
        with pytest.raises(KeyboardInterrupt):
            memory.consolidate()
        memory.import_file(tmp_path / "old.jsonl")
        assert (memory.consolidate().failed, memory.status().stale) == (0, 0)
    assert steps[steps.index("stopped") + 1 :] == ["extractions", "summaries", "summaries", "summaries"]


def test_only_passages_that_are_cut_anew_are_embedded_again(store, monkeypatch):
    with Memory(store, embedder=Switched(), background=False) as memory:
        memory.add(["Tea is good.", "The ferry was late again today. So I walked round the whole harbour."], user="ana")
        memory.consolidate()
    raise_the_index(monkeypatch)
    with Memory(store, embedder=(embedder := Switched()), background=False) as memory:
        assert memory.consolidate().failed == 0
        assert len(embedder.passages) > 1 and not any("Tea" in text for text in embedder.passages)
        assert (memory.status().embedded, memory.check().faults) == (2, ())
        assert "ferry" in memory.recall("Which boat was delayed?", user="ana", budget=30, min_relevance=0).text


def test_it_waits_for_the_embedder_that_read_the_moods(store, monkeypatch):
    with Memory(store, embedder=Switched(), background=False) as memory:
        memory.add("I work at Brightmoor.", user="ana")
        memory.consolidate()
    raise_the_extractor(monkeypatch)
    with Memory(store, embedder=Switched(on=False), background=False) as memory:
        assert (memory.consolidate().failed, held(memory)) == (1, [BEFORE])
    with Memory(store, embedder=Switched(), background=False) as memory:
        assert (memory.consolidate().failed, held(memory)) == (0, [AFTER])


def test_a_message_erased_meanwhile_stays_erased(derived, monkeypatch):
    def erase(window):
        if any(message.id == "h1" for message in window.new.values()):
            memory.forget(user="ana", ids=["h1"])

    raise_the_extractor(monkeypatch, erase)
    with by_words(derived) as memory:
        assert (memory.consolidate().failed, memory.status().stale, memory.check().faults) == (0, 0, ())
        assert ("lives_in", "LISBON") in held(memory)
        assert b"brightmoor" not in bytes_beside(derived).lower()


def test_an_older_versions_export_is_derived_again(store, tmp_path, monkeypatch):
    with by_words(tmp_path / "old.db") as memory:
        add_history(memory)
        memory.consolidate()
        memory.export(tmp_path / "old.jsonl")
    raise_the_extractor(monkeypatch)
    with by_words(store) as memory:
        memory.import_file(tmp_path / "old.jsonl")
        assert memory.status().stale and BEFORE in held(memory)
        assert (memory.consolidate().failed, memory.status().stale) == (0, 0)
        assert AFTER in held(memory)


@pytest.mark.parametrize("raising", RAISES)
def test_check_finds_and_repairs_what_an_older_process_wrote_since(store, monkeypatch, raising):
    with by_words(store) as older:
        with monkeypatch.context() as patch:
            raising(patch)
            by_words(store).close()
        tell(older, ("2024-01-01", "I work at Brightmoor."))
    raising(monkeypatch)
    with by_words(store) as memory:
        assert memory.check(repair=True).repaired
        assert (memory.consolidate().failed, memory.check().faults) == (0, ())
        assert (AFTER in held(memory)) == (raising is raise_the_extractor)


def test_the_status_command_shows_what_is_left(derived, monkeypatch, capsys):
    monkeypatch.setattr(passages, "VERSION", "index@next")
    for command, left in (("status", True), ("consolidate", False), ("status", False)):
        assert main([command, "--store", str(derived), "--embedder", "none"]) == 0
        assert ("12 rows left to derive again" in capsys.readouterr().out) == left
