"""One user's jobs change one at a time, on whichever replica. Different users never wait."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy import BigInteger, func, literal, select

from paceline_store.database import Database, Transaction


@asynccontextmanager
async def changing_jobs_of(db: Database, user_hash: str) -> AsyncIterator[Transaction]:
    lock = int.from_bytes(bytes.fromhex(user_hash)[:8], signed=True)
    async with db.begin() as tx:
        await tx.execute(select(func.pg_advisory_xact_lock(literal(lock, BigInteger))))
        yield tx
