"""Saving weeks beside the stream, so that reading the model never waits for Postgres."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Self

from asyncpg import ForeignKeyViolationError
from sqlalchemy.dialects.postgresql import insert

from paceline_block_generator.calls import BlockCall
from paceline_contracts import nudges
from paceline_contracts.usage import CallMade
from paceline_llm import Receipt
from paceline_llm.usage import with_receipt
from paceline_runtime.batching import Batcher
from paceline_runtime.bus import Bus
from paceline_runtime.logs import log
from paceline_store.database import Database, persistently
from paceline_store.metering import note_call
from paceline_store.tables import weeks
from paceline_training.answer import WeekDraft

# The first week saved wins, whoever brings it: even a holder that lost its claim has paid for it.
_SAVE = insert(weeks).on_conflict_do_nothing()


class Saver:
    """Leaving the block waits until everything that it was given is in Postgres."""

    def __init__(self, db: Database, bus: Bus, call: BlockCall) -> None:
        self._db = db
        self._bus = bus
        self._call = call
        self._writes = asyncio.TaskGroup()
        # Weeks that come while one is being written go together.
        self._rows = Batcher(self._insert)

    async def __aenter__(self) -> Self:
        await self._writes.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await self._writes.__aexit__(None, None, None)
        except asyncio.CancelledError:
            log.error("stopped while Postgres was away: weeks that were paid for may be lost")
            raise

    def note(self, receipt: Receipt) -> None:
        usage = with_receipt(self._call.usage, receipt)
        self._writes.create_task(persistently(partial(note_call, self._db, usage)))

    def save(self, drafts: Sequence[WeekDraft], receipt: Receipt) -> None:
        if drafts:
            self._writes.create_task(self._save(drafts, with_receipt(self._call.usage, receipt)))

    async def _save(self, drafts: Sequence[WeekDraft], usage: CallMade) -> None:
        rows: list[dict[str, object]] = [
            {
                "generation_id": self._call.generation_id,
                "number": draft.number,
                "draft": draft.model_dump(mode="json"),
                "model": usage.answered_by or usage.model,
                "premium_of": usage.admission_id if usage.by_premium_model else None,
            }
            for draft in drafts
        ]
        await self._rows.submit(rows)

    async def _insert(self, batches: list[list[dict[str, object]]]) -> list[None]:
        rows = [row for batch in batches for row in batch]
        with suppress(ForeignKeyViolationError):  # It was erased; nobody wants its weeks.
            await persistently(partial(self._db.execute, _SAVE, rows))
        await self._bus.nudge(nudges.progressed(self._call.usage.user_hash))
        return [None] * len(batches)
