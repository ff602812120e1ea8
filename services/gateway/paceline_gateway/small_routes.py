"""The routes that only say that the gateway is there."""

from datetime import UTC, datetime

from aiohttp import web

routes = web.RouteTableDef()


@routes.get("/")
async def root(_request: web.Request) -> web.Response:
    return _status("ok")


@routes.get("/health")
async def health(_request: web.Request) -> web.Response:
    return _status("healthy")


def _status(word: str) -> web.Response:
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return web.json_response({"status": word, "timestamp": now})
