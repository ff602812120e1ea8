"""Accepting and polling a job when many are stored, against when few are.

Making 100,000 plans would take an hour, so one real plan's rows are copied for other users.
"""

import asyncio
import time
from random import Random
from statistics import median

import asyncpg

from bench.lab import Lab, open_lab
from bench.load import Effort, Figures, client, medians, timed
from bench.plans import JOBS, PlanClient, PlanJob, Sample, samples
from bench.resources import until_quiet
from bench.results import Outcome, Row, Target, require
from paceline_contracts.identity import hash_of_user

_FEW = 1_000
# The shortest plan. A longer one adds rows to the same indexes, and minutes to the copying.
_WEEKS = 4
_TURNS, _JOBS_PER_TURN = 3, 20
_PAUSE_SECONDS = 0.02
# All that a job leaves behind, in the order of the foreign keys, and which rows are its user's.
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
_NAMES_THE_USER = ("user_hash", "hash", "spender")
_ACCEPTING, _POLLING = "Accepting a job", "Polling a job"


async def measure(effort: Effort) -> Outcome:
    many, sample = effort.pick(100_000, quick=10_000), samples(_WEEKS)[0]
    rounds: dict[int, list[Figures]] = {_FEW: [], many: []}
    async with open_lab() as lab, lab.database() as db:
        async with client() as http:
            await PlanClient(lab, only=sample).get_plan(http)
        await _keep_originals(db)
        # Few both before and after, as filling is too slow for the sizes to take many turns.
        for stored in (_FEW, many, _FEW):
            await _store_copies(db, stored)
            await _turn(lab, db, sample, stored)
            rounds[stored] += [await _turn(lab, db, sample, stored) for _ in range(_TURNS)]
    ours, baseline, target = medians(rounds[many]), medians(rounds[_FEW]), Target("at most", 1.2)
    return Outcome(
        [
            Row(f"{name}, {many:,} stored", "ms", ours[name], few, f"{_FEW:,} stored", target)
            for name, few in baseline.items()
        ],
        raw={str(stored): figures for stored, figures in rounds.items()},
    )


async def _turn(
    lab: Lab, db: "asyncpg.Connection[asyncpg.Record]", sample: Sample, stored: int
) -> Figures:
    plans, accepting, polling = PlanClient(lab, only=sample), [], []
    old_jobs = []
    for user in map(_user, Random().sample(range(stored), _JOBS_PER_TURN)):
        key = await db.fetchval("SELECT id FROM jobs WHERE user_hash = $1", _hash(user))
        old_jobs.append(PlanJob(f"{lab.stack.url}{JOBS}/{key}", lab.headers(user), sample))
    await lab.begin()
    async with client() as http:
        for _ in range(_JOBS_PER_TURN):
            began = time.perf_counter()
            job = await plans.submit(http)
            accepting.append(time.perf_counter() - began)
            await plans.collect(http, job)
            await asyncio.sleep(_PAUSE_SECONDS)
        await until_quiet(lab.stack.processes())
        for job in old_jobs:
            polling.append(await timed(plans.collect(http, job)))
    await lab.billed(_JOBS_PER_TURN)
    return {_ACCEPTING: 1000 * median(accepting), _POLLING: 1000 * median(polling)}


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
            await db.execute(f"TRUNCATE {', '.join(_TABLES)}")
            break
        except asyncpg.DeadlockDetectedError:
            continue
    owners = [_hash(_user(number)) for number in range(count)]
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
    # As a database that grew over weeks would be, and so that neither runs during a turn.
    await db.execute("VACUUM ANALYZE")
    await db.execute("CHECKPOINT")
    require(await db.fetchval("SELECT count(*) FROM jobs") == count, "Jobs were not all copied.")


def _copy_of(column: str, kind: str) -> str:
    if column in _NAMES_THE_USER:
        return "owner"
    # Equal ids stay equal within one copy, so its rows still refer to each other.
    if kind == "uuid":
        return f'md5("{column}" || owner)::uuid'
    return f"md5({column} || owner)" if column == "key_hash" else f'"{column}"'


def _user(number: int) -> str:
    return f"stored-{number}"


def _hash(user: str) -> str:
    return hash_of_user(user.encode())
