"""Measures the training that prepares a runner for their race in particular."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from paceline_training.assembly.time_limits import FittedSession
from paceline_training.core.draft import LONG_KINDS, REPEATED_KINDS
from paceline_training.core.paces import Effort
from paceline_training.core.plan import Zone
from paceline_training.sessions.segments import total_metres
from paceline_training.skeleton.build import Role

_LONGEST_RUN_MEASURES = ("race_pace_km", "midweek_run_km")


class SpecificWork(NamedTuple):
    """The measures of a week or of a plan."""

    race_pace_km: float = 0
    """The most at race pace in one run."""
    threshold_km: float = 0
    interval_km: float = 0
    interval_sessions: int = 0
    hill_km: float = 0
    midweek_run_km: float = 0
    """The longest easy run beside the long runs."""
    second_long_run_km: float = 0
    """The sum of the second runs of back-to-back long runs."""

    @classmethod
    def of_week(cls, sessions: Sequence[FittedSession]) -> "SpecificWork":
        return cls.total(map(work_of, sessions))

    @classmethod
    def total(cls, parts: Iterable["SpecificWork"]) -> "SpecificWork":
        columns = zip(cls._fields, zip(cls(), *parts, strict=True), strict=True)
        return cls._make(
            round(max(values) if name in _LONGEST_RUN_MEASURES else sum(values), 1)
            for name, values in columns
        )


def work_of(session: FittedSession) -> SpecificWork:
    hard, kind = session.hard_segments, session.draft.kind
    beside_long_run = session.day.role is not Role.LONG and kind not in REPEATED_KINDS
    km = total_metres(session.segments) / 1000 if beside_long_run else 0

    def hard_km(efforts: Sequence[Effort], zone: Zone | None = None) -> float:
        chosen = [each for each in hard if each.effort in efforts and zone in (None, each.zone)]
        return total_metres(chosen) / 1000

    interval_km = hard_km((Effort.INTERVAL, Effort.GOAL), Zone.INTERVAL)
    return SpecificWork(
        race_pace_km=hard_km((Effort.GOAL,)),
        threshold_km=hard_km((Effort.THRESHOLD,), Zone.THRESHOLD),
        interval_km=interval_km,
        interval_sessions=int(interval_km > 0),
        hill_km=total_metres([each for each in hard if each.cue in ("uphill", "climb")]) / 1000,
        midweek_run_km=0 if kind in LONG_KINDS else km,
        second_long_run_km=km if kind in LONG_KINDS else 0,
    )
