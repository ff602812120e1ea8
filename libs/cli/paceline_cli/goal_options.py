"""From the options of `paceline plan` to a plan request."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from typing import TypeVar

import typer
from pydantic import ValidationError

from paceline import PlanRequest
from paceline_cli import spelling
from paceline_cli.dates import read_date, spell_date

T = TypeVar("T")

_OPTION_OF_FIELD = {"target_date": "--date", "start_date": "--start", "injury": "--injury"}


def build_request(
    *,
    today: date,
    race: str,
    race_date: str,
    level: str = "intermediate",
    language: str = "en",
    start: str | None = None,
    weeks: int | None = None,
    days: str | None = None,
    on: str | None = None,
    volume: str | None = None,
    pace: str | None = None,
    time: str | None = None,
    injury: str | None = None,
) -> PlanRequest:
    """Read what was typed, or raise `typer.BadParameter` naming the option at fault."""
    as_date = partial(read_date, today=today)
    race_type = _read("--race", spelling.race, race)
    race_day = _read("--date", as_date, race_date)
    if race_day <= today:
        raise _bad("--date", f"{spell_date(race_day)} is not in the future")
    start_day = _optional("--start", as_date, start)
    if weeks:
        if start_day:
            raise _bad("--weeks", "give --weeks or --start, not both")
        start_day = race_day - timedelta(days=min(7 * weeks - 1, (race_day - today).days))
        if (race_day - start_day).days // 7 + 1 < weeks:
            raise _bad("--weeks", f"there are not {weeks} weeks left before the race")
    if start_day and start_day >= race_day:
        raise _bad("--start", f"{spell_date(start_day)} is not before the race")
    runs, weekdays = _training_days(days, on)
    fields = {
        "race_type": race_type,
        "target_date": race_day,
        "start_date": start_day,
        "fitness_level": _read("--level", spelling.level, level),
        "language": _read("--language", spelling.language, language),
        "training_days_per_week": runs,
        "preferred_days": weekdays,
        "current_weekly_volume_km": _optional("--volume", spelling.weekly_km, volume),
        "avg_pace": _optional("--pace", spelling.pace, pace),
        "target_time_seconds": _optional(
            "--time", partial(spelling.finish_time, race_type=race_type), time
        ),
        "injury": (injury or "").strip() or None,
    }
    try:
        return PlanRequest.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        option = _OPTION_OF_FIELD.get(str(first["loc"][0]))
        raise _bad(option, first["msg"].removeprefix("Value error, ")) from None


def _training_days(days: str | None, on: str | None) -> tuple[int | None, list[int] | None]:
    weekdays = _optional("--on", spelling.weekdays, on)
    if days is None:
        return (len(weekdays) if weekdays else None), weekdays
    if not any(map(str.isdigit, days)) and not weekdays:
        weekdays = _read("--days", spelling.weekdays, days)
        return len(weekdays), weekdays
    runs = _read("--days", spelling.runs_a_week, days)
    if weekdays and len(weekdays) != runs:
        raise _bad("--on", f"it names {len(weekdays)} of the days, but --days is {runs}")
    return runs, weekdays


def _read(option: str, reader: Callable[[str], T], text: str) -> T:
    try:
        return reader(text)
    except ValueError as error:
        raise _bad(option, str(error)) from None


def _optional(option: str, reader: Callable[[str], T], text: str | None) -> T | None:
    return None if text is None else _read(option, reader, text)


def _bad(option: str | None, message: str) -> typer.BadParameter:
    return typer.BadParameter(f"{message}.", param_hint=option)
