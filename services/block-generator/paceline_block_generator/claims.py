"""Claims blocks, and ends each claim by finishing, failing or requeueing its block."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import NamedTuple
from uuid import UUID
from weakref import WeakValueDictionary

from paceline_block_generator import queries
from paceline_block_generator.leases import Leases
from paceline_block_generator.metrics import TAKEOVERS
from paceline_block_generator.queries import BlockId, ClaimId
from paceline_block_generator.retry_policy import KEEPS_CRASHING, MAX_TAKEOVERS
from paceline_contracts.coaching import Coaching
from paceline_contracts.messages import signals
from paceline_contracts.messages.events import BlockFailed, BlockFinished, BlockRequested
from paceline_contracts.quota import Admission
from paceline_metering.recorder import report_lost_call
from paceline_runtime.logs import log
from paceline_store.database import AnyRow, Database, Transaction
from paceline_store.tables.plans import BlockState
from paceline_training.goal import Goal
from paceline_training.skeleton import Skeleton

# Parsing a skeleton is slow and it never changes, so the claims on one generation share a copy.
_SKELETONS: WeakValueDictionary[UUID, Skeleton] = WeakValueDictionary()


@dataclass(frozen=True)
class Claim:
    """A worker's right to write one block, and what it needs to do so."""

    id: ClaimId
    user_hash: str
    job_id: UUID | None
    trace_id: UUID
    goal: Goal
    skeleton: Skeleton
    coaching: Coaching
    traceparent: str | None
    is_takeover: bool


class StillLeased(NamedTuple):
    """Another worker may have the block. Ask again after `seconds`."""

    seconds: float


async def claim_blocks(
    tx: Transaction, events: list[BlockRequested], *, db: Database, leases: Leases
) -> list[Claim | StillLeased | None]:
    """Claims each block that is released, or takes it over if its lease has run out.

    Returns None for a block that needs no worker.
    """
    lease = timedelta(seconds=leases.seconds)
    block_ids = [BlockId(event.generation_id, event.block) for event in events]
    # A lease that ran out during an outage of Postgres, or while this very process stood still,
    # is about to be renewed.
    outage_grace_seconds = leases.seconds - db.seconds_since_outage
    seconds_until_takeover = {
        block: leases.seconds if leases.holds(block) else outage_grace_seconds
        for block in block_ids
    }
    may_take_over = {block: seconds <= 0 for block, seconds in seconds_until_takeover.items()}
    rows = await queries.lock_claimable_blocks(tx, may_take_over, lease)

    claims = [_claim_of(row) for row in rows]
    await queries.mark_claimed(tx, [claim.id for claim in claims], lease)
    claimed = {}
    for claim, row in zip(claims, rows, strict=True):
        if await _keep_or_give_up(tx, claim, row):
            claimed[BlockId(row.generation_id, row.number)] = claim

    # Of two messages for one block, only the first gets the claim.
    results = [claimed.pop(block, None) for block in block_ids]
    unclaimed = [block for block, claim in zip(block_ids, results, strict=True) if claim is None]
    still_leased = {
        block: StillLeased(max(0, seconds_left, seconds_until_takeover[block]))
        for block, seconds_left in (await queries.read_lease_left(tx, unclaimed, lease)).items()
    }
    return [
        claim or still_leased.get(block) for block, claim in zip(block_ids, results, strict=True)
    ]


def _claim_of(row: AnyRow) -> Claim:
    skeleton = _SKELETONS.get(row.generation_id)
    if skeleton is None:
        skeleton = _SKELETONS[row.generation_id] = Skeleton.model_validate_json(row.skeleton_json)
    return Claim(
        id=ClaimId(row.generation_id, row.number, row.claim + 1),
        user_hash=row.user_hash,
        job_id=row.job_id,
        trace_id=Admission.model_validate(row.admission).trace_id,
        goal=Goal.model_validate_json(row.goal_json),
        skeleton=skeleton,
        coaching=Coaching.model_validate(row.coaching or {}),
        traceparent=row.traceparent,
        is_takeover=row.is_takeover,
    )


async def _keep_or_give_up(tx: Transaction, claim: Claim, row: AnyRow) -> bool:
    """Cleans up after a takeover, and returns whether the block is worth writing."""
    block = BlockId(row.generation_id, row.number)
    if row.is_takeover:
        ids = {"job_id": claim.job_id, "trace_id": claim.trace_id, **block._asdict()}
        tx.on_commit(partial(log.warning, "block taken over", takeovers=row.takeovers + 1, **ids))
        tx.on_commit(TAKEOVERS.inc)
        for call_id, kept in (await queries.close_lost_calls(tx, block)).items():
            await report_lost_call(tx, call_id, kept=kept)
    if not row.is_wanted:
        await queries.end_claims(tx, [claim.id], BlockState.WAITING)
        return False
    if row.is_takeover and row.takeovers >= MAX_TAKEOVERS:
        await fail_block(tx, claim, KEEPS_CRASHING)
        return False
    return True


async def finish_blocks(tx: Transaction, claims: Sequence[Claim]) -> None:
    await queries.end_claims(tx, [claim.id for claim in claims], BlockState.FINISHED)
    for claim in claims:
        tx.add_to_outbox(BlockFinished(generation_id=claim.id.generation_id, block=claim.id.block))
        tx.signal_on_commit(signals.progressed(claim.user_hash))


async def fail_block(tx: Transaction, claim: Claim, message: str) -> None:
    await queries.end_claims(tx, [claim.id], BlockState.FAILED, message)
    tx.add_to_outbox(BlockFailed(generation_id=claim.id.generation_id, block=claim.id.block))


async def requeue_block(tx: Transaction, claim: Claim) -> None:
    """Leaves the remaining attempts to another replica. That does not count as a takeover."""
    await queries.mark_released(tx, claim.id)
    tx.add_to_outbox(BlockRequested(generation_id=claim.id.generation_id, block=claim.id.block))
