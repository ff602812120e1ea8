"""A replica's connections. Postgres being away is always an `Unavailable`."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import asyncpg
from pydantic import SecretStr
from pydantic_core import from_json

from paceline_contracts.errors import Unavailable
from paceline_store.statements import Connection, Record

CONNECT_SECONDS = 3
STATEMENT_SECONDS = 20
SERVICE_SESSION = "paceline"
OLD_SCHEMA = "The schema (run `paceline migrate`)"
# Connection, rollback to retry, out of resources, shutdown, and a standby that cannot write.
_PASSING_STATES = ("08", "40", "53", "57", "25006", "25P03")
_LOST = (OSError, asyncpg.InterfaceError, asyncpg.InternalClientError)
_CAUSES: dict[type[object], str] = {
    asyncpg.InvalidCatalogNameError: "the database does not exist",
    asyncpg.InvalidPasswordError: "the user or the password is wrong",
}
# The default method takes longer over a finished plan than any other statement of its life.
_COMPRESS_QUICKLY = """
    SELECT set_config(name, 'lz4', false) FROM pg_settings
    WHERE name = 'default_toast_compression' AND source = 'default' AND 'lz4' = ANY(enumvals)
"""


async def connect(url: SecretStr, *, name: str, statement_seconds: float | None) -> Connection:
    # asyncpg reads the URL itself, so libpq's options, such as sslmode, work.
    try:
        return await asyncpg.connect(
            url.get_secret_value(),
            timeout=CONNECT_SECONDS,
            command_timeout=statement_seconds,
            statement_cache_size=300,
            server_settings={"application_name": name},
            record_class=Record,
        )
    except (*_LOST, asyncpg.PostgresError) as error:
        raise Unavailable("Postgres") from error


def cause_of(error: Unavailable) -> str:
    """For an operator. The driver's own text can quote the URL."""
    return _CAUSES.get(type(error.__cause__), type(error.__cause__).__name__)


@contextmanager
def needing_postgres() -> Iterator[None]:
    try:
        yield
    except _LOST as error:
        raise Unavailable("Postgres") from error
    except (asyncpg.UndefinedTableError, asyncpg.UndefinedColumnError) as error:
        raise Unavailable(OLD_SCHEMA) from error
    except asyncpg.PostgresError as error:
        if error.sqlstate.startswith(_PASSING_STATES):
            raise Unavailable("Postgres") from error
        raise


class Pool:
    """asyncpg's own pool spends a task and a statement on each return of a connection."""

    def __init__(self, url: SecretStr, size: int) -> None:
        self._url = url
        self._turns = asyncio.Semaphore(size)
        self._idle: list[Connection] = []
        self._closing: set[asyncio.Task[None]] = set()
        self._refused_at = -math.inf

    @property
    def seconds_since_outage(self) -> float:
        """Since this process last failed to connect."""
        return time.monotonic() - self._refused_at

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        with needing_postgres():
            if self._turns.locked():
                async with asyncio.timeout(STATEMENT_SECONDS):
                    await self._turns.acquire()
            else:
                await self._turns.acquire()
            try:
                connection = self._still_open() or await self._connect()
                try:
                    yield connection
                except (*_LOST, asyncio.CancelledError):
                    self._give_up(connection)
                    raise
                except Exception:
                    self._idle.append(connection)
                    raise
                self._idle.append(connection)
            finally:
                self._turns.release()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().terminate()

    def _give_up(self, connection: Connection) -> None:
        async def close() -> None:
            # Unlike dropping the socket, this has the server cancel a statement that still runs.
            with suppress(*_LOST, asyncpg.PostgresError):
                await connection.close(timeout=CONNECT_SECONDS)

        task = asyncio.create_task(close())
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)

    def _still_open(self) -> "Connection | None":
        # The driver already knows of a connection that the server closed; no ping is needed.
        while self._idle:
            connection = self._idle.pop()
            if not connection.is_closed() and not connection.is_in_transaction():
                return connection
            connection.terminate()
        return None

    async def _connect(self) -> Connection:
        try:
            connection = await connect(
                self._url, name=SERVICE_SESSION, statement_seconds=STATEMENT_SECONDS
            )
        except Unavailable:
            self._refused_at = time.monotonic()
            raise
        await connection.set_type_codec("json", schema="pg_catalog", encoder=str, decoder=from_json)
        await connection.execute(_COMPRESS_QUICKLY)
        return connection
