"""Consuming events from JetStream."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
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
from paceline_runtime.process import CANCEL_AGAIN_SECONDS, repeating, report_failure
from paceline_runtime.settings import ServiceSettings
from paceline_runtime.slots import Slots
from paceline_runtime.streams import Consumer, Heard, declare_streams

# A pull that a restarted server has forgotten is noticed only when it runs out.
PULL_SECONDS = 1
BATCH = 200
BUSY_BATCH = 20
BATCH_SECONDS = 0.25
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
        self._grace_seconds = grace_seconds
        self._slots: list[Slots] = []
        self._declared = False
        self._beat = settings.lease_seconds / 3
        self._in_hand: dict[int, list[Msg]] = {}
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
        async with repeating(self._say_in_progress, every=self._beat):
            await self._broker.start()
            try:
                yield
            finally:
                await self._stop()

    async def _stop(self) -> None:
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._grace_seconds):
                    stops = [subscriber.stop() for subscriber in self._broker.subscribers]
                    await asyncio.gather(*stops, return_exceptions=True)
                    if running := self._running():
                        await asyncio.wait(running)
        finally:
            if overdue := [task for task in self._running() if task.cancel()]:
                await asyncio.wait(overdue, timeout=CANCEL_AGAIN_SECONDS)

    def _running(self) -> list[asyncio.Task[None]]:
        return [task for slots in self._slots for task in slots.running]

    def consume(
        self,
        consumer: Consumer[Heard],
        handler: Callable[[Heard], Awaitable[None]],
        *,
        slots: int,
    ) -> None:
        """A message is acked once its handler returns, and comes again if the handler raises."""

        async def on_message(message: Msg) -> None:
            # A lost ack only means one more delivery.
            with suppress(nats.errors.Error), self._having_in_hand([message]):
                if event := await self._read(message, consumer.event):
                    with bound_contextvars(**event.log_fields()):
                        await self._handle([message], partial(handler, event))

        # Not `max_workers`: it prefetches messages, which expire as they wait.
        room = Slots(slots)
        self._slots.append(room)

        async def on_pulled(message: Msg) -> None:
            await room.start(on_message(message))

        for _ in range(room.pullers):
            self._subscribe(consumer, PullSub(batch_size=1, timeout=PULL_SECONDS), on_pulled)

    def consume_batches(
        self, consumer: Consumer[Heard], handler: Callable[[list[Heard]], Awaitable[object]]
    ) -> None:
        """For events that nobody waits on. A batch gathers for up to `BATCH_SECONDS`."""

        async def on_messages(messages: list[Msg]) -> None:
            with suppress(nats.errors.Error), self._having_in_hand(messages):
                read = [(each, await self._read(each, consumer.event)) for each in messages]
                # One that comes again may be what made its batch fail, and must not hold up more.
                batches: defaultdict[object, list[tuple[Msg, Heard]]] = defaultdict(list)
                for message, event in read:
                    if event:
                        alone = message.metadata.num_delivered > 1 and id(message)
                        batches[alone].append((message, event))
                for batch in batches.values():
                    events = [event for _, event in batch]
                    await self._handle([message for message, _ in batch], partial(handler, events))
            # A busy stream's next events are left to gather in NATS: one by one they cost far more.
            if len(messages) >= BUSY_BATCH and not messages[-1].metadata.num_pending:
                await asyncio.sleep(BATCH_SECONDS)

        pull = PullSub(batch_size=BATCH, timeout=BATCH_SECONDS, batch=True)
        self._subscribe(consumer, pull, on_messages)

    def inspect(self, consumer: Consumer[Heard]) -> None:
        """Only to set aside what cannot be read."""

        async def pass_over(_events: list[Heard]) -> None:
            """They are what their subject promises."""

        self.consume_batches(consumer, pass_over)

    def _subscribe(
        self, consumer: Consumer[Any], pull: PullSub, handler: Callable[[Any], Awaitable[None]]
    ) -> None:
        self._broker.subscriber(
            consumer.subject,
            stream=JStream(consumer.stream, declare=False),
            durable=consumer.name,
            pull_sub=pull,
            ack_policy=AckPolicy.MANUAL,
            no_reply=True,
        )(handler)

    async def _read(self, message: Msg, kind: type[Heard]) -> Heard | None:
        try:
            return kind.model_validate_json(message.data)
        except ValidationError:
            await set_aside(self.bus.client, message)
            await message.term()
            return None

    async def _handle(self, messages: list[Msg], work: Callable[[], Awaitable[object]]) -> None:
        delay = None
        try:
            await work()
        except NotYet as later:
            delay = later.seconds
        except Exception as error:
            report_failure(messages[0].subject, error)
            delay = self._beat
        for message in messages:
            await (message.ack() if delay is None else message.nak(delay=delay))

    @contextmanager
    def _having_in_hand(self, messages: list[Msg]) -> Iterator[None]:
        self._in_hand[id(messages)] = messages
        try:
            yield
        finally:
            del self._in_hand[id(messages)]

    async def _say_in_progress(self) -> None:
        for message in [each for batch in self._in_hand.values() for each in batch]:
            with suppress(nats.errors.Error):
                await message.in_progress()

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
