"""Which weekdays a runner trains on, and which of them can take the hard sessions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from paceline_training.goal import Goal, Level, RaceType

SUNDAY, MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY = range(1, 8)

# Workouts are listed from Sunday to Saturday, so a Saturday long run closes the list.
_DEFAULT_DAYS = {
    1: (SATURDAY,),
    2: (WEDNESDAY, SATURDAY),
    3: (TUESDAY, THURSDAY, SATURDAY),
    4: (MONDAY, TUESDAY, THURSDAY, SATURDAY),
    5: (MONDAY, TUESDAY, WEDNESDAY, THURSDAY, SATURDAY),
    6: (MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY),
    7: (SUNDAY, MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY),
}
_DEFAULT_COUNT = {Level.BEGINNER: 3, Level.INTERMEDIATE: 4, Level.ADVANCED: 5}


@dataclass(frozen=True)
class Routine:
    """The same every week, which keeps hard days apart across weeks and blocks too."""

    weekdays: tuple[int, ...]
    long_day: int
    quality_days: tuple[int, ...]
    """At most two, the better one first."""

    def thinned(self, runs: int) -> tuple[int, ...]:
        """The most evenly spread `runs` of the weekdays, the long day among them."""
        return _most_spread(self.weekdays, runs, self.long_day)


def routine_of(goal: Goal) -> Routine:
    weekdays = goal.preferred_days or _DEFAULT_DAYS[goal.days_per_week or _default_count(goal)]
    # A weekend day is best for the long run, unless it leaves no day for quality.
    long_day = max(
        weekdays,
        key=lambda day: (bool(_quality_days(weekdays, day)), day == SUNDAY, day),
    )
    return Routine(weekdays, long_day, _quality_days(weekdays, long_day))


def days_between(earlier: int, later: int) -> int:
    return (later - earlier) % 7


def _default_count(goal: Goal) -> int:
    longer = {RaceType.MARATHON, RaceType.ULTRA}
    if goal.level is Level.BEGINNER:
        longer.add(RaceType.HALF_MARATHON)
    return _DEFAULT_COUNT[goal.level] + (goal.race_type in longer)


def _quality_days(weekdays: Sequence[int], long_day: int) -> tuple[int, ...]:
    def rest(day: int) -> tuple[int, int]:
        after_long = days_between(long_day, day)
        return min(after_long, 7 - after_long), -after_long

    clear = sorted((day for day in weekdays if rest(day)[0] >= 2), key=rest, reverse=True)
    for pair in combinations(clear, 2):
        if 2 <= days_between(*pair) <= 5:
            return pair
    return tuple(clear[:1])


@cache
def _most_spread(weekdays: tuple[int, ...], runs: int, kept: int) -> tuple[int, ...]:
    def gaps(days: tuple[int, ...]) -> list[int]:
        return sorted(days_between(days[i - 1], day) for i, day in enumerate(days))

    return max((days for days in combinations(weekdays, runs) if kept in days), key=gaps)
