"""Publishes an answer's frames and heartbeats to whichever gateway is listening."""

import asyncio
from contextlib import suppress

import nats.errors

from paceline_contracts.errors import ErrorResponse
from paceline_contracts.messages.frames import (
    HEARTBEAT_SECONDS,
    Frame,
    join_frames,
    live_subject,
    stored_subject,
)
from paceline_runtime.messaging.bus import Bus


class FramePublisher:
    """It never waits for the gateway, which sees a lost frame as a gap in the indexes.

    The frames of a keyed chat are also stored for replay, joined, with each heartbeat and at the
    end. One by one they would take five times the memory.
    """

    def __init__(
        self,
        bus: Bus,
        channel: str,
        *,
        user_hash: str,
        stored: bool,
        joined: bool,
        outlives_client: bool,
    ) -> None:
        self.user_hash = user_hash
        self._client = bus.client
        self._live_subject = live_subject(channel)
        self._stored_subject = stored_subject(channel)
        self._is_stored = stored
        self._is_joined = joined
        self._unstored: list[Frame] = []
        self._storing = asyncio.Lock()
        self._outlives_client = outlives_client
        self._next_index = 0
        self._erased = False
        self._cancelled = False
        self._answer: asyncio.Task[None] | None = None

    async def send(
        self,
        data: str = "",
        *,
        error: ErrorResponse | None = None,
        last: bool,
        for_replay: bool = True,
    ) -> None:
        frame = Frame(index=self._next_index, data=data, refusal=error, last=last)
        self._next_index += 1
        if not (self._is_stored and for_replay):
            await self._publish(self._live_subject, frame)
        elif not self._is_joined:
            await self._publish(self._stored_subject, frame)
        else:
            self._unstored.append(frame)
            await self._publish(self._live_subject, frame)
            if last:
                await self._store_frames()

    async def _store_frames(self) -> None:
        # The last frame must not overtake those that a heartbeat is still storing.
        async with self._storing:
            frames, self._unstored = self._unstored, []
            for frame in join_frames(frames):
                await self._publish(self._stored_subject, frame)

    async def _publish(self, subject: str, frame: Frame) -> None:
        if not self._erased:
            with suppress(nats.errors.Error):
                await self._client.publish(subject, frame.to_json())

    def attach(self, answer: asyncio.Task[None]) -> None:
        """Sends heartbeats while the task runs, and cancels it if its answer is not wanted."""
        self._answer = answer
        heartbeats = asyncio.create_task(self._send_heartbeats(answer))
        answer.add_done_callback(lambda _: heartbeats.cancel())

    def on_client_gone(self) -> None:
        if not self._outlives_client:
            self._cancel()

    def on_user_erased(self) -> None:
        self._erased = True
        self._cancel()

    def _cancel(self) -> None:
        if self._answer and not self._cancelled:
            self._answer.cancel()
        self._cancelled = True

    async def _send_heartbeats(self, answer: asyncio.Task[None]) -> None:
        while not answer.done():
            await asyncio.sleep(HEARTBEAT_SECONDS)
            if self._cancelled:
                answer.cancel()  # Again, as a library can swallow a cancellation.
            await self._store_frames()
            try:
                # A request, so that NATS says if nobody is listening, as when a gateway has died.
                await self._client.request(self._live_subject, timeout=HEARTBEAT_SECONDS)
            except nats.errors.NoRespondersError:
                self.on_client_gone()
            except nats.errors.Error:
                pass
