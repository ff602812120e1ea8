"""The planner's table of the events that it sends to the operator. It holds no URL or secret."""

from sqlalchemy import Column, Index, Table, Text, Uuid

from paceline_store.tables.columns import (
    counter_column,
    metadata,
    stamp_column,
    time_column,
    traceparent_column,
)

# A delivery outlives its job, which an app may delete as soon as it has the plan.
deliveries = Table(
    "webhook_deliveries",
    metadata,
    # The `webhook-id` of every attempt.
    Column("id", Uuid, primary_key=True),
    Column("user_hash", Text, nullable=False),
    Column("job_id", Uuid, nullable=False),
    Column("type", Text, nullable=False),
    # Text, so that every attempt sends the same bytes.
    Column("body", Text, nullable=False),
    # A `DeliveryStatus`.
    Column("status", Text, nullable=False),
    stamp_column("created_at"),
    # The time of the next attempt. Only a pending delivery has one.
    time_column("due_at"),
    # These two start over when an operator has the event sent again.
    counter_column("attempts"),
    time_column("first_attempt_at"),
    time_column("last_attempt_at"),
    # Why the last attempt failed.
    Column("failure", Text),
    traceparent_column(),
    Index("webhook_deliveries_due", "due_at", postgresql_where="due_at IS NOT NULL"),
    Index("webhook_deliveries_by_age", "created_at"),
    Index("webhook_deliveries_of_user", "user_hash"),
)
