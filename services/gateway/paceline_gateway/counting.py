"""Putting a route behind the quota service."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import wraps

from aiohttp import web
from aiohttp.typedefs import Handler

from paceline_contracts.errors import Refused, Unavailable
from paceline_contracts.identity import hash_of_key
from paceline_contracts.models import Route
from paceline_contracts.quota import (
    ADMIT,
    VET,
    WITHDRAW,
    Admitted,
    Application,
    Withdrawal,
    quota_headers,
)
from paceline_gateway.callers import caller_of
from paceline_gateway.context import GATEWAY, TRACE_ID

_ADMITTED = web.RequestKey("admitted", Admitted)


def counted(handler: Handler) -> Handler:
    """For a handler that reads its request before admission: a 403 or 429 goes before its 400."""

    @wraps(handler)
    async def vetted(request: web.Request) -> web.StreamResponse:
        try:
            return await handler(request)
        except Refused as error:
            if error.refusal.status in (400, 413, 422) and _ADMITTED not in request:
                with suppress(Unavailable):
                    request[_ADMITTED] = await request.app[GATEWAY].bus.ask(VET, caller_of(request))
            raise

    return vetted


@asynccontextmanager
async def admitting(
    request: web.Request,
    route: Route | None = None,
    *,
    key: bytes | None = None,
    request_type: str | None = None,
    model: str | None = None,
) -> AsyncIterator[Admitted]:
    """Counts the request, and takes the count back if the block refuses it."""
    bus, caller = request.app[GATEWAY].bus, caller_of(request)
    application = Application(
        caller=caller,
        trace_id=request[TRACE_ID],
        route=route,
        key_hash=hash_of_key(caller.user_hash, route, key) if route and key else None,
        request_type=request_type,
        model=model,
    )
    admitted = request[_ADMITTED] = await bus.ask(ADMIT, application)
    try:
        yield admitted
    except Refused as error:
        # After a 503 the work may have been taken all the same. Under a key, the count stays
        # for the resend, which can then never meet a 429.
        if error.refusal.status < 500 or (error.refusal.status == 503 and not key):
            withdrawal = Withdrawal(
                caller=caller,
                counted_at=admitted.counted_at,
                admission_id=admitted.admission.id if admitted.admission else None,
            )
            with suppress(Refused):
                await asyncio.shield(bus.ask(WITHDRAW, withdrawal))
        raise


async def add_quota_headers(request: web.Request, response: web.StreamResponse) -> None:
    if admitted := request.get(_ADMITTED):
        response.headers.update(quota_headers(admitted.quotas))
