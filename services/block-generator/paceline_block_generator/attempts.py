"""The two transactions around each model call: one starts the attempt, and one ends it."""

import asyncio
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple
from uuid import UUID

from paceline_block_generator import queries
from paceline_block_generator.claims import Claim, fail_block, finish_blocks, requeue_block
from paceline_block_generator.queries import BlockCall, BlockProgress
from paceline_block_generator.retry_policy import OUTAGE_TOO_LONG, AttemptFailure, FailureSource
from paceline_block_generator.settings import GeneratorSettings
from paceline_block_generator.writers import BuiltinWriter, ModelWriter, Writer
from paceline_contracts.messages import signals
from paceline_contracts.models import FailureReason
from paceline_contracts.quota import Admission
from paceline_contracts.work_size import count_sessions
from paceline_failover.failover import Failover
from paceline_failover.rules import ModelId, Outage, Target
from paceline_llm import Failure, Receipt
from paceline_llm.provider import BeforeSendHook
from paceline_metering.events import draft_usage, final_usage
from paceline_metering.recorder import record_started_calls, report_ended_calls
from paceline_runtime.metrics import WEEKS_REUSED
from paceline_store.database import Transaction
from paceline_training.brief import brief_for

# Building more prompts with no pause would hold up the open streams. Pausing after each would make
# calls start late, because a turn of the event loop is long while many streams are open.
_PROMPTS_IN_A_ROW = 4
_PAUSE_SECONDS = 0.002


class StartAttempt(NamedTuple):
    claim: Claim
    # Chosen outside the transaction, so that repeating the transaction records the same call.
    call_id: UUID
    before_sending: BeforeSendHook
    first_refundable_attempt: int | None


class ReadyCall(NamedTuple):
    """A call that is recorded and has not been sent."""

    call: BlockCall
    writer: Writer
    admission: Admission
    # None for the built-in coach.
    target: Target | None


class Wait(NamedTuple):
    """The next attempt is not due yet."""

    seconds: float


class EndAttempt(NamedTuple):
    claim: Claim
    call: BlockCall
    outcome: str
    failure: AttemptFailure | None
    receipt: Receipt
    model: ModelId | None


@dataclass(frozen=True)
class Attempts:
    settings: GeneratorSettings
    failover: Failover
    stopping: asyncio.Event

    async def start(
        self, tx: Transaction, commands: list[StartAttempt]
    ) -> list[ReadyCall | Wait | None]:
        """Records each block's next call before it is sent, so that no crash can hide a call.

        Returns None for a block that this worker has no more to do for.
        """
        all_progress = await queries.lock_progress(tx, [each.claim.id for each in commands])
        steps: list[ReadyCall | Wait | None] = []
        for command, progress in zip(commands, all_progress, strict=True):
            if steps and len(steps) % _PROMPTS_IN_A_ROW == 0:
                await asyncio.sleep(_PAUSE_SECONDS)
            steps.append(await self._next_step(tx, command, progress))
        calls = [step.call for step in steps if isinstance(step, ReadyCall)]
        await queries.insert_calls(tx, calls)
        resumed = [
            step.call.claim_id
            for step, progress in zip(steps, all_progress, strict=True)
            if isinstance(step, ReadyCall) and progress and progress.outage_seconds
            if not (step.target and step.target.is_probe)
        ]
        await queries.clear_outage_reasons(tx, resumed)
        timeout = self.settings.call_timeout_seconds
        await record_started_calls(tx, [(call.usage, timeout) for call in calls])
        return steps

    async def _next_step(
        self, tx: Transaction, command: StartAttempt, progress: BlockProgress | None
    ) -> ReadyCall | Wait | None:
        if progress is None:
            return None
        if not progress.missing_weeks:
            await finish_blocks(tx, [command.claim])
            return None
        if self.stopping.is_set():
            await requeue_block(tx, command.claim)
            return None
        if progress.attempt.wait_seconds:
            return Wait(progress.attempt.wait_seconds)
        choice = None
        if not progress.attempt.uses_builtin_coach:
            choice = await self.failover.choose(
                progress.admission, after=progress.failed_model, tx=tx
            )
        if isinstance(choice, Outage):
            return await self._wait_out(tx, command, progress, choice)
        return self._build_call(tx, command, progress, choice)

    async def _wait_out(
        self, tx: Transaction, command: StartAttempt, progress: BlockProgress, outage: Outage
    ) -> ReadyCall | None:
        """Suspends the block, which frees its slot, unless it has waited for long enough."""
        claim, policy = command.claim, self.settings.retry_policy
        if (seconds_left := policy.outage_wait_seconds - progress.outage_seconds) > 0:
            refunded = command.first_refundable_attempt
            attempt_number = progress.attempt.number if refunded is None else refunded
            await queries.suspend_block(tx, claim.id, outage, attempt_number, seconds_left)
            tx.signal_on_commit(signals.progressed(claim.user_hash))
        elif attempt := policy.last_resort(progress.attempt):
            return self._build_call(tx, command, replace(progress, attempt=attempt), None)
        else:
            await fail_block(tx, claim, OUTAGE_TOO_LONG)
        return None

    def _build_call(
        self, tx: Transaction, command: StartAttempt, progress: BlockProgress, target: Target | None
    ) -> ReadyCall:
        claim, admission, attempt = command.claim, progress.admission, progress.attempt
        tx.on_commit(partial(WEEKS_REUSED.inc, progress.weeks_saved))
        brief = brief_for(claim.goal, claim.skeleton, progress.missing_weeks)
        writer: Writer = BuiltinWriter(brief)
        is_fallback = attempt.uses_builtin_coach
        if target:
            is_fallback = target.candidate != self.failover.candidates(admission)[0]
            writer = ModelWriter(
                self.failover.providers[target.candidate.provider],
                brief,
                target,
                coaching=claim.coaching,
                rejection=progress.rejection,
                seconds=self.settings.retry_policy.timeout_for(attempt),
                trace_id=str(admission.trace_id),
                before_sending=command.before_sending,
                on_first_text=partial(self.failover.report_answer, target),
            )
        usage = draft_usage(
            admission,
            writer.messages,
            call_id=command.call_id,
            model=writer.model,
            candidate=target.candidate if target else None,
            fallback_models=writer.fallback_models,
            fallback=is_fallback,
            sessions=count_sessions(claim.goal, len(progress.missing_weeks)),
            work_id=claim.id.generation_id,
            secret=self.settings.digest_secret,
            at=datetime.now(UTC),
        )
        call = BlockCall(claim.id, attempt.number, progress.missing_weeks, usage)
        return ReadyCall(call, writer, admission, target)

    async def end(self, tx: Transaction, commands: list[EndAttempt]) -> list[bool]:
        """Reports each call, and then finishes, retries or fails its block.

        Returns whether each block needs another attempt from this worker.
        """
        all_progress = await queries.lock_progress(tx, [each.claim.id for each in commands])
        closed = await self._close_calls(tx, commands)
        finished, goes_on = [], []
        for command, progress in zip(commands, all_progress, strict=True):
            if progress is None:
                goes_on.append(False)
            elif not progress.missing_weeks:
                # An answer that broke off after its last week has still finished the block.
                finished.append(command.claim)
                goes_on.append(False)
            elif command.call.usage.id in closed:
                goes_on.append(await self._retry_or_fail(tx, command, progress))
            else:  # An earlier commit scheduled the retry, and only its reply was lost.
                goes_on.append(True)
        await finish_blocks(tx, finished)
        return goes_on

    async def _close_calls(self, tx: Transaction, commands: list[EndAttempt]) -> set[UUID]:
        kept = await queries.close_calls(
            tx, {each.call.usage.id: each.outcome for each in commands}
        )
        usages = [
            final_usage(each.call.usage, each.receipt, outcome=each.outcome, kept=kept[call_id])
            for each in commands
            if (call_id := each.call.usage.id) in kept
        ]
        await report_ended_calls(tx, usages, self.failover.providers)
        return set(kept)

    async def _retry_or_fail(
        self, tx: Transaction, command: EndAttempt, progress: BlockProgress
    ) -> bool:
        claim, failure = command.claim, command.failure
        assert failure, "a whole answer leaves no week missing"
        attempt = self.settings.retry_policy.next_attempt(
            progress.attempt,
            failure,
            seconds_taken=command.receipt.seconds,
            adaptation=claim.goal.restart is not None,
            outage_seconds=progress.outage_seconds,
        )
        if attempt is None:
            await fail_block(tx, claim, failure.message)
            return False
        is_repeat = attempt.number == progress.attempt.number
        met_outage = failure.source in (FailureSource.PAUSED_MODEL, FailureSource.POSSIBLE_OUTAGE)
        limited = command.outcome == Failure.RATE_LIMITED
        reason = FailureReason.RATE_LIMITED if limited else FailureReason.UNAVAILABLE
        await queries.schedule_attempt(
            tx,
            claim.id,
            attempt,
            rejection=progress.rejection if is_repeat else failure.rejection,
            failed_model=command.model,
            met_outage=met_outage,
            outage_reason=reason if met_outage and is_repeat else None,
        )
        return True
