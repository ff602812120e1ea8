"""A plan as the HTTP API returns it. Distances are in metres and durations in seconds.

The names and docstrings of these classes are published in the OpenAPI document.
"""

from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from paceline_training.core.base import ANY_SPELLING, OMIT_IF_EMPTY
from paceline_training.core.dates import CalendarDay
from paceline_training.core.goal import Restriction, Units

MAX_REPETITIONS = 30

# Plans are also read from files, so numbers are bounded to keep sums from overflowing.
Amount = Annotated[int | float, Field(gt=-1e12, lt=1e12)]
WholeNumber = Annotated[int, Field(ge=0, lt=10**12)]
# Apps may send a plan back with ids of their own, of any type.
_NONE_UNLESS_TEXT = BeforeValidator(lambda value: value if isinstance(value, str) else None)


class Phase(StrEnum):
    BASE = "base"
    BUILD = "build"
    PEAK = "peak"
    TAPER = "taper"
    RECOVERY = "recovery"
    """The API allows this phase, but a skeleton marks such weeks as lighter instead."""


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


class Zone(StrEnum):
    """From the slowest to the fastest."""

    EASY = "easy"
    MARATHON = "marathon"
    THRESHOLD = "threshold"
    INTERVAL = "interval"
    REPETITION = "repetition"


FAST_ZONES = (Zone.INTERVAL, Zone.REPETITION)
"""The zones that are faster than threshold pace."""


class Confidence(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class _CamelModel(BaseModel):
    model_config = ConfigDict(
        frozen=True, alias_generator=to_camel, populate_by_name=True, allow_inf_nan=False
    )


class Step(_CamelModel):
    """The size of one repetition. A recovery right after a repeated step repeats with it."""

    type: Annotated[StepType, ANY_SPELLING]
    description: str
    duration: Amount | None = None
    distance: Amount | None = None
    target_pace: str | None = None
    repetitions: int | None = Field(default=None, ge=1, le=MAX_REPETITIONS)
    zone: Annotated[Zone, ANY_SPELLING] | None = None
    by_time: bool | None = None
    """True when the runner follows the duration, and the distance is an estimate."""
    race_pace: bool | None = None
    """True when it is run at the pace of the plan's race."""


class Workout(_CamelModel):
    type: Annotated[WorkoutType, ANY_SPELLING]
    name: str
    description: str
    intensity: Annotated[Intensity, ANY_SPELLING]
    target_duration: Amount | None = None
    target_distance: Amount | None = None
    target_pace: str | None = None
    steps: tuple[Step, ...] = ()
    date: CalendarDay | None = None
    is_race: bool = False
    is_placeholder: bool | None = Field(
        default=None,
        description="True for an entry that is no workout, and only fills a week that has no runs, "
        "or a day of race week for an app that assigns days itself.",
    )
    is_tune_up: bool | None = None
    """True for one of the request's `otherRaces`."""
    id: Annotated[str | None, _NONE_UNLESS_TEXT] = Field(
        default=None, description="Unique in its plan, and the same in the plan's revisions."
    )


def total_km(workouts: Iterable[Workout]) -> float:
    """Returns the distance of the workouts, as a week's `weekly_volume` states it."""
    return round(sum(each.target_distance or 0 for each in workouts) / 1000, 1)


class Week(_CamelModel):
    week_number: WholeNumber
    phase: Annotated[Phase, ANY_SPELLING]
    workouts: tuple[Workout, ...] = Field(min_length=1)
    weekly_volume: Annotated[float, Field(gt=-1e12, lt=1e12)] | None = None
    """The week's distance in km."""
    notes: str | None = None
    lighter: bool | None = None
    """True for a week of less running, which keeps the phase of those around it."""


class CurrentWeek(Week):
    """The week under way, from today on. Workouts before today stay as the old plan has them."""

    workouts: tuple[Workout, ...] = Field(description="Empty if no run is left in the week.")


class TimeRange(_CamelModel):
    """In seconds."""

    min: WholeNumber
    max: WholeNumber


class PaceRange(_CamelModel):
    min_seconds_per_km: WholeNumber
    max_seconds_per_km: WholeNumber


class PlanWarning(_CamelModel):
    code: str
    message: str


class Schedule(_CamelModel):
    """What a plan and the adapted rest of one have in common."""

    weeks: tuple[Week, ...]
    paces: dict[Zone, PaceRange] | None = None
    """Absent, as is the predicted time, when the runner's fitness is not known."""
    predicted_time_seconds: WholeNumber | None = None
    predicted_range_seconds: TimeRange | None = None
    restrictions: tuple[Annotated[Restriction, ANY_SPELLING], ...] | None = None
    """The restrictions that the plan obeys, stated or assumed from an injury note."""
    warnings: tuple[PlanWarning, ...] = ()
    units: Annotated[Units, ANY_SPELLING] = Units.KM
    """The units of the texts. Numeric fields are always metric."""
    language: str | None = None
    id: str | None = None
    """The same in a plan and its adaptations, so that a calendar treats them as one plan."""
    end_date: CalendarDay | None = None
    """The last day of a plan that has no race. Absent from any other."""

    def without_placeholders(self) -> Self:
        """Returns the plan with only its real workouts, which may leave a week with none."""
        weeks = []
        for week in self.weeks:
            real = tuple(each for each in week.workouts if not each.is_placeholder)
            weeks.append(week.model_copy(update={"workouts": real}))
        return self.model_copy(update={"weeks": tuple(weeks)})


class Plan(Schedule):
    name: str
    goal: str


class PreviewWeek(_CamelModel):
    week_number: WholeNumber
    phase: Phase
    lighter: bool
    runs: WholeNumber = Field(description="Without the race.")
    weekly_volume: float = Field(description="In km. The last week's includes the race.")
    long_run_km: float = Field(description="0 when the race is too near for a long run.")


class Preview(_CamelModel):
    """What code decides about a plan before any session is written."""

    start_date: CalendarDay = Field(description="Weeks are counted in sevens from this day.")
    race_date: CalendarDay
    race_km: float
    weeks: tuple[PreviewWeek, ...]
    paces: dict[Zone, PaceRange] | None = None
    predicted_time_seconds: WholeNumber | None = None
    predicted_range_seconds: TimeRange | None = None
    warnings: tuple[PlanWarning, ...]


class Adaptation(_CamelModel):
    assessment: str
    adjustments: str
    goal_achievable: bool
    confidence_level: Confidence
    """How likely the runner is to reach the goal."""


class AdaptedPlan(Schedule):
    adaptation: Adaptation
    current_week: CurrentWeek | None = None
    # A finished job holds a `Plan` or this. Typed clients can read only the fields that both have.
    name: Annotated[str, OMIT_IF_EMPTY] = Field(
        default="", description="The name of the whole plan. Older adaptations lack it."
    )
    goal: str | None = Field(
        default=None, description="Never sent, because clients tell a whole plan by its goal."
    )
