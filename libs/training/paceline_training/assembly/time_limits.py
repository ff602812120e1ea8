"""Builds each session's segments within the limits on a day's time and on hard running."""

from collections.abc import Sequence
from typing import NamedTuple

from paceline_training.assembly.assign_days import change_kind
from paceline_training.core.draft import REPEATED_KINDS, Kind, Repair, SessionDraft
from paceline_training.core.units import to_metres
from paceline_training.sessions.intensity_limits import max_hard_metres_of_week
from paceline_training.sessions.quality import quality_segments
from paceline_training.sessions.segments import (
    Segment,
    SegmentBuilder,
    hard_only,
    total_metres,
    total_seconds,
)
from paceline_training.skeleton.build import Day, Role, SkeletonWeek

_MIN_METRES_WITH_STRIDES = 2000
_ROUNDING_SHARE = 0.1


class FittedSession(NamedTuple):
    """A session with its day and its final segments."""

    day: Day
    draft: SessionDraft
    segments: list[Segment]
    climb_metres: float = 0
    usable_text: tuple[str, str] = ("", "")
    """The draft's name and description, once they are checked. Each is "" if it could be wrong."""

    @property
    def hard_segments(self) -> list[Segment]:
        return hard_only(self.segments) if self.draft.kind in REPEATED_KINDS else []

    @property
    def hard_part_is_as_drafted(self) -> bool:
        """Tells whether the repeats have the drafted number and, but for rounding, size."""
        draft, hard = self.draft, self.hard_segments
        if not hard:
            return True
        drafted = [(part.repeats, part.work.metres, part.work.seconds) for part in draft.parts]
        drafted = drafted or [(draft.repeats or 1, draft.metres or 0, draft.seconds or 0)]
        return len(drafted) == len(hard) and all(
            segment.repeats == repeats
            and (
                abs(segment.metres - metres) <= _ROUNDING_SHARE * metres
                if metres
                else segment.seconds == seconds
            )
            for segment, (repeats, metres, seconds) in zip(hard, drafted, strict=True)
        )


def fit_sessions(
    week: SkeletonWeek,
    drafts: Sequence[SessionDraft],
    sizes: Sequence[int],
    builder: SegmentBuilder,
    *,
    injured: bool = False,
) -> list[FittedSession]:
    """Returns the final sessions. An injured runner gets no more hard running than drafted."""
    total = sum(sizes)
    max_hard_metres = max_hard_metres_of_week(total, builder.paces)
    # Race week gets only the minutes of hard running that are allowed in any week.
    week_metres = 0 if week.race_km else total

    def fit(index: int, max_hard_metres: int) -> FittedSession:
        day, draft, metres = week.days[index], drafts[index], sizes[index]
        if draft.kind in REPEATED_KINDS:
            session = _fit_quality(day, draft, metres, week_metres, max_hard_metres, builder)
            harder = injured and _is_harder_than_drafted(session)
            return _plain_run(day, draft, metres, builder) if harder else session
        if injured and draft.kind is Kind.CROSS and metres:
            # The week needs this distance, so the cross-training becomes the gentlest kind of run.
            draft = change_kind(draft, Kind.RUN_WALK, Repair.DISTANCE)
        return _fit_easy(day, draft, metres, week.run_walk_seconds, builder)

    sessions = [fit(index, max_hard_metres) for index in range(len(sizes))]
    hard_metres = [total_metres(session.hard_segments) for session in sessions]
    if sum(hard_metres) > max_hard_metres:
        for index, metres in enumerate(hard_metres):
            if metres:
                sessions[index] = fit(index, metres * max_hard_metres // sum(hard_metres))
    return sessions


def _fit_quality(
    day: Day,
    draft: SessionDraft,
    metres: int,
    week_metres: int,
    max_hard_metres: int,
    builder: SegmentBuilder,
) -> FittedSession:
    while segments := quality_segments(
        builder, draft, metres, week_metres=week_metres, max_hard_metres=max_hard_metres
    ):
        session = FittedSession(day, draft, segments)
        if total_seconds(segments) <= day.most_seconds:
            return session
        # Short repeats with their recoveries are slower than easy running.
        max_hard_metres = total_metres(session.hard_segments) * 2 // 3
    return _plain_run(day, draft, metres, builder)


def _is_harder_than_drafted(session: FittedSession) -> bool:
    """Tells whether repeats or length were added, as they are to reach a useful minimum."""
    draft, repeats, hard = session.draft, session.draft.repeats or 1, session.hard_segments
    if draft.metres:
        return total_metres(hard) > repeats * draft.metres
    return draft.seconds is not None and total_seconds(hard) > repeats * draft.seconds


def _fit_easy(
    day: Day, draft: SessionDraft, metres: int, bout: int | None, builder: SegmentBuilder
) -> FittedSession:
    if draft.kind is Kind.CROSS and not metres:
        [segment] = builder.easy(draft, to_metres(draft.km), bout)
        seconds = min(segment.seconds, day.most_seconds)
        return FittedSession(day, draft, [segment._replace(seconds=seconds)])
    too_short = draft.kind is Kind.STRIDES and metres < _MIN_METRES_WITH_STRIDES
    if draft.kind is not Kind.CROSS and not too_short:
        segments = builder.easy(draft, metres, bout)
        if total_seconds(segments) <= day.most_seconds:
            return FittedSession(day, draft, segments)
    return _plain_run(day, draft, metres, builder)


def _plain_run(
    day: Day, draft: SessionDraft, metres: int, builder: SegmentBuilder
) -> FittedSession:
    """Returns a plain run. It always fits, since a day's limit assumes the easy pace."""
    repair = Repair.TOO_MUCH if draft.kind in REPEATED_KINDS else Repair.DISTANCE
    draft = change_kind(draft, Kind.LONG if day.role is Role.LONG else Kind.EASY, repair)
    return FittedSession(day, draft, builder.easy(draft, metres, None))
