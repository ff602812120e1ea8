"""Reads the files of `paceline adapt --log`, and reports what it found there."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple

from paceline_activities.cells import distance_unit
from paceline_activities.duplicates import distinct_runs
from paceline_activities.files import FileResult, ReadOptions, read_file
from paceline_activities.results import place_of
from paceline_activities.runs import (
    DateOrder,
    Log,
    LogError,
    LoggedRun,
    Unit,
    UnknownDateOrder,
    UnknownUnit,
    UnsupportedFormat,
    to_logged_runs,
)
from paceline_adapting.plan_dates import first_day, last_day
from paceline_cli.connection import explain_client_errors
from paceline_cli.dates import format_date
from paceline_cli.errors import fail
from paceline_cli.options import read_optional
from paceline_cli.parsing.files import expand_home
from paceline_cli.render.terminal import say
from paceline_training.goal import Units
from paceline_training.plan import Plan, Zone

_UNIT_NAMES = {"km": "km", "mi": "miles", "m": "metres"}
_QUESTIONS = {
    "unknown_unit": "give --log-units km or --log-units mi",
    "unknown_date_order": "give --log-dates dmy or mdy",
}
_MAX_SHOWN = 5


class LoggedRuns(NamedTuple):
    runs: list[LoggedRun]
    """Each run once, in order of date."""
    first_day: date | None
    """The day of the earliest activity of any sport. A later day with none had no run."""


def logged_runs(
    files: Sequence[Path],
    today: date,
    plan: Plan,
    *,
    units: str | None,
    dates: str | None,
    sports: Sequence[str] = (),
) -> LoggedRuns:
    """Read the files and print what was left out. Exit if they have no run."""
    with explain_client_errors():
        start, race_day = first_day(plan), last_day(plan)
    options = ReadOptions(
        time_zone=datetime.now(UTC).astimezone().tzinfo or UTC,
        today=today,
        unit=read_optional("--log-units", parse_unit, units),
        date_order=read_optional("--log-dates", parse_date_order, dates),
        easy_pace=_easy_seconds_per_km(plan),
        default_unit="mi" if plan.units is Units.MILES else "km",
        sports=sports,
        first_day=start,
        last_day=race_day,
        stop_at_bad_row=True,
    )
    results = []
    for file in files:
        found = _read(file, options, name=str(file) if len(files) > 1 else "")
        if days := [run.start.date() for each in found for run in each.activities]:
            count = len(distinct_runs(each.activities for each in found))
            first, last = format_date(min(days)), format_date(max(days))
            say(f"Runs in {file}: {count}, from {first} to {last}.")
        results += found
    runs = distinct_runs(each.activities for each in results)
    if copies := sum(len(each.activities) for each in results) - len(runs):
        say(f"Left out as copies of another run: {copies}.")
    for note in _notes(results):
        say(note)
    if not runs:
        subject = f"{files[0]} holds" if len(files) == 1 else "These files hold"
        fail(f"{subject} no run. If you ran none, name the weeks with --missed.")
    first_days = (each.first_day for each in results if each.first_day)
    return LoggedRuns(to_logged_runs(runs), min(first_days, default=None))


def _read(file: Path, options: ReadOptions, name: str) -> list[FileResult]:
    try:
        with expand_home(file).open("rb") as stream:
            # A pipe, such as /dev/stdin, can be read only once.
            data = stream if stream.seekable() else stream.read()
            results = list(read_file(data, name=name, options=options))
    except OSError as error:
        fail(f"Cannot read {file}: {error.strerror}.")
    except LogError as error:
        fail(f"{file} cannot be read as a log of runs: {error}{_advice(error)}.")
    # To go on without a whole table would count its weeks as missed.
    for result in results:
        for place, code, reason in result.left_out:
            if code in _QUESTIONS:
                fail(f"{place} in {file} cannot be read: {reason[:-1]}; {_QUESTIONS[code]}.")
    return results


def _easy_seconds_per_km(plan: Plan) -> float | None:
    easy = (plan.paces or {}).get(Zone.EASY)
    return (easy.min_seconds_per_km + easy.max_seconds_per_km) / 2 if easy else None


def _advice(error: LogError) -> str:
    match error:
        case UnknownUnit():
            return f"; {_QUESTIONS['unknown_unit']}"
        case UnknownDateOrder():
            return f"; {_QUESTIONS['unknown_date_order']}"
        case UnsupportedFormat():
            return (
                ". Give a FIT, GPX or TCX file, an app's CSV export, the ZIP of your Garmin or "
                "Strava account, or your own CSV file with the header date,distance,time"
            )
    return ""


def _notes(results: Sequence[FileResult]) -> list[str]:
    """List what was assumed or left out, so that the runner can correct it."""
    logs = [each.log for each in results if each.log]
    notes = list(dict.fromkeys(note for log in logs if (note := _unit_note(log))))
    notes += _first_few([warning for each in results for warning in each.warnings])
    other_sports = Counter[str]()
    for result in results:
        other_sports.update(result.other_sports)
    if other_sports:
        labels = ", ".join(f"{label} ({count})" for label, count in other_sports.most_common())
        notes.append(
            f"Left out as other sports: {labels}. If one is running, name it with --log-sport."
        )
    bad_rows = [(each.path, row) for each in results if each.log for row in each.log.bad_rows]
    notes += [f"Not counted: {place_of(path, row.place)}: {row.reason}." for path, row in bad_rows]
    if bad_rows:
        notes.append("To count such a run, correct its line, or give the week's total with --ran.")
    notes += _first_few(
        [
            f"Not counted: {place}: {reason[0].lower()}{reason[1:]}"
            for each in results
            for place, code, reason in each.left_out
            if not each.log and code not in ("other_sport", "unknown_sport")
        ]
    )
    outside = [
        place_of(each.path, row.place)
        for each in results
        if each.log
        for row in each.log.bad_rows_outside
    ]
    if outside:
        more = len(outside) - _MAX_SHOWN
        places = ", ".join(outside[:_MAX_SHOWN]) + (f" and {more} more" * (more > 0))
        notes.append(f"Left out as unreadable or impossible, outside the plan's dates: {places}.")
    return notes


def _unit_note(log: Log) -> str | None:
    if not (log.assumed_unit and log.unit_by_pace):
        return None
    assumed, by_pace = _UNIT_NAMES[log.assumed_unit], _UNIT_NAMES[log.unit_by_pace]
    if assumed != by_pace:
        return (
            f"The log names no unit, so it is read in the plan's {assumed}, but your paces "
            f"point to {by_pace}. If it is in {by_pace}, give --log-units {log.unit_by_pace}."
        )
    if log.app:
        return (
            f"The log names no unit. It is read in {assumed}, which fits your paces; "
            "if that is wrong, give --log-units."
        )
    return None


def _first_few(notes: list[str]) -> list[str]:
    more = len(notes) - _MAX_SHOWN
    return notes[:_MAX_SHOWN] + [f"There are {more} more like these."] * (more > 0)


def parse_unit(text: str) -> Unit:
    if unit := distance_unit([text.strip().casefold()]):
        return unit
    raise ValueError(f"{text!r} is not a unit; choose km, mi or m")


def parse_date_order(text: str) -> DateOrder:
    match text.strip().casefold()[:1]:
        case "d":
            return "dmy"
        case "m":
            return "mdy"
    raise ValueError(f"{text!r} is not an order; choose dmy or mdy")
