"""What an operator watches: health, readiness, metrics and the log of requests. None of it names a user."""

import asyncio
import logging
import time
from http import HTTPMethod

from fastapi import APIRouter, Request, Response
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.exposition import choose_encoder
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from latewood.errors import StoreError
from latewood.server.errors import ErrorResponse, as_http_error
from latewood.server.routing import BEARER, TheCaller, TheMemory, operation_id
from latewood.server.shapes import Health
from latewood.services import count_jobs, keys_of

log = logging.getLogger("latewood.server.requests")
router = APIRouter(generate_unique_id_function=operation_id)

_PROBE_SECONDS = 2  # Other calls wait out a restart of the database, but a load balancer wants to know now.


class Metrics:
    """One application's figures, in a registry of their own so that a process can hold several."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        labels = ("method", "route")
        self.requests = Counter("latewood_requests", "Requests answered.", (*labels, "status"), registry=registry)
        self.seconds = Histogram("latewood_request_seconds", "Time to a reply's end.", labels, registry=registry)
        self.active = Gauge("latewood_active_requests", "Requests being answered.", registry=registry)
        self.jobs = Gauge("latewood_jobs", "Jobs that are due, in the whole store.", ["state"], registry=registry)


class Monitor:
    """ASGI middleware that counts and logs each request, and answers for a route that fails unexpectedly."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        status, start = 0, time.perf_counter()

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            with self._metrics.active.track_inprogress():
                await self._app(scope, receive, noting)
        except Exception as error:  # noqa: BLE001 - uvicorn would log its words, which may hold a message's text.
            response = as_http_error(error).response()
            if not status:
                await response(scope, receive, noting)
        finally:
            self._record(scope, status, time.perf_counter() - start)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        # Neither label may be the caller's own text, or there would be no end of them.
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        route = getattr(scope.get("route"), "path", "unrouted")
        self._metrics.requests.labels(method, route, status).inc()
        self._metrics.seconds.labels(method, route).observe(seconds)
        log.info("%s %s %d %.0f ms", method, route, status, seconds * 1000)


@router.get("/health")
async def health() -> Health:
    """The process is answering."""
    return Health()


@router.get("/ready", responses={503: {"model": ErrorResponse}})
async def ready(memory: TheMemory) -> Health:
    """The store can be read."""
    try:
        await asyncio.wait_for(asyncio.to_thread(keys_of(memory).any_made), _PROBE_SECONDS)
    except TimeoutError:
        raise StoreError(f"The store has not answered within {_PROBE_SECONDS} seconds.") from None
    return Health()


@router.get("/metrics", response_class=PlainTextResponse, dependencies=[BEARER])
def metrics(request: Request, memory: TheMemory, caller: TheCaller) -> Response:
    """Prometheus metrics. They cover all users, so a user's key is refused."""
    caller.need_all_users()
    figures: Metrics = request.app.state.metrics
    # Unlike `status`, this does not count every user's messages at each scrape.
    pending, failed = count_jobs(memory)
    figures.jobs.labels("pending").set(pending)
    figures.jobs.labels("failed").set(failed)
    encode, media_type = choose_encoder(request.headers.get("accept", ""))
    return Response(encode(figures.registry), media_type=media_type)
