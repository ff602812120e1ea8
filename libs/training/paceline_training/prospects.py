"""Whether a runner's target time can be reached in the weeks that there are."""

from enum import StrEnum

from paceline_training.goal import Goal
from paceline_training.paces import Paces, believable_target, vdot_needed
from paceline_training.races import race_of

_WEEKS_PER_POINT_USUALLY = 6
_WEEKS_PER_POINT_AT_BEST = 3
_FLOOR_SERVES_UP_TO_KM = 60
"""Every ultra has the long-run floor of a 50K, which leaves a longer one no margin."""
_ASSUMED_FITNESS_MARGIN = 5
"""In VDOT points: how far a runner may well be above what their level suggests."""


class Prospect(StrEnum):
    WITHIN_REACH = "within_reach"
    """Also when there is no target."""
    AMBITIOUS = "ambitious"
    UNREALISTIC = "unrealistic"
    UNSUPPORTED = "unsupported"
    """Speed is not what is known to be lacking: the training, or any sign of the fitness, is."""


def prospect_of(goal: Goal, paces: Paces, longest_km: float) -> Prospect:
    race = race_of(goal)
    target = believable_target(race, goal.target_time_seconds)
    if target is None:
        return Prospect.WITHIN_REACH
    weeks, to_gain = _weeks_to_improve(goal), vdot_needed(race, target) - paces.vdot
    if paces.known and to_gain > weeks / _WEEKS_PER_POINT_AT_BEST:
        return Prospect.UNREALISTIC
    far_off = to_gain > weeks / _WEEKS_PER_POINT_AT_BEST + _ASSUMED_FITNESS_MARGIN
    if far_off or is_unprepared(goal, longest_km):
        return Prospect.UNSUPPORTED
    if paces.known and to_gain > weeks / _WEEKS_PER_POINT_USUALLY:
        return Prospect.AMBITIOUS
    return Prospect.WITHIN_REACH


def _weeks_to_improve(goal: Goal) -> int:
    """Those left, and those already trained since the runner's fitness was measured."""
    left, trained = len(goal.week_numbers), goal.restart.weeks_trained if goal.restart else 0
    if goal.recent_race and (run_on := goal.recent_race.run_on):
        since = goal.week_numbers.start - 1 - (run_on - goal.start_date).days // 7
        trained = min(trained, max(since, 0))
    return left + trained


def is_unprepared(goal: Goal, longest_km: float) -> bool:
    """Whether the longest run is so far under its floor that the distance itself is in doubt."""
    race = race_of(goal)
    share = 1 if race.km > _FLOOR_SERVES_UP_TO_KM else 0.8 if race.endurance else 0.5
    return longest_km < share * race.long_run_floor_km
