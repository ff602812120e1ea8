"""The admin routes, described."""

from datetime import date
from ipaddress import IPv4Address, IPv6Address
from typing import Annotated, Any, get_args

from pydantic import Field

from paceline_contracts import admin
from paceline_contracts.models import RequestType
from paceline_contracts.rpc import Endpoint
from paceline_gateway.admin_routes import ADMIN_PREFIX
from paceline_gateway.openapi.errors import INVALID
from paceline_gateway.openapi.operation import Body, Operation, Parameter, as_json

_GROUPING = f"({'|'.join(get_args(admin.Grouping))})"
_Groupings = Annotated[str, Field(pattern=f"^{_GROUPING}(,{_GROUPING})*$")]
_UserId = Annotated[str, Field(min_length=1, max_length=500)]

_KEY = Parameter("path", "key", admin.Name, "A key of the catalog.", "TERRA")
_USER = Parameter("path", "id", _UserId, "An `X-User-ID`, or a `hash:` of a report.", "runner-2")
_ADDRESS = Parameter("path", "ip", IPv4Address | IPv6Address, "One address.", "203.0.113.7")
_TERMS = Body(admin.BanTerms, {"reason": "Scraping"}, required=False)
_LIMIT = Parameter("query", "limit", admin.ChangeCount, "How many; 100 by default.", 20)
_USAGE_QUERY = [
    Parameter("query", "by", _Groupings, "What to group by; `day` by default.", "route,model"),
    Parameter("query", "from", date, "The first day, in UTC. By default the period is 30 days."),
    Parameter("query", "to", date, "The last day, in UTC; today by default."),
    Parameter("query", "user", str, "Only the calls of this user id, or of this `hash:`."),
]


def _admin(
    operation_id: str,
    route: str,
    endpoint: Endpoint[Any, Any],
    summary: str,
    *parameters: Parameter,
    body: Body | None = None,
) -> Operation:
    method, path = route.split()
    return Operation(
        operation_id,
        method,
        ADMIN_PREFIX + path,
        summary,
        as_json("What was asked for." if method == "GET" else "It is done.", endpoint.reply),
        body=body,
        parameters=parameters,
        errors={400: INVALID} if parameters else {},
    )


ADMIN = [
    _admin("readConfig", "GET /config", admin.READ_CONFIG, "Read the settings in force"),
    _admin(
        "setMapping",
        "PUT /config/models",
        admin.SET_MAPPING,
        "Give request types keys of the catalog, replacing all overrides",
        body=Body(dict[RequestType, admin.Name], {"COMPLEX": "GEMINI_FLASH"}),
    ),
    _admin(
        "setRateLimits",
        "PUT /config/rate-limits",
        admin.SET_RATE_LIMITS,
        "Change request quotas, or their windows in seconds",
        body=Body(admin.RateLimits, {"userLimit": 2_000}),
    ),
    _admin(
        "setBudgets",
        "PUT /config/budgets",
        admin.SET_BUDGETS,
        "Change budgets, or the premium allowance",
        body=Body(admin.Budgets, {"serviceDailyUsd": 25}),
    ),
    _admin(
        "setFeatures",
        "PUT /config/features",
        admin.SET_FEATURES,
        "Set feature flags, keeping the others unless _replace_all is true",
        body=Body(admin.Flags, {"strava_enabled": False}),
    ),
    _admin(
        "setModel",
        "PUT /models/{key}",
        admin.SET_MODEL,
        "Add a model to the catalog, or replace one",
        _KEY,
        body=Body(admin.Model, {"modelId": "vendor/model-id", "displayName": "Terra"}),
    ),
    _admin("deleteModel", "DELETE /models/{key}", admin.DELETE_MODEL, "Drop a custom model", _KEY),
    _admin("exportSettings", "GET /settings", admin.EXPORT_SETTINGS, "Export the settings file"),
    _admin(
        "importSettings",
        "PUT /settings",
        admin.IMPORT_SETTINGS,
        "Replace all settings with a settings file",
        body=Body(admin.Overrides, {"rateLimits": {"userLimit": 2_000}}),
    ),
    _admin("readChanges", "GET /changes", admin.READ_CHANGES, "List changes of settings", _LIMIT),
    _admin("blockUser", "POST /users/{id}/block", admin.BAN, "Block a user", _USER, body=_TERMS),
    _admin("unblockUser", "DELETE /users/{id}/block", admin.LIFT_BAN, "Unblock a user", _USER),
    _admin(
        "blockAddress", "POST /ip/{ip}/block", admin.BAN, "Block an address", _ADDRESS, body=_TERMS
    ),
    _admin(
        "unblockAddress", "DELETE /ip/{ip}/block", admin.LIFT_BAN, "Unblock an address", _ADDRESS
    ),
    _admin("readBlocked", "GET /blocked", admin.READ_BANS, "List who is blocked"),
    _admin("readUsage", "GET /usage", admin.READ_USAGE, "Report calls and costs", *_USAGE_QUERY),
]
