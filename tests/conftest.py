"""Real stores for every test. One that takes a store runs on both kinds, unless it is marked `sqlite_only`."""

from importlib.util import find_spec

import pytest
from clusters import Cluster, program

from latewood import Memory


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail the run if any test is skipped")


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite_only: about the SQLite file, or slow and the same on any store")


def pytest_generate_tests(metafunc):
    if "store_kind" in metafunc.fixturenames and not metafunc.definition.get_closest_marker("sqlite_only"):
        metafunc.parametrize("store_kind", ["sqlite", "postgres"])


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter.stats.get("skipped"):
        reporter.write_line("\n--no-skips was given, and tests were skipped.", red=True)
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def cluster():
    if not program("initdb"):
        pytest.skip("PostgreSQL is not installed: apt-get install postgresql")
    if not find_spec("psycopg"):
        pytest.skip("psycopg is not installed: pip install 'latewood[postgres]'")
    with Cluster(fsync="off", full_page_writes="off") as running:
        yield running


@pytest.fixture
def postgres_store(cluster):
    """Dropping a schema is far cheaper than making a database."""
    cluster.run("DROP SCHEMA IF EXISTS latewood CASCADE")
    return cluster.url("postgres")


@pytest.fixture
def store_kind():
    return "sqlite"


@pytest.fixture
def store(request, store_kind, tmp_path):
    """Where an empty store may be opened."""
    if store_kind == "postgres":
        return request.getfixturevalue("postgres_store")
    return tmp_path / "store" / "memory.db"


@pytest.fixture
def memory(store):
    with Memory(store, embedder=False, background=False) as opened:
        yield opened


@pytest.fixture
def embedding_memory(store):
    with Memory(store, background=False) as opened:
        yield opened
