"""Consuming events from JetStream."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import nats.errors
from faststream import AckPolicy
from faststream.message import StreamMessage
from faststream.nats import JStream, NatsBroker, PullSub
from nats.aio.msg import Msg
from nats.js import JetStreamContext
from pydantic import ValidationError
from structlog.contextvars import bound_contextvars

from paceline_contracts.errors import Unavailable
from paceline_runtime.bus import Bus, connection_options, needing_nats
from paceline_runtime.garbage import is_stored, set_aside
from paceline_runtime.process import repeating, report_failure
from paceline_runtime.settings import ServiceSettings
from paceline_runtime.streams import Consumer, Heard, declare_streams

# A pull that a restarted server has forgotten is noticed only when it runs out.
PULL_SECONDS = 2
_DECLARING = "declaring streams; NATS needs JetStream, on PACELINE_STREAM_REPLICAS servers or more"


def _server_status(_cls: object, message: Msg | None) -> str | None:
    """nats-py takes any `Status` header for the server's own, and never hands that message over."""
    if message is None or is_stored(message):
        return None
    return (message.headers or {}).get("Status")


JetStreamContext.is_status_msg = classmethod(_server_status)  # type: ignore[assignment, method-assign]


class NotYet(Exception):
    """Raised by a handler to have its message delivered again later."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class Broker:
    """Leaving `consuming` stops fetching, and gives running handlers `grace_seconds` to end."""

    bus: Bus

    def __init__(self, name: str, settings: ServiceSettings, *, grace_seconds: float) -> None:
        self._settings = settings
        self._declared = False
        self._broker = NatsBroker(
            **connection_options(name, settings),
            reconnected_cb=self._on_reconnect,
            graceful_timeout=grace_seconds,
            logger=None,
            apply_types=False,
            decoder=_keep_raw,
        )

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[Bus]:
        self.bus = Bus(await self._broker.connect())
        try:
            while not await self._try_to_declare():  # noqa: ASYNC110 (nothing signals readiness)
                await asyncio.sleep(1)
            # A consumer that was deleted leaves its subscribers connected, silent and idle.
            async with repeating(self._declare, every=self._settings.lease_seconds):
                yield self.bus
        finally:
            with suppress(nats.errors.Error):
                await self.bus.client.close()

    async def ready(self) -> None:
        await self.bus.ready()
        if not self._declared:
            raise Unavailable("JetStream")

    @asynccontextmanager
    async def consuming(self) -> AsyncIterator[None]:
        await self._broker.start()
        try:
            yield
        finally:
            await asyncio.gather(
                *(subscriber.stop() for subscriber in self._broker.subscribers),
                return_exceptions=True,
            )

    def inspect(self, consumer: Consumer[Heard]) -> None:
        """Only to set aside what cannot be read."""

        async def pass_over(_event: Heard) -> None:
            """It is what its subject promises."""

        self.consume(consumer, pass_over, slots=1)

    def consume(
        self,
        consumer: Consumer[Heard],
        handler: Callable[[Heard], Awaitable[None]],
        *,
        slots: int,
    ) -> None:
        """A message is acked once its handler returns, and comes again if the handler raises."""

        async def on_message(message: Msg) -> None:
            with suppress(nats.errors.Error):  # A lost ack only means one more delivery.
                await self._handle(message, consumer.event, handler)

        # One subscriber a slot: `max_workers` prefetches messages, which expire as they wait.
        for _ in range(slots):
            self._broker.subscriber(
                consumer.subject,
                stream=JStream(consumer.stream, declare=False),
                durable=consumer.name,
                pull_sub=PullSub(batch_size=1, timeout=PULL_SECONDS),
                ack_policy=AckPolicy.MANUAL,
                no_reply=True,
            )(on_message)

    async def _handle(
        self, message: Msg, kind: type[Heard], handler: Callable[[Heard], Awaitable[None]]
    ) -> None:
        try:
            event = kind.model_validate_json(message.data)
        except ValidationError:
            await set_aside(self.bus.client, message)
            return await message.term()
        beat = self._settings.lease_seconds / 3
        with bound_contextvars(**event.log_fields()):
            try:
                async with repeating(message.in_progress, every=beat):
                    await handler(event)
            except NotYet as later:
                return await message.nak(delay=later.seconds)
            except Exception as error:
                report_failure(message.subject, error)
                return await message.nak(delay=beat)
        return await message.ack()

    async def _declare(self) -> None:
        await self.bus.ready()
        try:
            with needing_nats():
                await declare_streams(self.bus.client.jetstream(), self._settings)
        except Unavailable:
            self._declared = False
            raise
        self._declared = True

    async def _try_to_declare(self) -> bool:
        try:
            await self._declare()
        except Unavailable as error:
            report_failure(_DECLARING, error)
            return False
        return True

    async def _on_reconnect(self) -> None:
        # The server may have come back with an empty store.
        await self._try_to_declare()


async def _keep_raw(message: StreamMessage[Any]) -> Any:
    # The content type is not consulted, so that `nats pub` needs no headers.
    return message.raw_message
