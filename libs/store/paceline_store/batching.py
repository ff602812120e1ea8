"""Lets concurrent callers share one transaction, and so its round trips and its commit."""

from collections.abc import Awaitable, Callable, Hashable, Sequence
from contextlib import nullcontext, suppress
from typing import TypeVar

from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from paceline_contracts.errors import ApiError, Unavailable
from paceline_runtime.batching import Batcher
from paceline_runtime.tasks import KeyedLocks
from paceline_runtime.tracing.spans import current_traceparent
from paceline_store.database import Database, Transaction

Item = TypeVar("Item")
Result = TypeVar("Result")

# A batch's code runs with few pauses, and keeps all its locks until its last item is done.
MAX_BATCH_SIZE = 32
# After this each item is retried alone, so a row that stays locked stalls only those who need it.
_SET_LOCK_TIMEOUT = text("SET LOCAL lock_timeout = '250ms'")


def batched(
    db: Database,
    use_case: Callable[[Transaction, list[Item]], Awaitable[Sequence[Result | ApiError]]],
    *,
    key: Callable[[Item], Hashable | None] = lambda _item: None,
    max_size: int = MAX_BATCH_SIZE,
) -> Callable[[Item], Awaitable[Result]]:
    """Turns a use case that takes a list into a function that takes one item.

    The use case returns a result or an `ApiError` for each item, and the error is raised to that
    item's caller. If the whole batch fails, and not through an outage, each item runs again as a
    list of one, so that only the caller at fault waits or fails.

    Items with the same `key` run one after another, so they are never in the same batch.
    """
    locks = KeyedLocks()

    async def run_batch(calls: list[tuple[Item, str | None]]) -> Sequence[Result | ApiError]:
        async with db.begin() as tx:
            for _, traceparent in calls:
                tx.join_trace(traceparent)
            await tx.execute(_SET_LOCK_TIMEOUT)
            return await use_case(tx, [item for item, _ in calls])

    batcher = Batcher(run_batch, max_size=max_size)

    async def run_alone(item: Item) -> Result | ApiError:
        # An item that was only in a stalled item's batch must not queue behind those that wait.
        with suppress(DBAPIError):
            return (await run_batch([(item, current_traceparent())]))[0]
        async with db.waiting_slots, db.begin() as tx:
            return (await use_case(tx, [item]))[0]

    async def run(item: Item) -> Result:
        item_key = key(item)
        async with nullcontext() if item_key is None else locks[item_key]:
            try:
                result = await batcher.submit((item, current_traceparent()))
            except Unavailable:
                raise
            except Exception:
                result = await run_alone(item)
        if isinstance(result, ApiError):
            raise result
        return result

    return run
