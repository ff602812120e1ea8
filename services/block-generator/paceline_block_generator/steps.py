"""What is decided before and after each call. Holders that get there at once share a commit."""

import asyncio
from functools import partial
from typing import NamedTuple
from uuid import UUID

from paceline_block_generator import calls, claims, ladder
from paceline_block_generator.attempts import Attempt, attempt_at
from paceline_block_generator.calls import Ending
from paceline_block_generator.claims import Claim, Standing
from paceline_block_generator.settings import GeneratorSettings
from paceline_llm import Provider
from paceline_llm.provider import LastLook
from paceline_runtime.metrics import WEEKS_REUSED
from paceline_store.database import Database, Transaction
from paceline_store.together import Together

# A call that is on record and ready to make, or the seconds to wait. None if the block is gone.
Step = Attempt | float | None


class Before(NamedTuple):
    claim: Claim
    call_id: UUID
    last_look: LastLook


class After(NamedTuple):
    claim: Claim
    ending: Ending


class Steps:
    def __init__(
        self, db: Database, provider: Provider, settings: GeneratorSettings, stopping: asyncio.Event
    ) -> None:
        self._provider = provider
        self._settings = settings
        self._stopping = stopping
        self.prepare = Together(db, self._prepare).do
        # True if the block is still its holder's, and needs another step.
        self.conclude = Together(db, self._conclude).do

    async def _prepare(self, tx: Transaction, holders: list[Before]) -> list[Step]:
        standings = await claims.read_standings(tx, [each.claim for each in holders])
        steps = [await self._step(tx, *each) for each in zip(holders, standings, strict=True)]
        opened = [step.call for step in steps if isinstance(step, Attempt)]
        await calls.open_calls(tx, opened, within=self._settings.call_timeout_seconds)
        return steps

    async def _step(self, tx: Transaction, before: Before, standing: Standing | None) -> Step:
        claim, call_id, last_look = before
        if standing is None:
            return None
        if not standing.missing_weeks:
            await claims.finish_blocks(tx, [claim])
            return None
        if self._stopping.is_set():
            await claims.hand_back(tx, claim)
            return None
        if standing.position.wait_seconds:
            return standing.position.wait_seconds
        tx.afterwards(partial(WEEKS_REUSED.inc, standing.weeks_saved))
        return attempt_at(claim, standing, call_id, self._provider, self._settings, last_look)

    async def _conclude(self, tx: Transaction, holders: list[After]) -> list[bool]:
        standings = await claims.read_standings(tx, [each.claim for each in holders])
        closed = await calls.close_calls(tx, [each.ending for each in holders], self._provider)
        finished, goes_on = [], []
        for (claim, ending), standing in zip(holders, standings, strict=True):
            if standing is None:
                goes_on.append(False)
            elif not standing.missing_weeks:
                # An answer that broke off after its last week has still done the job.
                finished.append(claim)
                goes_on.append(False)
            elif ending.call.usage.id in closed:
                goes_on.append(await self._climb(tx, claim, standing, ending))
            else:
                goes_on.append(True)
        await claims.finish_blocks(tx, finished)
        return goes_on

    async def _climb(
        self, tx: Transaction, claim: Claim, standing: Standing, ending: Ending
    ) -> bool:
        setback = ending.setback
        assert setback, "a whole answer leaves no week missing"
        position = None
        if not setback.fatal:
            position = ladder.step_after_failure(
                standing.position,
                self._settings.timings,
                call_seconds=ending.receipt.seconds,
                retry_after=setback.retry_after,
                # One pass fits in the time for which an app waits for an adaptation.
                rungs=ladder.RUNGS_PER_PASS if claim.goal.restart else ladder.RUNGS,
            )
        if (
            not position
            and self._settings.builtin_fallback
            and standing.position.rung < ladder.RUNGS
        ):
            position = ladder.Position(rung=ladder.RUNGS)
        if position is None:
            await claims.fail_block(tx, claim, setback.message)
            return False
        await claims.move_to(tx, claim, position, setback.rejection)
        return True
