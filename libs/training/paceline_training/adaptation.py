"""Assembles the adapted rest of a plan, with a plain verdict on the goal."""

from collections.abc import Sequence

from paceline_training.answer import WeekDraft
from paceline_training.assemble import assemble_schedule
from paceline_training.catalog import Catalog, catalog_for
from paceline_training.cautions import longest_run_km
from paceline_training.goal import Goal, Restart
from paceline_training.plan import Adaptation, AdaptedPlan, Confidence, Schedule
from paceline_training.prospects import Prospect, is_unprepared
from paceline_training.skeleton import Skeleton


def assemble_adaptation(goal: Goal, skeleton: Skeleton, drafts: Sequence[WeekDraft]) -> AdaptedPlan:
    """Like `assemble_plan`, for a goal from `restarted`."""
    if goal.restart is None:
        raise ValueError("The goal is that of a new plan, not of an adaptation.")
    schedule, prospect = assemble_schedule(goal, skeleton, drafts)
    catalog = catalog_for(goal.language, goal.units)
    verdict, confidence = _verdict(goal, goal.restart, schedule, prospect)
    # The warning on the goal has the figures, and older apps show no warnings.
    reasons = [
        warning.message
        for warning in schedule.warnings
        if warning.code.startswith("goal_") or warning.code == "preparation_long_run"
    ]
    sentences = [_so_far(goal.restart, catalog), catalog.text(f"verdict.{verdict}"), *reasons[:1]]
    adaptation = Adaptation(
        assessment=" ".join(sentences),
        adjustments=_adjustments(goal, schedule, catalog),
        goal_achievable=confidence is not Confidence.LOW,
        confidence_level=confidence,
    )
    return AdaptedPlan(adaptation=adaptation, **dict(schedule))


def _verdict(
    goal: Goal, restart: Restart, schedule: Schedule, prospect: Prospect
) -> tuple[str, Confidence]:
    if is_unprepared(goal, longest_run_km(goal, schedule.weeks)):
        return "distance_out_of_reach", Confidence.LOW
    if prospect in (Prospect.UNREALISTIC, Prospect.UNSUPPORTED):
        return "time_out_of_reach", Confidence.LOW
    doubts = ("goal_", "preparation_", "injury")
    warned = any(warning.code.startswith(doubts) for warning in schedule.warnings)
    unproven = goal.target_time_seconds and schedule.predicted_time_seconds is None
    if restart.on_track and not warned and not unproven:
        return "within_reach", Confidence.HIGH
    return "possible", Confidence.MEDIUM


def _so_far(restart: Restart, catalog: Catalog) -> str:
    if restart.missed_weeks:
        return catalog.text("so_far.missed", weeks=restart.missed_weeks)
    if restart.completion is None:
        return catalog.text("so_far.nothing")
    return catalog.text("so_far.completion", percent=round(100 * restart.completion))


def _adjustments(goal: Goal, schedule: Schedule, catalog: Catalog) -> str:
    runs = [
        [workout.target_distance or 0 for workout in week.workouts if not workout.is_race]
        for week in schedule.weeks
    ]
    if all(week.phase == "taper" for week in schedule.weeks):
        return catalog.text("adjustments.taper")
    return catalog.text(
        "adjustments.on_track" if goal.on_track else "adjustments.restart",
        first=catalog.distance(sum(runs[0])),
        peak=catalog.distance(max(map(sum, runs))),
        longest=catalog.distance(max(max(week, default=0) for week in runs)),
    )
