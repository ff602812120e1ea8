"""Settings and migrations: what an operator meets before any request."""

import asyncio
import json
import re
import sys
from pathlib import Path
from uuid import uuid4

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from paceline_gateway.settings import GatewaySettings
from paceline_llm.settings import OPENROUTER_URL, ProviderSettings
from paceline_quota.settings import QuotaSettings
from paceline_stack.process import until_ready
from paceline_store.database import SCHEMA_VERSION, StoreSettings
from paceline_store.migrate import begin_migration, migrate_schema
from paceline_store.tables import (  # noqa: F401 (they add to the metadata)
    coach,
    outbox,
    plans,
    providers,
    quota,
    training_log,
    usage_totals,
    webhooks,
)
from paceline_store.tables.columns import metadata
from tests.support.admin import SHARED_ENV
from tests.support.api import Job
from tests.support.rig import PLANS_ONLY

MOMENT = re.compile(r"'\d{4}-\d\d-\d\d [\d:.]+\+00'")
# Never connected to: each of these starts is refused first.
SERVERS = {
    "PACELINE_NATS_URL": "nats://nats.invalid",
    "PACELINE_DATABASE_URL": "postgresql://postgres.invalid/paceline",
    "PACELINE_APP_KEY": "key",
}


async def run(package, env):
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", package, env=env, stdout=-1, stderr=-1
    )
    _, errors = await process.communicate()
    return process.returncode, errors.decode()


@pytest.mark.parametrize(
    ("package", "variable", "value"),
    [
        ("paceline_gateway", "PACELINE_APP_KEY", ""),
        ("paceline_gateway", "PACELINE_METRICS_PORT", "8080"),
        ("paceline_planner", "PACELINE_DATABASE_URL", "mysql://me:hunter2@db.invalid/x"),
        ("paceline_block_generator", "PACELINE_LLM_API_KEY", "hunter2 hunter2"),
    ],
)
@pytest.mark.slow
async def test_a_bad_setting_stops_the_start_and_is_named_but_not_shown(package, variable, value):
    status, errors = await run(package, SERVERS | {variable: value})

    assert status == 1
    assert errors.startswith(variable)
    assert "hunter2" not in errors


@pytest.mark.parametrize(
    ("settings", "env", "named"),
    [
        (
            GatewaySettings,
            {"PACELINE_CALL_TIMEOUT_SECONDS": "600"},
            "PACELINE_SYNC_TIMEOUT_SECONDS",
        ),
        (GatewaySettings, {"PACELINE_STRAVA_VERIFY_TOKEN": "x"}, "PACELINE_STRAVA_SUBSCRIPTION_ID"),
        (QuotaSettings, {"PACELINE_POSTHOG_HOST": "https://x.invalid"}, "PACELINE_POSTHOG_KEY"),
        (QuotaSettings, {"PACELINE_POSTHOG_KEY": "x"}, "PACELINE_DIGEST_SECRET"),
        (ProviderSettings, {"PACELINE_LLM_MODEL": "small"}, "PACELINE_LLM_BASE_URL"),
        (ProviderSettings, {"PACELINE_LLM_BASE_URL": OPENROUTER_URL}, "OPENROUTER_API_KEY"),
    ],
)
def test_settings_that_hardly_go_together_are_doubted_by_name(monkeypatch, settings, env, named):
    for name, value in SERVERS.items():
        monkeypatch.setenv(name, value)
    assert list(settings().warnings()) == []

    monkeypatch.setenv(*next(iter(env.items())))
    (doubt,) = settings().warnings()
    assert named in doubt


async def test_what_an_earlier_schema_held_opens_whole_and_its_running_job_finishes(new_rig):
    rig = await new_rig(replicas=PLANS_ONLY)
    services = rig.stack.processes()[3:]
    for replica in services:
        replica.kill()
    settings = StoreSettings(
        database_url=rig.stack.database_url, nats_url=rig.stack.nats_url, lease_seconds=2
    )
    await rig.sql("DROP SCHEMA public CASCADE"), await rig.sql("CREATE SCHEMA public")
    await migrate_schema(settings, to="0003")
    stored = (Path(__file__).parent / "stored/0003.sql").read_text()
    # As if it had been written just now.
    written = MOMENT.search(stored)[0]
    stored = MOMENT.sub(rf"now() + (timestamptz \g<0> - timestamptz {written})", stored)
    for statement in stored.splitlines()[1:]:
        await rig.sql(statement)
    (plan,) = await rig.sql("SELECT result FROM generations WHERE state = 'completed'")

    await migrate_schema(settings)
    for replica in services:
        replica.launch()
    until_ready(services)

    runner = rig.runner(id="runner-1")
    complete, deleted, failed, running = (
        Job(runner, f"00000000-0000-4000-8000-00000000000{n}") for n in "1234"
    )
    assert await complete.plan() == json.loads(plan[0]) | {"status": "complete"}
    assert ((await deleted.get()).status, (await failed.outcome())["status"]) == (404, "failed")
    await running.plan()
    assert await rig.weeks_asked() == [[3, 4]]
    listed = (await rig.admin("GET", "/jobs"))["jobs"]
    assert [(job["status"], job["callCount"]) for job in reversed(listed)] == [
        ("complete", 1),
        ("deleted", 0),
        ("failed", 1),
        ("complete", 2),
    ]
    await rig.admin("POST", f"/jobs/{failed.id}/retry")
    await failed.plan()


@pytest.mark.slow
async def test_a_migration_names_what_is_wrong_with_the_url_and_does_not_show_it(stack):
    url = f"{stack.database_url}misspelt"
    env = {"PACELINE_DATABASE_URL": url, "PACELINE_NATS_URL": stack.nats_url}

    assert await run("paceline_store", env) == (
        1,
        "Could not migrate (the database does not exist). Check PACELINE_DATABASE_URL.\n",
    )


@pytest.mark.slow
async def test_two_migrations_at_once_leave_the_expected_tables_and_accept_a_later_schema(rig):
    name = f"empty_{uuid4().hex}"
    await rig.sql(f"CREATE DATABASE {name}")
    url = f"{rig.stack.database_url.rsplit('/', 1)[0]}/{name}"
    env = {
        "PACELINE_DATABASE_URL": url,
        "PACELINE_NATS_URL": rig.stack.nats_url,
        "PACELINE_LEASE_SECONDS": SHARED_ENV["PACELINE_LEASE_SECONDS"],
    }

    assert await asyncio.gather(*(run("paceline_store", env) for _ in range(2))) == [(0, "")] * 2

    settings = StoreSettings(database_url=url, nats_url=rig.stack.nats_url)
    async with begin_migration(settings) as connection:
        drift = await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), metadata)
        )
        version = await connection.scalar(text("SELECT version_num FROM alembic_version"))
    assert version == SCHEMA_VERSION
    assert drift == []

    # An older replica migrates when it starts, perhaps after a newer one has.
    async with begin_migration(settings) as connection:
        await connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    assert await run("paceline_store", env) == (0, "")
