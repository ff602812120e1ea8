"""The tables of coach-stream."""

from sqlalchemy import Column, Index, Table, Text, Uuid

from paceline_store.tables.columns import metadata, stamp_column, time_column

# One row for each chat with an idempotency key. Its frames are only ever in NATS's memory.
chats = Table(
    "chats",
    metadata,
    Column("channel", Text, primary_key=True),
    Column("user_hash", Text, nullable=False),
    Column("question_hash", Text, nullable=False),
    stamp_column("created_at"),
    Index("chats_of_user", "user_hash"),
    Index("chats_by_age", "created_at"),
)

cached_answers = Table(
    "cached_answers",
    metadata,
    Column("request_hash", Text, primary_key=True),
    Column("user_hash", Text, nullable=False),
    # Unset while `writer` is at work on it. Until then, `expires_at` is that writer's lease.
    Column("body", Text),
    Column("writer", Uuid, nullable=False),
    time_column("expires_at", nullable=False),
    Index("cached_answers_of_user", "user_hash"),
    Index("cached_answers_by_expiry", "expires_at"),
)
