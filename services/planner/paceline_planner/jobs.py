"""Accepts, reads and deletes jobs. A job is one client's request, attached to a generation."""

import asyncio
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from uuid import UUID

from paceline_contracts.errors import NO_SUCH_JOB, ApiError, ErrorResponse, api_error
from paceline_contracts.messages import signals
from paceline_contracts.messages.events import JobHasCompleted, JobWasAccepted
from paceline_contracts.plans import JobFailed, JobRunning, Progress, Waiting
from paceline_contracts.quota import Admission
from paceline_contracts.rpc.endpoint import Empty
from paceline_contracts.rpc.planner import AcceptJob, Finished, Job, JobKey
from paceline_metering.reservations import release_unused
from paceline_planner import generations, queries, rules
from paceline_planner.dispatch import enqueue_blocks
from paceline_planner.metrics import JOBS_REFUSED
from paceline_planner.progress import act_on_ended_jobs
from paceline_planner.rules import NewGeneration, OpenGeneration
from paceline_planner.training_log.job_results import add_pending_saves, require_room_for_a_plan
from paceline_planner.webhooks.rules import webhook_data_of
from paceline_runtime.logs import log
from paceline_store.database import Database, Transaction
from paceline_store.tables.plans import GenerationState, JobState

_BACKLOG_FULL = ErrorResponse(
    status=503,
    message="Too many plans are waiting to be written. Try again in a little while.",
    headers={"Retry-After": "30"},
)


@dataclass
class _Batch:
    """What the jobs of one transaction share, and the rows that they add."""

    now: datetime
    # Users do not wait for each other, so replicas together can exceed the limit a little.
    room_in_backlog: int
    webhooks_on: bool
    new_generations: list[NewGeneration] = field(default_factory=list)
    new_jobs: list[dict[str, object]] = field(default_factory=list)
    pending_saves: list[dict[str, object]] = field(default_factory=list)


async def accept_jobs(
    tx: Transaction, commands: list[AcceptJob], *, max_backlog: int, webhooks_on: bool = False
) -> list[Empty | ApiError]:
    """Stores each job and puts its first blocks on the queue. Each command is another user's."""
    users = [command.key.user_hash for command in commands]
    await tx.lock(*users)
    known_jobs = await queries.find_job_states(tx, [command.key for command in commands])
    open_generations = await queries.find_open_generations(tx, users)
    now, backlog = await queries.read_clock_and_backlog(tx)

    batch = _Batch(now, max_backlog - backlog, webhooks_on)
    replies: list[Empty | ApiError] = []
    for command, known, user in zip(commands, known_jobs, users, strict=True):
        try:
            if known == JobState.DELETED:
                raise api_error(
                    410, "This job was deleted. Use a new Idempotency-Key for a new plan."
                )
            # A resend is accepted with no check of its dates: they were good when it first came.
            if known is None:
                await _add_job(tx, batch, command, open_generations[user])
            else:
                await release_unused(tx, command.admission)
            replies.append(Empty())
        except ApiError as error:
            replies.append(error)
        await asyncio.sleep(0)  # Many skeletons in a row would hold up other requests.

    await queries.insert_generations(tx, batch.new_generations)
    await queries.insert_jobs(tx, batch.new_jobs)
    await add_pending_saves(tx, batch.pending_saves)
    await act_on_ended_jobs(tx, batch.new_jobs)  # One that joins a finished plan has ended already.
    await enqueue_blocks(tx, users)
    return replies


async def _add_job(
    tx: Transaction, batch: _Batch, command: AcceptJob, open_generations: list[OpenGeneration]
) -> None:
    """Attaches the job to the generation that writes the same plan, or else to a new one."""
    key, admission = command.key, command.admission
    new = rules.new_generation(command, batch.now)
    if command.request.save and not new.goal.restart:
        await require_room_for_a_plan(tx, key.user_hash)
    same = rules.find_matching_generation(new, open_generations, batch.now)
    if rules.adds_to_backlog(same):
        if batch.room_in_backlog <= 0:
            tx.on_commit(JOBS_REFUSED.inc)
            raise ApiError(_BACKLOG_FULL)
        generations.require_budget(admission)
        batch.room_in_backlog -= 1

    state = None
    if same and not same.too_old:
        state = await generations.join_generation(tx, same.id, key, admission)
    if same and state:
        columns = attach_job(tx, key, same.id, state, admission)
    else:
        generations.require_budget(admission)
        if same:
            await queries.close_generation(tx, same.id)
        batch.new_generations.append(new)
        columns = attach_job(tx, key, new.id, GenerationState.RUNNING, admission)

    columns["webhook_data"] = webhook_data_of(command) if batch.webhooks_on else None
    lifetime = {"created_at": batch.now, "expires_at": batch.now + rules.job_lifetime(command)}
    batch.new_jobs.append({"user_hash": key.user_hash, "id": key.job_id, **lifetime, **columns})
    if command.request.save:
        ids = {"generation_id": columns["generation_id"], "job_id": key.job_id}
        batch.pending_saves.append({**ids, "request": command.request.to_wire()})


def attach_job(
    tx: Transaction, key: JobKey, generation_id: UUID, state: GenerationState, admission: Admission
) -> dict[str, object]:
    """Publishes the job's events, and returns the columns that attach it to the generation."""
    complete = state == GenerationState.COMPLETED
    tx.add_to_outbox(JobWasAccepted(job_id=key.job_id, generation_id=generation_id))
    if complete:
        tx.add_to_outbox(JobHasCompleted(job_id=key.job_id, generation_id=generation_id))
    ids = {"job_id": key.job_id, "generation_id": generation_id, "trace_id": admission.trace_id}
    tx.on_commit(partial(log.info, "job accepted", **ids))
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


async def read_job(db: Database, key: JobKey) -> Job:
    """Returns the job's progress, failure or plan. Reading the plan counts as its delivery."""
    job = await queries.find_job_status(db, key)
    if job is None:
        raise ApiError(NO_SUCH_JOB)
    if job.state == JobState.FAILED:
        return JobFailed(message=job.failure)
    if job.result is None:
        reason = job.outage_reason
        # A plan that is behind the user's other plans waits if they do.
        if not job.has_started and job.completed < job.total:
            reason = await queries.find_users_outage_reason(db, key.user_hash)
        waiting = Waiting(reason=reason) if reason else None
        return JobRunning(progress=Progress.model_validate(job._asdict()), waiting=waiting)
    # This reply may come too late, and a synchronous caller could not come back for the plan.
    if job.delivered_at is None and not key.synchronous:
        await queries.mark_delivered(db, job.generation_id)
    return Finished(job.result)


async def delete_job(db: Database, key: JobKey) -> None:
    """Keeps the row as deleted, so that a repeated POST gets 410 and starts no model call."""
    async with db.begin_for_user(key.user_hash) as tx:
        job = await queries.find_job(tx, key)
        if job is None:
            raise ApiError(NO_SUCH_JOB)
        await queries.mark_job_deleted(tx, key)
        tx.signal_on_commit(signals.ended(key.user_hash))
        if job.generation_id:
            if key.synchronous:
                await queries.mark_delivered(tx, job.generation_id)
            await generations.detach_job(tx, job.generation_id, key.user_hash)
