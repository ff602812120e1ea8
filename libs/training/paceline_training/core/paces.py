"""The training paces of one runner."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from paceline_training.core.goal import Goal
from paceline_training.core.plan import PaceRange, Zone
from paceline_training.core.prediction import (
    endurance_vdot,
    predicted_seconds,
    vdot_today,
    weekly_km_today,
)
from paceline_training.core.races import MARATHON_METRES, Race, race_of
from paceline_training.core.vdot import EASY_SHARE, pace_at, race_seconds, vdot_of_pace


class Effort(StrEnum):
    """How hard a segment is run. `GOAL` is race pace."""

    WALK = "walk"
    HIKE = "hike"
    JOG = "jog"
    EASY = "easy"
    MARATHON = "marathon"
    GOAL = "goal"
    THRESHOLD = "threshold"
    INTERVAL = "interval"
    REPETITION = "repetition"


# Shares of VDOT, fitted to Daniels' tables.
_EASY_VDOT_SHARES = (0.73, 0.63)
_HARD_VDOT_SHARES = {Effort.THRESHOLD: 0.88, Effort.INTERVAL: 0.975, Effort.REPETITION: 1.07}
_HARD_ZONES = {
    Effort.MARATHON: Zone.MARATHON,
    Effort.THRESHOLD: Zone.THRESHOLD,
    Effort.INTERVAL: Zone.INTERVAL,
    Effort.REPETITION: Zone.REPETITION,
}
_HARD_ZONE_WIDTH = 0.01

_FASTEST_TARGET_SECONDS_PER_KM = 150
_SLOWEST_TARGET_SECONDS_PER_KM = 1200

_WALKING_SECONDS_PER_KM = 660
_SLOWEST_MARATHON_PACE = 0.97
"""A share of the easy pace. Marathon pace must stay clearly faster than easy running."""


@dataclass(frozen=True)
class Paces:
    """The pace of each effort, and the predicted race time."""

    vdot: float
    known: bool
    """False when fitness is assumed. Such paces can estimate a duration, but are not shown."""
    seconds_per_km: dict[Effort, int]
    predicted_seconds: int
    race_pace_stated: bool = False
    """Whether race pace is the runner's own target, which is shown even if fitness is assumed."""

    def with_race_pace(self, seconds_per_km: int) -> "Paces":
        paces = self.seconds_per_km | {Effort.GOAL: seconds_per_km}
        return replace(self, seconds_per_km=paces, race_pace_stated=True)

    def seconds(self, effort: Effort, metres: float) -> int:
        """Returns the time that this distance takes at the effort."""
        return round(metres * self.seconds_per_km[effort] / 1000)

    def metres(self, effort: Effort, seconds: float) -> int:
        """Returns the distance covered in this time at the effort, to the nearest 10 m."""
        return round(seconds * 100 / self.seconds_per_km[effort]) * 10

    def target(self, effort: Effort) -> str | None:
        """Returns the pace to show for an effort, or None if it should be run by feel."""
        known = self.known or (effort is Effort.GOAL and self.race_pace_stated)
        if not known or effort in (Effort.WALK, Effort.HIKE):
            return None
        return clock(self.seconds_per_km[effort])

    def zone(self, effort: Effort) -> Zone:
        """Returns the zone of an effort. Race pace is in the hard zone that is nearest to it."""
        if effort is Effort.GOAL:
            pace = self.seconds_per_km[effort]
            effort = min(_HARD_ZONES, key=lambda hard: abs(self.seconds_per_km[hard] - pace))
        return _HARD_ZONES.get(effort, Zone.EASY)

    def ranges(self) -> dict[Zone, PaceRange]:
        """Returns the range of paces of each zone."""
        easy = _range(*(pace_at(self.vdot, share) for share in _EASY_VDOT_SHARES))
        hard = {zone: self.hard_range(effort) for effort, zone in _HARD_ZONES.items()}
        return {Zone.EASY: easy} | hard

    def hard_range(self, effort: Effort) -> PaceRange:
        pace = self.seconds_per_km[effort]
        return _range(pace * (1 - _HARD_ZONE_WIDTH), pace * (1 + _HARD_ZONE_WIDTH))


def _range(fast: float, slow: float) -> PaceRange:
    return PaceRange(min_seconds_per_km=round(fast), max_seconds_per_km=round(slow))


def paces_of(goal: Goal) -> Paces:
    """Returns the paces for the runner's present fitness."""
    return paces_for(
        race_of(goal),
        vdot_today(goal),
        goal.target_time_seconds,
        known=bool(goal.recent_race or goal.easy_pace),
        race_vdot=endurance_vdot(goal, weekly_km_today(goal)),
    )


def paces_for(
    race: Race,
    vdot: float,
    target_seconds: int | None,
    *,
    known: bool,
    race_vdot: float | None = None,
) -> Paces:
    """Returns the paces for a VDOT. A target time can make race pace slower, but never faster.

    `race_vdot` is the VDOT that the runner can show over the race's distance, if that is lower.
    """
    easy, race_vdot = pace_at(vdot, EASY_SHARE), race_vdot or vdot
    predicted = predicted_seconds(race, race_vdot)
    marathon = 1000 * race_seconds(race_vdot, MARATHON_METRES) / MARATHON_METRES
    goal_seconds = max(predicted, believable_target(race, target_seconds) or 0)
    paces = {effort: pace_at(vdot, share) for effort, share in _HARD_VDOT_SHARES.items()} | {
        Effort.WALK: max(_WALKING_SECONDS_PER_KM, 1.2 * easy),
        Effort.HIKE: 1.2 * easy,
        Effort.JOG: pace_at(vdot, min(_EASY_VDOT_SHARES)),
        Effort.EASY: easy,
        Effort.MARATHON: min(marathon, _SLOWEST_MARATHON_PACE * easy),
        Effort.GOAL: min(1000 * goal_seconds / race.metres, easy),
    }
    return Paces(vdot, known, {e: round(pace) for e, pace in paces.items()}, round(predicted))


def vdot_of_ranges(ranges: Mapping[Zone, PaceRange]) -> float | None:
    """Returns the VDOT that a plan's paces were made for, or None if it shows none."""
    threshold = ranges.get(Zone.THRESHOLD)
    pace = threshold and (threshold.min_seconds_per_km + threshold.max_seconds_per_km) / 2
    return vdot_of_pace(pace, _HARD_VDOT_SHARES[Effort.THRESHOLD]) if pace else None


def believable_target(race: Race, seconds: int | None) -> int | None:
    """Returns the target time, or None if it beats the world record or is slower than a stroll."""
    fastest = _FASTEST_TARGET_SECONDS_PER_KM * race.km
    slowest = _SLOWEST_TARGET_SECONDS_PER_KM * race.km
    return seconds if seconds is not None and fastest <= seconds <= slowest else None


def clock(seconds: int) -> str:
    """Formats a time as `M:SS`, or as `H:MM:SS` from one hour on."""
    minutes, seconds = divmod(seconds, 60)
    if minutes < 60:
        return f"{minutes}:{seconds:02}"
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
