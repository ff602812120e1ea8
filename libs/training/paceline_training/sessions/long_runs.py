"""Limits the runs beside the long run, and finds the day for an ultra's second long run."""

import math
from datetime import timedelta

from paceline_training.core.goal import Goal, RaceType
from paceline_training.core.plan import Phase
from paceline_training.core.races import VERY_LONG_RACE_METRES, race_of
from paceline_training.core.units import to_metres
from paceline_training.skeleton.build import Day, Role, Skeleton

_MAX_SHARE_OF_LONG_RUN = 0.75
_SECOND_LONG_RUN_SHARE = 0.65
_SECOND_RUN_BEFORE_A_VERY_LONG_RACE = 22_500
_MIN_SECOND_LONG_RUN_METRES = 12_000
_MIN_OTHER_RUN_METRES = 5_000


def max_beside_long_run(week_metres: int, long_metres: int, runs: int, step: int) -> int:
    """Returns the longest that another run may be: well under the long run, if the week allows."""
    if not long_metres or runs < 2:
        return week_metres
    average = (week_metres - long_metres) / (runs - 1)
    clearly_shorter = int(_MAX_SHARE_OF_LONG_RUN * long_metres) // step * step
    return min(long_metres, max(clearly_shorter, math.ceil(1.1 * average / step) * step))


def second_long_runs(goal: Goal, skeleton: Skeleton) -> dict[int, tuple[Day, int]]:
    """Returns the day and the metres of each back-to-back long run, by the number of its week.

    It is on the day before or after a long run, which can be in the next or the previous week.
    """
    race, step = race_of(goal), goal.units.step_metres
    if race.type is not RaceType.ULTRA or goal.injured or goal.new_runner:
        return {}
    very_long = race.metres >= VERY_LONG_RACE_METRES
    weeks = [
        week
        for week in skeleton.weeks
        if week.loading and week.phase is not Phase.BASE and week.number not in goal.comeback_weeks
    ]
    easy_days = {
        day.date: (week, day)
        for week in skeleton.weeks
        if week.phase is not Phase.TAPER
        for day in week.days
        if day.role is Role.EASY
    }
    found: dict[int, tuple[Day, int]] = {}
    for long_week in weeks[::-1] if very_long else weeks[::-2]:
        for long_day in (day for day in long_week.days if day.role is Role.LONG):
            neighbours = (easy_days.get(long_day.date + timedelta(gap)) for gap in (1, -1))
            week, day = max(
                filter(None, neighbours), key=lambda each: each[1].most_metres, default=(None, None)
            )
            if week is None or day is None or week.lighter:
                continue
            # A rehearsal is long enough without a longer run beside it.
            usual = min(long_day.metres, to_metres(race.long_run_km[goal.level]))
            wanted = _SECOND_LONG_RUN_SHARE * usual
            wanted = max(wanted, _SECOND_RUN_BEFORE_A_VERY_LONG_RACE if very_long else 0)
            others = _MIN_OTHER_RUN_METRES * (len(week.days) - 2)
            room = to_metres(week.training_km - week.long_run_km) - others
            metres = min(round(wanted / step) * step, min(room, day.most_metres) // step * step)
            if metres >= _MIN_SECOND_LONG_RUN_METRES:
                found.setdefault(week.number, (day, metres))
    return found
