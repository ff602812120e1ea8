"""One claimed block, from its first call to its last. No connection is held during a call."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from uuid import UUID, uuid4

from paceline_block_generator import calls, claims, ladder
from paceline_block_generator.attempts import Attempt, attempt_at
from paceline_block_generator.calls import BlockCall
from paceline_block_generator.claims import Claim, Standing
from paceline_block_generator.saving import Saver
from paceline_block_generator.setbacks import Setback, setback_of
from paceline_block_generator.settings import GeneratorSettings
from paceline_block_generator.writers import Writer
from paceline_contracts.errors import Unavailable
from paceline_contracts.usage import ANSWERED, STOPPED
from paceline_llm import Provider, ProviderError, Receipt
from paceline_runtime.bus import Bus
from paceline_runtime.logs import log
from paceline_runtime.metrics import WEEKS_REUSED
from paceline_runtime.process import in_background, wait_for_any
from paceline_store.database import Database, Transaction, persistently
from paceline_training.reader import InvalidAnswer


@dataclass(frozen=True)
class Replica:
    """What all the holders in one process share."""

    settings: GeneratorSettings
    db: Database
    bus: Bus
    provider: Provider
    stopping: asyncio.Event


class Holder:
    def __init__(self, replica: Replica, claim: Claim, lost: asyncio.Event) -> None:
        self.claim = claim
        self._replica = replica
        self._settings = replica.settings
        self._db = replica.db
        self._lost = lost

    async def run(self) -> None:
        while await self._take_step():
            pass

    async def _take_step(self) -> bool:
        """Wait or call once. False when the block is no longer this holder's."""
        call_id = uuid4()
        step = await persistently(partial(self._prepare, call_id))
        if step is None:
            return False
        if not isinstance(step, Attempt):
            await wait_for_any(self._lost, self._replica.stopping, seconds=step)
            return True
        call, writer = step
        async with Saver(self._db, self._replica.bus, call) as saver:
            outcome, setback = await self._write(writer, saver)
        _log_call(call, outcome, setback)
        return await persistently(partial(self._conclude, call, outcome, setback, writer.receipt))

    async def _prepare(self, call_id: UUID) -> Attempt | float | None:
        """A call that is on record and ready to make, or else the seconds to wait."""
        confirm = partial(self._confirm_claim, since=time.monotonic())
        async with self._db.begin() as tx:
            standing = await claims.read_standing(tx, self.claim)
            if standing is None:
                return None
            if not standing.missing_weeks:
                await claims.finish_block(tx, self.claim)
                return None
            if self._replica.stopping.is_set():
                await claims.hand_back(tx, self.claim)
                return None
            if standing.position.wait_seconds:
                return standing.position.wait_seconds
            attempt = attempt_at(
                self.claim, standing, call_id, self._replica.provider, self._settings, confirm
            )
            await calls.open_call(tx, attempt.call, within=self._settings.call_timeout_seconds)
            tx.afterwards(partial(WEEKS_REUSED.inc, standing.weeks_saved))
            return attempt

    async def _confirm_claim(self, *, since: float) -> None:
        """Frozen on its way to the provider, it might ask for weeks that a successor has saved."""
        lease = self._settings.lease_seconds
        with suppress(Unavailable):  # Not knowing is no reason to stop.
            is_late = time.monotonic() - since > lease / 3
            if is_late and not await claims.renew_lease(self._db, self.claim, lease):
                self._lost.set()
                await asyncio.Future()  # The loss cancels the call, and this wait with it.

    async def _write(self, writer: Writer, saver: Saver) -> tuple[str, Setback | None]:
        async with (
            in_background(writer.write(saver)) as writing,
            in_background(self._lost.wait()) as lost,
        ):
            await asyncio.wait([writing, lost], return_when=asyncio.FIRST_COMPLETED)
        if writing.cancelled():
            return STOPPED, None
        try:
            writing.result()
        except (ProviderError, InvalidAnswer) as error:
            setback = setback_of(error)
            return setback.outcome, setback
        return ANSWERED, None

    async def _conclude(
        self, call: BlockCall, outcome: str, setback: Setback | None, receipt: Receipt
    ) -> bool:
        async with self._db.begin() as tx:
            standing = await claims.read_standing(tx, self.claim)
            first_time = await calls.close_call(tx, call, outcome, receipt, self._replica.provider)
            if standing is None:
                return False
            # An answer that broke off after its last week has still done the job.
            if not standing.missing_weeks:
                await claims.finish_block(tx, self.claim)
                return False
            if not first_time:
                return True
            assert setback, "a whole answer leaves no week missing"
            return await self._climb(tx, standing, setback, receipt.seconds)

    async def _climb(
        self, tx: Transaction, standing: Standing, setback: Setback, seconds: float
    ) -> bool:
        position = None
        if not setback.fatal:
            position = ladder.step_after_failure(
                standing.position,
                self._settings.timings,
                call_seconds=seconds,
                retry_after=setback.retry_after,
                # One pass fits in the time for which an app waits for an adaptation.
                rungs=ladder.RUNGS_PER_PASS if self.claim.goal.restart else ladder.RUNGS,
            )
        if (
            not position
            and self._settings.builtin_fallback
            and standing.position.rung < ladder.RUNGS
        ):
            position = ladder.Position(rung=ladder.RUNGS)
        if position is None:
            await claims.fail_block(tx, self.claim, setback.message)
            return False
        await claims.move_to(tx, self.claim, position, setback.rejection)
        return True


def _log_call(call: BlockCall, outcome: str, setback: Setback | None) -> None:
    fields = {
        "call_id": call.usage.id,
        "model": call.usage.model,
        "rung": call.rung,
        "weeks": call.week_numbers,
    }
    if setback is None:
        log.info("call ended", outcome=outcome, **fields)
    else:
        report = log.error if setback.fatal else log.warning
        report("call failed", outcome=outcome, reason=setback.cause, **fields)
