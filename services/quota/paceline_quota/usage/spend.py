"""Reports what counts against the budgets now: the service's day, and the users' month."""

import math
from datetime import UTC, datetime, timedelta

from sqlalchemy import select

from paceline_contracts.admin import Spend, UserSpend
from paceline_contracts.identity import NOBODY, SHOWN_HASH_PREFIX
from paceline_contracts.quota import DEFAULT_TIER
from paceline_quota.admission.budgets import SERVICE, Totals, budget_periods, midnight
from paceline_quota.admission.queries import read_totals
from paceline_quota.metrics import DAILY_BUDGET, SPENT_TODAY
from paceline_quota.policy.cache import PolicyCache
from paceline_quota.policy.effective import Policy
from paceline_quota.policy.tiers import find_assigned_tiers
from paceline_store.database import Database
from paceline_store.tables.quota import spend, usage

TOP_USERS = 5


async def read_spend(db: Database, policy: Policy) -> Spend:
    now = datetime.now(UTC)
    periods = budget_periods(NOBODY, now)
    top_users = await db.execute(
        select(spend.c.spender)
        .where(spend.c.period == periods[NOBODY], spend.c.spender.not_in((SERVICE, NOBODY)))
        .order_by(spend.c.usd.desc())
        .limit(TOP_USERS)
    )
    service = await _read_totals(db, SERVICE)
    return Spend(
        day=periods[SERVICE],
        spent_usd=service.spent,
        reserved_usd=service.likely - service.spent,
        budget_usd=policy.budgets.service_daily_usd,
        renews_at=midnight(periods[SERVICE] + timedelta(days=1)),
        top_users=[await read_user_spend(db, policy, each) for each in top_users.scalars()],
    )


async def read_user_spend(db: Database, policy: Policy, user_hash: str) -> UserSpend:
    [assigned] = await find_assigned_tiers(db, [user_hash])
    # A token's claim is not stored, so the tier of the user's last call stands in for it.
    last_call = select(usage.c.tier).filter_by(user_hash=user_hash).order_by(usage.c.at.desc())
    theirs = policy.for_user(assigned, (await db.execute(last_call.limit(1))).scalar())
    return UserSpend(
        user=SHOWN_HASH_PREFIX + user_hash,
        tier=theirs.tier_name or DEFAULT_TIER,
        spent_usd=(await _read_totals(db, user_hash)).spent,
        budget_usd=theirs.budgets.user_monthly_usd,
    )


async def measure_spend(db: Database, policies: PolicyCache) -> None:
    """Sets the gauges that warn an operator before the service's budget is spent."""
    budget = (await policies.current()).budgets.service_daily_usd
    SPENT_TODAY.set((await _read_totals(db, SERVICE)).spent)
    DAILY_BUDGET.set(math.inf if budget is None else budget)


async def _read_totals(db: Database, spender: str) -> Totals:
    return (await read_totals(db, [spender], datetime.now(UTC))).get(spender, Totals())
