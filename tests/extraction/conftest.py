"""One memory with the real reader, and a user of it for each test."""

from datetime import datetime, timedelta

import pytest

from latewood import Memory

START = datetime.fromisoformat("2025-11-04T10:00")  # a Tuesday


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("reader") / "memory.db", background=False) as memory:
        yield memory


@pytest.fixture
def user(request):
    return request.node.name[-200:]


@pytest.fixture
def hear(shared, user):
    """Takes lines that may open with a speaker, as in "A|Hello", and gives the current facts."""

    def hear(*lines, apart=timedelta(minutes=1)):
        said = []
        for number, line in enumerate(lines):
            who, _, text = line.rpartition("|")
            speaker = {"role": "assistant"} if who == "A" else {"role": "user", "name": who or None}
            said.append({"id": f"m{number}", "content": text, "at": START + number * apart, **speaker})
        shared.add(said, user=user)
        shared.consolidate()
        return shared.facts(user=user)

    return hear
