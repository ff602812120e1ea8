"""Each week's volume and long run, in km, up to the taper."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from paceline_training.goal import Goal, RaceType
from paceline_training.paces import Effort, paces_for
from paceline_training.phases import Phase, is_lighter
from paceline_training.races import RACES

MAX_GROWTH = 1.1
LIGHTER_SHARE = 0.8
SHORTEST_RUN_KM = 2.0
KM_PER_RUN = 3
"""A low base gets fewer runs rather than tiny ones."""

_START_SHARE = 0.6
_LOWEST_START_KM = 8
_PEAK_SHARE_BY_DAYS = {1: 0.4, 2: 0.65, 3: 0.85}
# The long run's share of a week, by the number of runs in it.
_USUAL_SHARE = {1: 1.0, 2: 0.65, 3: 0.5, 4: 0.4, 5: 0.33, 6: 0.28, 7: 0.25}
_LIMIT_SHARE = {1: 1.0, 2: 0.75, 3: 0.65, 4: 0.6, 5: 0.5, 6: 0.45, 7: 0.4}
_DRAINING_LONG_RUN_KM = 24


@dataclass(frozen=True)
class Load:
    volume_km: float
    long_run_km: float
    runs: int


def loads_before_taper(goal: Goal, phases: Sequence[Phase], days: int) -> list[Load]:
    """One load for each of the base, build and peak weeks."""
    phases = [phase for phase in phases if phase is not Phase.TAPER]
    lighter = [is_lighter(number, phase) for number, phase in enumerate(phases, 1)]
    volumes = _volumes(goal, lighter, phases.index(Phase.PEAK), days)
    first = _first_long_run(goal, volumes[0], runs_in(volumes[0], days))
    top = max(first, _top_long_run(goal, volumes[-1], runs_in(volumes[-1], days)))
    # Draining long runs are not to be run three weekends in a row: one steps back before the last.
    steps_back = top >= _DRAINING_LONG_RUN_KM and phases.count(Phase.PEAK) >= 3
    steps = lighter.count(False) - 1 - steps_back

    loads: list[Load] = []
    longest = 0.0
    for index, volume in enumerate(volumes):
        # A runner whom the growth limit has held back cannot spare the week.
        step_back = steps_back and index == len(volumes) - 2 and _next_long_run(longest) >= top
        if lighter[index] or step_back:
            wanted = nearest(LIGHTER_SHARE * longest, 0.5)
        else:
            progress = min(lighter[:index].count(False) / steps, 1)
            wanted = nearest(first + (top - first) * progress, 0.5 if top < 16 else 1)
            if longest:
                wanted = min(wanted, down_to(_next_long_run(longest), 0.5))
        runs = runs_in(volume, days)
        long_run = long_run_within(min(wanted, _long_run_limit(goal)), volume, runs)
        longest = max(longest, long_run)
        loads.append(Load(volume, long_run, runs))
    return loads


def runs_in(volume_km: float, days: int) -> int:
    return min(days, max(3, int(volume_km // KM_PER_RUN)))


def long_run_within(wanted_km: float, volume_km: float, runs: int) -> float:
    """As near as a week allows: the longest of its runs, yet leaving enough for the others."""
    most = min(_LIMIT_SHARE[runs] * volume_km, volume_km - SHORTEST_RUN_KM * (runs - 1))
    least = min(-down_to(-volume_km / runs, 0.5), volume_km)
    return max(min(wanted_km, down_to(most, 0.5)), least)


def nearest(km: float, step: float) -> float:
    return down_to(km + step / 2, step)


def down_to(km: float, step: float) -> float:
    # The margin keeps a product such as 1.1 x 30 from falling just short of its step.
    return round(math.floor(km / step + 1e-9) * step, 1)


def _volumes(goal: Goal, lighter: Sequence[bool], first_peak: int, days: int) -> list[float]:
    start, peak = _start_and_peak(goal, days)
    steps_left = lighter[:first_peak].count(False)
    volumes, loading = [start], start
    for is_light in lighter[1:]:
        if is_light:
            volumes.append(nearest(LIGHTER_SHARE * loading, min(_step(loading), 0.5)))
            continue
        if steps_left:
            # An even climb that arrives with the peak phase, rather than a sprint and a plateau.
            even = nearest(loading * (peak / loading) ** (1 / steps_left), _step(loading))
            most = down_to(MAX_GROWTH * loading, _step(loading))
            loading = max(loading, min(even, most, peak))
            steps_left -= 1
        volumes.append(loading)
    return volumes


def _step(volume_km: float) -> float:
    """Round figures, yet fine enough that a rise of a tenth is not rounded away."""
    return 1 if volume_km >= 20 else 0.5 if volume_km >= 8 else 0.1


def _start_and_peak(goal: Goal, days: int) -> tuple[float, float]:
    race = RACES[goal.race_type]
    peak = race.peak_km[goal.level]
    if days in _PEAK_SHARE_BY_DAYS:
        carried = race.long_run_km[goal.level] * (1 + 0.7 * (days - 1))
        peak = nearest(min(peak * _PEAK_SHARE_BY_DAYS[days], carried), 1)
    # Whatever the runner does today, no run of the plan may pass the long run's limit.
    capacity = days * _long_run_limit(goal)
    start = goal.current_weekly_km or _START_SHARE * peak
    start = max(start, min(_LOWEST_START_KM, KM_PER_RUN * days))
    start = min(nearest(start, min(_step(start), 0.5)), capacity)
    return start, min(max(peak, start), capacity)


def _long_run_limit(goal: Goal) -> float:
    race = RACES[goal.race_type]
    paces = paces_for(goal.race_type, goal.level, goal.easy_pace, None)
    effort = Effort.HIKE if goal.race_type is RaceType.ULTRA else Effort.EASY
    in_time = 60 * race.long_run_limit_minutes / paces.seconds_per_km[effort]
    return down_to(min(race.long_run_limit_km, in_time), 0.5)


def _usual_long_run(goal: Goal, volume_km: float, runs: int) -> float:
    enough = max(RACES[goal.race_type].long_run_km[goal.level], 1.25 * volume_km / runs)
    return min(_USUAL_SHARE[runs] * volume_km, enough, _long_run_limit(goal))


def _first_long_run(goal: Goal, volume_km: float, runs: int) -> float:
    return volume_km / runs if goal.new_runner else _usual_long_run(goal, volume_km, runs)


def _top_long_run(goal: Goal, peak_km: float, runs: int) -> float:
    """The usual share of a modest week is too short for a long race, so the share may rise."""
    race = RACES[goal.race_type]
    wanted = [
        _usual_long_run(goal, peak_km, runs),
        min(race.long_run_floor_km, _LIMIT_SHARE[runs] * peak_km),
    ]
    if race.endurance:
        wanted.append(min(race.long_run_km[goal.level], (_LIMIT_SHARE[runs] - 0.03) * peak_km))
    return min(max(wanted), _long_run_limit(goal))


def _next_long_run(longest_km: float) -> float:
    return longest_km + max(0.1 * longest_km, min(2, 0.3 * longest_km))
