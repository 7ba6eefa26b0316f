"""A job's call to the LLM."""

from dataclasses import dataclass

from latewood.consolidation.guarding import check_fresh
from latewood.consolidation.worker import Interrupted, Outage
from latewood.models.asking import Asker, Reply
from latewood.models.llm import Busy, Unusable
from latewood.store import users
from latewood.store.database import Database
from latewood.store.users import Owner


@dataclass(frozen=True, slots=True)
class Caller:
    database: Database
    asker: Asker

    def ask(self, owner: Owner, system: str, text: str, shape: type[Reply], room: int, attempts: int) -> Reply:
        """The reply gets `room` tokens, and more after a failure, since it may have been cut off."""
        try:
            return self.asker.ask(
                owner.id,
                system,
                text,
                shape,
                max_tokens=min(8192, room << min(attempts, 3)),
                before=lambda: check_fresh(self.database, owner),
            )
        except (Busy, Unusable) as error:
            if isinstance(error, Busy) and self.asker.stopping.is_set():
                raise Interrupted from error
            raise Outage(str(error)) from error

    def count_dropped(self, owner: Owner, dropped: int) -> None:
        if dropped:
            with self.database.write(durable=False) as sql:
                users.spend(sql, owner.id, dropped=dropped)
