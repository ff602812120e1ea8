"""Saving weeks beside the stream, so that reading the model never waits for Postgres."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Self

from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.exc import IntegrityError

from paceline_block_generator.calls import BlockCall, name_call
from paceline_contracts import nudges
from paceline_llm import Receipt
from paceline_runtime.bus import Bus
from paceline_store.database import Database, persistently
from paceline_store.tables import weeks
from paceline_training.answer import WeekDraft

# The first week saved wins, whoever brings it: even a holder that lost its claim has paid for it.
_SAVE = insert(weeks).on_conflict_do_nothing()


class Saver:
    """Leaving the block waits until everything that it was given is in Postgres."""

    def __init__(self, db: Database, bus: Bus, call: BlockCall, user_hash: str) -> None:
        self._db = db
        self._bus = bus
        self._call = call
        self._user_hash = user_hash
        self._writes = asyncio.TaskGroup()

    async def __aenter__(self) -> Self:
        await self._writes.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._writes.__aexit__(None, None, None)

    def name_call(self, receipt: Receipt) -> None:
        self._writes.create_task(persistently(partial(name_call, self._db, self._call.id, receipt)))

    def save(self, drafts: Sequence[WeekDraft], model: str) -> None:
        if drafts:
            self._writes.create_task(self._save(drafts, model))

    async def _save(self, drafts: Sequence[WeekDraft], model: str) -> None:
        rows = [
            {
                "generation_id": self._call.generation_id,
                "number": draft.number,
                "draft": draft.model_dump(mode="json"),
                "model": model,
            }
            for draft in drafts
        ]
        with suppress(IntegrityError):  # The generation was erased; nobody wants its weeks.
            await persistently(partial(self._db.execute, _SAVE, rows))
        await self._bus.nudge(nudges.progressed(self._user_hash))
