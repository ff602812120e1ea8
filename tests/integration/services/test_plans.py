"""The planner's and the generator's use cases, with the built-in coach in place of a model."""

import asyncio
import time
from types import SimpleNamespace

import pytest
from sqlalchemy import func, select, text, update

from paceline_block_generator import leases as leases_module
from paceline_block_generator.claims import Claim, StillLeased, fail_block
from paceline_block_generator.leases import Leases
from paceline_block_generator.queries import lock_progress
from paceline_block_generator.retry_policy import KEEPS_CRASHING, MAX_TAKEOVERS
from paceline_block_generator.settings import GeneratorSettings
from paceline_block_generator.worker import BlockWorker
from paceline_contracts.errors import ApiError, ErrorResponse
from paceline_contracts.messages.events import BlockRequested
from paceline_contracts.plans import JobFailed
from paceline_contracts.rpc.planner import Finished
from paceline_failover.failover import Failover
from paceline_planner import jobs
from paceline_planner.maintenance import erase_unused_generations
from paceline_planner.progress import UNUSABLE_WEEKS, Completer
from paceline_store.tables.columns import seconds_from_now
from paceline_store.tables.plans import blocks, calls, generations, weeks
from tests.support.api import plan_request
from tests.support.commands import accept_plan

OVER_BUDGET = ErrorResponse(status=429, message="The budget is spent.")


@pytest.fixture
def worker(settings, db):
    own = GeneratorSettings(**dict(settings))
    # A lease is shorter than Postgres has been up, so that one can run out.
    return BlockWorker(own, db, Failover(own, db, None, {}), Leases(db, 0.01))


async def accept(db, *commands, max_backlog=100):
    """Returns the status of each reply."""
    async with db.begin() as tx:
        replies = await jobs.accept_jobs(tx, list(commands), max_backlog=max_backlog)
    return [each.response.status if isinstance(each, ApiError) else 202 for each in replies]


async def released(db):
    rows = await db.execute(select(blocks).filter_by(state="released").order_by(blocks.c.number))
    return [BlockRequested(generation_id=row.generation_id, block=row.number) for row in rows]


async def write(db, worker, event):
    await worker.write_block(await worker.claim_block(event))
    await Completer(db).advance_generation(event.generation_id)


async def count(db, table):
    return (await db.execute(select(func.count()).select_from(table))).scalar()


async def set_lease(db, seconds):
    await db.execute(update(blocks).values(lease_expires_at=seconds_from_now(seconds)))


async def test_each_finished_block_releases_the_next_and_the_last_completes_the_plan(db, worker):
    await accept(db, command := accept_plan(request=plan_request(24)))
    queues = []
    while queue := await released(db):
        queues.append([event.block for event in queue])
        await write(db, worker, queue[0])

    job = await jobs.read_job(db, command.key)

    assert queues == [[0, 1, 2, 3], [1, 2, 3, 4], [2, 3, 4, 5], [3, 4, 5], [4, 5], [5]]
    assert len(job.result["plan"]["weeks"]) == 24


async def test_in_one_batch_each_job_gets_the_reply_that_it_would_get_alone(db):
    past = plan_request(startDate="2020-01-06", targetDate="2020-03-01")
    commands = [
        accept_plan(),
        accept_plan(request=past),
        accept_plan(over_budget=OVER_BUDGET),
        accept_plan(),
        accept_plan(),
    ]

    assert await accept(db, *commands, max_backlog=2) == [202, 400, 429, 202, 503]
    assert await count(db, generations) == len(await released(db)) == 2


async def test_joining_needs_neither_budget_nor_room_in_the_backlog(db):
    await accept(db, first := accept_plan())
    second = accept_plan(first.key.user_hash, over_budget=OVER_BUDGET)

    assert await accept(db, second, max_backlog=1) == [202]
    assert await count(db, generations) == 1


async def test_a_resend_changes_nothing_and_a_deleted_job_stays_deleted(db, published):
    await accept(db, command := accept_plan())
    events = list(published)

    assert await accept(db, command) == [202]
    assert published == events
    await jobs.delete_job(db, command.key)
    assert await accept(db, command) == [410]


async def test_the_plan_of_an_expired_job_is_erased_even_if_a_resend_is_refused(db, worker):
    await accept(db, command := accept_plan())
    await write(db, worker, (await released(db))[0])
    await jobs.read_job(db, command.key)
    await db.execute(text("UPDATE jobs SET expires_at = now()"))
    await db.execute(update(generations).values(review_at=None))

    assert await accept(db, command, max_backlog=0) == [503]
    await erase_unused_generations(db)

    assert await count(db, generations) == 0


async def test_many_events_complete_a_plan_once(db, worker, published):
    await accept(db, accept_plan())
    (event,) = await released(db)
    await worker.write_block(await worker.claim_block(event))

    await asyncio.gather(*(Completer(db).advance_generation(event.generation_id) for _ in range(4)))

    assert published.count("plans.job.completed") == published.count("usage.work") == 1
    assert await worker.claim_block(event) is None


async def test_a_failure_that_the_planner_has_not_heard_of_belongs_to_the_earlier_job(db, worker):
    await accept(db, first := accept_plan(request=plan_request(8)))
    good, bad = await released(db)
    await write(db, worker, good)
    claim = await worker.claim_block(bad)
    async with db.begin() as tx:
        await fail_block(tx, claim, "No answer.")

    await accept(db, second := accept_plan(first.key.user_hash, plan_request(8)))

    assert await jobs.read_job(db, first.key) == JobFailed(message="No answer.")
    assert await released(db) == [bad]
    await write(db, worker, bad)
    assert isinstance(await jobs.read_job(db, second.key), Finished)
    assert await count(db, calls) == 2


async def test_weeks_that_make_no_plan_fail_the_job_and_the_next_job_starts_afresh(db, worker):
    await accept(db, first := accept_plan())
    (event,) = await released(db)
    await worker.write_block(await worker.claim_block(event))
    await db.execute(update(weeks).values(draft=text("'{}'")))

    await Completer(db).advance_generation(event.generation_id)
    await accept(db, accept_plan(first.key.user_hash))

    assert await jobs.read_job(db, first.key) == JobFailed(message=UNUSABLE_WEEKS)
    assert [each.generation_id != event.generation_id for each in await released(db)] == [True]


async def test_of_two_messages_for_one_block_only_one_gets_the_claim(db, worker):
    await accept(db, accept_plan())
    (event,) = await released(db)

    claims = await asyncio.gather(worker.claim_block(event), worker.claim_block(event))

    assert [type(each) for each in claims] == [Claim, StillLeased]


async def test_a_block_is_taken_over_only_after_its_lease_and_the_old_claim_is_void(db, worker):
    await accept(db, accept_plan())
    (event,) = await released(db)
    old = await worker.claim_block(event)
    await set_lease(db, 60)
    assert 50 < (await worker.claim_block(event)).seconds <= 60

    await set_lease(db, -1)
    new = await worker.claim_block(event)
    await worker.write_block(old)

    assert new.id.claim_number == old.id.claim_number + 1
    assert await count(db, weeks) == 0


async def test_a_renewal_that_met_a_locked_row_is_made_at_the_next_check(db, worker, monkeypatch):
    await accept(db, accept_plan())
    (event,) = await released(db)
    claim, leases = await worker.claim_block(event), Leases(db, 60)
    is_leased = select(blocks.c.lease_expires_at > seconds_from_now(30))
    with leases.hold(claim.id) as lost:
        later = time.monotonic() + 20
        monkeypatch.setattr(leases_module, "time", SimpleNamespace(monotonic=lambda: later))
        async with db.begin() as tx:
            await lock_progress(tx, [claim.id])
            await leases.renew_due()
        assert not (await db.execute(is_leased)).scalar()

        await leases.renew_due()

        assert (await db.execute(is_leased)).scalar()
        assert not lost.is_set()


async def test_a_block_that_keeps_killing_its_workers_fails(db, worker):
    await accept(db, command := accept_plan())
    (event,) = await released(db)
    claims = 0
    while await worker.claim_block(event):
        claims += 1
        await set_lease(db, -1)

    await Completer(db).advance_generation(event.generation_id)

    assert claims == 1 + MAX_TAKEOVERS
    assert await jobs.read_job(db, command.key) == JobFailed(message=KEEPS_CRASHING)
