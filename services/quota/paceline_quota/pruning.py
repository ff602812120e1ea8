"""Deleting what no longer counts for anything."""

from datetime import timedelta

from paceline_quota.policies import Policies
from paceline_quota.settings import QuotaSettings
from paceline_store.columns import NOW
from paceline_store.database import Database
from paceline_store.pruning import delete_in_batches
from paceline_store.quota_tables import admissions, bans, counters, exports, spend, usage

# Longer than a month's allowance, a month's budget and a job's key.
MONTH_AND_MORE = timedelta(days=35)


async def prune(db: Database, policies: Policies, settings: QuotaSettings) -> None:
    kept_since = NOW - timedelta(days=settings.usage_days)
    for scope, limit in (await policies.current()).limits.items():
        closed = counters.c.opened_at < NOW - timedelta(seconds=limit.seconds)
        await delete_in_batches(db, counters, (counters.c.scope == scope) & closed)
    await delete_in_batches(db, usage, usage.c.at < kept_since)
    await delete_in_batches(db, exports, exports.c.created_at < kept_since)
    await delete_in_batches(db, admissions, admissions.c.counted_at < NOW - MONTH_AND_MORE)
    await delete_in_batches(db, spend, spend.c.period < NOW - MONTH_AND_MORE)
    await delete_in_batches(db, bans, bans.c.expires_at < NOW)
