"""Reads a log for a plan from 28 December 2026 to 21 March 2027, with easy runs at 6:10/km."""

from datetime import date
from pathlib import Path

from paceline_activities.run_log import LogOptions, read_rows
from paceline_activities.tables import read_table

LOGS = Path(__file__).with_name("logs")
RUNNER = {
    "today": date(2027, 2, 1),
    "first_day": date(2026, 12, 28),
    "last_day": date(2027, 3, 21),
    "easy_seconds_per_km": 370,
}


def read(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_rows(read_table(content), LogOptions(**RUNNER | options))


def runs_of(log):
    return [(run.day.isoformat(), round(run.metres), round(run.seconds)) for run in log.runs]


def km_of(log):
    return round(sum(run.metres for run in log.runs) / 1000, 1)
