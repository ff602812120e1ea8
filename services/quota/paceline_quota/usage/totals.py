"""Keeps the daily totals equal to the stored calls. Only this periodic task writes them."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from itertools import chain
from uuid import UUID

from sqlalchemy import (
    Subquery,
    Text,
    bindparam,
    cast,
    delete,
    exists,
    func,
    select,
    text,
    union_all,
    update,
)
from sqlalchemy.dialects.postgresql import Insert, insert

from paceline_quota.usage.figures import (
    COLUMN_SUMS,
    REPAIRS,
    CallFilter,
    Expression,
    Figures,
    pending_figures,
    repairs_in,
    stored_figures,
    sum_of,
)
from paceline_store.database import Database, Transaction
from paceline_store.tables.quota import usage
from paceline_store.tables.usage_totals import (
    LABELS,
    call_changes,
    quality_changes,
    totals,
    totals_start,
)

# A step takes about a second at most.
CHANGES_PER_STEP = 10_000
EARLIER_CALLS_PER_STEP = 25_000
# The start of the totals once they cover every call.
BEGINNING = datetime.fromtimestamp(0, UTC)

_CHANGED_IDS = (call_changes.c.id, quality_changes.c.call_id)
_LAST_ID = UUID(int=2**128 - 1)
_DELETE_TOTAL = delete(totals).filter_by(day=bindparam("day"), kind=bindparam("kind"))
_FIND_WORK = select(
    exists(call_changes.select()) | exists(quality_changes.select()), totals_start.c.at > BEGINNING
)
# Compiling these wide statements takes longer than running them, and a plan that is made without
# the period's bounds may read all of `usage`.
_TUNE_PLANNER = text("""
    SELECT set_config('jit', 'off', true), set_config('work_mem', '64MB', true),
        set_config('plan_cache_mode', 'force_custom_plan', true)
""")

# Otherwise each step may read all of `draft_quality`.
_JOIN_BY_INDEX = text(
    "SELECT set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true)"
)


@asynccontextmanager
async def begin_snapshot(
    db: Database, *, to_write: bool = False
) -> AsyncIterator[tuple[Transaction, datetime]]:
    """Begins a transaction that sees the calls, their changes and the totals as of one moment.

    Also yields the time from which the totals cover the calls.
    """
    async with db.begin() as tx:
        await tx.execute(text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
        if to_write:
            # Unlike other locks, this one is taken before the snapshot. Readers do not wait for it.
            await tx.execute(text(f"LOCK TABLE {totals_start.name} IN EXCLUSIVE MODE"))
        await tx.execute(_TUNE_PLANNER)
        yield tx, (await tx.execute(select(totals_start.c.at))).scalar_one()


async def update_totals(db: Database) -> None:
    """Moves the recorded changes into the totals, and adds the calls from before their start."""
    while True:
        has_changes, has_earlier_calls = (await db.execute(_FIND_WORK)).one()
        has_more_changes = has_changes and await apply_changes(db)
        if has_earlier_calls:
            await add_earlier_calls(db)
        elif not has_more_changes:
            return


async def apply_changes(db: Database) -> bool:
    """Applies all the changes of some calls, and returns whether others may be left."""
    async with begin_snapshot(db, to_write=True) as (tx, start):
        ends = (
            select(ids).order_by(ids).offset(CHANGES_PER_STEP).limit(1).scalar_subquery()
            for ids in _CHANGED_IDS
        )
        last_id = (await tx.execute(select(func.least(*ends)))).scalar() or _LAST_ID
        # A change from before the start is dropped, as that call will be read from `usage`.
        await _add(
            tx, pending_figures(lambda calls: (calls.c.at >= start) & (calls.c.id <= last_id))
        )
        for ids in _CHANGED_IDS:
            await tx.execute(delete(ids.table).where(ids <= last_id))
    return last_id != _LAST_ID


async def add_earlier_calls(db: Database) -> None:
    """Moves the start of the totals back by one step."""
    async with begin_snapshot(db, to_write=True) as (tx, start):
        earlier = select(usage.c.at).where(usage.c.at < start).order_by(usage.c.at.desc())
        step = await tx.execute(earlier.offset(EARLIER_CALLS_PER_STEP).limit(1))
        new_start = step.scalar() or BEGINNING
        in_step = made_between(new_start, start)
        await tx.execute(_JOIN_BY_INDEX)
        # The stored calls already show the pending changes, which are yet to be applied.
        await _add(tx, [stored_figures(in_step), *pending_figures(in_step, sign=-1)])
        await tx.execute(update(totals_start).values(at=new_start))


def made_between(start: datetime, end: datetime) -> CallFilter:
    return lambda calls: (calls.c.at >= start) & (calls.c.at < end)


async def _add(tx: Transaction, parts: list[Figures]) -> None:
    """Adds the figures to the totals, and deletes the rows that are left with no call."""
    changed = _upsert(union_all(*parts).subquery()).returning(*totals.primary_key, totals.c.calls)
    rows = await tx.execute(changed)
    emptied = [{"day": row.day, "kind": row.kind} for row in rows if not row.calls]
    await tx.execute_many(_DELETE_TOTAL, emptied)


def _upsert(figures: Subquery) -> Insert:
    labels = {name: figures.c[name] for name in LABELS}
    columns = {
        "day": figures.c.day,
        "kind": func.sha256(func.convert_to(cast(func.row(*labels.values()), Text), "UTF8")),
        **labels,
        **{name: sum_of(figures.c[name]) for name in COLUMN_SUMS},
        "repairs": _json_object({name: sum_of(figures.c[name]) for name in REPAIRS}),
    }
    rows = select(*columns.values()).group_by(figures.c.day, *labels.values())
    upsert = insert(totals).from_select(list(columns), rows)
    stored, added = repairs_in(totals.c.repairs), repairs_in(upsert.excluded.repairs)
    repairs = {name: func.coalesce(stored[name], 0) + added[name] for name in REPAIRS}
    return upsert.on_conflict_do_update(
        index_elements=totals.primary_key,
        set_={name: totals.c[name] + upsert.excluded[name] for name in COLUMN_SUMS}
        # This keeps a kind of repair that only a later version knows.
        | {"repairs": totals.c.repairs.concat(_json_object(repairs))},
    )


def _json_object(values: Mapping[str, Expression]) -> Expression:
    return func.jsonb_build_object(*chain.from_iterable(values.items()))
