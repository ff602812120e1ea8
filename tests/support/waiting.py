"""Waiting on a condition instead of a guess at how long it takes."""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")


async def until(
    condition: Callable[[], Awaitable[T | None] | T | None],
    *,
    timeout: float = 30,  # noqa: ASYNC109 - a test reads better without a block around each wait
) -> T:
    """Poll a sync or async callable, and return its first truthy value."""
    deadline = time.monotonic() + timeout
    while True:
        value = condition()
        if inspect.isawaitable(value):
            value = await value
        if value:
            return value
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition!r} still gave {value!r} after {timeout:g} s")
        await asyncio.sleep(0.05)
