"""Logs and metrics."""

import json
import re
from pathlib import Path
from uuid import UUID, uuid4

import pytest

from paceline_simulator.control import Fault
from tests.support.api import JOBS, Job, plan_request
from tests.support.app_bodies import chat_body
from tests.support.collector import CallersTrace
from tests.support.metrics import metric
from tests.support.rig import PLANS_ONLY
from tests.support.waiting import until


def lines_with(rig, trace_id):
    lines = rig.stack.logs().splitlines()
    return [json.loads(line.partition(" | ")[2]) for line in lines if trace_id in line]


async def test_the_job_and_trace_ids_go_from_http_across_nats_to_the_model(rig, runner):
    accepted = await runner.post_job(plan_request())
    trace_id, job_id = accepted.headers["X-Trace-Id"], accepted.json["jobId"]
    await Job(runner, job_id).plan()

    await until(lambda: len(lines_with(rig, trace_id)) == 4)
    assert {
        (each["service"], each["event"], each["job_id"]) for each in lines_with(rig, trace_id)
    } == {
        ("gateway", "answered", job_id),
        ("planner", "job accepted", job_id),
        ("block-generator", "call ended", job_id),
        ("planner", "plan completed", job_id),
    }
    assert [call.trace_id for call in await rig.calls()] == [trace_id]


async def test_without_a_collector_a_callers_trace_is_neither_kept_nor_passed_on(rig, runner):
    trace, key = CallersTrace(), {"Idempotency-Key": str(uuid4())}
    accepted = await runner.send("POST", JOBS, json=plan_request(), headers=trace.headers | key)
    await Job(runner, accepted.json["jobId"]).plan()

    assert UUID(accepted.headers["X-Trace-Id"]).hex != trace.id
    assert await rig.sql("SELECT 1 FROM generations WHERE traceparent IS NOT NULL") == []
    async with rig.nats() as client:
        last = await client.jetstream().get_last_msg("PLANS", "plans.block.requested")
    assert list(last.headers) == ["Nats-Msg-Id"]
    assert "otel_trace_id" not in rig.stack.logs()


async def test_a_streamed_chat_has_a_trace_id_of_its_own_and_no_earlier_job(rig, runner):
    await (await runner.start()).plan()
    answer = await runner.send("POST", "/api/chat", json=chat_body(stream=True))
    trace_id = answer.headers["X-Trace-Id"]

    await until(lambda: len(lines_with(rig, trace_id)) == 2)
    assert {each["service"] for each in lines_with(rig, trace_id)} == {"gateway", "coach-stream"}
    assert not any("job_id" in each for each in lines_with(rig, trace_id))
    assert (await rig.calls())[-1].trace_id == trace_id


async def test_the_counters_say_what_the_bill_says(new_rig):
    rig = await new_rig(replicas=PLANS_ONLY)
    runner = rig.runner()
    counters = {
        "calls": ("quota", "paceline_calls_total", {}),
        "output": ("quota", "paceline_tokens_total", {"kind": "completion"}),
        "dollars": ("quota", "paceline_cost_dollars_total", {}),
        "fallbacks": ("quota", "paceline_fallbacks_total", {}),
        "reused by a retry": ("block-generator", "paceline_weeks_reused_total", {}),
        "reused by a job": ("planner", "paceline_weeks_reused_total", {}),
        "accepted": ("gateway", "paceline_http_requests_total", {"status": "202"}),
    }

    async def read():
        return {
            name: await metric(rig, service, counter, **labels)
            for name, (service, counter, labels) in counters.items()
        }

    await rig.sim.script(Fault("cut", week=1, after_weeks=3))
    await runner.start(weeks=8)
    await rig.until_calls(2, "finished")
    await rig.usage_of(runner)
    await (await runner.start(weeks=8)).plan()

    bill = await rig.sim.bill()
    assert await read() == {
        "calls": 3,
        "output": bill.completion_tokens,
        "dollars": pytest.approx(bill.cost_usd),
        "fallbacks": 1,
        "reused by a retry": 3,
        "reused by a job": 8,
        "accepted": 2,
    }


async def test_the_manual_lists_every_metric_and_no_label_holds_a_path(rig, runner):
    await rig.admin("DELETE", f"/users/{runner.id}/block")
    await runner.send("GET", f"/{runner.id}")

    pages = (await rig.everything_kept())["metrics"]

    manual = (Path(__file__).parents[4] / "docs/guides/monitor.md").read_text()
    assert set(re.findall(r"# TYPE (paceline_\w+)", pages)) == set(
        re.findall(r"`(paceline_\w+)", manual.partition("## Metrics")[2])
    )
    assert runner.id not in pages + rig.stack.logs()
