"""Runs `reading.read_upload` off the event loop, and bounds how many uploads are read at once.

FIT and XML are parsed in pure Python, so on a thread they would keep the GIL from the event loop.
Each such upload gets a process instead. Unlike a pool's, it can be ended when its client leaves,
reports as it goes, gives all of its memory back, and fails alone.
"""

import asyncio
import signal
import sys
from collections.abc import AsyncGenerator, AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from subprocess import DEVNULL, PIPE

from paceline_activities.archives import head_of
from paceline_activities.formats import Format, format_of
from paceline_contracts.errors import (
    RETRY_AFTER_SECONDS,
    UNEXPECTED,
    ApiError,
    ErrorResponse,
    api_error,
)
from paceline_gateway.bodies import BUSY
from paceline_gateway.body_limits import MB
from paceline_gateway.uploads import reading
from paceline_gateway.uploads.reading import Reading, ReadTask
from paceline_gateway.uploads.spool import SMALL_BYTES, Spool
from paceline_runtime.logs import log
from paceline_runtime.tasks import KeyedLocks

# Background imports have slots of their own, so that they never keep a single run waiting.
REQUEST_SLOTS = 2
BACKGROUND_SLOTS = 2
# How long a request may wait for a slot.
QUEUE_SECONDS = 60
# How long a process may take for its next report.
SILENT_SECONDS = 300

_FAILED = "the process that read an upload failed"
_STOPPING = ErrorResponse(
    status=503,
    message="The server stopped before the upload was read.",
    headers={"Retry-After": str(RETRY_AFTER_SECONDS)},
)
_MAX_LINE_BYTES = 4 * MB
_THREAD = ThreadPoolExecutor(max_workers=1, thread_name_prefix="small-upload")


class Readers:
    def __init__(self) -> None:
        self._request_slots = asyncio.Semaphore(REQUEST_SLOTS)
        self._background_slots = asyncio.Semaphore(BACKGROUND_SLOTS)
        self._turns = KeyedLocks()

    async def read(self, spool: Spool, task: ReadTask) -> AsyncGenerator[Reading]:
        """Yields what the upload holds. Closing the generator ends the work."""
        if _is_small_text(spool):
            found = reading.read_upload(spool.file, task)
            for each in await asyncio.get_running_loop().run_in_executor(_THREAD, list, found):
                yield each
            return
        async with self._slot(spool, task), aclosing(_read_in_process(spool, task)) as readings:
            async for each in readings:
                yield each

    @asynccontextmanager
    async def _slot(self, spool: Spool, task: ReadTask) -> AsyncIterator[None]:
        slots = self._background_slots if task.in_background else self._request_slots
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(None if task.in_background else QUEUE_SECONDS):
                    # A user queues one upload at a time, so that many from one delay no other.
                    await held.enter_async_context(self._turns[spool.user_hash, task.in_background])
                    await held.enter_async_context(slots)
            except TimeoutError:
                raise ApiError(BUSY) from None
            yield


def _is_small_text(spool: Spool) -> bool:
    """Tells whether reading the upload costs less than starting a process does."""
    if spool.size > SMALL_BYTES or len(spool.parts) > 1:
        return False
    return format_of(head_of(spool.file)) in (Format.JSON, Format.GARMIN_JSON, Format.TEXT)


async def _read_in_process(spool: Spool, task: ReadTask) -> AsyncGenerator[Reading]:
    descriptor = spool.file.fileno()
    spool.file.flush()
    # -P keeps the working directory off the import path. A traceback could quote the file.
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", reading.__name__, str(descriptor)),
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
        pass_fds=[descriptor],
        limit=_MAX_LINE_BYTES,
    )
    assert process.stdin
    assert process.stdout
    try:
        process.stdin.write(task.model_dump_json().encode())
        process.stdin.close()
        while (line := await _next_line(process.stdout)).endswith(b"\n"):
            found = Reading.model_validate_json(line)
            if found.fault:
                log.error(_FAILED, fault=found.fault)
            yield found
        status = await process.wait()
        # A stop often signals the gateway's whole process group, and so this process too.
        if -status in (signal.SIGINT, signal.SIGTERM):
            raise ApiError(_STOPPING)
        if status:
            log.error(_FAILED, status=status)
            raise ApiError(UNEXPECTED)
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
            # The pipe closes only when what is left in it has been read.
            await process.stdout.read()


async def _next_line(output: asyncio.StreamReader) -> bytes:
    try:
        async with asyncio.timeout(SILENT_SECONDS):
            return await output.readline()
    except TimeoutError:
        raise api_error(413, f"A file took over {SILENT_SECONDS} s to read.") from None
