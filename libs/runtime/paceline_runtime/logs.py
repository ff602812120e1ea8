"""JSON logs on standard error that cannot carry a runner's data or a key by accident."""

import logging
import sys
import traceback
from pathlib import Path
from typing import Any

import structlog
from structlog.typing import EventDict

from paceline_contracts.errors import Unavailable
from paceline_runtime.tracing import spans

log: structlog.typing.FilteringBoundLogger = structlog.get_logger()


def configure_logs(service: str, level: str) -> None:
    def name_service(_logger: object, _method: str, event: EventDict) -> EventDict:
        return {"service": service, **event}

    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            name_service,
            _add_trace_id,
            _describe_error,
            structlog.processors.JSONRenderer(default=str),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    logging.basicConfig(handlers=[_LibraryRecords()], level=logging.WARNING, force=True)


def log_failure(work: str, error: Exception) -> None:
    """Logs an outage as a warning, and anything else as an error."""
    if isinstance(error, Unavailable):
        log.warning(error.response.message, work=work, error=error.__cause__)
    else:
        log.error("unexpected failure", work=work, error=error)


def _add_trace_id(_logger: object, _method: str, event: EventDict) -> EventDict:
    if not spans.active_tracer():
        return event
    # A batch runs in no trace, so its lines name theirs.
    if trace_id := spans.current_trace_id() or event.get("trace_id"):
        event.setdefault("trace_id", trace_id)
        # Tracing tools write the id without dashes.
        event["otel_trace_id"] = str(trace_id).replace("-", "")
    return event


def _describe_error(_logger: object, _method: str, event: EventDict) -> EventDict:
    # An exception's text can quote a row, a body or a URL. Its type and place cannot.
    error = event.get("error")
    if isinstance(error, BaseException):
        event["error"] = type(error).__name__
        if error.__cause__:
            event["cause"] = type(error.__cause__).__name__
        if event["level"] == "error":
            event["frames"] = [
                f"{'/'.join(Path(frame.f_code.co_filename).parts[-2:])}:{line}"
                for frame, line in traceback.walk_tb(error.__traceback__)
            ]
    return event


class _LibraryRecords(logging.Handler):
    """A library's message may quote what it was handling, so only its origin is kept."""

    def emit(self, record: logging.LogRecord) -> None:
        fields: dict[str, Any] = {"logger": record.name, "at": f"{record.module}:{record.lineno}"}
        if record.exc_info:
            fields["error"] = record.exc_info[1]
        report = log.error if record.levelno >= logging.ERROR else log.warning
        report("library reported a problem", **fields)
