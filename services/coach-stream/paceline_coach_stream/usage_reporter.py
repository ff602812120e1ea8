"""Records usage in the background, so that it cannot fail an answer. Only a budget delays one."""

import asyncio
from collections.abc import Callable, Mapping
from functools import partial
from typing import Literal, NamedTuple, Self

import nats.errors

from paceline_contracts.messages.usage import STOPPED, CallMade, UsageEvent
from paceline_llm import Call, Provider
from paceline_metering.events import with_receipt
from paceline_metering.recorder import (
    needs_cost_lookup,
    record_provider_ids,
    record_started_calls,
    report_ended_calls,
)
from paceline_runtime.messaging.bus import Bus
from paceline_runtime.tasks import BackgroundTasks, wait_for_any
from paceline_runtime.tracing import spans
from paceline_store.batching import batched
from paceline_store.database import Database, Transaction, retry_until_available
from paceline_store.outbox import PUBLISH_SECONDS

# A call shorter than this skips the row that would let its event survive a crash.
RECORD_AFTER_SECONDS = 0.5
# If Postgres takes longer, a call goes ahead on the strength of its work's reservation.
RESERVE_SECONDS = 2
STOP_SECONDS = 10


class _CallUpdate(NamedTuple):
    usage: CallMade
    stage: Literal["started", "identified", "ended"]
    timeout_seconds: float = 0


class UsageReporter:
    def __init__(self, db: Database, bus: Bus, providers: Mapping[str, Provider]) -> None:
        self._db = db
        self._jetstream = bus.client.jetstream(timeout=PUBLISH_SECONDS)
        self._providers = providers
        self._tasks = BackgroundTasks("reporting usage")
        self._save_update = batched(db, self._save_updates)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._tasks.wait(STOP_SECONDS)

    async def track(
        self, draft: CallMade, call: Call, *, timeout_seconds: float
    ) -> Callable[[CallMade], None]:
        """Tracks a call that is starting. Returns a function to call with its final event."""
        loop = asyncio.get_running_loop()
        final: asyncio.Future[CallMade] | None = None
        recorded = asyncio.Event()

        def start_recording() -> None:
            nonlocal final
            final = loop.create_future()
            self._tasks.start(self._record(draft, call, recorded, final, timeout_seconds))

        def on_end(usage: CallMade) -> None:
            timer.cancel()
            if final:
                final.set_result(usage)
            elif needs_cost_lookup(usage, self._providers):
                self._tasks.start(self._store(_CallUpdate(usage, "ended")))
            else:
                self.publish(usage)

        timer = loop.call_later(RECORD_AFTER_SECONDS, start_recording)
        if draft.reservation:
            timer.cancel()
            start_recording()
            try:
                # Once the call has a row of its own, the end of the work cannot free its dollars.
                await wait_for_any(recorded, seconds=RESERVE_SECONDS)
            except asyncio.CancelledError:
                on_end(draft.model_copy(update={"outcome": STOPPED, "cost_usd": 0}))
                raise
        return on_end

    def publish(self, event: UsageEvent) -> None:
        self._tasks.start(self._publish(event))

    async def _record(
        self,
        draft: CallMade,
        call: Call,
        recorded: asyncio.Event,
        final: asyncio.Future[CallMade],
        timeout_seconds: float,
    ) -> None:
        """Stores the draft, then the provider's id once that is known, then the final event."""
        usage = with_receipt(draft, call.receipt)
        await self._store(_CallUpdate(usage, "started", timeout_seconds))
        recorded.set()
        while not usage.provider_call_id and not final.done():
            await asyncio.wait([final], timeout=RECORD_AFTER_SECONDS)
            if (usage := with_receipt(draft, call.receipt)).provider_call_id:
                await self._store(_CallUpdate(usage, "identified"))
        await self._store(_CallUpdate(await final, "ended"))

    async def _store(self, update: _CallUpdate) -> None:
        await retry_until_available(partial(self._save_update, update))

    async def _save_updates(self, tx: Transaction, updates: list[_CallUpdate]) -> list[None]:
        def usages(stage: str) -> list[CallMade]:
            return [each.usage for each in updates if each.stage == stage]

        # A call that ended early has no row yet. For the others, the insert does nothing.
        await record_started_calls(tx, [(each.usage, each.timeout_seconds) for each in updates])
        await record_provider_ids(tx, usages("identified"))
        await report_ended_calls(tx, usages("ended"), self._providers)
        return [None] * len(updates)

    async def _publish(self, event: UsageEvent) -> None:
        # No row changes with it, so it needs the outbox only when NATS is unavailable.
        try:
            with spans.nats_span("send", event.subject, kind="producer"):
                headers = spans.trace_headers() or None
                await self._jetstream.publish(event.subject, event.to_json(), headers=headers)
        except nats.errors.Error:
            await retry_until_available(partial(self._add_to_outbox, event))

    async def _add_to_outbox(self, event: UsageEvent) -> None:
        async with self._db.begin() as tx:
            tx.add_to_outbox(event)
