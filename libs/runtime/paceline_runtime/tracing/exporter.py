"""The one way out for spans. It removes whatever could hold a runner's data or a key.

Libraries record URLs, headers, addresses and the texts of exceptions. Only the attributes listed
here are kept of their spans, so a new version of a library cannot add to what leaves the process.
"""

from collections.abc import Sequence

from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace.export import SpanExporter, SpanExportResult
from opentelemetry.trace import SpanContext, SpanKind, Status

from paceline_runtime.logs import log
from paceline_runtime.tracing.tracer import SCOPE

LIBRARY_ATTRIBUTES = frozenset(
    {
        "error.type",
        "http.request.method",
        "http.response.status_code",
        # The route's pattern. The real path can hold a job id, a user id or a secret.
        "http.route",
        "network.protocol.version",
        # The older names, for an operator who sets OTEL_SEMCONV_STABILITY_OPT_IN.
        "http.method",
        "http.status_code",
        "messaging.system",
        "messaging.operation",
        "messaging.destination_publish.name",
        "messaging.message.payload_size_bytes",
    }
)


class RedactingExporter(SpanExporter):
    """It runs in the SDK's own thread, so a slow collector delays no request."""

    def __init__(self, exporter: SpanExporter) -> None:
        self._exporter = exporter
        self._is_failing = False

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        kept = [_redacted(span) for span in spans if not _is_background_request(span)]
        if not kept:
            return SpanExportResult.SUCCESS
        result = self._exporter.export(kept)
        was_failing, self._is_failing = self._is_failing, result is SpanExportResult.FAILURE
        if self._is_failing and not was_failing:
            log.warning("spans are being lost; check the collector and OTEL_EXPORTER_OTLP_*")
        elif was_failing and not self._is_failing:
            log.info("the collector takes spans again")
        return result

    def shutdown(self) -> None:
        self._exporter.shutdown()


def _is_background_request(span: ReadableSpan) -> bool:
    """Whether it is an HTTP request outside any trace, such as for a provider's list of models."""
    return span.kind is SpanKind.CLIENT and span.parent is None


def _redacted(span: ReadableSpan) -> ReadableSpan:
    """Returns a copy with no events, links, `tracestate` or description of its status."""
    scope, ids = span.instrumentation_scope, span.context
    is_ours = scope is not None and scope.name == SCOPE
    return ReadableSpan(
        name=span.name,
        context=ids and SpanContext(ids.trace_id, ids.span_id, ids.is_remote, ids.trace_flags),
        parent=span.parent,
        resource=span.resource,
        attributes={
            key: value
            for key, value in (span.attributes or {}).items()
            if is_ours or key in LIBRARY_ATTRIBUTES
        },
        kind=span.kind,
        status=Status(span.status.status_code),
        start_time=span.start_time,
        end_time=span.end_time,
        instrumentation_scope=scope,
    )
