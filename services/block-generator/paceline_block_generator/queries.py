"""The block generator's SQL, each function named for its effect.

A stalled worker can wake after its block went to another. Every statement that changes a claimed
block matches the claim number, so such a worker changes nothing.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import (
    JSON,
    Boolean,
    Double,
    Integer,
    Interval,
    Text,
    Uuid,
    any_,
    bindparam,
    cast,
    exists,
    func,
    select,
    text,
    tuple_,
    update,
)
from sqlalchemy.dialects.postgresql import insert

from paceline_block_generator.retry_policy import Attempt
from paceline_contracts.messages.usage import LOST, CallMade
from paceline_contracts.models import FailureReason
from paceline_contracts.quota import Admission
from paceline_failover.rules import ModelId, Outage
from paceline_store.database import AnyRow, Database, Transaction
from paceline_store.parameters import bind_rows, input_rows
from paceline_store.tables.columns import NOW, seconds_from_now
from paceline_store.tables.plans import (
    BlockState,
    GenerationState,
    blocks,
    calls,
    generations,
    weeks,
)


class BlockId(NamedTuple):
    generation_id: UUID
    block: int


class ClaimId(NamedTuple):
    generation_id: UUID
    block: int
    # The fencing token: each claim on a block has a higher number than the one before.
    claim_number: int


@dataclass(frozen=True)
class BlockProgress:
    """What a worker reads again before each step, as a restart resets the retry schedule."""

    missing_weeks: list[int]
    weeks_saved: int
    attempt: Attempt
    rejection: str | None
    admission: Admission
    failed_model: ModelId | None
    # The time since the block first met an outage, or 0.
    outage_seconds: float


@dataclass(frozen=True)
class BlockCall:
    """One request for a block's missing weeks."""

    claim_id: ClaimId
    attempt_number: int
    week_numbers: list[int]
    usage: CallMade


class WrittenWeek(NamedTuple):
    generation_id: UUID
    number: int
    draft_json: str
    model: str
    # The admission whose premium model wrote it, if one did.
    premium_of: UUID | None
    call_id: UUID


# Claiming

_LEASE = bindparam("lease", type_=Interval)
# No worker could renew while Postgres was down, so each gets a whole lease after its return.
_LEASED_UNTIL = func.greatest(blocks.c.lease_expires_at, func.pg_postmaster_start_time() + _LEASE)
_siblings = blocks.alias()
# A failed block stops its siblings at once, before the planner has heard of it.
_IS_WANTED = (generations.c.state == GenerationState.RUNNING) & ~exists().where(
    _siblings.c.generation_id == blocks.c.generation_id, _siblings.c.state == BlockState.FAILED
)
_requested = input_rows(generation_id=Uuid, block=Integer, may_take_over=Boolean)
_IS_REQUESTED = (blocks.c.generation_id == _requested.c.generation_id) & (
    blocks.c.number == _requested.c.block
)
_IS_CLAIMED = blocks.c.state == BlockState.CLAIMED
_LOCK_CLAIMABLE = (
    select(
        blocks.c.generation_id,
        blocks.c.number,
        blocks.c.user_hash,
        blocks.c.claim,
        blocks.c.takeovers,
        _IS_CLAIMED.label("is_takeover"),
        _IS_WANTED.label("is_wanted"),
        generations.c.job_id,
        generations.c.admission,
        generations.c.coaching,
        generations.c.traceparent,
        cast(generations.c.goal, Text).label("goal_json"),
        cast(generations.c.skeleton, Text).label("skeleton_json"),
    )
    .join_from(blocks, generations)
    .where(
        _IS_REQUESTED,
        (blocks.c.state == BlockState.RELEASED)
        | (_IS_CLAIMED & _requested.c.may_take_over & (_LEASED_UNTIL <= NOW)),
    )
    .with_for_update(of=blocks, key_share=True)
)


async def lock_claimable_blocks(
    tx: Transaction, may_take_over: Mapping[BlockId, bool], lease: timedelta
) -> Sequence[AnyRow]:
    """Locks and returns those of the blocks that are released, or whose lease has run out.

    The others are not locked, so a flood of replayed messages holds up no worker.
    """
    rows = bind_rows(_requested, [(*block, may) for block, may in may_take_over.items()])
    return (await tx.execute(_LOCK_CLAIMABLE, {**rows, "lease": lease})).all()


_READ_LEASE_LEFT = select(blocks.c.generation_id, blocks.c.number, _LEASED_UNTIL - NOW).where(
    _IS_REQUESTED, blocks.c.state.in_((BlockState.RELEASED, BlockState.CLAIMED))
)


async def read_lease_left(
    tx: Transaction, block_ids: Sequence[BlockId], lease: timedelta
) -> dict[BlockId, float]:
    """Returns the seconds for which each block is still leased, if it is in progress."""
    if not block_ids:
        return {}
    rows = bind_rows(_requested, [(*block, False) for block in block_ids])
    found = await tx.execute(_READ_LEASE_LEFT, {**rows, "lease": lease})
    return {BlockId(generation, block): left.total_seconds() for generation, block, left in found}


_THIS_BLOCK = (blocks.c.generation_id == bindparam("of_generation")) & (
    blocks.c.number == bindparam("block")
)
_MARK_CLAIMED = (
    update(blocks)
    .where(_THIS_BLOCK)
    .values(
        state=BlockState.CLAIMED,
        claim=bindparam("claim_number"),
        takeovers=blocks.c.takeovers + cast(_IS_CLAIMED, Integer),
        lease_expires_at=NOW + _LEASE,
        unhandled_since=None,
        waiting_for=None,
        # A replayed message can claim a suspended block, whose time lies in the future.
        queued_at=func.least(blocks.c.queued_at, NOW),
    )
)


async def mark_claimed(tx: Transaction, claim_ids: Sequence[ClaimId], lease: timedelta) -> None:
    await tx.execute_many(_MARK_CLAIMED, [{**_bind(each), "lease": lease} for each in claim_ids])


# Holding a claim


def _bind(claim_id: ClaimId) -> dict[str, object]:
    generation_id, block, claim_number = claim_id
    return {"of_generation": generation_id, "block": block, "claim_number": claim_number}


_UPDATE_CLAIMED = update(blocks).where(
    _THIS_BLOCK, blocks.c.claim == bindparam("claim_number"), _IS_CLAIMED
)
_claims = input_rows(generation_id=Uuid, block=Integer, claim=Integer)
_LOCK_PROGRESS = (
    select(
        blocks.c.generation_id,
        blocks.c.number,
        blocks.c.claim,
        blocks.c.week_numbers,
        blocks.c.attempt,
        blocks.c.round_seconds,
        blocks.c.rejection,
        blocks.c.failed_model,
        (NOW - blocks.c.outage_since).label("in_outage"),
        (blocks.c.not_before - NOW).label("wait"),
        generations.c.admission,
        select(func.array_agg(weeks.c.number))
        .where(weeks.c.generation_id == blocks.c.generation_id)
        .scalar_subquery()
        .label("saved_weeks"),
    )
    .join_from(blocks, generations)
    .where(
        blocks.c.generation_id == _claims.c.generation_id,
        blocks.c.number == _claims.c.block,
        blocks.c.claim == _claims.c.claim,
        _IS_CLAIMED,
    )
    .with_for_update(of=blocks, key_share=True)
)


async def lock_progress(
    tx: Transaction, claim_ids: Sequence[ClaimId]
) -> list[BlockProgress | None]:
    """Locks the blocks. Returns None for one that was taken over, cancelled or erased."""
    found = {}
    for row in await tx.execute(_LOCK_PROGRESS, bind_rows(_claims, claim_ids)):
        missing = [number for number in row.week_numbers if number not in (row.saved_weeks or ())]
        wait_seconds = max(0, row.wait.total_seconds()) if row.wait else 0
        found[row.generation_id, row.number, row.claim] = BlockProgress(
            missing_weeks=missing,
            weeks_saved=len(row.week_numbers) - len(missing),
            attempt=Attempt(row.attempt, wait_seconds, row.round_seconds),
            rejection=row.rejection,
            admission=Admission.model_validate(row.admission),
            failed_model=ModelId.parse(row.failed_model) if row.failed_model else None,
            outage_seconds=row.in_outage.total_seconds() if row.in_outage else 0,
        )
    return [found.get(each) for each in claim_ids]


_OUTAGE_SINCE = func.coalesce(blocks.c.outage_since, NOW)


async def schedule_attempt(
    tx: Transaction,
    claim_id: ClaimId,
    attempt: Attempt,
    *,
    rejection: str | None,
    failed_model: ModelId | None,
    met_outage: bool,
    outage_reason: FailureReason | None,
) -> None:
    schedule = _UPDATE_CLAIMED.values(
        attempt=attempt.number,
        round_seconds=attempt.round_used_seconds,
        not_before=seconds_from_now(attempt.wait_seconds),
        rejection=rejection,
        failed_model=str(failed_model) if failed_model else None,
        outage_since=_OUTAGE_SINCE if met_outage else blocks.c.outage_since,
        outage_reason=outage_reason,
    )
    await tx.execute(schedule, _bind(claim_id))


_CLEAR_OUTAGE_REASON = _UPDATE_CLAIMED.values(outage_reason=None)


async def clear_outage_reasons(tx: Transaction, claim_ids: Sequence[ClaimId]) -> None:
    await tx.execute_many(_CLEAR_OUTAGE_REASON, [_bind(each) for each in claim_ids])


async def suspend_block(
    tx: Transaction, claim_id: ClaimId, outage: Outage, attempt_number: int, seconds_left: float
) -> None:
    """Gives the block up, and keeps it off the queue until one of its models can be called."""
    suspend = _UPDATE_CLAIMED.values(
        state=BlockState.RELEASED,
        lease_expires_at=None,
        # The planner takes a block's message for lost only after this time.
        queued_at=seconds_from_now(seconds_left),
        attempt=attempt_number,
        round_seconds=0,
        failed_model=None,
        outage_since=_OUTAGE_SINCE,
        outage_reason=outage.reason,
        waiting_for=[str(model) for model in outage.models],
    )
    await tx.execute(suspend, _bind(claim_id))


_IS_SUSPENDED = blocks.c.waiting_for.is_not(None) & (blocks.c.state == BlockState.RELEASED)


async def find_awaited_models(db: Database) -> set[ModelId]:
    """Returns every model that a suspended block waits for."""
    awaited = select(func.unnest(blocks.c.waiting_for)).where(_IS_SUSPENDED).distinct()
    return set(map(ModelId.parse, (await db.execute(awaited)).scalars()))


async def resume_blocks(
    tx: Transaction, models: Collection[ModelId] | None, *, limit: int, at_random: bool = False
) -> list[BlockId]:
    """Ends the suspension of the oldest blocks that wait for one of the models.

    With None, it takes those whose time to wait is over.
    """
    if models is None:
        is_due = blocks.c.queued_at <= NOW
    else:
        is_due = blocks.c.waiting_for.overlap([str(model) for model in models])
    due = (
        select(blocks.c.generation_id, blocks.c.number)
        .where(_IS_SUSPENDED, is_due)
        .order_by(func.random() if at_random else blocks.c.outage_since)
        .limit(limit)
        .with_for_update(skip_locked=True, key_share=True)
        .correlate(None)
    )
    resumed = await tx.execute(
        update(blocks)
        .where(tuple_(blocks.c.generation_id, blocks.c.number).in_(due))
        .values(waiting_for=None, queued_at=NOW)
        .returning(blocks.c.generation_id, blocks.c.number)
    )
    return [BlockId(*row) for row in resumed]


_END_CLAIM = _UPDATE_CLAIMED.values(lease_expires_at=None, unhandled_since=NOW, outage_reason=None)


async def end_claims(
    tx: Transaction, claim_ids: Sequence[ClaimId], state: BlockState, failure: str | None = None
) -> None:
    """Gives the blocks up in a state that the planner must act on."""
    rows = [{**_bind(each), "state": state, "failure": failure} for each in claim_ids]
    await tx.execute_many(_END_CLAIM, rows)


async def mark_released(tx: Transaction, claim_id: ClaimId) -> None:
    release = _UPDATE_CLAIMED.values(
        state=BlockState.RELEASED, lease_expires_at=None, queued_at=NOW
    )
    await tx.execute(release, _bind(claim_id))


async def renew_lease(db: Database, claim_id: ClaimId, seconds: float) -> bool:
    """Returns whether the claim still holds. It waits for a takeover that is under way."""
    renew = _UPDATE_CLAIMED.values(lease_expires_at=seconds_from_now(seconds))
    return (await db.execute(renew, _bind(claim_id))).rowcount == 1


# A locked row is skipped, so it cannot hold up the rest.
_RENEW_UNLOCKED = text("""
    WITH ours AS (
        SELECT * FROM unnest(
            CAST(:input_generation_id AS uuid[]),
            CAST(:input_block AS integer[]),
            CAST(:input_claim AS integer[])
        ) AS ours (generation_id, number, claim)
    ), unlocked AS (
        SELECT generation_id, number FROM blocks JOIN ours USING (generation_id, number, claim)
        WHERE state = 'claimed' FOR NO KEY UPDATE OF blocks SKIP LOCKED
    ), renewed AS (
        UPDATE blocks SET lease_expires_at = clock_timestamp() + :seconds * interval '1 second'
        FROM unlocked
        WHERE (blocks.generation_id, blocks.number) = (unlocked.generation_id, unlocked.number)
    )
    SELECT ours.*, unlocked.number IS NOT NULL AS was_renewed
    FROM blocks JOIN ours USING (generation_id, number, claim)
    LEFT JOIN unlocked USING (generation_id, number)
    WHERE state = 'claimed'
""")


async def renew_unlocked_leases(
    db: Database, claim_ids: Sequence[ClaimId], seconds: float
) -> dict[ClaimId, bool]:
    """Returns the claims that still hold, and whether each was renewed. It waits for no lock."""
    held = await db.execute(_RENEW_UNLOCKED, {**bind_rows(_claims, claim_ids), "seconds": seconds})
    return {ClaimId(*claim_id): was_renewed for *claim_id, was_renewed in held}


# Calls and weeks

# The row is there already if an earlier commit went through and only its reply was lost.
_INSERT_CALL = insert(calls).on_conflict_do_nothing()


async def insert_calls(tx: Transaction, started: Sequence[BlockCall]) -> None:
    rows = [
        {
            "id": call.usage.id,
            "generation_id": call.claim_id.generation_id,
            "block": call.claim_id.block,
            "attempt": call.attempt_number,
            "model": call.usage.model,
            "provider": call.usage.provider,
            "week_numbers": call.week_numbers,
        }
        for call in started
    ]
    await tx.execute_many(_INSERT_CALL, rows)


# A call asks only for missing weeks, so those of them that are saved now came from it.
_SHARE_KEPT = (
    select(cast(func.count(), Double) / func.cardinality(calls.c.week_numbers))
    .where(
        weeks.c.generation_id == calls.c.generation_id, weeks.c.number == any_(calls.c.week_numbers)
    )
    .correlate(calls)
    .scalar_subquery()
    .label("kept")
)
_CLOSE = (
    update(calls).filter_by(ended_at=None).values(ended_at=NOW).returning(calls.c.id, _SHARE_KEPT)
)
_outcomes = input_rows(id=Uuid, outcome=Text)
_CLOSE_CALLS = _CLOSE.where(calls.c.id == _outcomes.c.id).values(outcome=_outcomes.c.outcome)


async def close_calls(tx: Transaction, outcomes: Mapping[UUID, str]) -> dict[UUID, float]:
    """Returns the fraction of each call's weeks that were saved. It skips a closed call."""
    closed = await tx.execute(_CLOSE_CALLS, bind_rows(_outcomes, list(outcomes.items())))
    return {call.id: call.kept for call in closed}


async def close_lost_calls(tx: Transaction, block_id: BlockId) -> dict[UUID, float]:
    """Closes the open calls of a worker that is gone, and returns them as `close_calls` does."""
    closed = await tx.execute(_CLOSE.filter_by(**block_id._asdict()).values(outcome=LOST))
    return {call.id: call.kept for call in closed}


_written = input_rows(
    generation_id=Uuid, number=Integer, draft=Text, model=Text, premium_of=Uuid, call_id=Uuid
)
_INSERT_WEEKS = (
    insert(weeks)
    .from_select(
        _written.c.keys(),
        select(
            _written.c.generation_id,
            _written.c.number,
            cast(_written.c.draft, JSON),
            _written.c.model,
            _written.c.premium_of,
            _written.c.call_id,
        )
        .join_from(_written, generations, generations.c.id == _written.c.generation_id)
        .with_for_update(of=generations, read=True, key_share=True),
    )
    .on_conflict_do_nothing()
)


async def insert_weeks(tx: Transaction, written: Sequence[WrittenWeek]) -> None:
    """The first week saved wins, and the weeks of an erased generation are dropped.

    It needs no claim: even a worker that has lost its block has paid for these weeks.
    """
    if written:
        await tx.execute(_INSERT_WEEKS, bind_rows(_written, written))
