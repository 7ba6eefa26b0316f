"""What an upgrade costs: migrating a store of format 1, and deriving everything again under new versions.

The store of format 1 is made by copying today's rows into that schema.
"""

import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from histories import Reusing, fill, long_history
from timing import arguments, milliseconds

from latewood import Memory
from latewood.extraction.learned import LearnedExtractor
from latewood.language import passages
from latewood.store.migrations import migrate, migrations
from latewood.store.postgres import PostgresDatabase
from latewood.store.sqlite import SqliteDatabase

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from clusters import Cluster

FORMAT_1 = {
    "users": "users",
    "messages": "messages",
    "vectors": "vectors",
    "extractions": "thoughts",
    "summaries": "nodes",
}


def copy_as_format_1(path, database, users):
    """The one user's rows, for each of so many users. Format 2's own columns come last, and are left out."""
    migrate(database, migrations()[:1])
    with closing(database), closing(sqlite3.connect(path)) as source, database.write() as sql:
        for table, then in FORMAT_1.items():
            width = len(sql.execute(f"SELECT * FROM {then}").description)
            rows = [row[1:width] for row in source.execute(f"SELECT * FROM {table}")]
            insert = f"INSERT INTO {then} VALUES (?{', ?' * len(rows[0])})"
            for key in range(users):
                sql.executemany(
                    insert, [(key, f"u{key}", *row[1:]) if table == "users" else (key, *row) for row in rows]
                )


def main():
    parser = arguments(__doc__)
    parser.add_argument("--users", type=int, default=10)
    parser.add_argument("--each", type=int, default=10_000, help="messages of each user")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Cluster() as cluster:
        one, old, url = Path(scratch, "one.db"), Path(scratch, "old.db"), cluster.url("postgres")
        with Memory(one, embedder=Reusing(), background=False) as memory:
            fill(memory, "u", long_history(args.data, args.each))
        for name, store, database in (("SQLite", old, SqliteDatabase(old)), ("PostgreSQL", url, PostgresDatabase(url))):
            copy_as_format_1(one, database, args.users)
            seconds = milliseconds(lambda store: Memory(store, embedder=False, background=False).close(), store) / 1000
            print(f"Migrating {args.users * args.each:,} messages on {name}: {seconds:.1f} s", flush=True)
        with (
            patch.object(passages, "VERSION", "index@next"),
            patch.object(LearnedExtractor, "version", LearnedExtractor.version + 1),
            Memory(old, background=False) as memory,
        ):
            stale, seconds = memory.status(user="u0").stale, milliseconds(memory.consolidate, user="u0") / 1000
            assert memory.status(user="u0").stale == 0
            print(f"Deriving {args.each:,} messages again ({stale:,} rows): {seconds:.1f} s")


if __name__ == "__main__":
    main()
