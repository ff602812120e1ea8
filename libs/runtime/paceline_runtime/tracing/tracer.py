"""What the functions of `spans.py` do while tracing is on."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from aiohttp.typedefs import Middleware
from faststream.exceptions import NackMessage
from faststream.nats.opentelemetry import NatsTelemetryMiddleware
from opentelemetry import context, trace
from opentelemetry.context import Context
from opentelemetry.propagators.textmap import CarrierT, Getter, default_getter
from opentelemetry.trace import SpanContext, SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from paceline_contracts.errors import ApiError
from paceline_runtime.tracing.spans import TRACEPARENT, Attributes, Kind

SCOPE = "paceline"


class _TraceparentOnly(TraceContextTextMapPropagator):
    """Ignores `tracestate` and `baggage`, in which a caller can write anything about a user."""

    def extract(
        self,
        carrier: CarrierT,
        context: Context | None = None,
        getter: Getter[CarrierT] = default_getter,
    ) -> Context:
        return super().extract({TRACEPARENT: getter.get(carrier, TRACEPARENT) or []}, context)


PROPAGATOR = _TraceparentOnly()


@dataclass(frozen=True)
class Tracer:
    otel: trace.Tracer
    http_middleware: Middleware
    nats_middleware: NatsTelemetryMiddleware

    def is_valid(self, traceparent: str | None) -> bool:
        return _span_in(_context_of(traceparent)).is_valid

    def current_traceparent(self) -> str | None:
        headers: dict[str, str] = {}
        PROPAGATOR.inject(headers)
        return headers.get(TRACEPARENT)

    @contextmanager
    def new_trace(self, name: str) -> Iterator[None]:
        with self._recording(self.otel.start_span(name, Context())):
            yield

    @contextmanager
    def continue_trace(self, traceparent: str | None) -> Iterator[None]:
        stored, current = _context_of(traceparent), context.get_current()
        is_in_trace = _span_in(stored).trace_id == _span_in(current).trace_id
        token = context.attach(current if is_in_trace else stored)
        try:
            yield
        finally:
            context.detach(token)

    @contextmanager
    def span(
        self, name: str, attributes: Attributes, kind: Kind, parent: str | None
    ) -> Iterator[None]:
        within = _context_of(parent) if parent else context.get_current()
        if not _span_in(within).is_valid:
            yield
            return
        with self._recording(self.otel.start_span(name, within, SpanKind[kind.upper()])):
            self.annotate(attributes, None)
            yield

    def annotate(self, attributes: Attributes, error: str | None) -> None:
        span = trace.get_current_span()
        if not span.is_recording():
            return
        span.set_attributes({key: each for key, each in attributes.items() if each is not None})
        if error:
            span.set_attribute("error.type", str(error))
            span.set_status(StatusCode.ERROR)

    def record_exception(self, error: Exception) -> None:
        """Marks the current span as failed, unless a request was refused or a message put off."""
        is_refusal = isinstance(error, ApiError) and error.response.status < 500
        if not (is_refusal or isinstance(error, NackMessage)):
            self.annotate({}, type(error).__name__)

    @contextmanager
    def _recording(self, span: trace.Span) -> Iterator[None]:
        with trace.use_span(
            span, end_on_exit=True, record_exception=False, set_status_on_exception=False
        ):
            try:
                yield
            except Exception as error:
                self.record_exception(error)
                raise


def _context_of(traceparent: str | None) -> Context:
    return PROPAGATOR.extract({TRACEPARENT: traceparent or ""})


def _span_in(within: Context) -> SpanContext:
    return trace.get_current_span(within).get_span_context()
