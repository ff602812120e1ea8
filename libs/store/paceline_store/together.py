"""Callers that come at once share a transaction, and so its round trips and its commit."""

from collections.abc import Awaitable, Callable, Sequence
from enum import Enum, auto
from typing import Generic

from asyncpg import LockNotAvailableError

from paceline_runtime.batching import Batcher, Item, Result
from paceline_store.database import Database, Transaction

# Past this a batch breaks up, so that a row held by a frozen replica stalls only who wants it.
LOCK_MS = 250
# The same for a batch that is a single statement: a condition that is always true.
IMPATIENTLY = f"(SELECT set_config('lock_timeout', '{LOCK_MS}', true)) IS NOT NULL"
# A batch's code runs with few pauses, and keeps all its locks until the last item is done.
MOST = 32


class Alone(Enum):
    """Stands in for the result of an item that its batch did nothing about."""

    ALONE = auto()


ALONE = Alone.ALONE
Work = Callable[[Transaction, list[Item]], Awaitable[Sequence[Result | Alone]]]


class Together(Generic[Item, Result]):
    def __init__(self, db: Database, work: Work[Item, Result], *, most: int = MOST) -> None:
        self._db = db
        self._work = work
        self._batches = Batcher(self._in_one_transaction, most=most)

    async def try_for(self, item: Item) -> Result | Alone:
        """For a caller that has a way of its own to do what a batch could not."""
        return await self._batches.submit(item)

    async def do(self, item: Item) -> Result:
        result = await self.try_for(item)
        if result is ALONE:
            async with self._db.begin() as tx:
                (result,) = await self._work(tx, [item])
        assert result is not ALONE
        return result

    async def _in_one_transaction(self, items: list[Item]) -> Sequence[Result | Alone]:
        try:
            async with self._db.begin(lock_ms=LOCK_MS) as tx:
                return await self._work(tx, items)
        except LockNotAvailableError:
            return [ALONE] * len(items)
