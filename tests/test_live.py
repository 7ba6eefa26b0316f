"""Against a real model: set LATEWOOD_TEST_LLM_URL, and LATEWOOD_TEST_LLM if the server needs the model's name."""

import os

import pytest
from scenes import by_words

from latewood import LLM

URL = os.environ.get("LATEWOOD_TEST_LLM_URL")


@pytest.mark.skipif(not URL, reason="LATEWOOD_TEST_LLM_URL names no server")
@pytest.mark.sqlite_only
def test_a_real_model_reads_an_exchange_and_sums_up_its_session(store):
    llm = LLM(os.environ.get("LATEWOOD_TEST_LLM", "local"), URL, timeout=600)
    exchange = [
        {"role": "user", "content": "I moved to Lisbon last week, and I work at Brightmoor now."},
        {"role": "assistant", "content": "Congratulations on both!"},
    ]
    with by_words(store, llm=llm) as memory:
        memory.set_user("ana", name="Ana")
        memory.add(exchange, user="ana", at="2024-03-12T09:00Z")
        memory.consolidate()
        assert memory.consolidate().problems == ()  # A small model may need its second attempt.
        assert memory.status().usage.calls >= 2
        assert any("Lisbon" in fact.text for fact in memory.facts(user="ana"))
        assert memory.timeline(user="ana", level="session")[0].text
