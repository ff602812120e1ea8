"""Forwards admin requests to services, and declares the routes that do nothing else."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from paceline_contracts.errors import NoReply
from paceline_contracts.rpc.endpoint import Endpoint
from paceline_gateway.auth import Auth
from paceline_gateway.openapi import spec
from paceline_gateway.openapi.spec import Body, Json, Parameter
from paceline_gateway.routing import GATEWAY, RouteTable
from paceline_gateway.validation import json_response, read_object, validate

# This is long because a report may add up millions of rows.
TIMEOUT_SECONDS = 25
DONE = "It is done."
_MAY_STILL_APPLY = (
    "A service did not answer in time, and may still carry this out. Check before you repeat it."
)


def warn_of_late_changes(handler: Handler) -> Handler:
    """Wraps a route that changes something. A service that was only slow still gets the request."""

    async def handle(request: web.Request) -> web.StreamResponse:
        try:
            return await handler(request)
        except NoReply as error:
            error.response = error.response.model_copy(update={"message": _MAY_STILL_APPLY})
            raise

    return handle


def declare_forwarding(
    routes: RouteTable,
    method_and_path: str,
    operation_id: str,
    summary: str,
    endpoint: Endpoint[Any, Any],
    build: Callable[[web.Request, Json], Json] = lambda request, body: body | request.match_info,
    *,
    parameters: Sequence[Parameter] = (),
    body: Body | None = None,
    done: str = DONE,
    errors: Mapping[int, spec.Response] | None = None,
) -> None:
    """Declares a route that sends one message to `endpoint` and returns the reply.

    `build` makes the message's fields from the request and its JSON body. `done` describes the
    response to a change.
    """
    outcome = "What was asked for." if method_and_path.startswith("GET") else done

    @routes.add(
        method_and_path,
        summary,
        operation_id=operation_id,
        auth=Auth.ADMIN_KEY,
        parameters=parameters,
        body=body,
        response=spec.json(outcome, endpoint.reply),
        errors={**({400: spec.INVALID} if parameters else {}), **(errors or {})},
    )
    async def handler(request: web.Request) -> web.Response:
        has_body = body and (body.required or request.body_exists)
        fields = build(request, await read_object(request) if has_body else {})
        message = validate(fields, endpoint.request)
        bus = request.app[GATEWAY].bus
        return json_response(await bus.request(endpoint, message, timeout_seconds=TIMEOUT_SECONDS))
