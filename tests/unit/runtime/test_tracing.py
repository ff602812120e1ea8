"""When tracing is on, and what it costs when it is not."""

import os
import subprocess
import sys
from unittest.mock import Mock, patch

import pytest
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace.export import SpanExportResult

from paceline_runtime.tracing import exporter, lifecycle, spans
from paceline_runtime.tracing.settings import TracingSettings
from paceline_stack import SERVICES

ENDPOINT = "OTEL_EXPORTER_OTLP_ENDPOINT"
ON = {ENDPOINT: "http://127.0.0.1:4318"}


@pytest.fixture
def environment():
    with patch.dict(os.environ):
        yield os.environ


@pytest.mark.parametrize(
    ("env", "is_wanted"),
    [
        ({}, False),
        ({ENDPOINT: ""}, False),
        ({ENDPOINT: " "}, False),
        ({"OTEL_SERVICE_NAME": "coach"}, False),
        (ON, True),
        ({"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": ON[ENDPOINT]}, True),
        (ON | {"OTEL_SDK_DISABLED": " TRUE "}, False),
        (ON | {"OTEL_SDK_DISABLED": "false"}, True),
        (ON | {"OTEL_TRACES_EXPORTER": "none"}, False),
    ],
)
def test_an_endpoint_turns_tracing_on(environment, env, is_wanted):
    environment.update(env)

    assert TracingSettings().is_wanted is is_wanted


@pytest.mark.parametrize(
    ("variable", "value", "named"),
    [
        (ENDPOINT, "secret:4318", ENDPOINT),
        (ENDPOINT, "http:///secret", ENDPOINT),
        ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "http://h:secret", "OTLP_TRACES_ENDPOINT"),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc", "OTEL_EXPORTER_OTLP_PROTOCOL"),
        ("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "http/json", "OTLP_TRACES_PROTOCOL"),
        ("OTEL_TRACES_EXPORTER", "zipkin", "OTEL_TRACES_EXPORTER"),
        ("OTEL_TRACES_SAMPLER", "ratio", "OTEL_TRACES_SAMPLER must"),
        ("OTEL_TRACES_SAMPLER_ARG", "10%", "OTEL_TRACES_SAMPLER_ARG"),
        ("OTEL_TRACES_SAMPLER_ARG", "10", "OTEL_TRACES_SAMPLER_ARG"),
        ("OTEL_BSP_MAX_QUEUE_SIZE", "-1", "OTEL_BSP_"),
        ("OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT", "secret", "_LIMIT"),
    ],
)
def test_a_bad_setting_is_named_and_leaves_tracing_off(
    environment, monkeypatch, variable, value, named
):
    environment.update(ON | {"OTEL_TRACES_SAMPLER": "traceidratio", variable: value})
    monkeypatch.setattr(lifecycle, "log", log := Mock())

    with lifecycle.run_tracing("gateway"):
        assert spans.active_tracer() is None

    (message,) = log.error.call_args.args
    assert named in message
    assert "secret" not in message


def test_an_outage_of_the_collector_is_logged_once(monkeypatch):
    monkeypatch.setattr(exporter, "log", log := Mock())
    results = [SpanExportResult.FAILURE] * 3 + [SpanExportResult.SUCCESS] * 2
    redacting = exporter.RedactingExporter(Mock(**{"export.side_effect": results}))

    assert [redacting.export([ReadableSpan("a span")]) for _ in results] == results
    assert [name for name, _, _ in log.method_calls] == ["warning", "info"]


@pytest.mark.slow
def test_no_service_loads_opentelemetry_while_tracing_is_off():
    program = f"""
import sys, {", ".join(f"{each.package}.app" for each in SERVICES.values())}
from paceline_runtime.tracing.lifecycle import run_tracing
with run_tracing("gateway"):
    print(*(name for name in sys.modules if name.startswith("opentelemetry")))
"""

    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()

    # FastStream imports these two, which are empty.
    assert set(loaded) <= {"opentelemetry", "opentelemetry.semconv"}
