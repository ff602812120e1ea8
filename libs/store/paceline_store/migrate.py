"""Brings the schema and the streams up to date."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import asyncpg
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from sqlalchemy import Connection, event, func, select, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection

from paceline_contracts.errors import Unavailable
from paceline_runtime.logs import configure_logs, log
from paceline_runtime.messaging.bus import connect_once
from paceline_runtime.messaging.topology import declare_streams
from paceline_runtime.settings import load
from paceline_store.database import SCHEMA_VERSION, StoreSettings
from paceline_store.engine import cause_of, close_engine, create_engine

# While a migration waits for a table, the services' statements on that table wait behind it.
TABLE_WAIT_MS = 2_000
RETRY_SECONDS = 5

# Two-number advisory locks cannot collide with the one-number locks taken on users.
_TRY_LOCK = select(func.pg_try_advisory_xact_lock(0x70616365, 1))
_LOCK_POLL_SECONDS = 0.2
# This also frees the snapshot of the statement before it, for which an index build would wait.
_STAY_IDLE = text("SET LOCAL idle_in_transaction_session_timeout = 0")
_NAME = "paceline-migrate"
_UPGRADER = "paceline-migrate-upgrade"
# Postgres goes on with the statement of a process that was killed, and it would clash with ours.
_END_ABANDONED_UPGRADE = text(f"""
    SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
    WHERE application_name = '{_UPGRADER}' AND state = 'active' AND pid <> pg_backend_pid()
        AND datname = current_database() AND usename = current_user
""")
_TABLE_IN_USE = (asyncpg.LockNotAvailableError, asyncpg.DeadlockDetectedError)
_NATS_ADVICE = "PACELINE_NATS_URL, and that JetStream runs on PACELINE_STREAM_REPLICAS servers"


def main() -> None:
    settings = load(StoreSettings)
    configure_logs("migrate", settings.log_level)
    for step, variable in (
        (migrate_schema, "PACELINE_DATABASE_URL"),
        (migrate_streams, _NATS_ADVICE),
    ):
        try:
            asyncio.run(step(settings))
        except Unavailable as error:
            raise SystemExit(f"Could not migrate ({cause_of(error)}). Check {variable}.") from None
    print("The schema and the streams are up to date.")


async def migrate_schema(settings: StoreSettings, *, to: str = "head") -> None:
    try:
        async with _migration_lock(settings):
            while not await _try_upgrade(settings, to):
                log.warning("a table is in use, perhaps by a backup, so the migration waits")
                await asyncio.sleep(RETRY_SECONDS)
    except DBAPIError as error:
        if error.connection_invalidated:
            raise Unavailable("Postgres") from error
        raise


async def _try_upgrade(settings: StoreSettings, to: str) -> bool:
    """Returns False if it rolled back, because another transaction kept a table from it."""
    try:
        async with _connect(settings, _UPGRADER) as connection:
            await connection.run_sync(_upgrade, to)
    except DBAPIError as error:
        if isinstance(error.driver_exception, _TABLE_IN_USE):
            return False
        raise
    return True


@asynccontextmanager
async def _migration_lock(settings: StoreSettings) -> AsyncIterator[None]:
    """The lock has a transaction of its own, because a migration that builds an index commits.

    Such a build waits for the end of each transaction in which it finds a statement running. So no
    statement may wait for this lock, and each try for it needs a new transaction.
    """
    async with _connect(settings, _NAME) as connection:
        while not await connection.scalar(_TRY_LOCK):
            await connection.rollback()
            await asyncio.sleep(_LOCK_POLL_SECONDS)
        await connection.execute(_STAY_IDLE)
        yield


@asynccontextmanager
async def begin_migration(settings: StoreSettings) -> AsyncIterator[AsyncConnection]:
    """Begins a transaction with no time limit, on a connection of its own."""
    async with _connect(settings, _NAME) as connection, connection.begin():
        yield connection


@asynccontextmanager
async def _connect(settings: StoreSettings, name: str) -> AsyncIterator[AsyncConnection]:
    engine = create_engine(settings.database_url, name=name, connections=1, statement_seconds=None)
    try:
        async with engine.connect() as connection:
            yield connection
    finally:
        await close_engine(engine)


def _upgrade(connection: Connection, to: str) -> None:
    # This transaction must end here, because Alembic commits only those that it begins.
    with connection.begin():
        connection.execute(_END_ABANDONED_UPGRADE)
        version = MigrationContext.configure(connection).get_current_revision() or ""
    # An older replica can start after a newer one has migrated, and Alembic would fail on a
    # revision that it does not know.
    if version > SCHEMA_VERSION:
        return
    event.listen(connection, "begin", _limit_waits_for_tables)
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "paceline_store:migrations")
    command.upgrade(config, to)


def _limit_waits_for_tables(connection: Connection) -> None:
    """This does not limit a concurrent index build, which runs outside any transaction."""
    connection.exec_driver_sql(f"SELECT set_config('lock_timeout', '{TABLE_WAIT_MS}', true)")


async def migrate_streams(settings: StoreSettings) -> None:
    async with connect_once(settings) as client:
        await declare_streams(client.jetstream(), settings)
