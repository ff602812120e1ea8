"""Receives the frames of a coach's answer from NATS, and sends them on as server-sent events."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import nats.errors
from aiohttp import web
from nats.aio.msg import Msg
from pydantic import ValidationError

from paceline_contracts.coach import ErrorFrame
from paceline_contracts.errors import ApiError, ErrorResponse, api_error
from paceline_contracts.messages import frames, signals
from paceline_gateway.middleware import TRACE_HEADER, TRACE_ID
from paceline_runtime.messaging.bus import Bus, nats_errors_as_unavailable
from paceline_runtime.messaging.invalid import reject_invalid
from paceline_runtime.messaging.topology import COACH_STREAM

# An answer is lost after this long with neither a frame nor a heartbeat.
MAX_SILENCE_SECONDS = 6 * frames.HEARTBEAT_SECONDS
KEEP_ALIVE_SECONDS = 2
# The HTTP status waits this long for the first frame, so an early failure is a plain JSON error.
FIRST_FRAME_SECONDS = 4

_ANSWER_LOST = "The answer was lost on the server. Please ask again."
_SSE_HEADERS = {
    "Content-Type": "text/event-stream",
    "Cache-Control": "no-store",
    "X-Accel-Buffering": "no",
}


class FrameReader:
    """Returns the frames of one answer in order, and detects an answer that is lost.

    Each answer has its own queue, so a slow HTTP client delays no other client.
    """

    def __init__(self, bus: Bus, *, stored: bool) -> None:
        self.ended = False
        self.error: ErrorResponse | None = None
        self._bus = bus
        self._is_stored = stored
        # The frames in order. None says that the next one will never come.
        self._frames: asyncio.Queue[frames.Frame | None] = asyncio.Queue()
        # A reader that joins late gets live frames before the stored ones that precede them.
        self._early: dict[int, frames.Frame] = {}
        self._next_index = 0
        self._alive_at = time.monotonic()

    def mark_alive(self) -> None:
        self._alive_at = time.monotonic()

    async def on_live_message(self, message: Msg) -> None:
        await self._on_message(message, may_be_early=self._is_stored)

    async def on_stored_message(self, message: Msg) -> None:
        await self._on_message(message, may_be_early=False)

    async def _on_message(self, message: Msg, *, may_be_early: bool) -> None:
        """Queues a frame, or replies to a heartbeat, which is an empty message."""
        self.mark_alive()
        if not message.data:
            with suppress(nats.errors.Error):
                await message.respond(b"")
            return
        try:
            frame = frames.Frame.model_validate_json(message.data)
        except ValidationError:
            await reject_invalid(self._bus.client, message)
            return
        if frame.index > self._next_index and not may_be_early:
            self._frames.put_nowait(None)
        elif frame.last_index >= self._next_index:
            self._queue_in_order(frames.split_frame(frame))

    def _queue_in_order(self, arrived: list[frames.Frame]) -> None:
        for frame in arrived:
            if frame.index >= self._next_index:
                self._early[frame.index] = frame
        while self._next_index in self._early:
            self._frames.put_nowait(self._early.pop(self._next_index))
            self._next_index += 1

    async def next_frame(self, *, within: float) -> frames.Frame | None:
        """Returns the next frame, or None if none comes in time. Raises if the answer failed."""
        try:
            async with asyncio.timeout(within):
                frame = await self._frames.get()
        except TimeoutError:
            if time.monotonic() - self._alive_at > MAX_SILENCE_SECONDS:
                raise api_error(500, _ANSWER_LOST) from None
            return None
        if frame is None:
            raise api_error(500, _ANSWER_LOST)
        self.ended = frame.last
        if frame.refusal:
            self.error = frame.refusal
            raise ApiError(frame.refusal)
        return frame


@asynccontextmanager
async def subscribe_to_frames(
    bus: Bus, channel: str, *, stored: bool
) -> AsyncIterator[FrameReader]:
    """Yields a reader for the answer on a channel.

    A `stored` answer is read from its start in JetStream, and continues if the reader leaves. Any
    other answer is cancelled when its reader leaves early.
    """
    reader, subscriptions = FrameReader(bus, stored=stored), []
    await bus.ready()
    try:
        with nats_errors_as_unavailable():
            subscriptions.append(
                await bus.client.subscribe(frames.live_subject(channel), cb=reader.on_live_message)
            )
            if stored:
                replay = await bus.client.jetstream().subscribe(
                    frames.stored_subject(channel),
                    stream=COACH_STREAM,
                    cb=reader.on_stored_message,
                    ordered_consumer=True,
                )
                subscriptions.append(replay)
        yield reader
    finally:
        for subscription in subscriptions:
            with suppress(nats.errors.Error):
                await subscription.unsubscribe()
        if not reader.ended and not stored:
            await bus.send_signal(signals.abandoned(channel))


async def stream_events(
    request: web.Request, reader: FrameReader, *, with_ids: bool, after: int = -1
) -> web.StreamResponse:
    """Sends an event for each frame whose index is above `after`, and always for the last frame."""
    frame = await reader.next_frame(within=FIRST_FRAME_SECONDS)
    response = web.StreamResponse(headers=_SSE_HEADERS | {TRACE_HEADER: str(request[TRACE_ID])})
    with suppress(ConnectionError):
        await response.prepare(request)
        try:
            while True:
                if frame is None:
                    await response.write(b": keep-alive\n\n")
                elif frame.index > after or frame.last:
                    event_id = f"id: {frame.index}\n" if with_ids else ""
                    await response.write(f"{event_id}data: {frame.data}\n\n".encode())
                if reader.ended:
                    break
                frame = await reader.next_frame(within=KEEP_ALIVE_SECONDS)
        except ApiError as error:
            await response.write(b"data: %s\n\n" % ErrorFrame(message=str(error)).to_json())
    return response
