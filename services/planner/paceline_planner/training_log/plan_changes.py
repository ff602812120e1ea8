"""Makes a plan's next state: from a result, a move or an adaptation. There is no I/O here."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from pydantic import ValidationError

from paceline_activities.runs import LoggedRun
from paceline_adapting.derived_goal import derived_goal, is_another_race
from paceline_adapting.merging import AdaptedResult, SavedAdaptation, days_run, merge_plan
from paceline_adapting.plan_dates import date_of, first_day, last_day
from paceline_adapting.relief import with_relief
from paceline_adapting.requests import build_request, first_written_for, prepare_adaptation
from paceline_adapting.workout_ids import with_ids
from paceline_contracts.adaptation import AdaptRequest, AdaptResult
from paceline_contracts.client_errors import UnfitPlan
from paceline_contracts.errors import api_error, invalid_fields
from paceline_contracts.plans import Metadata, PlanRequest, PlanResult
from paceline_contracts.saved_plans import PlanImport, Reason
from paceline_planner.training_log.goal_changes import new_goal
from paceline_planner.training_log.matching import MAX_DAYS_APART, Training
from paceline_planner.training_log.plan_state import PlanState
from paceline_planner.training_log.review_rules import Cause
from paceline_training.assembly.race_day import placeholder
from paceline_training.check import Runner, Uncheckable, Violation, check_plan
from paceline_training.core.dates import as_date
from paceline_training.core.plan import total_km
from paceline_training.exports import Unexportable, read_plan
from paceline_training.goal import MAX_WEEKS, Level
from paceline_training.i18n.translator import translator_for
from paceline_training.plan import Week, Workout

_UNKNOWN_AUTHOR = Metadata(
    generation_time_ms=0, model_used="unknown", attempts=0, weeks_generated=0
)
# What is left of the running up to the end of next week, after these causes.
_RELIEF = {Reason.PAIN: 0.8, Reason.TOO_HARD: 0.9}


def first_state(result: PlanResult, request: PlanRequest) -> PlanState:
    """Raises `UnfitPlan` if the plan's dates do not fall into weeks."""
    plan = with_ids(result.plan)
    dates = {"start_date": first_day(plan, request.start_date), "target_date": last_day(plan)}
    return PlanState.of(result.model_copy(update={"plan": plan}), request.model_copy(update=dates))


def imported_state(body: Mapping[str, Any]) -> PlanState:
    """Returns the state of a `PlanImport`. Raises a 400 for a plan that could not be followed."""
    try:
        read_plan(dict(body))
        given = PlanImport.model_validate(body)
        plan = given.plan
        if len(plan.weeks) > MAX_WEEKS:
            raise UnfitPlan(f"The plan has more than {MAX_WEEKS} weeks")
        check_plan(plan, Runner())
        request = given.request or derived_goal(plan)
        # A timestamp can be a day off the runner's calendar.
        days_off = abs((as_date(request.target_date) - last_day(plan)).days)
        if days_off > 1 or is_another_race(plan, request):
            raise UnfitPlan("The request is for another race or date than the plan")
        result = PlanResult(plan=plan, metadata=given.metadata or _UNKNOWN_AUTHOR)
        with suppress(ValidationError):
            result = AdaptedResult.model_validate(dict(body) | dict(result))
        state = first_state(result, request)
    except ValidationError as error:
        raise invalid_fields(error) from None
    except Unexportable as error:
        raise api_error(400, str(error)) from None
    except (UnfitPlan, Uncheckable) as error:
        cause = str(error)
        raise api_error(400, f"plan: cannot be saved. {cause[:1].upper()}{cause[1:]}.") from None
    return state


def move_workout(state: PlanState, workout_id: str, day: date) -> PlanState:
    """Returns the state with the workout on another day. Raises a 400 if that cannot be."""
    workout = find_workout(state, workout_id)
    if workout.is_race or workout.is_tune_up:
        raise api_error(400, "A race cannot be moved. Change its date in the plan's request.")
    if not state.start_date <= day <= state.end_date:
        raise api_error(400, "date: must be from the plan's first day to its last")
    first_date = state.moved_from.get(workout_id, date_of(workout).isoformat())
    moved_from = {key: value for key, value in state.moved_from.items() if key != workout_id}
    if first_date != day.isoformat():
        moved_from[workout_id] = first_date

    plan, moved = state.result.plan, workout.model_copy(update={"date": day})
    old_week, new_week = state.week_of(date_of(workout)), state.week_of(day)
    weeks = list(plan.weeks)
    if old_week == new_week:
        listed = [moved if each is workout else each for each in weeks[old_week - 1].workouts]
        weeks[old_week - 1] = _with_workouts(weeks[old_week - 1], listed)
    else:
        rest = [each for each in weeks[old_week - 1].workouts if each is not workout]
        filler = placeholder(date_of(workout), translator_for(state.request.language, plan.units))
        weeks[old_week - 1] = _with_workouts(weeks[old_week - 1], rest or [filler])
        others = [each for each in weeks[new_week - 1].workouts if not each.is_placeholder]
        weeks[new_week - 1] = _with_workouts(weeks[new_week - 1], [*others, moved])
    changed = plan.model_copy(update={"weeks": tuple(weeks)})
    result = state.result.model_copy(update={"plan": changed})
    return replace(state, result_json=result.to_wire(), moved_from=moved_from)


def find_workout(state: PlanState, workout_id: str) -> Workout:
    week = state.result.plan.weeks[state.week_of(state.workout_with_id(workout_id).date) - 1]
    return next(each for each in week.workouts if each.id == workout_id)


def _with_workouts(week: Week, workouts: Sequence[Workout]) -> Week:
    return week.model_copy(
        update={"workouts": tuple(workouts), "weekly_volume": total_km(workouts)}
    )


def new_violations(old: PlanState, new: PlanState) -> list[Violation]:
    """Returns the hard rules that a change breaks. The runner's usual days are not one of them."""
    request = new.request
    runner = Runner(
        weekly_km=request.current_weekly_volume_km,
        longest_run_km=request.longest_recent_run_km,
        beginner=request.fitness_level is Level.BEGINNER,
        start_date=new.start_date,
        max_minutes=request.max_minutes_by_day,
        days_away=[(away.from_, away.to) for away in request.unavailable or ()],
        peak_weekly_km=request.peak_weekly_volume_km,
        age=request.age,
    )
    before = check_plan(old.result.plan, runner)
    return [each for each in check_plan(new.result.plan, runner) if each not in before]


def adaptation_request(
    training: Training, causes: Sequence[Cause], changes: Mapping[str, Any]
) -> AdaptRequest:
    """Returns the request that acts on the causes, and makes the runner's own changes of goal."""
    today, week = training.today, training.current_week
    goal = new_goal(training, causes, changes)
    share = min((_RELIEF.get(cause.reason, 1) for cause in causes), default=1)
    # As seen from the week's last day, a workout that was done early has its run on its own day.
    last_day_of_week = training.state.first_day_of(week + 1) - timedelta(days=1)
    recorded = replace(training, today=last_day_of_week).recorded_running
    log = [_as_evidence(run, goal, share) for run in recorded + training.assumed_running]
    state, _ = _without_moves(training.state, today, {run.day for run in recorded})
    marked = (each.date for each in state.workouts if each.id in training.marks)
    request = build_request(
        state.result,
        goal,
        today,
        current=week,
        km={},
        log=log,
        log_from=min([training.recording_since, *marked]),
        old_goal=state.request,
        done_early=[run for run in log if run.day > today],
    )
    request = prepared(state, request)
    return with_relief(request, state.result.plan, share) if share < 1 else request


def _as_evidence(run: LoggedRun, goal: PlanRequest, relief: float) -> LoggedRun:
    """Returns the run with the time that may set the new paces. A time of 0 sets none.

    Fast easy runs are no proof of fitness, and would take back the slower paces of an earlier
    adaptation.
    """
    if relief < 1 or not run.seconds:
        return run._replace(seconds=0)
    return run._replace(seconds=max(run.seconds, 60 * (goal.avg_pace or 0) * run.metres / 1000))


def prepared(state: PlanState, request: AdaptRequest) -> AdaptRequest:
    """Fills in a request from the plan. Raises `UnfitPlan` if its result could not be merged."""
    return prepare_adaptation(state.result, request, old_goal=state.request).request


def adapted_state(training: Training, request: AdaptRequest, outcome: AdaptResult) -> PlanState:
    """Merges an adaptation. The runner's moves of coming workouts stay, where they are safe."""
    today = as_date(request.today) if request.today else date.min
    state, moves = _without_moves(training.state, today, days_run(request))
    capacity = first_written_for(state.result, state.request)
    adapting = SavedAdaptation(original=state.result, request=request, first_written_for=capacity)
    merged = PlanState.of(merge_plan(outcome, adapting), adapting.goal)
    merged = _with_safe_moves(merged, moves)
    return replace(merged, kept_matches=_matches_to_keep(training, merged))


def _matches_to_keep(old: Training, new: PlanState) -> dict[str, str]:
    """Returns the matches of unchanged workouts whose run a new workout could fit better."""
    since = old.today - timedelta(days=MAX_DAYS_APART)
    return {
        each.id: str(run.id)
        for each in old.state.workouts
        if (run := old.matches.get(each.id)) and each in new.workouts
        if run.day >= since or each.id in old.state.kept_matches
    }


def _without_moves(
    state: PlanState, today: date, days_with_a_run: Collection[date]
) -> tuple[PlanState, dict[str, date]]:
    """Moves the coming workouts back, and also returns the days that the runner chose.

    The new weeks are then sized by the old ones as written, and each workout passes its id to the
    one that replaces it.
    """
    days = {each.id: each.date for each in state.workouts if each.date not in days_with_a_run}
    first_days = {key: date.fromisoformat(day) for key, day in state.moved_from.items()}
    moves = {
        workout_id: days[workout_id]
        for workout_id, first in first_days.items()
        if workout_id in days and min(days[workout_id], first) >= today
        if first not in days_with_a_run
    }
    for workout_id in moves:
        state = move_workout(state, workout_id, first_days[workout_id])
    return state, moves


def _with_safe_moves(state: PlanState, moves: Mapping[str, date]) -> PlanState:
    movable = {each.id for each in state.workouts if not each.is_any_race}
    moves = {workout_id: day for workout_id, day in moves.items() if workout_id in movable}
    # Two workouts that were swapped are safe only together, so all the moves are tried first.
    for group in [moves, *({workout_id: day} for workout_id, day in moves.items())]:
        moved = state
        for workout_id, day in group.items():
            moved = move_workout(moved, workout_id, day)
        if group and not new_violations(state, moved):
            state = moved
            if group is moves:
                break
    return state
