"""Connections and transactions. Postgres being away is always an `Unavailable`."""

import asyncio
import math
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar
from uuid import UUID, uuid4

import asyncpg
from pydantic import Field, SecretStr, field_validator
from pydantic_core import from_json, to_json
from sqlalchemy import (
    BigInteger,
    CursorResult,
    Executable,
    Row,
    event,
    exc,
    func,
    insert,
    literal,
    select,
    text,
)
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine
from sqlalchemy.pool import ConnectionPoolEntry

from paceline_contracts.errors import Unavailable
from paceline_contracts.events import Event
from paceline_runtime.settings import ServiceSettings, check_url
from paceline_store.tables import outbox

CONNECT_SECONDS = 3
STATEMENT_SECONDS = 20
SERVICE_SESSION = "paceline"
# Migrations only add, so a service runs on this version of the schema or any later one.
SCHEMA_VERSION = "0004"
_OLD_SCHEMA = "The schema (run `paceline migrate`)"
_OLD_SCHEMA_STATES = (asyncpg.UndefinedTableError.sqlstate, asyncpg.UndefinedColumnError.sqlstate)
# Connection, rollback to retry, out of resources, shutdown, and a standby that cannot write.
_PASSING_STATES = ("08", "40", "53", "57", "25006", "25P03")

Result = TypeVar("Result")
Rows = CursorResult[*tuple[Any, ...]]
Record = Row[*tuple[Any, ...]]
# For one run of a statement, or for one run each.
Values = Mapping[str, Any] | Sequence[Mapping[str, Any]] | None


class StoreSettings(ServiceSettings):
    database_url: SecretStr
    database_connections: Annotated[int, Field(ge=1, le=1_000)] = 8

    @field_validator("database_url")
    @classmethod
    def _postgres_url(cls, url: SecretStr) -> SecretStr:
        check_url(url.get_secret_value(), "postgresql", "postgres")
        return url


@dataclass(frozen=True)
class Letter:
    """An outbox row."""

    id: UUID
    subject: str
    payload: str


@dataclass
class Transaction:
    connection: AsyncConnection
    letters: list[Letter] = field(default_factory=list)
    nudges: set[str] = field(default_factory=set)
    reports: list[Callable[[], object]] = field(default_factory=list)

    async def execute(self, statement: Executable, values: Values = None) -> Rows:
        return await self.connection.execute(statement, values)

    async def lock(self, hash_: str) -> None:
        """Whoever else locks the same hash, on any replica, waits for this transaction's end."""
        number = int.from_bytes(bytes.fromhex(hash_)[:8], signed=True)
        await self.execute(select(func.pg_advisory_xact_lock(literal(number, BigInteger))))

    def announce(self, event: Event) -> None:
        """The event is committed with the transaction, and published right after it."""
        self.letters.append(Letter(uuid4(), event.subject, event.to_json().decode()))

    def nudge(self, subject: str) -> None:
        """Sent once after the commit, and not missed if it is lost."""
        self.nudges.add(subject)

    def afterwards(self, report: Callable[[], object]) -> None:
        """For a log line or a count that would be untrue if the transaction were rolled back."""
        self.reports.append(report)


class _NoConnection(Unavailable):
    pass


def create_engine(
    settings: StoreSettings, *, statement_seconds: float | None, name: str = "paceline-tool"
) -> AsyncEngine:
    async def connect() -> Any:
        # asyncpg reads the URL itself, so libpq's options, such as sslmode, work.
        try:
            return await asyncpg.connect(
                settings.database_url.get_secret_value(),
                timeout=CONNECT_SECONDS,
                command_timeout=statement_seconds,
                server_settings={"application_name": name},
            )
        except (OSError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
            raise _NoConnection("Postgres") from error

    engine = create_async_engine(
        "postgresql+asyncpg://",
        async_creator=connect,
        pool_size=settings.database_connections,
        max_overflow=0,
        pool_timeout=STATEMENT_SECONDS,
        hide_parameters=True,
        json_serializer=lambda value: to_json(value).decode(),
        json_deserializer=from_json,
    )

    @event.listens_for(engine.sync_engine, "checkout")
    def replace_if_closed(_dbapi: object, entry: ConnectionPoolEntry, _proxy: object) -> None:
        # The driver already knows of a connection that the server closed; no ping is needed.
        if entry.driver_connection and entry.driver_connection.is_closed():
            raise exc.DisconnectionError

    return engine


@contextmanager
def needing_postgres() -> Iterator[None]:
    try:
        yield
    except (OSError, exc.TimeoutError, asyncpg.InterfaceError) as error:
        raise Unavailable("Postgres") from error
    except exc.DBAPIError as error:
        state = getattr(error.orig, "sqlstate", None) or ""
        if error.connection_invalidated or state.startswith(_PASSING_STATES):
            raise Unavailable("Postgres") from error
        if state in _OLD_SCHEMA_STATES:
            raise Unavailable(_OLD_SCHEMA) from error
        raise


async def persistently(write: Callable[[], Awaitable[Result]]) -> Result:
    """Repeat a write until Postgres is back, for what was paid for and exists only in memory."""
    while True:
        try:
            return await write()
        except Unavailable:
            await asyncio.sleep(random.uniform(0.2, 0.5))


class Database:
    def __init__(self, settings: StoreSettings, after_commit: Callable[[Transaction], None]):
        self._engine = create_engine(
            settings, statement_seconds=STATEMENT_SECONDS, name=SERVICE_SESSION
        )
        self._autocommit = self._engine.execution_options(isolation_level="AUTOCOMMIT")
        self._after_commit = after_commit
        self._refused_at = -math.inf

    @property
    def seconds_since_outage(self) -> float:
        """Since this process last failed to connect."""
        return time.monotonic() - self._refused_at

    async def execute(self, statement: Executable, values: Values = None) -> Rows:
        """One statement, committed by itself."""
        with self._needing_postgres():
            async with self._autocommit.connect() as connection:
                return await connection.execute(statement, values)

    @asynccontextmanager
    async def begin(self) -> AsyncIterator[Transaction]:
        with self._needing_postgres():
            async with self._engine.begin() as connection:
                tx = Transaction(connection)
                yield tx
                if tx.letters:
                    await connection.execute(insert(outbox), [vars(each) for each in tx.letters])
        self._after_commit(tx)
        for report in tx.reports:
            report()

    async def ready(self) -> None:
        version = await self.execute(text("SELECT version_num FROM alembic_version"))
        if (version.scalar() or "") < SCHEMA_VERSION:
            raise Unavailable(_OLD_SCHEMA)

    async def close(self) -> None:
        await self._engine.dispose()

    @contextmanager
    def _needing_postgres(self) -> Iterator[None]:
        try:
            with needing_postgres():
                yield
        except _NoConnection:
            self._refused_at = time.monotonic()
            raise
