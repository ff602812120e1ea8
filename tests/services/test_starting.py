"""Settings and migrations: what an operator meets before any request."""

import asyncio
import sys
from uuid import uuid4

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from paceline_store import coach_tables, quota_tables, tables  # noqa: F401 (they add to the metadata)
from paceline_store.columns import metadata
from paceline_store.database import StoreSettings, create_engine

# Never connected to: each of these starts is refused first.
SERVERS = {
    "PACELINE_NATS_URL": "nats://nats.invalid",
    "PACELINE_DATABASE_URL": "postgresql://postgres.invalid/paceline",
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
        ("paceline_planner", "PACELINE_DATABASE_URL", "mysql://me:hunter2@db.invalid/x"),
        ("paceline_block_generator", "PACELINE_LLM_API_KEY", "hunter2 hunter2"),
    ],
)
async def test_a_bad_setting_stops_the_start_and_is_named_but_not_shown(package, variable, value):
    status, errors = await run(package, SERVERS | {variable: value})

    assert status == 1
    assert errors.startswith(variable)
    assert "hunter2" not in errors


async def test_two_migrations_at_once_leave_exactly_the_tables_that_the_code_expects(rig):
    name = f"empty_{uuid4().hex}"
    await rig.sql(f"CREATE DATABASE {name}")
    url = f"{rig.stack.database_url.rsplit('/', 1)[0]}/{name}"
    env = {
        "PACELINE_DATABASE_URL": url,
        "PACELINE_NATS_URL": rig.stack.nats_url,
        "PACELINE_LEASE_SECONDS": "2",
    }

    assert await asyncio.gather(*(run("paceline_store", env) for _ in range(2))) == [(0, "")] * 2

    settings = StoreSettings(database_url=url, nats_url=rig.stack.nats_url)
    engine = create_engine(settings, statement_seconds=None)
    async with engine.connect() as connection:
        drift = await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), metadata)
        )
    await engine.dispose()
    assert drift == []
