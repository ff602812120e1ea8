"""Assembles the adapted rest of a plan, with a plain verdict on the goal."""

from collections.abc import Sequence

from paceline_training.answer import WeekDraft
from paceline_training.assemble import assemble_schedule
from paceline_training.catalog import Catalog, catalog_for
from paceline_training.cautions import longest_run_km
from paceline_training.goal import Goal, Restart
from paceline_training.plan import Adaptation, AdaptedPlan, Confidence, Schedule
from paceline_training.prospects import Prospect, is_unprepared
from paceline_training.restart import ON_TRACK_FROM
from paceline_training.skeleton import Skeleton


def assemble_adaptation(goal: Goal, skeleton: Skeleton, drafts: Sequence[WeekDraft]) -> AdaptedPlan:
    """Like `assemble_plan`, for a goal from `restarted`."""
    if goal.restart is None:
        raise ValueError("The goal is that of a new plan, not of an adaptation.")
    schedule, prospect = assemble_schedule(goal, skeleton, drafts)
    catalog = catalog_for(goal.language, goal.units)
    verdict, confidence = _verdict(goal, goal.restart, schedule, prospect)
    # Older apps show no warnings, so those on the goal and on an injury are said here too.
    reasons = [
        warning.message
        for warning in schedule.warnings
        if warning.code.startswith("goal_") or warning.code == "preparation_long_run"
    ]
    sentences = [_so_far(goal.restart, catalog), catalog.text(f"verdict.{verdict}"), *reasons[:1]]
    sentences += [warning.message for warning in schedule.warnings if warning.code == "injury"]
    adaptation = Adaptation(
        assessment=" ".join(sentences),
        adjustments=_adjustments(goal.restart, schedule, catalog),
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
    kept_up = restart.on_track and (restart.completion or 1) >= ON_TRACK_FROM
    if kept_up and not warned and not unproven:
        return "within_reach", Confidence.HIGH
    return "possible", Confidence.MEDIUM


def _so_far(restart: Restart, catalog: Catalog) -> str:
    if restart.missed_weeks:
        return catalog.text("so_far.missed", weeks=restart.missed_weeks)
    if restart.completion is None:
        return catalog.text("so_far.nothing")
    return catalog.text("so_far.completion", percent=round(100 * restart.completion))


def _adjustments(restart: Restart, schedule: Schedule, catalog: Catalog) -> str:
    runs = [
        [workout.target_distance or 0 for workout in week.workouts if not workout.is_race]
        for week in schedule.weeks
    ]
    first, peak = sum(runs[0]), max(map(sum, runs))
    if all(week.phase == "taper" for week in schedule.weeks):
        keys = ["taper"]
    else:
        keys = ["on_track" if restart.on_track else "restart" if peak > first else "level"]
    # The week under way is never adapted, which after a setback leaves it too big.
    if first and not restart.on_track and (restart.missed_weeks or restart.completion is not None):
        keys.append("this_week")
    metres = {"first": first, "peak": peak, "longest": max(max(week, default=0) for week in runs)}
    figures = {name: catalog.distance(amount) for name, amount in metres.items()}
    return " ".join(catalog.text(f"adjustments.{key}", **figures) for key in keys)
