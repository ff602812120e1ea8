"""Measures erasing a user when many other users are stored, against when few are.

Each user has a plan, a chat, a cached answer, and events that are spread over the USAGE stream.
The quota service deletes events on a timer. To leave that wait out, its task is run here at once.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from random import Random
from statistics import median
from uuid import uuid4

import aiohttp

from bench.load import RunSize, client, interleaved
from bench.measures.stored_jobs import Side, side_with_jobs, stored_user
from bench.results import Result, Row, Target, require
from paceline_contracts.identity import hash_of_user
from paceline_contracts.messages.usage import WorkEnded
from paceline_contracts.models import Route
from paceline_quota.usage.erasure import delete_erased_users_events
from paceline_quota.usage.positions import STREAM, record_positions
from paceline_runtime.messaging.bus import Bus, connect_once
from paceline_runtime.messaging.topology import WORK_ENDED_CONSUMER
from paceline_store.database import Database, StoreSettings

_EVENTS_PER_USER = 3
_ERASURES = 10
_PUBLISHED_AT_ONCE = 500
_STORE_ANSWERS = (
    "INSERT INTO chats SELECT hash, hash, hash FROM unnest($1::text[]) AS hash",
    "INSERT INTO cached_answers (request_hash, user_hash, body, writer, expires_at)"
    " SELECT hash, hash, '{}', hash::uuid, now() + '1 day' FROM unnest($1::text[]) AS hash",
)


@dataclass(frozen=True)
class _Users:
    side: Side
    db: Database
    bus: Bus
    next_to_erase: Iterator[int]

    async def erase_one(self, http: aiohttp.ClientSession) -> float:
        """Returns the milliseconds until the next user's rows and events are gone."""
        stack, user = self.side.testbed.stack, stored_user(next(self.next_to_erase))
        left, began = await self._count_events() - _EVENTS_PER_USER, time.perf_counter()
        url, key = f"{stack.url}/api/admin/users/{user}", {"X-Admin-Key": stack.admin_key}
        async with http.delete(url, headers=key, raise_for_status=True) as response:
            erased = (await response.json())["erased"]
        await delete_erased_users_events(self.db, self.bus)
        # The service's own timer may have come first.
        async with asyncio.timeout(30):
            while await self._count_events() != left:  # noqa: ASYNC110
                await asyncio.sleep(0.002)
        seconds = time.perf_counter() - began
        kinds = ("jobs", "plans", "chats", "cachedAnswers", "calls")
        require(all(erased[kind] == 1 for kind in kinds), f"An erasure reported {erased}.")
        return 1000 * seconds

    async def _count_events(self) -> int:
        return (await self.bus.client.jetstream().stream_info(STREAM)).state.messages


async def measure(size: RunSize) -> Result:
    few, many = size.pick(10_000, quick=500), size.pick(100_000, quick=5_000)
    async with _stored_users(few) as among_few, _stored_users(many) as among_many:
        sides = {"few": among_few, "many": among_many}
        await _round(sides)
        rounds = [await _round(sides) for _ in range(size.rounds(7))]
    medians = {name: [median(each[name]) for each in rounds] for name in sides}
    name, target = f"Erasing a user, {many:,} stored", Target("at most", 1.2)
    row = Row.of_rounds(name, "ms", medians["many"], medians["few"], f"{few:,} stored", target)
    return Result([row], raw=medians)


async def _round(sides: dict[str, _Users]) -> dict[str, list[float]]:
    for users in sides.values():
        await users.side.testbed.start_turn()
    async with client() as http:
        erasing = {name: partial(users.erase_one, http) for name, users in sides.items()}
        return await interleaved(erasing, _ERASURES)


@asynccontextmanager
async def _stored_users(count: int) -> AsyncIterator[_Users]:
    hashes = [hash_of_user(stored_user(number).encode()) for number in range(count)]
    async with side_with_jobs(count) as side:
        stack = side.testbed.stack
        settings = StoreSettings(database_url=stack.database_url, nats_url=stack.nats_url)
        for statement in _STORE_ANSWERS:
            await side.db.execute(statement, hashes)
        db = Database(settings)
        try:
            async with connect_once(settings) as nats:
                bus = Bus(nats)
                await _publish_events(bus, hashes * _EVENTS_PER_USER)
                await record_positions(db, bus)
                await side.db.execute("VACUUM ANALYZE")
                await side.db.execute("CHECKPOINT")
                yield _Users(side, db, bus, iter(Random(1).sample(range(count), count)))
        finally:
            await db.close()


async def _publish_events(bus: Bus, hashes: list[str]) -> None:
    """Returns when the quota service has handled them all."""
    jetstream = bus.client.jetstream()
    for start in range(0, len(hashes), _PUBLISHED_AT_ONCE):
        events = map(_new_event, hashes[start : start + _PUBLISHED_AT_ONCE])
        await asyncio.gather(*(jetstream.publish(each.subject, each.to_json()) for each in events))
    async with asyncio.timeout(600):
        while (await jetstream.consumer_info(STREAM, WORK_ENDED_CONSUMER.name)).num_pending:  # noqa: ASYNC110
            await asyncio.sleep(0.5)


def _new_event(user_hash: str) -> WorkEnded:
    work_id = uuid4()
    return WorkEnded(
        id=work_id,
        at=datetime.now(UTC),
        trace_id=work_id,
        user_hash=user_hash,
        route=Route.COACH,
        work_id=work_id,
        outcome="completed",
    )
