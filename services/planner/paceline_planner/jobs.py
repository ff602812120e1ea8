"""A job is a client's handle on a generation: taking one, reading it and giving it back."""

from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID

from sqlalchemy import (
    ColumnElement,
    bindparam,
    case,
    delete,
    exists,
    func,
    insert,
    literal,
    select,
    update,
)

from paceline_contracts import nudges
from paceline_contracts.errors import NO_SUCH_JOB, Refused, refused
from paceline_contracts.events import JobHasCompleted, JobWasAccepted
from paceline_contracts.planner import AcceptJob, JobKey, JobRead
from paceline_contracts.plans import JobFailed, JobRunning, Progress
from paceline_contracts.quota import Admission
from paceline_contracts.rpc import Nothing
from paceline_planner import rules
from paceline_planner.generations import join_or_start, let_go
from paceline_planner.queue import release_blocks
from paceline_planner.users import changing_jobs_of
from paceline_runtime.logs import log
from paceline_store.columns import NOW
from paceline_store.database import Database, Transaction
from paceline_store.statements import Record
from paceline_store.tables import (
    BlockState,
    GenerationState,
    JobState,
    blocks,
    generations,
    jobs,
    weeks,
)

# In a rolling upgrade, a planner of the version before leaves both columns unset.
WORK_ID = func.coalesce(jobs.c.work_id, jobs.c.generation_id)
OUTCOME = func.coalesce(
    jobs.c.outcome,
    case((jobs.c.state == JobState.FAILED, "failed")),
    select(literal("complete"))
    .where(generations.c.id == jobs.c.generation_id, generations.c.result.is_not(None))
    .scalar_subquery(),
)


async def accept_job(db: Database, max_backlog: int, order: AcceptJob) -> Nothing:
    key = order.key
    async with changing_jobs_of(db, key.user_hash) as tx:
        state, now = (await tx.execute(_KNOWN, keyed(key))).one()
        if state == JobState.DELETED:
            raise refused(410, "This job was deleted. Use a new Idempotency-Key for a new plan.")
        # A resend is answered before its dates are judged: they were good when it first came.
        if state is None:
            await _add_job(tx, order, now, max_backlog)
    return Nothing()


async def _add_job(tx: Transaction, order: AcceptJob, now: datetime, max_backlog: int) -> None:
    key = order.key
    generation_id, state = await join_or_start(tx, order, now, max_backlog)
    lifetime = rules.JOB_LIFETIME
    if order.wait_seconds:
        lifetime = timedelta(seconds=order.wait_seconds) + rules.SYNCHRONOUS_JOB_MARGIN
    row = {
        "user_hash": key.user_hash,
        "id": key.job_id,
        "created_at": now,
        "expires_at": now + lifetime,
    }
    await tx.execute(_ADD, row | await hold(tx, key, generation_id, state, order.admission))


async def hold(
    tx: Transaction, key: JobKey, generation_id: UUID, state: GenerationState, admission: Admission
) -> dict[str, object]:
    """Sets the work going, and returns the columns of a job that holds it."""
    complete = state == GenerationState.COMPLETED
    tx.announce(JobWasAccepted(job_id=key.job_id, generation_id=generation_id))
    if complete:
        tx.announce(JobHasCompleted(job_id=key.job_id, generation_id=generation_id))
    await release_blocks(tx, key.user_hash)
    tx.afterwards(partial(log.info, "job accepted", job_id=key.job_id, generation_id=generation_id))
    return {
        "state": JobState.ACTIVE,
        "generation_id": generation_id,
        "failure": None,
        "work_id": generation_id,
        "trace_id": admission.trace_id,
        "route": admission.route,
        "outcome": "complete" if complete else None,
        "ended_at": datetime.now(UTC) if complete else None,
    }


async def read_job(db: Database, key: JobKey) -> JobRead:
    job = (await db.execute(_STATUS, keyed(key))).one_or_none()
    if job is None:
        raise Refused(NO_SUCH_JOB)
    if job.state == JobState.FAILED:
        return JobRead(job=JobFailed(message=job.failure))
    if job.result is None:
        return JobRead(job=JobRunning(progress=_progress(job)))
    # This reply may come too late, and a synchronous caller could not come back for the plan.
    if job.delivered_at is None and not key.synchronous:
        await _seal(db, job.generation_id)
    return JobRead.model_validate({"job": job.result | {"status": "complete"}})


async def delete_job(db: Database, key: JobKey) -> Nothing:
    async with changing_jobs_of(db, key.user_hash) as tx:
        job = (await tx.execute(_HOLDING, keyed(key))).one_or_none()
        if job is None:
            raise Refused(NO_SUCH_JOB)
        await tx.execute(_DELETE, keyed(key))
        tx.nudge(nudges.ended(key.user_hash))
        if job.generation_id:
            if key.synchronous:
                await _seal(tx, job.generation_id)
            await let_go(tx, job.generation_id, key.user_hash)
    return Nothing()


async def _seal(db: Database | Transaction, generation_id: UUID) -> None:
    """The plan is going out, so whoever asks for it again wants a new one."""
    await db.execute(_SEAL, {"this_generation": generation_id})


def keyed(key: JobKey) -> dict[str, object]:
    """The values for a statement that has `ALIVE`."""
    return {"user": key.user_hash, "job": key.job_id}


def _progress(job: Record) -> Progress:
    return Progress(
        completed=job.completed,
        total=job.total,
        weeks_completed=job.weeks_completed,
        weeks_total=job.weeks_total,
    )


def _over_blocks(total: ColumnElement[Any]) -> Any:
    return select(total).where(blocks.c.generation_id == jobs.c.generation_id).scalar_subquery()


_KEYED = (jobs.c.user_hash == bindparam("user")) & (jobs.c.id == bindparam("job"))
ALIVE = _KEYED & (jobs.c.state != JobState.DELETED) & (jobs.c.expires_at > NOW)
_expired = delete(jobs).where(_KEYED, jobs.c.expires_at <= NOW).returning(jobs.c.id).cte()
_KNOWN = select(
    select(jobs.c.state).where(_KEYED, ~exists(_expired.select())).scalar_subquery(), NOW
)
_ADD = insert(jobs)
_HOLDING = select(jobs.c.generation_id).where(ALIVE)
_DELETE = (
    update(jobs)
    .where(_KEYED)
    .values(
        state=JobState.DELETED,
        generation_id=None,
        work_id=WORK_ID,
        outcome=OUTCOME,
        ended_at=func.coalesce(jobs.c.ended_at, NOW),
        # A synchronous job too leaves its history for as long as any other.
        expires_at=jobs.c.created_at + rules.JOB_LIFETIME,
    )
)
_SEAL = (
    update(generations)
    .filter_by(id=bindparam("this_generation"), delivered_at=None)
    .values(delivered_at=NOW, is_open=False)
)
_STATUS = (
    select(
        jobs.c.state,
        jobs.c.failure,
        jobs.c.generation_id,
        generations.c.result,
        generations.c.delivered_at,
        _over_blocks(func.count().filter(blocks.c.state == BlockState.FINISHED)).label("completed"),
        _over_blocks(func.count()).label("total"),
        _over_blocks(func.sum(func.cardinality(blocks.c.week_numbers))).label("weeks_total"),
        select(func.count())
        .where(weeks.c.generation_id == jobs.c.generation_id)
        .scalar_subquery()
        .label("weeks_completed"),
    )
    .select_from(jobs.outerjoin(generations))
    .where(ALIVE)
)
