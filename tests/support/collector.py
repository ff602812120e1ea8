"""An OpenTelemetry collector that takes spans over OTLP/HTTP, and keeps every byte."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from uuid import uuid4

from aiohttp import web
from aiohttp.test_utils import RawTestServer
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Status

from tests.support.waiting import until


@dataclass
class CallersTrace:
    id: str = field(default_factory=lambda: uuid4().hex)
    span_id: str = field(default_factory=lambda: uuid4().hex[:16])
    flags: str = "01"

    @property
    def headers(self):
        return {"traceparent": f"00-{self.id}-{self.span_id}-{self.flags}"}


@dataclass
class Span:
    name: str
    trace_id: str
    id: str
    parent_id: str
    failed: bool
    attributes: dict
    resource: dict

    @property
    def service(self):
        return self.resource["paceline.service"]


@dataclass
class Collector:
    url: str = ""
    spans: list[Span] = field(default_factory=list)
    received: bytes = b""
    requests: list = field(default_factory=list)
    # While it is clear, requests get no answer.
    answering: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def env(self):
        return {"OTEL_EXPORTER_OTLP_ENDPOINT": self.url, "OTEL_BSP_SCHEDULE_DELAY": "50"}

    async def handle(self, request):
        body = await request.read()
        self.requests.append(request)
        await self.answering.wait()
        self.received += body
        self.spans += _spans_in(body)
        return web.Response(content_type="application/x-protobuf")

    def of(self, trace_id, name=""):
        """The trace's spans whose names begin with `name`."""
        trace_id = str(trace_id).replace("-", "")
        return [s for s in self.spans if s.trace_id == trace_id and s.name.startswith(name)]

    async def until_span(self, trace_id, name, count=1):
        await until(lambda: len(self.of(trace_id, name)) >= count)
        return self.of(trace_id, name)

    async def until_path(self, span, *, to):
        """The names of the spans from below the span with the id `to` down to `span`."""

        def path():
            by_id, names, step = {each.id: each for each in self.spans}, [], span
            while step and step.parent_id != to:
                names.insert(0, step.name)
                step = by_id.get(step.parent_id)
            return step and [step.name, *names]

        return await until(path)


def _spans_in(body):
    for group in ExportTraceServiceRequest.FromString(body).resource_spans:
        resource = _values(group.resource.attributes)
        for span in (span for scope in group.scope_spans for span in scope.spans):
            ids = span.trace_id.hex(), span.span_id.hex(), span.parent_span_id.hex()
            failed = span.status.code == Status.STATUS_CODE_ERROR
            yield Span(span.name, *ids, failed, _values(span.attributes), resource)


def _values(attributes):
    return {each.key: _value(each.value) for each in attributes}


def _value(value):
    kind = value.WhichOneof("value")
    held = getattr(value, kind)
    return list(map(_value, held.values)) if kind == "array_value" else held


@asynccontextmanager
async def open_collector():
    collector = Collector()
    collector.answering.set()
    async with RawTestServer(collector.handle) as server:
        collector.url = f"http://{server.host}:{server.port}"
        try:
            yield collector
        finally:
            collector.answering.set()
