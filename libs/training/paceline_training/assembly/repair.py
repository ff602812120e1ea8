"""Turns drafts into the final sessions of each week, which obey the hard rules."""

from collections.abc import Iterator, Sequence
from functools import partial

from paceline_training.assembly.assign_days import assign_days
from paceline_training.assembly.climbs import with_climb
from paceline_training.assembly.distances import choose_distances, similar_distances
from paceline_training.assembly.floor import (
    Sessions,
    raise_plan,
    raise_week,
    with_missing_quality,
    without_repetition,
)
from paceline_training.assembly.progression_guard import ProgressionGuard
from paceline_training.assembly.report import DraftReport, report_on
from paceline_training.assembly.specific_work import SpecificWork
from paceline_training.assembly.text_filter import usable_draft_text, without_overused_text
from paceline_training.assembly.time_limits import FittedSession, fit_sessions
from paceline_training.assembly.workouts import session_type
from paceline_training.core.draft import SessionDraft, WeekDraft
from paceline_training.core.goal import Goal
from paceline_training.core.plan import Phase
from paceline_training.drafting.brief import brief_for
from paceline_training.drafting.builtin_coach import quality_planner, write_weeks
from paceline_training.sessions.long_runs import second_long_runs
from paceline_training.sessions.restrictions import forbidden_kinds
from paceline_training.sessions.segments import SegmentBuilder, total_metres
from paceline_training.skeleton.build import Skeleton, SkeletonWeek


def repair_drafts(
    goal: Goal, skeleton: Skeleton, drafts: Sequence[WeekDraft], builders: Sequence[SegmentBuilder]
) -> tuple[list[list[FittedSession]], DraftReport]:
    """Returns each week's final sessions, one for each of its days, and what was changed."""
    by_number = {draft.number: draft.sessions for draft in reversed(drafts)}
    if missing := [week.number for week in skeleton.weeks if week.number not in by_number]:
        raise ValueError(f"No draft for weeks {missing}.")
    drafted = [by_number[week.number] for week in skeleton.weeks]
    assigned = _assign_weeks(goal, skeleton, drafted, builders)
    if not goal.injured:
        assigned = _raise_to_builtin_coach(goal, skeleton, assigned, builders)
    fitted = without_overused_text(_fit_weeks(goal, skeleton, assigned, builders), goal.language)
    weeks = [
        _with_climbs_and_texts(goal, *week)
        for week in zip(skeleton.weeks, fitted, builders, strict=True)
    ]
    return weeks, report_on(drafted, weeks)


def current_week_sessions(
    goal: Goal, skeleton: Skeleton, week: SkeletonWeek, builder: SegmentBuilder
) -> list[FittedSession]:
    """Returns the rest of the current week. The built-in coach drafts it, with no model call."""
    [draft] = write_weeks(brief_for(goal, skeleton, [week.number]))
    forbidden = forbidden_kinds(goal.restrictions_in_force, builder)
    sessions = assign_days(week, draft.sessions, goal, forbidden)
    # The taper's limits apply day by day, so its distances must stay on their days.
    may_move = week.phase is not Phase.TAPER
    sizes = choose_distances(week, sessions, lambda _: may_move, goal.units.step_metres)
    fitted = fit_sessions(week, sessions, sizes, builder, injured=goal.injured)
    return _with_climbs_and_texts(goal, week, fitted, builder)


def _with_climbs_and_texts(
    goal: Goal, week: SkeletonWeek, sessions: Sequence[FittedSession], builder: SegmentBuilder
) -> list[FittedSession]:
    # A climb can change a run's time, which its text must not contradict.
    final = (with_climb(goal, week, session, builder.paces) for session in sessions)
    return [each._replace(usable_text=usable_draft_text(each, goal.units)) for each in final]


def _assign_weeks(
    goal: Goal,
    skeleton: Skeleton,
    drafted: Sequence[Sequence[SessionDraft]],
    builders: Sequence[SegmentBuilder],
) -> list[Sessions]:
    second_days = {number: day for number, (day, _) in second_long_runs(goal, skeleton).items()}
    return [
        assign_days(
            week,
            sessions,
            goal,
            forbidden_kinds(goal.restrictions_in_force, builder),
            second_days.get(week.number),
        )
        for week, sessions, builder in zip(skeleton.weeks, drafted, builders, strict=True)
    ]


def _raise_to_builtin_coach(
    goal: Goal, skeleton: Skeleton, assigned: Sequence[Sessions], builders: Sequence[SegmentBuilder]
) -> list[Sessions]:
    brief = brief_for(goal, skeleton, [week.number for week in skeleton.weeks])
    drafted = [draft.sessions for draft in write_weeks(brief)]
    builtin, planner = _assign_weeks(goal, skeleton, drafted, builders), quality_planner(brief)

    def measure(index: int, sessions: Sessions) -> SpecificWork:
        week = skeleton.weeks[index]
        sizes = choose_distances(week, sessions, lambda _: True, goal.units.step_metres)
        return SpecificWork.of_week(fit_sessions(week, sessions, sizes, builders[index]))

    completed = list(map(with_missing_quality, assigned, builtin))
    if completed != assigned:
        assigned = _assign_weeks(goal, skeleton, completed, builders)
    raised = [
        raise_week(*weeks, planner) for weeks in zip(assigned, builtin, brief.outline, strict=True)
    ]
    return raise_plan(without_repetition(raised, builtin), builtin, brief.race.type, measure)


def _fit_weeks(
    goal: Goal, skeleton: Skeleton, assigned: Sequence[Sessions], builders: Sequence[SegmentBuilder]
) -> Iterator[list[FittedSession]]:
    guard, step = ProgressionGuard(goal, skeleton), goal.units.step_metres
    previous_signature: list[tuple[str, int]] = []
    for index, (week, drafts_by_day) in enumerate(zip(skeleton.weeks, assigned, strict=True)):
        allows = partial(guard.allows, index)
        fit = partial(
            fit_sessions, week, drafts_by_day, builder=builders[index], injured=goal.injured
        )
        sizes = choose_distances(week, drafts_by_day, allows, step)
        sessions = fit(sizes)
        if _week_signature(sessions) == previous_signature and not week.race_km:
            for other in filter(allows, similar_distances(week, drafts_by_day, sizes, step)):
                # Changing the week's size for variety could give less to a runner who ran more.
                if goal.restart and (sum(other), max(other)) != (sum(sizes), max(sizes)):
                    continue
                if _week_signature(changed := fit(other)) != previous_signature:
                    sizes, sessions = other, changed
                    break
        guard.record(index, sizes)
        previous_signature = _week_signature(sessions)
        yield sessions


def _week_signature(sessions: Sequence[FittedSession]) -> list[tuple[str, int]]:
    """Returns the types and distances by which two weeks count as the same."""
    return sorted((session_type(s), total_metres(s.segments)) for s in sessions)
