"""Fills in a question to the coach from the runner's saved profile, plan and runs."""

import asyncio
import json
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from aiohttp import web
from pydantic import BaseModel

from paceline_contracts.activities import RecordedActivity
from paceline_contracts.coach import CoachRequest
from paceline_contracts.errors import ApiError, api_error
from paceline_contracts.quota import Caller
from paceline_contracts.rpc import training_log as rpc
from paceline_contracts.saved_plans import Profile
from paceline_gateway.routing import GATEWAY
from paceline_gateway.runner_access import is_identified, runner_of
from paceline_runtime.messaging.bus import Bus
from paceline_training.coaching.inputs.runs import MAX_RUNS
from paceline_training.core.languages import DEFAULT_LANGUAGE

# Older runs are left out, counted from the latest one. The prompt sums up as many weeks.
RECENT = timedelta(weeks=12)

_NEEDS_DATA = "data: is required, unless the user has a saved plan or runs, or useSaved is true"


async def fill_in_question(request: web.Request, question: CoachRequest) -> CoachRequest:
    """Returns the question with what is saved. Raises a 400, 401, 429 or 503."""
    if not (question.use_saved or is_identified(request)):
        raise api_error(400, _NEEDS_DATA)
    bus, caller = request.app[GATEWAY].bus, runner_of(request)
    profile, plan, runs = await asyncio.gather(
        bus.request(rpc.READ_PROFILE, rpc.RunnerRequest(caller=caller)),
        find_active_plan(bus, caller),
        bus.request(rpc.LIST_ACTIVITIES, rpc.ActivitiesQuery(caller=caller, limit=MAX_RUNS)),
    )
    # An app that has only forgotten its data must not pay for an answer that knows nothing.
    if not (question.use_saved or plan or runs.activities):
        raise api_error(400, _NEEDS_DATA)
    return with_saved_data(question, profile, plan, runs.activities)


async def find_active_plan(bus: Bus, caller: Caller) -> dict[str, Any] | None:
    """Returns a `SavedPlanResult` as plain JSON, or None if no plan is active."""
    try:
        reply = await bus.request_json(rpc.READ_SAVED_PLAN, rpc.PlanQuery(caller=caller))
    except ApiError as error:
        if error.response.status != 404:
            raise
        return None
    plan: dict[str, Any] = json.loads(reply)
    return plan


def with_saved_data(
    question: CoachRequest,
    profile: Profile,
    saved_plan: dict[str, Any] | None,
    runs: Sequence[RecordedActivity],
) -> CoachRequest:
    """Returns the question as an app would send it. What the question itself says comes first."""
    plan = saved_plan["plan"] if saved_plan else {}
    saved = CoachRequest.model_validate(
        {
            "userQuestion": question.user_question,
            "data": {"trainingPlan": saved_plan, "recentWorkouts": _recent_runs(runs)},
            "language": profile.language or plan.get("language") or DEFAULT_LANGUAGE,
            "units": profile.units or plan.get("units"),
            # UTC is the default. Without a zone, the coach can go by the offsets of sent runs.
            "timeZone": None if profile.time_zone == "UTC" else profile.time_zone,
        }
    )
    assert saved.data
    data = saved.data.model_copy(update=_known_fields(question.data) if question.data else {})
    return saved.model_copy(update=_known_fields(question) | {"data": data, "use_saved": None})


def _known_fields(model: BaseModel) -> dict[str, Any]:
    return {name: value for name, value in model if value is not None}


def _recent_runs(runs: Sequence[RecordedActivity]) -> dict[str, Any] | None:
    if not runs:
        return None
    since = max(run.day for run in runs) - RECENT
    recent = [
        {
            "date": run.day,
            "distance": run.distance_meters,
            "duration": run.duration_seconds,
            "heartRate": {"avg": run.average_heart_rate},
            "elevationGain": run.elevation_gain_meters,
            "feedback": {"intent": "race"} if run.is_race else None,
        }
        for run in runs
        if run.day > since
    ]
    return {
        "workouts": [run for run in recent if run["duration"]],
        "untimedWorkouts": [run for run in recent if not run["duration"]],
    }
