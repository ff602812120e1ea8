"""Replicas that die, freeze or are told to stop, each at the worst moment."""

import asyncio

from paceline_contracts.messages.events import BlockRequested
from paceline_llm import ChatRequest, Message, Provider, ProviderSettings
from paceline_simulator.control import Fault
from paceline_stack import SERVICES
from paceline_stack.process import until_ready
from tests.support.api import Job
from tests.support.app_bodies import chat_body, coach_body
from tests.support.events import events_in
from tests.support.locks import locking, until_a_statement_waits
from tests.support.metrics import holder_in, metric
from tests.support.outages import refusing_messages
from tests.support.rig import PLANS_ONLY
from tests.support.waiting import until


def restart(rig, service):
    for replica in (replicas := rig.stack.replicas(service)):
        replica.kill()
    for replica in replicas:
        replica.launch()
    return replicas


async def test_a_kill_between_a_commit_and_its_publish_loses_nothing(pairs):
    await pairs.sim.script(Fault("hang", after_weeks=1))
    async with refusing_messages(pairs, "PLANS"):
        job = await pairs.runner().start()
        planners = restart(pairs, "planner")
        assert await pairs.calls() == []
    until_ready(planners)
    await job.until_weeks(1)

    async with refusing_messages(pairs, "PLANS"):
        await pairs.sim.release()
        await pairs.until_sql("SELECT count(*) FROM outbox WHERE subject = 'plans.block.finished'")
        restart(pairs, "block-generator")

    await job.plan()
    assert await pairs.weeks_asked() == [[1, 2, 3, 4]]


async def test_a_kill_between_a_commit_and_its_ack_pays_and_counts_nothing_twice(pairs):
    runner = pairs.runner()
    await pairs.sim.script(Fault("hang", after_weeks=1))
    async with locking(pairs, "LOCK TABLE spend"):
        await (first := await runner.start(injury="first")).until_weeks(1)
        await pairs.sim.release()
        await until_a_statement_waits(pairs)
        await pairs.sim.script(Fault("hang", after_weeks=1))
        await (second := await runner.start(injury="second")).until_weeks(1)
        pairs.stack.nats.stop()
    # With NATS away, quota commits the first call's usage and a generator the second's block.
    await pairs.sim.release()
    await pairs.until_sql("SELECT count(*) = 1 FROM usage")
    await pairs.until_sql("SELECT bool_and(state = 'finished') FROM blocks")
    restarted = [*restart(pairs, "quota"), *restart(pairs, "block-generator")]
    pairs.stack.nats.start()
    until_ready(restarted)

    await first.plan(), await second.plan()
    await pairs.until_drained("PLANS")
    assert len(await pairs.usage_of(runner)) == len(await pairs.calls()) == 2
    (spent,) = await pairs.sql("SELECT sum(usd) FROM spend WHERE spender = 'service'")
    assert round(spent[0], 9) == round((await pairs.sim.bill()).cost_usd, 9)


async def test_a_frozen_generator_overwrites_nothing_and_stops_its_call(pairs):
    await pairs.sim.script(Fault("hang", after_weeks=2))
    job = await pairs.runner().start()
    await job.until_weeks(2)
    holder = await holder_in(pairs)

    holder.freeze()
    plan = await job.plan()
    rows = [await pairs.sql(f"SELECT * FROM {table}") for table in ("blocks", "weeks", "calls")]
    holder.resume()

    await pairs.until_calls(1, "closed")
    await until(lambda: '"outcome": "stopped"' in holder.log())
    await pairs.until_drained("PLANS")
    assert await pairs.weeks_asked() == [[1, 2, 3, 4], [3, 4]]
    assert await job.plan() == plan
    assert rows == [await pairs.sql(f"SELECT * FROM {t}") for t in ("blocks", "weeks", "calls")]
    assert await metric(pairs, "block-generator", "paceline_takeovers_total") == 1
    assert await metric(pairs, "block-generator", "paceline_weeks_reused_total") == 2


async def test_a_generator_that_wakes_does_not_take_over_from_itself(new_rig):
    rig = await new_rig(replicas=PLANS_ONLY)
    (generator,) = rig.stack.replicas("block-generator")
    await rig.sim.script(Fault("hang", after_weeks=2))
    job = await rig.runner().start()
    await job.until_weeks(2)
    request = BlockRequested(generation_id=await rig.generation_of(job), block=0)

    async with rig.nats() as client:
        generator.freeze()
        await client.jetstream().publish(request.subject, request.to_json())
    await rig.until_sql("SELECT lease_expires_at < now() FROM blocks")
    # A renewal passes over a locked row, so the waiting message is sure to be handled first.
    async with locking(rig, "SELECT FROM blocks FOR UPDATE"):
        generator.resume()
        await rig.until_sql(
            "SELECT count(*) FROM pg_stat_activity WHERE query LIKE '%WITH ours%'"
            " AND pid <> pg_backend_pid() AND query_start > (SELECT lease_expires_at FROM blocks)"
        )
    await rig.until_sql("SELECT lease_expires_at > now() FROM blocks")
    await rig.sim.release()

    await job.plan()
    assert await rig.weeks_asked() == [[1, 2, 3, 4]]


async def test_a_generator_frozen_inside_a_transaction_does_not_keep_the_block(pairs):
    await pairs.sim.script(Fault("hang", after_weeks=1))
    job = await pairs.runner().start()
    await job.until_weeks(1)
    holder = await holder_in(pairs)

    # It locks its block, and then waits here to close its call.
    async with locking(pairs, "SELECT FROM calls FOR UPDATE"):
        await pairs.sim.release()
        await until_a_statement_waits(pairs)
        holder.freeze()

    await job.plan()
    assert await pairs.weeks_asked() == [[1, 2, 3, 4]]


async def test_in_a_rolling_deploy_calls_finish_chats_end_whole_and_nothing_new_is_taken(new_rig):
    rig = await new_rig(replicas=dict.fromkeys(SERVICES, 2))
    old, new = zip(*map(rig.stack.replicas, SERVICES), strict=True)
    for replica in new:
        replica.kill()
    await rig.sim.script(Fault("hang", after_weeks=1, times=4))
    runner = rig.runner()
    job = await runner.start(weeks=8)
    chats = asyncio.gather(
        runner.send("POST", "/api/chat", json=chat_body(stream=True)),
        runner.send("POST", "/api/agent/chat", json=coach_body(), headers={"Idempotency-Key": "k"}),
    )
    await rig.until_calls(4, "hanging")
    for replica in new:
        replica.launch()
    await asyncio.to_thread(until_ready, new)

    for replica in old:
        replica.terminate()
    await until(lambda: all("stopping" in replica.log() for replica in old))
    runner = rig.runner(gateway=1, id=runner.id)
    later = [await runner.start(weeks=4, injury=str(number)) for number in range(4)]
    for each in later:
        await each.plan()
    assert (await runner.send("POST", "/api/chat", json=chat_body())).status == 200
    await rig.sim.release()

    assert [events_in(answer.text)[-1].kind for answer in await chats] == ["done", "done"]
    await Job(runner, job.id).plan()
    assert [await asyncio.to_thread(replica.wait, 30) for replica in old] == [0] * len(old)
    assert [call.state for call in await rig.calls()] == ["finished"] * (4 + 4 + 1)
    assert "".join(replica.log() for replica in old).count("call ended") == 4


async def test_a_call_that_is_stopped_at_its_last_look_never_reaches_the_provider(rig):
    settings = ProviderSettings(base_url=f"{rig.stack.simulator_url}/v1")
    request = ChatRequest("any", [Message("user", "Hello")], max_tokens=100, timeout_seconds=30)
    looking = asyncio.Event()

    async def look_for_ever():
        looking.set()
        await asyncio.Future()

    async with Provider(settings) as provider:
        async with provider.call(request, before_sending=look_for_ever):
            await looking.wait()
        async with provider.call(request) as call:
            assert [text async for text in call]

    assert len(await rig.calls()) == 1
