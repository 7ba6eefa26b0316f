"""One memory with the real models, and a user of it for each test. All that is said here is fiction."""

from datetime import datetime, timedelta

import pytest

from latewood import Memory

START = datetime.fromisoformat("2025-03-01T10:00")


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("recall") / "memory.db", background=False) as memory:
        yield memory


@pytest.fixture
def told(models, request):
    """Stores a message a day, and gives the user's `recall`."""
    return teller(models, request.node.nodeid[-200:])


@pytest.fixture(params=["default", "words alone"])
def told_either_way(request):
    memory = request.getfixturevalue("models" if request.param == "default" else "memory")
    return teller(memory, request.node.nodeid[-200:])


def teller(memory, user):
    def told(*lines, apart=timedelta(days=1)):
        said = [line if isinstance(line, dict) else {"content": line} for line in lines]
        memory.add([{"id": f"m{n}", "at": START + n * apart, **one} for n, one in enumerate(said)], user=user)
        memory.consolidate(user=user)
        return lambda question, **options: memory.recall(question, user=user, **options)

    return told
