"""The schema as the newest migration leaves it."""

from datetime import timedelta
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ColumnElement,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    Uuid,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY

metadata = MetaData()

# Every time that two processes compare is read from this one clock.
NOW = func.clock_timestamp(type_=DateTime(timezone=True))


def seconds_from_now(seconds: float) -> ColumnElement[Any]:
    return NOW + timedelta(seconds=seconds)


class JobState(StrEnum):
    ACTIVE = "active"  # Its status is its generation's.
    FAILED = "failed"  # For good, even if another job revives the generation.
    DELETED = "deleted"  # A tombstone, so that a late resend buys nothing.


class GenerationState(StrEnum):
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"


class BlockState(StrEnum):
    WAITING = "waiting"
    RELEASED = "released"
    CLAIMED = "claimed"
    FINISHED = "finished"
    FAILED = "failed"


# Spelled out, because Postgres cannot match a partial index to a query's bound parameters.
UNFINISHED = text("blocks.state IN ('waiting', 'released', 'claimed')")
IN_HAND = text("blocks.state IN ('released', 'claimed')")


def _time(name: str, *, nullable: bool = True) -> Column[Any]:
    return Column(name, DateTime(timezone=True), nullable=nullable)


def _stamp(name: str) -> Column[Any]:
    return Column(name, DateTime(timezone=True), nullable=False, server_default=NOW)


def _counter(name: str) -> Column[int]:
    return Column(name, Integer, nullable=False, server_default="0")


def _part_of_generation() -> Column[Any]:
    owner = ForeignKey("generations.id", ondelete="CASCADE")
    return Column("generation_id", Uuid, owner, primary_key=True)


generations = Table(
    "generations",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("user_hash", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("state", Text, nullable=False),
    # Whether a new job with the same fingerprint may join it.
    Column("is_open", Boolean, nullable=False, server_default="true"),
    Column("goal", JSON, nullable=False),
    Column("skeleton", JSON, nullable=False),
    Column("result", JSON(none_as_null=True)),
    Column("model", Text, nullable=False),
    Column("fallback_model", Text, nullable=False),
    Column("trace_id", Uuid, nullable=False),
    _stamp("created_at"),
    _stamp("started_at"),  # Again at each revival.
    _time("stopped_at"),
    _time("delivered_at"),
    # When to see whether it can be erased. Unset while it runs or a job is known to hold it.
    _time("review_at"),
    Index("generations_open", "user_hash", "fingerprint", unique=True, postgresql_where="is_open"),
    Index("generations_to_review", "review_at", postgresql_where="review_at IS NOT NULL"),
)

jobs = Table(
    "jobs",
    metadata,
    Column("user_hash", Text, primary_key=True),
    Column("id", Uuid, primary_key=True),
    Column("state", Text, nullable=False),
    Column("generation_id", Uuid, ForeignKey("generations.id", ondelete="SET NULL")),
    Column("failure", Text),
    _stamp("created_at"),
    _time("expires_at", nullable=False),
    Index("jobs_of_generation", "generation_id"),
    Index("jobs_by_expiry", "expires_at"),
)

blocks = Table(
    "blocks",
    metadata,
    _part_of_generation(),
    Column("number", Integer, primary_key=True),
    Column("user_hash", Text, nullable=False),
    Column("week_numbers", ARRAY(Integer), nullable=False),
    Column("state", Text, nullable=False),
    # The fencing token. It never resets, so a holder from before a revival stays fenced out.
    _counter("claim"),
    _counter("takeovers"),
    _time("lease_expires_at"),
    _time("announced_at"),
    # The position on the ladder.
    _counter("rung"),
    Column("pass_seconds", Double, nullable=False, server_default="0"),
    Column("rejection", Text),
    _time("not_before"),
    Column("failure", Text),
    # Set when it finishes or fails, and cleared once the planner has acted on that.
    _time("unnoticed_since"),
    Index("blocks_unfinished", "user_hash", postgresql_where=UNFINISHED),
    Index("blocks_in_hand", "announced_at", postgresql_where=IN_HAND),
    Index("blocks_unnoticed", "unnoticed_since", postgresql_where="unnoticed_since IS NOT NULL"),
)

weeks = Table(
    "weeks",
    metadata,
    _part_of_generation(),
    Column("number", Integer, primary_key=True),
    Column("draft", JSON, nullable=False),
    Column("model", Text, nullable=False),
)

# The bill outlives the plan: a call holds no text, and is not erased with its generation.
calls = Table(
    "calls",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("generation_id", Uuid, nullable=False),
    Column("block", Integer, nullable=False),
    Column("rung", Integer, nullable=False),
    Column("model", Text, nullable=False),
    Column("week_numbers", ARRAY(Integer), nullable=False),
    _stamp("started_at"),
    _time("ended_at"),
    Column("outcome", Text),
    Column("answered_by", Text),
    Column("provider_call_id", Text),
    Column("prompt_tokens", Integer),
    Column("completion_tokens", Integer),
    Column("cost_usd", Double),
    Index("calls_of_block", "generation_id", "block"),
    Index("calls_by_age", "started_at"),
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("subject", Text, nullable=False),
    Column("payload", Text, nullable=False),
    _stamp("created_at"),
)
