"""What the REST routes share: their router, their dependencies and a stream that tidies up."""

from collections.abc import Callable, Iterator, Mapping
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from latewood.memory import Memory
from latewood.server.access import UPLOADS, Caller, route_path
from latewood.server.errors import ErrorResponse, HttpError

_NOT_CACHED = {"Cache-Control": "no-store"}  # A browser's cache would keep what is forgotten.
# Only for the spec. `Access` has checked the key by the time that a route runs.
BEARER = Depends(HTTPBearer(auto_error=False, description="From `latewood keys create`."))


async def _memory(request: Request) -> Memory:
    memory: Memory = request.app.state.memory
    return memory


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


TheMemory = Annotated[Memory, Depends(_memory)]
TheCaller = Annotated[Caller, Depends(_caller)]


async def _prepare(request: Request, response: Response) -> None:
    # If `?dry_run=true` or `?user=` were ignored, `forget` would erase what was not meant.
    if request.method == "POST" and request.query_params and route_path(request.scope) not in UPLOADS:
        raise HttpError(422, "invalid_request", "This route takes no query string. Put its fields in the JSON body.")
    response.headers.update(_NOT_CACHED)


def operation_id(route: APIRoute) -> str:
    """What a generated client calls the route: its function's name."""
    return route.name


def api_router() -> APIRouter:
    return APIRouter(
        prefix="/api",
        dependencies=[BEARER, Depends(_prepare)],
        responses={
            "4XX": {"model": ErrorResponse, "description": "The request is refused."},
            "5XX": {"model": ErrorResponse, "description": "The store or a model failed."},
        },
        generate_unique_id_function=operation_id,
    )


class ClosingStream(StreamingResponse):
    """Calls `close` however it ends. A background task is skipped when the client goes away."""

    def __init__(
        self, chunks: Iterator[bytes], close: Callable[[], None], media_type: str, headers: Mapping[str, str]
    ) -> None:
        super().__init__(chunks, headers={**_NOT_CACHED, **headers}, media_type=media_type)
        self._close = close

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._close()
