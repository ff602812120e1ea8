"""Sending events to PostHog from a table, so that its being down delays nothing else."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from functools import partial
from uuid import UUID

import aiohttp
from sqlalchemy import func, select, update
from sqlalchemy.dialects.postgresql import insert

from paceline_quota.analytics import Json
from paceline_quota.settings import QuotaSettings
from paceline_runtime.logs import log
from paceline_runtime.process import repeating
from paceline_store.columns import NOW, seconds_from_now
from paceline_store.database import Database, Transaction
from paceline_store.quota_tables import exports

BATCH = 200
SEND_SECONDS = 10
# Waits double from a second up to about a minute.
_MAX_DOUBLINGS = 6


async def queue_export(tx: Transaction, event_id: UUID, event: Json) -> None:
    await tx.execute(
        insert(exports).values(id=event_id, event=event, due_at=NOW).on_conflict_do_nothing()
    )


@asynccontextmanager
async def exporting(db: Database, settings: QuotaSettings) -> AsyncIterator[None]:
    async with (
        aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=SEND_SECONDS)) as session,
        repeating(partial(export_due_events, db, session, settings), every=1),
    ):
        yield


async def export_due_events(
    db: Database, session: aiohttp.ClientSession, settings: QuotaSettings
) -> None:
    due = (
        select(exports.c.id)
        .where(exports.c.due_at <= NOW)
        .order_by(exports.c.due_at)
        .limit(BATCH)
        .with_for_update(skip_locked=True)
        .correlate(None)
    )
    # Putting them off is what keeps other replicas away, with no lock held while sending.
    take = (
        update(exports)
        .where(exports.c.id.in_(due))
        .values(due_at=seconds_from_now(2 * SEND_SECONDS))
        .returning(exports.c.id, exports.c.event)
    )
    while batch := (await db.execute(take)):
        these = update(exports).where(exports.c.id.in_([row.id for row in batch]))
        if not await _send(session, settings, [row.event for row in batch]):
            wait = func.power(2, func.least(exports.c.tries, _MAX_DOUBLINGS))
            await db.execute(
                these.values(due_at=NOW + timedelta(seconds=1) * wait, tries=exports.c.tries + 1)
            )
            return
        await db.execute(these.values(due_at=None, event=None))


async def _send(session: aiohttp.ClientSession, settings: QuotaSettings, batch: list[Json]) -> bool:
    assert settings.posthog_key
    body = {"api_key": settings.posthog_key.get_secret_value(), "batch": batch}
    try:
        url = f"{settings.posthog_host}/batch/"
        async with session.post(url, json=body, allow_redirects=False) as response:
            await response.read()
    except (aiohttp.ClientError, TimeoutError) as error:
        log.warning("PostHog cannot be reached; check PACELINE_POSTHOG_HOST", error=error)
        return False
    if response.status >= 300:
        log.warning("PostHog refused a batch; check PACELINE_POSTHOG_KEY", status=response.status)
    return response.status < 300
