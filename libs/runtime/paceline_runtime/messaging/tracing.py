"""FastStream middleware that continues each message's trace. A message with none gets no span."""

from contextlib import ExitStack
from typing import Any

from faststream import BaseMiddleware
from nats.aio.msg import Msg
from structlog.contextvars import bind_contextvars

from paceline_runtime.messaging.middleware import CallNext, Message
from paceline_runtime.tracing import spans


class TracingMiddleware(BaseMiddleware[Any, Any]):
    """Runs FastStream's telemetry middleware inside the task that handles the message.

    On its own, that one ends its span when the subscriber returns, before the task has begun.
    """

    async def consume_scope(self, call_next: CallNext, msg: Message) -> Any:
        tracer = spans.active_tracer()
        if not (tracer and tracer.is_valid(msg.headers.get(spans.TRACEPARENT))):
            return await call_next(msg)

        async def handle(message: Message) -> Any:
            # A failure is logged after the span has ended.
            bind_contextvars(trace_id=spans.current_trace_id())
            try:
                return await call_next(message)
            except Exception as error:
                # If it were raised, FastStream would count even a 404 as a failure.
                tracer.record_exception(error)
                return error

        async with tracer.nats_middleware(self.msg, context=self.context) as telemetry:
            outcome = await telemetry.consume_scope(handle, msg)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


class BatchTracingMiddleware(BaseMiddleware[Any, Any]):
    """Gives each event of a batch a span in its own trace. The handler runs in none of them.

    FastStream's telemetry middleware would start a new trace for the batch.
    """

    async def consume_scope(self, call_next: CallNext, msg: Message) -> Any:
        messages: list[Msg] = msg.raw_message
        with ExitStack() as stack:
            for each in messages:
                if parent := (each.headers or {}).get(spans.TRACEPARENT):
                    span = spans.nats_span("process", each.subject, kind="consumer", parent=parent)
                    stack.enter_context(span)
            with spans.continue_trace(None):
                return await call_next(msg)
