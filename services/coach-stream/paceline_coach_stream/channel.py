"""Sending an answer's frames to whichever gateway is listening."""

import asyncio
from contextlib import suppress

import nats.errors

from paceline_contracts.errors import Refusal
from paceline_contracts.frames import HEARTBEAT_SECONDS, Frame, live_subject, stored_subject
from paceline_runtime.bus import Bus


class Channel:
    """Nothing waits for the reader, and a lost frame shows there as a gap in the indexes."""

    def __init__(self, bus: Bus, name: str, *, user_hash: str, stored: bool) -> None:
        self._client = bus.client
        self._live = live_subject(name)
        self._subject = stored_subject(name) if stored else self._live
        self._next = 0
        self.user_hash = user_hash
        self.abandoned = asyncio.Event()
        self.erased = asyncio.Event()

    async def send(self, data: str = "", *, refusal: Refusal | None = None, last: bool) -> None:
        if self.erased.is_set():
            return
        frame = Frame(index=self._next, data=data, refusal=refusal, last=last)
        self._next += 1
        with suppress(nats.errors.Error):
            await self._client.publish(self._subject, frame.to_json())

    async def beat(self) -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            try:
                # A request, so that NATS says if nobody is listening, as when a gateway has died.
                await self._client.request(self._live, timeout=HEARTBEAT_SECONDS)
            except nats.errors.NoRespondersError:
                self.abandoned.set()
            except nats.errors.Error:
                continue
