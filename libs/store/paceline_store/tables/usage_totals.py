"""The quota service's daily totals of `usage` and `draft_quality`. They name no user.

Triggers copy each change of those two tables into a table of changes, whichever version of the
service makes it. They only append, so writers never wait for each other. A periodic task moves the
changes into the totals.
"""

from sqlalchemy import (
    BigInteger,
    Column,
    Date,
    Index,
    Integer,
    LargeBinary,
    Numeric,
    Table,
    Text,
)
from sqlalchemy.dialects.postgresql import JSONB

from paceline_store.tables.columns import metadata, time_column
from paceline_store.tables.quota import draft_quality, usage

# Calls are of one kind if they agree in all of these.
LABELS = ("route", "model", "model_id", "provider", "tier", "app_key")
COUNTS = (
    *("calls", "failed_calls", "fallbacks", "prompt_tokens", "completion_tokens"),
    *("calls_of_unknown_cost", "calls_of_estimated_cost", "sessions", "as_written"),
)
DOLLARS = ("cost_usd", "estimated_usd", "discarded_usd")


totals = Table(
    "usage_totals",
    metadata,
    Column("day", Date, primary_key=True),
    # A hash of the labels, which together can be too long for an index.
    Column("kind", LargeBinary, primary_key=True),
    *(Column(name, Text, nullable=False) for name in LABELS),
    *(Column(name, BigInteger, nullable=False) for name in COUNTS),
    # Decimal, so that subtracting a call leaves no rounding error behind.
    *(Column(name, Numeric, nullable=False) for name in DOLLARS),
    Column("repairs", JSONB, nullable=False),
    # A histogram, in the form that the quota service's `latency.py` describes.
    Column("latencies", Numeric, nullable=False),
)

# One row. The totals cover the calls from this time on. It begins in the far future, and moves
# back as the calls that were stored before the totals existed are added.
totals_start = Table("usage_totals_start", metadata, time_column("at", nullable=False))


def _changes_of(table: Table, *names: str) -> Table:
    """The sign is 1 for a row that was added and -1 for one that was removed. An update is both."""
    return Table(
        f"{table.name}_changes",
        metadata,
        Column("sign", Integer, nullable=False),
        *(Column(name, table.c[name].type, nullable=table.c[name].nullable) for name in names),
        Index(f"{table.name}_changes_of_call", names[0]),
    )


call_changes = _changes_of(
    usage,
    *("id", "at", "route", "model", "fallback_model", "answered_by", "billed_model", "provider"),
    *("tier", "app_key_label", "fallback", "outcome", "kept", "prompt_tokens"),
    *("completion_tokens", "cost_usd", "cost_estimated", "seconds"),
)
quality_changes = _changes_of(draft_quality, "call_id", "sessions", "as_written", "repairs")
