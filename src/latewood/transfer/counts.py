"""What an import has done so far, and the report that it makes."""

from dataclasses import dataclass, field

from latewood.ingest.messages import Classified
from latewood.records import Import, Skip

# The most that one transaction takes, so that other writers get their turn and memory stays flat.
BATCH_MESSAGES, BATCH_CHARACTERS = 2000, 2_000_000


@dataclass(slots=True)
class ImportCounts:
    format: str
    dry_run: bool
    added: int = 0
    known: int = 0
    erased: int = 0
    changed: int = 0
    llm_calls: int = 0
    users: set[str] = field(default_factory=set)
    skipped: list[Skip] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def count(self, found: Classified) -> None:
        self.added += len(found.new)
        self.known += len(found.known)
        self.erased += len(found.erased)
        self.changed += len(found.changed)

    def report(self) -> Import:
        return Import(
            format=self.format,
            users=tuple(sorted(self.users)),
            added=self.added,
            already_there=self.known,
            erased=self.erased,
            changed=self.changed,
            skipped=tuple(self.skipped),
            notes=tuple(dict.fromkeys(self.notes)),
            llm_calls=self.llm_calls,
            dry_run=self.dry_run,
        )
