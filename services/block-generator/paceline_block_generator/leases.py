"""Keeping all of a replica's leases, in one statement and on a connection that does nothing else.

A renewal that had to queue behind a busy pool would lose a block whose call is being paid for.
"""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from uuid import UUID

from sqlalchemy import text

from paceline_block_generator.claims import Claim
from paceline_runtime.process import in_background, report_failure, wait_for_any
from paceline_store.database import Database, StoreSettings

# A locked row is passed over, so that it cannot hold up the rest. It has two more chances.
_RENEW = text("""
    WITH ours AS (
        SELECT * FROM unnest(
            CAST(:generations AS uuid[]), CAST(:blocks AS integer[]), CAST(:claims AS integer[])
        ) AS ours (generation_id, number, claim)
    ), free AS (
        SELECT generation_id, number FROM blocks JOIN ours USING (generation_id, number, claim)
        WHERE state = 'claimed' FOR NO KEY UPDATE OF blocks SKIP LOCKED
    ), renewed AS (
        UPDATE blocks SET lease_expires_at = clock_timestamp() + :seconds * interval '1 second'
        FROM free WHERE (blocks.generation_id, blocks.number) = (free.generation_id, free.number)
    )
    SELECT ours.* FROM blocks JOIN ours USING (generation_id, number, claim)
    WHERE state = 'claimed'
""")


class Leases:
    def __init__(self, db: Database, seconds: float) -> None:
        self._db = db
        self._seconds = seconds
        self._losses: dict[tuple[UUID, int, int], asyncio.Event] = {}
        self._look_now = asyncio.Event()

    def __len__(self) -> int:
        return len(self._losses)

    @contextmanager
    def holding(self, claim: Claim) -> Iterator[asyncio.Event]:
        """An event that is set if the block is taken over, cancelled or erased."""
        self._losses[claim.key] = asyncio.Event()
        try:
            yield self._losses[claim.key]
        finally:
            del self._losses[claim.key]

    def holds(self, generation_id: UUID, block: int) -> bool:
        return any(key[:2] == (generation_id, block) for key in self._losses)

    def on_cancellation(self, generation_id: str) -> None:
        if any(str(key[0]) == generation_id for key in self._losses):
            self._look_now.set()

    async def _renew(self) -> None:
        if held := dict(self._losses):
            columns = map(list, zip(*held, strict=True))
            values = dict(zip(("generations", "blocks", "claims"), columns, strict=True))
            for key in await self._db.execute(_RENEW, {**values, "seconds": self._seconds}):
                del held[tuple(key)]
            for loss in held.values():
                loss.set()

    async def keep_renewing(self) -> None:
        while True:
            await wait_for_any(self._look_now, seconds=self._seconds / 3)
            self._look_now.clear()
            try:
                await self._renew()
            except Exception as error:
                # Not knowing is no reason to drop a call that is being paid for.
                report_failure("renewing leases", error)


@asynccontextmanager
async def keeping_leases(settings: StoreSettings) -> AsyncIterator[Leases]:
    db = Database(settings.model_copy(update={"database_connections": 1}))
    leases = Leases(db, settings.lease_seconds)
    try:
        async with in_background(leases.keep_renewing()):
            yield leases
    finally:
        db.pool.close()
