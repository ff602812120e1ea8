"""Makes an adaptation ask less of a runner who is in pain, or whose runs are too hard."""

from datetime import date
from itertools import pairwise
from typing import TypeVar

from paceline_adapting.completed_weeks import remaining_week
from paceline_adapting.merging import days_run
from paceline_contracts.adaptation import AdaptRequest, CurrentWorkout
from paceline_training.core.dates import as_date
from paceline_training.core.plan import total_km
from paceline_training.plan import Plan, Week, Workout

# Each week after the next gets this much of its distance back, so that the plan does not jump.
_RETURN_A_WEEK = 0.05
# An adaptation tells a lighter week by its size. One that is over this share of the next could
# become a full week, with one more quality session.
_LIGHTER_SHARE = 0.85

_Run = TypeVar("_Run", Workout, CurrentWorkout)


def with_relief(request: AdaptRequest, plan: Plan, share: float) -> AdaptRequest:
    """Return the request with lower bounds, which later adaptations keep.

    The plan as it is now bounds the coming weeks, in place of the plan as first written. Up to
    the end of next week, only `share` of each run that is still to come counts.
    """
    today, done = as_date(request.today or date.min), days_run(request)
    current = request.current_week_number
    races = {each.date for week in plan.weeks for each in week.workouts if _is_any_race(each)}
    shares = _shares_left(plan, current, share)

    def shortened(run: _Run, week: int) -> _Run:
        if not (run.target_distance and run.date) or run.date < today or run.date in done | races:
            return run
        return run.model_copy(update={"target_distance": round(shares[week] * run.target_distance)})

    def bound(week: Week) -> Week:
        workouts = tuple(shortened(each, week.week_number) for each in week.workouts)
        return week.model_copy(update={"workouts": workouts, "weekly_volume": total_km(workouts)})

    weeks = [week for week in request.first_written_weeks or () if week.week_number < current]
    weeks += [remaining_week(bound(week)) for week in plan.weeks if week.week_number >= current]
    if under_way := request.current_week:
        workouts = [shortened(each, current) for each in under_way.workouts]
        under_way = under_way.model_copy(update={"workouts": workouts})
    return request.model_copy(update={"first_written_weeks": weeks, "current_week": under_way})


def _shares_left(plan: Plan, current: int, share: float) -> dict[int, float]:
    """Return the share of its distance that each run keeps, by the number of its week."""
    shares = {
        week.week_number: min(share + _RETURN_A_WEEK * max(week.week_number - current - 1, 0), 1)
        for week in plan.weeks
    }
    for week, following in pairwise(plan.weeks):
        km, next_km = total_km(week.workouts), total_km(following.workouts)
        if week.lighter and 0 < km <= next_km:
            most_km = _LIGHTER_SHARE * shares[following.week_number] * next_km
            shares[week.week_number] = min(shares[week.week_number], most_km / km)
    return shares


def _is_any_race(workout: Workout) -> bool:
    return bool(workout.is_race or workout.is_tune_up)
