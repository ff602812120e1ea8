"""Reviews one runner's plan, and starts its adaptation as an ordinary job."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from uuid import UUID, uuid5

from paceline_contracts import quota
from paceline_contracts.adaptation import AdaptRequest
from paceline_contracts.client_errors import UnfitPlan
from paceline_contracts.errors import ApiError, ErrorResponse, api_error
from paceline_contracts.goals import goal_of
from paceline_contracts.identity import hash_of_key
from paceline_contracts.models import Route
from paceline_contracts.plans import JobAccepted
from paceline_contracts.quota import Admission, Admitted, Caller
from paceline_contracts.rpc import training_log as rpc
from paceline_contracts.rpc.endpoint import Empty
from paceline_contracts.rpc.planner import AcceptAdaptation, JobKey
from paceline_contracts.saved_plans import Reason, Review, ReviewOutcome
from paceline_contracts.work_size import WorkSize
from paceline_planner import jobs
from paceline_planner.queries import find_job_states
from paceline_planner.training_log import loading, plan_changes, queries, review_rules, views
from paceline_planner.training_log.context import NO_ACTIVE_PLAN, TrainingLog
from paceline_planner.training_log.job_results import announce_revision
from paceline_planner.training_log.plans import require_expected_plan, require_room_for_a_revision
from paceline_planner.training_log.review_rules import Cause, Finding
from paceline_planner.training_log.views import LoadedPlan
from paceline_runtime.messaging.bus import Bus
from paceline_store.database import Transaction

_REQUESTED = Cause(reason=Reason.REQUESTED)


def review_of(loaded: LoadedPlan, now: datetime) -> Finding:
    return review_rules.review(loaded.training, loaded.history, now, importing=loaded.is_importing)


class Adapter:
    """Starts adaptations. The quota service admits each, as it does a request from the runner."""

    def __init__(self, log: TrainingLog, bus: Bus) -> None:
        self._log = log
        self._bus = bus

    async def review_now(self, request: rpc.StartReview) -> Review:
        """Reviews the active plan, and acts on what it finds if the runner has `autoAdapt`."""
        loaded = await self._log.load(self._log.db, request.caller)
        finding, job_id = review_of(loaded, self._log.clock()), loaded.adapting_job_id
        if finding.outcome is ReviewOutcome.SUGGESTED and loaded.profile.auto_adapt:
            finding, job_id = await self.act(loaded, finding, request.caller, request.trace_id)
        return views.review_view(finding, loaded.translator, job_id)

    async def act(
        self, loaded: LoadedPlan, finding: Finding, caller: Caller, trace_id: UUID
    ) -> tuple[Finding, UUID | None]:
        """Acts on a review's causes, and returns the outcome with its job. Raises a refusal."""
        if restored := await self._restore_if_break_was_not_real(caller, finding):
            return restored, None
        # Each review that meets these causes has the same job id, and so is counted once.
        job_id = uuid5(loaded.plan_id, str(len(loaded.history)))
        request = _request_for(loaded, finding.causes, {})
        admitted = await self._admit(caller, trace_id, job_id, request)
        started = False
        try:
            async with self._log.db.begin_for_user(caller.user_hash) as tx:
                # Another review, or the runner, may have come first.
                latest = await self._log.load(tx, caller)
                first_causes, finding = finding.causes, review_of(latest, self._log.clock())
                is_same = (latest.plan_id, len(latest.history)) == (
                    loaded.plan_id,
                    len(loaded.history),
                )
                if finding.outcome is not ReviewOutcome.SUGGESTED or not is_same:
                    return finding, latest.adapting_job_id
                if latest != loaded or finding.causes != first_causes:
                    request = _request_for(latest, finding.causes, {})
                await self._start(tx, latest, finding.causes, _command(job_id, request, admitted))
            started = True
        finally:
            if not started:
                await self._refund(caller, admitted)
        return Finding(ReviewOutcome.ADAPTING, finding.causes), job_id

    async def adapt_on_request(self, request: rpc.AdaptSavedPlan) -> JobAccepted:
        """Adapts the active plan to the runner's changes, and to what a review would find."""
        caller = request.caller
        loaded = await self._log.load(self._log.db, caller)
        job_id = request.job_id or uuid5(loaded.plan_id, str(len(loaded.history)))
        if _has_job(loaded, job_id):
            return JobAccepted(job_id=job_id)
        _, wanted = self._requested_adaptation(loaded, request)
        admitted = await self._admit(caller, request.trace_id, job_id, wanted)
        started = False
        try:
            async with self._log.begin_change(caller) as tx:
                latest = await self._log.load(tx, caller)
                if request.job_id and _has_job(latest, job_id):
                    return JobAccepted(job_id=job_id)
                causes, wanted = self._requested_adaptation(latest, request)
                await self._start(tx, latest, causes, _command(job_id, wanted, admitted))
            started = True
        finally:
            if not started:
                await self._refund(caller, admitted)
        return JobAccepted(job_id=job_id)

    async def accept_job(self, command: AcceptAdaptation) -> Empty:
        """Accepts an app's own adaptation with `save`, which the gateway has had admitted."""
        user_hash = command.key.user_hash
        async with self._log.db.begin_for_user(user_hash) as tx:
            if await find_job_states(tx, [command.key]) != [None]:
                await self._accept(tx, command)  # It is a resend.
                return Empty()
            loaded = await loading.load_plan(tx, user_hash, self._log.clock(), None)
            if loaded is None:
                raise api_error(409, f"save: {NO_ACTIVE_PLAN}")
            _require_no_running_adaptation(loaded)
            try:
                request = plan_changes.prepared(loaded.state, command.request)
            except UnfitPlan as error:
                raise api_error(409, f"save: it does not fit the active plan. {error}.") from None
            await self._start(
                tx, loaded, [_REQUESTED], command.model_copy(update={"request": request})
            )
        return Empty()

    def _requested_adaptation(
        self, loaded: LoadedPlan, request: rpc.AdaptSavedPlan
    ) -> tuple[list[Cause], AdaptRequest]:
        require_expected_plan(loaded, request.plan_id)
        _require_no_running_adaptation(loaded)
        if review_rules.is_too_late(loaded.training):
            raise api_error(409, "The plan's last week has begun, so nothing is left to adapt.")
        found = review_rules.find_causes(loaded.training, loaded.history, self._log.clock())
        causes = [*found, _REQUESTED] if found and not request.changes else [_REQUESTED, *found]
        return causes, _request_for(loaded, causes, request.changes)

    async def _restore_if_break_was_not_real(
        self, caller: Caller, finding: Finding
    ) -> Finding | None:
        """Undoes the adaptation for a break, at no cost, if late runs show that there was none."""
        if not _is_only_for(finding.causes, Reason.LATE_RUNS):
            return None
        now = self._log.clock()
        async with self._log.db.begin_for_user(caller.user_hash) as tx:
            latest = await self._log.load(tx, caller)
            finding, last = review_of(latest, now), latest.history[-1] if latest.history else None
            if not (
                finding.outcome is ReviewOutcome.SUGGESTED
                and _is_only_for(finding.causes, Reason.LATE_RUNS)
                and last
                and last.job_id
                and last.revision == latest.revision
                and _is_only_for(last.causes, Reason.MISSED_TRAINING)
            ):
                return None
            earlier = await self._log.load(tx, caller, latest.plan_id, latest.undo_to)
            if not review_rules.is_on_track_with(latest.training, earlier.state, last.day):
                return None
            restored = Finding(ReviewOutcome.RESTORED, finding.causes)
            revision = await queries.add_revision(
                tx,
                latest.plan_id,
                earlier.state,
                reason=Reason.LATE_RUNS,
                summary=views.review_view(restored, latest.translator, None).message,
                undo_to=latest.revision,
                now=now,
            )
            await queries.insert_adaptation(tx, latest, finding.causes, now, revision=revision)
            if self._log.settings.webhook_url:
                await announce_revision(tx, latest, revision, last.job_id, now)
        return restored

    async def _start(
        self,
        tx: Transaction,
        loaded: LoadedPlan,
        causes: Sequence[Cause],
        command: AcceptAdaptation,
    ) -> None:
        """Stores the adaptation and its job together, so that neither exists without the other."""
        require_room_for_a_revision(loaded)
        if await find_job_states(tx, [command.key]) != [None]:
            raise api_error(409, "Idempotency-Key: another job has this key")
        now, job_id = self._log.clock(), command.key.job_id
        await queries.insert_adaptation(tx, loaded, causes, now, job_id=job_id)
        await self._accept(tx, command)

    async def _accept(self, tx: Transaction, command: AcceptAdaptation) -> None:
        settings = self._log.settings
        (reply,) = await jobs.accept_jobs(
            tx, [command], max_backlog=settings.max_backlog, webhooks_on=bool(settings.webhook_url)
        )
        if isinstance(reply, ApiError):
            raise reply

    async def _admit(
        self, caller: Caller, trace_id: UUID, job_id: UUID, request: AdaptRequest
    ) -> Admitted:
        asking = quota.AdmissionRequest(
            caller=caller,
            trace_id=trace_id,
            route=Route.ADAPTATION,
            key_hash=hash_of_key(caller.user_hash, Route.ADAPTATION, job_id.bytes),
            size=WorkSize.of_plan(goal_of(request, datetime.now(UTC))),
            needs_model=True,
        )
        return await self._bus.request(quota.ADMIT, asking)

    async def _refund(self, caller: Caller, admitted: Admitted) -> None:
        with suppress(ApiError):
            await self._bus.request(quota.REFUND, admitted.refund_for(caller))


def _request_for(
    loaded: LoadedPlan, causes: Sequence[Cause], changes: Mapping[str, Any]
) -> AdaptRequest:
    try:
        request = plan_changes.adaptation_request(loaded.training, causes, changes)
    except UnfitPlan as error:
        raise api_error(409, f"{error}.") from None
    reference = loaded.profile.client_reference
    return request.model_copy(update={"save": True, "client_reference": reference})


def _command(job_id: UUID, request: AdaptRequest, admitted: Admitted) -> AcceptAdaptation:
    admission: Admission | None = admitted.admission
    assert admission
    key = JobKey(user_hash=admission.user_hash, job_id=job_id)
    return AcceptAdaptation(key=key, request=request, admission=admission)


def _has_job(loaded: LoadedPlan, job_id: UUID) -> bool:
    return any(each.job_id == job_id for each in loaded.history)


def _is_only_for(causes: Sequence[Cause], reason: Reason) -> bool:
    return [cause.reason for cause in causes] == [reason]


def _require_no_running_adaptation(loaded: LoadedPlan) -> None:
    if job_id := loaded.adapting_job_id:
        message = "The plan is being adapted. Try again when that job has ended."
        raise ApiError(ErrorResponse(status=409, message=message, details={"jobId": str(job_id)}))
