"""A job's call to the LLM."""

from dataclasses import dataclass

from latewood.consolidation.guarding import check_fresh
from latewood.consolidation.worker import Interrupted, Outage
from latewood.models.asking import Asker, Reply
from latewood.models.failures import ModelBusyError, ModelUnusableError, Refused
from latewood.store import users
from latewood.store.database import Database
from latewood.store.users import Owner

_LEAST_ROOM, _MOST_ROOM = 1024, 8192  # tokens for a reply


@dataclass(frozen=True, slots=True)
class Caller:
    database: Database
    asker: Asker

    def ask(self, owner: Owner, system: str, text: str, shape: type[Reply], room: int, attempts: int) -> Reply:
        """The reply gets `room` tokens, and more after a failure, since it may have been cut off."""
        room = min(_MOST_ROOM, room << min(attempts, 3))
        while True:
            try:
                return self.asker.ask(
                    owner.id, system, text, shape, max_tokens=room, before=lambda: check_fresh(self.database, owner)
                )
            except Refused as refusal:
                # vLLM counts the room against the context, and OpenAI against the model's limit, used or not.
                if not refusal.too_large or room <= _LEAST_ROOM:
                    raise
                room = max(_LEAST_ROOM, room // 2)
            except (ModelBusyError, ModelUnusableError) as error:
                if isinstance(error, ModelBusyError) and self.asker.stopping.is_set():
                    raise Interrupted from error
                raise Outage(str(error)) from error

    def count_dropped(self, owner: Owner, dropped: int) -> None:
        if dropped:
            with self.database.write(durable=False) as sql:
                users.spend(sql, owner.id, dropped=dropped)
