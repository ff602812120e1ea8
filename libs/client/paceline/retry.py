"""Riding out network errors and 5xx answers."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from typing import TypeVar

from paceline.errors import PacelineError, ServerError, Unreachable
from paceline.events import Listener, Reconnected, Retrying

T = TypeVar("T")

FIRST_DELAY_SECONDS = 0.5
LONGEST_DELAY_SECONDS = 10


class Retrier:
    """Retries without end: the caller sets the deadline, and reads `trouble` when it passes."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self.trouble: PacelineError | None = None

    async def __call__(self, request: Callable[[], Awaitable[T]]) -> T:
        backoff = FIRST_DELAY_SECONDS
        while True:
            try:
                answer = await request()
            except (Unreachable, ServerError) as error:
                self.trouble = error
                asked = error.retry_after if isinstance(error, ServerError) else None
                # The jitter keeps clients that lost the server together from returning together.
                delay = max(backoff, asked or 0) * random.uniform(1, 1.25)
                self._listener(Retrying(error, delay))
                await asyncio.sleep(delay)
                backoff = min(backoff * 2, LONGEST_DELAY_SECONDS)
            else:
                if self.trouble:
                    self.trouble = None
                    self._listener(Reconnected())
                return answer
