"""Publishes the outbox: right after each commit, and again for what a crash left behind."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from uuid import UUID

from sqlalchemy import Uuid, any_, delete, select

from paceline_contracts.errors import Unavailable
from paceline_runtime.messaging.bus import Bus
from paceline_runtime.tasks import BackgroundTasks, run_periodically
from paceline_runtime.tracing import spans
from paceline_store.database import Database, OutboxMessage, StoreSettings, Transaction
from paceline_store.maintenance import end_stalled_transactions
from paceline_store.parameters import array
from paceline_store.tables.columns import seconds_from_now
from paceline_store.tables.outbox import outbox

BATCH_SIZE = 500
PUBLISH_SECONDS = 2
# Nobody waits for a published row to be deleted, so many rows can share one statement.
DELETE_EVERY_SECONDS = 0.1
_DELETE = delete(outbox).where(outbox.c.id == any_(array("ids", Uuid)))


@asynccontextmanager
async def open_database(settings: StoreSettings, bus: Bus) -> AsyncIterator[Database]:
    """Opens a service's database, whose committed events and signals are published on `bus`."""
    relay = OutboxRelay(settings, bus)
    # Every service ends stalled transactions, because one service's whole pool may be blocked.
    end_stalled = partial(end_stalled_transactions, relay.db, seconds=settings.lease_seconds)
    try:
        async with (
            run_periodically(relay.publish_overdue, end_stalled, every=relay.overdue_seconds),
            run_periodically(relay.delete_published, every=DELETE_EVERY_SECONDS),
        ):
            yield relay.db
        await relay.publishing.wait()
        with suppress(Unavailable):
            await relay.delete_published()
    finally:
        await relay.db.close()


class OutboxRelay:
    """A row that is published twice does no harm: JetStream drops the copy by its id."""

    def __init__(self, settings: StoreSettings, bus: Bus) -> None:
        self.db = Database(settings, self._publish_in_background)
        self.overdue_seconds = settings.lease_seconds / 5
        self.publishing = BackgroundTasks("outbox")
        self._bus = bus
        self._jetstream = bus.client.jetstream(timeout=PUBLISH_SECONDS)
        self._published: list[UUID] = []

    async def publish_overdue(self) -> None:
        while True:
            rows = await self.db.execute(
                select(outbox.c.id, outbox.c.subject, outbox.c.payload, outbox.c.traceparent)
                .where(outbox.c.created_at < seconds_from_now(-self.overdue_seconds))
                .order_by(outbox.c.created_at)
                .limit(BATCH_SIZE)
            )
            messages = [OutboxMessage(*row) for row in rows]
            await self._publish(messages)
            await self.delete_published()
            if len(messages) < BATCH_SIZE:
                return

    async def delete_published(self) -> None:
        ids, self._published = self._published, []
        if ids:
            await self.db.execute(_DELETE, {"ids": ids})

    def _publish_in_background(self, tx: Transaction) -> None:
        # The change is safe in Postgres, so whoever made it need not wait for NATS.
        if tx.messages or tx.signals:
            self.publishing.start(self._publish_committed(tx))

    async def _publish_committed(self, tx: Transaction) -> None:
        for subject in tx.signals:
            await self._bus.send_signal(subject)
        await self._publish(tx.messages)

    async def _publish(self, messages: Sequence[OutboxMessage]) -> None:
        if not messages:
            return
        await self._bus.ready()
        outcomes = await asyncio.gather(*map(self._publish_one, messages), return_exceptions=True)
        if error := next(filter(None, outcomes), None):
            raise Unavailable("JetStream") from error

    async def _publish_one(self, message: OutboxMessage) -> None:
        subject, payload = message.subject, message.payload.encode()
        with (
            spans.continue_trace(message.traceparent),
            spans.nats_span("send", subject, kind="producer"),
        ):
            headers = {"Nats-Msg-Id": str(message.id), **spans.trace_headers()}
            await self._jetstream.publish(subject, payload, headers=headers)
        self._published.append(message.id)
