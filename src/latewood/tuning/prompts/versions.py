"""A prompts folder with its versions. The files that a Memory reads are the truth about which one is in use."""

import json
import shutil
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from latewood.errors import InputError, LatewoodError
from latewood.models.prompting import read_folder

TUNED = ("extract", "profile")


class Locked(LatewoodError):
    """Another process is working on the folder."""


@dataclass(frozen=True, slots=True)
class Version:
    """`prompts` lacks those for which the packaged one stands. `parent` was in use when this one was made."""

    number: int
    parent: int | None
    made_at: str
    note: str
    prompts: Mapping[str, str]


class PromptFolder:
    """Change it only while it is `locked`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._versions, self._work = path / "versions", path / ".work"
        self.scratch, self.replies = self._work / "scratch", self._work / "replies"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """SQLite's lock works on every system, and ends with its process however that ends."""
        self._work.mkdir(mode=0o700, exist_ok=True)
        (self._work / ".gitignore").write_text("*\n")
        with closing(sqlite3.connect(self._work / "lock", timeout=0, isolation_level=None)) as lock:
            try:
                lock.execute("BEGIN IMMEDIATE")
            except sqlite3.Error as error:
                if error.sqlite_errorname == "SQLITE_BUSY":
                    raise Locked(f"Another run is at work on {self.path}. Try again when it has ended.") from None
                raise InputError(f"Cannot lock {self._work / 'lock'}: {error}. Delete that file.") from None
            shutil.rmtree(self.scratch, ignore_errors=True)  # A run that was killed leaves users' text there.
            self.scratch.mkdir()
            yield

    def versions(self) -> list[Version]:
        files = (file for file in self._versions.glob("*.json") if file.stem.isdecimal())
        return sorted(map(_read, files), key=lambda version: version.number)

    def current(self) -> dict[str, str]:
        return {name: text for name, text in read_folder(self.path).items() if name in TUNED}

    def find(self, prompts: Mapping[str, str]) -> Version | None:
        return next((version for version in self.versions() if version.prompts == prompts), None)

    def add(self, prompts: Mapping[str, str], note: str) -> Version:
        """Keep a new version, and put it in use."""
        version = self._save(prompts, self._keep_current().number, note)
        self._install(version)
        return version

    def use(self, number: int) -> Version:
        if not (version := next((one for one in self.versions() if one.number == number), None)):
            raise InputError(f"{self.path} has no version {number}. `latewood tune prompts list` shows those it has.")
        self._keep_current()
        self._install(version)
        return version

    def rollback(self) -> Version:
        if not self.versions() or (parent := self._keep_current().parent) is None:
            raise InputError(f"The prompts in {self.path} have no earlier version to go back to.")
        return self.use(parent)

    def _keep_current(self) -> Version:
        """Prompts that somebody wrote are never overwritten without a copy."""
        current, mark = self.current(), self._versions / "last-used"
        if found := self.find(current):
            return found
        last = mark.read_text().strip() if mark.exists() else ""
        note = "As written in the folder." if current else "The packaged prompts."
        return self._save(current, int(last) if last.isdecimal() else None, note)

    def _save(self, prompts: Mapping[str, str], parent: int | None, note: str) -> Version:
        number = 1 + max((version.number for version in self.versions()), default=0)
        version = Version(number, parent, datetime.now(UTC).isoformat(timespec="seconds"), note, dict(prompts))
        self._versions.mkdir(exist_ok=True)
        _write(self._versions / f"{number}.json", json.dumps(asdict(version), ensure_ascii=False, indent=1))
        return version

    def _install(self, version: Version) -> None:
        for name in TUNED:
            if name in version.prompts:
                _write(self.path / f"{name}.txt", version.prompts[name])
            else:
                (self.path / f"{name}.txt").unlink(missing_ok=True)
        _write(self._versions / "last-used", str(version.number))


def _read(file: Path) -> Version:
    try:
        version = Version(**json.loads(file.read_bytes()))
        if version.number == int(file.stem) and all(text.strip() for text in version.prompts.values()):
            return version
    except (ValueError, TypeError, AttributeError):
        pass
    raise InputError(f"{file} is damaged. Mend it or delete it.")


def _write(file: Path, text: str) -> None:
    """Whole or not at all, and with the usual mode, since a server may read it under another account."""
    partial = file.with_suffix(".part")
    partial.write_text(f"{text}\n", encoding="utf-8")
    partial.replace(file)
