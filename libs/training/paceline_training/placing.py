"""Puts a draft's sessions on the week's days, one on each."""

from collections.abc import Iterable, Sequence

from paceline_training.answer import LONG_KINDS, QUALITY_KINDS, Kind, SessionDraft
from paceline_training.skeleton import Day, Role, SkeletonWeek

_FEWEST_DAYS_FOR_CROSS_TRAINING = 4


def place_sessions(week: SkeletonWeek, drafted: Sequence[SessionDraft]) -> list[SessionDraft]:
    """A session for each of `week.days`. What a day cannot hold becomes an easy run."""
    rest = [_for_new_runner(s) for s in drafted] if week.run_walk_seconds else list(drafted)
    filler = SessionDraft(kind=Kind.RUN_WALK if week.run_walk_seconds else Kind.EASY)
    placed: dict[Day, SessionDraft] = {}
    quality_days = [day for day in week.days if day.role is Role.QUALITY]

    for day in week.days:
        if day.role is Role.LONG:
            placed[day] = _take_long_run(rest, week)
            if placed[day].kind is Kind.LONG_FAST:
                # It counts as quality, in place of the session nearest before it.
                quality_days.remove(min(quality_days, key=lambda q: (day.weekday - q.weekday) % 7))
    quality = [session for session in rest if session.kind in QUALITY_KINDS]
    quality = quality[: len(quality_days)]
    # The biggest session gets the day with most room, and then with most rest around it.
    quality_days.sort(key=lambda day: (day.most_metres, _rest(day, placed)), reverse=True)
    quality.sort(key=lambda session: session.km, reverse=True)
    for day, session in zip(quality_days, quality, strict=False):
        placed[day] = session
        rest.remove(session)

    free_days = [day for day in week.days if day not in placed]
    easy = [*_as_easy_runs(rest, week), *[filler] * len(free_days)][: len(free_days)]
    hard_weekdays = {day.weekday for day in placed}

    def room(day: Day) -> tuple[int, bool, bool]:
        before, after = (day.weekday - 2) % 7 + 1, day.weekday % 7 + 1
        return day.most_metres, before not in hard_weekdays, after not in hard_weekdays

    # The shortest runs go just before the race and next to the hard days.
    easy.sort(key=lambda session: (session.kind is not Kind.RECOVERY, session.km))
    placed.update(zip(sorted(free_days, key=room), easy, strict=True))
    return [placed[day] for day in week.days]


def recast(session: SessionDraft, kind: Kind) -> SessionDraft:
    """The same distance as another kind, without the words that described the old one."""
    return session if session.kind is kind else SessionDraft(kind=kind, km=session.km)


def _rest(day: Day, hard_days: Iterable[Day]) -> int:
    gaps = [(day.weekday - other.weekday) % 7 for other in hard_days]
    return min((min(gap, 7 - gap) for gap in gaps), default=0)


def _for_new_runner(session: SessionDraft) -> SessionDraft:
    return recast(session, Kind.RUN_WALK)


def _take_long_run(sessions: list[SessionDraft], week: SkeletonWeek) -> SessionDraft:
    candidates = [s for s in sessions if s.kind not in QUALITY_KINDS and s.kind is not Kind.CROSS]
    if not candidates:
        return SessionDraft(kind=Kind.RUN_WALK if week.run_walk_seconds else Kind.LONG)
    session = max(candidates, key=lambda s: (s.kind in LONG_KINDS, s.km))
    sessions.remove(session)
    if session.kind in (Kind.HIKE, Kind.RUN_WALK):
        return session
    return (
        session if session.kind is Kind.LONG_FAST and week.quality else recast(session, Kind.LONG)
    )


def _as_easy_runs(sessions: Sequence[SessionDraft], week: SkeletonWeek) -> list[SessionDraft]:
    """Those that were easy as written come first, so that they are the last to be dropped."""
    kept, eased = [], []
    may_cross = len(week.days) >= _FEWEST_DAYS_FOR_CROSS_TRAINING and not week.race_km
    for session in sessions:
        too_much = session.kind in QUALITY_KINDS or session.kind in (Kind.LONG, Kind.LONG_FAST)
        if too_much or (session.kind is Kind.CROSS and not may_cross):
            eased.append(recast(session, Kind.EASY))
        else:
            kept.append(session)
            may_cross = may_cross and session.kind is not Kind.CROSS
    return kept + eased
