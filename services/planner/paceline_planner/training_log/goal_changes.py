"""What each cause, and the runner's own changes, do to a plan's goal. There is no I/O here."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError
from pydantic.alias_generators import to_camel

from paceline_contracts.errors import api_error, invalid_fields
from paceline_contracts.plans import MAX_INJURY_CHARS, MIN_WEEKLY_KM, PlanRequest
from paceline_contracts.saved_plans import Reason
from paceline_planner.training_log.matching import Training
from paceline_planner.training_log.plan_state import PlanState
from paceline_planner.training_log.review_rules import Cause
from paceline_training.core.paces import vdot_of_ranges
from paceline_training.core.vdot import EASY_SHARE, pace_at, vdot_of_race
from paceline_training.goal import ASSUMED_RESTRICTIONS, Restriction

_PAIN_REPORTED = "The runner reported pain."
_RESTRICTIONS_IF_PAIN_GOES_ON = (Restriction.EASY_ONLY, Restriction.NO_CONSECUTIVE_DAYS)
# After runs that were too hard: how much slower the paces get, and what is left of the peak week.
_SLOWER = 1.04
_PEAK_SHARE = 0.9
# Paces are rounded, so they give back a race's VDOT only this closely.
_SAME_FITNESS = 0.995
_FIXED_FIELDS = ("startDate", "targetDate")
_GOAL_FIELDS = {to_camel(name) for name in PlanRequest.model_fields}


def new_goal(
    training: Training, causes: Sequence[Cause], changes: Mapping[str, Any]
) -> PlanRequest:
    """Returns the goal that acts on the causes. The runner's own changes come last."""
    fields = dict(training.state.request_json)
    for cause in causes:
        fields |= _changes_for(cause, training)
    return _changed_goal(fields, changes)


def _changes_for(cause: Cause, training: Training) -> dict[str, Any]:
    """Returns the fields of the goal that a cause changes. Missed training needs none."""
    if cause.reason is Reason.PAIN:
        return _goal_with_pain(training, goes_on=bool(cause.goes_on))
    if cause.reason is Reason.TOO_HARD:
        return _easier_goal(training)
    if cause.race:
        return {"recentRace": cause.race.to_wire()}
    return {}


def _goal_with_pain(training: Training, *, goes_on: bool) -> dict[str, Any]:
    request = training.state.request
    notes = {mark.pain_at: mark.pain_note for mark in training.marks.values() if mark.pain_at}
    earlier = (request.injury or "").removeprefix(_PAIN_REPORTED).strip()
    # The fixed sentence keeps a note such as "no" from being read as no injury.
    note = " ".join(filter(None, (_PAIN_REPORTED, notes[max(notes)] or earlier)))
    changes: dict[str, Any] = {"injury": note[:MAX_INJURY_CHARS]}
    # With no list, the note implies its restrictions, and clearing the note lifts them.
    if goes_on or request.restrictions is not None:
        added = _RESTRICTIONS_IF_PAIN_GOES_ON if goes_on else ()
        restrictions = {*(request.restrictions or ()), *ASSUMED_RESTRICTIONS, *added}
        changes["restrictions"] = sorted(restrictions)
    # The plan's paces may be slower than the request's, and must not get faster now.
    if not _follows_a_race(training.state) and (pace := _easy_pace(training.state)):
        changes |= {"recentRace": None, "avgPace": round(pace, 2)}
    return changes


def _follows_a_race(state: PlanState) -> bool:
    """Tells whether the paces are those of the request's race, and no break has slowed them."""
    race, vdot = state.request.recent_race, vdot_of_ranges(state.outline.paces or {})
    if not (race and vdot and state.reported_weeks):
        return bool(race)
    return vdot >= _SAME_FITNESS * vdot_of_race(race.distance_meters, race.time_seconds)


def _easier_goal(training: Training) -> dict[str, Any]:
    """Slows the paces, and halves the growth that is still to come."""
    planned, last = training.planned_metres, len(training.state.outline.weeks)
    reached = max(planned[week] for week in range(training.current_week + 1))
    peak = max(planned[week] for week in range(training.current_week, last))
    ceiling = min(_PEAK_SHARE * peak, (reached + peak) / 2) / 1000
    # A tune-up can make a week bigger than the runner's own ceiling, which must not rise.
    own = training.state.request.peak_weekly_volume_km or math.inf
    changes: dict[str, Any] = {"peakWeeklyVolumeKm": min(max(round(ceiling), MIN_WEEKLY_KM), own)}
    if pace := _easy_pace(training.state):
        changes |= {"recentRace": None, "avgPace": round(_SLOWER * pace, 2)}
    return changes


def _easy_pace(state: PlanState) -> float | None:
    """Returns the plan's easy pace in minutes per km, if it has paces."""
    vdot = vdot_of_ranges(state.outline.paces or {})
    return pace_at(vdot, EASY_SHARE) / 60 if vdot else None


def _changed_goal(fields: Mapping[str, Any], changes: Mapping[str, Any]) -> PlanRequest:
    """Applies the runner's changes. Raises a 400 that names a field which cannot be used."""
    changes = {to_camel(name) if "_" in name else name: value for name, value in changes.items()}
    for name in changes:
        if name not in _GOAL_FIELDS:
            raise api_error(400, f"{name[:40]}: is not a field of a plan request")
        if name in _FIXED_FIELDS and changes[name] != fields[name]:
            raise api_error(400, f"{name}: cannot change in an adaptation, so make a new plan")
    merged = dict(fields) | changes
    if "preferredDays" in changes and "trainingDaysPerWeek" not in changes:
        merged["trainingDaysPerWeek"] = None
    if "trainingDaysPerWeek" in changes and "preferredDays" not in changes:
        merged["preferredDays"] = None
    if "restrictions" in changes and changes["restrictions"] is None:
        # With no list, the plan's own restrictions would carry over.
        merged["restrictions"] = list(ASSUMED_RESTRICTIONS) if merged.get("injury") else []
    try:
        return PlanRequest.model_validate(merged)
    except ValidationError as error:
        raise invalid_fields(error) from None
