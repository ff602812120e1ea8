"""Connects a service's FastStream broker, and starts and stops its subscribers."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import nats.errors
from faststream.nats import NatsBroker
from nats.aio.subscription import Subscription

from paceline_contracts.errors import Unavailable
from paceline_runtime.logs import log_failure
from paceline_runtime.messaging.bus import Bus, connection_options, nats_errors_as_unavailable
from paceline_runtime.messaging.nats_compat import patch_status_detection
from paceline_runtime.messaging.router import ServiceRouter
from paceline_runtime.messaging.topology import declare_streams
from paceline_runtime.settings import ServiceSettings
from paceline_runtime.tasks import run_periodically

_DECLARING = "declaring streams; NATS needs JetStream, on PACELINE_STREAM_REPLICAS servers or more"


class ServiceBroker:
    """A service's connection to NATS. A stopping service gives its handlers `grace_seconds`."""

    bus: Bus

    def __init__(self, name: str, settings: ServiceSettings, *, grace_seconds: float) -> None:
        self._settings = settings
        self._grace_seconds = grace_seconds
        self._has_streams = False
        self._broker = NatsBroker(
            **connection_options(name, settings),
            # The server may have come back with an empty store.
            reconnected_cb=self._declare_streams,
            graceful_timeout=grace_seconds,
            # FastStream's log lines can quote a message. The middleware logs what is safe.
            logger=None,
            # Each subscriber's decoder has validated the message, and nothing is injected.
            apply_types=False,
        )

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Bus]:
        """Waits until NATS is there and has the streams."""
        patch_status_detection()
        self.bus = Bus(await self._broker.connect())
        try:
            await self._declare_streams()
            while not self._has_streams:
                await asyncio.sleep(1)
                await self._declare_streams()
            # A consumer that was deleted leaves its subscribers connected, silent and idle.
            async with run_periodically(self._declare_streams, every=self._settings.lease_seconds):
                yield self.bus
        finally:
            with suppress(nats.errors.Error):
                await self.bus.client.close()

    @asynccontextmanager
    async def serve(self, router: ServiceRouter) -> AsyncIterator[None]:
        """Runs the router's handlers. On exit it takes no new message and finishes the rest."""
        state = router.state
        self._broker.include_router(router)
        async with run_periodically(state.send_heartbeats, every=state.heartbeat_seconds):
            await self._broker.start()
            try:
                yield
            finally:
                try:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(self._grace_seconds):
                            await self._stop_subscribers(router)
                            await state.requests.wait()
                            await state.events.wait()
                finally:
                    await asyncio.gather(state.requests.cancel(), state.events.cancel())

    async def ready(self) -> None:
        await self.bus.ready()
        if not self._has_streams:
            raise Unavailable("JetStream")

    async def _stop_subscribers(self, router: ServiceRouter) -> None:
        # `NatsBroker.stop` would drop the requests that are on their way, and close the
        # connection that the running handlers still need.
        subscriptions = [
            getattr(each, "subscription", None) for each in router.requests.subscribers
        ]
        if self.bus.client.is_connected:
            drains = [each.drain() for each in subscriptions if isinstance(each, Subscription)]  # type: ignore[no-untyped-call]
            await asyncio.gather(*drains, return_exceptions=True)
        await asyncio.gather(*(each.stop() for each in router.subscribers), return_exceptions=True)

    async def _declare_streams(self) -> None:
        try:
            await self.bus.ready()
            with nats_errors_as_unavailable():
                await declare_streams(self.bus.client.jetstream(), self._settings)
        except Unavailable as error:
            self._has_streams = False
            log_failure(_DECLARING, error)
        else:
            self._has_streams = True
