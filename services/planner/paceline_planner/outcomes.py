"""Acting on blocks that have ended. The rows decide; an event only says where to look."""

import asyncio
from collections.abc import Sequence
from functools import partial
from uuid import UUID

from sqlalchemy import Executable, Uuid, bindparam, func, select, text, update

from paceline_contracts import nudges
from paceline_contracts.adaptation import AdaptResult
from paceline_contracts.events import BlockEvent, JobHasCompleted, JobHasFailed
from paceline_contracts.plans import Metadata, PlanResult
from paceline_contracts.quota import Admission
from paceline_contracts.usage import WorkOutcome, work_ended
from paceline_planner import rules
from paceline_planner.metrics import PLANS_ENDED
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
    calls,
    generations,
    jobs,
    weeks,
)
from paceline_training.adaptation import assemble_adaptation
from paceline_training.answer import WeekDraft
from paceline_training.assemble import assemble_plan
from paceline_training.goal import Goal
from paceline_training.skeleton import Skeleton

UNUSABLE_WEEKS = "The weeks that were written could not be made into a plan. Please ask again."
_OUTCOMES: dict[GenerationState, WorkOutcome] = {
    GenerationState.COMPLETED: "completed",
    GenerationState.FAILED: "failed",
    GenerationState.CANCELLED: "cancelled",
}


async def on_block_ended(db: Database, event: BlockEvent) -> None:
    ended = {"this_generation": event.generation_id, "this_block": event.block}
    if user_hash := (await db.execute(_NOTICE_IF_IT_CHANGES_NOTHING, ended)).scalar():
        await advance(db, event.generation_id, user_hash)


async def advance(db: Database, generation_id: UUID, user_hash: str) -> None:
    async with changing_jobs_of(db, user_hash) as tx:
        await settle(tx, generation_id)
        await release_blocks(tx, user_hash)


async def settle(tx: Transaction, generation_id: UUID) -> GenerationState | None:
    """Complete or fail a running generation if its blocks say so, and return its state."""
    # Cleared before the states are read, so a block that ends in between stays unnoticed.
    await tx.execute(_NOTICE, {"this_generation": generation_id})
    generation = (await tx.execute(_PROGRESS, {"this_generation": generation_id})).one_or_none()
    if generation is None:
        return None
    if generation.state == GenerationState.RUNNING and generation.failure:
        return await _fail(tx, generation, generation.failure)
    if generation.state == GenerationState.RUNNING and generation.all_finished:
        return await _complete(tx, generation)
    return GenerationState(generation.state)


async def stop_generation(
    tx: Transaction, generation_id: UUID, state: GenerationState, **also: object
) -> None:
    stopping = await tx.execute(_STOP, {"this_generation": generation_id, "state": state, **also})
    stopped = stopping.one()
    admission = Admission.model_validate(stopped.admission)
    ids = {"job_id": stopped.job_id, "generation_id": generation_id, "trace_id": admission.trace_id}
    tx.afterwards(partial(log.info, f"plan {state}", **ids))
    tx.afterwards(PLANS_ENDED.labels(state).inc)
    tx.announce(
        work_ended(
            admission,
            _OUTCOMES[state],
            at=stopped.stopped_at,
            work_id=generation_id,
            premium_used=admission.id in (stopped.premium_of or ()),
            seconds=max(0, (stopped.stopped_at - stopped.started_at).total_seconds()),
        )
    )


async def _complete(tx: Transaction, generation: Record) -> GenerationState:
    this = {"this_generation": generation.id}
    stored, saved = await tx.execute(_MAKINGS, this), await tx.execute(_WEEKS, this)
    try:
        result = await asyncio.to_thread(_result_of, stored.one(), list(saved))
    except Exception as error:
        # Trying again would fail the same way, and leave the job running for ever.
        log.error(
            "a plan could not be assembled",
            generation_id=generation.id,
            job_id=generation.job_id,
            error=error,
        )
        return await _fail(tx, generation, UNUSABLE_WEEKS)
    await stop_generation(tx, generation.id, GenerationState.COMPLETED, result=result.to_wire())
    for job_id in await _end_jobs(tx, _END_JOBS, generation.id, outcome="complete"):
        tx.announce(JobHasCompleted(job_id=job_id, generation_id=generation.id))
    tx.nudge(nudges.ended(generation.user_hash))
    return GenerationState.COMPLETED


def _result_of(stored: Record, saved: list[Record]) -> PlanResult | AdaptResult:
    goal, skeleton = Goal.model_validate(stored.goal), Skeleton.model_validate(stored.skeleton)
    drafts = [WeekDraft.model_validate(week.draft) for week in saved]
    metadata = Metadata(
        generation_time_ms=round(stored.elapsed.total_seconds() * 1000),
        model_used=",".join(dict.fromkeys(week.model for week in saved)),
        attempts=stored.attempts,
        weeks_generated=len(skeleton.weeks),
    )
    if goal.restart:
        return AdaptResult(plan=assemble_adaptation(goal, skeleton, drafts), metadata=metadata)
    return PlanResult(plan=assemble_plan(goal, skeleton, drafts), metadata=metadata)


async def _fail(tx: Transaction, generation: Record, message: str) -> GenerationState:
    await stop_generation(tx, generation.id, GenerationState.FAILED)
    # Claimed blocks are left to finish: their weeks are being paid for, and a retry reuses them.
    await tx.execute(
        update(blocks)
        .filter_by(generation_id=generation.id, state=BlockState.RELEASED)
        .values(state=BlockState.WAITING)
    )
    failed = await _end_jobs(
        tx,
        _FAIL_JOBS,
        generation.id,
        state=JobState.FAILED,
        outcome="failed",
        failure=message,
    )
    for job_id in failed:
        tx.announce(JobHasFailed(job_id=job_id, generation_id=generation.id))
    tx.nudge(nudges.ended(generation.user_hash))
    return GenerationState.FAILED


async def _end_jobs(
    tx: Transaction, ending: Executable, generation_id: UUID, **values: object
) -> Sequence[UUID]:
    return (await tx.execute(ending, {"this_generation": generation_id, **values})).scalars()


_THIS = bindparam("this_generation", type_=Uuid)
# Most blocks are not their plan's last and leave room for no other, and so need no user's lock.
# Of two that end together, the one handled later sees both.
_NOTICE_IF_IT_CHANGES_NOTHING = text("""
    WITH ended AS (
        SELECT generation_id, number, user_hash,
            (SELECT bool_or(state IN ('released', 'claimed')) AND NOT bool_or(state = 'failed')
                FROM blocks WHERE generation_id = this.generation_id)
            AND NOT EXISTS (
                SELECT FROM blocks WHERE user_hash = this.user_hash AND state = 'waiting'
            ) AS changes_nothing
        FROM blocks AS this
        WHERE generation_id = :this_generation AND number = :this_block
            AND unnoticed_since IS NOT NULL
    ), noticed AS (
        UPDATE blocks SET unnoticed_since = NULL FROM ended
        WHERE (blocks.generation_id, blocks.number) = (ended.generation_id, ended.number)
            AND changes_nothing AND state = 'finished'
    )
    SELECT user_hash FROM ended WHERE NOT changes_nothing
""")
_NOTICE = (
    update(blocks)
    .where(blocks.c.generation_id == _THIS, blocks.c.unnoticed_since.is_not(None))
    .values(unnoticed_since=None)
)
_PROGRESS = (
    select(
        generations.c.id,
        generations.c.user_hash,
        generations.c.job_id,
        generations.c.state,
        func.bool_and(blocks.c.state == BlockState.FINISHED).label("all_finished"),
        func.min(blocks.c.failure).label("failure"),
    )
    .join_from(generations, blocks)
    .where(generations.c.id == _THIS)
    .group_by(generations.c.id)
)
_STOP = (
    update(generations)
    .filter_by(id=_THIS)
    .values(stopped_at=NOW, review_at=NOW + rules.OPEN_AFTER_STOPPING)
    .returning(
        generations.c.job_id,
        generations.c.admission,
        generations.c.started_at,
        generations.c.stopped_at,
        select(func.array_agg(weeks.c.premium_of))
        .filter_by(generation_id=_THIS)
        .scalar_subquery()
        .label("premium_of"),
    )
)
_MAKINGS = select(
    generations.c.goal,
    generations.c.skeleton,
    (NOW - generations.c.started_at).label("elapsed"),
    select(func.count()).where(calls.c.generation_id == _THIS).scalar_subquery().label("attempts"),
).where(generations.c.id == _THIS)
_WEEKS = (
    select(weeks.c.draft, weeks.c.model).filter_by(generation_id=_THIS).order_by(weeks.c.number)
)
_END_JOBS = (
    update(jobs)
    .filter_by(generation_id=_THIS, state=JobState.ACTIVE)
    .values(ended_at=NOW)
    .returning(jobs.c.id)
)
# A synchronous job that fails is kept too, for the operator to see.
_FAIL_JOBS = _END_JOBS.values(expires_at=jobs.c.created_at + rules.JOB_LIFETIME)
