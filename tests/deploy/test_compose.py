"""The environment that the real Docker Compose works out for each service."""

import json
import re
import shutil

import pytest

from infra.smoke_compose import COMPOSE_OPTIONS
from paceline_stack import SERVICES
from paceline_stack.services import SECRETS
from tests.deploy.tools import ROOT, output_of
from tests.released.surface import read_settings

SETTINGS = read_settings()
REQUIRED = ("PACELINE_APP_KEY", "PACELINE_NATS_PASSWORD", "PACELINE_POSTGRES_PASSWORD")
# The image and the Compose file decide these.
ADDRESSES = {
    "PACELINE_HOST",
    "PACELINE_PORT",
    "PACELINE_METRICS_PORT",
    "PACELINE_NATS_URL",
    "PACELINE_DATABASE_URL",
}
MODEL_SERVICES = {"block-generator", "coach-stream"}
FAMILIES = {
    "providers.env": ("PACELINE_PROVIDER_GROQ_KEY", MODEL_SERVICES),
    "issuers.env": ("PACELINE_AUTH_MAIN_SECRET", {"gateway"}),
    "otel.env": ("OTEL_EXPORTER_OTLP_ENDPOINT", set(SERVICES)),
}


@pytest.fixture
def folder(tmp_path):
    """A checkout whose owner has filled in only what `.env.example` requires."""
    (tmp_path / "infra").mkdir()
    for name in ("docker-compose.yml", ".env.example", "infra/smoke-compose.yml"):
        shutil.copy(ROOT / name, tmp_path / name)
    example = (ROOT / ".env.example").read_text()
    (tmp_path / ".env").write_text(re.sub(r"(?m)^(\w+)=$", r"\1=secret", example))
    return tmp_path


def environments(folder, *options, env=None):
    command = ("docker-compose", *options, "--profile", "*", "config", "--format", "json")
    services = json.loads(output_of(*command, cwd=folder, env=env))["services"]
    # Compose shows a variable that the container will not have as null.
    return {
        name: {k: v for k, v in service.get("environment", {}).items() if v is not None}
        for name, service in services.items()
    }


def write_families(folder):
    for file, (variable, _) in FAMILIES.items():
        (folder / file).write_text(f"{variable}=from-{file}\n")


def test_a_variable_that_is_not_set_does_not_reach_a_container(folder):
    given = environments(folder)

    assert {variable for name in SERVICES for variable in given[name]} == {
        "PACELINE_APP_KEY",
        "PACELINE_DATABASE_URL",
        "PACELINE_NATS_URL",
        "TMPDIR",
    }


def test_each_setting_in_env_reaches_the_services_that_read_it_and_no_others(folder):
    variables = {variable for each in SETTINGS.values() for variable in each} - ADDRESSES
    with (folder / ".env").open("a") as file:
        file.writelines(f"{variable}=the {variable}\n" for variable in variables)

    given = environments(folder)

    for name, service in SERVICES.items():
        passed = {variable for variable, value in given[name].items() if value == f"the {variable}"}
        providers = SETTINGS["provider"] if name in MODEL_SERVICES else []
        assert passed == {*SETTINGS[name], *providers} - ADDRESSES, name
        assert given[name].keys() & SECRETS == service.secrets


def test_each_family_reaches_only_the_services_that_read_it(folder):
    write_families(folder)

    given = environments(folder)

    for file, (variable, readers) in FAMILIES.items():
        assert {
            name for name, env in given.items() if env.get(variable) == f"from-{file}"
        } == readers


def test_the_smoke_test_gets_none_of_a_deployments_settings(folder):
    write_families(folder)

    given = environments(folder, *COMPOSE_OPTIONS, env=dict.fromkeys(REQUIRED, "smoke"))

    assert given["gateway"]["PACELINE_APP_KEY"] == "smoke"
    assert not re.search("secret|from-", str(given))
