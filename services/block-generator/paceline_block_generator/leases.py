"""Renews a replica's leases, many in one statement and on a connection that does nothing else.

A renewal that had to queue behind a busy pool would lose a block whose call is being paid for.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field

from paceline_block_generator import queries
from paceline_block_generator.queries import BlockId, ClaimId
from paceline_runtime.logs import log_failure
from paceline_runtime.tasks import in_background, wait_for_any
from paceline_store.database import Database, StoreSettings


@dataclass
class _Lease:
    renew_at: float
    lost: asyncio.Event = field(default_factory=asyncio.Event)


class Leases:
    """The claims that this replica holds.

    Each is renewed within a third of the lease. A renewal that fails, or that finds the block's
    row locked, is tried again at the next check. Waiting another third would lose a running call
    to a few unlucky tries, as when the worker catches up on its writes after an outage.
    """

    def __init__(self, db: Database, seconds: float) -> None:
        self.seconds = seconds
        self._db = db
        self._renew_after_seconds = seconds / 4
        self._check_every_seconds = seconds / 12
        self._leases: dict[ClaimId, _Lease] = {}
        self._check_now = asyncio.Event()

    def __len__(self) -> int:
        return len(self._leases)

    @contextmanager
    def hold(self, claim_id: ClaimId) -> Iterator[asyncio.Event]:
        """Yields an event that is set if the block is taken over, cancelled or erased."""
        lease = self._leases[claim_id] = _Lease(time.monotonic() + self._renew_after_seconds)
        try:
            yield lease.lost
        finally:
            del self._leases[claim_id]

    def holds(self, block_id: BlockId) -> bool:
        return any(claim_id[:2] == block_id for claim_id in self._leases)

    def on_generation_cancelled(self, generation_id: str) -> None:
        """Renews early, which finds the lost claims and so stops their calls sooner."""
        for claim_id, lease in self._leases.items():
            if str(claim_id.generation_id) == generation_id:
                lease.renew_at = 0
                self._check_now.set()

    async def keep_renewing(self) -> None:
        while True:
            await wait_for_any(self._check_now, seconds=self._check_every_seconds)
            self._check_now.clear()
            try:
                await self.renew_due()
            except Exception as error:
                # The claims may well still hold, so the calls that are being paid for go on.
                log_failure("renewing leases", error)

    async def renew_due(self) -> None:
        now = time.monotonic()
        due = {claim_id: lease for claim_id, lease in self._leases.items() if lease.renew_at <= now}
        if not due:
            return
        renewed = await queries.renew_unlocked_leases(self._db, list(due), self.seconds)
        for claim_id, lease in due.items():
            if claim_id not in renewed:
                lease.lost.set()
            elif renewed[claim_id]:
                lease.renew_at = now + self._renew_after_seconds


@asynccontextmanager
async def renew_leases(settings: StoreSettings) -> AsyncIterator[Leases]:
    db = Database(settings.model_copy(update={"database_connections": 1}))
    leases = Leases(db, settings.lease_seconds)
    try:
        async with in_background(leases.keep_renewing()):
            yield leases
    finally:
        await db.close()
