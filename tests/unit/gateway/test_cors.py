"""Which origins are accepted, and which responses a page of one can read."""

import re
from contextlib import AsyncExitStack
from unittest.mock import AsyncMock

import pytest
from aiohttp.test_utils import TestClient, TestServer

from paceline_contracts.errors import Unavailable, api_error
from paceline_gateway.app import ROUTES, build_app
from paceline_gateway.auth import Auth
from paceline_gateway.routing import Gateway
from paceline_gateway.settings import GatewaySettings
from paceline_runtime.settings import load

SITE = "https://app.example.com"
ALLOW_ORIGIN = "Access-Control-Allow-Origin"
APP = {"Origin": SITE, "X-App-Key": "app"}


@pytest.fixture
def settings_with(monkeypatch):
    def settings_with(origins):
        values = {"APP_KEY": "app", "ADMIN_KEY": "admin", "NATS_URL": "nats://unused"}
        for name, value in (values | {"CORS_ORIGINS": origins}).items():
            monkeypatch.setenv(f"PACELINE_{name}", value)
        return load(GatewaySettings)

    return settings_with


@pytest.fixture
def bus():
    return AsyncMock(**{"request.side_effect": Unavailable("NATS")})


@pytest.fixture
async def start(bus, settings_with):
    async with AsyncExitStack() as clients:

        async def start(origins=SITE):
            app = build_app(Gateway(settings_with(origins), bus, ROUTES))
            return await clients.enter_async_context(TestClient(TestServer(app)))

        yield start


def preflight(client, path, method="POST", origin=SITE, names="x-app-key"):
    asking = {"Access-Control-Request-Method": method, "Access-Control-Request-Headers": names}
    return client.options(re.sub(r"{[^}]+}", "x", path), headers={"Origin": origin, **asking})


def cors_headers(response):
    return [name for name in response.headers if name.startswith(("Access-Control", "Vary"))]


@pytest.mark.parametrize(
    ("typed", "origins"),
    [
        ("", ()),
        ("*", ("*",)),
        (" HTTPS://App.Example.com:443/ ,http://localhost:5173,", (SITE, "http://localhost:5173")),
        ("http://example.com:80 https://a.com:80", ("http://example.com", "https://a.com:80")),
        ("capacitor://localhost/", ("capacitor://localhost",)),
        ("http://[::1]:3000", ("http://[::1]:3000",)),
        ("https://bücher.example", ("https://xn--bcher-kva.example",)),
    ],
)
def test_origins_are_read_as_browsers_send_them(settings_with, typed, origins):
    assert settings_with(typed).cors_origins == origins


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("app.example.com", "needs a scheme"),
        ("localhost:5173", "needs a scheme"),
        ("null", "needs a scheme"),
        ("https://example.com/app", "has no path"),
        ("https://example.com?a=1", "has no path"),
        ("https://*.example.com", "wildcard"),
        ("https://me:secret@example.com", "a scheme, a host and an optional port"),
        ("https://example.com:port", "a scheme, a host and an optional port"),
        ("https://a.com;https://b.com", "a scheme, a host and an optional port"),
        ('"https://example.com"', "a scheme, a host and an optional port"),
        ("file://", "a scheme, a host and an optional port"),
    ],
)
def test_what_is_no_origin_stops_the_start_and_says_why(settings_with, typed, cause):
    with pytest.raises(SystemExit, match=f"^PACELINE_CORS_ORIGINS: entry 2 .*{cause}"):
        settings_with(f"{SITE},{typed}")


async def test_a_preflight_of_each_app_route_needs_no_key_and_is_not_counted(start, bus):
    client = await start()
    names = (
        "authorization,content-type,idempotency-key,last-event-id,traceparent,tracestate,x-app-key"
    )

    for route in ROUTES:
        if route.auth is Auth.APP_KEY:
            response = await preflight(client, route.path, route.method, names=names)

            assert (response.status, response.headers[ALLOW_ORIGIN]) == (204, SITE), route.path
            assert route.method in response.headers["Access-Control-Allow-Methods"]
            assert response.headers["Access-Control-Allow-Headers"].split(", ") == names.split(",")
    assert not bus.mock_calls


async def test_a_page_can_read_every_error(start, bus):
    client = await start()
    responses = [
        await client.post("/api/preview-training-plan", headers=APP, json={}),
        await client.get("/api/config", headers={"Origin": SITE}),
        await client.get("/api/nothing", headers=APP),
        await client.put("/api/config", headers=APP),
        await client.post("/api/preview-training-plan", headers=APP, json={"a": "x" * 1_000_000}),
        await client.get("/api/config", headers=APP),
    ]
    bus.request.side_effect = api_error(429, "Over.")
    responses.append(await client.get("/api/config", headers=APP))

    assert [each.status for each in responses] == [400, 401, 404, 405, 413, 503, 429]
    for response in responses:
        assert (response.headers[ALLOW_ORIGIN], response.headers["Vary"]) == (SITE, "Origin")
        exposed = response.headers["Access-Control-Expose-Headers"].split(", ")
        assert {"Retry-After", "X-Trace-Id", "X-RateLimit-User-Remaining"} <= set(exposed)


@pytest.mark.parametrize("origin", [f"{SITE}.evil.example", "http://app.example.com", "null", "*"])
async def test_another_origin_is_allowed_nothing(start, origin):
    client = await start()

    refused = await preflight(client, "/api/chat", origin=origin)
    answered = await client.get("/health", headers={"Origin": origin})

    assert (refused.status, answered.status) == (403, 200)
    assert "PACELINE_CORS_ORIGINS" in (await refused.json())["message"]
    assert cors_headers(refused) == cors_headers(answered) == ["Vary"]


async def test_a_star_allows_every_origin_but_never_on_admin_routes(start):
    client = await start("*")
    paths = {route.path for route in ROUTES if route.auth is Auth.ADMIN_KEY}

    assert (await preflight(client, "/api/chat")).headers[ALLOW_ORIGIN] == "*"
    for path in (*paths, "/api/admin", "/api/admin/nothing", "/api/%61dmin/config", "/admin"):
        asked = await preflight(client, path)
        answered = await client.get(path, headers={"Origin": SITE, "X-Admin-Key": "admin"})

        assert asked.status in (401, 405), path
        assert cors_headers(asked) == cors_headers(answered) == [], path


async def test_with_no_origins_there_is_no_cors(start):
    client = await start("")

    asked, answered = await preflight(client, "/api/chat"), await client.get("/health")

    assert asked.status == 401
    assert cors_headers(asked) == cors_headers(answered) == []
