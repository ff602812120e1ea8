"""The record of each call: written before the request, so that no crash can hide what was asked."""

from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import update
from sqlalchemy.dialects.postgresql import insert

from paceline_llm import Receipt
from paceline_store.database import Database, Transaction
from paceline_store.tables import NOW, calls

ANSWERED = "answered"
STOPPED = "stopped"
LOST = "lost"


@dataclass(frozen=True)
class BlockCall:
    id: UUID
    generation_id: UUID
    block: int
    rung: int
    model: str
    week_numbers: list[int]


async def open_call(tx: Transaction, call: BlockCall) -> None:
    # The row is there already if an earlier commit went through and only its answer was lost.
    await tx.execute(insert(calls).values(vars(call)).on_conflict_do_nothing())


async def name_call(db: Database, call_id: UUID, receipt: Receipt) -> None:
    """After a crash, the provider's id is the only way to learn what the call cost."""
    await db.execute(
        update(calls)
        .filter_by(id=call_id)
        .values(provider_call_id=receipt.provider_call_id, answered_by=receipt.model)
    )


async def close_call(tx: Transaction, call_id: UUID, outcome: str, receipt: Receipt) -> bool:
    """False if it was closed before: by a takeover, or by a commit whose answer was lost."""
    closed = await tx.execute(
        update(calls)
        .filter_by(id=call_id, ended_at=None)
        .values(
            ended_at=NOW,
            outcome=outcome,
            answered_by=receipt.model,
            provider_call_id=receipt.provider_call_id,
            prompt_tokens=receipt.prompt_tokens,
            completion_tokens=receipt.completion_tokens,
            cost_usd=receipt.cost_usd,
        )
    )
    return closed.rowcount == 1


async def close_lost_calls(tx: Transaction, generation_id: UUID, block: int) -> None:
    await tx.execute(
        update(calls)
        .filter_by(generation_id=generation_id, block=block, ended_at=None)
        .values(ended_at=NOW, outcome=LOST)
    )
