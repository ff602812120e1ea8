"""The SQL for runners, saved plans, marks and adaptations, each function named for its effect."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Any
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

from sqlalchemy import (
    ColumnElement,
    Select,
    Text,
    Uuid,
    any_,
    bindparam,
    case,
    delete,
    exists,
    func,
    select,
    update,
)
from sqlalchemy.dialects.postgresql import insert

from paceline_contracts.quota import Caller
from paceline_contracts.saved_plans import Profile, Reason
from paceline_planner.training_log import activity_queries
from paceline_planner.training_log.activity_queries import Period
from paceline_planner.training_log.matching import MAX_DAYS_APART, StoredMark, Training
from paceline_planner.training_log.plan_state import PlanState
from paceline_planner.training_log.review_rules import Cause, PastAdaptation
from paceline_planner.training_log.views import LoadedPlan
from paceline_store.database import AnyRow, Database, Transaction
from paceline_store.maintenance import limit_unlocked_rows
from paceline_store.parameters import Timestamp, array, bind_rows, input_rows
from paceline_store.tables.columns import NOW, seconds_from_now
from paceline_store.tables.plans import JobState, jobs
from paceline_store.tables.training_log import (
    activities,
    adaptations,
    imports,
    marks,
    revisions,
    runners,
    saved_plans,
)

Reader = Database | Transaction

# Runners

_ANY_USER = runners.c.user_hash == any_(array("users", Text))
_PROFILE = (
    runners.c.time_zone,
    runners.c.units,
    runners.c.language,
    runners.c.auto_adapt,
    runners.c.client_reference,
    runners.c.calendar_hash.is_not(None).label("has_calendar"),
)


def _profile_of(row: AnyRow) -> Profile:
    fields = row._asdict()
    return Profile(**{c.name: fields[c.name] for c in _PROFILE if fields[c.name] is not None})


_FIND_PROFILE = select(*_PROFILE).where(runners.c.user_hash == bindparam("user"))


async def find_profile(db: Reader, user_hash: str) -> Profile:
    """Returns the defaults for a user of whom nothing is stored."""
    row = (await db.execute(_FIND_PROFILE, {"user": user_hash})).one_or_none()
    return _profile_of(row) if row else Profile()


async def save_runner(
    tx: Transaction, user_hash: str, caller: Caller | None, **columns: object
) -> None:
    """Creates or updates the runner's row, and notes that it is in use."""
    values = {"used_at": NOW, **({"caller": caller} if caller else {}), **columns}
    await tx.execute(
        insert(runners)
        .values(user_hash=user_hash, **values)
        .on_conflict_do_update(index_elements=["user_hash"], set_=values)
    )


_NOTE_USE = (
    update(runners)
    .where(runners.c.user_hash == bindparam("user"), runners.c.used_at < NOW - timedelta(days=1))
    .values(used_at=NOW)
)


async def note_use(db: Database, user_hash: str) -> None:
    """Keeps the user's data from expiring. It writes at most once a day."""
    await db.execute(_NOTE_USE, {"user": user_hash})


async def schedule_review(tx: Transaction, user_hash: str, *, in_seconds: float) -> None:
    is_reviewed = runners.c.auto_adapt & runners.c.active_plan_id.is_not(None)
    due = case((is_reviewed, seconds_from_now(in_seconds)))
    await tx.execute(update(runners).filter_by(user_hash=user_hash).values(due_at=due))


_ended = input_rows(user_hash=Text, claimed_until=Timestamp, next_review=Timestamp)
# A change by the runner since the claim, or one that holds the row now, sets `due_at` instead.
_END_REVIEWS = (
    update(runners)
    .where(runners.c.user_hash == _ended.c.user_hash, runners.c.due_at == _ended.c.claimed_until)
    .where(limit_unlocked_rows(runners, _ANY_USER, limit=1_000))
    .values(due_at=_ended.c.next_review)
)


async def end_reviews(db: Database, ended: Sequence[tuple[AnyRow, datetime | None]]) -> None:
    """Takes each claimed row of `runners`, with the time of its next review."""
    rows = bind_rows(_ended, [(row.user_hash, row.due_at, at) for row, at in ended])
    await db.execute(_END_REVIEWS, {**rows, "users": [row.user_hash for row, _ in ended]})


async def erase_runner(tx: Transaction, user_hash: str) -> dict[str, int]:
    """Deletes the user's training log, and returns how much it held."""
    plans = await tx.execute(delete(saved_plans).filter_by(user_hash=user_hash))
    runs = await tx.execute(delete(activities).filter_by(user_hash=user_hash))
    profiles = await tx.execute(delete(runners).filter_by(user_hash=user_hash))
    counts = {"profiles": profiles, "savedPlans": plans, "activities": runs}
    return {name: deleted.rowcount for name, deleted in counts.items() if deleted.rowcount}


# The calendar

_CALENDAR_CHANGED = {
    "calendar_sequence": runners.c.calendar_sequence + 1,
    "calendar_changed_at": NOW,
}
_IS_LATEST = (revisions.c.plan_id == saved_plans.c.id) & (
    revisions.c.number == saved_plans.c.revision
)
_FIND_FEED = select(
    runners.c.calendar_sequence,
    runners.c.calendar_changed_at,
    select(revisions.c.result)
    .where(saved_plans.c.id == runners.c.active_plan_id, _IS_LATEST)
    .where(runners.c.calendar_sequence != bindparam("known"))
    .scalar_subquery()
    .label("result"),
).where(runners.c.calendar_hash == bindparam("hash"))


async def find_feed(db: Database, calendar_hash: str, known_sequence: int | None) -> AnyRow | None:
    """The row has no result if its sequence is the known one."""
    known = known_sequence if known_sequence is not None and 0 <= known_sequence < 2**31 else -1
    return (await db.execute(_FIND_FEED, {"hash": calendar_hash, "known": known})).one_or_none()


# Plans


async def set_active_plan(tx: Transaction, user_hash: str, plan_id: UUID | None) -> None:
    await tx.execute(
        update(runners)
        .filter_by(user_hash=user_hash)
        .where(runners.c.active_plan_id.is_distinct_from(plan_id))
        .values(active_plan_id=plan_id, **_CALENDAR_CHANGED)
    )


async def find_plan_of_origin(tx: Transaction, user_hash: str, origin: str) -> UUID | None:
    same = select(saved_plans.c.id).filter_by(user_hash=user_hash, origin=origin)
    return (await tx.execute(same)).scalar()


async def count_plans(tx: Transaction, user_hash: str) -> int:
    count = select(func.count()).select_from(saved_plans).filter_by(user_hash=user_hash)
    return (await tx.execute(count)).scalar() or 0


async def insert_plan(
    tx: Transaction, user_hash: str, origin: str, state: PlanState, now: datetime
) -> UUID:
    """Stores a plan that has no revision yet."""
    plan_id, dates = uuid4(), {"start_date": state.start_date, "end_date": state.end_date}
    await tx.execute(
        insert(saved_plans).values(
            id=plan_id,
            user_hash=user_hash,
            origin=origin,
            revision=0,
            name="",
            created_at=now,
            **dates,
        )
    )
    return plan_id


async def add_revision(
    tx: Transaction,
    plan_id: UUID,
    state: PlanState,
    *,
    reason: Reason,
    summary: str,
    undo_to: int | None,
    now: datetime,
    job_id: UUID | None = None,
) -> int:
    """Stores the plan's next revision, and returns its number."""
    counted = await tx.execute(
        update(saved_plans)
        .filter_by(id=plan_id)
        .values(revision=saved_plans.c.revision + 1, name=state.result.plan.name)
        .returning(saved_plans.c.revision, saved_plans.c.user_hash)
    )
    number, user_hash = counted.one()
    await tx.execute(
        insert(revisions).values(
            plan_id=plan_id,
            number=number,
            reason=reason,
            summary=summary,
            undo_to=undo_to,
            job_id=job_id,
            result=state.result_json,
            request=state.request_json,
            moved_from=state.moved_from,
            kept_matches=state.kept_matches,
            created_at=now,
        )
    )
    following = update(runners).filter_by(user_hash=user_hash, active_plan_id=plan_id)
    await tx.execute(following.values(_CALENDAR_CHANGED))
    return int(number)


async def delete_plan(tx: Transaction, plan_id: UUID) -> None:
    await tx.execute(delete(saved_plans).filter_by(id=plan_id))


async def find_plans(db: Database, user_hash: str) -> Sequence[AnyRow]:
    is_active = saved_plans.c.id.is_not_distinct_from(runners.c.active_plan_id)
    listed = await db.execute(
        select(saved_plans, saved_plans.c.id.label("plan_id"), is_active.label("active"))
        .join_from(saved_plans, runners)
        .where(runners.c.user_hash == user_hash)
        .order_by(saved_plans.c.created_at.desc())
    )
    return listed.all()


async def find_revisions(db: Database, plan_id: UUID) -> Sequence[AnyRow]:
    columns = revisions.c["reason", "summary", "created_at", "job_id"]
    listed = select(revisions.c.number.label("revision"), *columns).filter_by(plan_id=plan_id)
    return (await db.execute(listed.order_by(revisions.c.number.desc()))).all()


# Marks and adaptations


async def save_mark(
    tx: Transaction, plan_id: UUID, workout_id: str, mark: StoredMark | None
) -> None:
    await tx.execute(delete(marks).filter_by(plan_id=plan_id, workout_id=workout_id))
    if mark:
        row = {"plan_id": plan_id, "workout_id": workout_id, **mark._asdict()}
        await tx.execute(insert(marks).values(row))


async def insert_adaptation(
    tx: Transaction,
    loaded: LoadedPlan,
    causes: Sequence[Cause],
    now: datetime,
    *,
    job_id: UUID | None = None,
    revision: int | None = None,
) -> None:
    await tx.execute(
        insert(adaptations).values(
            plan_id=loaded.plan_id,
            number=len(loaded.history) + 1,
            causes=[cause.to_wire() for cause in causes],
            day=loaded.training.today,
            job_id=job_id,
            revision=revision,
            created_at=now,
        )
    )


async def find_plan_of_adaptation(tx: Transaction, user_hash: str, job_id: UUID) -> UUID | None:
    found = await tx.execute(
        select(adaptations.c.plan_id)
        .join_from(adaptations, saved_plans)
        .where(saved_plans.c.user_hash == user_hash, adaptations.c.job_id == job_id)
        .order_by(adaptations.c.created_at.desc())
    )
    return found.scalar()


async def complete_adaptation(tx: Transaction, plan_id: UUID, number: int, revision: int) -> None:
    same = update(adaptations).filter_by(plan_id=plan_id, number=number)
    await tx.execute(same.values(revision=revision))


# Loading a plan with all that belongs to it


def _select_plans(*conditions: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    first_run = select(func.min(activities.c.start_time)).where(
        activities.c.user_hash == runners.c.user_hash
    )
    is_importing = exists().where(
        imports.c.user_hash == runners.c.user_hash, activity_queries.IMPORT_IS_RUNNING
    )
    return select(
        runners.c.user_hash,
        runners.c.caller,
        runners.c.active_plan_id,
        *_PROFILE,
        saved_plans.c.revision.label("latest_revision"),
        revisions,
        first_run.correlate(runners).scalar_subquery().label("first_run_at"),
        is_importing.correlate(runners).label("is_importing"),
    ).where(saved_plans.c.user_hash == runners.c.user_hash, *conditions)


_FIND_ACTIVE_PLANS = _select_plans(
    _ANY_USER,
    saved_plans.c.id == runners.c.active_plan_id,
    _IS_LATEST,
)
_ANY_PLAN = any_(array("plan_ids", Uuid))
_FIND_MARKS = select(marks).where(marks.c.plan_id == _ANY_PLAN)
_JOB_IS_RUNNING = exists().where(
    jobs.c.user_hash == saved_plans.c.user_hash,
    jobs.c.id == adaptations.c.job_id,
    jobs.c.state == JobState.ACTIVE,
    jobs.c.outcome.is_(None),
)
_FIND_ADAPTATIONS = (
    select(adaptations, _JOB_IS_RUNNING.label("is_running"))
    .join_from(adaptations, saved_plans)
    .where(adaptations.c.plan_id == _ANY_PLAN)
    .order_by(adaptations.c.number)
)


async def load_active_plans(
    db: Reader, user_hashes: Sequence[str], now: datetime, *, days_of_runs: int | None = None
) -> list[LoadedPlan]:
    """Loads the users' active plans. With `days_of_runs`, older runs are not read."""
    rows = (await db.execute(_FIND_ACTIVE_PLANS, {"users": user_hashes})).all()
    return await _with_records(db, rows, now, days_of_runs)


async def load_plan(
    db: Reader, user_hash: str, now: datetime, plan_id: UUID | None, revision: int | None = None
) -> LoadedPlan | None:
    """Loads one of the user's plans, by default the active one at its latest revision."""
    statement = _select_plans(
        runners.c.user_hash == user_hash,
        saved_plans.c.id == (plan_id or runners.c.active_plan_id),
        revisions.c.plan_id == saved_plans.c.id,
        revisions.c.number == (saved_plans.c.revision if revision is None else revision),
    )
    found = await _with_records(db, (await db.execute(statement)).all(), now, None)
    return found[0] if found else None


async def _with_records(
    db: Reader, rows: Sequence[AnyRow], now: datetime, days_of_runs: int | None
) -> list[LoadedPlan]:
    if not rows:
        return []
    plan_ids = {"plan_ids": [row.plan_id for row in rows]}
    marks_by_plan: Mapping[UUID, dict[str, StoredMark]] = defaultdict(dict)
    for plan_id, workout_id, *columns in await db.execute(_FIND_MARKS, plan_ids):
        marks_by_plan[plan_id][workout_id] = StoredMark(*columns)
    histories: Mapping[UUID, list[PastAdaptation]] = defaultdict(list)
    for each in await db.execute(_FIND_ADAPTATIONS, plan_ids):
        causes = list(map(Cause.model_validate, each.causes))
        times = each.day, each.created_at
        histories[each.plan_id].append(
            PastAdaptation(each.number, causes, *times, each.job_id, each.revision, each.is_running)
        )

    profiles = list(map(_profile_of, rows))
    states = [PlanState(row.result, row.request, row.moved_from, row.kept_matches) for row in rows]
    periods = [
        _period_of_runs(row.user_hash, ZoneInfo(profile.time_zone), state, now, days_of_runs)
        for row, profile, state in zip(rows, profiles, states, strict=True)
    ]
    runs = await activity_queries.find_runs(db, periods)
    return [
        LoadedPlan(
            user_hash=row.user_hash,
            profile=profile,
            caller=row.caller and Caller.model_validate(row.caller),
            plan_id=row.plan_id,
            is_active=row.plan_id == row.active_plan_id,
            revision=row.number,
            latest_revision=row.latest_revision,
            reason=Reason(row.reason),
            summary=row.summary,
            undo_to=row.undo_to,
            created_at=row.created_at,
            training=Training(
                state,
                runs[row.user_hash],
                marks_by_plan[row.plan_id],
                first_run_on=row.first_run_at and row.first_run_at.astimezone(period.zone).date(),
                today=now.astimezone(period.zone).date(),
            ),
            history=histories[row.plan_id],
            is_importing=row.is_importing,
        )
        for row, profile, state, period in zip(rows, profiles, states, periods, strict=True)
    ]


def _period_of_runs(
    user_hash: str, zone: ZoneInfo, state: PlanState, now: datetime, days: int | None
) -> Period:
    margin = timedelta(days=MAX_DAYS_APART)
    earliest = (now - timedelta(days=days)).date() if days else date.min
    return Period(
        user_hash, zone, max(state.start_date - margin, earliest), state.end_date + margin
    )
