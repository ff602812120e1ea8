"""Routes for a runner's recorded runs."""

from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from typing import Annotated, Any, Literal
from uuid import UUID
from zoneinfo import ZoneInfo

from aiohttp import web
from pydantic import BeforeValidator, Field

from paceline_activities.cells import distance_unit
from paceline_activities.runs import DateOrder, Unit
from paceline_contracts.activities import (
    MAX_ACTIVITIES,
    ActivityChange,
    ImportReport,
    RecordedActivities,
    RecordedActivity,
    SentActivities,
    TrainingSummary,
)
from paceline_contracts.base import ANY_SPELLING, ApiModel
from paceline_contracts.errors import api_error
from paceline_contracts.quota import Caller
from paceline_contracts.rpc import training_log as rpc
from paceline_gateway.auth import Auth
from paceline_gateway.body_limits import ACTIVITIES, GB
from paceline_gateway.forwarding import changes_of, forward, id_in_path, validate_change
from paceline_gateway.openapi import spec
from paceline_gateway.openapi.spec import Body, Parameter
from paceline_gateway.routing import GATEWAY, RouteTable
from paceline_gateway.runner_access import runner_of
from paceline_gateway.saved_context import find_active_plan
from paceline_gateway.uploads.app_json import is_in_future, parse_start
from paceline_gateway.uploads.imports import IMPORTER
from paceline_gateway.uploads.reading import ReadTask
from paceline_gateway.uploads.spool import MAX_UPLOAD_BYTES, Spool
from paceline_gateway.validation import json_response, read_object, read_query, validate
from paceline_runtime.messaging.bus import Bus
from paceline_training.core.dates import CalendarDay
from paceline_training.core.goal import Units
from paceline_training.core.plan import Plan, Zone

_EXAMPLE_ID = "3f0c1d52-7b1e-4c55-9a57-2d1f6f0b8e11"
_ACTIVITY_ID = Parameter("path", "id", UUID, "The run's id.", _EXAMPLE_ID)
_NO_SUCH_RUN = spec.error("There is no such run.")
_Limit = Annotated[int, Field(ge=1, le=rpc.MAX_BATCH)]

routes = RouteTable("Runs")


def _read_unit(text: str) -> str:
    return distance_unit([text.strip().casefold()]) or text


class _UploadQuery(ApiModel):
    units: Annotated[Unit, BeforeValidator(_read_unit)] | None = None
    date_order: Annotated[DateOrder, ANY_SPELLING] | None = None
    sport: Annotated[list[Annotated[str, Field(max_length=100)]], Field(max_length=20)]


class _ListQuery(ApiModel):
    from_: CalendarDay | None = Field(default=None, alias="from")
    to: CalendarDay | None = None
    limit: _Limit = 100
    cursor: Annotated[str, Field(max_length=200)] | None = None


def _example_activities(today: date) -> spec.Json:
    run = {
        "startTime": f"{today - timedelta(days=1)}T07:30:00+01:00",
        "distanceMeters": 8200,
        "durationSeconds": 2890,
        "type": "running",
        "externalId": "6B1F6C1E-8D0A-4F0B-9C53-0E5B7A1D2C44",
    }
    return {"activities": [run]}


@routes.add(
    "POST /api/me/activities",
    "Record runs, from JSON or from files",
    auth=Auth.APP_KEY,
    description="A file may be FIT, GPX or TCX, gzipped or not, an app's CSV export, Garmin's "
    "account JSON, a log kept by hand, or a ZIP of these. Its content decides how it is read, and "
    "not its `Content-Type`. A run that is sent again counts once.",
    parameters=[
        Parameter("query", "units", Literal["km", "mi", "m"], "For a table that names no unit."),
        Parameter("query", "dateOrder", Literal["dmy", "mdy"], "For dates such as 01/02/2027."),
        Parameter("query", "sport", str, "One more label that means running. It may be repeated."),
    ],
    body=Body(SentActivities, _example_activities, takes_files=True),
    body_limit=ACTIVITIES,
    response=spec.json("What was taken, what was a duplicate and what was left out.", ImportReport),
    errors={
        202: spec.json("It is read in the background. Poll `/api/me/imports/{id}`.", ImportReport),
        400: spec.error("The only file cannot be read, or the query is invalid."),
        429: replace(spec.RATE_LIMITED, description="Too many requests, or uploads in progress."),
        413: spec.error(
            f"The body is over {MAX_UPLOAD_BYTES // GB} GB, or is JSON of over "
            f"{ACTIVITIES.size_text}, or a file is past a limit of entries or expansion, or "
            f"the runner would have over {MAX_ACTIVITIES:,} runs."
        ),
    },
)
async def add_activities(request: web.Request) -> web.Response:
    caller, importer = runner_of(request), request.app[IMPORTER]
    query = validate(
        read_query(request) | {"sport": request.query.getall("sport", [])}, _UploadQuery
    )
    with ExitStack() as cleanup:
        spool = cleanup.enter_context(closing(importer.new_spool(caller)))
        await spool.receive(request)
        task = await _read_task(request.app[GATEWAY].bus, caller, query, spool)
        report = await importer.import_runs(caller, spool, task, cleanup)
    return json_response(report, status=202 if report.import_id else 200)


async def _read_task(bus: Bus, caller: Caller, query: _UploadQuery, spool: Spool) -> ReadTask:
    """Returns all that the reader must know about the runner and the upload."""
    profile = await bus.request(rpc.READ_PROFILE, rpc.RunnerRequest(caller=caller))
    saved = await find_active_plan(bus, caller)
    plan = Plan.model_validate(saved["plan"]) if saved else None
    easy = (plan.paces or {}).get(Zone.EASY) if plan else None
    units = profile.units or (plan.units if plan else None)
    return ReadTask(
        parts=spool.parts,
        now=datetime.now(UTC),
        time_zone=profile.time_zone,
        unit=query.units,
        default_unit="mi" if units is Units.MILES else "km",
        date_order=query.date_order,
        sports=query.sport,
        easy_seconds_per_km=easy and (easy.min_seconds_per_km + easy.max_seconds_per_km) / 2,
    )


@routes.add(
    "GET /api/me/imports/{id}",
    "Read the progress of a background import",
    auth=Auth.APP_KEY,
    parameters=[Parameter("path", "id", UUID, "The `importId` of a 202.", _EXAMPLE_ID)],
    response=spec.json("The report so far. Poll while its status is `running`.", ImportReport),
    errors={404: spec.error("There is no such import.")},
)
async def read_import(request: web.Request) -> web.Response:
    key = rpc.ImportKey(caller=runner_of(request), import_id=id_in_path(request, "import"))
    return await forward(request, rpc.READ_IMPORT, key)


@routes.add(
    "GET /api/me/activities",
    "List the recorded runs",
    auth=Auth.APP_KEY,
    parameters=[
        Parameter("query", "from", date, "The first day, on the runner's own calendar."),
        Parameter("query", "to", date, "The last day."),
        Parameter("query", "limit", _Limit, "The most runs on one page. By default 100."),
        Parameter("query", "cursor", str, "The `nextCursor` of the page before."),
    ],
    response=spec.json("One page of runs.", RecordedActivities),
    errors={400: spec.INVALID},
)
async def list_activities(request: web.Request) -> web.Response:
    caller, query = runner_of(request), validate(read_query(request), _ListQuery)
    if query.from_ and query.to and query.to < query.from_:
        raise api_error(400, "to: must not be before from")
    page = rpc.ActivitiesQuery(
        caller=caller,
        first_day=query.from_,
        last_day=query.to,
        limit=query.limit,
        cursor=query.cursor,
    )
    return await forward(request, rpc.LIST_ACTIVITIES, page)


@routes.add(
    "GET /api/me/activities/summary",
    "Sum up the recent runs",
    auth=Auth.APP_KEY,
    response=spec.json("Weeks, best efforts, and fields for a plan request.", TrainingSummary),
)
async def summarize_activities(request: web.Request) -> web.Response:
    query = rpc.RunnerRequest(caller=runner_of(request))
    return await forward(request, rpc.READ_SUMMARY, query)


@routes.add(
    "PATCH /api/me/activities/{id}",
    "Correct a run",
    auth=Auth.APP_KEY,
    parameters=[_ACTIVITY_ID],
    body=Body(ActivityChange, {"distanceMeters": 8000, "isRace": False}),
    response=spec.json("The run as it is now.", RecordedActivity),
    errors={404: _NO_SUCH_RUN},
)
async def correct_activity(request: web.Request) -> web.Response:
    caller, bus = runner_of(request), request.app[GATEWAY].bus
    change = validate_change(await read_object(request), ActivityChange, RecordedActivity)
    activity_id = id_in_path(request, "run")
    changes = changes_of(change)
    if change.average_heart_rate:
        changes["averageHeartRate"] = round(change.average_heart_rate)
    if change.start_time is not None:
        profile = await bus.request(rpc.READ_PROFILE, rpc.RunnerRequest(caller=caller))
        changes |= _start_fields(change.start_time, ZoneInfo(profile.time_zone))
    correction = rpc.CorrectActivity(caller=caller, activity_id=activity_id, changes=changes)
    return await forward(request, rpc.CORRECT_ACTIVITY, correction)


def _start_fields(text: str, zone: ZoneInfo) -> dict[str, Any]:
    try:
        start, has_time = parse_start(text, zone)
    except ValueError as error:
        raise api_error(400, f"startTime: {error}") from None
    if is_in_future(start, has_time, datetime.now(UTC)):
        raise api_error(400, "startTime: must not be in the future")
    return {"startTime": start.isoformat(), "hasStartTime": has_time}


@routes.add(
    "DELETE /api/me/activities/{id}",
    "Delete a run",
    auth=Auth.APP_KEY,
    parameters=[_ACTIVITY_ID],
    status=204,
    response=spec.Response("It is deleted."),
    errors={404: _NO_SUCH_RUN},
)
async def delete_activity(request: web.Request) -> web.Response:
    key = rpc.ActivityKey(caller=runner_of(request), activity_id=id_in_path(request, "run"))
    await request.app[GATEWAY].bus.request(rpc.DELETE_ACTIVITY, key)
    return web.Response(status=204)
