"""What no message will ever ask for: expiring, erasing, and catching up on lost events."""

from datetime import timedelta

from sqlalchemy import case, delete, select, tuple_, update

from paceline_planner import rules
from paceline_planner.generations import erase_if_unwanted
from paceline_planner.outcomes import advance
from paceline_planner.queue import release_blocks
from paceline_planner.users import changing_jobs_of
from paceline_store.columns import NOW
from paceline_store.database import Database
from paceline_store.tables import GenerationState, blocks, calls, generations, jobs

# Small enough that a pass holds its locks only briefly; the next pass takes the rest.
BATCH = 500


async def notice_ended_blocks(db: Database, *, grace: timedelta) -> None:
    unnoticed = await db.execute(
        select(blocks.c.generation_id, blocks.c.user_hash)
        .where(blocks.c.unnoticed_since < NOW - grace)
        .distinct()
        .limit(BATCH)
    )
    for generation_id, user_hash in unnoticed:
        await advance(db, generation_id, user_hash)


async def expire_jobs(db: Database) -> None:
    due = (
        select(jobs.c.user_hash, jobs.c.id)
        .where(jobs.c.expires_at <= NOW)
        .limit(BATCH)
        .with_for_update(skip_locked=True)
        .correlate(None)
    )
    expired = (
        delete(jobs)
        .where(tuple_(jobs.c.user_hash, jobs.c.id).in_(due))
        .returning(jobs.c.generation_id)
        .cte()
    )
    # A running generation goes on: its client may have dropped, and be about to ask again.
    await db.execute(
        update(generations)
        .where(
            generations.c.id.in_(select(expired.c.generation_id)),
            generations.c.state != GenerationState.RUNNING,
        )
        .values(review_at=NOW)
    )


async def erase_generations(db: Database) -> None:
    due = await db.execute(
        select(generations.c.id, generations.c.user_hash)
        .where(generations.c.review_at <= NOW)
        .limit(BATCH)
    )
    closes_at = generations.c.stopped_at + rules.OPEN_AFTER_STOPPING
    for generation_id, user_hash in due:
        async with changing_jobs_of(db, user_hash) as tx:
            await erase_if_unwanted(tx, generation_id)
            # Past its hour, only a job keeps it, and that job's leaving brings the next review.
            await tx.execute(
                update(generations)
                .filter_by(id=generation_id)
                .values(review_at=case((closes_at > NOW, closes_at)))
            )
            await release_blocks(tx, user_hash)


async def forget_old_calls(db: Database) -> None:
    old = select(calls.c.id).where(calls.c.started_at < NOW - rules.JOB_LIFETIME).limit(BATCH)
    await db.execute(delete(calls).where(calls.c.id.in_(old.correlate(None))))
