"""From a request to its goal. The planner and the preview must read a request alike."""

from datetime import datetime

from paceline_contracts.adaptation import AdaptRequest
from paceline_contracts.errors import refused
from paceline_contracts.plans import GoalRequest, PlanRequest
from paceline_training.goal import Goal, Level, RaceResult, RaceType, Units
from paceline_training.restart import restarted
from paceline_training.span import ImpossibleDates, Span, adapted_span, day_of, plan_span

_NO_RUNNING_YET = {
    "fitness_level": Level.BEGINNER,
    "current_weekly_volume_km": None,
    "longest_recent_run_km": None,
}


def goal_of(request: PlanRequest | AdaptRequest, now: datetime) -> Goal:
    try:
        if isinstance(request, AdaptRequest):
            return _adapted_goal(request, now)
        return _goal(request, plan_span(request.start_date, request.target_date, now))
    except ImpossibleDates as error:
        raise refused(
            400, f"{error.field}: {str(error).removeprefix(error.field).strip()}"
        ) from None


def _adapted_goal(request: AdaptRequest, now: datetime) -> Goal:
    span = adapted_span(
        request.start_date,
        request.target_date,
        now,
        current_week=request.current_week_number,
        remaining_weeks=request.remaining_weeks_count,
        weekdays=request.preferred_days or (),
        race_week_runs=request.race_week_runs,
    )
    return restarted(
        _goal(request, span),
        [week.as_run() for week in request.completed_weeks],
        current_week=request.current_week_number,
        planned_km=request.next_planned_km,
        had_run_walk=request.had_run_walk,
    )


def _goal(request: GoalRequest, span: Span) -> Goal:
    if request.new_runner:
        request = request.model_copy(update=_NO_RUNNING_YET)
    days, result = request.preferred_days, request.recent_race
    return Goal(
        race_type=request.race_type,
        level=request.fitness_level,
        language=request.language,
        start_date=span.start_date,
        race_date=span.race_date,
        weeks=span.weeks,
        starts_late=span.starts_late,
        days_per_week=len(days) if days else request.training_days_per_week,
        preferred_days=tuple(days) if days else None,
        current_weekly_km=request.current_weekly_volume_km,
        easy_pace=request.avg_pace,
        target_time_seconds=request.target_time_seconds,
        injury=request.injury,
        recent_race=result
        and RaceResult(
            metres=result.distance_meters,
            seconds=result.time_seconds,
            run_on=result.date and day_of(result.date),
        ),
        longest_run_km=request.longest_recent_run_km,
        long_run_day=request.long_run_day,
        max_minutes=request.max_minutes_by_day or {},
        ultra_km=request.race_distance_km if request.race_type is RaceType.ULTRA else None,
        units=request.units or Units.KM,
        not_running_yet=bool(request.new_runner),
    )
