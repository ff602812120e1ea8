"""Saves the results of the jobs that asked for it, in the transaction that completes them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import Uuid, delete, select
from sqlalchemy.dialects.postgresql import insert

from paceline_contracts.adaptation import AdaptRequest, AdaptResult
from paceline_contracts.errors import api_error
from paceline_contracts.models import Route
from paceline_contracts.plans import PlanRequest, PlanResult
from paceline_contracts.saved_plans import MAX_PLANS, Reason
from paceline_contracts.webhooks import WebhookData, WebhookEvent
from paceline_planner.training_log import loading, plan_changes, queries, views
from paceline_planner.training_log.plan_state import PlanState
from paceline_planner.training_log.views import LoadedPlan
from paceline_planner.webhooks.queries import add_events
from paceline_planner.webhooks.rules import JobColumns
from paceline_runtime.logs import log
from paceline_store.database import Transaction
from paceline_store.parameters import bind_rows, input_rows
from paceline_store.tables.plans import generations
from paceline_store.tables.training_log import pending_saves

_INSERT_PENDING_SAVE = insert(pending_saves).on_conflict_do_nothing()
_completed = input_rows(generation_id=Uuid, job_id=Uuid)
_TAKE_PENDING_SAVES = (
    delete(pending_saves)
    .where(
        pending_saves.c.generation_id == _completed.c.generation_id,
        pending_saves.c.job_id == _completed.c.job_id,
    )
    .returning(pending_saves)
)


async def require_room_for_a_plan(tx: Transaction, user_hash: str) -> None:
    if await queries.count_plans(tx, user_hash) >= MAX_PLANS:
        raise api_error(409, f"A user can save {MAX_PLANS} plans. Delete one first.")


async def add_pending_saves(tx: Transaction, rows: Sequence[Mapping[str, object]]) -> None:
    await tx.execute_many(_INSERT_PENDING_SAVE, rows)


async def save_job_results(tx: Transaction, jobs: Iterable[JobColumns]) -> None:
    """Takes rows of `jobs`. The caller holds their users' locks."""
    complete = {(j["generation_id"], j["id"]): j for j in jobs if j["outcome"] == "complete"}
    if not complete:
        return
    for pending in await tx.execute(_TAKE_PENDING_SAVES, bind_rows(_completed, list(complete))):
        job = complete[pending.generation_id, pending.job_id]
        found = select(generations.c.result).filter_by(id=pending.generation_id)
        result = (await tx.execute(found)).scalar_one()
        if job["route"] == Route.ADAPTATION:
            await _save_adaptation(tx, job, AdaptRequest.model_validate(pending.request), result)
        else:
            request = PlanRequest.model_validate(pending.request)
            state = plan_changes.first_state(PlanResult.model_validate(result), request)
            origin = str(pending.generation_id)
            await save_plan(tx, job["user_hash"], origin, state, job["ended_at"], job_id=job["id"])
        await queries.schedule_review(tx, job["user_hash"], in_seconds=0)


async def save_plan(
    tx: Transaction,
    user_hash: str,
    origin: str,
    state: PlanState,
    now: datetime,
    *,
    job_id: UUID | None,
) -> None:
    """Makes this the user's active plan. One of the same origin is stored only once."""
    await queries.save_runner(tx, user_hash, None)
    plan_id = await queries.find_plan_of_origin(tx, user_hash, origin)
    if plan_id is None:
        plan_id = await queries.insert_plan(tx, user_hash, origin, state, now)
        reason = Reason.CREATED if job_id else Reason.IMPORTED
        translator = views.translator_of(await queries.find_profile(tx, user_hash), state)
        summary = translator.text(f"revision.{reason}")
        await queries.add_revision(
            tx, plan_id, state, reason=reason, summary=summary, undo_to=None, now=now, job_id=job_id
        )
    await queries.set_active_plan(tx, user_hash, plan_id)


async def _save_adaptation(
    tx: Transaction, job: JobColumns, request: AdaptRequest, result: dict[str, Any]
) -> None:
    """Merges the result into the plan as it is now, which keeps what was changed meanwhile."""
    user_hash, now = job["user_hash"], job["ended_at"]
    plan_id = await queries.find_plan_of_adaptation(tx, user_hash, job["id"])
    loaded = plan_id and await loading.load_plan(tx, user_hash, now, plan_id)
    # The plan may have been deleted, or an operator may have retried a job that is out of date.
    if not loaded or (adaptation := loaded.history[-1]).job_id != job["id"]:
        return
    try:
        old = replace(loaded.training, today=adaptation.day)
        state = plan_changes.adapted_state(old, request, AdaptResult.model_validate(result))
        translator = views.translator_of(loaded.profile, state)
        summary = views.describe_adaptation(
            adaptation.causes, old, replace(old, state=state), translator
        )
    except Exception as error:
        # Trying again would fail the same way, and leave the job running for ever.
        log.error("an adaptation could not be merged", error=error, job_id=job["id"])
        return
    revision = await queries.add_revision(
        tx,
        loaded.plan_id,
        state,
        reason=adaptation.causes[0].reason,
        summary=summary,
        undo_to=loaded.revision,
        now=now,
        job_id=job["id"],
    )
    await queries.complete_adaptation(tx, loaded.plan_id, adaptation.number, revision)
    if job["webhook_data"] is not None:
        await announce_revision(tx, loaded, revision, job["id"], now)


async def announce_revision(
    tx: Transaction, loaded: LoadedPlan, revision: int, job_id: UUID, now: datetime
) -> None:
    data = WebhookData(
        job_id=job_id,
        status="complete",
        client_reference=loaded.profile.client_reference,
        plan_id=loaded.plan_id,
        revision=revision,
    )
    event = WebhookEvent(type="plan.revised", timestamp=now, data=data)
    await add_events(tx, [(loaded.user_hash, event)])
