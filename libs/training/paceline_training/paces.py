"""How fast each effort is for one runner."""

from dataclasses import dataclass
from enum import StrEnum

from paceline_training.goal import Level, RaceType
from paceline_training.races import RACES


class Effort(StrEnum):
    WALK = "walk"
    HIKE = "hike"
    JOG = "jog"
    EASY = "easy"
    STEADY = "steady"
    GOAL = "goal"
    THRESHOLD = "threshold"
    INTERVAL = "interval"
    REPETITION = "repetition"


# Time per km as a multiple of the easy pace. In Daniels' tables these ratios hardly move
# between a slow runner and a fast one.
_OF_EASY = {
    Effort.HIKE: 1.2,
    Effort.JOG: 1.1,
    Effort.EASY: 1.0,
    Effort.STEADY: 0.87,
    Effort.THRESHOLD: 0.81,
    Effort.INTERVAL: 0.75,
    Effort.REPETITION: 0.69,
}
_RACE_OF_EASY = {
    RaceType.FIVE_K: 0.77,
    RaceType.TEN_K: 0.8,
    RaceType.HALF_MARATHON: 0.84,
    RaceType.MARATHON: 0.87,
    RaceType.ULTRA: 1.05,
}
_ASSUMED_EASY_PACE = {Level.BEGINNER: 7.0, Level.INTERMEDIATE: 6.0, Level.ADVANCED: 5.25}
_WALKING_SECONDS_PER_KM = 660
_BELIEVABLE_SECONDS_PER_KM = (150, 1200)


@dataclass(frozen=True)
class Paces:
    seconds_per_km: dict[Effort, int]
    known: bool
    """False when the paces are assumed: good for estimating a duration, but not to be shown."""

    def seconds(self, effort: Effort, metres: float) -> int:
        return round(metres * self.seconds_per_km[effort] / 1000)

    def metres(self, effort: Effort, seconds: float) -> int:
        return round(seconds * 100 / self.seconds_per_km[effort]) * 10

    def target(self, effort: Effort) -> str | None:
        if not self.known or effort in (Effort.WALK, Effort.HIKE):
            return None
        return clock(self.seconds_per_km[effort])


def paces_for(
    race_type: RaceType, level: Level, easy_pace: float | None, target_time_seconds: int | None
) -> Paces:
    """Training paces follow today's fitness: a target time can slow them, never speed them up."""
    easy = 60 * (easy_pace or _ASSUMED_EASY_PACE[level])
    paces = {effort: round(easy * ratio) for effort, ratio in _OF_EASY.items()}
    paces[Effort.WALK] = max(_WALKING_SECONDS_PER_KM, paces[Effort.HIKE])
    paces[Effort.GOAL] = round(easy * _RACE_OF_EASY[race_type])
    if target := believable_target(race_type, target_time_seconds):
        wished = round(1000 * target / RACES[race_type].metres)
        paces[Effort.GOAL] = max(paces[Effort.GOAL], min(wished, paces[Effort.EASY]))
    return Paces(paces, known=easy_pace is not None)


def believable_target(race_type: RaceType, seconds: int | None) -> int | None:
    """The target time, unless it beats the world record or is slower than a stroll."""
    fastest, slowest = (pace * RACES[race_type].km for pace in _BELIEVABLE_SECONDS_PER_KM)
    return seconds if seconds is not None and fastest <= seconds <= slowest else None


def clock(seconds: int) -> str:
    """`M:SS`, or `H:MM:SS` from one hour."""
    minutes, seconds = divmod(seconds, 60)
    if minutes < 60:
        return f"{minutes}:{seconds:02}"
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
