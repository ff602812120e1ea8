"""Checks docker-compose.yml and the Dockerfile by reading them, without Docker."""

import asyncio
import json
import re
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml

from infra import smoke_compose
from paceline_stack import SERVICES
from tests.support import containers

ROOT = Path(__file__).parents[3]
TEXT = (ROOT / "docker-compose.yml").read_text()
COMPOSE = yaml.safe_load(TEXT)["services"]
DOCKERFILE = (ROOT / "infra/Dockerfile").read_text()


@pytest.mark.parametrize("name", SERVICES)
def test_a_service_starts_after_the_migration_and_may_finish_its_calls(name):
    service = COMPOSE[name]
    assert service["command"] == ["serve", name]
    assert service["depends_on"]["migrate"] == {"condition": "service_completed_successfully"}
    assert int(service["stop_grace_period"].removesuffix("s")) > 75 + 15


def test_nothing_stops_the_generator_from_scaling():
    assert not COMPOSE["block-generator"].keys() & {"ports", "container_name", "volumes"}


@pytest.mark.parametrize("name", ["nats", "postgres"])
def test_a_server_is_health_checked_and_keeps_its_data(name):
    assert COMPOSE["migrate"]["depends_on"][name] == {"condition": "service_healthy"}
    assert COMPOSE[name]["healthcheck"]["test"]
    assert any(volume.startswith(f"{name}:") for volume in COMPOSE[name]["volumes"])


def test_the_gateway_keeps_uploads_on_a_volume_and_not_in_memory():
    gateway = COMPOSE["gateway"]
    folder = gateway["environment"]["TMPDIR"]
    assert gateway["volumes"] == [f"uploads:{folder}"]
    assert folder not in gateway["tmpfs"]


def test_ports_are_published_on_loopback_only():
    ports = [port for service in COMPOSE.values() for port in service.get("ports", [])]
    assert {port.partition(":")[0] for port in ports} == {"127.0.0.1"}


def test_no_key_or_password_has_a_default():
    required = {"PACELINE_APP_KEY", "PACELINE_NATS_PASSWORD", "PACELINE_POSTGRES_PASSWORD"}
    uses = set(re.findall(r"\$\{(\w+(?:_KEY|_PASSWORD))(..)", TEXT))
    assert uses == {(name, ":?") for name in required}
    example = (ROOT / ".env.example").read_text()
    assert set(re.findall(r"^(\w+)=(.*)", example, re.M)) == {(name, "") for name in required}


def test_the_image_runs_unprivileged_with_a_health_check():
    assert re.findall(r"^USER (\d+)$", DOCKERFILE, re.M) == ["10001"]
    assert re.search(r"^HEALTHCHECK .*/ready", DOCKERFILE, re.M)


def test_the_fixtures_use_the_deployments_images():
    assert COMPOSE["nats"]["image"] == containers.NATS_IMAGE
    assert COMPOSE["postgres"]["image"] == containers.POSTGRES_IMAGE


async def test_the_smoke_tests_plan_and_the_images_health_check_work_on_a_local_stack(stack, sim):
    await asyncio.to_thread(smoke_compose.make_plan, stack.url, stack.app_key)
    assert len((await sim.bill()).calls) == smoke_compose.BLOCKS

    _, *arguments = json.loads(re.search(r"^HEALTHCHECK .* CMD (.*)", DOCKERFILE, re.M)[1])
    port = urlsplit(stack.replicas("planner")[0].metrics_url).port
    check = await asyncio.create_subprocess_exec(
        sys.executable, *arguments, env={"PACELINE_METRICS_PORT": str(port)}
    )
    assert await check.wait() == 0
