"""The frame of a plan: all that code decides before a coach picks the sessions."""

import datetime
from enum import StrEnum

from paceline_training.frames import LAST_DAY_FOR_QUALITY, frames_of
from paceline_training.goal import Goal
from paceline_training.load import Load, opening_load
from paceline_training.outlines import SHORTEST_QUALITY_METRES, Outline, training_outlines
from paceline_training.phases import Phase
from paceline_training.taper import taper_outlines
from paceline_training.values import Value
from paceline_training.weekdays import weekday_of

WEEKS_PER_BLOCK = 4


class Role(StrEnum):
    LONG = "long"
    QUALITY = "quality"
    EASY = "easy"


class Day(Value):
    date: datetime.date
    days_to_race: tuple[int, ...]
    """From its date, and then from any other on which an app that assigns days could put it."""
    role: Role
    """The most that the day may hold: a quality day can take an easy run."""
    metres: int
    """What the day gets when the coach's distances cannot be used."""
    most_metres: int
    most_seconds: int

    @property
    def weekday(self) -> int:
        return weekday_of(self.date)


class SkeletonWeek(Value):
    number: int
    phase: Phase
    lighter: bool
    race_km: float
    """0 in every week but the last."""
    days: tuple[Day, ...]
    """One for each run but the race, in the order in which they are to be listed."""
    run_walk_seconds: int | None
    """For a new runner, the longest stretch of running between walks."""

    @property
    def training_km(self) -> float:
        return sum(day.metres for day in self.days) / 1000

    @property
    def volume_km(self) -> float:
        return round(self.training_km + self.race_km, 1)

    @property
    def long_run_km(self) -> float:
        """0 when the race is too near for a long run."""
        return sum(day.metres for day in self.days if day.role is Role.LONG) / 1000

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
    """As plain runs of its own distances, the skeleton already keeps to the hard rules."""
    frames = frames_of(goal)
    outlines = training_outlines([frame for frame in frames if frame.phase is not Phase.TAPER])
    loads = [outline.load for outline in outlines[-4:]] or [opening_load(frames[0])]
    peak = Load(max(load.volume_km for load in loads), max(load.long_run_km for load in loads))
    outlines += taper_outlines(frames[len(outlines) :], peak)

    hard_days = {
        left
        for outline in outlines
        for slot in outline.slots
        if slot.weekday == outline.long_day
        for left in slot.days_to_race
    }
    return Skeleton(weeks=tuple(_week(outline, hard_days) for outline in outlines))


def _week(outline: Outline, hard_days: set[int]) -> SkeletonWeek:
    frame = outline.frame
    roles = dict.fromkeys(_take_quality_days(outline, hard_days), Role.QUALITY)
    if outline.long_day:
        roles[outline.long_day] = Role.LONG
    return SkeletonWeek(
        number=frame.number,
        phase=frame.phase,
        lighter=frame.lighter,
        race_km=frame.race.km if frame.number == frame.goal.weeks else 0,
        days=tuple(
            Day(
                date=frame.goal.race_date - datetime.timedelta(slot.days_to_race[0]),
                days_to_race=slot.days_to_race,
                role=roles.get(slot.weekday, Role.EASY),
                metres=metres,
                most_metres=slot.most_metres,
                most_seconds=slot.most_seconds,
            )
            for slot, metres in zip(outline.slots, outline.metres, strict=True)
        ),
        run_walk_seconds=frame.run_walk_seconds,
    )


def _take_quality_days(outline: Outline, hard_days: set[int]) -> list[int]:
    """Weekdays clear of `hard_days` wherever an app puts them; they join those, as days to go."""
    runs = {s.weekday: (s, m) for s, m in zip(outline.slots, outline.metres, strict=True)}
    taken = []
    # At least one run of any week is easy.
    for weekday in outline.frame.quality_days(outline.slots, outline.long_day)[: len(runs) - 1]:
        slot, metres = runs[weekday]
        near = {left + gap for left in slot.days_to_race for gap in (-1, 1)}
        in_time = min(slot.days_to_race) >= LAST_DAY_FOR_QUALITY
        if metres >= SHORTEST_QUALITY_METRES and in_time and near.isdisjoint(hard_days):
            taken.append(weekday)
            hard_days.update(slot.days_to_race)
    return taken
