"""Dollar budgets, judged by the simulator's bill. `bench/budgets.py` has the larger bursts."""

import asyncio
from uuid import uuid4

import pytest

from paceline_contracts.identity import hash_of_user
from paceline_simulator.control import Fault
from tests.support.api import Job, plan_request
from tests.support.app_bodies import coach_body
from tests.support.models import TERRA

COACH = "/api/agent/chat"
AT_THE_SIMULATORS_PRICE = {
    "modelId": TERRA,
    "displayName": "Terra",
    "inputUsdPerMillion": 1,
    "outputUsdPerMillion": 5,
}


async def set_budget(rig, usd):
    await rig.admin("PUT", "/config/budgets", {"userMonthlyUsd": usd})


async def until_nothing_is_reserved(rig, runner):
    query = "SELECT count(*) = 0 FROM reservations WHERE user_hash = $1"
    await rig.until_sql(query, hash_of_user(runner.id.encode()))


async def until_decided(send):
    """Sends again while the budget is only reserved, as its `Retry-After` tells a client to."""
    while (answer := await send()).status == 429 and answer.json.get("reserved"):
        pass
    return answer


async def chat(runner):
    return await until_decided(lambda: runner.send("POST", COACH, json=coach_body()))


@pytest.mark.slow
@pytest.mark.parametrize("reports_cost", [True, False])
async def test_a_burst_of_plans_and_chats_is_billed_about_the_budget(rig, runner, reports_cost):
    await rig.sim.configure(reports_cost=reports_cost)
    if not reports_cost:
        await rig.admin("PUT", "/models/TERRA_HERE", AT_THE_SIMULATORS_PRICE)
    await set_budget(rig, 0.03)

    async def plan(number):
        request = plan_request(targetTimeSeconds=6000 + number)
        answer = await until_decided(lambda: runner.post_job(request))
        if answer.status == 202:
            await Job(runner, answer.json["jobId"]).plan()
        return answer

    chats = [chat(runner) for _ in range(15)]
    answers = await asyncio.gather(*map(plan, range(15)), *chats)
    await until_nothing_is_reserved(rig, runner)

    bill = await rig.sim.bill()
    assert {answer.status for answer in answers} - {200, 202} == {429}
    assert 0.015 < bill.cost_usd <= 0.03 + max(call.cost_usd for call in bill.calls)
    total = (await rig.admin("GET", "/usage", user=runner.id))["total"]
    assert total["costUsd"] == pytest.approx(bill.cost_usd)
    assert total["callsOfEstimatedCost"] == (0 if reports_cost else len(bill.calls))


async def test_a_burst_that_fails_over_to_a_more_expensive_model_keeps_to_the_budget(rig, runner):
    await rig.sim.configure(reports_cost=False)
    cheap = {"modelId": f"acme/{uuid4().hex}", "displayName": "Cheap"}
    prices = {"inputUsdPerMillion": 0.05, "outputUsdPerMillion": 0.25}
    await rig.admin("PUT", "/models/CHEAP", cheap | prices)
    await rig.admin("PUT", "/models/TERRA_HERE", AT_THE_SIMULATORS_PRICE)
    await rig.admin("PUT", "/config/routes", {"coach": ["CHEAP", "TERRA_HERE"]})
    await rig.sim.configure(withdrawn_models=[cheap["modelId"]])
    await set_budget(rig, 0.01)

    await asyncio.gather(*(chat(runner) for _ in range(30)))
    await until_nothing_is_reserved(rig, runner)

    bill = await rig.sim.bill()
    assert 0.005 < bill.cost_usd <= 0.01 + max(call.cost_usd for call in bill.calls)


async def test_a_budget_that_is_only_reserved_shows_in_stats_and_lets_a_waiting_chat_in(
    rig, runner
):
    await rig.admin("PUT", "/models/TERRA_HERE", AT_THE_SIMULATORS_PRICE)
    await set_budget(rig, 0.003)
    await rig.sim.script(Fault("hang", times=2))
    job = await runner.start(weeks=8)
    await rig.until_calls(2, "hanging")

    stats = (await runner.send("GET", "/api/stats")).json
    assert (stats["allowed"], stats["restrictedBy"]) == (False, None)
    assert stats["restrictedByBudget"] == "user_budget"
    await (await runner.start(weeks=8)).delete()  # A double tap joins the work that is running.
    waiting = asyncio.create_task(runner.send("POST", COACH, json=coach_body()))
    await job.delete()

    assert (await waiting).status == 200


async def test_past_the_budget_a_keyed_chat_is_replayed_and_a_new_one_is_refused(rig, runner):
    await set_budget(rig, 0.00001)
    assert "restrictedByBudget" not in (await runner.send("GET", "/api/stats")).json
    keyed = {"json": coach_body(), "headers": {"Idempotency-Key": str(uuid4())}}

    first = await runner.send("POST", COACH, **keyed)
    await until_nothing_is_reserved(rig, runner)
    again = await runner.send("POST", COACH, **keyed)
    refused = await runner.send("POST", COACH, json=coach_body())

    assert (again.status, again.text) == (200, first.text)
    assert (refused.status, "reserved" in refused.json) == (429, False)
    assert (await runner.send("GET", "/api/stats")).json["allowed"] is False


async def test_a_replay_and_a_failed_chat_leave_nothing_reserved(rig, runner):
    await set_budget(rig, 10)
    keyed = {"json": coach_body(), "headers": {"Idempotency-Key": str(uuid4())}}
    statuses = [(await runner.send("POST", COACH, **keyed)).status for _ in range(2)]
    await rig.sim.script(Fault("moderation", times=None))
    statuses.append((await runner.send("POST", COACH, json=coach_body())).status)

    await until_nothing_is_reserved(rig, runner)

    assert statuses == [200, 200, 500]


async def test_an_erased_user_has_no_reservation(rig, runner):
    await set_budget(rig, 10)
    await rig.sim.script(Fault("hang", times=None))
    await runner.start(weeks=24)
    await rig.until_calls(4, "hanging")

    await rig.admin("DELETE", f"/users/{runner.id}")

    user_hash = hash_of_user(runner.id.encode())
    assert not await rig.sql("SELECT FROM reservations WHERE user_hash = $1", user_hash)
