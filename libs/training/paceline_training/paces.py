"""How fast each effort is for one runner."""

from dataclasses import dataclass
from enum import StrEnum

from paceline_training.goal import Goal, Level
from paceline_training.plan import PaceRange, Zone
from paceline_training.races import Race, race_of
from paceline_training.vdot import HIGHEST_VDOT, pace_at, race_seconds, vdot_of_pace, vdot_of_race


class Effort(StrEnum):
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
_EASY_RANGE = (0.73, 0.63)
_EASY_SHARE = 0.68
_SHARES = {Effort.THRESHOLD: 0.88, Effort.INTERVAL: 0.975, Effort.REPETITION: 1.07}
_HARD_ZONES = {
    Effort.MARATHON: Zone.MARATHON,
    Effort.THRESHOLD: Zone.THRESHOLD,
    Effort.INTERVAL: Zone.INTERVAL,
    Effort.REPETITION: Zone.REPETITION,
}
_HARD_ZONE_WIDTH = 0.01

_ASSUMED_EASY_PACE = {Level.BEGINNER: 7.0, Level.INTERMEDIATE: 6.0, Level.ADVANCED: 5.25}
_WALKING_SECONDS_PER_KM = 660
_BELIEVABLE_SECONDS_PER_KM = (150, 1200)
_MARATHON_METRES = 42_195
_ULTRA_FADE = 1.2
"""The equations know no fatigue past the marathon; time then grows as this power of distance."""
_LOST_PER_MISSED_WEEK = 0.015
_MOST_LOST = 0.15


@dataclass(frozen=True)
class Paces:
    vdot: float
    known: bool
    """False when fitness is assumed: good for estimating a duration, but not to be shown."""
    seconds_per_km: dict[Effort, int]
    predicted_seconds: int

    def seconds(self, effort: Effort, metres: float) -> int:
        return round(metres * self.seconds_per_km[effort] / 1000)

    def metres(self, effort: Effort, seconds: float) -> int:
        return round(seconds * 100 / self.seconds_per_km[effort]) * 10

    def target(self, effort: Effort) -> str | None:
        if not self.known or effort in (Effort.WALK, Effort.HIKE):
            return None
        return clock(self.seconds_per_km[effort])

    def zone(self, effort: Effort) -> Zone:
        if effort is Effort.GOAL:
            pace = self.seconds_per_km[effort]
            effort = min(_HARD_ZONES, key=lambda hard: abs(self.seconds_per_km[hard] - pace))
        return _HARD_ZONES.get(effort, Zone.EASY)

    def ranges(self) -> dict[Zone, PaceRange]:
        bounds = {Zone.EASY: [pace_at(self.vdot, share) for share in _EASY_RANGE]}
        for effort, zone in _HARD_ZONES.items():
            pace = self.seconds_per_km[effort]
            bounds[zone] = [pace * (1 - _HARD_ZONE_WIDTH), pace * (1 + _HARD_ZONE_WIDTH)]
        return {
            zone: PaceRange(min_seconds_per_km=round(fast), max_seconds_per_km=round(slow))
            for zone, (fast, slow) in bounds.items()
        }


def paces_of(goal: Goal) -> Paces:
    """From a recent race, else from the usual easy pace, else assumed from the level."""
    if result := goal.recent_race:
        vdot = vdot_of_race(result.metres, result.seconds)
    else:
        vdot = vdot_for(goal.level, goal.easy_pace)
    # One week off costs nothing that can be measured.
    vdot *= 1 - min(_LOST_PER_MISSED_WEEK * max(goal.missed_weeks - 1, 0), _MOST_LOST)
    known = bool(goal.recent_race or goal.easy_pace)
    return paces_for(race_of(goal), vdot, goal.target_time_seconds, known=known)


def vdot_for(level: Level, easy_pace: float | None) -> float:
    pace = 60 * (easy_pace or _ASSUMED_EASY_PACE[level])
    return min(vdot_of_pace(pace, _EASY_SHARE), HIGHEST_VDOT)


def paces_for(race: Race, vdot: float, target_seconds: int | None, *, known: bool) -> Paces:
    """Training paces follow today's fitness: a target time can slow them, never speed them up."""
    easy = pace_at(vdot, _EASY_SHARE)
    predicted = race_seconds(vdot, min(race.metres, _MARATHON_METRES)) * _fade(race)
    race_seconds_aimed_at = max(predicted, believable_target(race, target_seconds) or 0)
    paces = {effort: pace_at(vdot, share) for effort, share in _SHARES.items()} | {
        Effort.WALK: max(_WALKING_SECONDS_PER_KM, 1.2 * easy),
        Effort.HIKE: 1.2 * easy,
        Effort.JOG: pace_at(vdot, min(_EASY_RANGE)),
        Effort.EASY: easy,
        Effort.MARATHON: 1000 * race_seconds(vdot, _MARATHON_METRES) / _MARATHON_METRES,
        Effort.GOAL: min(1000 * race_seconds_aimed_at / race.metres, easy),
    }
    return Paces(vdot, known, {e: round(pace) for e, pace in paces.items()}, round(predicted))


def vdot_needed(race: Race, seconds: int) -> float:
    return vdot_of_race(min(race.metres, _MARATHON_METRES), seconds / _fade(race))


def believable_target(race: Race, seconds: int | None) -> int | None:
    """The target time, unless it beats the world record or is slower than a stroll."""
    fastest, slowest = (pace * race.km for pace in _BELIEVABLE_SECONDS_PER_KM)
    return seconds if seconds is not None and fastest <= seconds <= slowest else None


def clock(seconds: int) -> str:
    """`M:SS`, or `H:MM:SS` from one hour."""
    minutes, seconds = divmod(seconds, 60)
    if minutes < 60:
        return f"{minutes}:{seconds:02}"
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _fade(race: Race) -> float:
    return float(max(race.metres / _MARATHON_METRES, 1) ** _ULTRA_FADE)
