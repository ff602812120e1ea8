"""Gives each request a trace id, turns exceptions into JSON errors, and records the outcome."""

import asyncio
import time
from uuid import UUID, uuid4

from aiohttp import web
from aiohttp.typedefs import Handler
from structlog.contextvars import bind_contextvars, clear_contextvars

from paceline_contracts.errors import UNEXPECTED, ApiError, ErrorResponse, Unavailable
from paceline_gateway.metrics import record_request
from paceline_runtime.logs import log, log_failure
from paceline_runtime.tracing.spans import current_trace_id

TRACE_ID = web.RequestKey("trace_id", UUID)
TRACE_HEADER = "X-Trace-Id"

_ROUTING_ERRORS = {404: "There is no such route.", 405: "This route does not take that method."}


@web.middleware
async def request_middleware(request: web.Request, handler: Handler) -> web.StreamResponse:
    request[TRACE_ID] = current_trace_id() or uuid4()
    started = time.perf_counter()
    # Requests on one connection share a task, so the log context may hold an earlier job id.
    clear_contextvars()
    bind_contextvars(trace_id=request[TRACE_ID])
    try:
        response = await handler(request)
    except Exception as exception:
        error = _error_response(exception)
        response = web.json_response(error.body(), status=error.status, headers=error.headers)
    if not response.prepared:
        response.headers[TRACE_HEADER] = str(request[TRACE_ID])
    # Scheduled for later, so that the response is sent first.
    seconds = time.perf_counter() - started
    asyncio.get_running_loop().call_soon(record_request, request, response.status, seconds)
    return response


def _error_response(error: Exception) -> ErrorResponse:
    """Returns what to tell the client about an exception, and logs it if the server is at fault."""
    if isinstance(error, ApiError):
        if isinstance(error, Unavailable):
            log.warning("answered 503", reason=error.response.message)
        return error.response
    if isinstance(error, web.HTTPException):
        return ErrorResponse(
            status=error.status,
            message=_ROUTING_ERRORS.get(error.status, error.reason),
            headers={"Allow": error.headers["Allow"]} if "Allow" in error.headers else {},
        )
    log_failure("answering a request", error)
    return UNEXPECTED
