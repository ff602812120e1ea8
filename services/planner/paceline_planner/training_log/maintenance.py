"""The training log's periodic tasks: the reviews that are due, and the expiry of unused data."""

import asyncio
import random
from contextlib import AbstractAsyncContextManager
from datetime import datetime, timedelta
from functools import partial
from uuid import uuid4
from zoneinfo import ZoneInfo

from sqlalchemy import delete, select

from paceline_contracts.errors import ApiError
from paceline_contracts.saved_plans import ReviewOutcome
from paceline_planner.metrics import REVIEWS
from paceline_planner.queries import count_queued_blocks
from paceline_planner.training_log import loading, queries, review_rules
from paceline_planner.training_log.activity_queries import delete_old_imports
from paceline_planner.training_log.adaptations import Adapter, review_of
from paceline_planner.training_log.context import TrainingLog
from paceline_planner.training_log.pairings import delete_expired_pairings
from paceline_planner.training_log.views import LoadedPlan
from paceline_runtime.logs import log as logger
from paceline_runtime.logs import log_failure
from paceline_runtime.tasks import run_periodically
from paceline_runtime.tracing import spans
from paceline_store.maintenance import claim_due_rows
from paceline_store.tables.columns import STATEMENT_START
from paceline_store.tables.training_log import runners

# Loading a batch keeps the event loop from requests, so it is small.
REVIEWS_AT_ONCE = 10
# If the replica dies, another takes its reviews after this long.
CLAIM_SECONDS = 60
# An automatic adaptation starts only while fewer blocks are queued, so it delays nobody's plan.
MAX_QUEUED_BLOCKS = 8
RETRY_SECONDS = 30
_EXPIRED_AT_ONCE = 100


def run_training_log_tasks(log: TrainingLog, adapter: Adapter) -> AbstractAsyncContextManager[None]:
    return run_periodically(
        partial(review_due_runners, log, adapter),
        partial(erase_unused_logs, log),
        partial(delete_old_imports, log.db),
        partial(delete_expired_pairings, log.db),
        every=log.settings.lease_seconds / 3,
    )


async def review_due_runners(log: TrainingLog, adapter: Adapter) -> None:
    """Reviews the plans whose time has come, until none is left. Replicas share them."""
    claim = partial(claim_due_rows, limit=REVIEWS_AT_ONCE, due_again_in=CLAIM_SECONDS)
    while claimed := await claim(log.db, runners):
        users = [row.user_hash for row in claimed if row.auto_adapt]
        next_reviews = {}
        for loaded in await loading.load_active_plans(log.db, users, log.clock()):
            next_reviews[loaded.user_hash] = await _review(log, adapter, loaded)
            await asyncio.sleep(0)
        await queries.end_reviews(log.db, [(r, next_reviews.get(r.user_hash)) for r in claimed])


async def _review(log: TrainingLog, adapter: Adapter, loaded: LoadedPlan) -> datetime | None:
    """Reviews one plan, and returns when it is due again."""
    now, zone = log.clock(), ZoneInfo(loaded.profile.time_zone)
    tomorrow = review_rules.next_daily_review(loaded.user_hash, zone, now)
    soon = now + timedelta(seconds=RETRY_SECONDS * random.uniform(0.5, 1.5))
    try:
        finding = review_of(loaded, now)
        if finding.outcome is ReviewOutcome.SUGGESTED and loaded.caller:
            if await count_queued_blocks(log.db) >= MAX_QUEUED_BLOCKS:
                REVIEWS.labels("postponed").inc()
                return soon
            with spans.new_trace("automatic adaptation"):
                trace_id = spans.current_trace_id() or uuid4()
                finding, _ = await adapter.act(loaded, finding, loaded.caller, trace_id)
    except ApiError as error:
        # A ban, a quota or a budget is unlikely to pass within minutes, but an outage is.
        REVIEWS.labels("refused").inc()
        logger.info("an automatic adaptation was refused", status=error.response.status)
        return soon if error.response.status >= 500 else tomorrow
    except Exception as error:
        # One runner's plan must not stop the reviews of the others.
        REVIEWS.labels("failed").inc()
        log_failure("review", error)
        return tomorrow
    REVIEWS.labels(finding.outcome).inc()
    if finding.outcome is ReviewOutcome.TOO_LATE:
        return None
    is_unfinished = loaded.is_importing or finding.outcome is ReviewOutcome.SUGGESTED
    return soon if is_unfinished and loaded.caller else tomorrow


async def erase_unused_logs(log: TrainingLog) -> None:
    unused = runners.c.used_at < STATEMENT_START - timedelta(days=log.settings.training_log_days)
    found = await log.db.execute(select(runners.c.user_hash).where(unused).limit(_EXPIRED_AT_ONCE))
    for user_hash in found.scalars():
        async with log.db.begin_for_user(user_hash) as tx:
            await tx.execute(delete(runners).filter_by(user_hash=user_hash).where(unused))
