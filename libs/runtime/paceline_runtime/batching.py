"""Doing for many callers at once what costs about as much for one."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_BATCH = 500


class Batcher(Generic[Item, Result]):
    """A lone item goes at once. Those that come meanwhile go together in the next turn."""

    def __init__(self, work: Callable[[list[Item]], Awaitable[Sequence[Result]]]) -> None:
        self._work = work
        self._waiting: list[tuple[Item, asyncio.Future[Result]]] = []
        self._working: asyncio.Task[None] | None = None

    def submit(self, item: Item) -> asyncio.Future[Result]:
        outcome: asyncio.Future[Result] = asyncio.Future()
        self._waiting.append((item, outcome))
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._take_turns())
        return outcome

    async def _take_turns(self) -> None:
        while batch := self._waiting[:MAX_BATCH]:
            del self._waiting[:MAX_BATCH]
            try:
                results = await self._work([item for item, _ in batch])
            except Exception as error:
                for _, outcome in batch:
                    if not outcome.done():
                        outcome.set_exception(error)
            else:
                for (_, outcome), result in zip(batch, results, strict=True):
                    if not outcome.done():
                        outcome.set_result(result)
