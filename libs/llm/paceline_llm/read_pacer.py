"""Reads a response at intervals, because being woken for each token is most of a stream's cost."""

import asyncio
import socket
import sys

import aiohttp

# The kernel hands over this much at once, so a fast model is never slowed down.
_LOW_WATER_MARK_BYTES = 32 * 1024
# Linux reports the waiting bytes as soon as the mark is lowered. POSIX does not promise that.
IS_SUPPORTED = sys.platform == "linux"


class ReadPacer:
    """Lets the bytes of one response gather in the kernel, by raising the socket's low-water mark.

    A connection that closes or breaks is still read at once. `transport.pause_reading()` would
    not do: with TLS, what arrived during the pause is dropped if the server closes meanwhile.
    """

    def __init__(self, response: aiohttp.ClientResponse, deadline: float) -> None:
        self._body = response.content
        self._transport = response.connection.transport if response.connection else None
        self._deadline = deadline
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None

    def postpone(self, seconds: float) -> None:
        """Postpones the next read by about so many seconds."""
        # After the end of the body, the connection may already belong to another call.
        if not (seconds and IS_SUPPORTED) or self._timer or self._body.is_eof():
            return
        # All streams read at the same moments, so one wake-up of the process serves them all.
        read_at = (round(self._loop.time() / seconds) + 1) * seconds
        # Text that arrives before the deadline is paid for, and must not be left unread.
        if read_at + seconds < self._deadline:
            self._set_low_water_mark(_LOW_WATER_MARK_BYTES)
            self._timer = self._loop.call_at(read_at, self.resume)

    def resume(self) -> None:
        """Reads bytes as they arrive again."""
        if self._timer:
            self._timer.cancel()
            self._timer = None
            self._set_low_water_mark(1)

    def _set_low_water_mark(self, size: int) -> None:
        if self._transport and not self._transport.is_closing():
            connection = self._transport.get_extra_info("socket")
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, size)
