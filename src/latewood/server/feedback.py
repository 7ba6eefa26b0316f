"""The routes that record and list feedback."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from latewood.records import Feedback
from latewood.server import shapes
from latewood.server.routing import TheCaller, TheMemory, api_router

router = api_router()


class AddFeedback(shapes.UserBody):
    question: str
    right: bool
    answer: Annotated[str, Field(description="The right answer, whatever was replied.")] | None = None
    sources: shapes.Ids = []  # noqa: RUF012 - pydantic copies it.
    at: shapes.Time | None = None


@router.post("/feedback")
def add_feedback(memory: TheMemory, caller: TheCaller, body: AddFeedback) -> Feedback:
    """Record that a question was answered rightly or wrongly. It is erased with the messages in `sources`."""
    return memory.add_feedback(user=caller.resolve(body.user), **body.model_dump(exclude={"user"}))


@router.get("/feedback")
def feedback(memory: TheMemory, caller: TheCaller, query: Annotated[shapes.UserQuery, Query()]) -> list[Feedback]:
    """The user's feedback, in time order."""
    return memory.feedback(user=caller.resolve(query.user))
