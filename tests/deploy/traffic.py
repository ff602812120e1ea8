"""Makes each thing happen that the dashboard or an alert is there to show.

A step waits until Prometheus has seen its effect, because the next step may undo it.
"""

from uuid import uuid4

import aiohttp

from paceline_simulator.control import Fault
from tests.support.api import Runner, plan_request
from tests.support.app_bodies import coach_body
from tests.support.issuer import bearer
from tests.support.living_plan import Me
from tests.support.metrics import holder_in

COACH = "/api/agent/chat"
# One slot in each generator and a backlog of three plans are soon full.
SETTINGS = {
    "PACELINE_BLOCK_SLOTS": "1",
    "PACELINE_MAX_BACKLOG": "3",
    "PACELINE_ANSWER_SLOTS": "1",
}
REPLICAS = {"block-generator": 2, "planner": 2}


async def ordinary_use(rig, issuer):
    assert (await rig.runner().send("GET", "/health")).status == 200
    assert (await chat(rig)).status == 200
    async with aiohttp.ClientSession(headers=bearer(issuer.token(sub=str(uuid4())))) as session:
        me = Me(Runner(session, rig.stack.url, rig.stack.app_key, id=None))
        await me.send("PUT", "", {"autoAdapt": True})
        await me.save_plan(2, weeks=4)
    await rig.sql("UPDATE runners SET due_at = now()")


async def full_slots_and_backlog(rig, prometheus):
    await rig.sim.script(Fault("hang", times=None))
    jobs = [await rig.runner().start() for _ in range(3)]
    refused = await rig.runner().post_job(plan_request())
    async with rig.runner().open("POST", COACH, json=coach_body()):
        await prometheus.until("paceline_open_answers == 1")
        await prometheus.until('ALERTS{alertname="PacelineCoachSlotsNearlyFull"}')
    await prometheus.until("count(paceline_backlog_age_seconds > 0) == 2")
    assert refused.status == 503
    return jobs


async def takeover(rig, prometheus):
    """Kills a generator, and leaves it dead."""
    await rig.sim.script(Fault("hang", after_weeks=2))
    job = await rig.runner().start()
    await job.until_weeks(2)
    (await holder_in(rig)).kill()
    await job.plan()
    await prometheus.until("paceline_takeovers_total > 0")


async def failed_plans(rig, prometheus):
    for fault, outcome in (
        (Fault("not_json", times=None), "invalid"),
        (Fault("http_error", status=401, times=None), "bad_key"),
        (Fault("http_error", status=402, times=None), "no_credit"),
    ):
        await rig.sim.script(fault)
        assert (await (await rig.runner().start()).outcome())["status"] == "failed"
        await prometheus.until(f'paceline_calls_total{{outcome="{outcome}"}}')
        await rig.sim.clear_faults()
        await rig.forget_model_failures()


async def provider_outage(rig, prometheus):
    await rig.sim.script(Fault("http_error", status=503, retry_after=600, times=None))
    for count in (1, 2):
        assert (await chat(rig)).status == 503
        errors = f'paceline_http_requests_total{{route="POST {COACH}", status="503"}}'
        await prometheus.until(f"{errors} == {count}")
    await prometheus.until("paceline_models_paused > 0")


async def invalid_message(rig):
    async with rig.nats() as client:
        await client.jetstream().publish("plans.block.finished", b"not JSON")


async def spent_budget(rig, prometheus):
    await rig.until_drained("USAGE")
    spent = (await rig.admin("GET", "/spend"))["spentUsd"]
    for share, alert in ((0.9, "PacelineBudgetNearlySpent"), (1.1, "PacelineBudgetSpent")):
        await rig.admin("PUT", "/config/budgets", {"serviceDailyUsd": spent / share})
        await prometheus.until(f'ALERTS{{alertname="{alert}"}}')
    return spent


async def chat(rig):
    return await rig.runner().send("POST", COACH, json=coach_body())
