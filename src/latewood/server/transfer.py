"""Import as an upload and export as a download. Each passes through a private folder that goes with the request."""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import Query, Request, Response
from starlette.concurrency import run_in_threadpool

from latewood.errors import InputError
from latewood.records import Import
from latewood.server import shapes
from latewood.server.errors import HttpError
from latewood.server.limits import limited_body
from latewood.server.rest import arguments
from latewood.server.routing import ClosingStream, TheCaller, TheMemory, api_router

router = api_router()

_BYTES = {"schema": {"type": "string", "format": "binary"}}
_DOWNLOADS = {"jsonl": ("latewood.jsonl", "application/x-ndjson"), "markdown": ("latewood.md", "text/markdown")}
_CHUNK = 1 << 18


@router.post(
    "/import", openapi_extra={"requestBody": {"required": True, "content": {"application/octet-stream": _BYTES}}}
)
async def import_file(
    request: Request, memory: TheMemory, caller: TheCaller, query: Annotated[shapes.ImportQuery, Query()]
) -> Import:
    """Add what is new in the file that is the body. It goes to `user`, else to those it names, else to `default`."""
    # A named user overrides the file's own, so a user's key writes nobody else.
    user = caller.narrow(query.user)
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise HttpError(415, "not_a_file", "Send the file itself as the body, not a form: curl --data-binary @FILE.")
    with TemporaryDirectory(prefix="latewood-") as folder:
        path = Path(folder).resolve() / "upload"
        await _save(request, path)
        try:
            return await run_in_threadpool(
                memory.import_file, path, user=user, default_user="default", **arguments(query)
            )
        except InputError as error:
            raise InputError(str(error).replace(str(path), "The upload")) from None


async def _save(request: Request, path: Path) -> None:
    try:
        with path.open("wb") as file:
            async for chunk in limited_body(request, request.app.state.config.max_upload):
                await asyncio.to_thread(file.write, chunk)
    except OSError as error:
        raise HttpError(507, "no_room", f"The server cannot keep the upload: {error.strerror}.") from error


@router.get(
    "/export",
    response_class=Response,
    responses={200: {"content": {media_type: _BYTES for _, media_type in _DOWNLOADS.values()}}},
)
def export(memory: TheMemory, caller: TheCaller, query: Annotated[shapes.ExportQuery, Query()]) -> Response:
    """Download one user, or all that the key reaches, as JSON Lines that import restores or as Markdown."""
    name, media_type = _DOWNLOADS[query.format]
    with ExitStack() as closing:
        # Streaming from the store itself would let a slow reader hold up every erase.
        path = Path(closing.enter_context(TemporaryDirectory(prefix="latewood-"))) / name
        memory.export(path, user=caller.narrow(query.user), format=query.format)
        chunks: Iterator[bytes] = iter(partial(closing.enter_context(path.open("rb")).read, _CHUNK), b"")
        headers = {"Content-Disposition": f'attachment; filename="{name}"', "Content-Length": str(path.stat().st_size)}
        return ClosingStream(chunks, closing.pop_all().close, media_type, headers)
