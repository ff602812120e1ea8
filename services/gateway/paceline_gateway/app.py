"""Builds the gateway's aiohttp application and runs it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from aiohttp import web

from paceline_gateway.admission import add_quota_headers, report_limits_first
from paceline_gateway.auth import PRINCIPAL, Auth, install_auth
from paceline_gateway.bodies import BODY_READER, BodyReader, defer_continue, release_body_at_end
from paceline_gateway.connections import READ_BYTES, Connections, track_connection
from paceline_gateway.cors import install_cors
from paceline_gateway.middleware import request_middleware
from paceline_gateway.openapi import swagger
from paceline_gateway.routes import (
    activities,
    admin_reports,
    admin_settings,
    admin_users,
    admin_webhooks,
    calendar,
    coach,
    exports,
    me,
    pages,
    pairing,
    plans,
    saved_plans,
    status,
    strava,
)
from paceline_gateway.routes.admin_forwarding import warn_of_late_changes
from paceline_gateway.routing import GATEWAY, Gateway, Route
from paceline_gateway.runner_access import RUNNER_LIMITS, RunnerLimits, forbid_caching
from paceline_gateway.settings import GatewaySettings
from paceline_gateway.tracing import install_tracing
from paceline_gateway.uploads.imports import run_importer
from paceline_runtime.health import Ready, listening
from paceline_runtime.messaging.bus import open_bus
from paceline_runtime.service import run_service
from paceline_runtime.settings import load

NAME = "gateway"
# At shutdown, open requests get the timeout of a model call plus this long to finish.
SHUTDOWN_GRACE_SECONDS = 15

# Every route that the gateway serves, in the order of the OpenAPI document.
ROUTES = (
    *plans.routes,
    *exports.routes,
    *me.routes,
    *saved_plans.routes,
    *activities.routes,
    *calendar.routes,
    *pairing.routes,
    *coach.streaming_routes,
    *coach.one_shot_routes,
    *status.quota_routes,
    *strava.routes,
    *admin_settings.routes,
    *admin_users.routes,
    *admin_reports.routes,
    *admin_webhooks.routes,
    *pages.routes,
    *status.health_routes,
    *swagger.routes,
)


def main() -> None:
    settings = load(GatewaySettings)
    run_service(NAME, settings, lifespan(settings))


def build_app(gateway: Gateway) -> web.Application:
    """Returns an application that serves `gateway.routes`, each behind the key it declares."""
    # aiohttp would also inflate the bodies that no handler reads, so `BodyReader` decompresses.
    app = web.Application(handler_args={"auto_decompress": False, "read_bufsize": READ_BYTES})
    app[GATEWAY] = gateway
    app[RUNNER_LIMITS] = RunnerLimits(gateway.settings.runner_rate_limit)
    declared: dict[web.AbstractRoute, Route] = {}
    for route in gateway.routes:
        handler = report_limits_first(route.handler) if route.counted else route.handler
        if route.auth is Auth.ADMIN_KEY and route.method != "GET":
            handler = warn_of_late_changes(handler)
        for method in route.served_methods:
            added = app.router.add_route(method, route.path, handler, expect_handler=defer_continue)
            declared[added] = route
    limits = {added: route.body_limit for added, route in declared.items()}
    app[BODY_READER] = BodyReader(limits, _address_hash)
    app.middlewares.append(track_connection)
    install_tracing(app)
    app.middlewares.extend([request_middleware, release_body_at_end])
    install_cors(app, gateway.settings.cors_origins)
    install_auth(app, gateway.settings, {added: route.auth for added, route in declared.items()})
    app.on_response_prepare.extend([add_quota_headers, forbid_caching])
    app.cleanup_ctx.append(run_importer)
    return app


def _address_hash(request: web.Request) -> str:
    return request[PRINCIPAL].caller.ip_hash if PRINCIPAL in request else ""


@asynccontextmanager
async def lifespan(settings: GatewaySettings) -> AsyncIterator[Ready]:
    """Connects to NATS and serves HTTP until the context exits. Yields the readiness check."""
    async with AsyncExitStack() as stack:
        bus = await stack.enter_async_context(open_bus(NAME, settings))
        gateway = Gateway(settings, bus, ROUTES)
        runner = web.AppRunner(
            build_app(gateway),
            access_log=None,
            # A handler is cancelled when its client disconnects. Otherwise a long poll could
            # mark a plan as delivered although nobody received it.
            handler_cancellation=True,
            shutdown_timeout=settings.call_timeout_seconds + SHUTDOWN_GRACE_SECONDS,
        )
        connections = Connections()
        stack.callback(asyncio.create_task(connections.close_overdue_forever()).cancel)
        await stack.enter_async_context(
            listening(runner, settings.host, settings.port, "PACELINE_PORT", wrap=connections.wrap)
        )
        stack.callback(gateway.stopping.set)
        yield bus.ready
