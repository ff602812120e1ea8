"""Serves `/health`, `/ready` and `/metrics` on a service's metrics port."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass

from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler

from paceline_contracts.errors import Unavailable
from paceline_runtime.metrics import READY
from paceline_runtime.settings import ServiceSettings
from paceline_runtime.tasks import run_periodically

# This is longer than the usual interval of a scraper, which keeps its connection open.
IDLE_SECONDS = 75
# By default, the kernel takes megabytes of responses for each client that does not read them.
MAX_UNSENT_KERNEL_BYTES = 64 * 1024

# A readiness check. It raises Unavailable, naming what the service lacks.
Ready = Callable[[], Awaitable[None]]


def all_ready(*checks: Ready) -> Ready:
    async def ready() -> None:
        for check in checks:
            await check()

    return ready


@dataclass
class Health:
    service_name: str
    ready: Ready | None = None

    async def on_health(self, _request: web.Request) -> web.Response:
        return web.json_response({"status": "healthy"})

    async def on_ready(self, _request: web.Request) -> web.Response:
        if reason := await self._why_not_ready():
            return web.json_response({"status": "not ready", "message": reason}, status=503)
        return web.json_response({"status": "ready"})

    async def measure_readiness(self) -> None:
        READY.labels(self.service_name).set(not await self._why_not_ready())

    async def _why_not_ready(self) -> str | None:
        if self.ready is None:
            return "The service is starting or stopping."
        try:
            await self.ready()
        except Unavailable as error:
            return error.response.message
        return None


@asynccontextmanager
async def serve_health(name: str, settings: ServiceSettings) -> AsyncIterator[Health]:
    health = Health(name)
    if settings.metrics_port is None:
        yield health
        return
    app = web.Application()
    app.router.add_get("/health", health.on_health)
    app.router.add_get("/ready", health.on_ready)
    app.router.add_get("/metrics", make_aiohttp_handler())
    runner = web.AppRunner(
        app,
        access_log=None,
        shutdown_timeout=1,
        keepalive_timeout=IDLE_SECONDS,
        auto_decompress=False,
    )
    await health.measure_readiness()
    async with (
        listening(runner, settings.host, settings.metrics_port, "PACELINE_METRICS_PORT"),
        # A scrape does not run the check, because a silent Postgres would make it time out.
        run_periodically(health.measure_readiness, every=settings.lease_seconds),
    ):
        yield health


@asynccontextmanager
async def listening(
    runner: web.AppRunner,
    host: str,
    port: int,
    port_variable: str,
    *,
    wrap: Callable[[asyncio.Protocol], asyncio.BaseProtocol] = lambda protocol: protocol,
) -> AsyncIterator[None]:
    """Serves the application until exit, or ends the process if the port cannot be used.

    `wrap` can put a protocol of its own in front of aiohttp's, for each connection.
    """
    await runner.setup()
    new_protocol, loop = runner.server, asyncio.get_running_loop()
    assert new_protocol
    try:
        try:
            server = await loop.create_server(
                lambda: wrap(new_protocol()), host, port, backlog=2048
            )
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise SystemExit(
                f"Cannot listen on {host}:{port} (PACELINE_HOST, {port_variable}): {reason}"
            ) from None
        with closing(server):
            for each in server.sockets:
                # Accepted connections inherit the option. Some sandboxed kernels lack it.
                with suppress(OSError):
                    each.setsockopt(
                        socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, MAX_UNSENT_KERNEL_BYTES
                    )
            yield
    finally:
        await runner.cleanup()
