"""Deleting what no longer counts for anything."""

from datetime import timedelta

from sqlalchemy import ColumnElement, Table, delete, select, tuple_

from paceline_quota.policies import Policies
from paceline_quota.settings import QuotaSettings
from paceline_store.columns import NOW
from paceline_store.database import Database
from paceline_store.quota_tables import admissions, bans, counters, exports, spend, usage

# Small enough that a statement holds its locks only briefly.
BATCH = 1_000
# Longer than a month's allowance, a month's budget and a job's key.
MONTH_AND_MORE = timedelta(days=35)


async def prune(db: Database, policies: Policies, settings: QuotaSettings) -> None:
    kept_since = NOW - timedelta(days=settings.usage_days)
    for scope, limit in (await policies.current()).limits.items():
        closed = counters.c.opened_at < NOW - timedelta(seconds=limit.seconds)
        await _delete(db, counters, (counters.c.scope == scope) & closed)
    await _delete(db, usage, usage.c.at < kept_since)
    await _delete(db, exports, exports.c.created_at < kept_since)
    await _delete(db, admissions, admissions.c.counted_at < NOW - MONTH_AND_MORE)
    await _delete(db, spend, spend.c.period < NOW - MONTH_AND_MORE)
    await _delete(db, bans, bans.c.expires_at < NOW)


async def _delete(db: Database, table: Table, old: ColumnElement[bool]) -> None:
    some = select(*table.primary_key).where(old).limit(BATCH).with_for_update(skip_locked=True)
    batch = delete(table).where(tuple_(*table.primary_key).in_(some.correlate(None)))
    while (await db.execute(batch)).rowcount == BATCH:
        pass
