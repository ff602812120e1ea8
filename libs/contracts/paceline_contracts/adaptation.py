"""The bodies of the route that adapts the rest of a plan to what was really run."""

from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, field_validator

from paceline_contracts.plans import GoalRequest, Metadata
from paceline_contracts.wire import ANY_SPELLING, Int, Number, Wire
from paceline_training.goal import MAX_WEEKS
from paceline_training.plan import AdaptedPlan, Intensity, WorkoutType
from paceline_training.restart import PastRun, PastWeek

MAX_WORKOUTS_A_WEEK = 28

# Types and phases are read as text: one that a newer app has added is no reason to refuse.
Keyword = Annotated[str, ANY_SPELLING, Field(max_length=100)]
Amount = Annotated[Number, Field(ge=0, le=10_000_000)]
WeekNumber = Annotated[Int, Field(ge=0, le=MAX_WEEKS)]

_RUN_WALK_SECONDS_PER_METRE = 0.52
_LONGEST_RUN_WALK_METRES = 5000
_EASY_TYPES = (WorkoutType.EASY_RUN, WorkoutType.LONG_RUN)


class Planned(Wire):
    distance: Amount | None = None
    duration: Amount | None = None
    pace: str | None = None
    intensity: Keyword | None = None


class Actual(Wire):
    distance: Amount
    duration: Amount
    pace: Number | None = None
    heart_rate: Number | None = None


class CompletedWorkout(Wire):
    type: Keyword
    planned: Planned = Planned()
    actual: Actual | None = None
    skipped: bool = False

    def as_run(self) -> PastRun | None:
        if self.skipped or self.actual is None or not self.actual.distance:
            return None
        km = self.actual.distance / 1000
        easy = self.type in _EASY_TYPES and self.planned.intensity in (None, Intensity.EASY)
        return PastRun(km, self.actual.duration / 60 / km if easy and km >= 1 else None)


class CompletedWeek(Wire):
    week_number: WeekNumber
    phase: Keyword | None = None
    completion_rate: Annotated[Number, Field(ge=0, le=1)] = 0
    workouts: list[CompletedWorkout] = Field(default=[], max_length=MAX_WORKOUTS_A_WEEK)

    def as_run(self) -> PastWeek:
        workouts = [each for each in self.workouts if each.type != WorkoutType.CROSS_TRAINING]
        planned = [(each.planned.distance or 0) / 1000 for each in workouts]
        runs = [run for each in workouts if (run := each.as_run())]
        # A runner without a watch ticks workouts off, which shows only in the rate. Which ones
        # is not known, so the shortest are assumed.
        ticked = round(self.completion_rate * len(self.workouts))
        ticked -= len(self.workouts) - len(workouts) + sum(bool(w.actual) for w in workouts)
        unrecorded = sorted(
            km
            for each, km in zip(workouts, planned, strict=True)
            if not each.actual and not each.skipped
        )
        runs += [PastRun(km) for km in unrecorded[: max(ticked, 0)]]
        return PastWeek(self.week_number, sum(planned), tuple(runs))


class RemainingWorkout(Wire):
    type: Keyword
    name: str | None = None
    intensity: Keyword | None = None
    target_distance: Amount | None = None
    target_duration: Amount | None = None
    target_pace: str | None = None


class RemainingWeek(Wire):
    week_number: WeekNumber
    phase: Keyword | None = None
    weekly_volume_km: Amount | None = None
    workouts: list[RemainingWorkout] = Field(default=[], max_length=MAX_WORKOUTS_A_WEEK)


class AdaptRequest(GoalRequest):
    """`startDate` is the old plan's. Apps do not send it, but it makes the new dates exact."""

    current_week_number: WeekNumber = Field(description="The week under way; 0 before the start.")
    remaining_weeks_count: Annotated[Int, Field(ge=1, le=MAX_WEEKS)] = Field(
        description=f"The weeks after it. The two add up to {MAX_WEEKS} at most."
    )
    original_plan_name: str | None = None
    original_plan_goal: str | None = None
    completed_weeks: Annotated[list[CompletedWeek], Field(max_length=MAX_WEEKS)]
    original_remaining_weeks: list[RemainingWeek] = Field(default=[], max_length=MAX_WEEKS)

    @field_validator("remaining_weeks_count")
    @classmethod
    def _within_the_longest_plan(cls, remaining: int, info: ValidationInfo) -> int:
        if info.data.get("current_week_number", 0) + remaining > MAX_WEEKS:
            raise ValueError(f"must, with currentWeekNumber, make at most {MAX_WEEKS} weeks")
        return remaining

    @property
    def next_planned_km(self) -> float | None:
        """The old plan's next week, unless that is the one with the race in it."""
        for week in self.original_remaining_weeks if self.remaining_weeks_count > 1 else ():
            if week.week_number == self.current_week_number + 1:
                metres = sum(workout.target_distance or 0 for workout in week.workouts)
                return week.weekly_volume_km or metres / 1000 or None
        return None

    @property
    def race_week_runs(self) -> int:
        """Those of the old plan, without the race."""
        last = self.current_week_number + self.remaining_weeks_count
        weeks = (week for week in self.original_remaining_weeks if week.week_number == last)
        return max((len(week.workouts) - 1 for week in weeks if week.workouts), default=0)

    @property
    def had_run_walk(self) -> bool:
        """The wire format has no type for it, but it has no pace and is little above a walk."""
        planned = [each.planned for week in self.completed_weeks for each in week.workouts] + [
            Planned(
                distance=each.target_distance, duration=each.target_duration, pace=each.target_pace
            )
            for week in self.original_remaining_weeks
            for each in week.workouts
        ]
        return any(
            each.distance
            and each.duration
            and each.duration / each.distance > _RUN_WALK_SECONDS_PER_METRE
            for each in planned
            if each.pace is None and (each.distance or 0) <= _LONGEST_RUN_WALK_METRES
        )


class AdaptResult(Wire):
    plan: AdaptedPlan
    metadata: Metadata


class AdaptationComplete(AdaptResult):
    # `Finished` relies on this being the only field added.
    status: Literal["complete"] = "complete"
