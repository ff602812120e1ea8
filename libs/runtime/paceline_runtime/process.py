"""A service's life: start its parts, run until a signal, and stop them in reverse order."""

import asyncio
import random
import signal
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import Any

import uvloop

from paceline_contracts.errors import Unavailable
from paceline_runtime.health import Ready, serving_health
from paceline_runtime.logs import configure_logs, log
from paceline_runtime.settings import ServiceSettings


def run_service(
    name: str, settings: ServiceSettings, service: AbstractAsyncContextManager[Ready]
) -> None:
    configure_logs(name, settings.log_level)
    uvloop.run(_run(settings, service))


async def _run(settings: ServiceSettings, service: AbstractAsyncContextManager[Ready]) -> None:
    # The first signal lets work in hand finish. A second one interrupts that too.
    task = asyncio.current_task()
    assert task
    for stop in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(stop, task.cancel)
    with suppress(asyncio.CancelledError):
        async with serving_health(settings) as health, service as ready:
            health.ready = ready
            log.info("started")
            with suppress(asyncio.CancelledError):
                await asyncio.Future()
            task.uncancel()
            health.ready = None
            log.info("stopping")
    log.info("stopped")


@asynccontextmanager
async def in_background(work: Coroutine[Any, Any, None]) -> AsyncIterator[asyncio.Task[None]]:
    task = asyncio.create_task(work)
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.wait([task])


async def repeat(chore: Callable[[], Awaitable[object]], *, every: float) -> None:
    """Run one pass of a chore again and again, whatever became of the last."""
    while True:
        # The jitter keeps replicas that started together from sweeping together.
        await asyncio.sleep(every * random.uniform(0.8, 1.0))
        try:
            await chore()
        except Exception as error:
            report_failure(chore.__name__, error)


def report_failure(work: str, error: Exception) -> None:
    if isinstance(error, Unavailable):
        log.warning(error.refusal.message, work=work, error=error.__cause__)
    else:
        log.error("unexpected failure", work=work, error=error)
