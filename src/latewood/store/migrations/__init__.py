"""Numbered migrations: a .sql file, or a module with `migrate(sql)`. Each commits together with its number."""

import re
from collections.abc import Callable, Sequence
from importlib import import_module, resources

from latewood.errors import StoreError
from latewood.store.database import Database, Sql

Migration = str | Callable[[Sql], None]


def migrations() -> list[Migration]:
    files = sorted((file for file in resources.files(__name__).iterdir() if file.name[0].isdigit()), key=str)
    return [
        file.read_text("utf-8") if file.name.endswith(".sql") else import_module(f"{__name__}.{file.name[:-3]}").migrate
        for file in files
    ]


def migrate(database: Database, steps: Sequence[Migration]) -> None:
    with database.read() as sql:
        version = _version(sql)
    if version > len(steps):
        newer = f"{database.location} has format {version}, and this Latewood reads up to {len(steps)}."
        raise StoreError(f"{newer} Upgrade Latewood to open it.")
    for number, step in enumerate(steps[version:], version + 1):
        with database.alter() as sql:
            if _version(sql) < number:  # Another process may have come first.
                run_script(sql, step) if isinstance(step, str) else step(sql)
                sql.execute("INSERT INTO migrations (number) VALUES (?)", (number,))


def run_script(sql: Sql, script: str) -> None:
    for statement in re.sub("--.*", "", script).split(";")[:-1]:
        sql.execute(statement)


def _version(sql: Sql) -> int:
    return int(sql.execute("SELECT coalesce(max(number), 0) FROM migrations").fetchone()[0])
