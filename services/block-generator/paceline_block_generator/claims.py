"""Holding a block: taking it, keeping it and giving it up, each fenced by the claim number."""

from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from sqlalchemy import Interval, bindparam, exists, func, select, update

from paceline_block_generator.calls import close_lost_calls
from paceline_block_generator.ladder import MAX_TAKEOVERS, Position
from paceline_block_generator.metrics import TAKEOVERS
from paceline_block_generator.setbacks import KEEPS_CRASHING
from paceline_contracts import nudges
from paceline_contracts.events import BlockFailed, BlockFinished, BlockRequested
from paceline_contracts.quota import Admission
from paceline_runtime.broker import NotYet
from paceline_runtime.logs import log
from paceline_store.columns import NOW, seconds_from_now
from paceline_store.database import Database, Transaction
from paceline_store.statements import Record
from paceline_store.tables import BlockState, GenerationState, blocks, generations, weeks
from paceline_training.goal import Goal
from paceline_training.skeleton import Skeleton


@dataclass(frozen=True)
class Claim:
    generation_id: UUID
    block: int
    number: int
    user_hash: str
    job_id: UUID | None
    trace_id: UUID
    goal: Goal
    skeleton: Skeleton


@dataclass(frozen=True)
class Standing:
    """What a holder reads afresh before each step: a revival resets the ladder under it."""

    missing_weeks: list[int]
    weeks_saved: int
    position: Position
    rejection: str | None
    admission: Admission


async def claim_block(
    db: Database, request: BlockRequested, lease_seconds: float, *, held_here: bool
) -> Claim | None:
    """None if the block needs no generator. Raises NotYet if it may still have one."""
    asked = {
        "this_generation": request.generation_id,
        "this_block": request.block,
        "lease": timedelta(seconds=lease_seconds),
    }
    if block := (await db.execute(_CLAIM_RELEASED, asked)).one_or_none():
        return _claim_on(block)
    # Its lease may have run out while this very process stood still, and is about to be renewed.
    if held_here:
        raise NotYet(lease_seconds)
    # A first look takes no lock, so that a flood of replayed messages holds up no holder.
    if not _can_be_taken(db, (await db.execute(_LOOK, asked)).one_or_none(), lease_seconds):
        return None
    async with db.begin() as tx:
        found = await tx.execute(_LOOK.with_for_update(of=blocks, key_share=True), asked)
        if not (seen := found.one_or_none()) or not _can_be_taken(db, seen, lease_seconds):
            return None
        takeover = seen.state == BlockState.CLAIMED
        change = {"takeovers": seen.takeovers + takeover, **({} if seen.wanted else _SET_BACK)}
        claim = _claim_on((await tx.execute(_CLAIM.values(change), asked)).one())
        if takeover:
            ids = {"job_id": claim.job_id, "trace_id": claim.trace_id}
            log.warning("block taken over", takeovers=seen.takeovers + 1, **ids)
            tx.afterwards(TAKEOVERS.inc)
            await close_lost_calls(tx, claim.generation_id, claim.block)
        if seen.wanted and takeover and seen.takeovers >= MAX_TAKEOVERS:
            await fail_block(tx, claim, KEEPS_CRASHING)
            return None
    return claim if seen.wanted else None


def _can_be_taken(db: Database, block: Record | None, lease_seconds: float) -> bool:
    if block and block.state == BlockState.CLAIMED:
        # A failover or a long recovery ends well after the server's start. Only a client sees that.
        held_for = max(block.held_for.total_seconds(), lease_seconds - db.pool.seconds_since_outage)
        if held_for > 0:
            raise NotYet(held_for)
    return block is not None and block.state in (BlockState.RELEASED, BlockState.CLAIMED)


async def renew_lease(db: Database, claim: Claim, lease_seconds: float) -> bool:
    """It waits for a takeover that is under way, and so gives a sure answer."""
    renew = _CHANGE.values(lease_expires_at=seconds_from_now(lease_seconds))
    renewed = await db.execute(renew, _held(claim))
    return renewed.rowcount == 1


async def read_standing(tx: Transaction, claim: Claim) -> Standing | None:
    """None if the block was taken over, cancelled or erased. Else it is locked until the commit."""
    block = (await tx.execute(_STANDING, _held(claim))).one_or_none()
    if block is None:
        return None
    wait = max(0, block.wait.total_seconds()) if block.wait else 0
    missing = [number for number in block.week_numbers if number not in (block.saved or ())]
    return Standing(
        missing_weeks=missing,
        weeks_saved=len(block.week_numbers) - len(missing),
        position=Position(block.rung, wait, block.pass_seconds),
        rejection=block.rejection,
        admission=Admission.model_validate(block.admission),
    )


async def move_to(tx: Transaction, claim: Claim, to: Position, rejection: str | None) -> None:
    await _change(
        tx,
        claim,
        rung=to.rung,
        pass_seconds=to.pass_seconds,
        not_before=seconds_from_now(to.wait_seconds),
        rejection=rejection,
    )


async def finish_block(tx: Transaction, claim: Claim) -> None:
    await tx.execute(_FINISH, _held(claim))
    tx.announce(BlockFinished(generation_id=claim.generation_id, block=claim.block))
    tx.nudge(nudges.progressed(claim.user_hash))


async def fail_block(tx: Transaction, claim: Claim, message: str) -> None:
    await _change(
        tx,
        claim,
        state=BlockState.FAILED,
        failure=message,
        lease_expires_at=None,
        unnoticed_since=NOW,
    )
    tx.announce(BlockFailed(generation_id=claim.generation_id, block=claim.block))


async def hand_back(tx: Transaction, claim: Claim) -> None:
    """Leave the rest of the ladder to another replica. That is no crash, so no takeover."""
    await _change(tx, claim, state=BlockState.RELEASED, lease_expires_at=None, announced_at=NOW)
    tx.announce(BlockRequested(generation_id=claim.generation_id, block=claim.block))


async def _change(tx: Transaction, claim: Claim, **values: object) -> None:
    await tx.execute(_CHANGE.values(**values), _held(claim))


def _held(claim: Claim) -> dict[str, object]:
    return {
        "this_generation": claim.generation_id,
        "this_block": claim.block,
        "this_claim": claim.number,
    }


def _claim_on(block: Record) -> Claim:
    return Claim(
        generation_id=block.generation_id,
        block=block.number,
        number=block.claim,
        user_hash=block.user_hash,
        job_id=block.job_id,
        trace_id=Admission.model_validate(block.admission).trace_id,
        goal=Goal.model_validate(block.goal),
        skeleton=Skeleton.model_validate(block.skeleton),
    )


_LEASE = bindparam("lease", type_=Interval)
_ITS_ROW = (blocks.c.generation_id == bindparam("this_generation")) & (
    blocks.c.number == bindparam("this_block")
)
_THIS_BLOCK = _ITS_ROW & (generations.c.id == blocks.c.generation_id)
# A stalled holder can wake after its block went to another. The claim number stops it.
_HELD = (
    _ITS_ROW & (blocks.c.claim == bindparam("this_claim")) & (blocks.c.state == BlockState.CLAIMED)
)
_CHANGE = update(blocks).where(_HELD)
_FINISH = _CHANGE.values(state=BlockState.FINISHED, lease_expires_at=None, unnoticed_since=NOW)
_siblings = blocks.alias()
# A failed block stops its siblings at once, before the planner has heard of it.
_WANTED = (generations.c.state == GenerationState.RUNNING) & ~exists().where(
    _siblings.c.generation_id == blocks.c.generation_id, _siblings.c.state == BlockState.FAILED
)
# No holder could renew while Postgres was down, so each gets a whole lease after its return.
_HELD_UNTIL = func.greatest(blocks.c.lease_expires_at, func.pg_postmaster_start_time() + _LEASE)
_LOOK = select(
    blocks.c.state,
    blocks.c.takeovers,
    _WANTED.label("wanted"),
    (_HELD_UNTIL - NOW).label("held_for"),
).where(_THIS_BLOCK)
_CLAIM = (
    update(blocks)
    .where(_THIS_BLOCK)
    .values(
        state=BlockState.CLAIMED,
        claim=blocks.c.claim + 1,
        lease_expires_at=NOW + _LEASE,
        unnoticed_since=None,
    )
    .returning(
        blocks.c.generation_id,
        blocks.c.number,
        blocks.c.user_hash,
        blocks.c.claim,
        generations.c.job_id,
        generations.c.admission,
        generations.c.goal,
        generations.c.skeleton,
    )
)
_CLAIM_RELEASED = _CLAIM.where(blocks.c.state == BlockState.RELEASED, _WANTED)
# A block that goes back to waiting leaves room that the planner must hear of.
_SET_BACK = {"state": BlockState.WAITING, "lease_expires_at": None, "unnoticed_since": NOW}

_STANDING = (
    select(
        blocks.c.week_numbers,
        blocks.c.rung,
        blocks.c.pass_seconds,
        blocks.c.rejection,
        (blocks.c.not_before - NOW).label("wait"),
        generations.c.admission,
        select(func.array_agg(weeks.c.number))
        .where(weeks.c.generation_id == blocks.c.generation_id)
        .scalar_subquery()
        .label("saved"),
    )
    .join_from(blocks, generations)
    .where(_HELD)
    .with_for_update(of=blocks, key_share=True)
)
