"""Real stores for every test."""

import pytest

from latewood import Memory


@pytest.fixture
def store(tmp_path):
    """Where an empty store may be opened."""
    return tmp_path / "store" / "memory.db"


@pytest.fixture
def memory(store):
    with Memory(store, embedder=False, background=False) as opened:
        yield opened


@pytest.fixture
def embedding_memory(store):
    with Memory(store, background=False) as opened:
        yield opened
