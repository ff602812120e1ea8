"""The tables of the quota service."""

from enum import StrEnum

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    Double,
    Identity,
    Index,
    Integer,
    Table,
    Text,
    Uuid,
    text,
)
from sqlalchemy.dialects.postgresql import JSONB

from paceline_store.tables.columns import counter_column, metadata, stamp_column, time_column

# Spelled out, because Postgres cannot match an index to a query's bound parameters.
BAN_LACKS_USER = text("user_hash IS NULL AND setting ^@ 'blocked user '")
EXPORTED_USER = "(event ->> 'distinct_id')"

# One row for each part of the operator's overrides, so that a damaged one spoils no other.
overrides = Table(
    "overrides",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)

changes = Table(
    "changes",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    stamp_column("at"),
    Column("setting", Text, nullable=False),
    Column("old", JSON),
    Column("new", JSON),
    # The user whom it concerns, so that erasing them erases it. The first release sets none.
    Column("user_hash", Text),
    Index("changes_of_user", "user_hash", postgresql_where="user_hash IS NOT NULL"),
    Index("changes_lacking_user", "id", postgresql_where=BAN_LACKS_USER),
)

# The tiers that admins have given to users. One that names no tier in force counts for nothing.
tier_assignments = Table(
    "tier_assignments",
    metadata,
    Column("user_hash", Text, primary_key=True),
    Column("tier", Text, nullable=False),
)

bans = Table(
    "bans",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("scope", Text, nullable=False),
    # As the operator typed it. Only here and in `changes` is a user id or an address stored.
    Column("name", Text, nullable=False),
    Column("reason", Text, nullable=False),
    stamp_column("created_at"),
    time_column("expires_at"),
)

# No index on the time: it would cost every request, to help a sweep.
counters = Table(
    "counters",
    metadata,
    Column("scope", Text, primary_key=True),
    Column("hash", Text, primary_key=True),
    Column("used", BigInteger, nullable=False, server_default="0"),
    stamp_column("opened_at"),
)

# Only admissions with an idempotency key or a premium use are stored.
admissions = Table(
    "admissions",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("user_hash", Text, nullable=False),
    Column("ip_hash", Text, nullable=False),
    Column("admission", JSON, nullable=False),
    time_column("counted_at", nullable=False),
    Column("key_hash", Text),
    # How many requests with its key were admitted and not refunded.
    Column("requests", Integer, nullable=False, server_default="1"),
    # The allowance that it draws on; unset if it is not premium.
    Column("category", Text),
    time_column("reserved_until"),
    # The work in which the premium model answered.
    Column("used_by", Uuid),
    Index("admissions_by_key", "key_hash", unique=True, postgresql_where="key_hash IS NOT NULL"),
    Index("admissions_of_user", "user_hash", "counted_at"),
    Index("admissions_by_age", "counted_at"),
)

usage = Table(
    "usage",
    metadata,
    Column("id", Uuid, primary_key=True),
    time_column("at", nullable=False),
    Column("trace_id", Uuid, nullable=False),
    Column("user_hash", Text, nullable=False),
    Column("route", Text, nullable=False),
    Column("work_id", Uuid, nullable=False),
    Column("admission_id", Uuid, nullable=False),
    Column("request_type", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("fallback_model", Text),
    Column("answered_by", Text),
    Column("fallback", Boolean, nullable=False),
    Column("premium", Boolean, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("kept", Double, nullable=False),
    Column("prompt_tokens", Integer),
    Column("completion_tokens", Integer),
    Column("reasoning_tokens", Integer),
    Column("cached_tokens", Integer),
    Column("cost_usd", Double),
    Column("seconds", Double),
    Column("first_token_seconds", Double),
    Column("http_status", Integer),
    Column("finish_reason", Text),
    Column("provider_call_id", Text),
    Column("user_message", JSON(none_as_null=True)),
    Column("system_prompt", JSON(none_as_null=True)),
    Column("answer_chars", Integer),
    Column("provider", Text),
    Column("cost_estimated", Boolean, nullable=False, server_default="false"),
    Column("first_choice", Text),
    Column("prompt_bytes", Integer),
    Column("sessions", Integer),
    Column("tier", Text),
    Column("app_key_label", Text),
    # The model that answered, under the id by which it was asked for. The first release sets none.
    Column("billed_model", Text),
    Index("usage_by_time", "at"),
    Index("usage_of_user", "user_hash", "at"),
)

# What became of the sessions that a call in `usage` drafted. Either row may be stored first.
draft_quality = Table(
    "draft_quality",
    metadata,
    Column("call_id", Uuid, primary_key=True),
    time_column("at", nullable=False),
    Column("sessions", Integer, nullable=False),
    Column("as_written", Integer, nullable=False),
    # The number of sessions, by kind of repair.
    Column("repairs", JSONB, nullable=False),
    Index("draft_quality_by_age", "at"),
)

# Running totals, so that checking a budget never adds up `usage`.
spend = Table(
    "spend",
    metadata,
    # A user's hash, whose period is a month, or "service", whose period is a day.
    Column("spender", Text, primary_key=True),
    Column("period", Date, primary_key=True),
    Column("usd", Double, nullable=False),
)


class ReservationKind(StrEnum):
    # The likely cost of the calls that admitted work has yet to make.
    WORK = "work"
    # The likely cost of a running call.
    CALL = "call"
    # The cost of a call that has ended, until `spend` has it.
    ENDED_CALL = "ended_call"


# Dollars that count against the budgets beside `spend`, in whichever period is in force.
reservations = Table(
    "reservations",
    metadata,
    # That of a `Reservation`, or of a call.
    Column("id", Uuid, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("admission_id", Uuid, nullable=False),
    Column("user_hash", Text, nullable=False),
    Column("usd", Double, nullable=False),
    # How many times `usd` it may come to.
    Column("caution", Double, nullable=False),
    time_column("expires_at", nullable=False),
    Index("reservations_of_admission", "admission_id"),
    Index("reservations_of_user", "user_hash"),
)

# A row outlives its sending, so that a replayed event is not exported again.
exports = Table(
    "exports",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("event", JSON(none_as_null=True)),
    stamp_column("created_at"),
    time_column("due_at"),
    counter_column("tries"),
    Index("exports_due", "due_at", postgresql_where="due_at IS NOT NULL"),
    Index("exports_of_user", text(EXPORTED_USER), postgresql_where="due_at IS NOT NULL"),
    Index("exports_by_age", "created_at"),
)

# Whose event is at each position of the USAGE stream.
usage_positions = Table(
    "usage_positions",
    metadata,
    Column("sequence", BigInteger, primary_key=True, autoincrement=False),
    Column("user_hash", Text, nullable=False),
    Index("usage_positions_of_user", "user_hash"),
)

# One row, for the last message that was read into `usage_positions`.
usage_cursor = Table(
    "usage_cursor",
    metadata,
    time_column("stream_created_at"),
    Column("sequence", BigInteger, nullable=False),
    time_column("stored_at"),
)

# A user who was erased a moment ago, and whose usage may still be on its way.
erasures = Table(
    "erasures",
    metadata,
    Column("user_hash", Text, primary_key=True),
    stamp_column("erased_at"),
    time_column("due_at", nullable=False),
)
