"""Decides which requests are traced, and passes those to aiohttp's instrumentation."""

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from paceline_runtime.tracing.spans import TRACEPARENT, active_tracer

_TRACED = ("/api/", "/calendar/", "/pair")
# Apps and the operator's page read these again and again while they wait.
_POLLED = ("/api/training-plan-jobs/", "/api/me/imports/", "/api/admin/")


def install_tracing(app: web.Application) -> None:
    """Call it before `request_middleware` is installed, which takes its id from the trace."""
    if not (tracer := active_tracer()):
        return

    @web.middleware
    async def trace_request(request: web.Request, handler: Handler) -> web.StreamResponse:
        resource = request.match_info.route.resource
        route = resource.canonical if resource else ""
        is_poll = request.method in (hdrs.METH_GET, hdrs.METH_HEAD) and route.startswith(_POLLED)
        is_wanted = not is_poll or tracer.is_valid(request.headers.get(TRACEPARENT))
        if route.startswith(_TRACED) and is_wanted and _has_url(request):
            return await tracer.http_middleware(request, handler)
        return await handler(request)

    app.middlewares.append(trace_request)


def _has_url(request: web.Request) -> bool:
    """The instrumentation fails on a malformed `Host` header, which the routes do not mind."""
    try:
        _ = request.url.host, request.url.port, str(request.url)
    except ValueError:
        return False
    return True
