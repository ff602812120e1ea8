"""Stores each model call's usage event, so that it is published whatever becomes of the caller.

The event waits in `unreported_calls` from before the request until the quota service has stored it
in `usage`. It is published once its cost is known or cannot be learned, and again if NATS has lost
it. Any replica that has the provider's key can finish that work.
"""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from functools import partial
from uuid import UUID

from pydantic import SecretStr
from sqlalchemy import JSON, Text, Uuid, bindparam, cast, delete, exists, select, update
from sqlalchemy.dialects.postgresql import insert

from paceline_contracts.messages.usage import ANSWERED, CallMade
from paceline_contracts.models import DEFAULT_PROVIDER
from paceline_llm import Dialect, Provider
from paceline_metering.events import with_receipt
from paceline_metering.reservations import reserve_calls, settle_calls
from paceline_runtime.settings import DEFAULT_CALL_SECONDS, Seconds
from paceline_runtime.tasks import run_periodically
from paceline_runtime.tracing.spans import continue_trace
from paceline_store.database import AnyRow, Database, StoreSettings, Transaction
from paceline_store.maintenance import claim_due_rows
from paceline_store.parameters import bind_rows, input_rows
from paceline_store.tables import quota
from paceline_store.tables.columns import seconds_from_now
from paceline_store.tables.outbox import unreported_calls

# How long after a call's deadline its caller may still report how it ended.
OVERDUE_SECONDS = 60
# The wait between look-ups doubles each time, to about four minutes in all by default.
MAX_LOOK_UPS = 7
BATCH_SIZE = 50
# The wait before an event is published again doubles too, so that a quota service that is down
# for a day finds each event a dozen times and no more.
_RESEND_SECONDS = 10
_MAX_DOUBLINGS = 12
_LOOK_UP_SECONDS = 10

_IS_STORED = exists().where(quota.usage.c.id == unreported_calls.c.id)
_INSERT = (
    insert(unreported_calls)
    .values(due_at=seconds_from_now(bindparam("seconds")))
    .on_conflict_do_nothing()
)
# A locked row is skipped: another replica is already reporting that call as lost.
_UPDATE_IF_UNLOCKED = update(unreported_calls).filter_by(
    id=select(unreported_calls.c.id)
    .filter_by(id=bindparam("call_id"))
    .with_for_update(skip_locked=True)
    .correlate(None)
    .scalar_subquery()
)
_events = input_rows(id=Uuid, usage=Text)
_RESCHEDULE = (
    update(unreported_calls)
    .where(unreported_calls.c.id == _events.c.id)
    .values(usage=cast(_events.c.usage, JSON), due_at=seconds_from_now(bindparam("seconds")))
    .returning(unreported_calls.c.id)
)


class MeteredSettings(StoreSettings):
    """The settings of a service that calls models."""

    call_timeout_seconds: Seconds = DEFAULT_CALL_SECONDS
    # Without it, whoever sees a digest can test a guess at a short question.
    digest_secret: SecretStr | None = None


async def record_started_calls(tx: Transaction, calls: Sequence[tuple[CallMade, float]]) -> None:
    """Takes each call's draft event and timeout. A call that is never reported counts as lost."""
    rows = [
        {
            "id": usage.id,
            "usage": usage.to_wire(),
            "seconds": timeout + OVERDUE_SECONDS,
            "traceparent": tx.traceparents.get(usage.trace_id),
        }
        for usage, timeout in calls
    ]
    await tx.execute_many(_INSERT, rows)
    await reserve_calls(tx, [usage for usage, _ in calls])


async def record_provider_ids(tx: Transaction, usages: Sequence[CallMade]) -> None:
    """Updates the drafts. After a crash, the provider's id is the only way to learn the cost."""
    rows = [{"call_id": usage.id, "usage": usage.to_wire()} for usage in usages]
    await tx.execute_many(_UPDATE_IF_UNLOCKED, rows)


async def report_ended_calls(
    tx: Transaction, usages: Sequence[CallMade], providers: Mapping[str, Provider]
) -> None:
    """Publishes each event, or schedules a look-up of its cost. An earlier report stands."""
    await _reschedule(tx, [usage for usage in usages if needs_cost_lookup(usage, providers)])
    await _publish(tx, [usage for usage in usages if not needs_cost_lookup(usage, providers)])
    await settle_calls(tx, usages)


async def report_lost_call(tx: Transaction, call_id: UUID, *, kept: float) -> None:
    """Makes the call's event due at once, because its caller is gone."""
    found = await tx.execute(select(unreported_calls.c.usage).filter_by(id=call_id))
    if stored := found.scalar():
        usage = CallMade.model_validate(stored | {"kept": kept})
        await _reschedule(tx, [usage])
        await settle_calls(tx, [usage])


def needs_cost_lookup(usage: CallMade, providers: Mapping[str, Provider]) -> bool:
    provider = providers.get(usage.provider or DEFAULT_PROVIDER)
    # A whole answer's usage is the provider's last word, even if it has no cost.
    is_final = usage.outcome == ANSWERED and usage.completion_tokens is not None
    return (
        usage.cost_usd is None
        and not is_final
        and usage.provider_call_id is not None
        and provider is not None
        and provider.settings.dialect is Dialect.OPENROUTER
    )


def report_calls_periodically(
    settings: MeteredSettings, db: Database, providers: Mapping[str, Provider]
) -> AbstractAsyncContextManager[None]:
    every = settings.lease_seconds / 4
    return run_periodically(partial(report_due_calls, db, providers, every=every), every=every)


async def report_due_calls(
    db: Database, providers: Mapping[str, Provider], *, every: float
) -> None:
    """Looks up missing costs, and publishes the events that are due."""

    async def report(usage: CallMade, look_ups: int) -> None:
        receipt = None
        if looked_up := needs_cost_lookup(usage, providers) and look_ups <= MAX_LOOK_UPS:
            provider = providers[usage.provider or DEFAULT_PROVIDER]
            receipt = await provider.look_up_cost(usage.provider_call_id or "")
        async with db.begin() as tx:
            if looked_up and not receipt and look_ups < MAX_LOOK_UPS:
                await _reschedule(tx, [usage], seconds=every * 2 ** (look_ups - 1))
            else:
                await _publish(tx, [with_receipt(usage, receipt) if receipt else usage], look_ups)

    async def report_in_trace(row: AnyRow) -> None:
        with continue_trace(row.traceparent):
            await report(CallMade.model_validate(row.usage), row.look_ups)

    await db.execute(delete(unreported_calls).where(_IS_STORED))
    due = await claim_due_rows(
        db,
        unreported_calls,
        limit=BATCH_SIZE,
        due_again_in=_LOOK_UP_SECONDS,
        look_ups=unreported_calls.c.look_ups + 1,
    )
    await asyncio.gather(*map(report_in_trace, due))


async def _publish(tx: Transaction, usages: Sequence[CallMade], tries: int = 0) -> None:
    seconds = _RESEND_SECONDS * 2 ** min(tries, _MAX_DOUBLINGS)
    unreported = await _reschedule(tx, usages, seconds=seconds)
    for usage in usages:
        if usage.id in unreported:
            tx.add_to_outbox(usage)


async def _reschedule(
    tx: Transaction, usages: Sequence[CallMade], *, seconds: float = 0
) -> set[UUID]:
    """Stores the events and when they are due. Returns the ids that are still unreported."""
    if not usages:
        return set()
    rows = bind_rows(_events, [(usage.id, usage.to_json().decode()) for usage in usages])
    return set((await tx.execute(_RESCHEDULE, {**rows, "seconds": seconds})).scalars())
