"""Settings for the shared stack, where every test's requests come from one address."""

import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

STRAVA_TOKEN = "strava-token"
STRAVA_SUBSCRIPTION = 4711
SHARED_ENV = {
    # Sweeps follow from the lease, and at two seconds an idle stack takes a fifth of a core.
    "PACELINE_LEASE_SECONDS": "5",
    "PACELINE_TRUSTED_PROXIES": "127.0.0.1",
    "PACELINE_STRAVA_VERIFY_TOKEN": STRAVA_TOKEN,
    "PACELINE_STRAVA_SUBSCRIPTION_ID": str(STRAVA_SUBSCRIPTION),
}
ROOMY = {"rateLimits": {"ipLimit": 1_000_000}}


def import_settings(stack, settings):
    connection = HTTPConnection(urlsplit(stack.url).netloc)
    try:
        headers = {"X-Admin-Key": stack.admin_key}
        connection.request("PUT", "/api/admin/settings", json.dumps(settings), headers)
        answer = connection.getresponse()
        assert answer.status == 200, answer.read()
    finally:
        connection.close()
