"""Sending an answer's frames to whichever gateway is listening."""

import asyncio
from contextlib import suppress

import nats.errors

from paceline_contracts.errors import Refusal
from paceline_contracts.frames import HEARTBEAT_SECONDS, Frame, live_subject, stored_subject
from paceline_runtime.bus import Bus


class Channel:
    """Nothing waits for the reader, and a lost frame shows there as a gap in the indexes."""

    def __init__(self, bus: Bus, name: str, *, user_hash: str, stored: bool, goes_on: bool) -> None:
        self._client = bus.client
        self._live = live_subject(name)
        self._subject = stored_subject(name) if stored else self._live
        self._next = 0
        self.user_hash = user_hash
        self._goes_on = goes_on
        self._erased = False
        self._stopped = asyncio.Event()

    def abandon(self) -> None:
        if not self._goes_on:
            self._stopped.set()

    def erase(self) -> None:
        self._erased = True
        self._stopped.set()

    async def send(self, data: str = "", *, refusal: Refusal | None = None, last: bool) -> None:
        if self._erased:
            return
        frame = Frame(index=self._next, data=data, refusal=refusal, last=last)
        self._next += 1
        with suppress(nats.errors.Error):
            await self._client.publish(self._subject, frame.to_json())

    async def beat_until_stopped(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(HEARTBEAT_SECONDS):
                    await self._stopped.wait()
                    return
            try:
                # A request, so that NATS says if nobody is listening, as when a gateway has died.
                await self._client.request(self._live, timeout=HEARTBEAT_SECONDS)
            except nats.errors.NoRespondersError:
                self.abandon()
            except nats.errors.Error:
                continue
