"""Turns a skeleton and its drafts into a complete plan."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from paceline_training.assembly.feasibility import Feasibility, assess_feasibility, longest_run_km
from paceline_training.assembly.other_event_warnings import other_event_warnings
from paceline_training.assembly.other_events import interruption_notes, no_runs, with_tune_ups
from paceline_training.assembly.race_day import check_race, race_workout, with_placeholders
from paceline_training.assembly.race_pace import paces_for_week
from paceline_training.assembly.repair import current_week_sessions, repair_drafts
from paceline_training.assembly.report import DraftReport
from paceline_training.assembly.titles import plan_goal, plan_name, race_name
from paceline_training.assembly.warnings import warnings_for
from paceline_training.assembly.workouts import WorkoutWriter
from paceline_training.core.draft import WeekDraft
from paceline_training.core.goal import Goal
from paceline_training.core.paces import Paces, believable_target, paces_of
from paceline_training.core.plan import CurrentWeek, Phase, Plan, Schedule, Week, Workout, total_km
from paceline_training.core.prediction import is_predictable, predicted_range
from paceline_training.core.races import race_of
from paceline_training.i18n.translator import Translator, translator_for
from paceline_training.sessions.segments import SegmentBuilder
from paceline_training.skeleton.build import Skeleton, SkeletonWeek
from paceline_training.skeleton.week_calendar import NONSTOP_SECONDS


def assemble_plan(goal: Goal, skeleton: Skeleton, drafts: Sequence[WeekDraft]) -> Plan:
    """Returns the plan. It needs a draft for every week, in any order, and repairs any draft."""
    return assemble_plan_with_report(goal, skeleton, drafts)[0]


def assemble_plan_with_report(
    goal: Goal, skeleton: Skeleton, drafts: Sequence[WeekDraft]
) -> tuple[Plan, DraftReport]:
    schedule, _, report = assemble_schedule(goal, skeleton, drafts)
    translator = translator_for(goal.language, goal.units)
    race = race_name(goal.race_type, goal.stated_km, translator)
    target = believable_target(race_of(goal), goal.target_time_seconds)
    plan = Plan(
        name=plan_name(race, goal.weeks_to_go, translator),
        goal=plan_goal(race, target, translator),
        **dict(schedule),
    )
    return plan, report


def assemble_schedule(
    goal: Goal, skeleton: Skeleton, drafts: Sequence[WeekDraft]
) -> tuple[Schedule, Feasibility, DraftReport]:
    """Returns what a plan and an adaptation have in common, and the verdict on the target time."""
    translator, paces = translator_for(goal.language, goal.units), paces_of(goal)
    feasibility = assess_feasibility(goal, paces, skeleton)
    builders = [
        _segment_builder(week, goal, skeleton, paces, feasibility) for week in skeleton.weeks
    ]
    writer = WorkoutWriter(goal, translator)
    repaired, report = repair_drafts(goal, skeleton, drafts, builders)
    workouts = [
        writer.write_week(week, sessions, builder.paces)
        for week, sessions, builder in zip(skeleton.weeks, repaired, builders, strict=True)
    ]
    if goal.has_race and goal.pads_race_week:
        workouts[-1] = with_placeholders(goal, workouts[-1], translator)
    workouts = [
        with_tune_ups(goal, skeleton, week, runs, translator)
        for week, runs in zip(skeleton.weeks, workouts, strict=True)
    ]
    if goal.has_race:
        race = race_workout(goal, paces, feasibility, longest_run_km(goal, skeleton), translator)
        workouts[-1].insert(0, race)
    weeks = [
        Week(
            **_week_fields(
                goal, week, week_workouts or [no_runs(goal, week, translator)], translator
            )
        )
        for week, week_workouts in zip(skeleton.weeks, workouts, strict=True)
    ]
    if goal.has_race:
        check_race(weeks, race_of(goal))
    predictable = goal.has_race and paces.known and is_predictable(race_of(goal))
    predicted = paces.predicted_seconds if predictable else None
    schedule = Schedule(
        weeks=tuple(weeks),
        paces=paces.ranges() if paces.known else None,
        predicted_time_seconds=predicted,
        predicted_range_seconds=predicted_range(goal, predicted) if predicted else None,
        restrictions=goal.restrictions_in_force or None,
        warnings=(
            *warnings_for(goal, skeleton, drafts, weeks, paces, feasibility, translator),
            *other_event_warnings(goal, skeleton, translator),
        ),
        units=goal.units,
        language=goal.language,
        id=_plan_id(goal),
        end_date=None if goal.has_race else goal.race_date,
    )
    return schedule, feasibility, report


def assemble_current_week(
    goal: Goal, skeleton: Skeleton, feasibility: Feasibility
) -> CurrentWeek | None:
    """Returns the rest of the current week. The built-in coach drafts it, with no model call."""
    if (week := skeleton.current_week) is None:
        return None
    translator = translator_for(goal.language, goal.units)
    builder = _segment_builder(week, goal, skeleton, paces_of(goal), feasibility)
    sessions = current_week_sessions(goal, skeleton, week, builder)
    writer = WorkoutWriter(goal, translator)
    workouts = writer.write_week(week, sessions, builder.paces)
    workouts = with_tune_ups(goal, skeleton, week, workouts, translator)
    return CurrentWeek(**_week_fields(goal, week, workouts, translator))


def _segment_builder(
    week: SkeletonWeek,
    goal: Goal,
    skeleton: Skeleton,
    current_paces: Paces,
    feasibility: Feasibility,
) -> SegmentBuilder:
    paces = paces_for_week(week, goal, skeleton, current_paces, feasibility)
    return SegmentBuilder(race_of(goal).type, paces, goal.first_5k, goal.units)


def _plan_id(goal: Goal) -> str:
    """Returns an id made of the fields that a request to adapt the plan always repeats.

    Such a request does not carry the id itself.
    """
    stable_fields = f"{goal.race_type} {goal.race_date} {goal.weeks} {goal.level}"
    return sha256(stable_fields.encode()).hexdigest()[:16]


def _week_fields(
    goal: Goal, week: SkeletonWeek, workouts: list[Workout], translator: Translator
) -> dict[str, Any]:
    return {
        "week_number": week.number,
        "phase": week.phase,
        "workouts": tuple(workouts),
        "weekly_volume": total_km(workouts),
        "notes": " ".join(translator.text(f"week.{key}") for key in _week_note_keys(goal, week)),
        "lighter": week.lighter or None,
    }


def _week_note_keys(goal: Goal, week: SkeletonWeek) -> list[str]:
    usual, interrupted = _usual_note_key(goal, week), interruption_notes(goal, week)
    return [usual, *interrupted] if usual in ("race", "overdone") else interrupted or [usual]


def _usual_note_key(goal: Goal, week: SkeletonWeek) -> str:
    if week.race_km:
        return "race"
    if restart := goal.restart:
        under_way = week.number < restart.first_week
        if restart.overdone and week.number == restart.first_week - bool(restart.under_way):
            return "overdone"
        comeback = week.number in goal.comeback_weeks and week.phase is not Phase.TAPER
        if comeback or (under_way and restart.is_behind):
            return "comeback"
    if week.lighter:
        return "lighter"
    if goal.first_5k and week.run_walk_seconds in (None, NONSTOP_SECONDS):
        return "nonstop"
    return "run_walk" if week.run_walk_seconds else week.phase
