"""A request's `clientReference` reaches the operator's webhook, and goes nowhere else."""

import asyncio
import json
from uuid import uuid4

import pytest
from typer.testing import CliRunner

from paceline import AsyncClient, events
from paceline_cli.main import app
from paceline_simulator.control import Fault
from tests.e2e.client.test_every_route import adaptation
from tests.support.api import SYNCHRONOUS, plan_request
from tests.support.rig import PLANS_ONLY
from tests.support.webhooks import open_inbox


@pytest.fixture
async def inbox():
    async with open_inbox() as opened:
        yield opened


def referenced(request, reference):
    return request.model_copy(update={"client_reference": reference})


async def test_each_job_gets_its_own_reference_back(new_rig, inbox, goal, tmp_path):
    rig = await new_rig(env=inbox.env, replicas=PLANS_ONLY)
    runner, references = rig.runner(), [' REF "é"\\\r\n<b>', "REF" + "🏃" * 197, "", None]
    await rig.sim.script(Fault("hang"))
    sharing = [await runner.start(clientReference=each) for each in references]
    await rig.until_calls(1, "hanging")
    await rig.sim.release()
    await inbox.until_received(4)
    sharing.append(await runner.start(clientReference="REF late"))
    assert len(await rig.calls()) == 1

    await rig.runner().send("POST", SYNCHRONOUS, json=plan_request(clientReference="REF waiting"))
    async with AsyncClient(rig.stack.url, rig.stack.app_key, folder=tmp_path) as client:
        saved = await client.plan(referenced(goal, "REF plan"))
        await client.adapt(saved.result, adaptation(goal, client_reference="REF adapt"))

    received = [each.verified() for each in await inbox.until_received(8)]
    by_reference = {each["data"].get("clientReference"): each for each in received}
    assert [by_reference[each]["data"]["jobId"] for each in [*references, "REF late"]] == [
        job.id for job in sharing
    ]
    assert by_reference["REF waiting"]["data"]["synchronous"] is True
    assert by_reference["REF plan"]["type"] == "plan.completed"
    assert by_reference["REF adapt"]["type"] == "adaptation.completed"
    elsewhere = [
        await rig.everything_kept(),
        await rig.sql("SELECT generations::text FROM generations"),
        await rig.admin("GET", "/webhooks"),
    ]
    assert "REF" not in str(elsewhere)


@pytest.mark.parametrize("reference", ["x" * 201, 7, "a\0b"], ids=["long", "number", "NUL"])
async def test_a_reference_that_could_not_come_back_is_refused(runner, reference):
    answer = await runner.post_job(plan_request(clientReference=reference))

    assert (answer.status, answer.json["message"].split(":")[0]) == (400, "clientReference")


async def test_the_client_resumes_a_saved_job_whatever_the_reference(rig, client, goal):
    def crash(event):
        if isinstance(event, events.Started):
            raise InterruptedError

    async def crash_and_resume(call, *arguments, request):
        with pytest.raises(InterruptedError):
            await call(*arguments, referenced(request, "first"), on_event=crash)
        return await call(*arguments, referenced(request, "second"), on_event=crash)

    saved = await crash_and_resume(client.plan, request=goal)
    await crash_and_resume(client.adapt, saved.result, request=adaptation(goal))

    assert len((await rig.admin("GET", "/jobs", user=client.user_id))["jobs"]) == 2


async def test_an_operator_lists_failed_deliveries_and_sends_them_again(new_rig, inbox):
    async def webhooks(*arguments, expect=0):
        env = {"PACELINE_URL": rig.stack.url, "PACELINE_ADMIN_KEY": rig.stack.admin_key}
        result = await asyncio.to_thread(CliRunner().invoke, app, ["webhooks", *arguments], env=env)
        assert result.exit_code == expect, result.output or result.exception
        return result.output

    async def until_failed(count):
        await rig.until_sql(
            "SELECT count(*) = $1 FROM webhook_deliveries WHERE status = 'failed'", count
        )

    inbox.answers += [410] * 3
    rig = await new_rig(env=inbox.env)
    one, two, _ = [await rig.runner().start() for _ in range(3)]
    await until_failed(3)

    assert (await webhooks("list", "--status", "FAILED")).count("HTTP 410") == 3
    (listed,) = json.loads(await webhooks("list", "--job", one.id, "--json"))["deliveries"]
    assert "1 event(s)" in await webhooks("retry", listed["id"].upper())
    assert "1 event(s)" in await webhooks("retry", "--all", "--user", two.runner.id)
    assert "1 event(s)" in await webhooks("retry", "--all")
    sent = [(each.id, each.body) for each in await inbox.until_received(6)]
    assert sorted(sent[:3]) == sorted(sent[3:])
    assert "No delivery has failed" in await webhooks("retry", "--all")
    assert "no such webhook" in await webhooks("retry", str(uuid4()), expect=1)
    assert "status: " in await webhooks("list", "--status", "stuck", expect=2)
    for mistake in (["retry"], ["retry", " "], ["retry", "--all", "--user", ""]):
        await webhooks(*mistake, expect=2)
    assert (await rig.admin("DELETE", f"/users/{one.runner.id}"))["erased"]["webhooks"] == 1
    assert "no such deliveries" in await webhooks("list", "--user", one.runner.id)
