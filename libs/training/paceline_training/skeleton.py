"""The frame of a plan: all that code decides before a coach picks the sessions."""

from dataclasses import dataclass
from enum import StrEnum

from paceline_training.goal import Goal, Level, Weekday
from paceline_training.load import (
    KM_PER_RUN,
    SHORTEST_RUN_KM,
    Load,
    down_to,
    loads_before_taper,
    long_run_within,
    nearest,
    runs_in,
)
from paceline_training.phases import Phase, days_before_race, is_lighter, phases_of
from paceline_training.races import RACES
from paceline_training.values import Value
from paceline_training.weekdays import Routine, days_between, routine_of

WEEKS_PER_BLOCK = 4
SHORTEST_QUALITY_KM = 4.0

_RUN_WALK_BOUTS = (60, 90, 120, 180, 300, 480, 600, 900)
"""Seconds of running between walks, in a new runner's first weeks."""
_SETTLING_WEEKS = 2
_MAX_KM_BY_DAYS_TO_RACE = {1: 4.0, 2: 8.0, 3: 10.0, 4: 12.0, 5: 14.0}
_TAPER_RUN_SHARE = 0.75
"""No run of the taper is over this share of the longest run."""


class Role(StrEnum):
    LONG = "long"
    QUALITY = "quality"
    EASY = "easy"


class Day(Value):
    weekday: Weekday
    role: Role
    """The most that the day may hold: a quality day can take an easy run."""
    max_km: float


class SkeletonWeek(Value):
    number: int
    phase: Phase
    lighter: bool
    volume_km: float
    """In the last week, with the race."""
    race_km: float
    """0 in every week but the last."""
    long_run_km: float
    """0 when the race is too near for a long run."""
    days: tuple[Day, ...]
    """One for each run but the race, from Sunday to Saturday: the order in which apps fill them."""
    run_walk_seconds: int | None
    """For a new runner, the longest stretch of running between walks."""

    @property
    def training_km(self) -> float:
        return round(self.volume_km - self.race_km, 1)

    @property
    def quality(self) -> int:
        return sum(day.role is Role.QUALITY for day in self.days)

    @property
    def loading(self) -> bool:
        return not self.lighter and self.phase is not Phase.TAPER


class Skeleton(Value):
    weeks: tuple[SkeletonWeek, ...]

    def blocks(self) -> list[range]:
        """The week numbers of each block."""
        first, end = self.weeks[0].number, self.weeks[-1].number + 1
        return [
            range(number, min(number + WEEKS_PER_BLOCK, end))
            for number in range(first, end, WEEKS_PER_BLOCK)
        ]


def build_skeleton(goal: Goal) -> Skeleton:
    routine = routine_of(goal)
    phases = phases_of(goal)
    loads = loads_before_taper(goal, phases, len(routine.weekdays))
    peak = Load(loads[-1].volume_km, max(load.long_run_km for load in loads), loads[-1].runs)
    frames = [_Frame(goal, routine, number, phase) for number, phase in enumerate(phases, 1)]
    return Skeleton(
        weeks=(
            *(_training_week(frame, load) for frame, load in zip(frames, loads, strict=False)),
            *(_taper_week(frame, peak) for frame in frames[len(loads) : -1]),
            _race_week(frames[-1], peak),
        )
    )


@dataclass(frozen=True)
class _Frame:
    """A week's place in the plan."""

    goal: Goal
    routine: Routine
    number: int
    phase: Phase

    @property
    def lighter(self) -> bool:
        return is_lighter(self.number, self.phase)

    @property
    def run_walk_seconds(self) -> int | None:
        if self.goal.new_runner and self.number <= len(_RUN_WALK_BOUTS):
            return _RUN_WALK_BOUTS[self.number - 1]
        return None

    def days_to_race(self, weekday: int) -> int:
        first_day = days_before_race(self.goal, self.number)
        race_weekday = self.goal.race_date.isoweekday() % 7 + 1
        return first_day - days_between(race_weekday - first_day, weekday)


def _training_week(frame: _Frame, load: Load) -> SkeletonWeek:
    max_km = dict.fromkeys(frame.routine.thinned(load.runs), load.long_run_km)
    return _week(frame, max_km, load.volume_km, load.long_run_km)


def _taper_week(frame: _Frame, peak: Load) -> SkeletonWeek:
    share = _taper_share(frame)
    volume = nearest(share * peak.volume_km, 0.5 if peak.volume_km < 30 else 1)
    runs = runs_in(volume, len(frame.routine.weekdays))
    runs = min(runs, max(1, int(volume // SHORTEST_RUN_KM)))
    long_run = long_run_within(nearest(0.9 * share * peak.long_run_km, 0.5), volume, runs)
    long_run = min(long_run, _taper_run_limit(peak))
    max_km = {day: _max_km(frame, day, long_run) for day in frame.routine.thinned(runs)}
    if frame.days_to_race(frame.routine.long_day) in _MAX_KM_BY_DAYS_TO_RACE:
        long_run = 0
    return _week(frame, max_km, min(volume, sum(max_km.values())), long_run)


def _race_week(frame: _Frame, peak: Load) -> SkeletonWeek:
    race_km = RACES[frame.goal.race_type].km
    wanted = _taper_share(frame) * peak.volume_km
    # The race takes the place of one run.
    runs = min(peak.runs - 1, max(1, int(wanted // KM_PER_RUN)))
    before_race = [day for day in frame.routine.weekdays if frame.days_to_race(day) > 0]
    longest = max(down_to(min(0.6 * peak.long_run_km, 14), 0.5), SHORTEST_RUN_KM)
    max_km = {day: _max_km(frame, day, longest) for day in before_race[:runs]}
    room = sum(max_km.values())
    round_total = min(nearest(wanted + race_km, 1), down_to(room + race_km, 1))
    training = max(round_total - race_km, SHORTEST_RUN_KM * len(max_km))
    return _week(frame, max_km, training, long_run_km=0, race_km=race_km)


def _taper_share(frame: _Frame) -> float:
    """Counted day by day back from the race, which may fall anywhere in its week."""
    last, second, earlier = RACES[frame.goal.race_type].taper_shares
    first_day = days_before_race(frame.goal, frame.number)
    return sum(
        last / 6 if days <= 6 else second / 7 if days <= 13 else earlier / 7
        for days in range(max(first_day - 6, 1), first_day + 1)
    )


def _taper_run_limit(peak: Load) -> float:
    return max(down_to(_TAPER_RUN_SHARE * peak.long_run_km, 0.5), SHORTEST_RUN_KM)


def _max_km(frame: _Frame, weekday: int, longest_km: float) -> float:
    return min(longest_km, _MAX_KM_BY_DAYS_TO_RACE.get(frame.days_to_race(weekday), longest_km))


def _week(
    frame: _Frame,
    max_km: dict[int, float],
    training_km: float,
    long_run_km: float,
    race_km: float = 0,
) -> SkeletonWeek:
    roles = {frame.routine.long_day: Role.LONG} if long_run_km else {}
    short_runs = len(max_km) - len(roles)
    spare_km = training_km - long_run_km - KM_PER_RUN * short_runs
    affordable = max(int(spare_km // (SHORTEST_QUALITY_KM - KM_PER_RUN)), 0)
    quality_days = [
        day
        for day in frame.routine.quality_days
        if max_km.get(day, 0) >= SHORTEST_QUALITY_KM and frame.days_to_race(day) > 2
    ]
    # With fewer runs than days, an app picks other days than these: all must then be easy.
    if race_km or len(max_km) == len(frame.routine.weekdays):
        roles |= dict.fromkeys(quality_days[: min(_quality(frame), affordable)], Role.QUALITY)
    return SkeletonWeek(
        number=frame.number,
        phase=frame.phase,
        lighter=frame.lighter,
        volume_km=round(training_km + race_km, 1),
        race_km=race_km,
        long_run_km=long_run_km,
        days=tuple(
            Day(weekday=day, role=roles.get(day, Role.EASY), max_km=km)
            for day, km in max_km.items()
        ),
        run_walk_seconds=frame.run_walk_seconds,
    )


def _quality(frame: _Frame) -> int:
    """How many quality sessions the week should have, if its days and volume allow."""
    beginner = frame.goal.level is Level.BEGINNER
    days = len(frame.routine.weekdays)
    easy_weeks = _SETTLING_WEEKS if beginner or frame.goal.injury else 0
    if frame.goal.new_runner:
        easy_weeks += len(_RUN_WALK_BOUTS)
    if frame.number <= easy_weeks or (beginner and frame.lighter):
        return 0
    if beginner or days < 4 or frame.lighter or frame.phase in (Phase.BASE, Phase.TAPER):
        return 1
    return 2
