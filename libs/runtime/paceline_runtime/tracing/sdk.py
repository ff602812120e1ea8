"""Sets up OpenTelemetry's SDK, and the instrumentation of aiohttp and FastStream."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from threading import Thread

from aiohttp.typedefs import Middleware
from faststream.nats.opentelemetry import NatsTelemetryMiddleware
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.instrumentation.aiohttp_client import AioHttpClientInstrumentor
from opentelemetry.instrumentation.aiohttp_server import (
    AioHttpServerInstrumentor,
    create_aiohttp_middleware,
)
from opentelemetry.propagate import set_global_textmap
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from paceline_runtime.tracing.exporter import RedactingExporter
from paceline_runtime.tracing.spans import use_tracer
from paceline_runtime.tracing.tracer import PROPAGATOR, SCOPE, Tracer

# How long a stopping service waits for the collector to take its last spans.
FLUSH_SECONDS = 1


@contextmanager
def run_sdk(service: str) -> Iterator[None]:
    # The SDK's own hook would wait up to 30 seconds for a collector that does not answer.
    provider = TracerProvider(resource=_resource(service), shutdown_on_exit=False)
    provider.add_span_processor(BatchSpanProcessor(RedactingExporter(OTLPSpanExporter())))
    # It logs every retry. `RedactingExporter` logs an outage once.
    logging.getLogger(OTLPSpanExporter.__module__).disabled = True
    set_global_textmap(PROPAGATOR)
    client = AioHttpClientInstrumentor()
    client.instrument(tracer_provider=provider)
    use_tracer(
        Tracer(
            provider.get_tracer(SCOPE, version("paceline")),
            http_middleware=_http_middleware(provider),
            nats_middleware=NatsTelemetryMiddleware(tracer_provider=provider),
        )
    )
    try:
        yield
    finally:
        use_tracer(None)
        client.uninstrument()
        # `shutdown` takes no timeout, and `force_flush` ignores the one that it takes.
        flushing = Thread(target=provider.shutdown, daemon=True)
        flushing.start()
        flushing.join(FLUSH_SECONDS)


def _resource(service: str) -> Resource:
    defaults = {
        "service.name": f"paceline-{service}",
        "service.version": version("paceline"),
        # It tells the services apart even if OTEL_SERVICE_NAME gives them all one name.
        "paceline.service": service,
    }
    return Resource.create({**defaults, **OTELResourceDetector().detect().attributes})


def _http_middleware(provider: TracerProvider) -> Middleware:
    # The middleware works only after `instrument`. But that also adds it to every route of every
    # application, health checks included, which `uninstrument` undoes.
    server = AioHttpServerInstrumentor()
    server.instrument(tracer_provider=provider)
    server.uninstrument()
    middleware: Middleware = create_aiohttp_middleware(provider)
    return middleware
