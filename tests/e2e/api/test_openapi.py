"""The OpenAPI document, its page, and whether the server keeps to what the document says."""

import asyncio
import re
import sys
from collections import Counter
from contextlib import asynccontextmanager
from datetime import UTC, datetime

import pytest
from openapi_spec_validator import OpenAPIV31SpecValidator

from paceline_gateway.app import ROUTES
from paceline_gateway.openapi.document import build_document
from tests.support.admin import ROOMY
from tests.support.api import new_address
from tests.support.fuzzing import CHECKS, Fuzzer

SEED = 1
CASES = 4


@pytest.fixture(scope="module")
def document():
    return build_document(ROUTES, datetime.now(UTC).date())


@asynccontextmanager
async def fuzzer_on(rig):
    """Fails unless the stack is left as it was found."""

    async def state():
        return [
            await rig.admin("GET", "/settings"),
            await rig.admin("GET", "/blocked"),
            await rig.sql("SELECT id FROM generations WHERE state = 'running' ORDER BY id"),
        ]

    before = await state()
    async with rig.nats() as client:
        jetstream = client.jetstream()
        last_event = (await jetstream.stream_info("STRAVA")).state.last_seq
        fuzzer = await asyncio.to_thread(Fuzzer, rig.stack)
        try:
            yield fuzzer
        finally:
            fuzzer.session.close()
            stream = (await jetstream.stream_info("STRAVA")).state
            for sequence in range(last_event + 1, stream.last_seq + 1):
                await jetstream.delete_msg("STRAVA", sequence)
    assert await state() == before


def test_the_document_is_valid_openapi_3_1(document):
    OpenAPIV31SpecValidator(document).validate()


async def test_a_starting_gateway_loads_neither_the_document_nor_the_viewer():
    code = "import sys, paceline_gateway.app; print(*sys.modules)"
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", code, stdout=-1)
    loaded = set((await process.communicate())[0].decode().split())

    assert "paceline_gateway.openapi.swagger" in loaded
    assert not loaded & {"paceline_gateway.openapi.document", "mkdocs_swagger_ui_tag"}


async def test_the_page_and_all_that_it_loads_come_from_the_gateway_with_no_key(rig):
    async def get(path):
        return await rig.runner().send("GET", f"/{path}", headers={"X-App-Key": None})

    page = await get("docs")
    links = set(re.findall(r'(?:src|href)="(?!data:)([^"]+)"', page.text))
    files = {link: await get(link) for link in links}

    assert {each.status for each in files.values()} == {200}
    assert "SwaggerUIBundle" in files["docs/swagger-ui-bundle.js"].text
    policy = dict(
        each.split(" ", 1) for each in page.headers["Content-Security-Policy"].split("; ")
    )
    assert policy["default-src"] == "'none'"
    assert set(policy.values()) <= {"'none'", "'self'", "data:"}
    assert not any(
        key in files["openapi.json"].text for key in (rig.stack.app_key, rig.stack.admin_key)
    )
    for other in ("swagger.py", "..%2Fapp.py"):
        assert (await get(f"docs/{other}")).status == 404


async def test_a_route_asks_for_a_key_exactly_if_the_document_says_so(rig, document):
    schemes = document["components"]["securitySchemes"]
    for path, item in document["paths"].items():
        for method, operation in item.items():
            answer = await rig.runner().send(
                method, re.sub(r"{\w+}", "x", path), headers={"X-App-Key": None}
            )
            asked = [answer.json["message"].split()[0]] if answer.status == 401 else []
            named = [schemes[name]["name"] for each in operation["security"][:1] for name in each]
            assert asked == named, path


@pytest.mark.slow
async def test_every_example_works(rig):
    async with fuzzer_on(rig) as fuzzer:
        for operation in fuzzer.operations:
            await asyncio.to_thread(fuzzer.send_example, operation)

    assert len(fuzzer.statuses) == len(fuzzer.operations)
    assert {route: seen for route, seen in fuzzer.statuses.items() if max(seen) >= 300} == {}


async def test_the_refusals_that_fuzzing_avoids_keep_to_the_document_too(rig):
    ip = new_address()
    async with fuzzer_on(rig) as fuzzer:
        case = fuzzer.schema["/api/stats"]["GET"].Case()

        async def status(**headers):
            headers = {"X-App-Key": rig.stack.app_key, "X-Forwarded-For": ip} | headers
            answer = await asyncio.to_thread(case.call, rig.stack.url, fuzzer.session, headers)
            case.validate_response(answer, checks=CHECKS)
            return answer.status_code

        try:
            assert await status(**{"X-App-Key": "wrong"}) == 401
            await rig.admin("PUT", "/config/rate-limits", {"ipLimit": 1})
            assert [await status(), await status()] == [200, 429]
            await rig.admin("POST", f"/ip/{ip}/block")
            assert await status() == 403
        finally:
            await rig.admin("DELETE", f"/ip/{ip}/block")
            await rig.admin("PUT", "/settings", ROOMY)


@pytest.mark.slow
@pytest.mark.timeout(480)  # It fuzzes every route, which takes minutes on a busy core.
async def test_generated_requests_get_no_500_and_only_documented_answers(rig):
    async with fuzzer_on(rig) as fuzzer:
        for operation in fuzzer.operations:
            await asyncio.to_thread(fuzzer.fuzz, operation, seed=SEED, cases=CASES)

    assert len(fuzzer.statuses) == len(fuzzer.operations)
    assert {route: seen for route, seen in fuzzer.statuses.items() if min(seen) >= 300} == {}
    statuses = sum(fuzzer.statuses.values(), Counter())
    assert statuses[200] > statuses.total() / 4
    assert statuses[400]
    assert not statuses[401] + statuses[429]
