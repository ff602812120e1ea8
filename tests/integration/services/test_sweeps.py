"""The periodic tasks find old and due rows without reading the others."""

from paceline_coach_stream.maintenance import delete_old_answers
from paceline_planner.maintenance import delete_old_calls, erase_unused_generations, expire_jobs
from paceline_quota.maintenance import delete_old_rows
from paceline_quota.policy.cache import PolicyCache
from paceline_quota.settings import QuotaSettings
from paceline_runtime.messaging.bus import Bus, connect_once
from paceline_store.maintenance import claim_due_rows
from paceline_store.tables.training_log import runners
from tests.support.query_plans import read_in_full, recorded_statements


async def test_a_sweep_searches_the_index_on_its_time(db, settings):
    async with connect_once(settings) as client:
        policies = PolicyCache(db, Bus(client))
        await policies.refresh()
        with recorded_statements() as statements:
            await delete_old_rows(db, policies, QuotaSettings(**settings.model_dump()))
            await delete_old_answers(db)
            for sweep in (delete_old_calls, erase_unused_generations, expire_jobs):
                await sweep(db)
            await claim_due_rows(db, runners, limit=10, due_again_in=0)

    assert len(statements) > 12
    # These have no such index. They hold a few rows for each user at most.
    read = {name.removesuffix("_pkey") for name in await read_in_full(settings, statements)}
    assert read <= {"bans", "counters", "reservations", "spend"}
