"""Loads a saved plan with all that belongs to it: its runs, marks and adaptations."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from sqlalchemy import (
    ColumnElement,
    Select,
    Uuid,
    any_,
    exists,
    func,
    select,
)

from paceline_contracts.quota import Caller
from paceline_contracts.saved_plans import Reason
from paceline_planner.training_log import activity_queries
from paceline_planner.training_log.activity_queries import Period
from paceline_planner.training_log.matching import MAX_DAYS_APART, StoredMark, Training
from paceline_planner.training_log.plan_state import PlanState
from paceline_planner.training_log.queries import (
    ANY_USER,
    IS_LATEST,
    PROFILE_COLUMNS,
    Reader,
    profile_of,
)
from paceline_planner.training_log.review_rules import Cause, PastAdaptation
from paceline_planner.training_log.views import LoadedPlan
from paceline_store.database import AnyRow
from paceline_store.parameters import array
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
        *PROFILE_COLUMNS,
        saved_plans.c.revision.label("latest_revision"),
        revisions,
        first_run.correlate(runners).scalar_subquery().label("first_run_at"),
        is_importing.correlate(runners).label("is_importing"),
    ).where(saved_plans.c.user_hash == runners.c.user_hash, *conditions)


_FIND_ACTIVE_PLANS = _select_plans(
    ANY_USER,
    saved_plans.c.id == runners.c.active_plan_id,
    IS_LATEST,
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

    profiles = list(map(profile_of, rows))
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
