"""Builds the request to adapt a plan, and fills in what a caller left out of one."""

from collections.abc import Mapping, Sequence
from datetime import date

from pydantic import ValidationError

from paceline_activities.runs import LoggedRun
from paceline_adapting.completed_weeks import (
    build_completed_weeks,
    build_current_week,
    current_week,
    remaining_week,
)
from paceline_adapting.derived_goal import is_another_race, tune_ups_of
from paceline_adapting.merging import AdaptedResult, SavedAdaptation
from paceline_adapting.plan_dates import first_day, last_day, week_number
from paceline_contracts.adaptation import AdaptRequest, CompletedWeek
from paceline_contracts.client_errors import UnfitPlan
from paceline_contracts.goals import Capacity
from paceline_contracts.plans import GoalRequest, PlanRequest, PlanResult
from paceline_training.core.dates import as_date
from paceline_training.goal import ASSUMED_RESTRICTIONS, Restriction
from paceline_training.plan import Plan

_CARRIED_FIELDS = ("age", "other_races", "unavailable", "elevation_gain_m", "peak_weekly_volume_km")


def build_request(
    result: PlanResult,
    goal: PlanRequest,
    today: date,
    *,
    current: int,
    km: Mapping[int, float],
    log: Sequence[LoggedRun],
    log_from: date,
    forget_earlier: bool = False,
    old_goal: PlanRequest | None = None,
    done_early: Sequence[LoggedRun] = (),
) -> AdaptRequest:
    """Return the request that adapts the plan in week `current`. Raises `UnfitPlan`.

    `km` has stated totals by week. The log covers the weeks from that of `log_from` on. Other
    weeks are as an earlier adaptation was told, unless `forget_earlier` is set. `done_early` has
    the runs of this week's coming workouts, each with the day of its workout.
    """
    plan = result.plan
    start = first_day(plan, goal.start_date)
    under_way = None
    if current:
        runs = log if week_number(log_from, start) <= current else None
        under_way = build_current_week(
            plan.weeks[current - 1], start, today, runs, goal.unavailable or (), done_early
        )
    earlier: list[CompletedWeek] = []
    if isinstance(result, AdaptedResult) and not forget_earlier:
        earlier = result.completed_weeks
    try:
        return AdaptRequest(
            **(dict(goal) | {"start_date": start, "target_date": last_day(plan)}),
            current_week_number=current,
            remaining_weeks_count=len(plan.weeks) - current,
            original_plan_name=plan.name,
            original_plan_goal=plan.goal,
            completed_weeks=build_completed_weeks(
                plan.weeks[: max(current - 1, 0)],
                start,
                km=km,
                log=log,
                log_from=log_from,
                earlier=earlier,
                away=goal.unavailable or (),
            ),
            original_remaining_weeks=list(map(remaining_week, plan.weeks[current:])),
            today=today,
            current_week=under_way,
            goal_changed=is_bigger_goal(result, old_goal, goal, today) or None,
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise UnfitPlan(
            f"The plan cannot be adapted ({first['loc'][-1]}: {first['msg']})"
        ) from None


def prepare_adaptation(
    result: PlanResult,
    request: AdaptRequest,
    *,
    today: date | None = None,
    old_goal: PlanRequest | None = None,
) -> SavedAdaptation:
    """Fill in the fields that the caller left out of the request, from the old plan.

    Raises `UnfitPlan`, before anything is paid for, if the result could not be merged.
    """
    plan = result.plan
    if request.current_week_number + request.remaining_weeks_count != len(plan.weeks):
        raise UnfitPlan(
            f"currentWeekNumber and remainingWeeksCount must add up to {len(plan.weeks)}, "
            "the plan's weeks"
        )
    start, race_day = first_day(plan, request.start_date), last_day(plan)
    if as_date(request.target_date) != race_day:
        day = "last day" if plan.end_date else "race day"
        raise UnfitPlan(f"targetDate must be the plan's {day}, {race_day}")
    request = request.model_copy(update=_carried_fields(plan, request, old_goal))
    current = request.current_week_number
    if request.restrictions is None:
        request = request.model_copy(update={"restrictions": _carried_restrictions(plan, request)})
    outline = [remaining_week(week) for week in plan.weeks]
    first_written = result.first_written_weeks if isinstance(result, AdaptedResult) else None
    defaults = {
        "today": today,
        "current_week": current_week(plan.weeks[current - 1]) if current and today else None,
        "first_written_weeks": first_written or outline,
        "goal_changed": is_bigger_goal(result, old_goal, request, request.today or today) or None,
    }
    filled = {name: value for name, value in defaults.items() if getattr(request, name) is None}
    filled["original_remaining_weeks"] = request.original_remaining_weeks or outline[current:]
    return SavedAdaptation(
        original=PlanResult.model_validate(result.to_wire()),
        request=request.model_copy(update=filled | {"start_date": start, "target_date": race_day}),
        first_written_for=first_written_for(result, old_goal),
    )


def is_bigger_goal(
    result: PlanResult, old_goal: PlanRequest | None, new: GoalRequest, today: date | None = None
) -> bool:
    """Return whether `new` names another race, or asks for more than the first plan did.

    Calling off a tune-up or a day away from `today` on asks for more.
    """
    plan, before, now = result.plan, first_written_for(result, old_goal), Capacity.of(new)
    if before is None or is_another_race(plan, new):
        return is_another_race(plan, new)
    since = max(first_day(plan), as_date(today or date.min))
    return now.exceeds(before) or now.frees_days(before, since, last_day(plan))


def _carried_fields(
    plan: Plan, request: AdaptRequest, old_goal: PlanRequest | None
) -> dict[str, object]:
    """Return what the old request said of the runner's life, and the new one does not mention."""
    old = dict(old_goal) if old_goal else {"other_races": tune_ups_of(plan) or None}
    if is_another_race(plan, request):
        old["elevation_gain_m"] = None
    return {name: old.get(name) for name in _CARRIED_FIELDS if name not in request.model_fields_set}


def first_written_for(result: PlanResult, old_goal: PlanRequest | None) -> Capacity | None:
    """Return the level, days and time that the plan's first weeks were written for."""
    remembered = result.first_written_for if isinstance(result, AdaptedResult) else None
    return remembered or (Capacity.of(old_goal) if old_goal else None)


def _carried_restrictions(plan: Plan, request: AdaptRequest) -> list[Restriction] | None:
    """Return the restrictions that carry over: stated ones, but not those assumed for an injury."""
    assumed = any(warning.code == "restrictions_assumed" for warning in plan.warnings)
    if assumed or not plan.restrictions:
        return None
    # The note may be about a new injury.
    return list(dict.fromkeys(plan.restrictions + (ASSUMED_RESTRICTIONS if request.injury else ())))
