"""The quota service's periodic tasks."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from datetime import timedelta
from functools import partial

from sqlalchemy import exists

from paceline_metering.prices import load_price_table
from paceline_quota.policy.cache import PolicyCache
from paceline_quota.policy.effective import DEFAULT_LIMITS
from paceline_quota.settings import QuotaSettings
from paceline_quota.usage.erasure import delete_erased_users_events
from paceline_quota.usage.posthog_export import run_export
from paceline_quota.usage.spend import measure_spend
from paceline_quota.usage.totals import update_totals
from paceline_runtime.messaging.bus import Bus
from paceline_runtime.tasks import run_periodically
from paceline_store.database import Database
from paceline_store.maintenance import delete_in_batches
from paceline_store.tables.columns import STATEMENT_START
from paceline_store.tables.quota import (
    admissions,
    bans,
    counters,
    draft_quality,
    exports,
    reservations,
    spend,
    usage,
)

# Longer than a month's allowance, a month's budget and a job's key.
MONTH_AND_MORE = timedelta(days=35)
# An expired reservation counts for nothing, but a planner that was down may still renew it.
RENEWABLE = timedelta(hours=6)


@asynccontextmanager
async def run_maintenance(
    settings: QuotaSettings, db: Database, bus: Bus, policies: PolicyCache
) -> AsyncIterator[None]:
    lease = settings.lease_seconds
    async with (
        run_periodically(partial(delete_old_rows, db, policies, settings), every=lease * 4),
        run_periodically(partial(delete_erased_users_events, db, bus), every=lease / 3),
        run_periodically(partial(update_totals, db), every=lease / 3),
        run_periodically(partial(measure_spend, db, policies), every=lease),
        run_periodically(partial(load_prices_for_budgets, policies), every=1),
        run_export(db, settings) if settings.posthog_key else nullcontext(),
    ):
        yield


async def load_prices_for_budgets(policies: PolicyCache) -> None:
    """Spares the first request under a budget the wait for the price table."""
    if any(each.has_dollar_budget for each in (await policies.current()).tier_policies.values()):
        await load_price_table()


async def delete_old_rows(db: Database, policies: PolicyCache, settings: QuotaSettings) -> None:
    now = STATEMENT_START
    kept_since = now - timedelta(days=settings.usage_days)
    tiers = (await policies.current()).tier_policies.values()
    for scope in DEFAULT_LIMITS:
        longest = max(policy.limits[scope].seconds for policy in tiers)
        closed = counters.c.opened_at < now - timedelta(seconds=longest)
        if scope == "ip":
            # While reports show an address's hash as a user's, only its counter tells which it is.
            closed &= ~exists().where(usage.c.user_hash == counters.c.hash)
        await delete_in_batches(db, counters, (counters.c.scope == scope) & closed)
    await delete_in_batches(db, usage, usage.c.at < kept_since)
    await delete_in_batches(db, draft_quality, draft_quality.c.at < kept_since)
    await delete_in_batches(db, exports, exports.c.created_at < kept_since)
    await delete_in_batches(db, admissions, admissions.c.counted_at < now - MONTH_AND_MORE)
    await delete_in_batches(db, spend, spend.c.period < now - MONTH_AND_MORE)
    await delete_in_batches(db, reservations, reservations.c.expires_at < now - RENEWABLE)
    await delete_in_batches(db, bans, bans.c.expires_at < now)
