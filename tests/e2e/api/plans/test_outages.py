"""A provider that is down, rate-limited or has withdrawn a model, as its bill shows it."""

import asyncio
from uuid import uuid4

import pytest

from paceline_contracts.messages.events import BlockRequested
from paceline_simulator.control import Fault
from tests.support.app_bodies import chat_body, coach_body
from tests.support.events import events_in
from tests.support.waiting import until

DOWN = Fault("http_error", status=503, times=None)


async def until_waiting(job):
    async def status():
        answer = (await job.get()).json
        assert answer["status"] == "running"
        return answer.get("waiting")

    return await until(status)


async def start_jobs(rig, count, **request):
    return await asyncio.gather(*(rig.runner().start(**request) for _ in range(count)))


@pytest.mark.parametrize(
    ("status", "reason"), [(500, "provider_unavailable"), (429, "rate_limited")]
)
async def test_jobs_wait_out_an_outage_without_a_slot_and_resume_by_themselves(rig, status, reason):
    await rig.sim.script(Fault("http_error", status=status, times=None))
    jobs = await start_jobs(rig, 6)

    assert [await until_waiting(job) for job in jobs] == [{"reason": reason}] * 6
    await rig.until_sql("SELECT count(*) >= 5 FROM blocks WHERE waiting_for IS NOT NULL")
    assert await rig.sql("SELECT FROM blocks WHERE waiting_for IS NOT NULL AND rung > 0") == []
    await rig.sim.clear_faults()

    for job in jobs:
        await job.plan()
    assert [call.state for call in await rig.calls()].count("finished") == 6


@pytest.mark.slow
async def test_a_paused_provider_gets_one_probe_at_a_time(rig):
    await rig.sim.script(DOWN)
    jobs = await start_jobs(rig, 6)
    await rig.until_sql("SELECT count(*) = 6 FROM blocks WHERE waiting_for IS NOT NULL")
    await rig.sim.clear_faults()
    await rig.sim.script(Fault("silence", times=None))

    await rig.until_calls(1, "hanging")
    newcomer = await rig.runner().start()
    await until_waiting(newcomer)

    assert [call.state for call in await rig.calls()].count("hanging") == 1
    await rig.sim.clear_faults()
    await rig.sim.release()
    for job in (*jobs, newcomer):
        await job.plan()


async def test_a_waiting_block_that_a_replay_starts_is_watched_like_any_other(rig, runner):
    await rig.sim.script(Fault("http_error", status=429, retry_after=300))
    job = await runner.start()
    await rig.until_sql("SELECT count(*) = 1 FROM blocks WHERE waiting_for IS NOT NULL")
    event = BlockRequested(generation_id=await rig.generation_of(job), block=0)
    this_block = "FROM blocks WHERE generation_id = $1"
    await rig.sql(
        "UPDATE blocks SET not_before = now() + interval '1 minute' WHERE waiting_for IS NOT NULL"
    )

    async with rig.nats() as client:
        await client.jetstream().publish(event.subject, event.to_json())
    await rig.until_sql(f"SELECT state = 'claimed' {this_block}", event.generation_id)

    # The planner looks for a lost message only from this time on.
    [[is_due]] = await rig.sql(f"SELECT announced_at <= now() {this_block}", event.generation_id)
    await job.delete()
    assert is_due


async def test_a_lone_job_does_not_spend_its_attempts_on_an_outage(rig, runner):
    await rig.sim.script(Fault("http_error", status=503, times=5))

    result = await (await runner.start()).plan()

    assert result["metadata"]["attempts"] == 6


async def test_a_request_that_alone_gets_503s_fails_and_pauses_nothing(rig):
    await rig.sim.script(Fault("http_error", status=503, times=None, contains="marked"))
    marked = await rig.runner().start(injury="marked")

    async def others_finish_until_it_ends():
        await (await rig.runner().start()).plan()
        return (await marked.get()).json["status"] != "running"

    await until(others_finish_until_it_ends)

    assert (await marked.outcome())["status"] == "failed"
    assert not await rig.sql("SELECT FROM model_failures WHERE is_paused")


async def test_retry_after_holds_back_every_block_and_every_chat(rig, runner):
    await rig.sim.script(Fault("http_error", status=429, retry_after=3))
    first = await runner.start()
    await until_waiting(first)

    second = await rig.runner().start(weeks=8)
    chat = await runner.send("POST", "/api/chat", json=chat_body())
    await first.plan(), await second.plan()

    refused, *later = await rig.calls()
    assert min(call.started_at for call in later) - refused.ended_at >= 3
    assert (chat.status, len(later)) == (503, 3)
    assert 1 <= int(chat.headers["Retry-After"]) <= 3


async def test_a_job_fails_once_it_has_waited_as_long_as_it_may(rig, runner):
    await rig.sim.script(Fault("http_error", status=429, retry_after=3_000))
    await until_waiting(job := await runner.start())
    await rig.until_sql("SELECT count(*) FROM blocks WHERE waiting_for IS NOT NULL")

    await rig.sql(
        "UPDATE blocks SET outage_since = outage_since - interval '900 s',"
        " announced_at = announced_at - interval '900 s' WHERE waiting_for IS NOT NULL"
    )

    assert "stayed unavailable" in (await job.outcome())["message"]
    assert len(await rig.calls()) == 1


async def test_work_moves_on_from_a_model_that_is_down(rig):
    await (await rig.runner().start()).plan()
    (first,) = await rig.calls()
    await rig.sim.script(Fault("http_error", status=503, times=None, model=first.model))
    for job in await start_jobs(rig, 3):
        await job.plan()
    await rig.sql("UPDATE providers SET next_probe_at = now() + interval '1 hour'")
    before = len(await rig.calls())

    await (await rig.runner().start()).plan()

    assert [call.model for call in (await rig.calls())[before:]] == [first.models[1]]


async def test_a_chat_in_an_outage_is_not_counted_and_its_key_can_be_used_again(rig, runner):
    keyed = {"json": coach_body(), "headers": {"Idempotency-Key": str(uuid4())}}
    await rig.sim.script(Fault("http_error", status=503))

    refused = await runner.send("POST", "/api/agent/chat", **keyed)
    answered = await runner.send("POST", "/api/agent/chat", **keyed)

    assert (refused.status, "Retry-After" in refused.headers) == (503, True)
    assert events_in(answered.text)[-1].kind == "done"
    assert answered.headers["X-RateLimit-User-Remaining"] == "1000"


@pytest.mark.parametrize("kind", ["http_error", "error_first"])
async def test_a_chat_that_failed_before_any_text_can_be_sent_again_under_its_key(
    rig, runner, kind
):
    keyed = {"json": coach_body(), "headers": {"Idempotency-Key": str(uuid4())}}
    await rig.sim.script(Fault(kind))

    failed = await runner.send("POST", "/api/agent/chat", **keyed)
    answered = await runner.send("POST", "/api/agent/chat", **keyed)

    assert "[DONE]" not in failed.text
    assert events_in(answered.text)[-1].kind == "done"


async def test_one_user_who_keeps_sending_a_failing_chat_pauses_nothing(rig, runner):
    await rig.sim.script(Fault("http_error", times=5))

    statuses = [(await runner.send("POST", "/api/chat", json=chat_body())).status for _ in range(5)]

    assert statuses == [500] * 5
    assert (await rig.runner().send("POST", "/api/chat", json=chat_body())).status == 200


@pytest.mark.parametrize("route", ["plan", "chat"])
async def test_a_withdrawn_model_is_passed_over_at_once_and_not_asked_again(rig, runner, route):
    async def use():
        if route == "plan":
            await (await rig.runner().start()).plan()
        else:
            answer = await runner.send("POST", "/api/chat", json=chat_body(stream=False))
            assert answer.status == 200

    await use()
    (first,) = await rig.calls()
    await rig.sim.script(Fault("no_endpoint", times=None, model=first.model))

    await use()
    await use()

    calls = (await rig.calls())[1:]
    assert [(call.model == first.model, call.state) for call in calls] == [
        (True, "failed"),
        (False, "finished"),
        (False, "finished"),
    ]
