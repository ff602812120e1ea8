"""The calendar feed, and the routes that make and end its link.

The secret in the link is all that the feed asks for. Only its SHA-256 leaves the gateway.
"""

import asyncio
import re
import secrets
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial

from aiohttp import web

from paceline_contracts.base import ApiModel
from paceline_contracts.errors import RETRY_AFTER_SECONDS, ErrorResponse, api_error
from paceline_contracts.rpc import training_log as rpc
from paceline_contracts.saved_plans import CalendarLink
from paceline_gateway.auth import Auth
from paceline_gateway.cpu_limiter import CpuLimiter
from paceline_gateway.openapi import examples, spec
from paceline_gateway.openapi.spec import Parameter
from paceline_gateway.public_url import public_url
from paceline_gateway.routing import GATEWAY, RouteTable
from paceline_gateway.runner_access import RUNNER_LIMITS, hash_of_link, limit_link, runner_of
from paceline_gateway.validation import json_response
from paceline_training import exports

SECRET_BYTES = 32
# Last-Modified has whole seconds. A second may get another change until this long after it began,
# because a change is stamped a little before it is committed.
SECOND_IS_OPEN = timedelta(seconds=1.25)

_SECRET = re.compile(r"[\w-]{43}", re.ASCII)
_ETAG = re.compile(r"[0-9]{1,9}")
_NO_SUCH_CALENDAR = "There is no such calendar. Its link may have been replaced."
_HEADERS = {
    "Cache-Control": "private, no-cache",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
_RENDERER = CpuLimiter(
    cpu_share=0.5,
    max_pending=256,
    max_per_caller=64,
    when_full=ErrorResponse(
        status=503,
        message="Too many calendars are waiting. Try again in a moment.",
        headers={"Retry-After": str(RETRY_AFTER_SECONDS)},
    ),
)


class _Version(ApiModel):
    """A `Feed` without its plan, which is slow to parse."""

    sequence: int
    changed_at: datetime

    @property
    def last_modified(self) -> datetime:
        return self.changed_at.replace(microsecond=0)

    @property
    def time_left_open(self) -> timedelta:
        """How long another change can still get the same `last_modified`."""
        return max(self.last_modified + SECOND_IS_OPEN - datetime.now(UTC), timedelta())


routes = RouteTable("Calendar")


@routes.add(
    "POST /api/me/calendar",
    "Make a link to the calendar feed",
    auth=Auth.APP_KEY,
    response=spec.json("The new link. The one before it stops working.", CalendarLink),
    errors={400: spec.error("The request does not say under which host the server is known.")},
)
async def create_calendar_link(request: web.Request) -> web.Response:
    caller, secret = runner_of(request), secrets.token_urlsafe(SECRET_BYTES)
    url = f"{public_url(request)}/calendar/{secret}.ics"
    link = rpc.SetCalendar(caller=caller, calendar_hash=hash_of_link(secret))
    await request.app[GATEWAY].bus.request(rpc.SET_CALENDAR, link)
    return json_response(CalendarLink(url=url))


@routes.add(
    "DELETE /api/me/calendar",
    "End the link to the calendar feed",
    auth=Auth.APP_KEY,
    status=204,
    response=spec.Response("There is no link now."),
)
async def delete_calendar_link(request: web.Request) -> web.Response:
    no_link = rpc.SetCalendar(caller=runner_of(request))
    await request.app[GATEWAY].bus.request(rpc.SET_CALENDAR, no_link)
    return web.Response(status=204)


@routes.add(
    "GET /calendar/{secret}.ics",
    "Read the active plan as a calendar",
    auth=Auth.NONE,
    parameters=[
        Parameter("path", "secret", str, "From the link.", examples.CALENDAR_SECRET),
        Parameter("header", "If-None-Match", str, "The `ETag` of an earlier answer."),
        Parameter("header", "If-Modified-Since", str, "The `Last-Modified` of an earlier answer."),
    ],
    response=spec.Response(
        "The calendar. It has no events while no plan is active.",
        {"text/calendar": str},
        ["ETag", "Last-Modified"],
    ),
    errors={
        304: spec.Response("Nothing has changed.", headers=["ETag"]),
        404: spec.error("The link is wrong, replaced or ended."),
        429: spec.RATE_LIMITED,
        503: spec.UNAVAILABLE,
    },
)
async def read_calendar(request: web.Request) -> web.Response:
    link = hash_of_link(request.match_info["secret"])
    with limit_link(request, link):
        reply = await _read_feed(request, link)
    request.app[RUNNER_LIMITS].record_right_link(link)
    version = _Version.model_validate_json(reply)
    # A copy from a second that is still open could miss a change of that same second, and its
    # If-Modified-Since would then get 304 for ever. So the second is waited out.
    if timedelta() < version.time_left_open <= SECOND_IS_OPEN and not request.if_none_match:
        await asyncio.sleep(version.time_left_open.total_seconds())
        reply = await _read_feed(request, link)
        version = _Version.model_validate_json(reply)
    is_final = not version.time_left_open

    if _has_copy(request, version):
        response = web.Response(status=304, headers=_HEADERS)
    else:
        content = await _RENDERER.run(link, partial(_render, reply))
        response = web.Response(
            body=content, headers=_HEADERS, content_type="text/calendar", charset="utf-8"
        )
    response.etag = str(version.sequence)
    if is_final:
        response.last_modified = version.last_modified
    return response


async def _read_feed(request: web.Request, link: str) -> bytes:
    """Returns the planner's `Feed` as JSON. Raises a 404."""
    if not _SECRET.fullmatch(request.match_info["secret"]):
        raise api_error(404, _NO_SUCH_CALENDAR)
    known = [int(tag.value) for tag in request.if_none_match or () if _ETAG.fullmatch(tag.value)]
    query = rpc.FeedQuery(calendar_hash=link, known_sequence=max(known, default=None))
    return await request.app[GATEWAY].bus.request_json(rpc.READ_FEED, query)


def _has_copy(request: web.Request, version: _Version) -> bool:
    """Whether the client's copy is current. As RFC 9110 says, an ETag overrules a date."""
    if tags := request.if_none_match:
        return any(tag.value in ("*", str(version.sequence)) for tag in tags)
    since = request.if_modified_since
    return since is not None and version.last_modified <= since and not version.time_left_open


# A client that asks again and again with no ETag then costs next to nothing.
@lru_cache(maxsize=8)
def _render(reply: bytes) -> bytes:
    feed = rpc.Feed.model_validate_json(reply)
    return exports.export_feed(feed.plan, sequence=feed.sequence, changed_at=feed.changed_at)
