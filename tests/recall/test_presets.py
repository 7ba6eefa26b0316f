"""What each paper's way of recalling returns, and what leaving a layer out does."""

import pytest

from latewood import InputError, Memory, Settings
from latewood.settings import LAYERS, PRESETS

DAYS = {
    "2024-03-04": ["The ferry was late again.", "Ferries often are in winter.", "I live in Faro.", "A town of storks."],
    "2024-03-12": ["I'm a nurse.", "Night shifts are hard.", "I love jazz.", "Try some early swing."],
    "2024-03-20": ["The kettle broke with a bang.", "Check the fuse first.", "The garden flooded after the storm."],
}
KINDS = dict(zip(LAYERS, ("message", "fact", "summary", "profile"), strict=True))
# With their budgets: a span is summarised only if its messages do not fit.
# A fact stands for its message only where the quotation does not fit, or is not found.
QUESTIONS = (
    ("Where do I live?", 512),
    ("What is my job?", 512),
    ("What happened in March 2024?", 80),
    ("What am I like?", 512),
)


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    store = tmp_path_factory.mktemp("presets") / "memory.db"
    with Memory(store, embedder=False, background=False) as memory:
        for day, turns in DAYS.items():
            said = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(turns)]
            memory.add(said, user="ana", at=day)
        memory.consolidate(at="2024-05-01")

    def ask(question, budget=512, **settings):
        with Memory(store, embedder=False, background=False, settings=Settings(**settings)) as memory:
            return memory.recall(question, user="ana", budget=budget, at="2024-05-01")

    return ask


def kinds(ask, **settings):
    return {item.kind for question in QUESTIONS for item in ask(*question, **settings).items}


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        ("latewood", {"message", "fact", "summary", "profile"}),
        ("tim", {"fact"}),
        ("memorybank", {"message", "summary", "profile"}),
        ("trimem", {"message", "fact", "profile"}),
        ("timem", {"message", "fact", "summary", "profile"}),
    ],
)
def test_a_preset_returns_its_own_layers(ask, preset, expected):
    assert kinds(ask, preset=preset) == expected
    assert "Faro" in ask("Where do I live?", preset=preset).text


def test_memorybank_brings_the_reply_and_the_profile(ask):
    found = ask("What broke the kettle?", preset="memorybank")
    assert "fuse" in found.text and "profile" in {item.kind for item in found.items}


def test_trimem_brings_two_turns_on_each_side(ask):
    text = ask("Where do I live?", preset="trimem").text
    assert "ferry was late" in text and "storks" in text


@pytest.mark.parametrize("preset", ["tim", "trimem"])
def test_what_states_no_fact_is_not_found_through_facts(ask, preset):
    assert "kettle" not in ask("What broke the kettle?", preset=preset).text


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_can_be_left_out(ask, layer):
    assert kinds(ask, without=[layer]) == set(KINDS.values()) - {KINDS[layer]}


@pytest.mark.parametrize("preset", PRESETS)
def test_without_any_layer_nothing_is_recalled(ask, preset):
    assert not kinds(ask, preset=preset, without=LAYERS)


def test_an_unknown_preset_or_layer_is_an_error(ask, memory):
    with pytest.raises(InputError, match=f"one of {', '.join(PRESETS)}, not"):
        ask("Where?", preset="other")
    with pytest.raises(InputError, match="preset"):
        memory.recall("Where?", user="ana", preset="other")
    with pytest.raises(InputError, match="layers"):
        Settings(without=["dreams"])
