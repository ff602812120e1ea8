"""The record of each call: written before the request, so that no crash can hide what was asked."""

from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import Double, any_, cast, func, select, update
from sqlalchemy.dialects.postgresql import insert

from paceline_contracts.usage import LOST, CallMade
from paceline_llm import Provider, Receipt
from paceline_llm.usage import concluded
from paceline_store.columns import NOW
from paceline_store.database import Transaction
from paceline_store.metering import expect_call, give_up_on_call, report_call
from paceline_store.tables import calls, weeks

# A call asks only for missing weeks, so those of them that are saved now are what it brought.
_KEPT = (
    select(cast(func.count(), Double) / func.cardinality(calls.c.week_numbers))
    .where(
        weeks.c.generation_id == calls.c.generation_id,
        weeks.c.number == any_(calls.c.week_numbers),
    )
    .correlate(calls)
    .scalar_subquery()
)


@dataclass(frozen=True)
class BlockCall:
    generation_id: UUID
    block: int
    rung: int
    week_numbers: list[int]
    usage: CallMade


async def open_call(tx: Transaction, call: BlockCall, *, within: float) -> None:
    # The rows are there already if an earlier commit went through and only its answer was lost.
    await tx.execute(
        insert(calls)
        .values(
            id=call.usage.id,
            generation_id=call.generation_id,
            block=call.block,
            rung=call.rung,
            model=call.usage.model,
            week_numbers=call.week_numbers,
        )
        .on_conflict_do_nothing()
    )
    await expect_call(tx, call.usage, within=within)


async def close_call(
    tx: Transaction, call: BlockCall, outcome: str, receipt: Receipt, provider: Provider
) -> bool:
    """False if it was closed before: by a takeover, or by a commit whose answer was lost."""
    closed = await tx.execute(
        update(calls)
        .filter_by(id=call.usage.id, ended_at=None)
        .values(ended_at=NOW, outcome=outcome)
        .returning(_KEPT)
    )
    kept = closed.scalar()
    if kept is not None:
        await report_call(tx, concluded(call.usage, receipt, outcome=outcome, kept=kept), provider)
    return kept is not None


async def close_lost_calls(tx: Transaction, generation_id: UUID, block: int) -> None:
    lost = await tx.execute(
        update(calls)
        .filter_by(generation_id=generation_id, block=block, ended_at=None)
        .values(ended_at=NOW, outcome=LOST)
        .returning(calls.c.id, _KEPT)
    )
    for call_id, kept in lost:
        await give_up_on_call(tx, call_id, kept=kept)
