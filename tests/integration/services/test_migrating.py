"""Migrations that meet a long transaction, another migration, or what a killed one left."""

import asyncio
import sys
from uuid import uuid4

import asyncpg
import pytest

from paceline_store import migrate
from paceline_store.database import SCHEMA_VERSION, StoreSettings
from tests.support.waiting import until

WAITING = """
    SELECT pid FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event_type = 'Lock' AND query ^@ $1
"""


@pytest.fixture
async def released(settings):
    """A database with the first release's schema: its settings, and two connections to it."""
    server, name = settings.database_url.get_secret_value(), f"released_{uuid4().hex}"
    url = f"{server.rsplit('/', 1)[0]}/{name}"
    admin = await asyncpg.connect(server)
    await admin.execute(f"CREATE DATABASE {name}")
    own = StoreSettings(database_url=url, nats_url=settings.nats_url)
    await migrate.migrate_schema(own, to="0004")
    yield own, await asyncpg.connect(url), await asyncpg.connect(url)
    await admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
    await admin.close()


async def test_a_migration_that_waits_for_a_backup_lets_the_services_work(released, monkeypatch):
    settings, backup, service = released
    monkeypatch.setattr(migrate, "TABLE_WAIT_MS", 300)
    monkeypatch.setattr(migrate, "RETRY_SECONDS", 0.1)
    await backup.execute("BEGIN; LOCK TABLE outbox IN ACCESS SHARE MODE")
    migration = asyncio.create_task(migrate.migrate_schema(settings))
    await until(lambda: service.fetchval(WAITING, ""))

    await service.execute("SELECT FROM generations, outbox", timeout=10)

    await backup.execute("COMMIT")
    await migration
    assert await service.fetchval("SELECT version_num FROM alembic_version") == SCHEMA_VERSION


@pytest.mark.slow
async def test_a_migration_ends_the_index_build_of_one_that_was_killed(released):
    settings, reader, watcher = released
    # A concurrent build waits for this snapshot.
    await reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    env = {
        "PACELINE_DATABASE_URL": settings.database_url.get_secret_value(),
        "PACELINE_NATS_URL": settings.nats_url.get_secret_value(),
    }
    killed = await asyncio.create_subprocess_exec(sys.executable, "-m", "paceline_store", env=env)
    try:
        abandoned = await until(lambda: watcher.fetchval(WAITING, "CREATE INDEX CONCURRENTLY"))
    finally:
        killed.kill()
        await killed.wait()

    migration = asyncio.create_task(migrate.migrate_schema(settings))

    async def builds_anew():
        return await watcher.fetchval(WAITING, "CREATE INDEX CONCURRENTLY") not in (None, abandoned)

    await until(builds_anew)
    await reader.execute("COMMIT")
    await migration
    assert await watcher.fetchval("SELECT version_num FROM alembic_version") == SCHEMA_VERSION
    assert await watcher.fetchval("SELECT bool_and(indisvalid) FROM pg_index")


async def test_an_index_build_never_waits_for_a_migration_that_waits_for_it(released):
    settings, reader, watcher = released
    await reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    migrations = asyncio.gather(*(migrate.migrate_schema(settings) for _ in range(2)))
    await until(lambda: watcher.fetchval(WAITING, "CREATE INDEX CONCURRENTLY"))

    # The build may wait for any transaction of the second migration, so each of them must end.
    await until(
        lambda: watcher.fetchval("""
            SELECT count(*) = 1 FROM pg_stat_activity WHERE datname = current_database()
                AND application_name = 'paceline-migrate' AND query ^@ 'ROLLBACK' AND state = 'idle'
        """)
    )

    await reader.execute("COMMIT")
    await migrations
