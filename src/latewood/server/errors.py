"""The one shape of every error, which is OpenAI's, and the status that each kind of failure gets."""

import logging
import traceback
from collections.abc import Mapping

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse

from latewood.arguments import storable
from latewood.errors import InputError, LatewoodError, ModelError, StoreError

log = logging.getLogger("latewood.server")

_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_ROUTING = {
    404: ("not_found", "There is no such route. /docs lists them."),
    405: ("method_not_allowed", "This route does not take that method. /docs lists those it takes."),
}
_MOST_FAULTS = 3


class ErrorDetail(BaseModel):
    type: str
    code: str
    message: str


class ErrorResponse(BaseModel):
    error: ErrorDetail


class HttpError(LatewoodError):
    """A refusal. Raise it in a route, or send its `response()` from a middleware."""

    def __init__(self, status: int, code: str, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.code, self.message, self.headers = status, code, storable(message), headers

    def body(self) -> ErrorResponse:
        kind = _TYPES.get(self.status, "server_error" if self.status >= 500 else "invalid_request_error")
        return ErrorResponse(error=ErrorDetail(type=kind, code=self.code, message=self.message))

    def response(self) -> JSONResponse:
        return JSONResponse(self.body().model_dump(), self.status, self.headers)


def as_http_error(error: Exception) -> HttpError:
    """What to tell the caller. What only the operator should know goes to the log."""
    match error:
        case HttpError():
            return error
        case InputError():
            return HttpError(400, "invalid_input", str(error))
        case RequestValidationError():
            return HttpError(422, "invalid_request", _faults(error))
        case HTTPException():
            code, message = _ROUTING.get(error.status_code, ("invalid_request", error.detail))
            return HttpError(error.status_code, code, message, error.headers)
        case ClientDisconnect():
            return HttpError(400, "incomplete_body", "The connection closed before the body ended.")
        case ModelError():
            return HttpError(502, "model_failed", str(error))
        case StoreError():
            log.error("%s", error)
            return HttpError(503, "store_unavailable", "The store cannot be used. The server's log says why.")
    # An exception's own words may hold a message's text, so only its type and its place are logged.
    log.error("Unexpected %s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return HttpError(500, "internal_error", "The server failed. Please report this as a bug, with its log.")


def _faults(error: RequestValidationError) -> str:
    """Where each fault is and what was expected. Values are left out, and the names of unknown fields cut short."""
    faults = error.errors()
    named = [
        f"{'.'.join(str(step)[:40] for step in fault['loc'][:6])}: {fault['msg'][:160]}."
        for fault in faults[:_MOST_FAULTS]
    ]
    if isinstance(error.body, bytes):
        named.append("Send JSON, with Content-Type: application/json.")
    return " ".join(named) + (f" And {len(faults) - _MOST_FAULTS} more." if len(faults) > _MOST_FAULTS else "")


def handle_errors(app: FastAPI) -> None:
    async def answer(_request: Request, error: Exception) -> JSONResponse:
        return as_http_error(error).response()

    for kind in (LatewoodError, RequestValidationError, HTTPException, ClientDisconnect):
        app.add_exception_handler(kind, answer)
