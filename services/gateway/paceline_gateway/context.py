"""What handlers can reach: the process's parts, and who is calling."""

import asyncio
from dataclasses import dataclass, field
from hashlib import sha256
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


def header(request: web.Request, name: str) -> bytes:
    # aiohttp keeps bytes that are not UTF-8 as surrogates.
    return request.headers.get(name, "").strip().encode(errors="surrogateescape")


def user_hash(request: web.Request) -> str:
    # The prefixes keep a client from passing as an anonymous one by naming its address.
    user_id = header(request, "X-User-ID")
    identity = b"user:" + user_id if user_id else f"ip:{request.remote}".encode()
    return sha256(identity).hexdigest()[:32]
