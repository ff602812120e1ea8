"""The tables of the planner and the block generator.

A job is one client's request for a plan. A generation is the work that writes the plan, and
identical jobs share one. It is split into blocks of up to four weeks. Each block takes one or
more model calls, and each week is saved as it arrives.

Where a column has a `key`, Python uses the key, and the first name is its released name in SQL.
"""

from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    Uuid,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY

from paceline_store.tables.columns import (
    counter_column,
    metadata,
    stamp_column,
    time_column,
    traceparent_column,
)


class JobState(StrEnum):
    ACTIVE = "active"  # Running or complete: see its generation.
    FAILED = "failed"  # Final, even if another job restarts the generation.
    DELETED = "deleted"  # Kept, so that a repeated POST gets 410 and starts no model call.


class GenerationState(StrEnum):
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"


class BlockState(StrEnum):
    WAITING = "waiting"  # Held back in Postgres, to keep the queue fair.
    RELEASED = "released"  # On the queue.
    CLAIMED = "claimed"  # A worker holds its lease.
    FINISHED = "finished"
    FAILED = "failed"


# Spelled out, because Postgres cannot match a partial index to a query's bound parameters.
UNFINISHED = text("blocks.state IN ('waiting', 'released', 'claimed')")
IN_PROGRESS = text("blocks.state IN ('released', 'claimed')")
RUNNING = text("generations.state = 'running'")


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
    # The operator's text that it began with. A restart keeps it.
    Column("coaching", JSON(none_as_null=True)),
    Column("result", JSON(none_as_null=True)),
    # The job which started or last restarted it, and that job's admission.
    Column("job_id", Uuid),
    Column("admission", JSON, nullable=False),
    stamp_column("created_at"),
    stamp_column("started_at"),  # Set again at each restart.
    time_column("stopped_at"),
    time_column("delivered_at"),
    # When to check whether it can be erased. Unset while it runs or is known to have a job.
    time_column("review_at"),
    traceparent_column(),
    Index("generations_open", "user_hash", "fingerprint", unique=True, postgresql_where="is_open"),
    Index("generations_of_user", "user_hash"),
    Index("generations_to_review", "review_at", postgresql_where="review_at IS NOT NULL"),
    Index("generations_running", "started_at", postgresql_where=RUNNING),
)

jobs = Table(
    "jobs",
    metadata,
    Column("user_hash", Text, primary_key=True),
    Column("id", Uuid, primary_key=True),
    Column("state", Text, nullable=False),
    Column("generation_id", Uuid, ForeignKey("generations.id", ondelete="SET NULL")),
    Column("failure", Text),
    stamp_column("created_at"),
    time_column("expires_at", nullable=False),
    # These outlive the generation, for the operator. `work_id` is a copy of `generation_id`.
    Column("work_id", Uuid),
    Column("trace_id", Uuid),
    Column("route", Text),
    Column("outcome", Text),
    time_column("ended_at"),
    # The `data` of its webhook event, less the status. Unset if it is to have no event.
    Column("webhook_data", JSON(none_as_null=True)),
    Index("jobs_by_age", "created_at"),
    Index("jobs_by_id", "id"),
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
    # The fencing token. It never resets, so a worker from before a restart stays fenced out.
    counter_column("claim"),
    counter_column("takeovers"),
    time_column("lease_expires_at"),
    time_column("announced_at", key="queued_at"),
    # The block's place in the retry schedule.
    counter_column("rung", key="attempt"),
    Column("pass_seconds", Double, key="round_seconds", nullable=False, server_default="0"),
    # Why the last answer was invalid, for the next prompt.
    Column("rejection", Text),
    time_column("not_before"),
    Column("failure", Text),
    # Set when it finishes or fails, and cleared once the planner has acted on that.
    time_column("unnoticed_since", key="unhandled_since"),
    # The model whose call failed last, so that the next call goes to the one after it.
    Column("failed_model", Text),
    # When it first met an outage, and the reason to show while it waits.
    time_column("outage_since"),
    Column("outage_reason", Text),
    # Set while it is released but kept off the queue, until one of these models can be called.
    Column("waiting_for", ARRAY(Text)),
    Index("blocks_waiting_for_models", "outage_since", postgresql_where="waiting_for IS NOT NULL"),
    Index("blocks_unfinished", "user_hash", postgresql_where=UNFINISHED),
    Index("blocks_in_hand", "queued_at", postgresql_where=IN_PROGRESS),
    Index("blocks_unnoticed", "unhandled_since", postgresql_where="unnoticed_since IS NOT NULL"),
)

weeks = Table(
    "weeks",
    metadata,
    _part_of_generation(),
    Column("number", Integer, primary_key=True),
    Column("draft", JSON, nullable=False),
    Column("model", Text, nullable=False),
    # The admission whose premium model wrote it, if one did.
    Column("premium_of", Uuid),
    # The call that brought it. The first release sets none.
    Column("call_id", Uuid),
)

# A call holds no text, and is not erased with its generation. Its cost is in `usage`, by its id.
calls = Table(
    "calls",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("generation_id", Uuid, nullable=False),
    Column("block", Integer, nullable=False),
    Column("rung", Integer, key="attempt", nullable=False),
    Column("model", Text, nullable=False),
    Column("week_numbers", ARRAY(Integer), nullable=False),
    stamp_column("started_at"),
    time_column("ended_at"),
    Column("outcome", Text),
    Column("provider", Text),
    Index("calls_of_block", "generation_id", "block"),
    Index("calls_by_age", "started_at"),
)
