"""The SQL for runners, saved plans, marks and adaptations, each function named for its effect."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from sqlalchemy import (
    Text,
    any_,
    bindparam,
    case,
    delete,
    func,
    select,
    update,
)
from sqlalchemy.dialects.postgresql import insert

from paceline_contracts.quota import Caller
from paceline_contracts.saved_plans import Profile, Reason
from paceline_planner.training_log.matching import StoredMark
from paceline_planner.training_log.plan_state import PlanState
from paceline_planner.training_log.review_rules import Cause
from paceline_planner.training_log.views import LoadedPlan
from paceline_store.database import AnyRow, Database, Transaction
from paceline_store.maintenance import limit_unlocked_rows
from paceline_store.parameters import Timestamp, array, bind_rows, input_rows
from paceline_store.tables.columns import NOW, seconds_from_now
from paceline_store.tables.training_log import (
    activities,
    adaptations,
    marks,
    revisions,
    runners,
    saved_plans,
)

Reader = Database | Transaction

# Runners

ANY_USER = runners.c.user_hash == any_(array("users", Text))
PROFILE_COLUMNS = (
    runners.c.time_zone,
    runners.c.units,
    runners.c.language,
    runners.c.auto_adapt,
    runners.c.client_reference,
    runners.c.calendar_hash.is_not(None).label("has_calendar"),
)


def profile_of(row: AnyRow) -> Profile:
    fields = row._asdict()
    return Profile(
        **{c.name: fields[c.name] for c in PROFILE_COLUMNS if fields[c.name] is not None}
    )


_FIND_PROFILE = select(*PROFILE_COLUMNS).where(runners.c.user_hash == bindparam("user"))


async def find_profile(db: Reader, user_hash: str) -> Profile:
    """Returns the defaults for a user of whom nothing is stored."""
    row = (await db.execute(_FIND_PROFILE, {"user": user_hash})).one_or_none()
    return profile_of(row) if row else Profile()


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
    .where(limit_unlocked_rows(runners, ANY_USER, limit=1_000))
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
IS_LATEST = (revisions.c.plan_id == saved_plans.c.id) & (
    revisions.c.number == saved_plans.c.revision
)
_FIND_FEED = select(
    runners.c.calendar_sequence,
    runners.c.calendar_changed_at,
    select(revisions.c.result)
    .where(saved_plans.c.id == runners.c.active_plan_id, IS_LATEST)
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
