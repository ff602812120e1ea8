"""The admin routes. The quota service does the work."""

from collections.abc import Awaitable, Callable
from datetime import UTC, date, datetime
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import Field

from paceline_contracts import admin
from paceline_contracts.errors import refused
from paceline_contracts.identity import address_of, hash_of_address, hash_of_named_user
from paceline_contracts.rpc import Endpoint
from paceline_contracts.wire import Moment, Wire
from paceline_gateway.bodies import json_answer, read_object, validated
from paceline_gateway.context import GATEWAY

ADMIN_PREFIX = "/api/admin"
# A report may add up millions of rows.
ANSWER_SECONDS = 25

Fields = dict[str, Any]


class _Period(Wire):
    first: Moment | None = Field(default=None, alias="from")
    last: Moment | None = Field(default=None, alias="to")


async def _nothing(_request: web.Request) -> Fields:
    return {}


async def _key(request: web.Request) -> Fields:
    return {"key": request.match_info["key"]}


async def _keyed_model(request: web.Request) -> Fields:
    return await read_object(request) | await _key(request)


async def _mapping(request: web.Request) -> Fields:
    return {"mapping": await read_object(request)}


async def _features(request: web.Request) -> Fields:
    features = await read_object(request)
    return {"_replace_all": features.pop("_replace_all", False), "features": features}


async def _party(request: web.Request) -> Fields:
    if "ip" in request.match_info:
        try:
            address = address_of(request.match_info["ip"])
        except ValueError:
            raise refused(400, "ip: must be one IPv4 or IPv6 address") from None
        return {"scope": "ip", "name": str(address), "hash": hash_of_address(address)}
    name = request.match_info["id"].strip()
    if not name.isprintable():
        raise refused(400, "id: must be printable text")
    return {"scope": "user", "name": name, "hash": hash_of_named_user(name)}


async def _ban_order(request: web.Request) -> Fields:
    terms = validated(await read_object(request) if request.body_exists else {}, admin.BanTerms)
    return {"party": await _party(request), "terms": terms}


async def _changes_query(request: web.Request) -> Fields:
    return dict(request.query)


async def _usage_query(request: web.Request) -> Fields:
    query = {name: text.strip() for name, text in request.query.items() if text.strip()}
    period, user = validated(query, _Period), query.get("user")
    return {
        "by": query.get("by", "day").lower().replace(",", " ").split(),
        "from": _day_of(period.first),
        "to": _day_of(period.last),
        "userHash": hash_of_named_user(user) if user else None,
    }


def _day_of(moment: date | None) -> date | None:
    return moment.astimezone(UTC).date() if isinstance(moment, datetime) else moment


def _relay(
    endpoint: Endpoint[Any, Any], read: Callable[[web.Request], Awaitable[Fields]]
) -> Handler:
    async def relay(request: web.Request) -> web.Response:
        asked = validated(await read(request), endpoint.request)
        return json_answer(
            await request.app[GATEWAY].bus.ask(endpoint, asked, within=ANSWER_SECONDS)
        )

    return relay


_TABLE: list[tuple[str, str, Endpoint[Any, Any], Callable[[web.Request], Awaitable[Fields]]]] = [
    ("GET", "/config", admin.READ_CONFIG, _nothing),
    ("PUT", "/config/models", admin.SET_MAPPING, _mapping),
    ("PUT", "/config/rate-limits", admin.SET_RATE_LIMITS, read_object),
    ("PUT", "/config/budgets", admin.SET_BUDGETS, read_object),
    ("PUT", "/config/features", admin.SET_FEATURES, _features),
    ("PUT", "/models/{key}", admin.SET_MODEL, _keyed_model),
    ("DELETE", "/models/{key}", admin.DELETE_MODEL, _key),
    ("GET", "/settings", admin.EXPORT_SETTINGS, _nothing),
    ("PUT", "/settings", admin.IMPORT_SETTINGS, read_object),
    ("GET", "/changes", admin.READ_CHANGES, _changes_query),
    ("POST", "/users/{id:[^/]+}/block", admin.BAN, _ban_order),
    ("DELETE", "/users/{id:[^/]+}/block", admin.LIFT_BAN, _party),
    ("POST", "/ip/{ip}/block", admin.BAN, _ban_order),
    ("DELETE", "/ip/{ip}/block", admin.LIFT_BAN, _party),
    ("GET", "/blocked", admin.READ_BANS, _nothing),
    ("GET", "/usage", admin.READ_USAGE, _usage_query),
]

routes = [
    web.route(method, ADMIN_PREFIX + path, _relay(endpoint, read))
    for method, path, endpoint, read in _TABLE
]
