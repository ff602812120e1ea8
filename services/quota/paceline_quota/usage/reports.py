"""Adds up usage for the admin's report: from the daily totals, or from the calls of some users."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import (
    RowMapping,
    Subquery,
    Text,
    case,
    cast,
    func,
    select,
    union_all,
)
from sqlalchemy.dialects.postgresql import array

from paceline_contracts.admin import Grouping, UsageQuality, UsageQuery, UsageReport, UsageRow
from paceline_contracts.errors import api_error
from paceline_contracts.identity import SHOWN_HASH_PREFIX
from paceline_quota.admission.budgets import midnight
from paceline_quota.usage.figures import (
    COLUMN_SUMS,
    REPAIRS,
    SUMS,
    Expression,
    labels_of,
    pending_figures,
    repairs_in,
    stored_figures,
    sum_of,
)
from paceline_quota.usage.latency import percentiles_ms
from paceline_quota.usage.totals import begin_snapshot, made_between
from paceline_store.database import Database, Transaction
from paceline_store.tables.quota import usage
from paceline_store.tables.usage_totals import LABELS, totals

DEFAULT_DAYS = 30
MAX_ROWS = 1_000

_DAY = timedelta(days=1)
_SHARES = (0.5, 0.95)


class _Period(NamedTuple):
    start: datetime
    end: datetime


async def read_usage(db: Database, query: UsageQuery) -> UsageReport:
    last_day = query.last_day or datetime.now(UTC).date()
    first_day = query.first_day or last_day - timedelta(days=DEFAULT_DAYS - 1)
    if first_day > last_day:
        raise api_error(400, "from: must not be after the last day, which is today by default")
    period = _Period(midnight(first_day), midnight(last_day + _DAY))
    by = list(dict.fromkeys(query.by))
    async with begin_snapshot(db) as (tx, totals_start):
        if query.user_hash:
            whole = listed = _calls_of_users([query.user_hash], period)
        else:
            whole = listed = _daily_totals(period, totals_start)
            if "user" in by:
                listed = _calls_of_users(*await _find_first_users(tx, by, period))
        rows = await _add_up(tx, listed, by)
        [total] = await _add_up(tx, whole, [])
    return UsageReport(
        first_day=first_day,
        last_day=last_day,
        rows=rows[:MAX_ROWS],
        truncated=len(rows) > MAX_ROWS,
        total=total,
    )


def _daily_totals(period: _Period, totals_start: datetime) -> Subquery:
    """Includes what the totals lack: the latest changes, and the calls from before their start."""
    lacking = [
        *pending_figures(made_between(max(period.start, totals_start), period.end)),
        stored_figures(made_between(period.start, min(period.end, totals_start))),
    ]
    days = select(
        *(totals.c[name] for name in ("day", *LABELS, *COLUMN_SUMS)),
        *(count.label(name) for name, count in repairs_in(totals.c.repairs).items()),
    ).where(totals.c.day >= period.start.date(), totals.c.day < period.end.date())
    names = days.selected_columns.keys()
    alike = (
        each.with_only_columns(*(each.selected_columns[name] for name in names)) for each in lacking
    )
    return union_all(days, *alike).subquery()


def _calls_of_users(user_hashes: Sequence[str], period: _Period) -> Subquery:
    calls = stored_figures(made_between(*period)).where(usage.c.user_hash.in_(user_hashes))
    return calls.add_columns(usage.c.user_hash.label("user"), usage.c.seconds).subquery()


async def _find_first_users(
    tx: Transaction, by: list[Grouping], period: _Period
) -> tuple[list[str], _Period]:
    """Returns the users of the rows that a report has room for, and the period of those rows.

    The totals name no user, so this reads each call's cost. By day, it stops when it has enough.
    """
    labels = labels_of(usage) | {"user": usage.c.user_hash}
    groups = {name: labels[name].label(f"by_{name}") for name in by}
    ranked = (
        select(groups["user"], *(groups[name] for name in by if name != "user"))
        .group_by(*groups.values())
        .order_by(*_order(groups, func.sum(usage.c.cost_usd)))
    )
    users: list[str] = []
    start = period.end
    while len(users) <= MAX_ROWS:
        rest = made_between(period.start, start)(usage)
        latest = (await tx.execute(select(func.max(usage.c.at)).where(rest))).scalar()
        if latest is None:
            break
        start = midnight(latest.date()) if "day" in by else period.start
        found = ranked.where(rest, usage.c.at >= start).limit(MAX_ROWS + 1 - len(users))
        users += (await tx.execute(found)).scalars()
    return users, _Period(start, period.end)


def _order(groups: dict[Grouping, Any], cost: Expression) -> list[Expression]:
    """The newest and the most expensive come first, so that a cut list keeps what matters."""
    newest = [groups["day"].desc()] if "day" in groups else []
    return [*newest, cost.desc().nulls_last(), *groups.values()]


async def _add_up(tx: Transaction, figures: Subquery, by: list[Grouping]) -> list[UsageRow]:
    """Returns a row for each group, up to one more than a report holds. Without `by`, one row."""
    groups = {name: figures.c[name] for name in by}
    sums = {name: sum_of(figures.c[name]) for name in SUMS}
    if "seconds" in figures.c:
        # Single calls give exact percentiles.
        sums["latencies"] = func.percentile_cont(array(_SHARES)).within_group(figures.c.seconds)
    else:
        sums["latencies"] = cast(sums["latencies"], Text)
    query = select(*(each.label(name) for name, each in sums.items()), *groups.values())
    if by:
        known_cost = case((sums["calls"] > sums["calls_of_unknown_cost"], sums["cost_usd"]))
        query = query.group_by(*groups.values()).having(sums["calls"] > 0)
        query = query.order_by(*_order(groups, known_cost)).limit(MAX_ROWS + 1)
    rows = (await tx.execute(query)).mappings().all()
    # A thousand histograms take long enough to delay the admissions that this process serves.
    return await asyncio.to_thread(lambda: [_usage_row(by, row) for row in rows])


def _usage_row(by: list[Grouping], sums: RowMapping) -> UsageRow:
    p50, p95 = _percentiles(sums["latencies"])
    calls = int(sums["calls"])
    has_cost = calls > sums["calls_of_unknown_cost"]
    return UsageRow(
        group={name: f"{SHOWN_HASH_PREFIX if name == 'user' else ''}{sums[name]}" for name in by},
        calls=calls,
        failed_calls=sums["failed_calls"],
        prompt_tokens=sums["prompt_tokens"],
        completion_tokens=sums["completion_tokens"],
        cost_usd=sums["cost_usd"] if has_cost else None,
        calls_of_unknown_cost=sums["calls_of_unknown_cost"],
        calls_of_estimated_cost=sums["calls_of_estimated_cost"],
        estimated_usd=sums["estimated_usd"] if sums["calls_of_estimated_cost"] else None,
        discarded_usd=sums["discarded_usd"] if has_cost else None,
        fallback_rate=int(sums["fallbacks"]) / calls if calls else None,
        latency_p50_ms=p50,
        latency_p95_ms=p95,
        quality=_quality(sums),
    )


def _percentiles(latencies: str | list[float] | None) -> list[int | None]:
    """Takes a histogram, or the percentiles in seconds, or None if no call's length is known."""
    if isinstance(latencies, str):
        return percentiles_ms(latencies, *_SHARES)
    return [round(1000 * seconds) for seconds in latencies] if latencies else [None, None]


def _quality(sums: RowMapping) -> UsageQuality | None:
    sessions, as_written = int(sums["sessions"]), int(sums["as_written"])
    if not sessions:
        return None
    return UsageQuality(
        sessions=sessions,
        as_written=as_written,
        as_written_share=round(as_written / sessions, 3),
        repairs={name: sums[name] for name in REPAIRS if sums[name]},
    )
