"""The SQL for recorded runs and background imports, each function named for its effect."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Date, Text, bindparam, cast, delete, func, or_, select, tuple_, update
from sqlalchemy.dialects.postgresql import insert

from paceline_contracts.activities import ImportReport, ImportState, RecordedActivity, RunFigures
from paceline_contracts.rpc.training_log import IMPORT_SILENT_SECONDS
from paceline_store.database import AnyRow, Database, Transaction
from paceline_store.maintenance import delete_in_batches
from paceline_store.parameters import Timestamp, array, bind_rows, input_rows
from paceline_store.tables.columns import NOW, STATEMENT_START
from paceline_store.tables.training_log import activities, imports

# A run's own day is within this of its day in UTC.
_DAY = timedelta(days=1)
_COLUMN_NAMES = activities.c.keys()
_IMPORT_REPORT_LIFETIME = timedelta(days=7)

IMPORT_IS_RUNNING = imports.c.is_running & (
    imports.c.updated_at > NOW - timedelta(seconds=IMPORT_SILENT_SECONDS)
)


class Period(NamedTuple):
    """Days on a runner's calendar. Both ends are included."""

    user_hash: str
    zone: tzinfo
    first_day: date
    last_day: date


def activity_of(row: AnyRow, zone: tzinfo) -> RecordedActivity:
    """Returns the run with its start in its own offset, or else in the runner's time zone."""
    # A review reads thousands of runs a second, and this is far faster than `row._asdict()`.
    fields = dict(zip(_COLUMN_NAMES, row, strict=True))
    offset = fields["utc_offset_minutes"]
    local_zone = (
        timezone(timedelta(minutes=offset)) if offset or not fields["has_start_time"] else zone
    )
    start = fields["start_time"].astimezone(local_zone)
    return RecordedActivity.model_validate(fields | {"start_time": start, "day": start.date()})


def columns_of(figures: RunFigures) -> dict[str, Any]:
    offset = (figures.start_time.utcoffset() or timedelta()) // timedelta(minutes=1)
    stored = {name: getattr(figures, name) for name in RunFigures.model_fields}
    return stored | {"utc_offset_minutes": offset}


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


_periods = input_rows(user_hash=Text, since=Timestamp, until=Timestamp)
_FIND_RUNS = (
    select(activities)
    .where(
        activities.c.user_hash == _periods.c.user_hash,
        activities.c.start_time.between(_periods.c.since, _periods.c.until),
    )
    .order_by(activities.c.start_time)
)


async def find_runs(
    db: Database | Transaction, periods: Sequence[Period]
) -> Mapping[str, list[RecordedActivity]]:
    """Returns each user's runs in their period, the oldest first."""
    bounds = [
        (each.user_hash, _midnight(each.first_day) - _DAY, _midnight(each.last_day) + 2 * _DAY)
        for each in periods
    ]
    by_user = {each.user_hash: each for each in periods}
    found = defaultdict(list)
    for row in await db.execute(_FIND_RUNS, bind_rows(_periods, bounds)):
        period = by_user[row.user_hash]
        run = activity_of(row, period.zone)
        if period.first_day <= run.day <= period.last_day:
            found[row.user_hash].append(run)
    return found


async def find_page(
    db: Database, period: Period, before: tuple[datetime, UUID] | None, limit: int
) -> Sequence[AnyRow]:
    """Returns the newest rows before a position. Those at the ends may be a day outside."""
    since, until = _midnight(period.first_day) - _DAY, _midnight(period.last_day) + 2 * _DAY
    page = select(activities).filter_by(user_hash=period.user_hash)
    page = page.where(activities.c.start_time.between(since, until))
    if before:
        page = page.where(tuple_(activities.c.start_time, activities.c.id) < before)
    page = page.order_by(activities.c.start_time.desc(), activities.c.id.desc())
    return (await db.execute(page.limit(limit))).all()


_DAY_IN_UTC = cast(func.timezone("UTC", activities.c.start_time), Date)
# Under OR, Postgres hashes each list and reads the user's runs once. A join would depend on the
# table's statistics, which are far off during an import, and then takes seconds.
_FIND_POSSIBLE_COPIES = select(activities).where(
    activities.c.user_hash == bindparam("user"),
    or_(
        _DAY_IN_UTC.in_(select(func.unnest(array("days", Date)))),
        activities.c.external_id.in_(select(func.unnest(array("external_ids", Text)))),
        # A correction may have moved a run to another day.
        activities.c.as_recorded.is_not(None),
    ),
)


async def find_possible_copies(
    tx: Transaction, user_hash: str, runs: Sequence[RunFigures]
) -> Sequence[AnyRow]:
    """Returns the stored runs that one of these could repeat."""
    starts = {run.start_time.astimezone(UTC).date() for run in runs}
    days = {start + offset * _DAY for start in starts for offset in range(-2, 3)}
    external_ids = [run.external_id for run in runs if run.external_id]
    parameters = {"user": user_hash, "external_ids": external_ids, "days": list(days)}
    return (await tx.execute(_FIND_POSSIBLE_COPIES, parameters)).all()


async def count_runs(tx: Transaction, user_hash: str) -> int:
    count = select(func.count()).select_from(activities).filter_by(user_hash=user_hash)
    return (await tx.execute(count)).scalar() or 0


_insert = insert(activities)
_SAVE_RUN = _insert.on_conflict_do_update(
    index_elements=["user_hash", "id"],
    set_={
        name: _insert.excluded[name] for name in (*RunFigures.model_fields, "utc_offset_minutes")
    },
)


async def save_runs(tx: Transaction, user_hash: str, runs: Mapping[UUID, RunFigures]) -> None:
    """Stores each run, or replaces the figures of the run that has its id."""
    rows = [{"user_hash": user_hash, "id": key, **columns_of(run)} for key, run in runs.items()]
    await tx.execute_many(_SAVE_RUN, rows)


async def find_run(tx: Transaction, user_hash: str, activity_id: UUID) -> AnyRow | None:
    run = select(activities).filter_by(user_hash=user_hash, id=activity_id)
    return (await tx.execute(run)).one_or_none()


async def correct_run(
    tx: Transaction, user_hash: str, activity_id: UUID, columns: Mapping[str, object]
) -> AnyRow:
    run = update(activities).filter_by(user_hash=user_hash, id=activity_id)
    return (await tx.execute(run.values(columns).returning(activities))).one()


async def delete_run(tx: Transaction, user_hash: str, activity_id: UUID) -> bool:
    run = delete(activities).filter_by(user_hash=user_hash, id=activity_id)
    return bool((await tx.execute(run)).rowcount)


async def save_import(tx: Transaction, user_hash: str, report: ImportReport) -> None:
    is_running = report.status is ImportState.RUNNING
    values = {"is_running": is_running, "report": report.to_wire(), "updated_at": NOW}
    await tx.execute(
        insert(imports)
        .values(user_hash=user_hash, id=report.import_id, **values)
        .on_conflict_do_update(index_elements=["user_hash", "id"], set_=values)
    )


async def find_import(
    db: Database | Transaction, user_hash: str, import_id: UUID | None
) -> AnyRow | None:
    found = select(imports, IMPORT_IS_RUNNING.label("is_reporting"))
    return (await db.execute(found.filter_by(user_hash=user_hash, id=import_id))).one_or_none()


async def delete_old_imports(db: Database) -> None:
    await delete_in_batches(
        db, imports, imports.c.updated_at < STATEMENT_START - _IMPORT_REPORT_LIFETIME
    )
