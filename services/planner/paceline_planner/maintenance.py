"""The planner's periodic tasks: recovering from lost messages, expiring, erasing and measuring."""

from contextlib import AbstractAsyncContextManager, suppress
from datetime import datetime, timedelta
from functools import partial

from nats.js.errors import NotFoundError
from sqlalchemy import ColumnElement, Uuid, case, cast, func, literal, select, tuple_, update

from paceline_contracts.messages.events import BlockRequested
from paceline_metering.reservations import WORK_SECONDS
from paceline_planner import metrics, queries, rules
from paceline_planner.dispatch import enqueue_blocks
from paceline_planner.progress import Completer
from paceline_planner.settings import PlannerSettings
from paceline_planner.webhooks.queries import delete_old_deliveries
from paceline_runtime.logs import log
from paceline_runtime.messaging.bus import Bus, nats_errors_as_unavailable
from paceline_runtime.messaging.topology import BLOCK_REQUESTED_CONSUMER
from paceline_runtime.tasks import run_periodically
from paceline_store.database import Database
from paceline_store.maintenance import delete_in_batches, limit_unlocked_rows
from paceline_store.tables.columns import NOW, STATEMENT_START, seconds_from_now
from paceline_store.tables.plans import (
    IN_PROGRESS,
    RUNNING,
    UNFINISHED,
    BlockState,
    blocks,
    calls,
    generations,
    jobs,
)
from paceline_store.tables.quota import ReservationKind, reservations

# Small enough that a run holds its locks only briefly. The next run takes the rest.
BATCH_SIZE = 500


def run_maintenance(
    settings: PlannerSettings, db: Database, bus: Bus, completer: Completer
) -> AbstractAsyncContextManager[None]:
    grace = timedelta(seconds=settings.lease_seconds / 2)
    return run_periodically(
        partial(requeue_lost_blocks, db, bus, grace=grace),
        partial(advance_stuck_generations, db, completer, grace=grace),
        partial(renew_reservations, db),
        partial(expire_jobs, db),
        partial(erase_unused_generations, db),
        partial(delete_old_calls, db),
        partial(delete_old_deliveries, db),
        partial(measure_backlog, db),
        every=settings.lease_seconds / 3,
    )


async def requeue_lost_blocks(db: Database, bus: Bus, *, grace: timedelta) -> None:
    """Publishes again each block that needs a worker and has no message on its way.

    In a backlog, a long wait is no sign of that. But the queue is first in, first out, so a
    block's message is lost if the queue has been served past the time when it was sent.
    """
    served_up_to = await _queue_served_up_to(bus)
    due_since = func.greatest(blocks.c.queued_at, blocks.c.lease_expires_at)
    lost = (
        select(blocks.c.generation_id, blocks.c.number)
        .where(IN_PROGRESS, due_since < served_up_to - grace)
        .with_for_update(skip_locked=True)
        .correlate(None)
    )
    async with db.begin() as tx:
        requeued = await tx.execute(
            update(blocks)
            .where(tuple_(blocks.c.generation_id, blocks.c.number).in_(lost))
            .values(queued_at=NOW)
            .returning(blocks.c.generation_id, blocks.c.number)
        )
        for generation_id, number in requeued:
            tx.add_to_outbox(BlockRequested(generation_id=generation_id, block=number))
            log.info("block announced again", generation_id=generation_id, block=number)
            tx.on_commit(metrics.BLOCKS_REQUEUED.inc)


async def _queue_served_up_to(bus: Bus) -> ColumnElement[datetime]:
    await bus.ready()
    jetstream = bus.client.jetstream()
    with nats_errors_as_unavailable():
        queue = await jetstream.consumer_info(
            BLOCK_REQUESTED_CONSUMER.stream, BLOCK_REQUESTED_CONSUMER.name
        )
        if not queue.num_pending:
            return NOW
        sent_at = None
        if queue.delivered and queue.delivered.stream_seq:
            with suppress(NotFoundError):
                last = await jetstream.get_msg(
                    BLOCK_REQUESTED_CONSUMER.stream, queue.delivered.stream_seq
                )
                sent_at = last.time
    # This is NATS's clock. A skew only doubles a message or delays its replacement.
    return literal(sent_at, NOW.type)


async def advance_stuck_generations(
    db: Database, completer: Completer, *, grace: timedelta
) -> None:
    """Acts on the blocks whose `finished` or `failed` event was lost."""
    stuck = await db.execute(
        select(blocks.c.generation_id)
        .where(blocks.c.unhandled_since < NOW - grace)
        .distinct()
        .limit(BATCH_SIZE)
    )
    for generation_id in stuck.scalars():
        await completer.advance_generation(generation_id)


async def renew_reservations(db: Database) -> None:
    """Keeps a running generation's dollars reserved through a backlog or an outage."""
    admission_id = cast(generations.c.admission["id"].as_string(), Uuid)
    due = (
        (reservations.c.kind == ReservationKind.WORK)
        & (reservations.c.expires_at < seconds_from_now(WORK_SECONDS / 2))
        & reservations.c.admission_id.in_(select(admission_id).where(RUNNING))
    )
    renew = (
        update(reservations)
        .where(limit_unlocked_rows(reservations, due, limit=BATCH_SIZE))
        .values(expires_at=seconds_from_now(WORK_SECONDS))
    )
    while (await db.execute(renew)).rowcount == BATCH_SIZE:
        pass


async def expire_jobs(db: Database) -> None:
    expired = limit_unlocked_rows(jobs, jobs.c.expires_at <= STATEMENT_START, limit=BATCH_SIZE)
    await queries.delete_jobs(db, expired)


async def delete_old_calls(db: Database) -> None:
    await delete_in_batches(db, calls, calls.c.started_at < STATEMENT_START - rules.JOB_LIFETIME)


async def erase_unused_generations(db: Database) -> None:
    due = await db.execute(
        select(generations.c.id, generations.c.user_hash)
        .where(generations.c.review_at <= STATEMENT_START)
        .limit(BATCH_SIZE)
    )
    closes_at = generations.c.stopped_at + rules.OPEN_AFTER_STOPPING
    for generation_id, user_hash in due:
        async with db.begin_for_user(user_hash) as tx:
            await queries.erase_generation_if_unused(tx, generation_id)
            # A closed generation is kept only for a job, and is checked again when that job goes.
            await tx.execute(
                update(generations)
                .filter_by(id=generation_id)
                .values(review_at=case((closes_at > NOW, closes_at)))
            )
            await enqueue_blocks(tx, [user_hash])


async def measure_backlog(db: Database) -> None:
    """Sets the gauges by which an operator scales the generators."""
    _, plans = await queries.read_clock_and_backlog(db)
    found = await db.execute(
        select(
            blocks.c.state,
            func.count().label("blocks"),
            (NOW - func.min(blocks.c.queued_at)).label("age"),
        )
        .join_from(blocks, generations)
        .where(UNFINISHED, RUNNING)
        .group_by(blocks.c.state)
    )
    by_state = {row.state: row for row in found}
    metrics.BACKLOG_PLANS.set(plans)
    for state in (BlockState.WAITING, BlockState.RELEASED, BlockState.CLAIMED):
        metrics.BACKLOG_BLOCKS.labels(state).set(by_state[state].blocks if state in by_state else 0)
    released = by_state.get(BlockState.RELEASED)
    metrics.BACKLOG_AGE.set(max(0, released.age.total_seconds()) if released else 0)
