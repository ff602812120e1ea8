"""An erasure finds all of one user's records, and reads and deletes nobody else's."""

import asyncio
import json
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from sqlalchemy import insert, select, text, update

from paceline_coach_stream.maintenance import erase_answers
from paceline_contracts.errors import Unavailable
from paceline_contracts.identity import NOBODY, hash_of_user
from paceline_contracts.messages.usage import CallMade
from paceline_planner.admin import erase_jobs
from paceline_planner.jobs import accept_jobs
from paceline_quota.admission.queries import forget_keys
from paceline_quota.policy.cache import PolicyCache
from paceline_quota.settings import QuotaSettings
from paceline_quota.usage import erasure, positions, queries
from paceline_runtime.messaging import replay
from paceline_runtime.messaging.bus import Bus, connect_once
from paceline_runtime.messaging.topology import declare_streams
from paceline_store.tables.columns import NOW
from paceline_store.tables.quota import changes, erasures, usage, usage_cursor, usage_positions
from tests.support.commands import accept_plan, new_hash
from tests.support.query_plans import read_in_full, recorded_statements
from tests.support.waiting import until

ERASED, OTHER = new_hash(), new_hash()


def new_call(user_hash, *, minutes_ago=1):
    return CallMade(
        **{name: uuid4() for name in ("id", "trace_id", "work_id", "admission_id")},
        at=datetime.now(UTC) - timedelta(minutes=minutes_ago),
        user_hash=user_hash,
        route="coach",
        request_type="SIMPLE",
        model="acme/coach",
        outcome="answered",
    )


class Quota:
    def __init__(self, db, bus, settings):
        self.db, self.bus, self.jetstream = db, bus, bus.client.jetstream()
        self.settings = QuotaSettings(**settings.model_dump())

    async def wipe_stream(self):
        await self.jetstream.delete_stream("USAGE")
        await declare_streams(self.jetstream, self.settings)

    async def publish(self, *users):
        for user_hash in users:
            await self.jetstream.publish("usage.call", new_call(user_hash).to_json())

    async def erase(self, user_hash=ERASED):
        policies = PolicyCache(self.db, self.bus)
        return await erasure.erase_usage(self.db, policies, self.settings, user_hash)

    async def sweep(self):
        await self.db.execute(update(erasures).values(due_at=NOW))
        await erasure.delete_erased_users_events(self.db, self.bus)

    async def users_in_stream(self):
        messages = replay.stored_messages(self.bus.client, "USAGE")
        return [json.loads(each.data).get("userHash") async for each in messages]

    async def users_with_positions(self):
        in_order = select(usage_positions.c.user_hash).order_by(usage_positions.c.sequence)
        return (await self.db.execute(in_order)).scalars().all()


@pytest.fixture
async def quota(db, settings):
    await db.execute(text("TRUNCATE erasures, changes"))
    async with connect_once(settings) as client:
        quota = Quota(db, Bus(client), settings)
        await quota.wipe_stream()
        yield quota


@pytest.mark.slow
async def test_doubled_late_and_reformatted_events_go_and_later_ones_stay(quota):
    call = new_call(ERASED)
    for data in (call.to_json(), call.to_json(), b"{}", new_call(OTHER).to_json()):
        await quota.jetstream.publish("usage.call", data)
    await quota.erase()
    await quota.sweep()
    assert await quota.users_in_stream() == [None, OTHER]

    await quota.jetstream.publish("usage.work", json.dumps(call.to_wire(), indent=2).encode())
    await quota.jetstream.publish("usage.call", new_call(ERASED, minutes_ago=0).to_json())
    await quota.sweep()

    assert await quota.users_in_stream() == [None, OTHER, ERASED]
    assert await quota.users_with_positions() == [OTHER, ERASED]


async def test_an_erasure_reads_no_event_of_another_user_again(quota):
    await quota.publish(*[OTHER] * 300, ERASED, OTHER)
    await quota.sweep()
    await quota.erase()
    received = quota.bus.client.stats["in_msgs"]

    await quota.sweep()

    assert quota.bus.client.stats["in_msgs"] - received < 10
    assert await quota.users_in_stream() == [OTHER] * 301


@pytest.mark.parametrize("keeps_its_creation_time", [False, True])
@pytest.mark.parametrize("others", [1, 4])
async def test_a_stream_that_uses_its_positions_again_is_read_again(
    quota, db, others, keeps_its_creation_time
):
    await quota.publish(ERASED, OTHER, ERASED)
    await quota.sweep()
    await quota.wipe_stream()
    await quota.publish(OTHER, ERASED, *[OTHER] * (others - 1))
    if keeps_its_creation_time:  # As when NATS has lost only the end of the stream.
        created = (await quota.jetstream.stream_info("USAGE")).created
        await db.execute(update(usage_cursor).values(stream_created_at=created))

    await quota.erase()
    await quota.sweep()

    assert await quota.users_in_stream() == await quota.users_with_positions() == [OTHER] * others


async def test_an_erasure_stays_due_until_the_stream_can_be_read(quota, db):
    await quota.erase()
    await quota.jetstream.delete_stream("USAGE")
    with pytest.raises(Unavailable):
        await erasure.delete_erased_users_events(db, quota.bus)
    await declare_streams(quota.jetstream, quota.settings)
    await quota.publish(ERASED, OTHER)

    await erasure.delete_erased_users_events(db, quota.bus)

    assert await quota.users_in_stream() == [OTHER]


async def test_an_outdated_position_never_deletes_another_users_event(quota, db):
    await quota.publish(ERASED)
    await quota.sweep()
    await quota.wipe_stream()
    await quota.publish(OTHER)

    await positions.delete_events(db, quota.bus, ERASED, until=datetime.now(UTC))

    assert await quota.users_in_stream() == [OTHER]


async def test_replicas_store_each_position_once_and_until_its_event_expires(quota, monkeypatch):
    monkeypatch.setattr(replay, "BATCH", 4)
    users = [new_hash() for _ in range(20)]
    await quota.publish(*users)

    await asyncio.gather(*(quota.sweep() for _ in range(3)))
    assert await quota.users_with_positions() == users

    await quota.jetstream.purge_stream("USAGE", keep=5)
    await quota.sweep()
    assert await quota.users_with_positions() == users[-5:]


async def test_a_call_that_is_being_stored_is_waited_for_and_holds_up_no_other(quota, db):
    async def is_on_record():
        return (await db.execute(select(erasures))).all()

    async with db.begin() as tx:
        await queries.insert_new_calls(tx, [new_call(ERASED)])
        erasing = asyncio.create_task(quota.erase())
        await until(is_on_record)
        async with db.begin() as other:
            stored = await queries.insert_new_calls(other, [new_call(OTHER), new_call(ERASED)])
            assert sorted(stored.values()) == [False, True]
        assert not erasing.done()
    await erasing

    assert set((await db.execute(select(usage.c.user_hash))).scalars()) == {NOBODY, OTHER}


async def test_an_erasure_does_not_wait_for_a_vacuum(quota, db):
    async with db.begin() as vacuum:
        await vacuum.execute(text("LOCK TABLE usage IN SHARE UPDATE EXCLUSIVE MODE"))

        assert (await quota.erase()).counts["calls"] == 0


async def test_the_first_releases_record_of_a_ban_is_erased(quota, db):
    settings = ["blocked user runner-1", "blocked user runner-2", "blocked user runner-3"]
    await db.execute(insert(changes).values([{"setting": each} for each in settings]))

    for name in (b"runner-1", b"runner-3"):
        await quota.erase(hash_of_user(name))

    left = await db.execute(select(changes.c.setting).order_by(changes.c.id))
    assert left.scalars().all() == ["blocked user runner-2", "erased a user", "erased a user"]


# These do not grow with the number of users. The first two are the policy, which is read again.
SMALL_TABLES = {"overrides", "bans", "pg_database", "pg_database_datname_index"}
UNINDEXED_FOREIGN_KEYS = """
    SELECT conname FROM pg_constraint WHERE contype = 'f' AND NOT EXISTS (
        SELECT FROM pg_index WHERE indrelid = conrelid AND indkey[0] = conkey[1] AND indpred IS NULL
    )
"""


async def test_every_statement_of_an_erasure_can_search_an_index(quota, db, settings):
    async with db.begin() as tx:
        await accept_jobs(tx, [accept_plan(ERASED)], max_backlog=10)

    with recorded_statements() as statements:
        await erase_jobs(db, ERASED)
        await erase_answers(db, quota.bus, ERASED)
        await forget_keys(db, ERASED)
        await quota.erase()
        await positions.delete_events(db, quota.bus, ERASED, until=datetime.now(UTC))

    assert len(statements) > 25
    # That index is empty after the first erasure.
    assert await read_in_full(settings, statements) - SMALL_TABLES == {"changes_lacking_user"}
    assert (await db.execute(text(UNINDEXED_FOREIGN_KEYS))).all() == []
