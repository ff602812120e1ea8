"""Doing for many callers at once what costs about as much for one."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextvars import Context
from typing import Generic, TypeVar

from paceline_contracts.errors import Unavailable

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_BATCH = 500
# A turn that takes longer may be on a connection that has gone silent, so others pass it.
STUCK_SECONDS = 0.5
MAX_TURNS_AT_ONCE = 3


class Batcher(Generic[Item, Result]):
    """A lone item goes at once. Those that come meanwhile go together in the next turn.

    `work` must do all of a batch or none: one that fails is done again item by item, so that
    only the caller at fault gets the error.
    """

    def __init__(
        self, work: Callable[[list[Item]], Awaitable[Sequence[Result]]], *, most: int = MAX_BATCH
    ) -> None:
        self._work = work
        self._most = most
        self._waiting: list[tuple[Item, asyncio.Future[Result]]] = []
        self._workers: set[asyncio.Task[None]] = set()
        self._has_worker = False

    def submit(self, item: Item) -> asyncio.Future[Result]:
        outcome: asyncio.Future[Result] = asyncio.Future()
        self._waiting.append((item, outcome))
        self._find_worker()
        return outcome

    def _find_worker(self) -> None:
        if self._waiting and not self._has_worker and len(self._workers) < MAX_TURNS_AT_ONCE:
            self._has_worker = True
            # With the first caller's context, the batch would log under that caller's ids.
            worker = asyncio.create_task(self._take_turns(), context=Context())
            self._workers.add(worker)
            worker.add_done_callback(self._on_worker_done)

    def _on_worker_done(self, worker: asyncio.Task[None]) -> None:
        self._workers.discard(worker)
        self._find_worker()

    async def _take_turns(self) -> None:
        is_stuck = False

        def give_way() -> None:
            nonlocal is_stuck
            is_stuck, self._has_worker = True, False
            self._find_worker()

        while not is_stuck and (batch := self._waiting[: self._most]):
            del self._waiting[: self._most]
            patience = asyncio.get_running_loop().call_later(STUCK_SECONDS, give_way)
            await self._settle(batch)
            patience.cancel()
        if not is_stuck:
            self._has_worker = False

    async def _settle(self, batch: list[tuple[Item, asyncio.Future[Result]]]) -> None:
        try:
            results = await self._work([item for item, _ in batch])
            settled = list(zip(batch, results, strict=True))
        except Exception as error:
            for item, outcome in batch:
                if len(batch) > 1 and not isinstance(error, Unavailable):
                    await self._settle([(item, outcome)])
                elif not outcome.done():
                    outcome.set_exception(error)
        else:
            for (_, outcome), result in settled:
                if not outcome.done():
                    outcome.set_result(result)


def writing_in_batches(
    write: Callable[[list[Item]], Awaitable[object]],
) -> Callable[[list[Item]], Awaitable[None]]:
    """For work with no result, to which a caller may bring several items."""

    async def write_all(lists: list[list[Item]]) -> list[None]:
        await write([item for items in lists for item in items])
        return [None] * len(lists)

    return Batcher(write_all).submit
