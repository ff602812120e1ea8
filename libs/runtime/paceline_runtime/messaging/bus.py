"""The sending side of NATS: requests to other services, and signals."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription
from structlog.contextvars import get_contextvars

from paceline_contracts.errors import ApiError, ErrorResponse, NoReply, Unavailable, api_error
from paceline_contracts.rpc.endpoint import ERROR_HEADER, ID_HEADERS, Endpoint, Reply, Request
from paceline_runtime.logs import log
from paceline_runtime.messaging.invalid import reject_invalid
from paceline_runtime.settings import ServiceSettings, comma_separated
from paceline_runtime.tasks import in_background
from paceline_runtime.tracing import spans

# A healthy service answers in milliseconds; this only bounds the wait for a frozen one.
REPLY_TIMEOUT_SECONDS = 5


def is_refused_login(error: BaseException | None) -> bool:
    return "uthoriz" in str(error)


def connection_options(name: str, settings: ServiceSettings) -> dict[str, Any]:
    last_problem = ""

    async def on_error(error: Exception) -> None:
        # Reconnecting fails twice a second for as long as an outage lasts.
        nonlocal last_problem
        problem = "refused the login" if is_refused_login(error) else "cannot be reached"
        if problem != last_problem:
            log.warning(f"NATS {problem}; check PACELINE_NATS_URL", error=error)
        last_problem = problem

    async def on_disconnect() -> None:
        nonlocal last_problem
        last_problem = ""

    return {
        "servers": comma_separated(settings.nats_url),
        "name": f"paceline-{name}",
        # A client that has run out of attempts stays alive and useless.
        "max_reconnect_attempts": -1,
        "reconnect_time_wait": 0.5,
        "ping_interval": 5,
        "error_cb": on_error,
        "disconnected_cb": on_disconnect,
    }


@contextmanager
def nats_errors_as_unavailable() -> Iterator[None]:
    try:
        yield
    except (nats.errors.Error, TimeoutError) as error:
        raise Unavailable("NATS") from error


class Bus:
    """A NATS connection. An outage is raised as `Unavailable`."""

    def __init__(self, client: Client) -> None:
        self.client = client

    async def ready(self) -> None:
        # While it reconnects, the client buffers what it is given and lets the caller time out.
        if not self.client.is_connected:
            raise Unavailable("NATS")

    async def request(
        self,
        endpoint: Endpoint[Request, Reply],
        request: Request,
        *,
        timeout_seconds: float = REPLY_TIMEOUT_SECONDS,
    ) -> Reply:
        """Returns the service's reply, or raises the `ApiError` that it replied with."""
        reply = await self.request_json(endpoint, request, timeout_seconds=timeout_seconds)
        return endpoint.reply.model_validate_json(reply)

    async def request_json(
        self,
        endpoint: Endpoint[Request, Any],
        request: Request,
        *,
        timeout_seconds: float = REPLY_TIMEOUT_SECONDS,
    ) -> bytes:
        """As `request`, but leaves the reply unparsed."""
        with spans.nats_span("send", endpoint.subject, kind="client"):
            return await self._send_request(endpoint, request, timeout_seconds)

    async def _send_request(
        self, endpoint: Endpoint[Request, Any], request: Request, timeout_seconds: float
    ) -> bytes:
        await self.ready()
        known = get_contextvars()
        ids = {header: str(known[name]) for name, header in ID_HEADERS.items() if name in known}
        ids |= spans.trace_headers()
        try:
            reply = await self.client.request(
                endpoint.subject, request.to_json(), timeout=timeout_seconds, headers=ids or None
            )
        except nats.errors.MaxPayloadError:
            raise api_error(413, "The body is larger than this server's NATS can carry.") from None
        except nats.errors.Error as error:
            failure = NoReply if isinstance(error, TimeoutError) else Unavailable
            raise failure(f"The {endpoint.service} service") from error
        if reply.headers and ERROR_HEADER in reply.headers:
            raise ApiError(ErrorResponse.model_validate_json(reply.data))
        return reply.data

    async def send_signal(self, subject: str) -> None:
        """A signal may be lost, so a failure to send it is no error."""
        with suppress(nats.errors.Error):
            await self.client.publish(subject)

    async def subscribe_to_signal(
        self, subject: str, callback: Callable[[str], object]
    ) -> Subscription:
        """Calls `callback` with the last token of each signal's subject."""

        async def on_message(message: Msg) -> None:
            if message.data:
                await reject_invalid(self.client, message)
            else:
                callback(message.subject.rpartition(".")[2])

        with nats_errors_as_unavailable():
            return await self.client.subscribe(subject, cb=on_message)

    @asynccontextmanager
    async def listen_for_signal(
        self, subject: str, callback: Callable[[str], object]
    ) -> AsyncIterator[None]:
        """As `subscribe_to_signal`, and unsubscribes on exit."""
        await self.ready()
        subscription = await self.subscribe_to_signal(subject, callback)
        try:
            yield
        finally:
            with suppress(nats.errors.Error):
                await subscription.unsubscribe()


@asynccontextmanager
async def open_bus(name: str, settings: ServiceSettings) -> AsyncIterator[Bus]:
    """Returns at once and connects in the background. Until then, the bus is unavailable."""
    client = Client()
    try:
        async with in_background(client.connect(**connection_options(name, settings))):
            yield Bus(client)
    finally:
        with suppress(nats.errors.Error, OSError):
            await client.close()


@asynccontextmanager
async def connect_once(settings: ServiceSettings) -> AsyncIterator[Client]:
    """Connects for a command, which should fail soon where a service would go on trying."""
    problems: list[Exception] = []

    async def remember(error: Exception) -> None:
        problems.append(error)

    try:
        client = await nats.connect(
            comma_separated(settings.nats_url),
            max_reconnect_attempts=2,
            reconnect_time_wait=1,
            error_cb=remember,
        )
    except (nats.errors.Error, OSError) as error:
        raise Unavailable("NATS") from next(filter(is_refused_login, problems), error)
    try:
        with nats_errors_as_unavailable():
            yield client
    finally:
        await client.close()
