"""Bringing the schema and the streams up to date."""

import asyncio
from functools import partial

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection, NullPool, func, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from paceline_contracts.errors import Unavailable
from paceline_runtime.bus import connected_briefly
from paceline_runtime.logs import configure_logs
from paceline_runtime.settings import load
from paceline_runtime.streams import declare_streams
from paceline_store.database import StoreSettings
from paceline_store.pool import cause_of, connect

# Two-number advisory locks cannot collide with the one-number locks taken on users.
_MIGRATION_LOCK = (0x70616365, 1)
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
        async with alembic_engine(settings).begin() as connection:
            await connection.execute(select(func.pg_advisory_xact_lock(*_MIGRATION_LOCK)))
            await connection.run_sync(_upgrade, to)
    except DBAPIError as error:
        if error.connection_invalidated:
            raise Unavailable("Postgres") from error
        raise


def alembic_engine(settings: StoreSettings) -> AsyncEngine:
    creator = partial(
        connect, settings.database_url, name="paceline-migrate", statement_seconds=None
    )
    return create_async_engine("postgresql+asyncpg://", async_creator=creator, poolclass=NullPool)


def _upgrade(connection: Connection, to: str) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "paceline_store:migrations")
    command.upgrade(config, to)


async def migrate_streams(settings: StoreSettings) -> None:
    async with connected_briefly(settings) as client:
        await declare_streams(client.jetstream(), settings)
