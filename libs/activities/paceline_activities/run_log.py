"""Reads a log of runs: an app's CSV export, or a table that a person keeps in CSV or JSON."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, tzinfo
from typing import NamedTuple

from paceline_activities import cells, date_cells, row_values, sports, units
from paceline_activities.activities import (
    POSSIBLE_YEARS,
    Activity,
    ImplausibleRun,
    usable_elevation_gain,
    usable_heart_rate,
)
from paceline_activities.duplicates import keep_apart
from paceline_activities.layouts import POLAR, STRAVA, Layout
from paceline_activities.runs import (
    BadRow,
    DateOrder,
    Log,
    LogError,
    OtherSportRow,
    Unit,
    UnknownDateOrder,
    UnknownUnit,
)
from paceline_activities.tables import Row, Table

# Older runs say less about the runner's pace today.
_RECENT_RUNS = 30


@dataclass(frozen=True, kw_only=True)
class LogOptions:
    """What is known about the runner, and what they have said about the file."""

    today: date
    """A date with no year is the last such day up to this one."""
    first_day: date = date.min
    last_day: date = date.max
    """The period that matters, such as a plan's. No row outside it stops the reading."""
    zone: tzinfo = UTC
    """The runner's time zone, for apps that write their times in UTC."""
    usual_unit: Unit = "km"
    easy_seconds_per_km: float | None = None
    unit: Unit | None = None
    """The unit of the distances for which the file shows none."""
    date_order: DateOrder | None = None
    running_labels: Collection[str] = ()
    """Labels of sports to count as running, besides the known ones."""
    stop_at_bad_row: bool = True
    """Whether a bad row inside the period raises `LogError` in a log kept by hand, which its owner
    can correct. Any other bad row is reported and left out."""


class _DatedRow(NamedTuple):
    row: Row
    days: list[date]
    """It is empty if the date cannot be read, and has two days if the date is ambiguous."""
    start: datetime | None
    """It is None unless the row has one day and a time of day."""
    outside: bool


def read_rows(table: Table, options: LogOptions) -> Log:
    """Reads a log. Raises `LogError` if it is unreadable or only the runner knows its meaning."""
    layout = table.layout
    dated = _with_dates(table, options)
    entries, others = _runs_and_other_sports(dated, layout, options)
    rows = [each.row for each in entries]
    unit = layout.distance_unit or row_values.unit_shown_by_metres(rows, layout) or options.unit
    assumed = by_pace = None
    if not unit:
        assumed, by_pace = _assumed_unit(entries, layout, options)
    runs, bad_rows, bad_rows_outside = [], [], []
    for entry in entries:
        if len(entry.days) > 1 and not entry.outside:
            raise UnknownDateOrder(entry.row.place)
        try:
            if run := _to_run(entry, table, unit or assumed or options.usual_unit, options.zone):
                runs.append((entry.row, run))
        except ValueError as error:
            bad = BadRow(entry.row.place, str(error), isinstance(error, ImplausibleRun))
            if entry.outside:
                bad_rows_outside.append(bad)
            elif layout.app or not options.stop_at_bad_row:
                bad_rows.append(bad)
            else:
                raise LogError(f"{bad.place}: {bad.reason}") from None
    return Log(
        activities=keep_apart(run for _, run in runs),
        other_sport_rows=[OtherSportRow(row.place, _label(row, layout)) for row in others],
        listed_files=_listed_files(runs, others) if layout.app == STRAVA else {},
        bad_rows=bad_rows,
        bad_rows_outside=bad_rows_outside,
        app=layout.app,
        assumed_unit=assumed,
        unit_by_pace=by_pace,
        first_day=min((each.days[0] for each in dated if len(each.days) == 1), default=None),
    )


def _runs_and_other_sports(
    entries: Sequence[_DatedRow], layout: Layout, options: LogOptions
) -> tuple[list[_DatedRow], list[Row]]:
    named = {sports.normalize_label(label) for label in options.running_labels}
    is_run = sports.is_running if layout.app else sports.may_be_running
    runs, others = [], []
    for entry in entries:
        row = entry.row
        # This skips a rest day in a log kept by hand, or a line of text in an export.
        if not (row_values.has_distance(row, layout) or (layout.app and row.cell(layout.date))):
            continue
        label = _label(row, layout)
        if is_run(label) or sports.normalize_label(label) in named:
            runs.append(entry)
        elif "\N{REPLACEMENT CHARACTER}" in label:
            problem = "its sport cannot be read; save the file as UTF-8"
            runs.append(entry._replace(row=row._replace(problem=problem)))
        else:
            others.append(row)
    return runs, others


def _label(row: Row, layout: Layout) -> str:
    return row.cell(layout.sport) or sports.UNNAMED


def _listed_files(
    runs: Sequence[tuple[Row, Activity]], others: Sequence[Row]
) -> dict[str, Activity | None]:
    rows = [*((row, None) for row in others), *runs]
    return {cell: run for row, run in rows for cell in row.cells if cell.startswith("activities/")}


def _is_polar_sample(row: Row, layout: Layout) -> bool:
    """Tells whether a row is part of the table of samples that follows a Polar session."""
    is_header = not any(cell[:1].isdigit() for cell in row.cells)
    return is_header or not any(map(str.isalpha, row.cell(layout.sport)))


def _with_dates(table: Table, options: LogOptions) -> list[_DatedRow]:
    layout, first, last = table.layout, options.first_day, options.last_day
    rows = [row for row in table.rows if layout.app != POLAR or not _is_polar_sample(row, layout)]
    shown_order = date_cells.date_order(row.cell(layout.date) for row in rows)
    order = options.date_order or shown_order or layout.usual_date_order
    entries = []
    for row in rows:
        cell = row.cell(layout.date)
        days = date_cells.possible_days(cell, order, options.today, by_app=bool(layout.app))
        days = [day for day in days if day.year in POSSIBLE_YEARS]
        starts = []
        if clock := _start_time(row, layout):
            moments = (datetime.combine(day, clock) for day in days)
            starts = [date_cells.in_runners_zone(each, options.zone) for each in moments]
            days = [start.date() for start in starts]
        if days:
            outside = not any(first <= day <= last for day in days)
        else:
            outside = date_cells.is_surely_outside(cell, first, last)
        entries.append(_DatedRow(row, days, starts[0] if len(starts) == 1 else None, outside))
    return entries


def _start_time(row: Row, layout: Layout) -> time | None:
    texts = row.cell(layout.date), row.cell(layout.start_time)
    for clock in filter(None, map(date_cells.time_of_day, texts)):
        local = clock.replace(tzinfo=None)
        # Spreadsheets and scripts write a day as its midnight.
        if local == time.min and not layout.app:
            continue
        if layout.dates_are_local:
            return local
        return clock.replace(tzinfo=UTC) if layout.dates_in_utc and not clock.tzinfo else clock
    return None


def _assumed_unit(
    entries: Sequence[_DatedRow], layout: Layout, options: LogOptions
) -> tuple[Unit | None, Unit | None]:
    """Returns the unit to assume for unitless distances, and the unit that their paces suggest."""
    unitless = [each for each in entries if row_values.unitless_distance(each.row, layout)]
    inside = [each for each in unitless if each.days and not each.outside]
    numbers = [row_values.unitless_distance(each.row, layout) or 0 for each in inside or unitless]
    if units.looks_like_metres(numbers):
        return "m", None
    if not inside:
        return None, None
    if layout.pace_unit:
        return layout.pace_unit, None
    found: set[Unit | None] = set()
    if easy := options.easy_seconds_per_km:
        recent = sorted(unitless, key=lambda each: each.days, reverse=True)[:_RECENT_RUNS]
        for group in (recent, inside):
            paces = [pace for each in group if (pace := row_values.unitless_pace(each.row, layout))]
            found.add(units.unit_by_pace(paces, easy, options.usual_unit))
    # If the period's runs suggest one unit and the recent runs the other, neither is used.
    found.discard(None)
    by_pace = found.pop() if len(found) == 1 else None
    if not layout.app:
        return options.usual_unit, by_pace
    if not by_pace:
        raise UnknownUnit
    return by_pace, by_pace


def _to_run(entry: _DatedRow, table: Table, unit: Unit, zone: tzinfo) -> Activity | None:
    """Returns the row's run, or None for a rest day. Raises `ValueError` for a bad row."""
    row, layout = entry.row, table.layout
    if row.problem:
        raise ValueError(row.problem)
    metres = row_values.metres(row, layout, unit)
    if not metres and not layout.app:
        return None
    if not entry.days:
        raise ValueError("the date cannot be read; write it like 2027-01-25")
    if len(entry.days) > 1:
        raise ValueError("the day or the month could come first")
    gain = cells.parse_number(row.cell(layout.elevation_gain))
    return Activity(
        start=entry.start or datetime.combine(entry.days[0], time(12), zone),
        has_start_time=entry.start is not None,
        metres=metres,
        seconds=row_values.checked_seconds(row, layout, metres),
        source=table.source,
        average_heart_rate=usable_heart_rate(cells.parse_number(row.cell(layout.heart_rate))),
        elevation_gain_metres=usable_elevation_gain(gain),
        is_race=sports.normalize_label(row.cell(layout.sport)) == "race",
    )
