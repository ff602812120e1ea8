"""Starts spans and passes traces on. While tracing is off, each function does nothing.

Between processes and in Postgres, a place in a trace is a W3C `traceparent` string.
"""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Literal
from uuid import UUID

if TYPE_CHECKING:
    from paceline_runtime.tracing.tracer import Tracer

TRACEPARENT = "traceparent"

Kind = Literal["internal", "client", "producer", "consumer"]
# These are exported as they are, so none may hold a client's text. A None is left out.
Attributes = Mapping[str, str | float | Sequence[str] | None]

_NOTHING = nullcontext()
_tracer: "Tracer | None" = None


def use_tracer(tracer: "Tracer | None") -> None:
    global _tracer
    _tracer = tracer


def active_tracer() -> "Tracer | None":
    return _tracer


def new_trace(name: str) -> AbstractContextManager[None]:
    """Starts a trace for work that no request has asked for."""
    return _tracer.new_trace(name) if _tracer else _NOTHING


def continue_trace(traceparent: str | None) -> AbstractContextManager[None]:
    """Runs code in that trace, or with None in no trace. A current span in that trace is kept."""
    return _tracer.continue_trace(traceparent) if _tracer else _NOTHING


def span(
    name: str,
    attributes: Attributes | None = None,
    *,
    kind: Kind = "internal",
    parent: str | None = None,
) -> AbstractContextManager[None]:
    """Runs code in a child of `parent`, or of the current span. With neither, there is no span."""
    return _tracer.span(name, attributes or {}, kind, parent) if _tracer else _NOTHING


def annotate(attributes: Attributes, *, error: str | None = None) -> None:
    """Adds to the current span. `error` names a kind of failure, and marks the span as failed."""
    if _tracer:
        _tracer.annotate(attributes, error)


def current_traceparent() -> str | None:
    return _tracer.current_traceparent() if _tracer else None


def current_trace_id() -> UUID | None:
    traceparent = current_traceparent()
    return trace_id_of(traceparent) if traceparent else None


def trace_id_of(traceparent: str) -> UUID:
    """Takes a `traceparent` that came from `current_traceparent`."""
    return UUID(traceparent.split("-")[1])


def trace_headers() -> dict[str, str]:
    """Returns the headers that make a message's handler continue the current trace."""
    traceparent = current_traceparent()
    return {TRACEPARENT: traceparent} if traceparent else {}


def nats_span(
    operation: Literal["send", "process"], subject: str, *, kind: Kind, parent: str | None = None
) -> AbstractContextManager[None]:
    """A span for one message. The subject must be a fixed one, with no id in it."""
    if not _tracer:
        return _NOTHING
    attributes = {
        "messaging.system": "nats",
        "messaging.operation.name": operation,
        "messaging.operation.type": operation,
        "messaging.destination.name": subject,
    }
    # FastStream names its spans in this order.
    return _tracer.span(f"{subject} {operation}", attributes, kind, parent)
