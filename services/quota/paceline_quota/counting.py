"""Counting a request that has no key and no premium use, and so leaves nothing else behind."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from asyncpg import LockNotAvailableError, UniqueViolationError
from sqlalchemy import text

from paceline_contracts.quota import Caller
from paceline_quota.counters import Reading, Windows, columns_of, count_requests
from paceline_quota.policies import Policies
from paceline_runtime.batching import MAX_BATCH, Batcher
from paceline_store.database import Database, Transaction
from paceline_store.together import IMPATIENTLY, Together

# One round trip where `count_requests` takes four. It counts all of the requests or none, and
# returns the windows as they were. It fails if another replica adds one of them meanwhile.
_COUNT_IF_ALL_FIT = text(f"""
    WITH seen AS MATERIALIZED (
        SELECT asked.*, used, opened_at, clock_timestamp() AS read_at
        FROM unnest(
            CAST(:scopes AS text[]), CAST(:hashes AS text[]), CAST(:requests AS integer[]),
            CAST(:limits AS bigint[]), CAST(:seconds AS integer[])
        ) AS asked (scope, hash, requests, most, seconds)
        LEFT JOIN LATERAL (
            SELECT used, opened_at FROM counters
            WHERE (scope, hash) = (asked.scope, asked.hash) FOR UPDATE
        ) AS held ON true
        WHERE {IMPATIENTLY}
    ), timed AS (
        SELECT *, used > 0 AND opened_at > now - seconds * interval '1 second' AS is_open
        FROM seen, (SELECT max(read_at) AS now FROM seen) AS clock
    ), counted AS MATERIALIZED (
        SELECT *, bool_and(used_after <= most) OVER () AS fits FROM timed, LATERAL (
            SELECT requests + CASE WHEN is_open THEN used ELSE 0 END AS used_after,
                CASE WHEN is_open THEN opened_at ELSE now END AS opened_after
        ) AS after
    ), changed AS (
        INSERT INTO counters (scope, hash, used, opened_at)
        SELECT scope, hash, used_after, opened_after FROM counted WHERE fits AND used IS NOT NULL
        ON CONFLICT (scope, hash) DO UPDATE SET used = excluded.used, opened_at = excluded.opened_at
    ), added AS (
        INSERT INTO counters (scope, hash, used, opened_at)
        SELECT scope, hash, used_after, opened_after FROM counted WHERE fits AND used IS NULL
    )
    SELECT scope, hash, coalesce(used, 0) AS used, opened_at, now, fits FROM counted
""")


class Tally:
    """Requests that come together share one commit, however many of them share an address."""

    def __init__(self, db: Database, policies: Policies) -> None:
        self._db = db
        self._policies = policies
        self._all_at_once = Batcher(self._count_if_all_fit)
        self._one_by_one = Together(db, self._count_those_that_fit, most=MAX_BATCH)

    async def count(self, caller: Caller) -> Reading:
        return await self._all_at_once.submit(caller) or await self._one_by_one.do(caller)

    async def _count_if_all_fit(self, callers: list[Caller]) -> Sequence[Reading | None]:
        policy = await self._policies.current()
        requests = Counter(key for caller in callers for key in caller.hashes.items())
        keys = sorted(requests)  # The order in which everyone locks.
        asked = {
            **columns_of(keys),
            "requests": [requests[key] for key in keys],
            "limits": [policy.limits[scope].requests for scope, _ in keys],
            "seconds": [policy.limits[scope].seconds for scope, _ in keys],
        }
        with suppress(LockNotAvailableError, UniqueViolationError):
            rows = await self._db.execute(_COUNT_IF_ALL_FIT, asked)
            if rows[0].fits:
                return list(map(Windows(rows, policy).count, callers))
        return [None] * len(callers)

    async def _count_those_that_fit(self, tx: Transaction, callers: list[Caller]) -> list[Reading]:
        return await count_requests(tx, await self._policies.current(), callers)
