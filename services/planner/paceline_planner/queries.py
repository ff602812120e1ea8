"""The SQL behind a job's life, each function named for its effect.

A statement that every plan runs is built once, above its function, as building it costs more
than running it.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import (
    JSON,
    ColumnElement,
    RowMapping,
    Text,
    Uuid,
    any_,
    bindparam,
    case,
    cast,
    delete,
    exists,
    func,
    insert,
    select,
    true,
    update,
)
from sqlalchemy.dialects.postgresql import aggregate_order_by

from paceline_contracts.quota import Admission
from paceline_contracts.rpc.planner import JobKey
from paceline_planner import rules
from paceline_planner.rules import BlockId, GenerationProgress, NewGeneration, OpenGeneration
from paceline_store.database import AnyRow, Database, Transaction
from paceline_store.parameters import array, bind_rows, input_rows
from paceline_store.tables.columns import NOW
from paceline_store.tables.plans import (
    IN_PROGRESS,
    RUNNING,
    UNFINISHED,
    BlockState,
    GenerationState,
    JobState,
    blocks,
    calls,
    generations,
    jobs,
    weeks,
)

_ANY_USER = any_(array("user_hashes", Text))
_ANY_GENERATION = any_(array("generation_ids", Uuid))

# Jobs

_THIS_JOB = (jobs.c.user_hash == bindparam("key_user")) & (jobs.c.id == bindparam("key_job"))
_THIS_LIVE_JOB = _THIS_JOB & (jobs.c.state != JobState.DELETED) & (jobs.c.expires_at > NOW)


def _bind_key(key: JobKey) -> dict[str, object]:
    return {"key_user": key.user_hash, "key_job": key.job_id}


_keys = input_rows(user_hash=Text, id=Uuid)
_FIND_JOB_STATES = select(
    jobs.c.user_hash, jobs.c.id, jobs.c.state, (jobs.c.expires_at <= NOW).label("expired")
).where(jobs.c.user_hash == _keys.c.user_hash, jobs.c.id == _keys.c.id)


async def find_job_states(tx: Transaction, keys: Sequence[JobKey]) -> list[JobState | None]:
    """Returns each job's state, or None if it is new. An expired job is deleted, and so is new."""
    ids = [(key.user_hash, key.job_id) for key in keys]
    states = {}
    for job in await tx.execute(_FIND_JOB_STATES, bind_rows(_keys, ids)):
        if job.expired:
            await delete_jobs(tx, (jobs.c.user_hash == job.user_hash) & (jobs.c.id == job.id))
        else:
            states[job.user_hash, job.id] = JobState(job.state)
    return [states.get(each) for each in ids]


async def delete_jobs(db: Database | Transaction, condition: ColumnElement[bool]) -> None:
    """Deletes jobs that have expired, and has their generations checked for erasure."""
    deleted = delete(jobs).where(condition).returning(jobs.c.generation_id).cte()
    # A running generation goes on: its client may have lost its connection, and will ask again.
    await db.execute(
        update(generations)
        .where(
            generations.c.id.in_(select(deleted.c.generation_id)),
            generations.c.state != GenerationState.RUNNING,
        )
        .values(review_at=NOW)
    )


_INSERT_JOB = insert(jobs)


async def insert_jobs(tx: Transaction, rows: Sequence[Mapping[str, object]]) -> None:
    await tx.execute_many(_INSERT_JOB, rows)


async def update_job(
    tx: Transaction, key: JobKey, columns: Mapping[str, object]
) -> Sequence[RowMapping]:
    """Returns the job's new row, or no row if the job has expired."""
    change = update(jobs).where(_THIS_LIVE_JOB).values(columns).returning(jobs)
    return (await tx.execute(change, _bind_key(key))).mappings().all()


_FIND_JOB = select(jobs.c.state, jobs.c.generation_id).where(_THIS_LIVE_JOB)


async def find_job(tx: Transaction, key: JobKey) -> AnyRow | None:
    return (await tx.execute(_FIND_JOB, _bind_key(key))).one_or_none()


_block_counts = (
    select(
        func.count().filter(blocks.c.state == BlockState.FINISHED).label("completed"),
        func.count().label("total"),
        func.sum(func.cardinality(blocks.c.week_numbers)).label("weeks_total"),
        func.min(blocks.c.outage_reason).label("outage_reason"),
        func.bool_or(IN_PROGRESS).label("has_started"),
    )
    .where(blocks.c.generation_id == jobs.c.generation_id, generations.c.result.is_(None))
    .lateral()
)
_FIND_JOB_STATUS = (
    select(
        jobs.c.state,
        jobs.c.failure,
        jobs.c.generation_id,
        generations.c.result,
        generations.c.delivered_at,
        _block_counts,
        select(func.count())
        .where(weeks.c.generation_id == jobs.c.generation_id, generations.c.result.is_(None))
        .scalar_subquery()
        .label("weeks_completed"),
    )
    .select_from(jobs.outerjoin(generations).join(_block_counts, true()))
    .where(_THIS_LIVE_JOB)
)


async def find_job_status(db: Database, key: JobKey) -> AnyRow | None:
    """Returns the job with its result, or with its progress while it has none."""
    return (await db.execute(_FIND_JOB_STATUS, _bind_key(key))).one_or_none()


_FIND_USERS_OUTAGE = select(func.min(blocks.c.outage_reason)).where(
    blocks.c.user_hash == bindparam("user"), UNFINISHED, blocks.c.state != BlockState.WAITING
)


async def find_users_outage_reason(db: Database, user_hash: str) -> str | None:
    """Returns why any of the user's blocks waits for a model."""
    return (await db.execute(_FIND_USERS_OUTAGE, {"user": user_hash})).scalar()


_MARK_JOB_DELETED = (
    update(jobs)
    .where(_THIS_JOB)
    .values(
        state=JobState.DELETED,
        generation_id=None,
        webhook_data=None,
        ended_at=func.coalesce(jobs.c.ended_at, NOW),
        # A synchronous job's history is kept for as long as any other's.
        expires_at=jobs.c.created_at + rules.JOB_LIFETIME,
    )
)


async def mark_job_deleted(tx: Transaction, key: JobKey) -> None:
    await tx.execute(_MARK_JOB_DELETED, _bind_key(key))


_END_JOBS = (
    update(jobs)
    .where(jobs.c.generation_id == _ANY_GENERATION, jobs.c.state == JobState.ACTIVE)
    .values(ended_at=NOW)
    .returning(jobs)
)
_COMPLETE_JOBS = _END_JOBS.values(outcome="complete")


async def complete_jobs(tx: Transaction, generation_ids: Sequence[UUID]) -> Sequence[RowMapping]:
    """Returns the row of each job that was waiting."""
    return (await tx.execute(_COMPLETE_JOBS, {"generation_ids": generation_ids})).mappings().all()


async def fail_jobs(tx: Transaction, generation_id: UUID, message: str) -> Sequence[RowMapping]:
    """Returns the row of each job that was waiting."""
    fail = _END_JOBS.values(
        state=JobState.FAILED,
        outcome="failed",
        failure=message,
        # A synchronous job that fails is kept too, for the operator to see.
        expires_at=jobs.c.created_at + rules.JOB_LIFETIME,
    )
    return (await tx.execute(fail, {"generation_ids": [generation_id]})).mappings().all()


# Generations

_TOO_OLD = generations.c.stopped_at <= NOW - rules.OPEN_AFTER_STOPPING
_HAS_JOBS = exists().where(
    jobs.c.generation_id == generations.c.id, jobs.c.state == JobState.ACTIVE
)
_READ_CLOCK_AND_BACKLOG = select(NOW, func.count()).select_from(generations).where(RUNNING)


async def read_clock_and_backlog(db: Database | Transaction) -> tuple[datetime, int]:
    """Returns the time, and how many generations are running."""
    now, running = (await db.execute(_READ_CLOCK_AND_BACKLOG)).one()
    return now, running


_FIND_OPEN_GENERATIONS = select(
    generations.c.user_hash,
    generations.c.id,
    generations.c.fingerprint,
    generations.c.state,
    _TOO_OLD.is_(True),
    cast(generations.c.skeleton, Text),
).where(generations.c.user_hash == _ANY_USER, generations.c.is_open)


async def find_open_generations(
    tx: Transaction, user_hashes: Sequence[str]
) -> dict[str, list[OpenGeneration]]:
    found: dict[str, list[OpenGeneration]] = {each: [] for each in user_hashes}
    for user, *columns in await tx.execute(_FIND_OPEN_GENERATIONS, {"user_hashes": user_hashes}):
        found[user].append(OpenGeneration(*columns))
    return found


async def find_generation_state(tx: Transaction, generation_id: UUID) -> GenerationState | None:
    return (await tx.execute(select(generations.c.state).filter_by(id=generation_id))).scalar()


async def find_state_if_no_jobs(tx: Transaction, generation_id: UUID) -> GenerationState | None:
    without_jobs = select(generations.c.state).filter_by(id=generation_id).where(~_HAS_JOBS)
    return (await tx.execute(without_jobs)).scalar()


_INSERT_GENERATION = insert(generations)
_INSERT_BLOCK = insert(blocks)


def _stored(admission: Admission) -> dict[str, object]:
    """A restart replaces the admission, so the coaching text has a column of its own."""
    return admission.model_copy(update={"coaching": None}).to_wire()


async def insert_generations(tx: Transaction, new: Sequence[NewGeneration]) -> None:
    """Stores the generations as running, and their blocks as waiting."""
    generation_rows = [
        {
            "id": each.id,
            "user_hash": each.command.key.user_hash,
            "fingerprint": each.fingerprint,
            "goal": each.goal,
            "skeleton": each.skeleton,
            "state": GenerationState.RUNNING,
            "job_id": each.command.key.job_id,
            "admission": _stored(each.command.admission),
            "coaching": each.command.admission.coaching,
            "traceparent": tx.traceparents.get(each.command.admission.trace_id),
        }
        for each in new
    ]
    block_rows = [
        {
            "generation_id": each.id,
            "number": number,
            "user_hash": each.command.key.user_hash,
            "week_numbers": list(week_numbers),
            "state": BlockState.WAITING,
        }
        for each in new
        for number, week_numbers in enumerate(each.skeleton.blocks())
    ]
    await tx.execute_many(_INSERT_GENERATION, generation_rows)
    await tx.execute_many(_INSERT_BLOCK, block_rows)


async def restart_generation(
    tx: Transaction, generation_id: UUID, job_id: UUID, admission: Admission
) -> None:
    await tx.execute(
        update(generations)
        .filter_by(id=generation_id)
        .values(
            state=GenerationState.RUNNING,
            job_id=job_id,
            admission=_stored(admission),
            # An operator's retry keeps the job's trace id, and so stays in the trace that it had.
            traceparent=tx.traceparents.get(admission.trace_id, generations.c.traceparent),
            started_at=NOW,
            stopped_at=None,
            review_at=None,
        )
    )
    # Claimed blocks keep their workers, and they too start the retry schedule again.
    failed = blocks.c.state == BlockState.FAILED
    await tx.execute(
        update(blocks)
        .where(blocks.c.generation_id == generation_id, blocks.c.state != BlockState.FINISHED)
        .values(
            state=case((failed, BlockState.WAITING), else_=blocks.c.state),
            attempt=0,
            round_seconds=0,
            takeovers=0,
            rejection=None,
            not_before=None,
            failed_model=None,
            outage_since=None,
            outage_reason=None,
            failure=None,
        )
    )


_results = input_rows(id=Uuid, result=Text)
_MARK_GENERATIONS_STOPPED = (
    update(generations)
    .where(generations.c.id == _results.c.id, generations.c.state == GenerationState.RUNNING)
    .values(
        state=bindparam("new_state"),
        result=cast(_results.c.result, JSON),
        stopped_at=NOW,
        review_at=NOW + rules.OPEN_AFTER_STOPPING,
    )
    .returning(
        generations.c.id,
        generations.c.job_id,
        generations.c.admission,
        generations.c.started_at,
        generations.c.stopped_at,
        select(func.array_agg(weeks.c.premium_of))
        .where(weeks.c.generation_id == generations.c.id)
        .correlate(generations)
        .scalar_subquery()
        .label("premium_admissions"),
    )
)


async def mark_generations_stopped(
    tx: Transaction, state: GenerationState, results: Mapping[UUID, str | None]
) -> Sequence[AnyRow]:
    """Stores each generation's result, as JSON, and returns those that were still running."""
    rows = bind_rows(_results, list(results.items()))
    return (await tx.execute(_MARK_GENERATIONS_STOPPED, {**rows, "new_state": state})).all()


_MARK_DELIVERED = (
    update(generations)
    .filter_by(id=bindparam("generation_id"), delivered_at=None)
    .values(delivered_at=NOW, is_open=False)
)


async def mark_delivered(db: Database | Transaction, generation_id: UUID) -> None:
    """Closes the generation: whoever asks again after getting the plan wants a new one."""
    await db.execute(_MARK_DELIVERED, {"generation_id": generation_id})


async def close_generation(tx: Transaction, generation_id: UUID) -> None:
    await tx.execute(update(generations).filter_by(id=generation_id).values(is_open=False))


async def erase_generation_if_unused(tx: Transaction, generation_id: UUID) -> None:
    """Erases the request, the weeks and the plan, if no job has them or could join them."""
    unused = (~generations.c.is_open | _TOO_OLD) & ~_HAS_JOBS
    await tx.execute(delete(generations).filter_by(id=generation_id).where(unused))


class AssemblyInputs(NamedTuple):
    generation_id: UUID
    user_hash: str
    job_id: UUID | None
    goal_json: str
    skeleton_json: str
    # One of each for every week, in order.
    drafts_json: list[str]
    models: list[str]
    call_ids: list[UUID | None]
    calls: int
    elapsed: timedelta


def _of_each_week(value: ColumnElement[Any]) -> ColumnElement[Sequence[Any]]:
    in_order = func.array_agg(aggregate_order_by(value, weeks.c.number))
    return select(in_order).where(weeks.c.generation_id == generations.c.id).scalar_subquery()


_READ_ASSEMBLY_INPUTS = select(
    generations.c.id,
    generations.c.user_hash,
    generations.c.job_id,
    cast(generations.c.goal, Text),
    cast(generations.c.skeleton, Text),
    _of_each_week(cast(weeks.c.draft, Text)),
    _of_each_week(weeks.c.model),
    _of_each_week(weeks.c.call_id),
    select(func.count()).where(calls.c.generation_id == generations.c.id).scalar_subquery(),
    NOW - generations.c.started_at,
).where(generations.c.id == _ANY_GENERATION)


async def read_assembly_inputs(
    tx: Transaction, generation_ids: Sequence[UUID]
) -> dict[UUID, AssemblyInputs]:
    if not generation_ids:
        return {}
    rows = await tx.execute(_READ_ASSEMBLY_INPUTS, {"generation_ids": generation_ids})
    return {row.id: AssemblyInputs(*row) for row in rows}


# Blocks

_THIS_BLOCK = (blocks.c.generation_id == bindparam("of_generation")) & (
    blocks.c.number == bindparam("block")
)
_IS_UNHANDLED = (blocks.c.generation_id == _ANY_GENERATION) & blocks.c.unhandled_since.is_not(None)
_FIND_UNFINISHED_BLOCKS = (
    select(blocks.c.user_hash, blocks.c.generation_id, blocks.c.number, blocks.c.state)
    .join_from(blocks, generations)
    .where(
        blocks.c.user_hash == _ANY_USER,
        UNFINISHED,
        (generations.c.state == GenerationState.RUNNING) | (blocks.c.state == BlockState.CLAIMED),
    )
    .order_by(generations.c.started_at, blocks.c.number)
)


async def find_unfinished_blocks(
    tx: Transaction, user_hashes: Iterable[str]
) -> dict[str, list[tuple[BlockId, BlockState]]]:
    """Returns each user's blocks that wait for a worker or have one, the oldest plan's first."""
    found = defaultdict(list)
    for row in await tx.execute(_FIND_UNFINISHED_BLOCKS, {"user_hashes": list(user_hashes)}):
        found[row.user_hash].append((BlockId(row.generation_id, row.number), row.state))
    return found


_COUNT_QUEUED = select(func.count()).where(IN_PROGRESS, blocks.c.state == BlockState.RELEASED)


async def count_queued_blocks(db: Database) -> int:
    """Returns how many blocks wait for a worker or for a model."""
    return (await db.execute(_COUNT_QUEUED)).scalar() or 0


_MARK_RELEASED = update(blocks).where(_THIS_BLOCK).values(state=BlockState.RELEASED, queued_at=NOW)


async def mark_blocks_released(tx: Transaction, released: Sequence[BlockId]) -> None:
    rows = [{"of_generation": each.generation_id, "block": each.number} for each in released]
    await tx.execute_many(_MARK_RELEASED, rows)


_FIND_USERS_WITH_UNHANDLED = select(blocks.c.generation_id, blocks.c.user_hash).where(_IS_UNHANDLED)


async def find_users_with_unhandled_blocks(
    tx: Transaction, generation_ids: Sequence[UUID]
) -> dict[UUID, str]:
    """Returns the user of each generation with a block that ended and has not been acted on."""
    rows = await tx.execute(_FIND_USERS_WITH_UNHANDLED, {"generation_ids": generation_ids})
    return {row.generation_id: row.user_hash for row in rows}


_READ_PROGRESS = (
    select(
        generations.c.state.label("generation_state"),
        blocks.c.generation_id,
        blocks.c.number,
        blocks.c.state,
        blocks.c.failure,
        blocks.c.unhandled_since,
    )
    .join_from(generations, blocks)
    .where(generations.c.id == _ANY_GENERATION)
)


async def read_progress(
    tx: Transaction, generation_ids: Sequence[UUID]
) -> tuple[list[GenerationProgress], list[AnyRow]]:
    """Returns the generations' progress, and those of their blocks that are unhandled."""
    rows = (await tx.execute(_READ_PROGRESS, {"generation_ids": generation_ids})).all()
    by_generation = defaultdict(list)
    for row in rows:
        by_generation[row.generation_id].append(row)
    progress = [
        GenerationProgress(
            generation_id,
            state=its_blocks[0].generation_state,
            block_states=[block.state for block in its_blocks],
            block_failure=min(filter(None, (block.failure for block in its_blocks)), default=None),
        )
        for generation_id, its_blocks in by_generation.items()
    ]
    return progress, [row for row in rows if row.unhandled_since]


_MARK_HANDLED = (
    update(blocks)
    .where(_THIS_BLOCK, blocks.c.unhandled_since == bindparam("as_read"))
    .values(unhandled_since=None)
)
_MARK_ALL_HANDLED = update(blocks).where(_IS_UNHANDLED).values(unhandled_since=None)


async def mark_blocks_handled(tx: Transaction, unhandled: Sequence[AnyRow]) -> None:
    """Takes blocks from `read_progress`. One that has ended again since then stays unhandled."""
    rows = [
        {"of_generation": row.generation_id, "block": row.number, "as_read": row.unhandled_since}
        for row in unhandled
    ]
    await tx.execute_many(_MARK_HANDLED, rows)


async def mark_all_blocks_handled(tx: Transaction, generation_ids: Sequence[UUID]) -> None:
    await tx.execute(_MARK_ALL_HANDLED, {"generation_ids": generation_ids})


async def withdraw_released_blocks(tx: Transaction, generation_id: UUID) -> None:
    await tx.execute(
        update(blocks)
        .filter_by(generation_id=generation_id, state=BlockState.RELEASED)
        .values(state=BlockState.WAITING)
    )


async def revoke_claims(tx: Transaction, generation_id: UUID) -> None:
    """Sets released and claimed blocks back to waiting. A new claim number stops the workers."""
    await tx.execute(
        update(blocks)
        .filter_by(generation_id=generation_id)
        .where(blocks.c.state.in_((BlockState.RELEASED, BlockState.CLAIMED)))
        .values(state=BlockState.WAITING, claim=blocks.c.claim + 1, lease_expires_at=None)
    )


async def count_finished_weeks(tx: Transaction, generation_id: UUID) -> int:
    total = select(func.sum(func.cardinality(blocks.c.week_numbers))).filter_by(
        generation_id=generation_id, state=BlockState.FINISHED
    )
    return (await tx.execute(total)).scalar() or 0
