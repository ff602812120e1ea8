"""The race distances, and the training that each race calls for."""

from dataclasses import dataclass, replace
from functools import lru_cache

from paceline_training.core.goal import Goal, Level, RaceType

MARATHON_METRES = 42_195
HALF_MARATHON_METRES = 21_097.5
"""The exact distance, for predictions. A plan has it rounded: see `Race.metres`."""
HILLY_METRES_PER_KM = 10
"""A race with this much climb for each km is a hilly one."""
VERY_LONG_RACE_METRES = 70_000
"""From this distance, an ultra calls for two long runs in a row every week."""
REHEARSAL_FROM_METRES = 80_000
"""From this distance, an ultra calls for one run that is longer than its usual long runs."""
MARATHON_LONG_RUN_KM = 29
"""The least that a marathon's longest run should reach, where the limits allow."""
FLAT_METRES_PER_METRE_CLIMBED = 10
"""The International Trail Running Association counts 100 m of climbing as 1 km more."""

_SHORTEST_MARATHON_METRES = 42_000

START_SHARE = 0.6
"""A runner who gives no weekly distance is taken to run this share of the peak week."""


@dataclass(frozen=True, kw_only=True)
class Race:
    """A race's distance, and the training targets and limits that go with it."""

    type: RaceType
    """The standard race whose training it gets, so never `CUSTOM` or `BASE`."""
    metres: int
    """The distance as apps have it. They find the race in a plan by this exact number."""
    peak_km: dict[Level, float]
    long_run_km: dict[Level, float]
    """The longest run to build towards."""
    long_run_floor_km: float
    """A plan whose longest run is shorter than this gets a warning."""
    long_run_limit_km: float
    long_run_limit_minutes: int
    taper_weeks: int
    taper_shares: tuple[float, float, float]
    """Shares of the peak week's distance for days 1-6 before the race, days 7-13, and earlier."""
    endurance: bool
    """Whether the long run is the session that matters most."""
    min_peak_km: float = 0
    """A runner whose own limit on a week is under this gets a warning."""
    climb_metres: int = 0
    """How much a race that is longer than a marathon climbs, if that is known."""

    @property
    def flat_metres(self) -> int:
        """Returns the flat distance that takes as long as the race with its climb."""
        return self.metres + FLAT_METRES_PER_METRE_CLIMBED * self.climb_metres

    @property
    def is_marathon(self) -> bool:
        """Tells whether it has a marathon's training, and is no shorter custom race."""
        return self.type is RaceType.MARATHON and self.metres >= _SHORTEST_MARATHON_METRES

    @property
    def km(self) -> float:
        # A short race keeps its exact distance, which no run of race week may have.
        return round(self.metres / 1000, 1 if self.metres > HALF_MARATHON_METRES else 3)

    @property
    def guarded_days(self) -> int:
        """Returns the number of days before the race in which the hard rules limit training."""
        return 13 if self.type in (RaceType.MARATHON, RaceType.ULTRA) else 6


def _by_level(beginner: float, intermediate: float, advanced: float) -> dict[Level, float]:
    return {Level.BEGINNER: beginner, Level.INTERMEDIATE: intermediate, Level.ADVANCED: advanced}


RACES = {
    RaceType.FIVE_K: Race(
        type=RaceType.FIVE_K,
        metres=5000,
        peak_km=_by_level(20, 32, 48),
        min_peak_km=15,
        long_run_km=_by_level(8, 10, 13),
        long_run_floor_km=5,
        long_run_limit_km=22,
        long_run_limit_minutes=150,
        taper_weeks=1,
        taper_shares=(0.4, 0.8, 0.8),
        endurance=False,
    ),
    RaceType.TEN_K: Race(
        type=RaceType.TEN_K,
        metres=10000,
        peak_km=_by_level(28, 40, 58),
        min_peak_km=20,
        long_run_km=_by_level(11, 14, 17),
        long_run_floor_km=8,
        long_run_limit_km=25,
        long_run_limit_minutes=150,
        taper_weeks=1,
        taper_shares=(0.4, 0.8, 0.8),
        endurance=False,
    ),
    RaceType.HALF_MARATHON: Race(
        type=RaceType.HALF_MARATHON,
        metres=21100,
        peak_km=_by_level(36, 50, 72),
        min_peak_km=32,
        long_run_km=_by_level(18, 19, 22),
        long_run_floor_km=16,
        long_run_limit_km=33,
        long_run_limit_minutes=150,
        taper_weeks=2,
        taper_shares=(0.4, 0.7, 0.8),
        endurance=True,
    ),
    RaceType.MARATHON: Race(
        type=RaceType.MARATHON,
        metres=MARATHON_METRES,
        peak_km=_by_level(52, 65, 92),
        min_peak_km=40,
        long_run_km=_by_level(30, 32, 34),
        long_run_floor_km=25,
        long_run_limit_km=38,
        long_run_limit_minutes=210,
        taper_weeks=3,
        taper_shares=(0.4, 0.62, 0.8),
        endurance=True,
    ),
    RaceType.ULTRA: Race(
        type=RaceType.ULTRA,
        metres=50000,
        peak_km=_by_level(58, 75, 100),
        min_peak_km=50,
        long_run_km=_by_level(34, 38, 42),
        long_run_floor_km=30,
        long_run_limit_km=50,
        long_run_limit_minutes=360,
        taper_weeks=3,
        taper_shares=(0.4, 0.62, 0.8),
        endurance=True,
    ),
}


# A plan with no race has a half marathon's sessions and limits, and less distance.
_NO_RACE = replace(
    RACES[RaceType.HALF_MARATHON],
    peak_km=_by_level(28, 45, 65),
    min_peak_km=0,
    long_run_km=_by_level(11, 16, 20),
    long_run_floor_km=0,
    taper_weeks=0,
    endurance=False,
)

# A custom race trains like the first of these whose limit, in km, it is under.
_SIMILAR_RACES = (
    (7.5, RaceType.FIVE_K),
    (14, RaceType.TEN_K),
    (30, RaceType.HALF_MARATHON),
    (45, RaceType.MARATHON),
)


def race_for(race_type: RaceType, ultra_km: float | None) -> Race:
    """Returns the race of this type. `ultra_km` is the distance of an ultra or a custom race."""
    if race_type is RaceType.BASE:
        return _NO_RACE
    if race_type is RaceType.CUSTOM:
        assert ultra_km, "A custom race has a distance."
        return _custom_race(ultra_km)
    race = RACES[race_type]
    if race_type is not RaceType.ULTRA or ultra_km is None:
        return race
    # Training grows far more slowly than the distance raced.
    factor = min(max(ultra_km / race.km, 1) ** 0.3, 1.25)
    peak_km: dict[Level, float] = {level: round(factor * km) for level, km in race.peak_km.items()}
    return replace(race, metres=round(1000 * ultra_km), peak_km=peak_km)


def race_of(goal: Goal) -> Race:
    race = race_for(goal.race_type, goal.stated_km)
    if goal.elevation_gain_m and (
        race.type is RaceType.ULTRA or race.km > RACES[RaceType.MARATHON].km
    ):
        return replace(race, climb_metres=goal.elevation_gain_m)
    return race


@lru_cache
def _custom_race(km: float) -> Race:
    """Returns a race whose figures lie between those of the standard races on either side."""
    similar = next((kind for limit, kind in _SIMILAR_RACES if km < limit), RaceType.ULTRA)
    if km > RACES[RaceType.MARATHON].km:
        return replace(race_for(RaceType.ULTRA, km), type=similar)
    longer = next(race for race in RACES.values() if race.km >= km)
    shorter = next((race for race in reversed(RACES.values()) if race.km <= km), longer)
    share = 0 if shorter is longer else (km - shorter.km) / (longer.km - shorter.km)

    def between(low: float, high: float) -> int:
        return round(low + share * (high - low))

    def by_level(low: dict[Level, float], high: dict[Level, float]) -> dict[Level, float]:
        return {level: between(low[level], high[level]) for level in Level}

    return replace(
        RACES[similar],
        metres=round(1000 * km),
        peak_km=by_level(shorter.peak_km, longer.peak_km),
        min_peak_km=between(shorter.min_peak_km, longer.min_peak_km),
        long_run_km=by_level(shorter.long_run_km, longer.long_run_km),
        long_run_floor_km=between(shorter.long_run_floor_km, longer.long_run_floor_km),
        long_run_limit_km=between(shorter.long_run_limit_km, longer.long_run_limit_km),
        long_run_limit_minutes=between(
            shorter.long_run_limit_minutes, longer.long_run_limit_minutes
        ),
        taper_weeks=between(shorter.taper_weeks, longer.taper_weeks),
    )
