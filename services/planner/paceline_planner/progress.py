"""Acts on blocks that have ended: releases the next ones, and completes or fails the generation."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import RowMapping

from paceline_adapting.workout_ids import with_ids
from paceline_contracts.adaptation import AdaptResult
from paceline_contracts.messages import signals
from paceline_contracts.messages.events import JobEvent, JobHasCompleted, JobHasFailed
from paceline_contracts.messages.usage import WorkOutcome, work_ended
from paceline_contracts.models import BUILTIN_COACH
from paceline_contracts.plans import Metadata, PlanResult
from paceline_contracts.quota import Admission
from paceline_planner import quality, queries
from paceline_planner.dispatch import enqueue_blocks
from paceline_planner.metrics import PLANS_ENDED
from paceline_planner.quality import Author, AuthorsReport
from paceline_planner.queries import AssemblyInputs
from paceline_planner.training_log.job_results import save_job_results
from paceline_planner.webhooks.queries import add_deliveries
from paceline_planner.webhooks.rules import JobColumns
from paceline_runtime.logs import log
from paceline_runtime.tasks import KeyedLocks
from paceline_store.batching import batched
from paceline_store.database import Database, Transaction
from paceline_store.tables.plans import GenerationState
from paceline_training.adaptation.assemble import assemble_adaptation_with_report
from paceline_training.answer import WeekDraft
from paceline_training.assembly.assemble import assemble_plan_with_report
from paceline_training.assembly.report import DraftReport
from paceline_training.goal import Goal
from paceline_training.skeleton import Skeleton

UNUSABLE_WEEKS = "The weeks that were written could not be made into a plan. Please ask again."
# A request takes several turns of the event loop. With no pause, each turn could assemble a plan.
_PAUSE_SECONDS = 0.002
_OUTCOMES: dict[GenerationState, WorkOutcome] = {
    GenerationState.COMPLETED: "completed",
    GenerationState.FAILED: "failed",
    GenerationState.CANCELLED: "cancelled",
}


class Assembled(NamedTuple):
    generation_id: UUID
    user_hash: str
    # The result as JSON, or None if the weeks make no plan.
    result: str | None
    reports: Sequence[AuthorsReport] = ()


class Completer:
    """Advances a generation in two transactions, so that no lock is held during assembly."""

    def __init__(self, db: Database) -> None:
        # Each of these takes one item, and runs the named use case on a batch that includes it.
        self._handle_ended_blocks = batched(db, handle_ended_blocks)
        self._save_result = batched(db, save_results)
        # When a plan's blocks end together, each event would otherwise assemble it.
        self._generation_locks = KeyedLocks()
        self._assembly_lock = asyncio.Lock()

    async def advance_generation(self, generation_id: UUID) -> None:
        async with self._generation_locks[generation_id]:
            if inputs := await self._handle_ended_blocks(generation_id):
                # One plan at a time, with a pause before each, so that other requests get a turn.
                # A thread would be worse: the loop would wait for the GIL after each read.
                async with self._assembly_lock:
                    await asyncio.sleep(_PAUSE_SECONDS)
                    assembled = assemble(inputs)
                await self._save_result(assembled)


async def handle_ended_blocks(
    tx: Transaction, generation_ids: list[UUID]
) -> list[AssemblyInputs | None]:
    """Returns what assembly needs for each generation whose blocks have all finished.

    The rows decide. An event only says where to look, so a replayed one changes nothing.
    """
    users = await queries.find_users_with_unhandled_blocks(tx, generation_ids)
    if not users:
        return [None] * len(generation_ids)
    await tx.lock(*users.values())
    finished = await _check_progress(tx, list(users))
    await enqueue_blocks(tx, users.values())
    return [finished.get(each) for each in generation_ids]


async def advance_now(tx: Transaction, generation_id: UUID) -> GenerationState | None:
    """Advances a generation inside the caller's transaction, and returns its state."""
    if inputs := (await _check_progress(tx, [generation_id])).get(generation_id):
        await save_results(tx, [assemble(inputs)])
    return await queries.find_generation_state(tx, generation_id)


async def _check_progress(
    tx: Transaction, generation_ids: list[UUID]
) -> dict[UUID, AssemblyInputs]:
    """Fails the generations that have a failed block, and returns those that can be assembled."""
    progress, unhandled = await queries.read_progress(tx, generation_ids)
    for generation in progress:
        if generation.must_fail:
            await _fail_generation(tx, generation.id, generation.block_failure or "")
    finished = [generation.id for generation in progress if generation.can_be_assembled]
    # The blocks of a finished generation stay unhandled until its result is saved. If the
    # planner dies before that, the periodic task finds them.
    handled = [block for block in unhandled if block.generation_id not in finished]
    await queries.mark_blocks_handled(tx, handled)
    return await queries.read_assembly_inputs(tx, finished)


def assemble(inputs: AssemblyInputs) -> Assembled:
    """Builds the plan from the saved weeks. None of them can change, so it needs no lock."""
    try:
        result, report = _build_result(inputs)
        reports = quality.reports_by_author(
            report, list(map(Author, inputs.models, inputs.call_ids))
        )
        return Assembled(inputs.generation_id, inputs.user_hash, result.to_json().decode(), reports)
    except Exception as error:
        # Trying again would fail the same way, and leave the job running for ever.
        ids = {"generation_id": inputs.generation_id, "job_id": inputs.job_id}
        log.error("a plan could not be assembled", error=error, **ids)
        return Assembled(inputs.generation_id, inputs.user_hash, None)


def _build_result(inputs: AssemblyInputs) -> tuple[PlanResult | AdaptResult, DraftReport]:
    goal = Goal.model_validate_json(inputs.goal_json)
    skeleton = Skeleton.model_validate_json(inputs.skeleton_json)
    drafts = [WeekDraft.model_validate_json(each) for each in inputs.drafts_json]
    if goal.restart:
        adapted, report = assemble_adaptation_with_report(goal, skeleton, drafts)
        return AdaptResult(plan=adapted, metadata=_metadata(inputs, skeleton, report)), report
    plan, report = assemble_plan_with_report(goal, skeleton, drafts)
    return PlanResult(plan=with_ids(plan), metadata=_metadata(inputs, skeleton, report)), report


def _metadata(inputs: AssemblyInputs, skeleton: Skeleton, report: DraftReport) -> Metadata:
    models = list(inputs.models)
    if skeleton.current_week and skeleton.current_week.days:
        models.append(BUILTIN_COACH)
    return Metadata(
        generation_time_ms=round(inputs.elapsed.total_seconds() * 1000),
        model_used=",".join(dict.fromkeys(models)),
        attempts=inputs.calls,
        weeks_generated=len(skeleton.weeks),
        quality=quality.quality_of(report),
    )


async def save_results(tx: Transaction, plans: list[Assembled]) -> list[None]:
    """Completes each generation and its jobs, or fails it if its weeks made no plan."""
    await tx.lock(*(plan.user_hash for plan in plans))
    await queries.mark_all_blocks_handled(tx, [plan.generation_id for plan in plans])
    made = {plan.generation_id: plan for plan in plans if plan.result}
    completed = await stop_generations(tx, GenerationState.COMPLETED, made)
    await _announce_end(tx, JobHasCompleted, await queries.complete_jobs(tx, completed))
    for plan in plans:
        if not plan.result:
            await _fail_generation(tx, plan.generation_id, UNUSABLE_WEEKS)
    return [None] * len(plans)


async def _fail_generation(tx: Transaction, generation_id: UUID, message: str) -> None:
    if not await stop_generations(tx, GenerationState.FAILED, {generation_id: None}):
        return
    # Claimed blocks are left to finish: their weeks are being paid for, and a retry reuses them.
    await queries.withdraw_released_blocks(tx, generation_id)
    await _announce_end(tx, JobHasFailed, await queries.fail_jobs(tx, generation_id, message))


async def _announce_end(tx: Transaction, event: type[JobEvent], jobs: Sequence[RowMapping]) -> None:
    """Tells the stream, the waiting gateways and the operator's webhook."""
    for job in jobs:
        tx.add_to_outbox(event(job_id=job["id"], generation_id=job["generation_id"]))
        tx.signal_on_commit(signals.ended(job["user_hash"]))
    await act_on_ended_jobs(tx, jobs)


async def act_on_ended_jobs(tx: Transaction, jobs: Sequence[JobColumns]) -> None:
    """Stores the webhook event of each job that has ended, and saves its result if it asked."""
    await add_deliveries(tx, jobs)
    await save_job_results(tx, jobs)


async def stop_generations(
    tx: Transaction, state: GenerationState, plans: Mapping[UUID, Assembled | None]
) -> Sequence[UUID]:
    """Stops those that are still running, reports their end to quota, and returns their ids."""
    results = {each: plan.result if plan else None for each, plan in plans.items()}
    stopped = await queries.mark_generations_stopped(tx, state, results)
    for generation in stopped:
        admission = Admission.model_validate(generation.admission)
        ids = {"job_id": generation.job_id, "trace_id": admission.trace_id}
        tx.on_commit(partial(log.info, f"plan {state}", generation_id=generation.id, **ids))
        tx.on_commit(PLANS_ENDED.labels(state).inc)
        reports = plan.reports if (plan := plans[generation.id]) else ()
        tx.on_commit(partial(quality.count_in_metrics, reports))
        tx.add_to_outbox(
            work_ended(
                admission,
                _OUTCOMES[state],
                at=generation.stopped_at,
                work_id=generation.id,
                premium_used=admission.id in (generation.premium_admissions or ()),
                seconds=max(0, (generation.stopped_at - generation.started_at).total_seconds()),
                drafts=quality.for_usage(reports) or None,
            )
        )
    return [generation.id for generation in stopped]
