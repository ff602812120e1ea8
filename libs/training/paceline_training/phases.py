"""How a plan's weeks divide into phases."""

from datetime import timedelta
from enum import StrEnum

from paceline_training.goal import Goal
from paceline_training.races import race_of
from paceline_training.weekdays import Routine, weekday_of

COMEBACK_WEEKS = 2
"""The most weeks of easy running that follow a break."""

_PEAK_SHARE = 0.2
_LONGEST_PEAK = 4
_BASE_SHARE = 0.55
"""Of the weeks before the peak."""


class Phase(StrEnum):
    BASE = "base"
    BUILD = "build"
    PEAK = "peak"
    TAPER = "taper"
    RECOVERY = "recovery"
    """Known to the wire format; a skeleton marks such weeks as lighter and keeps their phase."""


def phases_of(goal: Goal, routine: Routine) -> list[Phase]:
    """One for each of `goal.week_numbers`."""
    count = len(goal.week_numbers)
    as_planned = _phases(goal, routine, goal.weeks)[-count:]
    if goal.restart is None or (goal.on_track and not goal.restart.came_back):
        return as_planned
    # After a setback the weeks left must climb again, but need not redo a base already laid.
    phases = _phases(goal, routine, count)
    for index in range(min(goal.missed_weeks, COMEBACK_WEEKS), count):
        if phases[index] is Phase.BASE and as_planned[index] is not Phase.BASE:
            phases[index] = Phase.BUILD
    return phases


def is_lighter(goal: Goal, number: int, phase: Phase) -> bool:
    position = number if goal.on_track else number - goal.week_numbers.start + 1
    return position % 4 == 0 and phase in (Phase.BASE, Phase.BUILD)


def _phases(goal: Goal, routine: Routine, weeks: int) -> list[Phase]:
    usual = min(race_of(goal).taper_weeks, weeks // 3)
    taper = min(max(usual, _shortest_taper(goal, routine)), weeks)
    training = weeks - taper
    peak = min(max(round(_PEAK_SHARE * training), 1), _LONGEST_PEAK, training)
    base = round(_BASE_SHARE * (training - peak))
    build = training - peak - base
    return [Phase.BASE] * base + [Phase.BUILD] * build + [Phase.PEAK] * peak + [Phase.TAPER] * taper


def _shortest_taper(goal: Goal, routine: Routine) -> int:
    """The race may fall anywhere in its week, so its last days can reach into earlier ones."""
    last_days = (goal.race_date - timedelta(n) for n in range(race_of(goal).guarded_days, 0, -1))
    first_run = next(
        (day for day in last_days if weekday_of(day) in routine.weekdays), goal.race_date
    )
    # A last week that the race cuts in half is no taper by itself.
    first_day = min(first_run, goal.race_date - timedelta(4))
    return goal.weeks - (first_day - goal.start_date).days // 7
