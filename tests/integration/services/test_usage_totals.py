"""A report from the daily totals equals one that is computed from every stored call."""

import asyncio
import statistics
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from random import Random
from typing import get_args
from uuid import UUID

import pytest
from sqlalchemy import delete, func, insert, select, text, update

from paceline_contracts.admin import Grouping, Overrides, UsageQuery
from paceline_contracts.identity import NOBODY
from paceline_contracts.messages.usage import CallMade, DraftQuality, WorkEnded
from paceline_quota.policy.effective import Policy
from paceline_quota.settings import QuotaSettings
from paceline_quota.usage import ingest, reports, totals
from paceline_quota.usage.queries import ANONYMOUS
from paceline_store.tables import usage_totals as tables
from paceline_store.tables.quota import draft_quality, usage

USERS = [f"{number:032x}" for number in range(1, 9)]
NOW = datetime.now(UTC)
# Five of these are too long for one index entry.
LONG_LABELS = ["".join(map(chr, Random(n).sample(range(0x20000, 0x2A000), 200))) for n in range(5)]


class History:
    """Random calls, and all that can happen to them once they are stored."""

    def __init__(self, db, settings, seed):
        self.db, self.random = db, Random(seed)
        self.settings = QuotaSettings(**settings.model_dump())
        self.calls = [self.new_call() for _ in range(500)]

    def new_call(self, **fields):
        pick = self.random.choice
        call_id = UUID(int=self.random.getrandbits(128))
        usual = {
            **dict.fromkeys(("id", "trace_id", "work_id", "admission_id"), call_id),
            "at": NOW - timedelta(hours=self.random.randrange(100)),
            "user_hash": pick(USERS),
            "route": pick(["plan", "coach"]),
            "request_type": "COMPLEX",
            "model": pick(["acme/big", "acme/big", "acme/big", "builtin/coach"]),
            "fallback_model": "acme/small",
            "answered_by": pick([None, "acme/big", "small-2027"]),
            "fallback": pick([True, False]),
            "outcome": pick(["answered", "answered", "stopped", "cut"]),
            "kept": pick([0, 0.25, 1]),
            "cost_usd": pick([None, 0, self.random.random() / 7]),
            "seconds": pick([None, 0, *(self.random.lognormvariate(1, 0.4) for _ in range(8))]),
            "provider": pick([None, None, "other"]),
            "tier": pick([None, "pro"]),
            "app_key_label": pick([None, None, "staging"]),
        }
        if usual["cost_usd"] is not None:
            usual["cost_estimated"] = pick([True, False])
            usual["prompt_tokens"] = pick([900, 2**31 - 1])
            usual["completion_tokens"] = self.random.randrange(500)
        else:
            usual |= {"kept": 0, "outcome": "cut"}
        return CallMade(**usual | fields)

    def some(self, count):
        return self.random.sample(self.calls, count)

    async def store(self, calls=None):
        await ingest.store_calls(
            self.db, self.settings, Policy(Overrides()), calls or self.some(60)
        )

    async def store_as_released(self):
        columns = set(usage.c.keys()[: usage.c.keys().index("provider")])
        for call in self.some(10):
            await self.db.execute(delete(usage).filter_by(id=call.id))
            await self.db.execute(insert(usage).values(call.model_dump(include=columns)))

    async def end_work(self, calls=None):
        calls = calls or self.some(60)
        drafts = [
            DraftQuality(
                call_id=call.id,
                sessions=16,
                as_written=self.random.randrange(12),
                repairs={self.random.choice(["missing", "text"]): 2, "distance": 2**31 - 1},
            )
            for call in calls
        ]
        shared = calls[0].model_dump(include={"id", "at", "trace_id", "user_hash", "route"})
        ended = WorkEnded(**shared, work_id=calls[0].id, outcome="completed", drafts=drafts)
        await ingest.settle_work(self.db, self.settings, [ended])

    async def correct(self):
        change = self.random.choice(
            [{"cost_usd": 0.1}, {"at": usage.c.at - timedelta(days=1)}, {"tier": "team"}]
        )
        chosen = usage.c.id.in_([call.id for call in self.some(40)])
        await self.db.execute(update(usage).where(chosen).values(change))

    async def erase(self):
        theirs = update(usage).filter_by(user_hash=self.random.choice(USERS))
        await self.db.execute(theirs.values(ANONYMOUS))

    async def expire(self):
        table = self.random.choice([usage, draft_quality])
        oldest_kept = NOW - timedelta(hours=self.random.randrange(60, 100))
        await self.db.execute(delete(table).where(table.c.at < oldest_kept))

    async def apply_changes(self):
        await totals.apply_changes(self.db)

    async def add_earlier_calls(self):
        await totals.add_earlier_calls(self.db)

    def query(self):
        return UsageQuery(
            by=self.random.sample(get_args(Grouping), self.random.choice([1, 1, 2, 3])),
            first_day=self.random.choice([None, NOW.date() - timedelta(days=2)]),
            last_day=self.random.choice([None, NOW.date() - timedelta(days=1)]),
            user_hash=self.random.choice([None] * 6 + [USERS[0], NOBODY]),
        )


def labels_of(call):
    by_fallback = call.fallback and call.answered_by not in (None, call.model)
    return {
        "day": str(call.at.date()),
        "route": call.route,
        "model": call.answered_by or call.model,
        "model_id": call.billed_model or (call.fallback_model if by_fallback else call.model),
        "provider": call.provider or ("builtin" if call.model == "builtin/coach" else "default"),
        "user": f"hash:{call.user_hash}",
        "tier": call.tier or "default",
        "app_key": call.app_key_label or "unknown",
    }


def dollars(amounts):
    return pytest.approx(sum(amounts), rel=1e-12) if amounts else None


def percentile(calls, percent):
    ms = [1000 * call.seconds for call in calls if call.seconds is not None]
    if not ms:
        return None
    exact = statistics.quantiles(ms, n=100, method="inclusive")[percent - 1] if ms[1:] else ms[0]
    return pytest.approx(exact, abs=0.02 * exact + 1)


def exact_row(group, calls, qualities):
    costed = [call for call in calls if call.cost_usd is not None]
    drafts = [qualities[call.id] for call in calls if call.id in qualities]
    sessions, as_written = sum(d.sessions for d in drafts), sum(d.as_written for d in drafts)
    row = {
        "group": group,
        "calls": len(calls),
        "failed_calls": sum(call.outcome not in ("answered", "stopped") for call in calls),
        "prompt_tokens": sum(call.prompt_tokens or 0 for call in calls),
        "completion_tokens": sum(call.completion_tokens or 0 for call in calls),
        "cost_usd": dollars([call.cost_usd for call in costed]),
        "calls_of_unknown_cost": len(calls) - len(costed),
        "calls_of_estimated_cost": sum(call.cost_estimated for call in calls),
        "estimated_usd": dollars([call.cost_usd for call in costed if call.cost_estimated]),
        "discarded_usd": dollars([call.cost_usd * (1 - call.kept) for call in costed]),
        "fallback_rate": sum(call.fallback for call in calls) / len(calls) if calls else None,
        "latency_p50_ms": percentile(calls, 50),
        "latency_p95_ms": percentile(calls, 95),
    }
    if drafts:
        row["quality"] = {
            "sessions": sessions,
            "as_written": as_written,
            "as_written_share": round(as_written / sessions, 3),
            "repairs": sum((Counter(each.repairs) for each in drafts), Counter()),
        }
    return row


async def assert_exact(db, query):
    report = await reports.read_usage(db, query)
    qualities = {row.call_id: row for row in await db.execute(select(draft_quality))}
    calls = [
        call
        for call in await db.execute(select(usage))
        if report.first_day <= call.at.date() <= report.last_day
        and query.user_hash in (None, call.user_hash)
    ]
    groups = defaultdict(list)
    for call in calls:
        groups[tuple(labels_of(call)[name] for name in query.by)].append(call)

    def rank(key):
        costs = [call.cost_usd for call in groups[key] if call.cost_usd is not None]
        day = groups[key][0].at.toordinal() if "day" in query.by else 0
        return -day, not costs, -round(sum(costs), 10), key

    assert report.total.model_dump() == exact_row({}, calls, qualities)
    assert report.truncated == (len(groups) > reports.MAX_ROWS)
    assert [row.model_dump() for row in report.rows] == [
        exact_row(dict(zip(query.by, key, strict=True)), groups[key], qualities)
        for key in sorted(groups, key=rank)[: reports.MAX_ROWS]
    ]
    return report


async def count(db, table):
    return (await db.execute(select(func.count()).select_from(table))).scalar()


@pytest.fixture(autouse=True)
async def small_steps(db, monkeypatch):
    monkeypatch.setattr(totals, "CHANGES_PER_STEP", 70)
    monkeypatch.setattr(totals, "EARLIER_CALLS_PER_STEP", 50)
    monkeypatch.setattr(reports, "MAX_ROWS", 12)
    await db.execute(text("TRUNCATE draft_quality, draft_quality_changes, usage_changes"))


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2))])
async def test_a_report_is_exact_whatever_happened_and_however_far_the_totals_are(
    db, settings, seed
):
    history = History(db, settings, seed)
    # Before the upgrade, no trigger recorded a change.
    await history.store(history.some(200))
    await history.end_work()
    await db.execute(text("TRUNCATE draft_quality_changes, usage_changes"))
    steps = [
        *(history.store, history.store_as_released, history.end_work, history.correct),
        *(history.erase, history.expire, history.add_earlier_calls),
        *(history.apply_changes, history.apply_changes),
    ] * 3
    history.random.shuffle(steps)

    for step in steps:
        await step()
        await assert_exact(db, history.query())

    await totals.update_totals(db)
    assert await count(db, tables.call_changes) == await count(db, tables.quality_changes) == 0
    in_totals = (await db.execute(select(func.sum(tables.totals.c.calls)))).scalar()
    assert in_totals == await count(db, usage) > 100
    for by in [*([name] for name in get_args(Grouping)), ["user", "day"], ["model", "user"]]:
        await assert_exact(db, UsageQuery(by=by))


async def test_replicas_that_store_and_add_up_at_once_count_each_call_once(db, settings):
    history = History(db, settings, seed=7)
    batches = [history.calls[start : start + 100] for start in range(0, 500, 50)]

    await asyncio.gather(
        *(
            work
            for batch in batches
            for work in (history.store(batch), history.end_work(batch), totals.update_totals(db))
        )
    )
    await totals.update_totals(db)

    report = await assert_exact(db, UsageQuery(by=["route"]))
    assert (report.total.calls, report.total.quality.sessions) == (500, 500 * 16)


async def test_storing_calls_does_not_wait_for_the_totals(db, settings):
    history = History(db, settings, seed=0)
    async with totals.begin_snapshot(db, to_write=True) as (tx, _):
        await tx.execute(text("LOCK TABLE usage_totals IN EXCLUSIVE MODE"))

        await history.store()

        assert (await assert_exact(db, UsageQuery())).total.calls == 60


async def test_the_smallest_figures_that_an_event_can_hold_stop_nothing(db, settings):
    history = History(db, settings, seed=0)
    await history.store([history.new_call(cost_usd=5e-324, kept=0.75, seconds=5e-324)])

    await totals.update_totals(db)

    assert (await assert_exact(db, UsageQuery())).total.latency_p95_ms == 0


async def test_no_total_outlives_its_calls_even_with_the_longest_labels(db, settings):
    history = History(db, settings, seed=0)
    names = ("model", "answered_by", "provider", "tier", "app_key_label")
    await history.store(
        [*history.some(50), history.new_call(**dict(zip(names, LONG_LABELS, strict=True)))]
    )
    await history.end_work()
    await totals.update_totals(db)
    assert (await assert_exact(db, UsageQuery(by=["tier"]))).total.calls == 51

    await db.execute(delete(usage))
    await totals.update_totals(db)

    assert await count(db, tables.totals) == 0
