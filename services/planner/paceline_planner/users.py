"""One user's jobs change one at a time, on whichever replica."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from paceline_store.database import Database, Transaction

# They queue here first, or a user whose lock is stuck could take every connection to wait on it.
_QUEUES: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


@asynccontextmanager
async def changing_jobs_of(db: Database, user_hash: str) -> AsyncIterator[Transaction]:
    async with _QUEUES.setdefault(user_hash, asyncio.Lock()), db.begin() as tx:
        await tx.lock(user_hash)
        yield tx
