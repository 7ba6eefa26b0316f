"""The web page's files. They are the same for everyone: the page reads a memory through /api, with a key."""

import hashlib
from importlib.resources import files
from pathlib import PurePath

from fastapi import APIRouter, Request, Response
from starlette.exceptions import HTTPException

# Not `mimetypes`: on Windows it reads the registry, where a script may be text/plain.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    # With no Trusted Types policy allowed, the browser refuses to parse any string as HTML.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cache-Control": "no-cache",  # Checked each time, so that an upgrade never mixes old modules with new.
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def page_routes() -> APIRouter:
    router = APIRouter(include_in_schema=False)
    folder = files("latewood.server").joinpath("web")
    contents = {file.name: file.read_bytes() for file in folder.iterdir() if PurePath(file.name).suffix in _TYPES}

    @router.get("/web/{name}")
    async def file(request: Request, name: str) -> Response:
        if name not in contents:
            raise HTTPException(404)
        headers = _HEADERS | {"ETag": f'"{hashlib.sha256(contents[name]).hexdigest()[:16]}"'}
        if request.headers.get("if-none-match") == headers["ETag"]:
            return Response(status_code=304, headers=headers)
        return Response(contents[name], headers=headers, media_type=_TYPES[PurePath(name).suffix])

    @router.get("/")
    async def page(request: Request) -> Response:
        return await file(request, "index.html")

    return router
