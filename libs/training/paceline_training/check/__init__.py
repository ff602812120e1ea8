"""Checks a plan against the hard rules.

It reads only the wire format and keeps its own copy of every limit, so that a mistake in the code
that builds and repairs plans cannot hide here too.
"""

from collections.abc import Iterator

from paceline_training.check import calendar, growth, intensity, tapering
from paceline_training.check.reading import Runner, Uncheckable, Violation, read
from paceline_training.plan import Schedule

__all__ = ["Runner", "Uncheckable", "Violation", "check_plan", "unchecked"]


def check_plan(plan: Schedule, runner: Runner) -> list[Violation]:
    """Raises `Uncheckable` for a plan without dates or without a race."""
    reading = read(plan, runner)
    rules = (growth, tapering, intensity, calendar)
    return sorted(violation for each in rules for violation in each.violations(reading))


def unchecked(runner: Runner) -> Iterator[tuple[str, str]]:
    """Each missing fact about the runner, with what cannot be checked without it."""
    if runner.weekly_km is None:
        yield "weekly_km", "the first week's volume (rule 1)"
    if runner.weekly_km is None and runner.longest_run_km is None:
        yield "longest_run_km", "the first week's longest run (rule 2)"
    if runner.beginner is None:
        yield "beginner", "a beginner's one quality run a week (rule 8)"
    if runner.new_runner is None and runner.beginner is not False:
        yield "new_runner", "a new runner's first weeks (rule 11)"
    if runner.race_date is None:
        yield "race_date", "the date of the race (rule 12)"
    if runner.weekdays is None:
        yield "weekdays", "the days that the runner has (rule 12)"
    if runner.max_minutes is None:
        yield "max_minutes", "the time that the runner has (rule 12)"
