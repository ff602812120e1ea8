"""Settings for the shared stack, where every test's requests come from one address."""

import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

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
