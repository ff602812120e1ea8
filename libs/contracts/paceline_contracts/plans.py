"""The bodies of the plan routes."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import AfterValidator, Field, StringConstraints, ValidationInfo, field_validator

from paceline_contracts.wire import ANY_SPELLING, Int, Moment, Number, Wire
from paceline_training.goal import Level, RaceType
from paceline_training.languages import language_of
from paceline_training.plan import Plan

MAX_INJURY_CHARS = 2_000
MAX_TARGET_SECONDS = 14 * 24 * 3600

OneToSeven = Annotated[Int, Field(ge=1, le=7)]
Injury = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_INJURY_CHARS)]


class PlanRequest(Wire):
    race_type: Annotated[RaceType, ANY_SPELLING]
    target_date: Moment
    start_date: Moment | None = None
    fitness_level: Annotated[Level, ANY_SPELLING]
    language: Annotated[str, AfterValidator(language_of)]
    training_days_per_week: OneToSeven | None = None
    preferred_days: Annotated[list[OneToSeven], Field(min_length=1, max_length=7)] | None = None
    current_weekly_volume_km: Number | None = None
    avg_pace: Number | None = None
    target_time_seconds: Annotated[Int, Field(gt=0, le=MAX_TARGET_SECONDS)] | None = None
    injury: Injury | None = None

    @field_validator("preferred_days")
    @classmethod
    def _one_for_each_run(cls, days: list[int] | None, info: ValidationInfo) -> list[int] | None:
        if days is None:
            return None
        if len(set(days)) != len(days):
            raise ValueError("must not name a day twice")
        if info.data.get("training_days_per_week") not in (None, len(days)):
            raise ValueError("must name as many days as trainingDaysPerWeek")
        return sorted(days)

    # Apps derive these two from a watch's history, so nonsense in them is no reason to refuse.
    @field_validator("current_weekly_volume_km")
    @classmethod
    def _plausible_volume(cls, km: float | None) -> float | None:
        return km if km is not None and 0 < km <= 250 else None

    @field_validator("avg_pace")
    @classmethod
    def _plausible_pace(cls, pace: float | None) -> float | None:
        return pace if pace is not None and 2.5 <= pace <= 15 else None


class Metadata(Wire):
    generation_time_ms: int
    model_used: str
    attempts: int
    weeks_generated: int


class PlanResult(Wire):
    plan: Plan
    metadata: Metadata


class Progress(Wire):
    """`completed` and `total` count blocks."""

    completed: int
    total: int
    weeks_completed: int
    weeks_total: int


class JobAccepted(Wire):
    job_id: UUID
    status: Literal["running"] = "running"


class JobRunning(Wire):
    status: Literal["running"] = "running"
    progress: Progress


class JobComplete(PlanResult):
    status: Literal["complete"] = "complete"


class JobFailed(Wire):
    status: Literal["failed"] = "failed"
    message: str


JobStatus = Annotated[JobRunning | JobComplete | JobFailed, Field(discriminator="status")]
