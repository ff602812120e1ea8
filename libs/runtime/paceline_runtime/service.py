"""Runs a service's process: starts it, waits for SIGINT or SIGTERM, and stops it."""

import asyncio
import gc
import signal
from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager, suppress

import uvloop

from paceline_runtime.health import Ready, serve_health
from paceline_runtime.logs import configure_logs, log
from paceline_runtime.settings import ServiceSettings
from paceline_runtime.tracing.lifecycle import run_tracing

# One request allocates more objects than Python's default of 700, and nearly all of them are
# freed without a collection.
GC_THRESHOLD = 10_000


def run_service(
    name: str,
    settings: ServiceSettings,
    service: AbstractAsyncContextManager[Ready],
    *,
    warnings: Iterable[str] = (),
) -> None:
    """`service` starts on entry, yields its readiness check, and stops on exit."""
    configure_logs(name, settings.log_level)
    for warning in (*settings.warnings(), *warnings):
        log.warning(warning)
    with run_tracing(name):
        uvloop.run(_run(name, settings, service))


async def _run(
    name: str, settings: ServiceSettings, service: AbstractAsyncContextManager[Ready]
) -> None:
    # The first signal lets running work finish. A second one interrupts that too.
    task = asyncio.current_task()
    assert task
    for stop in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(stop, task.cancel)
    with suppress(asyncio.CancelledError):
        async with serve_health(name, settings) as health, service as ready:
            health.ready = ready
            # A full collection would walk all that was imported, and stop the event loop meanwhile.
            gc.freeze()
            gc.set_threshold(GC_THRESHOLD)
            log.info("started")
            with suppress(asyncio.CancelledError):
                await asyncio.Future()
            task.uncancel()
            health.ready = None
            log.info("stopping")
            await asyncio.sleep(settings.linger_seconds)
    log.info("stopped")
