"""The content of one revision of a saved plan."""

import datetime
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from paceline_adapting.merging import AdaptedResult
from paceline_adapting.plan_dates import week_number
from paceline_contracts.adaptation import CompletedWeek
from paceline_contracts.base import ApiModel
from paceline_contracts.errors import api_error
from paceline_contracts.plans import PlanRequest, PlanResult
from paceline_training.core.dates import as_date
from paceline_training.plan import Intensity, PaceRange, WorkoutType, Zone

_METRES_A_SECOND = 1000 / 360


class OutlineWorkout(ApiModel):
    id: str = ""
    type: WorkoutType
    intensity: Intensity
    date: datetime.date
    target_distance: float | None = None
    target_duration: float | None = None
    is_race: bool = False
    is_tune_up: bool = False
    is_placeholder: bool = False

    @property
    def metres(self) -> float:
        """Returns the distance to run, which is estimated if the workout has only a time."""
        if self.type is WorkoutType.CROSS_TRAINING:
            return 0
        return self.target_distance or (self.target_duration or 0) * _METRES_A_SECOND

    @property
    def is_any_race(self) -> bool:
        return self.is_race or self.is_tune_up


class _OutlineWeek(ApiModel):
    workouts: list[OutlineWorkout]


class Outline(ApiModel):
    """A plan without its texts and steps. It is read many times faster than a whole plan."""

    weeks: list[_OutlineWeek]
    paces: dict[Zone, PaceRange] | None = None


@dataclass(frozen=True)
class PlanState:
    """A plan, its goal and its moves, as they are stored. Each is parsed on first use."""

    result_json: dict[str, Any]
    request_json: dict[str, Any]
    # The first date of each workout that the runner has moved, by its id.
    moved_from: dict[str, str]
    # The id of the run that a workout had when the plan was adapted, by the workout's id.
    kept_matches: dict[str, str]

    @classmethod
    def of(cls, result: PlanResult, request: PlanRequest) -> Self:
        """`request` must have the plan's exact first and last day as its dates."""
        goal = request.model_copy(update={"save": None, "client_reference": None})
        return cls(result.to_wire(), goal.to_wire(), moved_from={}, kept_matches={})

    @cached_property
    def result(self) -> PlanResult:
        model = AdaptedResult if "adaptation" in self.result_json else PlanResult
        return model.model_validate(self.result_json)

    @cached_property
    def request(self) -> PlanRequest:
        return PlanRequest.model_validate(self.request_json)

    @cached_property
    def outline(self) -> Outline:
        return Outline.model_validate(self.result_json["plan"])

    @cached_property
    def workouts(self) -> list[OutlineWorkout]:
        """Returns the workouts by date, without placeholders."""
        listed = (each for week in self.outline.weeks for each in week.workouts)
        return sorted((each for each in listed if not each.is_placeholder), key=lambda w: w.date)

    @cached_property
    def reported_weeks(self) -> list[CompletedWeek]:
        """Returns the finished weeks as they were reported to the last adaptation."""
        return list(map(CompletedWeek.model_validate, self.result_json.get("completedWeeks", ())))

    @cached_property
    def start_date(self) -> datetime.date:
        assert self.request.start_date
        return as_date(self.request.start_date)

    @property
    def end_date(self) -> datetime.date:
        return as_date(self.request.target_date)

    def week_of(self, day: datetime.date) -> int:
        return week_number(day, self.start_date)

    def first_day_of(self, week: int) -> datetime.date:
        return self.start_date + datetime.timedelta(weeks=week - 1)

    def workout_with_id(self, workout_id: str) -> OutlineWorkout:
        """Raises a 404 if the plan has no such workout."""
        for workout in self.workouts:
            if workout.id == workout_id:
                return workout
        raise api_error(404, "The active plan has no such workout.")
