"""The SQL behind a delivery's life, each function named for its effect."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID, uuid4

from sqlalchemy import bindparam, delete, func, insert, select, update

from paceline_contracts.webhooks import DeliveryStatus, WebhookEvent
from paceline_planner.rules import JOB_LIFETIME
from paceline_planner.webhooks.rules import JobColumns, event_of
from paceline_store.database import AnyRow, Database, Transaction
from paceline_store.maintenance import claim_due_rows, delete_in_batches
from paceline_store.tables.columns import NOW, STATEMENT_START, seconds_from_now
from paceline_store.tables.plans import generations, jobs
from paceline_store.tables.webhooks import deliveries

_TRACEPARENT_OF_JOB = (
    select(generations.c.traceparent)
    .join_from(jobs, generations, generations.c.id == jobs.c.work_id)
    .where(jobs.c.user_hash == bindparam("of_user"), jobs.c.id == bindparam("of_job"))
    .scalar_subquery()
)
_INSERT_DELIVERY = insert(deliveries).values(
    status="pending", due_at=NOW, traceparent=_TRACEPARENT_OF_JOB
)


async def add_deliveries(tx: Transaction, ended: Iterable[JobColumns]) -> None:
    """Stores the event of each job that this transaction has ended.

    No message on NATS leads to a delivery, so none that is lost or replayed can change them.
    """
    await add_events(tx, [(job["user_hash"], event) for job in ended if (event := event_of(job))])


async def add_events(tx: Transaction, events: Iterable[tuple[str, WebhookEvent]]) -> None:
    """Stores a delivery of each event. Each comes with the hash of its user."""
    rows = [
        {
            "id": uuid4(),
            "user_hash": user_hash,
            "job_id": event.data.job_id,
            "of_user": user_hash,
            "of_job": event.data.job_id,
            "type": event.type,
            "body": event.to_json().decode(),
        }
        for user_hash, event in events
    ]
    await tx.execute_many(_INSERT_DELIVERY, rows)


async def claim_due_deliveries(db: Database, *, limit: int, seconds: float) -> Sequence[AnyRow]:
    """Counts an attempt for each, and keeps other replicas away from them for `seconds`."""
    return await claim_due_rows(
        db,
        deliveries,
        limit=limit,
        due_again_in=seconds,
        attempts=deliveries.c.attempts + 1,
        first_attempt_at=func.coalesce(deliveries.c.first_attempt_at, NOW),
        last_attempt_at=NOW,
    )


class EndedAttempt(NamedTuple):
    delivery_id: UUID
    # The `due_at` that the claim set.
    claimed_until: datetime
    new_status: DeliveryStatus
    reason: str | None
    retry_in: float | None


# Another replica's claim or an operator's retry changes `due_at`, and then decides instead.
_END_ATTEMPT = (
    update(deliveries)
    .filter_by(id=bindparam("delivery_id"), due_at=bindparam("claimed_until"))
    .values(
        status=bindparam("new_status"),
        failure=bindparam("reason"),
        due_at=seconds_from_now(bindparam("retry_in")),
    )
)


async def end_attempts(tx: Transaction, attempts: list[EndedAttempt]) -> list[None]:
    await tx.execute_many(_END_ATTEMPT, [each._asdict() for each in attempts])
    return [None] * len(attempts)


async def erase_deliveries(tx: Transaction, user_hash: str) -> int:
    return (await tx.execute(delete(deliveries).filter_by(user_hash=user_hash))).rowcount


async def delete_old_deliveries(db: Database) -> None:
    await delete_in_batches(
        db, deliveries, deliveries.c.created_at < STATEMENT_START - JOB_LIFETIME
    )
