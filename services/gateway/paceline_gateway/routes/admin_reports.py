"""Routes by which the operator reads usage and spend, and lists and retries jobs."""

from datetime import UTC, date, datetime
from functools import partial
from typing import Annotated, get_args
from uuid import UUID

from aiohttp import web
from pydantic import Field

from paceline_contracts import admin, admin_jobs
from paceline_contracts.base import ApiModel, DateOrTimestamp
from paceline_contracts.errors import api_error
from paceline_gateway import job_retries
from paceline_gateway.auth import Auth
from paceline_gateway.job_queries import read_cursor, read_search
from paceline_gateway.openapi import spec
from paceline_gateway.openapi.spec import Json, Parameter
from paceline_gateway.routes.admin_forwarding import DONE, declare_forwarding
from paceline_gateway.routing import GATEWAY, RouteTable
from paceline_gateway.user_names import NAME_FORMS, hash_in_query
from paceline_gateway.validation import json_response, read_query, validate

_GROUPING = f"({'|'.join(get_args(admin.Grouping))})"
_Groupings = Annotated[str, Field(pattern=f"^{_GROUPING}(,{_GROUPING})*$")]
_APP_KEY_SPELLINGS = ("appkey", "app-key", "key")
_JOB_ID = Parameter("path", "id", UUID, "The job's id.", "0b0e7a52-6c1d-4f0a-9f43-5a3d2c8e7b19")
_JOB_OWNER = Parameter("query", "user", str, f"Only a job of this user. {NAME_FORMS}")
_SEARCH = (
    "A user's name, the address of a caller who sent no id, or the first four or more characters "
    "of a job's id, a trace id or a user's hash."
)
_JOB_NOT_FOUND = spec.error("There is no such job, or there are no admin routes.")


class _Period(ApiModel):
    first: DateOrTimestamp | None = Field(default=None, alias="from")
    last: DateOrTimestamp | None = Field(default=None, alias="to")


routes = RouteTable("Admin")
_forward = partial(declare_forwarding, routes)


def _user_filter(request: web.Request) -> Json:
    return {"userHash": hash_in_query(request)}


def _utc_day(moment: date | None) -> date | None:
    return moment.astimezone(UTC).date() if isinstance(moment, datetime) else moment


def _usage_query(request: web.Request, _body: Json) -> Json:
    query = read_query(request)
    period = validate(query, _Period)
    groupings = query.get("by", "day").lower().replace(",", " ").split()
    return {
        "by": ["app_key" if name in _APP_KEY_SPELLINGS else name for name in groupings],
        "from": _utc_day(period.first),
        "to": _utc_day(period.last),
        **_user_filter(request),
    }


def _jobs_query(request: web.Request, _body: Json) -> Json:
    query = read_query(request)
    return {
        **query,
        **_user_filter(request),
        "search": read_search(request, query.get("search")),
        **{name: read_cursor(name, query.get(name)) for name in ("before", "after")},
    }


def _job_query(request: web.Request) -> Json:
    return {"jobId": request.match_info["id"].strip()} | _user_filter(request)


_forward(
    "GET /api/admin/usage",
    "readUsage",
    "Report calls and costs",
    admin.READ_USAGE,
    _usage_query,
    parameters=[
        Parameter("query", "by", _Groupings, "What to group by; `day` by default.", "route,model"),
        Parameter(
            "query", "from", date, "The first day, in UTC. By default the period is 30 days."
        ),
        Parameter("query", "to", date, "The last day, in UTC; today by default."),
        Parameter("query", "user", str, f"Only the calls of this user. {NAME_FORMS}"),
    ],
)
_forward("GET /api/admin/spend", "readSpend", "Read what is spent of the budgets", admin.READ_SPEND)
_forward(
    "GET /api/admin/counts",
    "countWork",
    "Count the jobs and the webhook deliveries by status",
    admin_jobs.COUNT_WORK,
)
_forward(
    "GET /api/admin/jobs",
    "listJobs",
    "List jobs, newest first",
    admin_jobs.LIST_JOBS,
    _jobs_query,
    parameters=[
        Parameter("query", "status", admin_jobs.JobFilter, "Only jobs with this status."),
        Parameter("query", "limit", admin_jobs.JobCount, "How many; 50 by default.", 20),
        _JOB_OWNER,
        Parameter("query", "search", str, _SEARCH),
        Parameter("query", "before", str, "The `older` of an earlier response."),
        Parameter("query", "after", str, "The `newer` of an earlier response."),
    ],
)
_forward(
    "GET /api/admin/jobs/{id}",
    "showJob",
    "Read a job's blocks and calls",
    admin_jobs.SHOW_JOB,
    lambda request, _body: _job_query(request),
    parameters=[_JOB_ID, _JOB_OWNER],
    errors={404: _JOB_NOT_FOUND, 409: spec.error("Several users have a job with this id.")},
)


@routes.add(
    "POST /api/admin/jobs/{id}/retry",
    "Run a failed job again, on today's model and for its missing weeks only",
    auth=Auth.ADMIN_KEY,
    parameters=[_JOB_ID, _JOB_OWNER],
    response=spec.json(DONE, admin_jobs.RETRY_JOB.reply),
    errors={
        400: spec.INVALID,
        404: _JOB_NOT_FOUND,
        409: spec.error("The job has not failed, or several users have a job with this id."),
        410: spec.error("It cannot be retried, for the reason in its `whyNotRetryable`."),
    },
)
async def retry_job(request: web.Request) -> web.Response:
    bus = request.app[GATEWAY].bus
    job = await bus.request(admin_jobs.SHOW_JOB, validate(_job_query(request), admin_jobs.JobQuery))
    if job.status != "failed":
        raise api_error(409, f"Only a failed job can be retried, and this one is {job.status}.")
    return json_response(await job_retries.retry_job(bus, job))


@routes.add(
    "POST /api/admin/jobs/retry",
    "Retry the jobs that failed in the last hour, a page at a time",
    auth=Auth.ADMIN_KEY,
    parameters=[
        Parameter("query", "after", str, "The `next` of the previous response."),
        _JOB_OWNER,
    ],
    response=spec.json("What became of each job, oldest first.", admin_jobs.RetryReport),
    errors={400: spec.INVALID},
)
async def retry_failed_jobs(request: web.Request) -> web.Response:
    bus, after = request.app[GATEWAY].bus, read_query(request).get("after")
    user_hash = hash_in_query(request)
    return json_response(await job_retries.retry_failed_jobs(bus, user_hash, after))
