"""Writes a claimed block: start an attempt, call the model, save the weeks, end the attempt.

No database connection is held during a call.
"""

import asyncio
import time
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import partial
from uuid import UUID, uuid4

from structlog.contextvars import bound_contextvars

from paceline_block_generator import queries
from paceline_block_generator.attempts import Attempts, EndAttempt, ReadyCall, StartAttempt, Wait
from paceline_block_generator.claims import Claim, claim_blocks
from paceline_block_generator.leases import Leases
from paceline_block_generator.queries import BlockCall
from paceline_block_generator.retry_policy import AttemptFailure, FailureHistory, failure_of
from paceline_block_generator.settings import GeneratorSettings
from paceline_block_generator.week_saver import WeekSaver, save_outputs
from paceline_contracts.errors import Unavailable
from paceline_contracts.messages.usage import ANSWERED, STOPPED
from paceline_failover.failover import Failover
from paceline_llm import ProviderError
from paceline_metering.tracing import annotate_call, trace_call
from paceline_runtime.logs import log
from paceline_runtime.tasks import in_background, wait_for_any
from paceline_runtime.tracing import spans
from paceline_store.batching import batched
from paceline_store.database import Database, retry_until_available
from paceline_training.reader import InvalidAnswer


class BlockWorker:
    """One for each replica. It writes many blocks at once, and they share its transactions."""

    def __init__(
        self, settings: GeneratorSettings, db: Database, failover: Failover, leases: Leases
    ) -> None:
        self._db = db
        self._leases = leases
        self._failover = failover
        self._stopping = asyncio.Event()
        attempts = Attempts(settings, failover, self._stopping)
        # Each of these takes one item, and runs the named use case on a batch that includes it.
        self.claim_block = batched(db, partial(claim_blocks, db=db, leases=leases))
        self._start_attempt = batched(db, attempts.start)
        self._save_output = batched(db, save_outputs)
        self._end_attempt = batched(db, attempts.end)

    def stop(self) -> None:
        """Lets the running calls finish. A block that needs another goes back on the queue."""
        self._stopping.set()

    async def write_block(self, claim: Claim) -> None:
        """Returns when the block has finished or failed, or is no longer this worker's."""
        history = FailureHistory()
        with (
            bound_contextvars(job_id=claim.job_id, trace_id=claim.trace_id),
            # The row decides, because a message may have been published by hand or replayed.
            spans.continue_trace(claim.traceparent),
            _block_span(claim),
            self._leases.hold(claim.id) as lost,
        ):
            while step := await retry_until_available(
                partial(self._start, claim, uuid4(), lost, history)
            ):
                if isinstance(step, Wait):
                    await wait_for_any(lost, self._stopping, seconds=step.seconds)
                    continue
                outcome, failure = await self._make_call(step, lost, history)
                _log_call(step.call, outcome, failure)
                model = step.target.id if step.target else None
                ended = EndAttempt(claim, step.call, outcome, failure, step.writer.receipt, model)
                if not await retry_until_available(partial(self._end_attempt, ended)):
                    return

    async def _start(
        self, claim: Claim, call_id: UUID, lost: asyncio.Event, history: FailureHistory
    ) -> ReadyCall | Wait | None:
        confirm = partial(self._confirm_claim, claim, lost, checked_at=time.monotonic())
        return await self._start_attempt(
            StartAttempt(claim, call_id, confirm, history.first_refundable_attempt)
        )

    async def _confirm_claim(self, claim: Claim, lost: asyncio.Event, *, checked_at: float) -> None:
        """Checks the claim again if this process stalled on its way to the provider.

        Otherwise it could pay for weeks that another worker has saved meanwhile.
        """
        lease = self._leases.seconds
        with suppress(Unavailable):  # The claim may well still hold, so the call goes on.
            stalled = time.monotonic() - checked_at > lease / 3
            if stalled and not await queries.renew_lease(self._db, claim.id, lease):
                lost.set()
                await asyncio.Future()  # The loss cancels the call, and this wait with it.

    async def _make_call(
        self, ready: ReadyCall, lost: asyncio.Event, history: FailureHistory
    ) -> tuple[str, AttemptFailure | None]:
        if not ready.target:  # The built-in coach is no model.
            return await self._call_and_save(ready, lost, history)
        provider = self._failover.providers[ready.target.candidate.provider]
        with trace_call(ready.call.usage, provider, wants_json=True):
            outcome, failure = await self._call_and_save(ready, lost, history)
            annotate_call(ready.writer.receipt, outcome)
        return outcome, failure

    async def _call_and_save(
        self, ready: ReadyCall, lost: asyncio.Event, history: FailureHistory
    ) -> tuple[str, AttemptFailure | None]:
        """Runs the call until it ends or the claim is lost, and returns its outcome."""
        async with (
            WeekSaver(ready.call, self._save_output) as saver,
            in_background(ready.writer.write(saver)) as writing,
            in_background(lost.wait()) as losing,
        ):
            await asyncio.wait([writing, losing], return_when=asyncio.FIRST_COMPLETED)
        got_text = ready.writer.receipt.answer_chars > 0
        if writing.cancelled():
            if ready.target and not got_text:
                self._failover.report_cancelled(ready.target)
            return STOPPED, None
        try:
            writing.result()
        except (ProviderError, InvalidAnswer) as error:
            failure = failure_of(error)
            if ready.target and isinstance(error, ProviderError):
                work_id = ready.call.claim_id.generation_id
                verdict = await self._failover.report_failure(
                    ready.admission, ready.target, error, work_id=work_id, got_text=got_text
                )
                source = history.source_of(ready.target.id, verdict, ready.call.attempt_number)
                failure = replace(failure, source=source)
            else:
                history.first_refundable_attempt = None
            return failure.outcome, failure
        return ANSWERED, None


def _block_span(claim: Claim) -> AbstractContextManager[None]:
    attributes: spans.Attributes = {
        "paceline.generation.id": str(claim.id.generation_id),
        "paceline.block": claim.id.block,
        "paceline.block.takeover": claim.is_takeover,
    }
    return spans.span("write block", attributes)


def _log_call(call: BlockCall, outcome: str, failure: AttemptFailure | None) -> None:
    fields = {
        "call_id": call.usage.id,
        "model": call.usage.model,
        "rung": call.attempt_number,  # The released name of this log field.
        "weeks": call.week_numbers,
    }
    if failure is None:
        log.info("call ended", outcome=outcome, **fields)
    else:
        report = log.error if failure.fatal else log.warning
        report("call failed", outcome=outcome, reason=failure.cause, **fields)
