"""Turns tracing on for a service's process, if its environment asks for that."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from paceline_runtime.logs import log
from paceline_runtime.tracing.settings import TracingSettings


@contextmanager
def run_tracing(service: str) -> Iterator[None]:
    """Sends the last spans on exit. Bad settings are logged, and do not stop the service.

    A cluster often sets `OTEL_*` for all its programs, whatever each of them supports.
    """
    with ExitStack() as stack:
        if problem := _start(service, stack):
            log.error(f"tracing is off: {problem}")
        yield


def _start(service: str, stack: ExitStack) -> str | None:
    settings = TracingSettings()
    if not settings.is_wanted:
        return None
    if problem := settings.problem():
        return problem
    _tidy_environment()
    try:
        # Imported only now, so that a service without tracing does not hold the SDK in memory.
        from paceline_runtime.tracing.sdk import run_sdk

        stack.enter_context(run_sdk(service))
    except ValueError:  # Its text can quote a value.
        return "OpenTelemetry refused a value; check OTEL_BSP_* and OTEL_*_LIMIT"
    log.info("tracing is on")
    return None


def _tidy_environment() -> None:
    # Compose passes a variable that was never set as an empty one, which the SDK takes for a value.
    for name in [name for name in os.environ if name.startswith("OTEL_")]:
        if value := os.environ.pop(name).strip():
            os.environ[name] = value
    # Only `traceparent` is used, and the SDK would fail on a propagator that is not installed.
    os.environ.pop("OTEL_PROPAGATORS", None)
    # This is the only way to ask aiohttp's instrumentation for the current attribute names.
    os.environ.setdefault("OTEL_SEMCONV_STABILITY_OPT_IN", "http")
