"""The route that turns a plan into a file. It calls no model and stores nothing."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial
from typing import Any, TypeVar

from aiohttp import web
from pydantic import Field

from paceline_contracts.base import ApiModel
from paceline_contracts.errors import ApiError, api_error
from paceline_gateway.admission import admit
from paceline_gateway.auth import Auth
from paceline_gateway.body_limits import PLANS
from paceline_gateway.openapi import examples, spec
from paceline_gateway.openapi.spec import Body, Parameter
from paceline_gateway.routing import RouteTable
from paceline_gateway.validation import read_object
from paceline_training import exports
from paceline_training.exports import Delimiter, Format, SavedPlan, read_plan, saved_plan

Result = TypeVar("Result")

# Because of the GIL, more threads would not export faster, and they would slow the event loop.
_EXPORT_THREAD = ThreadPoolExecutor(max_workers=1, thread_name_prefix="export")


# Only the OpenAPI document uses this model, because `read_plan` accepts more shapes than it shows.
class ExportRequest(ApiModel):
    """A plan result or a complete job's answer, as it came. The plan alone is taken too."""

    plan: SavedPlan
    replaces: SavedPlan | None = Field(
        default=None, description="For `ics`: the plan that was exported before."
    )


routes = RouteTable("Plans")


@routes.add(
    "POST /api/export-training-plan",
    "Turn a plan into a file for a calendar, a watch or a spreadsheet",
    auth=Auth.APP_KEY,
    counted=True,
    parameters=[
        Parameter(
            "query", "format", Format, "`ics` needs a date on each workout.", "ics", required=True
        ),
        Parameter("query", "delimiter", Delimiter, "For `csv`."),
    ],
    body=Body(ExportRequest, examples.EXPORT),
    body_limit=PLANS,
    response=spec.Response(
        "The file. For `fit`, a ZIP archive of FIT workouts.",
        {"text/calendar": str, "application/zip": bytes, "text/csv": str},
        ["Content-Disposition"],
    ),
    errors={
        413: spec.error(
            f"Over {PLANS.size_text}, {PLANS.items:,} items, {saved_plan.MAX_WEEKS} weeks, "
            f"{saved_plan.MAX_WORKOUTS} workouts, "
            f"{saved_plan.MAX_STEPS_A_WORKOUT} steps in a workout or {saved_plan.MAX_STEPS} in all."
        )
    },
)
async def export_plan(request: web.Request) -> web.Response:
    body = await read_object(request)
    format_ = _parse_query(request, "format", exports.format_named)
    delimiter = None
    if request.query.get("delimiter"):
        delimiter = _parse_query(request, "delimiter", exports.delimiter_named)
    # This uses the default executor, so that a 400 does not wait behind other people's exports.
    plan, replaces = await _run_in_thread(None, partial(_read_plans, body))
    write = partial(exports.export_plan, plan, format_, replaces=replaces, delimiter=delimiter)
    async with admit(request):
        file = await _run_in_thread(_EXPORT_THREAD, partial(write, now=datetime.now(UTC)))
    headers = {
        "Content-Type": file.media_type,
        "Content-Disposition": f'attachment; filename="{file.file_name}"',
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
    }
    return web.Response(body=file.content, headers=headers)


def _read_plans(body: dict[str, Any]) -> tuple[SavedPlan, SavedPlan | None]:
    """Returns the plan to export, and the earlier plan that it replaces, if there is one."""
    earlier = body.get("replaces")
    return read_plan(body), None if earlier is None else read_plan(earlier, at="replaces")


def _parse_query(request: web.Request, name: str, parse: Callable[[str], Result]) -> Result:
    try:
        return parse(request.query.get(name, ""))
    except ValueError as error:
        raise api_error(400, f"{name}: {error}") from None


async def _run_in_thread(executor: ThreadPoolExecutor | None, step: Callable[[], Result]) -> Result:
    """Runs a step of the export. Raises a 400 or 413 if the plan cannot be exported."""
    try:
        return await asyncio.get_running_loop().run_in_executor(executor, step)
    except exports.Unexportable as error:
        raise export_error(error) from None


def export_error(error: exports.Unexportable) -> ApiError:
    return api_error(413 if isinstance(error, exports.TooLarge) else 400, str(error))
