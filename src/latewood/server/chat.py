"""The companion's routes: a whole reply, or one streamed as server-sent events."""

from collections.abc import Iterator

from fastapi import Response
from pydantic import BaseModel

from latewood.companion import Companion, Reply
from latewood.errors import LatewoodError
from latewood.memory import Memory
from latewood.server import shapes
from latewood.server.access import Caller
from latewood.server.errors import HttpError, as_http_error
from latewood.server.routing import ClosingStream, TheCaller, TheMemory, api_router
from latewood.services import has_llm

router = api_router()


@router.post("/reply")
def reply(memory: TheMemory, caller: TheCaller, body: shapes.ReplyRequest) -> shapes.ReplyResponse:
    """Store what the user says, recall, have the LLM reply, and store the reply."""
    said = _begin(memory, caller, body)
    for _ in said:
        pass
    return shapes.ReplyResponse(
        question=said.question, recollection=said.recollection, text=said.text, message=said.message
    )


@router.post(
    "/reply/stream",
    response_class=Response,
    responses={200: {"content": {"text/event-stream": {"schema": {"type": "string"}}}}},
)
def stream_reply(memory: TheMemory, caller: TheCaller, body: shapes.ReplyRequest) -> Response:
    """A reply as events: `recollection`, a `piece` for each bit of text, and then `done` or `error`."""
    said = _begin(memory, caller, body)
    return ClosingStream(_events(said), said.close, "text/event-stream", {"X-Accel-Buffering": "no"})


def _begin(memory: Memory, caller: Caller, body: shapes.ReplyRequest) -> Reply:
    user = caller.resolve(body.user)
    if not has_llm(memory):
        raise HttpError(409, "no_llm", "The companion needs an LLM. Start the server with --llm MODEL --llm-url URL.")
    return Companion(memory, budget=body.budget).stream(body.text, user=user, session=body.session, at=body.at)


def _events(said: Reply) -> Iterator[bytes]:
    yield _event("recollection", shapes.RecollectionEvent(question=said.question, recollection=said.recollection))
    try:
        for piece in said:
            yield _event("piece", shapes.PieceEvent(text=piece))
    except LatewoodError as error:
        yield _event("error", as_http_error(error).body())
    else:
        yield _event("done", shapes.DoneEvent(text=said.text, message=said.message))


def _event(name: str, data: BaseModel) -> bytes:
    return f"event: {name}\ndata: {data.model_dump_json()}\n\n".encode()
