"""Says how much of a draft reached the runner as it was written, and what had to be repaired."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from paceline_training.assembly.specific_work import SpecificWork, work_of
from paceline_training.assembly.time_limits import FittedSession
from paceline_training.core.draft import Repair, SessionDraft
from paceline_training.core.units import to_metres
from paceline_training.sessions.segments import total_metres

_MAX_DISTANCE_CHANGE = 0.15
_MAX_ROUNDING_METRES = 1000
"""A run within this distance or that share of its draft counts as written."""


@dataclass(frozen=True)
class DraftReport:
    sessions: int
    """The training sessions of the plan."""
    as_written: int
    """Those whose type, hard part and distance are the draft's. Their text need not be."""
    repairs: dict[Repair, int]
    """Each other session counts once, as does each one that was dropped or got other text."""
    work: SpecificWork
    work_as_written: SpecificWork
    """That of the sessions in `as_written`, which owes nothing to the built-in coach."""
    weeks: tuple["DraftReport", ...] = ()
    """A plan's report has one for each week, because several models may have drafted them."""


def report_on(
    drafted: Sequence[Sequence[SessionDraft]], weeks: Sequence[Sequence[FittedSession]]
) -> DraftReport:
    """Compares each week's drafted sessions with its final ones."""
    reports = tuple(_week_report(*week) for week in zip(drafted, weeks, strict=True))
    repairs = sum((Counter(each.repairs) for each in reports), Counter[Repair]())
    return DraftReport(
        sessions=sum(each.sessions for each in reports),
        as_written=sum(each.as_written for each in reports),
        repairs={repair: repairs[repair] for repair in Repair if repairs[repair]},
        work=SpecificWork.total(each.work for each in reports),
        work_as_written=SpecificWork.total(each.work_as_written for each in reports),
        weeks=reports,
    )


def _week_report(drafted: Sequence[SessionDraft], sessions: Sequence[FittedSession]) -> DraftReport:
    found = [(work_of(each), _repair_of(each)) for each in sessions]
    as_written = [work for work, repair in found if repair in (None, Repair.TEXT)]
    repairs = Counter(repair for _, repair in found if repair)
    repairs[Repair.SURPLUS] += max(len(drafted) - len(sessions), 0)
    return DraftReport(
        sessions=len(sessions),
        as_written=len(as_written),
        repairs=+repairs,
        work=SpecificWork.total(work for work, _ in found),
        work_as_written=SpecificWork.total(as_written),
    )


def _repair_of(session: FittedSession) -> Repair | None:
    draft, metres = session.draft, total_metres(session.segments)
    if draft.repair:
        return draft.repair
    if not session.hard_part_is_as_drafted:
        return Repair.TOO_MUCH
    tolerance = max(_MAX_DISTANCE_CHANGE * metres, _MAX_ROUNDING_METRES)
    if metres and (not draft.km or abs(metres - to_metres(draft.km)) > tolerance):
        return Repair.DISTANCE
    has_own_text = draft.description and session.usable_text == (draft.name, draft.description)
    return None if has_own_text else Repair.TEXT
