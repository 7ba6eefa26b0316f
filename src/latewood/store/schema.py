"""Numbered migrations. Each commits together with its row in the ledger."""

import re
from collections.abc import Sequence
from importlib import resources

from latewood.errors import StoreError
from latewood.store.database import Database, Sql


def migrations() -> list[str]:
    folder = resources.files("latewood.store") / "migrations"
    files = sorted((file for file in folder.iterdir() if file.name.endswith(".sql")), key=lambda f: f.name)
    return [file.read_text(encoding="utf-8") for file in files]


def migrate(database: Database, scripts: Sequence[str]) -> None:
    with database.read() as sql:
        version = _version(sql)
    if version > len(scripts):
        raise StoreError(
            f"{database.location} has format {version}, and this Latewood reads up to {len(scripts)}. "
            "Upgrade Latewood to open it."
        )
    for number, script in enumerate(scripts[version:], version + 1):
        with database.write() as sql:
            sql.execute("SELECT 1 /*pg , pg_advisory_xact_lock(hashtext('latewood')) */")
            if _version(sql) >= number:
                continue  # Another process came first.
            for statement in re.sub("--.*", "", script).split(";")[:-1]:
                sql.execute(statement)
            sql.execute("INSERT INTO migrations (number) VALUES (?)", (number,))


def _version(sql: Sql) -> int:
    return int(sql.execute("SELECT coalesce(max(number), 0) FROM migrations").fetchone()[0])
