"""Storing what the USAGE stream says, once, however often it says it."""

from datetime import UTC, datetime, timedelta
from functools import partial

from sqlalchemy import literal_column, select, update
from sqlalchemy.dialects.postgresql import insert

from paceline_contracts.usage import CallMade, UsageEvent, WorkEnded
from paceline_quota import analytics
from paceline_quota.budgets import add_spend
from paceline_quota.erasing import ANONYMOUS, erased_since
from paceline_quota.exporting import queue_export
from paceline_quota.metrics import count_call
from paceline_quota.premium import settle_use
from paceline_quota.settings import QuotaSettings
from paceline_runtime.logs import log
from paceline_store.database import Database
from paceline_store.quota_tables import usage

_STORE = (
    insert(usage)
    .on_conflict_do_nothing()
    .returning(erased_since(literal_column("usage.user_hash"), literal_column("usage.at")))
)
_CLOCK_SKEW = timedelta(days=1)


async def on_call_made(db: Database, settings: QuotaSettings, call: CallMade) -> None:
    if _out_of_time(call, settings):
        return
    async with db.begin() as tx:
        erased = (await tx.execute(_STORE, call.model_dump())).scalar()
        if erased is None:
            return
        if erased:
            await tx.execute(update(usage).filter_by(id=call.id).values(ANONYMOUS))
            call = call.model_copy(update=ANONYMOUS)
        tx.afterwards(partial(count_call, call))
        # The end of the work says so too, but a block can finish after its plan has failed.
        if call.by_premium_model and call.kept:
            await settle_use(tx, call.admission_id, used_by=call.work_id)
        if settings.posthog_key and not erased:
            await queue_export(
                tx, call.id, analytics.generation_event(call, settings.digest_secret)
            )
        await add_spend(tx, call)


async def on_work_ended(db: Database, settings: QuotaSettings, work: WorkEnded) -> None:
    if _out_of_time(work, settings):
        return
    async with db.begin() as tx:
        await settle_use(tx, work.id, used_by=work.work_id if work.premium_used else None)
        event = settings.posthog_key and analytics.work_event(work, settings.digest_secret)
        if event and not (await tx.execute(select(erased_since(work.user_hash, work.at)))).scalar():
            await queue_export(tx, work.id, event)


def _out_of_time(event: UsageEvent, settings: QuotaSettings) -> bool:
    """Its row may have been pruned, and then nothing would show that it was seen before."""
    now = datetime.now(UTC)
    if now - timedelta(days=settings.usage_days) < event.at < now + _CLOCK_SKEW:
        return False
    log.warning("a usage event from outside the period kept was dropped", event_id=event.id)
    return True
