"""How many weeks a plan has, and which days they cover."""

from datetime import UTC, date, datetime, timedelta
from typing import Literal

from paceline_training.goal import MAX_WEEKS, MIN_WEEKS
from paceline_training.values import Value

_WEEK = timedelta(weeks=1)


class Span(Value):
    """Counting weeks of seven days from `start_date`, the race always falls in week `weeks`."""

    start_date: date
    race_date: date
    weeks: int


class ImpossibleDates(ValueError):
    def __init__(self, field: Literal["targetDate", "startDate"], message: str) -> None:
        super().__init__(message)
        self.field = field


def plan_span(start: date | datetime | None, target: date | datetime, now: datetime) -> Span:
    """Count the weeks exactly as the app does, for it rejects a plan of any other length.

    A start in the past is kept: the app counts from it when it asks for a plan again.
    """
    start = now if start is None else start
    if _instant(target) <= now:
        raise ImpossibleDates("targetDate", "targetDate must be in the future.")
    length = _instant(target) - _instant(start)
    if length < timedelta(0):
        raise ImpossibleDates("startDate", "startDate must be before targetDate.")

    if isinstance(start, datetime) or isinstance(target, datetime):
        shortest, weeks = 7 * MIN_WEEKS, -(-length // _WEEK)
    else:
        shortest, weeks = 7 * MIN_WEEKS - 1, length // _WEEK + 1
    if length < timedelta(days=shortest):
        raise ImpossibleDates(
            "targetDate",
            f"A plan takes at least {MIN_WEEKS} weeks: "
            f"targetDate must be {shortest} days or more after the start.",
        )

    race_date = _day(target)
    # Timestamps can give a count that the calendar misses by a day. The count and the race are
    # fixed, so the start gives way; past the cap it moves by whole weeks and keeps its weekday.
    days_before_race = min(max((race_date - _day(start)).days - 7 * (weeks - 1), 0), 6)
    weeks = min(weeks, MAX_WEEKS)
    start_date = race_date - timedelta(weeks=weeks - 1, days=days_before_race)
    return Span(start_date=start_date, race_date=race_date, weeks=weeks)


def _instant(moment: date | datetime) -> datetime:
    if isinstance(moment, datetime):
        return moment
    return datetime(moment.year, moment.month, moment.day, tzinfo=UTC)


def _day(moment: date | datetime) -> date:
    # The timestamp's own offset is the only hint of the runner's calendar.
    return moment.date() if isinstance(moment, datetime) else moment
