"""Routes for the plans that a runner has saved. The planner makes every decision."""

import re
from typing import Any
from uuid import UUID

from aiohttp import web
from pydantic import Field, create_model

from paceline_contracts import saved_plans
from paceline_contracts.base import ApiModel
from paceline_contracts.errors import api_error
from paceline_contracts.plans import JobAccepted, PlanRequest
from paceline_contracts.rpc import training_log as rpc
from paceline_contracts.saved_plans import SavedPlanResult
from paceline_gateway.auth import Auth
from paceline_gateway.bodies import BODY_READER
from paceline_gateway.body_limits import PLANS
from paceline_gateway.forwarding import changes_of, forward, id_in_path, validate_change
from paceline_gateway.middleware import TRACE_ID
from paceline_gateway.openapi import examples, spec
from paceline_gateway.openapi.spec import Body, Parameter
from paceline_gateway.routes.exports import export_error
from paceline_gateway.routing import GATEWAY, RouteTable
from paceline_gateway.runner_access import runner_of
from paceline_gateway.validation import parse_object, parse_uuid, read_body, read_object, validate
from paceline_training import exports
from paceline_training.plan import Plan

# For the requests in which the planner waits for the quota service, which has a timeout of its own.
ADMISSION_TIMEOUT_SECONDS = 20

_PLAN_ID = Parameter("path", "id", UUID, "A `planId`.", examples.SOME_ID)
_WORKOUT_ID = Parameter("path", "id", UUID, "The `id` of a workout.", examples.SOME_ID)
_NO_ACTIVE_PLAN = spec.error("No plan is active.")
_NO_SUCH_PLAN = spec.error("The plan is unknown, or another user's.")
_NO_SUCH_WORKOUT = spec.error("No plan is active, or it has no such workout.")
_ADAPTATION_REFUSED = {
    403: spec.json("The user or the address is blocked.", spec.BlockedError),
    429: spec.QUOTA_OR_RATE_LIMITED,
}


def _optional_fields(model: type[ApiModel]) -> dict[str, Any]:
    return {
        name: (field.rebuild_annotation() | None, Field(None, description=field.description))
        for name, field in model.model_fields.items()
        if name != "save"
    }


# Only the OpenAPI document uses this model. The planner validates the request that results.
_GoalChange = create_model(
    "GoalChange",
    __base__=ApiModel,
    __doc__="Fields of a plan request. One that is left out stays as it is, and null clears one.",
    **_optional_fields(PlanRequest),
)


# The document uses these two in place of the contract's. With `Plan` as an input too, the released
# schema of that name would be split into Plan-Input and Plan-Output.
class ImportedPlan(Plan):
    pass


class PlanImport(saved_plans.PlanImport):
    """A plan result, a complete job's answer or a plan's file, as it came."""

    plan: ImportedPlan


routes = RouteTable("Saved plans")


@routes.add(
    "POST /api/me/plans",
    "Save a plan that was written before, and make it the active one",
    auth=Auth.APP_KEY,
    body=Body(PlanImport, examples.plan_import),
    body_limit=PLANS,
    status=201,
    response=spec.json("The plan. The same body again gives the same plan.", SavedPlanResult),
    errors={409: spec.error(f"The user has {saved_plans.MAX_PLANS} plans.")},
)
async def import_plan(request: web.Request) -> web.Response:
    caller = runner_of(request)
    body = await request.app[BODY_READER].read(request, _parse_import)
    return await forward(
        request, rpc.IMPORT_PLAN, rpc.ImportPlan(caller=caller, body=body), status=201
    )


@routes.add(
    "GET /api/me/today",
    "Read today's workout and the week so far",
    auth=Auth.APP_KEY,
    response=spec.json("What a home screen needs.", saved_plans.Today),
    errors={404: _NO_ACTIVE_PLAN},
)
async def read_today(request: web.Request) -> web.Response:
    return await forward(request, rpc.READ_TODAY, rpc.RunnerRequest(caller=runner_of(request)))


@routes.add(
    "GET /api/me/plan",
    "Read the active plan",
    auth=Auth.APP_KEY,
    response=spec.json("Its latest revision.", SavedPlanResult),
    errors={404: _NO_ACTIVE_PLAN},
)
async def read_active_plan(request: web.Request) -> web.Response:
    return await forward(request, rpc.READ_SAVED_PLAN, rpc.PlanQuery(caller=runner_of(request)))


@routes.add(
    "PATCH /api/me/plan/workouts/{id}",
    "Mark a workout done or skipped, or say how it felt",
    auth=Auth.APP_KEY,
    parameters=[_WORKOUT_ID],
    body=Body(saved_plans.MarkChange, {"status": "done", "felt": "right"}),
    response=spec.json("What is now known of the workout.", saved_plans.WorkoutProgress),
    errors={404: _NO_SUCH_WORKOUT},
)
async def mark_workout(request: web.Request) -> web.Response:
    caller = runner_of(request)
    changes = changes_of(validate_change(await read_object(request), saved_plans.MarkChange))
    workout_id = str(id_in_path(request, "workout"))
    mark = rpc.MarkWorkout(caller=caller, workout_id=workout_id, changes=changes)
    return await forward(request, rpc.MARK_WORKOUT, mark)


@routes.add(
    "POST /api/me/plan/workouts/{id}/move",
    "Move a workout to another day",
    auth=Auth.APP_KEY,
    parameters=[_WORKOUT_ID],
    body=Body(saved_plans.Move, examples.move),
    response=spec.json("The new revision, and the rules that it breaks.", saved_plans.Moved),
    errors={404: _NO_SUCH_WORKOUT, 409: spec.error("The plan has as many revisions as it may.")},
)
async def move_workout(request: web.Request) -> web.Response:
    caller = runner_of(request)
    day = (await read_body(request, saved_plans.Move)).date
    move = rpc.MoveWorkout(caller=caller, workout_id=str(id_in_path(request, "workout")), day=day)
    return await forward(request, rpc.MOVE_WORKOUT, move)


@routes.add(
    "POST /api/me/plan/undo",
    "Undo the last change of the active plan",
    auth=Auth.APP_KEY,
    body=Body(saved_plans.Undo, {"revision": 2}, required=False),
    response=spec.json("A new revision, with the plan as it was.", SavedPlanResult),
    errors={
        404: spec.error("No plan is active, or it has no such revision."),
        409: spec.error("There is nothing to undo, or `planId` or `revision` is out of date."),
    },
)
async def undo_change(request: web.Request) -> web.Response:
    caller = runner_of(request)
    undo = validate_change(await _read_optional_object(request), saved_plans.Undo)
    return await forward(request, rpc.UNDO_CHANGE, rpc.UndoChange(caller=caller, undo=undo))


@routes.add(
    "POST /api/me/plan/review",
    "Review the active plan now",
    description="It calls no model, and counts against the quotas only if it starts an adaptation.",
    auth=Auth.APP_KEY,
    response=spec.json("What the review found and did.", saved_plans.Review),
    errors={404: _NO_ACTIVE_PLAN, **_ADAPTATION_REFUSED},
)
async def review_plan(request: web.Request) -> web.Response:
    start = rpc.StartReview(caller=runner_of(request), trace_id=request[TRACE_ID])
    return await forward(request, rpc.REVIEW_PLAN, start, timeout_seconds=ADMISSION_TIMEOUT_SECONDS)


@routes.add(
    "POST /api/me/plan/adapt",
    "Start adapting the active plan to the recorded runs, and to a changed goal",
    description="It counts against the quotas. Poll the job at `/api/training-plan-jobs/{id}`. "
    "Its result becomes the plan's next revision.",
    auth=Auth.APP_KEY,
    parameters=[
        Parameter(
            "header",
            "Idempotency-Key",
            UUID,
            "Becomes the job's id. The same key again gives the same 202, and no second job.",
        ),
        Parameter("query", "planId", UUID, "If this is not the active plan, the answer is 409."),
    ],
    body=Body(_GoalChange, {"restrictions": ["no_hills"]}, required=False),
    status=202,
    response=spec.json("The job is stored, and will run whatever restarts.", JobAccepted),
    errors={
        404: _NO_ACTIVE_PLAN,
        409: spec.error("An adaptation is running, it is too late, or `planId` is not active."),
        410: spec.error("The job of this key was deleted. Use a new key."),
        **_ADAPTATION_REFUSED,
    },
)
async def adapt_saved_plan(request: web.Request) -> web.Response:
    caller = runner_of(request)
    key = request.headers.get("Idempotency-Key", "").strip()
    job_id = parse_uuid(key)
    if key and not job_id:
        raise api_error(400, "Idempotency-Key: must be a UUID")
    plan_id = parse_uuid(request.query.get("planId", ""))
    if "planId" in request.query and not plan_id:
        raise api_error(400, "planId: must be a UUID")
    changes = await _read_optional_object(request)
    adapt = rpc.AdaptSavedPlan(
        caller=caller, changes=changes, trace_id=request[TRACE_ID], job_id=job_id, plan_id=plan_id
    )
    return await forward(
        request, rpc.ADAPT_SAVED_PLAN, adapt, status=202, timeout_seconds=ADMISSION_TIMEOUT_SECONDS
    )


@routes.add(
    "GET /api/me/plans",
    "List the saved plans",
    auth=Auth.APP_KEY,
    response=spec.json("The active plan and the earlier ones.", saved_plans.PlanListings),
)
async def list_saved_plans(request: web.Request) -> web.Response:
    runner = rpc.RunnerRequest(caller=runner_of(request))
    return await forward(request, rpc.LIST_SAVED_PLANS, runner)


@routes.add(
    "GET /api/me/plans/{id}",
    "Read a saved plan",
    auth=Auth.APP_KEY,
    parameters=[
        _PLAN_ID,
        Parameter("query", "revision", saved_plans.RevisionNumber, "By default, the latest."),
    ],
    response=spec.json("That revision.", SavedPlanResult),
    errors={400: spec.INVALID, 404: spec.error("There is no such plan or revision.")},
)
async def read_saved_plan(request: web.Request) -> web.Response:
    query = _plan_query(request).model_copy(update={"revision": _revision_in_query(request)})
    return await forward(request, rpc.READ_SAVED_PLAN, query)


@routes.add(
    "GET /api/me/plans/{id}/revisions",
    "List a plan's revisions, each with its reason",
    auth=Auth.APP_KEY,
    parameters=[_PLAN_ID],
    response=spec.json("What changed, and why.", saved_plans.Revisions),
    errors={404: _NO_SUCH_PLAN},
)
async def list_revisions(request: web.Request) -> web.Response:
    return await forward(request, rpc.LIST_REVISIONS, _plan_query(request))


@routes.add(
    "POST /api/me/plans/{id}/activate",
    "Make an earlier plan the active one",
    auth=Auth.APP_KEY,
    parameters=[_PLAN_ID],
    response=spec.json("Its latest revision.", SavedPlanResult),
    errors={404: _NO_SUCH_PLAN},
)
async def activate_plan(request: web.Request) -> web.Response:
    return await forward(request, rpc.ACTIVATE_PLAN, _plan_query(request))


@routes.add(
    "DELETE /api/me/plans/{id}",
    "Erase a saved plan, with its revisions and marks",
    auth=Auth.APP_KEY,
    parameters=[_PLAN_ID],
    status=204,
    response=spec.Response("It is erased. The recorded runs stay."),
    errors={404: _NO_SUCH_PLAN},
)
async def delete_saved_plan(request: web.Request) -> web.Response:
    await request.app[GATEWAY].bus.request(rpc.DELETE_SAVED_PLAN, _plan_query(request))
    return web.Response(status=204)


def _plan_query(request: web.Request) -> rpc.PlanQuery:
    return rpc.PlanQuery(caller=runner_of(request), plan_id=id_in_path(request, "plan"))


def _revision_in_query(request: web.Request) -> int | None:
    text = request.query.get("revision", "").strip()
    if text and not re.fullmatch("[1-9][0-9]{0,8}", text):
        raise api_error(400, "revision: must be a whole number, 1 or more")
    return int(text) if text else None


async def _read_optional_object(request: web.Request) -> dict[str, Any]:
    # A client that sends no body may still send it in chunks, so the headers do not tell.
    reader = request.app[BODY_READER]
    return await reader.read(request, lambda raw: parse_object(raw) if raw.strip() else {})


def _parse_import(raw: bytes) -> dict[str, Any]:
    """Returns the body of a `PlanImport`. Raises a 400 or 413."""
    body = parse_object(raw)
    # A saved plan must be fit for the calendar feed, so it has the limits of an export.
    try:
        exports.read_plan(body)
    except exports.Unexportable as error:
        raise export_error(error) from None
    validate(body, saved_plans.PlanImport)
    return body
