"""An extractor only proposes. Checking, closing, naming its origin and erasing come with the interface."""

import pytest
from scenes import by_words, held, tell

from latewood import engine
from latewood.extraction.base import Extractor, Proposal
from latewood.language.claims import SPEAKER, Claim


class Hometowns(Extractor):
    """Takes each message's last word for a home, invents a pet, and links a farewell to every fact."""

    origin, needs_context, can_invent = "hometowns", True, True

    def extract(self, window):
        return {seq: self.read(message.content, window) for seq, message in window.new.items()}

    def read(self, content, window):
        if "no longer" in content:
            return Proposal(ends=list(range(len(window.facts) + 1)))
        town = content.split()[-1].strip(".")
        home = Claim("the user", "lives_in", town, f"The user's home is {town}.")
        return Proposal([home, Claim("the user", "pet", "Rex", "The user has a dog called Rex.")], rating=(0.5, None))


@pytest.fixture
def memory(store, monkeypatch):
    monkeypatch.setattr(engine, "local_extractor", lambda *_: Hometowns())
    with by_words(store) as opened:
        yield opened


def test_only_what_the_message_bears_out_becomes_a_fact(memory):
    tell(memory, ("2024-01-01", "Home, sweet home, is Porto."))
    [fact] = memory.facts(user="ana")
    assert (fact.value, fact.origin, fact.sources) == ("Porto", "hometowns", ("s0",))
    assert SPEAKER not in fact.text and memory.check().faults == ()


def test_a_link_ends_a_fact_until_its_message_is_erased(memory):
    tell(memory, ("2024-01-01", "Home, sweet home, is Porto."))
    tell(memory, ("2024-02-01", {"id": "farewell", "content": "My home is no longer Porto."}))
    assert held(memory) == []
    memory.forget(user="ana", ids=["farewell"])
    assert held(memory) == [("lives_in", "Porto")]


def test_a_store_that_the_rules_read_is_read_again(store, monkeypatch):
    with by_words(store) as ruled:
        tell(ruled, ("2024-01-01", "Home, sweet home, is Porto."))
        assert held(ruled) == []
    monkeypatch.setattr(engine, "local_extractor", lambda *_: Hometowns())
    with by_words(store) as memory:
        assert (memory.consolidate().failed, held(memory)) == (0, [("lives_in", "Porto")])
