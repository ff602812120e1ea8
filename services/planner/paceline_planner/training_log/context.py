"""What every use case of the training log needs: the database, the clock and a runner's lock."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID

from paceline_contracts.errors import api_error
from paceline_contracts.quota import Caller
from paceline_planner.settings import PlannerSettings
from paceline_planner.training_log import loading, queries
from paceline_planner.training_log.views import LoadedPlan
from paceline_store.database import Database, Transaction

NO_ACTIVE_PLAN = "No plan is active. Ask for one with save: true, or import one."


def _now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class TrainingLog:
    settings: PlannerSettings
    db: Database
    # It decides a runner's today. Times that replicas compare are read from the database's clock.
    clock: Callable[[], datetime] = _now

    @asynccontextmanager
    async def begin_change(self, caller: Caller) -> AsyncIterator[Transaction]:
        """Begins a runner's own change. Their lock makes the changes of two devices take turns."""
        async with self.db.begin_for_user(caller.user_hash) as tx:
            await queries.save_runner(tx, caller.user_hash, caller)
            yield tx
            # The delay starts again at each change, so that a review sees all of an app's sync.
            delay = self.settings.review_delay_seconds
            await queries.schedule_review(tx, caller.user_hash, in_seconds=delay)

    async def load(
        self,
        reader: queries.Reader,
        caller: Caller,
        plan_id: UUID | None = None,
        revision: int | None = None,
    ) -> LoadedPlan:
        """Loads a plan, by default the active one at its latest revision. Raises a 404."""
        loaded = await loading.load_plan(reader, caller.user_hash, self.clock(), plan_id, revision)
        if loaded is None:
            named = "There is no such plan" + (" or revision." if revision else ".")
            raise api_error(404, named if plan_id or revision else NO_ACTIVE_PLAN)
        return loaded
