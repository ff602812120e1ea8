"""The use cases of a runner's profile, saved plans, marks and calendar."""

from dataclasses import replace
from datetime import datetime
from hashlib import sha256
from uuid import UUID

from pydantic_core import to_json

from paceline_contracts import saved_plans as api
from paceline_contracts.errors import api_error
from paceline_contracts.rpc import training_log as rpc
from paceline_contracts.rpc.endpoint import Empty
from paceline_contracts.saved_plans import Reason
from paceline_planner.training_log import loading, plan_changes, queries, views
from paceline_planner.training_log.context import NO_ACTIVE_PLAN, TrainingLog
from paceline_planner.training_log.job_results import require_room_for_a_plan, save_plan
from paceline_planner.training_log.matching import NO_MARK, StoredMark
from paceline_planner.training_log.views import LoadedPlan

# This week's runs, and enough before them to match those at its start as the whole plan does.
_DAYS_OF_RUNS_FOR_TODAY = 14


async def read_profile(log: TrainingLog, request: rpc.RunnerRequest) -> api.Profile:
    return await queries.find_profile(log.db, request.caller.user_hash)


async def change_profile(log: TrainingLog, request: rpc.Change) -> api.Profile:
    caller, changes = request.caller, api.ProfileChange.model_validate(request.changes).changes()
    async with log.begin_change(caller) as tx:
        await queries.save_runner(tx, caller.user_hash, caller, **changes)
        return await queries.find_profile(tx, caller.user_hash)


async def read_today(log: TrainingLog, request: rpc.RunnerRequest) -> api.Today:
    found = await loading.load_active_plans(
        log.db, [request.caller.user_hash], log.clock(), days_of_runs=_DAYS_OF_RUNS_FOR_TODAY
    )
    if not found:
        raise api_error(404, NO_ACTIVE_PLAN)
    return views.today_view(found[0])


async def read_plan(log: TrainingLog, query: rpc.PlanQuery) -> api.SavedPlanResult:
    loaded = await log.load(log.db, query.caller, query.plan_id, query.revision)
    return views.saved_plan_result(loaded)


async def list_plans(log: TrainingLog, request: rpc.RunnerRequest) -> api.PlanListings:
    rows = await queries.find_plans(log.db, request.caller.user_hash)
    return api.PlanListings(plans=[api.PlanListing.model_validate(row._asdict()) for row in rows])


async def list_revisions(log: TrainingLog, query: rpc.PlanQuery) -> api.Revisions:
    loaded = await log.load(log.db, query.caller, query.plan_id)
    rows = await queries.find_revisions(log.db, loaded.plan_id)
    return api.Revisions(revisions=[api.Revision.model_validate(row._asdict()) for row in rows])


async def read_plan_records(log: TrainingLog, query: rpc.PlanQuery) -> rpc.PlanRecords:
    loaded = await log.load(log.db, query.caller, query.plan_id)
    return views.plan_records(loaded)


async def import_plan(log: TrainingLog, request: rpc.ImportPlan) -> api.SavedPlanResult:
    caller, state = request.caller, plan_changes.imported_state(request.body)
    origin = sha256(to_json([state.result_json, state.request_json])).hexdigest()
    async with log.begin_change(caller) as tx:
        if not await queries.find_plan_of_origin(tx, caller.user_hash, origin):
            await require_room_for_a_plan(tx, caller.user_hash)
        await save_plan(tx, caller.user_hash, origin, state, log.clock(), job_id=None)
        loaded = await log.load(tx, caller)
    return views.saved_plan_result(loaded)


async def activate_plan(log: TrainingLog, query: rpc.PlanQuery) -> api.SavedPlanResult:
    async with log.begin_change(query.caller) as tx:
        loaded = await log.load(tx, query.caller, query.plan_id)
        await queries.set_active_plan(tx, loaded.user_hash, loaded.plan_id)
    return views.saved_plan_result(replace(loaded, is_active=True))


async def delete_plan(log: TrainingLog, query: rpc.PlanQuery) -> Empty:
    async with log.begin_change(query.caller) as tx:
        loaded = await log.load(tx, query.caller, query.plan_id)
        if loaded.is_active:
            await queries.set_active_plan(tx, loaded.user_hash, None)
        await queries.delete_plan(tx, loaded.plan_id)
    return Empty()


async def undo_change(log: TrainingLog, request: rpc.UndoChange) -> api.SavedPlanResult:
    """Adds a revision with an earlier one's content, so that the undo can be undone too."""
    caller, undo = request.caller, request.undo
    async with log.begin_change(caller) as tx:
        latest = await log.load(tx, caller)
        require_expected_plan(latest, undo.plan_id)
        if undo.revision not in (None, latest.revision):
            raise api_error(409, f"revision: the plan is at revision {latest.revision} now")
        target = undo.to_revision or latest.undo_to
        if target is None:
            raise api_error(409, "The plan has no change to undo.")
        if target != latest.revision:
            require_room_for_a_revision(latest)
            earlier = await log.load(tx, caller, latest.plan_id, target)
            await queries.add_revision(
                tx,
                latest.plan_id,
                earlier.state,
                reason=Reason.UNDONE,
                summary=latest.translator.text("revision.undone", revision=target),
                # Undoing again goes further back. Going to a chosen revision is a change itself.
                undo_to=latest.revision if undo.to_revision else earlier.undo_to,
                now=log.clock(),
            )
        loaded = await log.load(tx, caller)
    return views.saved_plan_result(loaded)


async def mark_workout(log: TrainingLog, request: rpc.MarkWorkout) -> api.WorkoutProgress:
    change = api.MarkChange.model_validate(request.changes)
    async with log.begin_change(request.caller) as tx:
        loaded = await log.load(tx, request.caller)
        workout = loaded.state.workout_with_id(request.workout_id)
        mark = _changed_mark(loaded.training.mark_of(workout), change, log.clock())
        await queries.save_mark(tx, loaded.plan_id, workout.id, None if mark == NO_MARK else mark)
    marks = {**loaded.training.marks, workout.id: mark}
    return views.progress_of(replace(loaded.training, marks=marks), workout)


def _changed_mark(mark: StoredMark, change: api.MarkChange, now: datetime) -> StoredMark:
    changes = change.changes()
    has_pain = changes.pop("pain", bool(mark.pain_at or change.pain_note))
    mark = mark._replace(**changes)
    if not has_pain:
        return mark._replace(pain_at=None, pain_note=None)
    # A resend keeps the time, so that it is not taken for new pain.
    return mark._replace(pain_at=mark.pain_at or now, pain_note=mark.pain_note or None)


async def move_workout(log: TrainingLog, request: rpc.MoveWorkout) -> api.Moved:
    async with log.begin_change(request.caller) as tx:
        loaded = await log.load(tx, request.caller)
        old, translator = loaded.state, loaded.translator
        if old.workout_with_id(request.workout_id).date == request.day:
            return api.Moved(plan_id=loaded.plan_id, revision=loaded.revision, warnings=[])
        require_room_for_a_revision(loaded)
        new = plan_changes.move_workout(old, request.workout_id, request.day)
        workout = plan_changes.find_workout(old, request.workout_id)
        revision = await queries.add_revision(
            tx,
            loaded.plan_id,
            new,
            reason=Reason.MOVED,
            summary=views.describe_move(workout, request.day, translator),
            undo_to=loaded.revision,
            now=log.clock(),
        )
        violations = plan_changes.new_violations(old, new)
    warnings = [views.describe_violation(each, translator) for each in violations]
    return api.Moved(plan_id=loaded.plan_id, revision=revision, warnings=warnings)


def require_expected_plan(active: LoadedPlan, expected: UUID | None) -> None:
    """Another device may have made another plan the active one."""
    if expected not in (None, active.plan_id):
        raise api_error(409, "Another plan is the active one now, so nothing was changed.")


def require_room_for_a_revision(loaded: LoadedPlan) -> None:
    if loaded.latest_revision >= api.MAX_REVISIONS:
        raise api_error(409, f"A plan can have {api.MAX_REVISIONS:,} revisions. Make a new plan.")


async def set_calendar(log: TrainingLog, request: rpc.SetCalendar) -> Empty:
    caller = request.caller
    async with log.begin_change(caller) as tx:
        await queries.save_runner(tx, caller.user_hash, caller, calendar_hash=request.calendar_hash)
    return Empty()


async def read_feed(log: TrainingLog, query: rpc.FeedQuery) -> rpc.Feed:
    row = await queries.find_feed(log.db, query.calendar_hash, query.known_sequence)
    if row is None:
        raise api_error(404, "There is no such calendar. Its link may have been replaced.")
    plan = row.result and row.result["plan"]
    return rpc.Feed(sequence=row.calendar_sequence, changed_at=row.calendar_changed_at, plan=plan)
