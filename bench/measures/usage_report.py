"""Measures the usage report with ten million calls stored, and compares it with the exact one.

The calls are loaded as an earlier version would have left them, with no totals. The quota service
then adds them up, as it does after an upgrade. New calls keep arriving while reports are timed.
"""

import asyncio
import math
import time
from datetime import UTC, datetime, timedelta
from statistics import median
from typing import Any

import aiohttp
import asyncpg

from bench.load import RunSize, client
from bench.results import Result, Row, Target, require
from bench.testbed import Testbed, open_testbed

_DAYS = 30
_CALLS_PER_USER = 100
_TARGET_MS, _TARGET_PERCENT = 1_000, 5
# Stored before each round, so that a report also has changes that the totals lack.
_NEW_CALLS = 500
_FROM_TOTALS = ("day", "route", "model_id", "provider", "tier", "app_key", "day,route,model")
_FROM_CALLS = ("user", "day,user")

# Ten routes, the first of them the busiest and the last two the plans'. Each has four models, the
# first of which answers most calls. Latencies are log-normal, and a few users make many calls.
_INSERT_CALLS = """
INSERT INTO usage (
    id, at, trace_id, user_hash, route, work_id, admission_id, request_type, model, answered_by,
    billed_model, fallback, premium, outcome, kept, prompt_tokens, completion_tokens, cost_usd,
    cost_estimated, seconds, provider_call_id, provider, tier, app_key_label
)
SELECT id, at, id, md5(runner::text), ($5::text[])[route + 1], id, id, 'COMPLEX', name,
    CASE WHEN NOT failed THEN name || '-2027' END, name, model > 0, false,
    CASE WHEN failed THEN 'unavailable' ELSE 'answered' END, (NOT failed)::int,
    600 + 2 * tokens, tokens, CASE WHEN NOT failed THEN (600 + 7 * tokens) * (1 + model) / 2e6 END,
    model = 3 AND NOT failed,
    (1 + route) * exp(0.5 * normal) * CASE WHEN failed THEN 0.1 ELSE 1 END,
    'gen-' || id, CASE WHEN model = 3 THEN 'second' ELSE 'default' END,
    CASE runner % 10 WHEN 0 THEN 'pro' WHEN 1 THEN 'team' END,
    CASE WHEN runner % 3 = 0 THEN 'android' ELSE 'ios' END
FROM (
    SELECT gen_random_uuid() AS id, $2::timestamptz + ($3::timestamptz - $2) * n / $1::int AS at,
        floor($4::int * random() ^ 2)::int AS runner, floor(10 * random() ^ 2)::int AS route,
        floor(4 * random() ^ 6)::int AS model, random() < 0.03 AS failed,
        (100 + 900 * random())::int AS tokens,
        sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random()) AS normal
    FROM generate_series(1, $1) AS n
) AS drawn, concat('acme/model-', (route + model) % 6) AS name
"""
_ROUTES = (
    *("coach", "readiness", "suggestion", "workout", "chat", "chat-v2", "history-batch"),
    *("history-consolidate", "plan", "adaptation"),
)
_INSERT_QUALITY = """
INSERT INTO draft_quality
SELECT id, at, 16, 16 - completion_tokens % 4, jsonb_build_object('distance', completion_tokens % 4)
FROM usage WHERE route IN ('plan', 'adaptation') AND outcome = 'answered'
"""
_EXACT_BY_ROUTE = """
SELECT route, count(*) AS "calls", count(*) FILTER (WHERE outcome <> 'answered') AS "failedCalls",
    sum(prompt_tokens) AS "promptTokens", sum(completion_tokens) AS "completionTokens",
    sum(cost_usd) AS "costUsd", coalesce(sum(draft_quality.as_written), 0) AS as_written,
    percentile_cont(ARRAY[0.5, 0.95]) WITHIN GROUP (ORDER BY seconds) AS seconds
FROM usage LEFT JOIN draft_quality ON call_id = id GROUP BY route
"""
_SUMS = ("calls", "failedCalls", "promptTokens", "completionTokens", "costUsd")


async def measure(size: RunSize) -> Result:
    count = size.pick(10_000_000, quick=100_000)
    users = count // _CALLS_PER_USER
    async with open_testbed() as testbed, testbed.database() as db, client() as http:
        await _load(db, count, users)
        catching_up = await _rebuild_totals(db)
        busiest = await db.fetchval("SELECT 'hash:' || md5('0')")
        queries = {by: {"by": by} for by in (*_FROM_TOTALS, *_FROM_CALLS)}
        queries["one user"] = {"user": busiest}
        times: dict[str, list[float]] = {name: [] for name in queries}
        for _ in range(size.rounds(5)):
            for name, query in queries.items():
                now = datetime.now(UTC)
                await db.execute(_INSERT_CALLS, _NEW_CALLS, now, now, users, _ROUTES)
                began = time.perf_counter()
                await _report(testbed, http, query)
                times[name].append(1000 * (time.perf_counter() - began))
        began = time.perf_counter()
        exact = await db.fetch(_EXACT_BY_ROUTE)
        exact_seconds = time.perf_counter() - began
        error = _percentile_error(await _report(testbed, http, {"by": "route"}), exact)
    ms = {name: median(each) for name, each in times.items()}
    slowest, at_most = max(_FROM_TOTALS, key=ms.__getitem__), Target("at most", 1)
    return Result(
        [
            Row(
                f"A {_DAYS}-day usage report, {count:,} calls stored",
                "ms",
                ms[slowest],
                _TARGET_MS,
                "the limit",
                at_most,
            ),
            Row("Its worst percentile's error", "%", error, _TARGET_PERCENT, "the limit", at_most),
        ],
        [
            f"The usage report's row is that of the slowest grouping without users, `{slowest}`. "
            f"By day it takes {ms['day']:.0f} ms, and for one busy user {ms['one user']:.0f} ms. "
            f"By user, of {users:,}, it takes {ms['user'] / 1000:.1f} s, and by day and user "
            f"{ms['day,user'] / 1000:.1f} s. Exact figures by route take {exact_seconds:.0f} s, "
            f"and adding up all calls after an upgrade {catching_up:.0f} s."
        ],
        dict(times),
    )


async def _load(db: "asyncpg.Connection[asyncpg.Record]", count: int, users: int) -> None:
    now = datetime.now(UTC)
    start = now.replace(hour=0, minute=0, second=0) - timedelta(days=_DAYS - 1)
    indexes = await db.fetch(
        "SELECT indexname, indexdef FROM pg_indexes"
        " WHERE tablename = 'usage' AND indexname <> 'usage_pkey'"
    )
    async with db.transaction():
        # No trigger fires. Building the indexes afterwards is several times quicker.
        await db.execute("SET LOCAL session_replication_role = replica")
        await db.execute("SET LOCAL maintenance_work_mem = '512MB'")
        await db.execute("ALTER TABLE usage DROP CONSTRAINT usage_pkey")
        for index in indexes:
            await db.execute(f"DROP INDEX {index['indexname']}")
        await db.execute("SELECT setseed(0)")
        await db.execute(_INSERT_CALLS, count, start, now, users, _ROUTES)
        await db.execute(_INSERT_QUALITY)
        await db.execute("ALTER TABLE usage ADD PRIMARY KEY (id)")
        for index in indexes:
            await db.execute(index["indexdef"])
    # A database that grew over weeks would have had both.
    await db.execute("VACUUM ANALYZE")
    await db.execute("CHECKPOINT")


async def _rebuild_totals(db: "asyncpg.Connection[asyncpg.Record]") -> float:
    """Puts the totals back to where the migration leaves them. Returns the seconds to fill them."""
    await db.execute(
        "TRUNCATE usage_totals_start, usage_totals;"
        " INSERT INTO usage_totals_start VALUES ('9999-01-01 00:00Z')"
    )
    began = time.perf_counter()
    async with asyncio.timeout(1_800):
        while await db.fetchval("SELECT at > 'epoch' FROM usage_totals_start"):  # noqa: ASYNC110
            await asyncio.sleep(0.5)
    return time.perf_counter() - began


async def _report(testbed: Testbed, http: aiohttp.ClientSession, query: dict[str, str]) -> Any:
    url, key = f"{testbed.stack.url}/api/admin/usage", {"X-Admin-Key": testbed.stack.admin_key}
    async with http.get(url, params=query, headers=key, raise_for_status=True) as response:
        return await response.json()


def _percentile_error(report: Any, exact: list[asyncpg.Record]) -> float:
    """Returns the largest error in percent, and requires that every sum is the same."""
    rows = {row["group"]["route"]: row for row in report["rows"]}
    require(len(rows) == len(exact), "The report lacks a route.")
    errors = []
    for right in exact:
        row = rows[right["route"]]
        as_written = row.get("quality", {}).get("asWritten", 0)
        pairs = [(as_written, right["as_written"]), *((row[name], right[name]) for name in _SUMS)]
        require(
            all(math.isclose(ours, theirs, rel_tol=1e-11) for ours, theirs in pairs),
            f"The sums of {right['route']} differ: {pairs}",
        )
        reported = row["latencyP50Ms"], row["latencyP95Ms"]
        errors += [abs(ms / 1000 / s - 1) for ms, s in zip(reported, right["seconds"], strict=True)]
    return 100 * float(max(errors))
