"""Who is calling, and whose memory they may reach. Every request passes through here, whatever its route."""

import asyncio
import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import unquote_to_bytes

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Receive, Scope, Send

from latewood.arguments import read_id
from latewood.errors import InputError, LatewoodError
from latewood.memory import Memory
from latewood.server.config import ServerConfig
from latewood.server.errors import HttpError, as_http_error
from latewood.server.limits import RateLimit, read_ahead
from latewood.services import keys_of

# These hold nothing of any user's. Every other path needs a key, so a new route is closed until it is listed.
PUBLIC = frozenset({"/", "/health", "/ready", "/docs", "/openapi.json"})
_PAGE_FILES = "/web/"
# These stream their body, under a limit of their own.
UPLOADS = frozenset({"/api/import"})

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9.]+))(?::[0-9]+)?")


@dataclass(frozen=True, slots=True)
class Caller:
    """`user` is None for one who may reach all users. `key` is the key's id, or None on an open server."""

    user: str | None
    key: str | None = None

    def resolve(self, requested: str | None) -> str:
        """The one user that a request is about."""
        user = self.narrow(requested)
        return "default" if user is None else user

    def narrow(self, requested: str | None) -> str | None:
        """The user that a request is about, where None means everyone."""
        if self.user is None:
            return requested
        if requested not in (None, self.user):
            raise HttpError(403, "wrong_user", "This key belongs to another user. Leave the user out to mean its own.")
        return self.user

    def need_all_users(self) -> None:
        if self.user is not None:
            raise HttpError(403, "needs_all_users", "This needs a key from `latewood keys create --all`.")


def header_id(request: Request, name: str) -> str | None:
    """The user or session that a header names."""
    if (value := request.headers.get(name)) is None:
        return None
    try:
        return read_id(unquote_to_bytes(value.encode("latin-1")).decode(), name)
    except UnicodeDecodeError:
        raise InputError(f"{name} must be UTF-8, which may be percent-encoded.") from None


def route_path(scope: Scope) -> str:
    """The path within this application, which another may have mounted."""
    return str(scope["path"].removeprefix(scope.get("root_path", "")))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Access:
    """ASGI middleware that refuses a request, or puts its `Caller` in `scope["state"]["caller"]`."""

    def __init__(self, app: ASGIApp, memory: Memory, config: ServerConfig) -> None:
        self._app, self._keys, self._config = app, keys_of(memory), config
        self._rate = RateLimit(config.rate_limit)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await send({"type": "websocket.close"})
            return
        if scope["type"] == "http":
            try:
                receive = await self._admit(Request(scope, receive))
            except (LatewoodError, ClientDisconnect) as error:
                await as_http_error(error).response()(scope, receive, send)
                return
        await self._app(scope, receive, send)

    async def _admit(self, request: Request) -> Receive:
        scope, foreign = request.scope, _foreign(request.headers)
        path = route_path(scope)
        if path in PUBLIC or path.startswith(_PAGE_FILES):
            if foreign is not None and await asyncio.to_thread(self._is_open, scope):
                raise foreign
            return request.receive
        caller = await asyncio.to_thread(self._identify, request)
        # With no key to ask for, this is all that keeps a web page in the user's browser out.
        if foreign and caller.key is None:
            raise foreign
        self._rate.take(caller.key)
        scope["state"] = {**scope.get("state", {}), "caller": caller}
        return request.receive if path in UPLOADS else await read_ahead(request, self._config.max_body)

    def _identify(self, request: Request) -> Caller:
        """The store is asked every time, so that a new or revoked key counts at once on every server."""
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (key := self._keys.find(secret.strip())):
            return Caller(key.user, key.id)
        # An OpenAI client sends some key whether or not one is needed, so an open server ignores it.
        if self._is_open(request.scope):
            return Caller(None)
        code, cause = ("invalid_api_key", "The key is unknown or revoked") if secret else ("no_api_key", "No key came")
        advice = "Send Authorization: Bearer KEY, with a key from `latewood keys create`."
        raise HttpError(401, code, f"{cause}. {advice}", {"WWW-Authenticate": "Bearer"})

    def _is_open(self, scope: Scope) -> bool:
        # The socket's own address counts too, since another program may run this app on any address.
        address, _ = scope.get("server") or ("", None)
        return is_loopback(self._config.host) and is_loopback(address) and not self._keys.any_made()


def _foreign(headers: Headers) -> HttpError | None:
    advice = "Without keys, this server answers only at its loopback address. `latewood keys create` makes one."
    host = headers.get("host", "").lower()
    named = _AUTHORITY.fullmatch(host)
    if not named or not is_loopback(named[1] or named[2]):
        return HttpError(403, "foreign_host", f"The Host header names another server. {advice}")
    if any(origin.lower() not in (f"http://{host}", f"https://{host}") for origin in headers.getlist("origin")):
        return HttpError(403, "foreign_origin", f"The request comes from another site's page. {advice}")
    return None
