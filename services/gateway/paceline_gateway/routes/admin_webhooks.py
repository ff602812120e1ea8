"""Routes that list webhook deliveries, and send failed ones again."""

from functools import partial
from uuid import UUID

from paceline_contracts import webhooks
from paceline_gateway.openapi import spec
from paceline_gateway.openapi.spec import Parameter
from paceline_gateway.routes.admin_forwarding import declare_forwarding
from paceline_gateway.routing import RouteTable
from paceline_gateway.user_names import NAME_FORMS, hash_in_query
from paceline_gateway.validation import read_query

_DELIVERY_ID = Parameter(
    "path", "id", UUID, "The event's `webhook-id`.", "5d1f3c84-27ab-4e69-8b50-c6e9a0f47d12"
)
_OWNER = Parameter("query", "user", str, f"Only those of this user. {NAME_FORMS}")

routes = RouteTable("Admin")
_forward = partial(declare_forwarding, routes, done="The next attempt is due now.")

_forward(
    "GET /api/admin/webhooks",
    "listWebhooks",
    "List the webhook deliveries of the last 30 days, newest first",
    webhooks.LIST_WEBHOOKS,
    lambda request, _body: read_query(request) | {"userHash": hash_in_query(request)},
    parameters=[
        Parameter("query", "status", webhooks.DeliveryStatus, "Only those with this status."),
        Parameter("query", "job", UUID, "Only those of this job."),
        _OWNER,
        Parameter("query", "limit", webhooks.DeliveryCount, "How many; 50 by default.", 20),
    ],
)
_forward(
    "POST /api/admin/webhooks/{id}/retry",
    "retryWebhook",
    "Send one event again, whatever its status",
    webhooks.RETRY_WEBHOOKS,
    lambda request, _body: {"id": request.match_info["id"].strip()},
    parameters=[_DELIVERY_ID],
    errors={404: spec.error("There is no such delivery, or there are no admin routes.")},
)
_forward(
    "POST /api/admin/webhooks/retry",
    "retryFailedWebhooks",
    "Send every failed event again",
    webhooks.RETRY_WEBHOOKS,
    lambda request, _body: {"userHash": hash_in_query(request)},
    parameters=[_OWNER],
)
