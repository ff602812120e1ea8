"""The warnings that go with a plan. Each gives a figure and a remedy; none stops the plan."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from paceline_training.catalog import Catalog
from paceline_training.goal import MAX_WEEKS, Goal, Level, RaceType
from paceline_training.paces import Paces, clock
from paceline_training.plan import PlanWarning, Week, Workout
from paceline_training.prospects import Prospect
from paceline_training.races import race_of
from paceline_training.skeleton import Skeleton
from paceline_training.weekdays import routine_of

_HALF, _MARATHON, _ULTRA = RaceType.HALF_MARATHON, RaceType.MARATHON, RaceType.ULTRA
_FEWEST_WEEKS = {_HALF: 10, _MARATHON: 12, _ULTRA: 16}
_FEWEST_WEEKS_WHEN_NEW = {RaceType.FIVE_K: 8, RaceType.TEN_K: 12, _HALF: 20}
_LOWEST_BASE_KM = {_HALF: 15, _MARATHON: 25, _ULTRA: 40}
_LOWEST_PEAK_KM = {_HALF: 32, _MARATHON: 40}
_FEWEST_DAYS = 3
_FRESH_RESULT = timedelta(days=183)
_SHORT_RESULT_METRES = 10_000
_LONG_ULTRA_KM = 100

_Found = Iterator[tuple[str, dict[str, object]]]
"""Each warning's code, with the values for its message."""


def warnings_for(
    goal: Goal,
    skeleton: Skeleton,
    weeks: Sequence[Week],
    paces: Paces,
    prospect: Prospect,
    catalog: Catalog,
) -> tuple[PlanWarning, ...]:
    found = (
        *_about_the_goal(goal, paces, prospect),
        *_about_the_start(goal, skeleton, catalog),
        *_about_preparation(goal, weeks, catalog),
        *_about_days(goal, skeleton),
        *_about_inputs(goal, paces, catalog),
    )
    return tuple(
        PlanWarning(code=code, message=catalog.text(f"warning.{code}", **values))
        for code, values in found
    )


def longest_run_km(goal: Goal, weeks: Sequence[Week]) -> float:
    """The plan's longest; in an adapted plan, one that was already run counts too."""
    planned = max((run.target_distance or 0 for week in weeks for run in _runs(week)), default=0)
    if goal.restart is None or goal.restart.first_week == 1:
        return planned / 1000
    return max(planned / 1000, goal.longest_run_km or 0, goal.restart.longest_done_km)


def _about_the_goal(goal: Goal, paces: Paces, prospect: Prospect) -> _Found:
    if goal.target_time_seconds and prospect is not Prospect.WITHIN_REACH:
        times = {"time": goal.target_time_seconds, "predicted": paces.predicted_seconds}
        yield f"goal_{prospect}", {name: clock(seconds) for name, seconds in times.items()}


def _about_the_start(goal: Goal, skeleton: Skeleton, catalog: Catalog) -> _Found:
    if goal.restart:
        return
    fewest = (_FEWEST_WEEKS_WHEN_NEW if goal.new_runner else _FEWEST_WEEKS).get(goal.race_type)
    if goal.new_runner and fewest is None:
        yield "new_runner", {"distance": catalog.distance(race_of(goal).metres)}
    elif fewest and goal.weeks < fewest:
        yield "weeks_few", {"weeks": goal.weeks, "advised": fewest}
    if goal.starts_late:
        yield "start_late", {"weeks": MAX_WEEKS, "date": goal.start_date.isoformat()}
    lowest = _LOWEST_BASE_KM.get(goal.race_type, 0)
    if goal.current_weekly_km and goal.current_weekly_km < lowest:
        yield "base_low", _shortfall(goal.current_weekly_km, lowest, catalog)
    if goal.level is Level.BEGINNER and not goal.current_weekly_km and not goal.new_runner:
        yield "volume_assumed", {"distance": catalog.distance(1000 * skeleton.weeks[0].training_km)}


def _about_preparation(goal: Goal, weeks: Sequence[Week], catalog: Catalog) -> _Found:
    race, longest = race_of(goal), longest_run_km(goal, weeks)
    if longest < race.long_run_floor_km:
        yield "preparation_long_run", _shortfall(longest, race.long_run_floor_km, catalog)
    peak = max(sum(run.target_distance or 0 for run in _runs(week)) for week in weeks) / 1000
    peak = max(peak, goal.current_weekly_km or 0) if goal.restart else peak
    if peak < (lowest := _LOWEST_PEAK_KM.get(race.type, 0)):
        yield "preparation_volume", _shortfall(peak, lowest, catalog)
    # The hours of an adapted plan's earlier weeks are not known.
    if race.type is _ULTRA and not goal.restart:
        hours, count = (9, 6) if race.km >= _LONG_ULTRA_KM else (6, 3)
        seconds = [sum(run.target_duration or 0 for run in _runs(week)) for week in weeks]
        if (enough := sum(week >= 3600 * hours for week in seconds)) < count:
            yield "preparation_hours", {"hours": hours, "advised": count, "weeks": enough}


def _about_days(goal: Goal, skeleton: Skeleton) -> _Found:
    routine = routine_of(goal)
    days = len(routine.weekdays)
    if days > 1 and not routine.quality_days and not goal.new_runner:
        yield "days_adjacent", {"days": days}
    if days < _FEWEST_DAYS and race_of(goal).endurance:
        yield "days_few", {"days": days, "advised": _FEWEST_DAYS}
    runs = [len(week.days) for week in skeleton.weeks if week.loading]
    if 7 in runs and goal.level is not Level.ADVANCED:
        yield "days_no_rest", {}
    if (goal.days_per_week or goal.preferred_days) and min(runs, default=days) < days:
        yield "days_unused", {"runs": min(runs), "days": days}


def _about_inputs(goal: Goal, paces: Paces, catalog: Catalog) -> _Found:
    if not paces.known:
        yield "fitness_assumed", {}
    if result := goal.recent_race:
        if result.run_on and goal.start_date - result.run_on > _FRESH_RESULT:
            yield "result_old", {"date": result.run_on.isoformat()}
        if result.metres <= _SHORT_RESULT_METRES and goal.race_type in (_MARATHON, _ULTRA):
            yield "result_short", {"distance": catalog.distance(result.metres)}
    if goal.injury:
        yield "injury", {}


def _shortfall(km: float, advised_km: float, catalog: Catalog) -> dict[str, object]:
    return {"distance": catalog.distance(1000 * km), "advised": catalog.distance(1000 * advised_km)}


def _runs(week: Week) -> list[Workout]:
    return [workout for workout in week.workouts if not workout.is_race]
