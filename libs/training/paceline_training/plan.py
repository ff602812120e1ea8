"""A plan in the wire format. Distances are in metres and durations in seconds."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from paceline_training.phases import Phase

MAX_REPETITIONS = 30


class WorkoutType(StrEnum):
    EASY_RUN = "easy_run"
    TEMPO = "tempo"
    INTERVALS = "intervals"
    LONG_RUN = "long_run"
    RECOVERY = "recovery"
    HILL_REPEATS = "hill_repeats"
    FARTLEK = "fartlek"
    CROSS_TRAINING = "cross_training"


class Intensity(StrEnum):
    EASY = "easy"
    MODERATE = "moderate"
    HARD = "hard"
    VERY_HARD = "very_hard"


class StepType(StrEnum):
    WARMUP = "warmup"
    WORK = "work"
    RECOVERY = "recovery"
    COOLDOWN = "cooldown"
    INTERVAL = "interval"
    REST = "rest"


class _Wire(BaseModel):
    model_config = ConfigDict(frozen=True, alias_generator=to_camel, populate_by_name=True)


class Step(_Wire):
    """The size of one repetition. A recovery right after a repeated step repeats with it."""

    type: StepType
    description: str
    duration: int | float | None = None
    distance: int | float | None = None
    target_pace: str | None = None
    repetitions: int | None = Field(default=None, ge=1, le=MAX_REPETITIONS)


class Workout(_Wire):
    type: WorkoutType
    name: str
    description: str
    intensity: Intensity
    target_duration: int | float | None = None
    target_distance: int | float | None = None
    target_pace: str | None = None
    steps: tuple[Step, ...] = ()


class Week(_Wire):
    week_number: int
    phase: Phase
    workouts: tuple[Workout, ...] = Field(min_length=1)
    weekly_volume: float | None = None
    """In km."""
    notes: str | None = None


class Plan(_Wire):
    name: str
    goal: str
    weeks: tuple[Week, ...]
