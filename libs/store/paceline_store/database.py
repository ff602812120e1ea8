"""Runs statements and transactions, and collects the messages that commit with them."""

import asyncio
import math
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple, TypeVar
from uuid import UUID, uuid4

from pydantic import Field, SecretStr, field_validator
from sqlalchemy import BigInteger, CursorResult, Executable, Row, func, insert, select, text
from sqlalchemy.ext.asyncio import AsyncConnection

from paceline_contracts.errors import Unavailable
from paceline_contracts.messages.events import Event
from paceline_runtime.settings import ServiceSettings, check_url
from paceline_runtime.tasks import KeyedLocks
from paceline_runtime.tracing import spans
from paceline_store.engine import (
    OLD_SCHEMA,
    STATEMENT_SECONDS,
    CannotConnect,
    close_engine,
    create_engine,
    postgres_errors_as_unavailable,
)
from paceline_store.parameters import array
from paceline_store.tables.outbox import outbox
from paceline_store.tracing import find_traceparents

# Migrations only add, so a service runs on this version of the schema or any later one.
SCHEMA_VERSION = "0016"
APPLICATION_NAME = "paceline"

Result = TypeVar("Result")
Rows = CursorResult[*tuple[Any, ...]]
AnyRow = Row[*tuple[Any, ...]]
Parameters = Mapping[str, Any]

_LOCK = select(func.pg_advisory_xact_lock(func.unnest(array("keys", BigInteger)).column_valued()))
_INSERT_INTO_OUTBOX = insert(outbox)


class StoreSettings(ServiceSettings):
    database_url: SecretStr
    database_connections: Annotated[int, Field(ge=1, le=1_000)] = 8

    @field_validator("database_url")
    @classmethod
    def _postgres_url(cls, url: SecretStr) -> SecretStr:
        check_url(url.get_secret_value(), "postgresql", "postgres")
        return url


class OutboxMessage(NamedTuple):
    id: UUID
    subject: str
    payload: str
    traceparent: str | None = None


@dataclass
class Transaction:
    """An open transaction, and what is to happen if it commits."""

    connection: AsyncConnection
    # Where each caller that shares the transaction is in its trace, by trace id.
    traceparents: dict[UUID, str] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)
    signals: set[str] = field(default_factory=set)
    callbacks: list[Callable[[], object]] = field(default_factory=list)
    # The events as they are stored, which happens just before the commit.
    messages: list[OutboxMessage] = field(default_factory=list)

    async def execute(self, statement: Executable, parameters: Parameters | None = None) -> Rows:
        return await self.connection.execute(statement, parameters)

    async def execute_many(self, statement: Executable, rows: Sequence[Parameters]) -> None:
        """Runs the statement once for each row, in one round trip."""
        if rows:
            await self.connection.execute(statement, rows)

    async def lock(self, *hashes: str) -> None:
        """Takes a lock on each hash, which all replicas respect, until the transaction ends."""
        keys = {int.from_bytes(bytes.fromhex(each)[:8], signed=True) for each in hashes}
        # Everyone locks in this one order, which rules out deadlocks.
        await self.execute(_LOCK, {"keys": sorted(keys)})

    def add_to_outbox(self, event: Event) -> None:
        """The event is committed with the transaction, and published right after it."""
        self.events.append(event)

    def join_trace(self, traceparent: str | None) -> None:
        """Lets the rows and events that have this trace's id continue the trace."""
        if traceparent:
            self.traceparents[spans.trace_id_of(traceparent)] = traceparent

    def signal_on_commit(self, subject: str) -> None:
        """The signal is sent once after the commit, and may be lost."""
        self.signals.add(subject)

    def on_commit(self, callback: Callable[[], object]) -> None:
        """Use it for a log line or a metric that a rollback would make untrue."""
        self.callbacks.append(callback)


class Database:
    """A pool of connections. `publish` is called with each transaction that has committed."""

    def __init__(
        self, settings: StoreSettings, publish: Callable[[Transaction], None] = lambda _tx: None
    ) -> None:
        self._engine = create_engine(
            settings.database_url,
            name=APPLICATION_NAME,
            connections=settings.database_connections,
            statement_seconds=STATEMENT_SECONDS,
        )
        self._autocommit_engine = self._engine.execution_options(isolation_level="AUTOCOMMIT")
        self._publish = publish
        # Callers queue here. SQLAlchemy's pool does not wake its own queue when a connect fails,
        # so in an outage they would wait for its whole timeout.
        self._free_connections = asyncio.Semaphore(settings.database_connections)
        # Work that may wait long for a lock shares these, and so leaves the rest of the pool free.
        self.waiting_slots = asyncio.Semaphore(max(1, settings.database_connections // 2))
        self._user_locks = KeyedLocks()
        self._last_outage = -math.inf

    @property
    def seconds_since_outage(self) -> float:
        """The time since this process last failed to connect."""
        return time.monotonic() - self._last_outage

    async def execute(self, statement: Executable, parameters: Parameters | None = None) -> Rows:
        """Runs one statement, which commits by itself."""
        async with self._connection_slot(), self._autocommit_engine.connect() as connection:
            return await connection.execute(statement, parameters)

    @asynccontextmanager
    async def begin(self) -> AsyncIterator[Transaction]:
        async with self._connection_slot(), self._engine.begin() as connection:
            tx = Transaction(connection)
            tx.join_trace(spans.current_traceparent())
            yield tx
            await _store_events(tx)
        self._publish(tx)
        for callback in tx.callbacks:
            callback()

    @asynccontextmanager
    async def begin_for_user(self, user_hash: str) -> AsyncIterator[Transaction]:
        """Begins a transaction that holds the user's lock."""
        # Callers queue in this process first. Otherwise one user whose lock is stuck could
        # take every connection to wait for it.
        async with self._user_locks[user_hash], self.begin() as tx:
            await tx.lock(user_hash)
            yield tx

    async def schema_version(self) -> str:
        version = await self.execute(text("SELECT version_num FROM alembic_version"))
        return version.scalar() or ""

    async def ready(self) -> None:
        if await self.schema_version() < SCHEMA_VERSION:
            raise Unavailable(OLD_SCHEMA)

    async def close(self) -> None:
        await close_engine(self._engine)

    @asynccontextmanager
    async def _connection_slot(self) -> AsyncIterator[None]:
        """Waits until a connection is free, and raises any outage as `Unavailable`."""
        try:
            with postgres_errors_as_unavailable():
                async with asyncio.timeout(STATEMENT_SECONDS):
                    await self._free_connections.acquire()
                try:
                    yield
                finally:
                    self._free_connections.release()
        except CannotConnect:
            self._last_outage = time.monotonic()
            raise


async def _store_events(tx: Transaction) -> None:
    traceparents = await find_traceparents(tx.connection, tx.events, tx.traceparents)
    tx.messages = [
        OutboxMessage(uuid4(), event.subject, event.to_json().decode(), traceparent)
        for event, traceparent in zip(tx.events, traceparents, strict=True)
    ]
    await tx.execute_many(_INSERT_INTO_OUTBOX, [each._asdict() for each in tx.messages])


async def retry_until_available(write: Callable[[], Awaitable[Result]]) -> Result:
    """Repeats a write until Postgres is back. Use it for paid work that exists only in memory."""
    while True:
        try:
            return await write()
        except Unavailable:
            await asyncio.sleep(random.uniform(0.2, 0.5))
