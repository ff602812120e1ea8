"""Measures accepting and polling a job when many are stored, against when few are.

Making 100,000 plans would take an hour, so one real plan's rows are copied for other users.
Each size has a stack of its own, so that the two can take turns request by request.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from random import Random
from statistics import median

import aiohttp
import asyncpg

from bench.load import Figures, RunSize, client, column, interleaved, timed
from bench.plans import JOBS, PlanClient, PlanJob, Sample, samples
from bench.resources import until_quiet
from bench.results import Result, Row, Target, require
from bench.testbed import Testbed, open_testbed
from paceline_contracts.identity import hash_of_user

_FEW = 1_000
# The shortest plan. A longer one adds rows to the same indexes, and minutes to the copying.
_WEEKS = 4
_NEW_JOBS, _POLLS = 24, 60
_PAUSE_SECONDS = 0.02
# The tables that a job writes, in foreign key order, each with a filter for the user's rows.
_TABLES = {
    "generations": "true",
    "jobs": "true",
    "blocks": "true",
    "weeks": "true",
    "calls": "true",
    "admissions": "true",
    "usage": "true",
    "counters": "scope = 'user'",
    "spend": "spender <> 'service'",
}
_USER_COLUMNS = ("user_hash", "hash", "spender")
_ACCEPTING, _POLLING = "Accepting a job", "Polling a job"


@dataclass(frozen=True)
class Side:
    testbed: Testbed
    db: "asyncpg.Connection[asyncpg.Record]"
    sample: Sample
    stored: int

    async def accept(self, http: aiohttp.ClientSession) -> float:
        plans, began = PlanClient(self.testbed, plans=[self.sample]), time.perf_counter()
        job = await plans.submit(http)
        seconds = time.perf_counter() - began
        await plans.collect(http, job)
        await asyncio.sleep(_PAUSE_SECONDS)
        return seconds

    async def poll(self, http: aiohttp.ClientSession, jobs: list[PlanJob]) -> float:
        return await timed(PlanClient(self.testbed, plans=[self.sample]).collect(http, jobs.pop()))

    async def some_jobs(self) -> list[PlanJob]:
        jobs = []
        for user in map(stored_user, Random().sample(range(self.stored), _POLLS)):
            key = await self.db.fetchval("SELECT id FROM jobs WHERE user_hash = $1", _hash(user))
            url = f"{self.testbed.stack.url}{JOBS}/{key}"
            jobs.append(PlanJob(url, self.testbed.headers(user), self.sample))
        return jobs


async def measure(size: RunSize) -> Result:
    stored = size.pick(100_000, quick=10_000)
    async with side_with_jobs(_FEW) as few, side_with_jobs(stored) as many:
        sides = {"few": few, "many": many}
        await _round(sides)
        rounds = [await _round(sides) for _ in range(size.rounds(7))]
    figures = {side: [each[side] for each in rounds] for side in sides}
    return Result(
        [
            Row.of_rounds(
                f"{name}, {stored:,} stored",
                "ms",
                column(figures["many"], name),
                column(figures["few"], name),
                f"{_FEW:,} stored",
                Target("at most", 1.2),
            )
            for name in (_ACCEPTING, _POLLING)
        ],
        raw=dict(figures),
    )


@asynccontextmanager
async def side_with_jobs(count: int) -> AsyncIterator[Side]:
    sample = samples(_WEEKS)[0]
    async with open_testbed() as testbed, testbed.database() as db:
        async with client() as http:
            await PlanClient(testbed, plans=[sample]).get_plan(http)
        await _keep_originals(db)
        await _store_copies(db, count)
        yield Side(testbed, db, sample, count)


async def _round(sides: Mapping[str, Side]) -> dict[str, Figures]:
    old_jobs = {name: await side.some_jobs() for name, side in sides.items()}
    await asyncio.gather(*(side.testbed.start_turn() for side in sides.values()))
    async with client() as http:
        accepting = await interleaved(
            {name: partial(side.accept, http) for name, side in sides.items()}, _NEW_JOBS
        )
        await asyncio.gather(
            *(until_quiet(side.testbed.stack.processes()) for side in sides.values())
        )
        polling = await interleaved(
            {name: partial(side.poll, http, old_jobs[name]) for name, side in sides.items()}, _POLLS
        )
    for side in sides.values():
        await side.testbed.require_billed_calls(_NEW_JOBS)
    return {
        name: {_ACCEPTING: 1000 * median(accepting[name]), _POLLING: 1000 * median(polling[name])}
        for name in sides
    }


async def _keep_originals(db: "asyncpg.Connection[asyncpg.Record]") -> None:
    async with asyncio.timeout(30):
        while not await db.fetchval("SELECT EXISTS (SELECT FROM usage)"):  # noqa: ASYNC110
            await asyncio.sleep(0.1)
    for table, users_rows in _TABLES.items():
        kept = await db.execute(
            f"CREATE TEMP TABLE original_{table} AS SELECT * FROM {table} WHERE {users_rows}"
        )
        require(kept != "SELECT 0", f"A plan left no row in {table}.")


async def _store_copies(db: "asyncpg.Connection[asyncpg.Record]", count: int) -> None:
    # A service's sweep may hold one of these tables while it waits for another.
    while True:
        try:
            await db.execute(f"TRUNCATE {', '.join(_TABLES)} CASCADE")
            break
        except asyncpg.DeadlockDetectedError:
            continue
    owners = [_hash(stored_user(number)) for number in range(count)]
    async with db.transaction():
        # The copies agree with each other as the originals did. Checking that doubles the time.
        await db.execute("SET LOCAL session_replication_role = replica")
        for table in _TABLES:
            columns = (await db.prepare(f"SELECT * FROM original_{table}")).get_attributes()
            values = ", ".join(_copy_of(column.name, column.type.name) for column in columns)
            await db.execute(
                f"INSERT INTO {table} SELECT {values} "
                f"FROM unnest($1::text[]) AS owners (owner), original_{table}",
                owners,
            )
    # A database that grew over weeks would have had both, and neither may run during a turn.
    await db.execute("VACUUM ANALYZE")
    await db.execute("CHECKPOINT")
    require(await db.fetchval("SELECT count(*) FROM jobs") == count, "Jobs were not all copied.")


def _copy_of(column: str, kind: str) -> str:
    if column in _USER_COLUMNS:
        return "owner"
    # Equal ids stay equal within one copy, so its rows still refer to each other.
    if kind == "uuid":
        return f'md5("{column}" || owner)::uuid'
    return f"md5({column} || owner)" if column == "key_hash" else f'"{column}"'


def stored_user(number: int) -> str:
    return f"stored-{number}"


def _hash(user: str) -> str:
    return hash_of_user(user.encode())
