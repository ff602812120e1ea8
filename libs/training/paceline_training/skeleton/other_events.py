"""Places a runner's tune-up races and days away on the calendar."""

import math
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from paceline_training.core.goal import MAX_WEEKS, Goal, Restriction, TuneUpRace
from paceline_training.core.races import race_of
from paceline_training.core.weekdays import days_between, routine_of, weekday_of

LONG_TUNE_UP_METRES = 15_000

_EASY_DAYS_AROUND_A_TUNE_UP = 2
_METRES_RACED_PER_EASY_DAY = 5000
_MAX_EASY_DAYS_AFTER_A_TUNE_UP = 10
_FITNESS_KEPT_AFTER_WEEKS = (1.0, 0.85, 0.7, 0.65, 0.55, 0.5, 0.45, 0.4, 0.33)
_SAME_RACE_METRES = 100
_WARM_UP_METRES = 1000
_MIN_DAYS_OF_A_BREAK = 4
_MAX_EASY_WEEKS = 3
_METRES_RACED_PER_DAY_OF_RECOVERY = 1600
"""The usual advice is a day of recovery for each mile raced."""
_MAX_DAYS_OF_RECOVERY = 42
_MIN_DAYS_BETWEEN_LONG_RUNS = 5
_HARD_TUNE_UP_METRES = 10_000
"""A long run is moved no nearer before such a race than before another long run."""
_MIN_MINUTES_FOR_A_MOVED_LONG_RUN = 90


class Break(NamedTuple):
    """Several days away with no running day between them."""

    days: int
    last_day: date
    back_on: date
    """The runner's first running day after it."""

    @property
    def weeks(self) -> int:
        return self.days // 7

    def keeps_easy(self, day: date) -> bool:
        """Tells whether a run on this day is part of the easy return.

        That lasts a week for each whole week away. After a shorter break it is the first run.
        """
        return 0 <= (day - self.back_on).days < max(7 * min(self.weeks, _MAX_EASY_WEEKS), 1)


def fitness_kept_after(weeks: int) -> float:
    """Returns the share of a week's distance that a runner can still do so many weeks later."""
    return _FITNESS_KEPT_AFTER_WEEKS[min(weeks, len(_FITNESS_KEPT_AFTER_WEEKS) - 1)]


def dates_of_week(goal: Goal, number: int) -> list[date]:
    return [goal.start_date + timedelta(weeks=number - 1, days=day) for day in range(7)]


def is_away(goal: Goal, day: date) -> bool:
    return any(each.first_day <= day <= each.last_day for each in goal.absences)


def running_days_away(goal: Goal, number: int) -> int:
    """Returns how many running days this week loses because the runner is away."""
    away = {weekday_of(day) for day in dates_of_week(goal, number) if is_away(goal, day)}
    if not away:
        return 0
    routine = routine_of(goal)
    moved_to = long_run_date(goal, number) if routine.long_day in away else None
    has_extra_day = moved_to is not None and weekday_of(moved_to) not in routine.weekdays
    return len(away & set(routine.weekdays)) - has_extra_day


def tune_ups_of(goal: Goal) -> list[TuneUpRace]:
    """Returns the tune-up races that fall in the plan, by date. Of two on a day, the longer."""
    last_day = goal.race_date - timedelta(goal.has_race)
    by_day = {race.day: race for race in sorted(goal.tune_ups, key=lambda r: (r.day, r.metres))}
    return [race for day, race in by_day.items() if goal.start_date <= day <= last_day]


def tune_ups_in_week(goal: Goal, number: int) -> tuple[TuneUpRace, ...]:
    return tuple(race for race in tune_ups_of(goal) if race.day in dates_of_week(goal, number))


def tune_up_metres(goal: Goal, race: TuneUpRace) -> int:
    """Returns the distance of a tune-up's workout, which is usually that of the race alone.

    An app finds the goal race in the last week by its distance. So there, a tune-up of the same
    distance includes its warm-up.
    """
    in_race_week = goal.has_race and race.day >= dates_of_week(goal, goal.weeks)[0]
    looks_the_same = in_race_week and abs(race.metres - race_of(goal).metres) < _SAME_RACE_METRES
    return race.metres + _WARM_UP_METRES * looks_the_same


def breaks_of(goal: Goal) -> Iterator[Break]:
    """Yields the breaks that end before the plan does. One may have begun before the plan."""
    if not goal.absences:
        return
    weekdays = routine_of(goal).weekdays
    days_away: list[date] = []
    for offset in range(-7 * MAX_WEEKS, (goal.race_date - goal.start_date).days + 1):
        day = goal.start_date + timedelta(offset)
        if is_away(goal, day):
            days_away.append(day)
        elif weekday_of(day) in weekdays:
            if len(days_away) >= _MIN_DAYS_OF_A_BREAK and offset >= 0:
                yield Break(len(days_away), days_away[-1], day)
            days_away = []


def weeks_not_in_history(goal: Goal, pause: Break) -> int:
    """Returns the weeks of a break for which an adaptation's history has not allowed yet."""
    if goal.restart is None or goal.restart.first_week <= 2:
        return pause.weeks
    end_of_history = dates_of_week(goal, goal.restart.first_week - 2)[-1]
    days_ahead = max((pause.last_day - end_of_history).days, 0)
    return pause.weeks - max(pause.days - days_ahead, 0) // 7


def is_interrupted(goal: Goal, number: int) -> bool:
    """Tells whether a tune-up, a day away or an easy return may have made this week smaller."""
    dates, weekdays = dates_of_week(goal, number), routine_of(goal).weekdays
    running_days = [day for day in dates if weekday_of(day) in weekdays]
    return (
        any(is_away(goal, day) for day in running_days)
        or any(race.day in dates for race in tune_ups_of(goal))
        or any(is_near(day, race) for race in tune_ups_of(goal) for day in running_days)
        or any(share_recovered(goal, day) is not None for day in running_days)
        or any(each.weeks and any(map(each.keeps_easy, running_days)) for each in breaks_of(goal))
    )


def is_near(day: date, race: TuneUpRace) -> bool:
    """Tells whether the day must be easy. A long race needs more days after it than before."""
    after = min(race.metres // _METRES_RACED_PER_EASY_DAY, _MAX_EASY_DAYS_AFTER_A_TUNE_UP)
    days = (day - race.day).days
    return -_EASY_DAYS_AROUND_A_TUNE_UP <= days <= max(after, _EASY_DAYS_AROUND_A_TUNE_UP)


def days_of_recovery(race: TuneUpRace) -> int:
    return min(race.metres // _METRES_RACED_PER_DAY_OF_RECOVERY, _MAX_DAYS_OF_RECOVERY)


def share_recovered(goal: Goal, day: date) -> float | None:
    """Returns how much of the recovery from a long tune-up is over. It is None outside one."""
    long_races = (race for race in tune_ups_of(goal) if race.metres >= LONG_TUNE_UP_METRES)
    shares = ((day - race.day).days / days_of_recovery(race) for race in long_races)
    return min((share for share in shares if 0 < share <= 1), default=None)


def long_run_date(goal: Goal, number: int) -> date | None:
    """Returns the day of the week's long run: the usual one, or else the nearest that is free.

    It is None if no day is far enough from the long runs of the weeks on either side.
    """
    dates = dates_of_week(goal, number)
    usual = dates[days_between(weekday_of(dates[0]), routine_of(goal).long_day)]
    if _is_free(goal, usual):
        return usual
    if goal.first_5k or follows_long_tune_up(goal, usual):
        return None
    following = usual + timedelta(weeks=1)
    others = [long_run_date(goal, number - 1)] if number > 1 else []
    others += [following] if _is_free(goal, following) else []
    breaks = list(breaks_of(goal))
    choices = [
        day
        for day in dates
        if _is_free(goal, day)
        and _can_hold_long_run(goal, day, usual)
        and all(abs((day - other).days) >= _MIN_DAYS_BETWEEN_LONG_RUNS for other in others if other)
        and not any(each.last_day - timedelta(each.days) < day <= each.back_on for each in breaks)
    ]

    def rank(day: date) -> tuple[bool, int, bool]:
        # The day before the long run is more often next to a quality run than the day after.
        return weekday_of(day) in goal.max_minutes, abs((day - usual).days), day < usual

    return min(choices, key=rank, default=None)


def follows_long_tune_up(goal: Goal, day: date) -> bool:
    """Tells whether a long run on this day would be too soon after a long tune-up."""
    long_races = (race for race in tune_ups_of(goal) if race.metres >= LONG_TUNE_UP_METRES)
    return any(race.day <= day and is_near(day, race) for race in long_races)


def _is_free(goal: Goal, day: date) -> bool:
    return not is_away(goal, day) and not any(is_near(day, race) for race in tune_ups_of(goal))


def _can_hold_long_run(goal: Goal, day: date, usual: date) -> bool:
    """Tells whether the runner's days, time, restrictions and races allow the move."""
    weekday, routine = weekday_of(day), routine_of(goal)
    if goal.preferred_days and weekday not in goal.preferred_days:
        return False
    hard_races = (race for race in tune_ups_of(goal) if race.metres >= _HARD_TUNE_UP_METRES)
    if any(0 < (race.day - day).days < _MIN_DAYS_BETWEEN_LONG_RUNS for race in hard_races):
        return False
    enough = min(
        goal.max_minutes.get(routine.long_day, math.inf), _MIN_MINUTES_FOR_A_MOVED_LONG_RUN
    )
    if goal.max_minutes.get(weekday, math.inf) < enough:
        return False
    if Restriction.NO_CONSECUTIVE_DAYS in goal.restrictions_in_force:
        beside = {day - timedelta(1), day + timedelta(1)} - {usual}
        if any(weekday_of(on) in routine.weekdays and not is_away(goal, on) for on in beside):
            return False
    days_left = (goal.race_date - day).days
    return day < usual or days_left > (race_of(goal).guarded_days if goal.has_race else -1)
