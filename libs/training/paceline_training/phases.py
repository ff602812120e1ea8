"""How a plan's weeks divide into phases."""

from enum import StrEnum

from paceline_training.goal import Goal
from paceline_training.races import RACES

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


def phases_of(goal: Goal) -> list[Phase]:
    taper = min(RACES[goal.race_type].taper_weeks, goal.weeks // 3)
    # A last week that the race cuts in half is no taper by itself.
    if days_before_race(goal, goal.weeks) <= 3:
        taper = max(taper, 2)
    training = goal.weeks - taper
    peak = min(max(round(_PEAK_SHARE * training), 1), _LONGEST_PEAK)
    base = round(_BASE_SHARE * (training - peak))
    build = training - peak - base
    return [Phase.BASE] * base + [Phase.BUILD] * build + [Phase.PEAK] * peak + [Phase.TAPER] * taper


def is_lighter(number: int, phase: Phase) -> bool:
    return number % 4 == 0 and phase in (Phase.BASE, Phase.BUILD)


def days_before_race(goal: Goal, number: int) -> int:
    """From the first day of that week to race day."""
    in_last_week = (goal.race_date - goal.start_date).days - 7 * (goal.weeks - 1)
    return min(max(in_last_week, 0), 6) + 7 * (goal.weeks - number)
