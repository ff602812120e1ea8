"""One user's jobs change one at a time, on whichever replica. Different users never wait."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from paceline_store.database import Database, Transaction


@asynccontextmanager
async def changing_jobs_of(db: Database, user_hash: str) -> AsyncIterator[Transaction]:
    async with db.begin() as tx:
        await tx.lock(user_hash)
        yield tx
