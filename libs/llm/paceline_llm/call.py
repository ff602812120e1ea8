"""Makes one model call under a deadline, and delivers its text as it arrives."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import Self

import aiohttp

from paceline_llm.classification import classify
from paceline_llm.error_report import ErrorReport, read_error
from paceline_llm.errors import Failure, ProviderError
from paceline_llm.json_values import JsonObject, as_label
from paceline_llm.read_pacer import ReadPacer
from paceline_llm.receipt import Receipt
from paceline_llm.request import ChatRequest, ToolCall
from paceline_llm.request_adjuster import RequestAdjuster
from paceline_llm.response import ResponseBuilder
from paceline_llm.stream import ChunkReader

# No token cap allows an answer this large. This bounds memory if a server ignores the cap.
MAX_RESPONSE_BYTES = 64 * 1024 * 1024
_MAX_ERROR_BYTES = 64 * 1024
# The status already says what went wrong, so the error's body is waited for only briefly.
_ERROR_BODY_SECONDS = 2.0
# A connection is reused only if its body was read to the end, which follows `[DONE]` closely.
_DRAIN_SECONDS = 0.05
# How long a new model's first text is held back, to see whether a `</think>` follows it.
_CAUTION_SECONDS = 1.5


class Call:
    """One request to a model, used as `async with call: async for text in call: ...`.

    The iteration ends normally only for a complete answer. Otherwise it yields all the text that
    arrived and then raises `ProviderError`. Leaving the context closes the provider's stream.
    If the provider objects to something optional, the call asks again without it.

    A separate task reads the response, for two reasons. aiohttp discards its buffer when a
    connection breaks, so a caller that is busy saving one week would lose the next, which is
    already paid for. And a deadline around the caller's code would cancel that code.
    """

    def __init__(
        self,
        request: ChatRequest,
        send: Callable[[], Awaitable[aiohttp.ClientResponse]],
        adjuster: RequestAdjuster | None = None,
    ) -> None:
        self._request = request
        self._adjuster = adjuster
        self._send = send
        self._builder = self._new_builder()
        self._pieces: asyncio.Queue[str | None] = asyncio.Queue()
        self._emit: Callable[[str], None] = self._pieces.put_nowait
        self._reader: asyncio.Task[ProviderError | None] | None = None
        self._started_at = 0.0
        self._seconds: float | None = 0.0
        self._first_token_seconds: float | None = None
        self._has_reported_id = False
        # Called as soon as the call has an id, because the provider may already be billing it.
        self.on_identified: Callable[[Receipt], None] | None = None
        # The first text is delivered at once, and the rest in pieces about this far apart.
        self.read_interval_seconds = 0.0

    @property
    def receipt(self) -> Receipt:
        """Returns what is known so far. It can be read at any time, also after a failure."""
        return self._builder.receipt._replace(
            first_token_seconds=self._first_token_seconds,
            seconds=self._elapsed() if self._seconds is None else self._seconds,
            answer_chars=self._builder.chars,
        )

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        """Returns the tool calls, which are complete only after the iteration ended normally."""
        return self._builder.tools.calls

    async def __aenter__(self) -> Self:
        if self._reader is not None:
            raise RuntimeError("a call is made once: ask the provider for another")
        self._started_at, self._seconds = time.monotonic(), None
        self._reader = asyncio.create_task(self._send_and_read())
        self._reader.add_done_callback(self._on_done)
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        if self._reader is not None and self._reader.cancel():
            await asyncio.wait([self._reader])

    async def read(self, take: Callable[[str], None]) -> None:
        """Makes the call and passes each piece of text to `take`, which costs less than a loop."""
        self._emit = take
        async with self:
            await anext(self, None)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> str:
        if self._reader is None:
            raise RuntimeError("read a call inside `async with call`")
        if (piece := await self._pieces.get()) is not None:
            return piece
        # Put the end marker back, so that another read ends the same way and does not hang.
        self._pieces.put_nowait(None)
        error = ProviderError(Failure.CUT) if self._reader.cancelled() else self._reader.result()
        if error is None:
            raise StopAsyncIteration
        if self._adjuster:
            error.provider = self._adjuster.provider
        raise error

    def _elapsed(self) -> float:
        return time.monotonic() - self._started_at

    def _on_done(self, _: object) -> None:
        self._seconds = self._elapsed()
        self._pieces.put_nowait(None)
        # The caller's callbacks may refer to this call. Such a cycle keeps the caller's objects
        # alive until the garbage collector runs, and freeing thousands at once stalls the event
        # loop.
        self._emit, self.on_identified = self._pieces.put_nowait, None

    async def _send_and_read(self) -> ProviderError | None:
        deadline = asyncio.get_running_loop().time() + self._request.timeout_seconds
        while isinstance(outcome := await self._exchange(deadline), ErrorReport):
            prompt = "\n".join(message.content for message in self._request.messages)
            error = classify(outcome, prompt=prompt, model=self._request.model)
            if self._builder.started or not self._adjuster:
                return error
            if not self._adjuster.adjust(outcome, error.kind):
                return error
            self._builder, self._has_reported_id = self._new_builder(), False
        return outcome

    async def _exchange(self, deadline: float) -> ErrorReport | ProviderError | None:
        """Sends one request. Returns the provider's error, our own, or None for a whole answer."""
        # Errors are returned and not chained, because aiohttp's exceptions can contain the API key.
        builder, parser = self._builder, ChunkReader()
        error: ProviderError | None = None
        try:
            async with asyncio.timeout_at(deadline), await self._send() as response:
                builder.receipt = Receipt(
                    http_status=response.status,
                    provider_call_id=as_label(response.headers.get("X-Generation-Id")),
                )
                if response.status != 200:
                    return await _http_error(response)
                self._report_call_id()
                pacer = ReadPacer(response, deadline)
                try:
                    await self._read(response.content, parser, pacer)
                finally:
                    pacer.resume()
        except ProviderError as raised:
            error = raised
        except aiohttp.ConnectionTimeoutError:
            return ProviderError(Failure.NETWORK)
        except TimeoutError:
            error = None if parser.ended else ProviderError(Failure.TIMEOUT)
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError):
            if builder.receipt.http_status is None:
                return ProviderError(Failure.NETWORK)
        self._put(builder.finish(ended=parser.ended and not error and not builder.error))
        if self._adjuster and builder.thinking.untagged is not None:
            self._adjuster.saw_reasoning_style(untagged=builder.thinking.untagged)
        return builder.error or error or builder.failure(ended=parser.ended)

    def _new_builder(self) -> ResponseBuilder:
        adjuster = self._adjuster
        return ResponseBuilder(
            expect_json=self._request.schema is not None,
            reasons_untagged=adjuster.capabilities.reasons_untagged if adjuster else None,
            cautious=bool(adjuster and adjuster.may_leave_reasoning_in_text),
        )

    async def _read(
        self, body: aiohttp.StreamReader, parser: ChunkReader, pacer: ReadPacer
    ) -> None:
        while data := await self._receive(body):
            if body.total_bytes > MAX_RESPONSE_BYTES:
                raise ProviderError(Failure.MALFORMED)
            self._add_chunks(parser.feed(data))
            if self._builder.error:
                return
            if parser.ended:
                if not body.is_eof():
                    pacer.resume()
                    async with asyncio.timeout(_DRAIN_SECONDS):
                        await body.wait_eof()
                return
            if self._builder.chars:
                pacer.postpone(self.read_interval_seconds)
        self._add_chunks(parser.finish())

    async def _receive(self, body: aiohttp.StreamReader) -> bytes:
        """Waits for more bytes. Meanwhile it releases text that has been held back long enough."""
        if self._builder.thinking.cautious and self._first_token_seconds is not None:
            left = self._first_token_seconds + _CAUTION_SECONDS - self._elapsed()
            if left > 0:
                with suppress(TimeoutError):
                    async with asyncio.timeout(left):
                        return await body.readany()
            self._put(self._builder.end_caution())
        return await body.readany()

    def _add_chunks(self, chunks: Iterable[JsonObject]) -> None:
        # Chunks from one read are delivered as one piece, so that a slow caller catches up.
        text = ""
        try:
            for chunk in chunks:
                text += self._builder.add_chunk(chunk)
                self._report_call_id()
                if self._first_token_seconds is None and self._builder.started:
                    self._on_first_token()
                if self._builder.error:
                    return
        finally:
            self._put(text)

    def _on_first_token(self) -> None:
        self._first_token_seconds = self._elapsed()
        if self._adjuster:
            self._adjuster.accepted()

    def _report_call_id(self) -> None:
        if self._has_reported_id or not self._builder.receipt.provider_call_id:
            return
        if self.on_identified:
            self._has_reported_id = True
            self.on_identified(self.receipt)

    def _put(self, text: str) -> None:
        if text:
            self._emit(text)


async def _http_error(response: aiohttp.ClientResponse) -> ErrorReport:
    body = bytearray()
    with suppress(TimeoutError, aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError):
        async with asyncio.timeout(_ERROR_BODY_SECONDS):
            while len(body) < _MAX_ERROR_BYTES and (data := await response.content.readany()):
                body += data
    text = body.decode(errors="replace")
    return read_error(text, status=response.status, headers=response.headers)
