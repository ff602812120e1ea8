"""What a runner asks for."""

from datetime import date
from enum import StrEnum
from typing import Annotated

from pydantic import Field, field_validator

from paceline_training.languages import language_of
from paceline_training.values import Value, storable

MIN_WEEKS = 4
MAX_WEEKS = 24

Weekday = Annotated[int, Field(ge=1, le=7)]
"""1 is Sunday and 7 is Saturday, as on the wire."""


class RaceType(StrEnum):
    FIVE_K = "5k"
    TEN_K = "10k"
    HALF_MARATHON = "half_marathon"
    MARATHON = "marathon"
    ULTRA = "ultra"


class Level(StrEnum):
    BEGINNER = "beginner"
    INTERMEDIATE = "intermediate"
    ADVANCED = "advanced"


class Goal(Value):
    """A plan request in normal form: requests that mean the same compare and hash the same."""

    race_type: RaceType
    level: Level
    language: str
    start_date: date
    race_date: date
    weeks: int = Field(ge=MIN_WEEKS, le=MAX_WEEKS)
    days_per_week: int | None = Field(default=None, ge=1, le=7)
    preferred_days: tuple[Weekday, ...] | None = None
    current_weekly_km: float | None = None
    easy_pace: float | None = None
    """Decimal minutes per km."""
    target_time_seconds: int | None = Field(default=None, gt=0)
    injury: str | None = None

    @property
    def new_runner(self) -> bool:
        if self.level is not Level.BEGINNER:
            return False
        if self.current_weekly_km is not None:
            return self.current_weekly_km < 8
        # A volume of 0 counts as not given, so this is how someone who never ran appears.
        return self.easy_pace is None and self.race_type is RaceType.FIVE_K

    @field_validator("language")
    @classmethod
    def _supported_language(cls, code: str) -> str:
        return language_of(code)

    @field_validator("preferred_days")
    @classmethod
    def _sorted_days(cls, days: tuple[int, ...] | None) -> tuple[int, ...] | None:
        return tuple(sorted(set(days))) if days else None

    @field_validator("current_weekly_km")
    @classmethod
    def _believable_volume(cls, km: float | None) -> float | None:
        return km if km is not None and 0 < km <= 250 else None

    @field_validator("easy_pace")
    @classmethod
    def _believable_pace(cls, pace: float | None) -> float | None:
        return pace if pace is not None and 2.5 <= pace <= 15 else None

    @field_validator("injury", mode="before")
    @classmethod
    def _storable_injury(cls, injury: object) -> object:
        return (storable(injury) or None) if isinstance(injury, str) else injury
