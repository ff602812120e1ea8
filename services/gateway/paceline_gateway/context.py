"""What handlers can reach: the process's parts, and the request's trace id."""

import asyncio
from dataclasses import dataclass, field
from uuid import UUID

from aiohttp import web

from paceline_gateway.settings import GatewaySettings
from paceline_runtime.bus import Bus


@dataclass(frozen=True)
class Gateway:
    settings: GatewaySettings
    bus: Bus
    stopping: asyncio.Event = field(default_factory=asyncio.Event)


GATEWAY = web.AppKey("gateway", Gateway)
TRACE_ID = web.RequestKey("trace_id", UUID)
TRACE_HEADER = "X-Trace-Id"


def header(request: web.Request, name: str) -> bytes:
    # aiohttp keeps bytes that are not UTF-8 as surrogates.
    return request.headers.get(name, "").strip().encode(errors="surrogateescape")
