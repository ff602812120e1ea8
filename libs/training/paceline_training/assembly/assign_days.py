"""Assigns a draft's sessions to the week's days, one to each."""

from collections.abc import Iterable, Sequence, Set

from paceline_training.core.draft import (
    KIND_OF_PACE,
    LONG_KINDS,
    QUALITY_KINDS,
    Kind,
    Repair,
    SessionDraft,
)
from paceline_training.core.goal import Goal, Level, RaceType
from paceline_training.core.races import race_of
from paceline_training.core.weekdays import days_between
from paceline_training.skeleton.build import Day, Role, SkeletonWeek

_MIN_DAYS_FOR_CROSS_TRAINING = 4
_MAX_KM_BESIDE_CROSS_TRAINING = 12


def assign_days(
    week: SkeletonWeek,
    drafted: Sequence[SessionDraft],
    goal: Goal,
    forbidden: Set[Kind],
    second_long_day: Day | None = None,
) -> list[SessionDraft]:
    """Returns a session for each of `week.days`. One that no day can hold becomes an easy run."""
    unsuitable = _unsuitable_kinds(goal)
    unassigned = [_allowed_session(each, week, goal, forbidden, unsuitable) for each in drafted]
    # A week has each weekday at most once, so the weekday identifies the day.
    days = {day.weekday: day for day in week.days}
    assigned: dict[int, SessionDraft] = {}
    quality_days = [weekday for weekday, day in days.items() if day.role is Role.QUALITY]

    for weekday, day in days.items():
        if day.role is Role.LONG:
            assigned[weekday] = _pop_long_run(unassigned, week, injured=goal.injured)
            if assigned[weekday].kind is Kind.LONG_FAST:
                # A fast long run is a quality session, and replaces the nearest one before it.
                quality_days.remove(min(quality_days, key=lambda q: days_between(q, weekday)))
    long_weekdays = list(assigned)
    second_long_runs = [each for each in unassigned if each.kind in (Kind.LONG, Kind.HIKE)]
    if second_long_day and second_long_runs:
        assigned[second_long_day.weekday] = max(second_long_runs, key=lambda each: each.km)
        unassigned.remove(assigned[second_long_day.weekday])
    quality = [session for session in unassigned if session.kind in QUALITY_KINDS]
    quality = quality[: len(quality_days)]
    # The biggest session gets the day that allows the longest run, and then the most rest.
    quality_days.sort(
        key=lambda q: (days[q].most_metres, _days_from_hard_day(q, assigned)), reverse=True
    )
    quality.sort(key=lambda session: session.km, reverse=True)
    for weekday, session in zip(quality_days, quality, strict=False):
        assigned[weekday] = session
        unassigned.remove(session)

    free_days = [weekday for weekday in days if weekday not in assigned]
    easy = _as_easy_runs(unassigned, week, injured=goal.injured)[: len(free_days)]
    while len(easy) < len(free_days):
        easy.append(_missing(Kind.RUN_WALK if week.run_walk_seconds else Kind.EASY))

    def capacity(weekday: int) -> tuple[int, bool, bool, bool]:
        before, after = (weekday - 2) % 7 + 1, weekday % 7 + 1
        is_clear = _days_from_hard_day(weekday, long_weekdays) != 1
        return days[weekday].most_metres, is_clear, before not in assigned, after not in assigned

    # The shortest runs go just before the race and next to the hard days.
    free_days.sort(key=capacity)
    easy.sort(key=lambda session: (session.kind is not Kind.RECOVERY, session.km))
    assigned.update(zip(free_days, easy, strict=True))
    return [assigned[weekday] for weekday in days]


def change_kind(session: SessionDraft, kind: Kind, repair: Repair) -> SessionDraft:
    """Returns a session of the same distance and another kind, without the old name and text."""
    if session.kind is kind:
        return session
    return SessionDraft(kind=kind, km=session.km, repair=session.repair or repair)


def _missing(kind: Kind) -> SessionDraft:
    return SessionDraft(kind=kind, repair=Repair.MISSING)


def _allowed_session(
    session: SessionDraft,
    week: SkeletonWeek,
    goal: Goal,
    forbidden: Set[Kind],
    unsuitable: Set[Kind],
) -> SessionDraft:
    """Returns the session, with another kind if it is forbidden or of no use for this race."""
    if week.run_walk_seconds:
        return change_kind(session, Kind.RUN_WALK, Repair.UNSUITABLE)
    kinds = {session.kind, *(KIND_OF_PACE[part.pace] for part in session.parts)}
    plain = Kind.LONG if session.kind in LONG_KINDS else Kind.EASY
    if not forbidden.isdisjoint(kinds):
        return change_kind(session, plain, Repair.RESTRICTED)
    if unsuitable.isdisjoint(kinds):
        return session
    if session.kind in QUALITY_KINDS and not goal.injured:
        # It stays a hard session, which the built-in coach's will replace.
        return SessionDraft(kind=Kind.PROGRESSION, km=session.km, repair=Repair.UNSUITABLE)
    return change_kind(session, plain, Repair.UNSUITABLE)


def _unsuitable_kinds(goal: Goal) -> set[Kind]:
    """Walking suits an ultra, and a runner who is new or injured. Race pace needs a fast race."""
    is_ultra = race_of(goal).type is RaceType.ULTRA
    is_fit = not (goal.injured or goal.new_runner or goal.missed_weeks)
    unsuitable = {
        Kind.STRIDES: goal.first_5k,
        Kind.HIKE: not (is_ultra or goal.injured),
        Kind.RUN_WALK: is_fit and goal.level is not Level.BEGINNER and not is_ultra,
        Kind.GOAL: is_ultra or not goal.has_race,
        Kind.LONG_FAST: not goal.has_race,
        Kind.SPEED: is_ultra,
    }
    return {kind for kind, is_unsuitable in unsuitable.items() if is_unsuitable}


def _days_from_hard_day(weekday: int, hard_weekdays: Iterable[int]) -> int:
    gaps = [days_between(other, weekday) for other in hard_weekdays]
    return min((min(gap, 7 - gap) for gap in gaps), default=0)


def _pop_long_run(
    sessions: list[SessionDraft], week: SkeletonWeek, *, injured: bool
) -> SessionDraft:
    """Removes and returns the best session for the long day, or makes one if there is none."""
    candidates = [s for s in sessions if s.kind not in QUALITY_KINDS and s.kind is not Kind.CROSS]
    if not candidates and injured and any(session.kind is Kind.CROSS for session in sessions):
        return _missing(Kind.RUN_WALK)
    if not candidates:
        return _missing(Kind.RUN_WALK if week.run_walk_seconds else Kind.LONG)
    session = max(candidates, key=lambda s: (s.kind in LONG_KINDS, s.km))
    sessions.remove(session)
    if session.kind in (Kind.HIKE, Kind.RUN_WALK) or (injured and session.kind is Kind.RECOVERY):
        return session
    if session.kind is not Kind.LONG_FAST:
        return change_kind(session, Kind.LONG, Repair.MISSING)
    return session if week.quality else change_kind(session, Kind.LONG, Repair.SURPLUS)


def _as_easy_runs(
    sessions: Sequence[SessionDraft], week: SkeletonWeek, *, injured: bool
) -> list[SessionDraft]:
    """Turns the sessions into easy ones. Those drafted as easy come first, to be dropped last."""
    kept, eased = [], []
    may_cross = len(week.days) >= _MIN_DAYS_FOR_CROSS_TRAINING and not week.race_km
    if may_cross and not injured:
        # The other runs take the cross-training's distance, which must not make them all long.
        other_km = (week.training_km - week.long_run_km) / (len(week.days) - 2)
        may_cross = other_km <= _MAX_KM_BESIDE_CROSS_TRAINING
    for session in sessions:
        too_much = session.kind in QUALITY_KINDS or session.kind in (Kind.LONG, Kind.LONG_FAST)
        if too_much:
            eased.append(change_kind(session, Kind.EASY, Repair.SURPLUS))
        elif session.kind is Kind.CROSS and not may_cross:
            eased.append(
                change_kind(session, Kind.RUN_WALK if injured else Kind.EASY, Repair.SURPLUS)
            )
        else:
            kept.append(session)
            may_cross = may_cross and session.kind is not Kind.CROSS
    return kept + eased
