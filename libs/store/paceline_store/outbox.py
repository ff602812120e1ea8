"""Publishing what transactions announced: at once, and again for whatever a crash left behind."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from uuid import UUID

from sqlalchemy import any_, bindparam, delete, select
from sqlalchemy.dialects.postgresql import ARRAY

from paceline_contracts.errors import Unavailable
from paceline_runtime.batching import writing_in_batches
from paceline_runtime.bus import Bus
from paceline_runtime.process import repeating, report_failure
from paceline_store.columns import seconds_from_now
from paceline_store.database import Database, Letter, StoreSettings, Transaction
from paceline_store.stalls import end_stalled_transactions
from paceline_store.tables import outbox

BATCH = 500
PUBLISH_SECONDS = 2
# No request waits for a sent row to be deleted, so many can share the commit.
FORGET_EVERY_SECONDS = 0.1
_FORGET = delete(outbox).where(outbox.c.id == any_(bindparam("ids", type_=ARRAY(outbox.c.id.type))))


@asynccontextmanager
async def open_database(settings: StoreSettings, bus: Bus) -> AsyncIterator[Database]:
    relay = _Relay(settings, bus)
    # In every service, since the connections of any one may all be waiting on the stalled lock.
    unstall = partial(end_stalled_transactions, relay.database, seconds=settings.lease_seconds)
    try:
        async with repeating(relay.publish_leftovers, unstall, every=relay.patience):
            yield relay.database
        await asyncio.gather(*relay.sending)
    finally:
        relay.database.pool.close()


class _Relay:
    def __init__(self, settings: StoreSettings, bus: Bus) -> None:
        self.database = Database(settings, self._send_soon)
        self.patience = settings.lease_seconds / 5
        self.sending: set[asyncio.Task[None]] = set()
        self._bus = bus
        self._forget = writing_in_batches(self._delete)
        self._jetstream = bus.client.jetstream(timeout=PUBLISH_SECONDS)

    async def publish_leftovers(self) -> None:
        # No lock: if two replicas take the same row, JetStream drops the second by its id.
        while True:
            rows = await self.database.execute(
                select(outbox.c.id, outbox.c.subject, outbox.c.payload)
                .where(outbox.c.created_at < seconds_from_now(-self.patience))
                .order_by(outbox.c.created_at)
                .limit(BATCH)
            )
            letters = [Letter(*row) for row in rows]
            await self._publish(letters)
            if len(letters) < BATCH:
                return

    def _send_soon(self, tx: Transaction) -> None:
        # The change is safe in Postgres, so whoever made it need not wait for NATS.
        if tx.letters or tx.nudges:
            task = asyncio.create_task(self._send(tx))
            self.sending.add(task)
            task.add_done_callback(self.sending.discard)

    async def _send(self, tx: Transaction) -> None:
        try:
            for subject in tx.nudges:
                await self._bus.nudge(subject)
            await self._publish(tx.letters)
        except Exception as error:
            report_failure("outbox", error)

    async def _publish(self, letters: Sequence[Letter]) -> None:
        if not letters:
            return
        await self._bus.ready()
        acks = await asyncio.gather(
            *(
                self._jetstream.publish(
                    letter.subject, letter.payload.encode(), headers={"Nats-Msg-Id": str(letter.id)}
                )
                for letter in letters
            ),
            return_exceptions=True,
        )
        errors = [ack for ack in acks if isinstance(ack, BaseException)]
        sent = [letter.id for letter, ack in zip(letters, acks, strict=True) if ack not in errors]
        if sent:
            await self._forget(sent)
        if errors:
            raise Unavailable("JetStream") from errors[0]

    async def _delete(self, ids: list[UUID]) -> None:
        await self.database.execute(_FORGET, {"ids": ids})
        await asyncio.sleep(FORGET_EVERY_SECONDS)
