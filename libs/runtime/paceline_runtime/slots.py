"""Running a limited number of messages at once, and pulling only those that there is room for."""

import asyncio
import math
from collections.abc import Coroutine
from typing import Any

SLOTS_PER_PULLER = 4


class Slots:
    """A slot is free, or running a message, or kept by a puller for the one that it has asked for.

    A puller for each slot would not do. A pull that times out just as it is served is sent again,
    and the second message would wait out the first one's whole run beside idle slots.
    """

    def __init__(self, count: int) -> None:
        self.pullers = math.ceil(count / SLOTS_PER_PULLER)
        self.running: set[asyncio.Task[None]] = set()
        self._free = asyncio.Semaphore(count - self.pullers)

    async def start(self, work: Coroutine[Any, Any, None]) -> None:
        """Runs the work in the calling puller's slot, and returns once that puller has another."""
        task = asyncio.create_task(work)
        self.running.add(task)
        task.add_done_callback(self._free_up)
        await self._free.acquire()

    def _free_up(self, task: asyncio.Task[None]) -> None:
        self.running.discard(task)
        self._free.release()
