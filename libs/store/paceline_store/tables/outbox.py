"""The tables of events that are waiting to be published."""

from sqlalchemy import JSON, Column, Index, Table, Text, Uuid

from paceline_store.tables.columns import (
    counter_column,
    metadata,
    stamp_column,
    time_column,
    traceparent_column,
)

unreported_calls = Table(
    "unreported_calls",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("usage", JSON, nullable=False),
    time_column("due_at", nullable=False),
    counter_column("look_ups"),
    traceparent_column(),
    Index("unreported_calls_due", "due_at"),
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("subject", Text, nullable=False),
    Column("payload", Text, nullable=False),
    stamp_column("created_at"),
    traceparent_column(),
)
