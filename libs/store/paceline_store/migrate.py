"""Brings the schema and the streams up to date."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from sqlalchemy import Connection, func, select, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection

from paceline_contracts.errors import Unavailable
from paceline_runtime.logs import configure_logs
from paceline_runtime.messaging.bus import connect_once
from paceline_runtime.messaging.topology import declare_streams
from paceline_runtime.settings import load
from paceline_store.database import SCHEMA_VERSION, StoreSettings
from paceline_store.engine import (
    cause_of,
    close_engine,
    create_engine,
)

# Two-number advisory locks cannot collide with the one-number locks taken on users.
_TRY_LOCK = select(func.pg_try_advisory_xact_lock(0x70616365, 1))
_LOCK_POLL_SECONDS = 0.2
# This also frees the snapshot of the statement before it, for which an index build would wait.
_STAY_IDLE = text("SET LOCAL idle_in_transaction_session_timeout = 0")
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
        async with begin_migration(settings) as lock_holder, _connect(settings) as connection:
            await _take_migration_lock(lock_holder)
            await connection.run_sync(_upgrade, to)
    except DBAPIError as error:
        if error.connection_invalidated:
            raise Unavailable("Postgres") from error
        raise


async def _take_migration_lock(connection: AsyncConnection) -> None:
    """The lock has a transaction of its own, because a migration that builds an index commits.

    Such a build waits for every running statement, so no statement may wait for this lock.
    """
    while not await connection.scalar(_TRY_LOCK):
        await connection.execute(_STAY_IDLE)
        await asyncio.sleep(_LOCK_POLL_SECONDS)
    await connection.execute(_STAY_IDLE)


@asynccontextmanager
async def begin_migration(settings: StoreSettings) -> AsyncIterator[AsyncConnection]:
    """Begins a transaction with no time limit, on a connection of its own."""
    async with _connect(settings) as connection, connection.begin():
        yield connection


@asynccontextmanager
async def _connect(settings: StoreSettings) -> AsyncIterator[AsyncConnection]:
    engine = create_engine(
        settings.database_url, name="paceline-migrate", connections=1, statement_seconds=None
    )
    try:
        async with engine.connect() as connection:
            yield connection
    finally:
        await close_engine(engine)


def _upgrade(connection: Connection, to: str) -> None:
    # This transaction must end here, because Alembic commits only those that it begins.
    with connection.begin():
        version = MigrationContext.configure(connection).get_current_revision() or ""
    # An older replica can start after a newer one has migrated, and Alembic would fail on a
    # revision that it does not know.
    if version > SCHEMA_VERSION:
        return
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "paceline_store:migrations")
    command.upgrade(config, to)


async def migrate_streams(settings: StoreSettings) -> None:
    async with connect_once(settings) as client:
        await declare_streams(client.jetstream(), settings)
