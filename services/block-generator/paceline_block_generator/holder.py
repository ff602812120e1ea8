"""One claimed block, from its first call to its last. No connection is held during a call."""

import asyncio
from dataclasses import dataclass
from functools import partial
from uuid import UUID, uuid4

from paceline_block_generator import calls, claims, ladder
from paceline_block_generator.calls import BlockCall
from paceline_block_generator.claims import Claim, Standing
from paceline_block_generator.saving import Saver
from paceline_block_generator.setbacks import Setback, setback_of
from paceline_block_generator.settings import GeneratorSettings
from paceline_block_generator.writers import BuiltinWriter, ModelWriter, Writer
from paceline_contracts.models import BUILTIN_COACH
from paceline_llm import Provider, ProviderError, Receipt
from paceline_runtime.bus import Bus
from paceline_runtime.logs import log
from paceline_runtime.process import in_background, report_failure, wait_for_any
from paceline_store.database import Database, Transaction, persistently
from paceline_training.brief import brief_for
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
    def __init__(self, replica: Replica, claim: Claim) -> None:
        self.claim = claim
        self.check_claim = asyncio.Event()
        self._replica = replica
        self._settings = replica.settings
        self._db = replica.db
        self._lost = asyncio.Event()

    async def run(self) -> None:
        async with in_background(self._keep_lease()):
            while await self._take_step():
                pass

    async def _keep_lease(self) -> None:
        lease = self._settings.lease_seconds
        while not self._lost.is_set():
            await wait_for_any(self.check_claim, seconds=lease / 3)
            self.check_claim.clear()
            try:
                if not await claims.renew_lease(self._db, self.claim, lease):
                    self._lost.set()
            except Exception as error:
                # Not knowing is no reason to drop a call that is being paid for.
                report_failure("renewing a lease", error)

    async def _take_step(self) -> bool:
        """Wait or call once. False when the block is no longer this holder's."""
        call_id = uuid4()
        standing = await persistently(partial(self._prepare, call_id))
        if standing is None:
            return False
        if wait := standing.position.wait_seconds:
            await wait_for_any(self._lost, self._replica.stopping, seconds=wait)
            return True
        call = self._call_for(call_id, standing)
        writer = self._writer_for(call, standing)
        async with Saver(self._db, self._replica.bus, call, self.claim.user_hash) as saver:
            outcome, setback = await self._write(writer, saver)
        _log_call(call, outcome, setback)
        return await persistently(partial(self._conclude, call, outcome, setback, writer.receipt))

    async def _prepare(self, call_id: UUID) -> Standing | None:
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
            if not standing.position.wait_seconds:
                await calls.open_call(tx, self._call_for(call_id, standing))
            return standing

    def _call_for(self, call_id: UUID, standing: Standing) -> BlockCall:
        provider, position = self._replica.provider.settings, standing.position
        if not provider.configured or position.rung >= ladder.RUNGS:
            model = BUILTIN_COACH
        else:
            on_rung = standing.fallback_model if position.on_fallback else standing.model
            model = provider.model or on_rung
        claim = self.claim
        return BlockCall(
            call_id, claim.generation_id, claim.block, position.rung, model, standing.missing_weeks
        )

    def _writer_for(self, call: BlockCall, standing: Standing) -> Writer:
        brief = brief_for(self.claim.goal, self.claim.skeleton, call.week_numbers)
        if call.model == BUILTIN_COACH:
            return BuiltinWriter(brief)
        return ModelWriter(
            self._replica.provider,
            brief,
            model=call.model,
            fallback_model=standing.fallback_model,
            rejection=standing.rejection,
            seconds=standing.position.call_seconds(self._settings.timings),
            trace_id=str(self.claim.trace_id),
        )

    async def _write(self, writer: Writer, saver: Saver) -> tuple[str, Setback | None]:
        async with (
            in_background(writer.write(saver)) as writing,
            in_background(self._lost.wait()) as lost,
        ):
            await asyncio.wait([writing, lost], return_when=asyncio.FIRST_COMPLETED)
        if writing.cancelled():
            return calls.STOPPED, None
        try:
            writing.result()
        except (ProviderError, InvalidAnswer) as error:
            setback = setback_of(error)
            return setback.outcome, setback
        return calls.ANSWERED, None

    async def _conclude(
        self, call: BlockCall, outcome: str, setback: Setback | None, receipt: Receipt
    ) -> bool:
        async with self._db.begin() as tx:
            standing = await claims.read_standing(tx, self.claim)
            first_time = await calls.close_call(tx, call.id, outcome, receipt)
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
    fields = {"model": call.model, "rung": call.rung, "weeks": call.week_numbers}
    if setback is None:
        log.info("call ended", outcome=outcome, **fields)
    else:
        report = log.error if setback.fatal else log.warning
        report("call failed", outcome=outcome, reason=setback.cause, **fields)
