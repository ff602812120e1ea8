"""Traces as a collector gets them from real processes."""

import asyncio
import json
from collections import Counter
from uuid import UUID, uuid4

import pytest

from paceline_contracts.identity import hash_of_user
from paceline_contracts.messages.events import BlockRequested
from paceline_simulator.control import Fault
from paceline_stack import SERVICES
from paceline_stack.ports import LOOPBACK, free_port
from tests.support.admin import ROOMY, import_settings
from tests.support.api import JOBS, SYNCHRONOUS, Job, plan_request
from tests.support.app_bodies import BODIES, chat_body
from tests.support.collector import CallersTrace, open_collector
from tests.support.living_plan import Me
from tests.support.metrics import holder_in
from tests.support.outages import refusing_messages
from tests.support.rig import COACH_ONLY, PLANS_ONLY
from tests.support.waiting import until
from tests.support.webhooks import SECRET, open_inbox

ACCEPTED = [f"POST {JOBS}", "rpc.planner.plan send", "rpc.planner.plan process"]
WRITTEN = ["plans.block.requested send", "plans.block.requested process", "write block"]


@pytest.fixture
async def collector():
    async with open_collector() as opened:
        yield opened


@pytest.fixture
async def inbox():
    async with open_inbox() as opened:
        yield opened


async def start_traced(runner, weeks=4, **fields):
    trace, body = CallersTrace(), plan_request(weeks, **fields)
    headers = {"Idempotency-Key": str(uuid4()), **trace.headers}
    answer = await runner.send("POST", JOBS, json=body, headers=headers)
    assert (answer.status, answer.headers["X-Trace-Id"]) == (202, str(UUID(trace.id)))
    return Job(runner, answer.json["jobId"]), trace


async def stop_services(rig):
    """Off the event loop, on which the collector has to take their last spans."""
    replicas = [each for name in SERVICES for each in rig.stack.replicas(name) if each.running]
    for replica in replicas:
        replica.terminate()
    return [await asyncio.to_thread(each.wait, 8) for each in replicas]


def log_lines(rig):
    lines = (line.partition(" | ")[2] for line in rig.stack.logs().splitlines())
    return [json.loads(line) for line in lines if line.startswith('{"service"')]


async def test_a_plan_is_one_trace_from_the_caller_to_the_bill(
    new_rig, collector, inbox, monkeypatch
):
    # The launcher passes on the shell's variables. Compose passes those that are unset as empty.
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-api-key=collectors%20key")
    env = collector.env | inbox.env | {"OTEL_TRACES_SAMPLER": "", "OTEL_BSP_MAX_QUEUE_SIZE": ""}
    rig = await new_rig(env=env, replicas=PLANS_ONLY)
    await rig.sim.script(Fault("cut", after_weeks=2))

    job, trace = await start_traced(runner := rig.runner())
    await job.plan()
    usage = await rig.usage_of(runner, at_least=2)
    (webhook,) = await inbox.until_received(1)
    await stop_services(rig)

    # Polls, health checks and periodic tasks have added none.
    assert {span.trace_id for span in collector.spans} == {trace.id}
    cut, whole = collector.of(trace.id, "chat ")
    for call, billed, row in zip((cut, whole), await rig.calls(), usage, strict=True):
        path = await collector.until_path(call, to=trace.span_id)
        assert path == [*ACCEPTED, *WRITTEN, f"chat {billed.model}"]
        assert UUID(billed.trace_id) == row["trace_id"] == UUID(trace.id)
        assert call.attributes["paceline.call.id"] == str(row["id"])
    assert (cut.failed, cut.attributes["error.type"], whole.failed) == (True, "cut", False)
    assert (
        whole.attributes.items()
        >= {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": "default",
            "gen_ai.request.model": row["model"],
            "gen_ai.request.stream": True,
            "gen_ai.output.type": "json",
            "gen_ai.response.model": row["answered_by"],
            "gen_ai.response.finish_reasons": ["stop"],
            "gen_ai.usage.input_tokens": row["prompt_tokens"],
            "gen_ai.usage.output_tokens": row["completion_tokens"],
            "server.address": LOOPBACK,
        }.items()
    )
    for name in ("plans.block.finished process", "plans.job.completed process", "send webhook"):
        span, *_redelivered = collector.of(trace.id, name)
        assert (await collector.until_path(span, to=trace.span_id))[:3] == ACCEPTED
    assert len(collector.of(trace.id, "usage.call process")) >= 2
    assert webhook.headers["traceparent"].startswith(f"00-{trace.id}-")
    names = {span.resource["service.name"] for span in collector.spans}
    assert names == {f"paceline-{each}" for each in SERVICES if each != "coach-stream"}
    assert {each.headers["x-api-key"] for each in collector.requests} == {"collectors key"}
    about_it = [line for line in log_lines(rig) if line.get("job_id") == job.id]
    assert len(about_it) >= 6
    assert {(line["trace_id"], line["otel_trace_id"]) for line in about_it} == {
        (str(UUID(trace.id)), trace.id)
    }
    assert "library reported" not in rig.stack.logs()


async def test_plans_and_chats_that_share_transactions_keep_their_own_traces(new_rig, collector):
    rig = await new_rig(env=collector.env)
    import_settings(rig.stack, ROOMY)
    # One user's later plans are released by the ends of the earlier ones.
    runners = [rig.runner()] * 3 + [rig.runner() for _ in range(9)]
    started = await asyncio.gather(
        *(start_traced(runner, 16, injury=f"number {n}") for n, runner in enumerate(runners))
    )
    await asyncio.gather(*(job.plan() for job, _ in started))
    # A call that lasts has a row, and is reported through the outbox.
    await rig.sim.script(Fault("hang", times=8))
    chats = [CallersTrace() for _ in range(8)]
    answers = asyncio.gather(
        *(
            rig.runner().send(
                "POST", "/api/chat", json=chat_body(stream=True), headers=each.headers
            )
            for each in chats
        )
    )
    await rig.until_sql(
        "SELECT count(traceparent) = 8 FROM unreported_calls WHERE usage ->> 'route' = 'chat'"
    )
    await rig.sim.release()
    await answers
    await rig.until_sql("SELECT count(*) = 12 * 4 + 8 FROM usage")
    await rig.until_drained("USAGE"), await rig.until_drained("PLANS")
    await stop_services(rig)

    trace_of_work = {}
    for job, trace in started:
        generation_id = trace_of_work[trace.id] = str(await rig.generation_of(job))
        written = collector.of(trace.id, "write block")
        assert [each.attributes["paceline.generation.id"] for each in written] == [
            generation_id
        ] * 4
        counts = Counter(span.name for span in collector.of(trace.id))
        # On a busy machine, a message can be sent or delivered more than once.
        assert min(counts["plans.block.finished process"], counts["usage.call process"]) >= 4
        assert min(counts["plans.job.accepted send"], counts["plans.job.completed send"]) >= 1
    for message in await rig.messages("PLANS"):
        trace_id = message.headers["traceparent"].split("-")[1]
        assert trace_of_work[trace_id] == json.loads(message.data)["generationId"]
    for message in await rig.messages("USAGE"):
        assert UUID(json.loads(message.data)["traceId"]).hex in message.headers["traceparent"]
    for trace in chats:
        (call,) = collector.of(trace.id, "chat ")
        assert (await collector.until_path(call, to=trace.span_id))[:-1] == [
            "POST /api/chat",
            "rpc.coach-stream.chat send",
            "rpc.coach-stream.chat process",
            "answer",
        ]
        assert collector.of(trace.id, "usage.call process")
        # However many tokens it had.
        assert sum(not span.name.startswith("usage.call") for span in collector.of(trace.id)) == 8


async def test_a_trace_outlives_processes_and_messages(new_rig, collector):
    replicas = PLANS_ONLY | {"planner": 2, "block-generator": 2}
    rig = await new_rig(env=collector.env, replicas=replicas)
    first_planner, second_planner = rig.stack.replicas("planner")

    # Another replica sweeps the outbox, and another takes the block over.
    second_planner.kill()
    await rig.sim.script(Fault("hang", after_weeks=1))
    async with refusing_messages(rig, "PLANS"):
        job, trace = await start_traced(rig.runner())
        await collector.until_span(trace.id, ACCEPTED[-1])
        first_planner.kill()
    await asyncio.to_thread(second_planner.start)
    await job.until_weeks(1)
    (await holder_in(rig)).kill()
    await job.plan()
    (written,) = await collector.until_span(trace.id, "write block")
    (call,) = await collector.until_span(trace.id, "chat ")
    assert written.attributes["paceline.block.takeover"] is True
    assert (await collector.until_path(call, to=trace.span_id))[:-1] == ACCEPTED + WRITTEN
    await collector.until_span(trace.id, "usage.call process", 2)  # One is the lost call's.

    async def lose_message_of_new_job():
        async with refusing_messages(rig, "PLANS"):
            job, trace = await start_traced(rig.runner())
            await rig.sql("UPDATE blocks SET announced_at = now() + interval '1 hour'")
            await rig.sql("DELETE FROM outbox")
        return job, trace

    # The block is announced again.
    job, trace = await lose_message_of_new_job()
    await rig.sql("UPDATE blocks SET announced_at = now() - interval '1 hour'")
    await job.plan()
    (call,) = await collector.until_span(trace.id, "chat ")
    assert (await collector.until_path(call, to=trace.span_id))[:-1] == ACCEPTED + WRITTEN

    # An operator publishes the message, with no headers.
    job, trace = await lose_message_of_new_job()
    event = BlockRequested(generation_id=await rig.generation_of(job), block=0)
    async with rig.nats() as client:
        await client.jetstream().publish(event.subject, event.to_json())
    await job.plan()
    (call,) = await collector.until_span(trace.id, "chat ")
    assert (await collector.until_path(call, to=trace.span_id))[:-1] == [*ACCEPTED, "write block"]

    # The plan was stored before tracing was on.
    job, trace = await lose_message_of_new_job()
    await rig.sql("UPDATE generations SET traceparent = NULL")
    await rig.sql("UPDATE blocks SET announced_at = now() - interval '1 hour'")
    await job.plan()

    # An operator retries a failed job.
    await rig.sim.script(Fault("http_error", status=400, times=None))
    job, trace = await start_traced(rig.runner())
    assert (await job.outcome())["status"] == "failed"
    await rig.sim.clear_faults()
    await rig.admin("POST", f"/jobs/{job.id}/retry")
    await job.plan()
    await until(lambda: any(not call.failed for call in collector.of(trace.id, "chat ")))


async def test_no_span_holds_a_runners_data_or_a_key(new_rig, collector, inbox):
    env = {
        "PACELINE_REVIEW_DELAY_SECONDS": "0",
        "PACELINE_TRUSTED_PROXIES": LOOPBACK,
        # Not even if the instrumentation is told to record every header, under both sets of names.
        "OTEL_SEMCONV_STABILITY_OPT_IN": "http/dup",
        "OTEL_INSTRUMENTATION_HTTP_CAPTURE_HEADERS_SERVER_REQUEST": ".*",
        "OTEL_INSTRUMENTATION_HTTP_CAPTURE_HEADERS_CLIENT_REQUEST": ".*",
        "OTEL_PROPAGATORS": "tracecontext,baggage",
    }
    rig = await new_rig(env=collector.env | inbox.env | env)
    me = Me(runner := rig.runner(ip="203.0.113.77"))
    headers = CallersTrace().headers | {
        "tracestate": "vendor=private-state",
        "baggage": "name=private-baggage",
        "User-Agent": "private-agent",
        "Host": "private-host",
    }

    async def send(method, path, **options):
        return await runner.send(method, path, headers=headers, **options)

    async def hang_up(request):
        request.transport.close()
        await inbox.released.wait()

    inbox.answers.append(hang_up)
    await me.send("PUT", "", {"autoAdapt": True, "clientReference": "private-reference"})
    saved = await me.save_plan(4, injury="private-knee")
    workout = saved["plan"]["weeks"][2]["workouts"][0]["id"]
    await send("PATCH", f"/api/me/plan/workouts/{workout}", json={"painNote": "private-pain"})
    await me.until_revision(2)
    for path, body in BODIES.items():
        assert (await send("POST", path, json=body())).status == 200
    answer = await send("POST", "/api/chat", json=chat_body(prompt="private-question"))
    await rig.sim.script(Fault("error_frame"))
    await send("POST", "/api/chat", json=chat_body(prompt="private-question", stream=True))
    await send("POST", SYNCHRONOUS, json=plan_request(raceType="private-race"))
    job_ids = [str(row["id"]) for row in await rig.sql("SELECT id FROM jobs")]
    await send("GET", f"{JOBS}/{job_ids[0]}", params={"note": "private-query"})
    await send("GET", f"{JOBS}/{uuid4()}")
    feed = (await send("POST", "/api/me/calendar")).json["url"].rpartition("/")[2]
    assert (await send("GET", f"/calendar/{feed}")).status == 200
    code = (await send("POST", "/api/pairings")).json["code"]
    assert (await send("POST", "/pair", json={"code": code})).status == 200
    await send("GET", "/api/private-path")
    await rig.admin("POST", f"/users/{runner.id}/block", {})
    await rig.admin("DELETE", f"/users/{runner.id}")
    await stop_services(rig)

    names = {span.name for span in collector.spans}
    assert {"GET /calendar/{secret}.ics", "POST /pair", f"GET {JOBS}/{{id}}"} <= names
    failed = {(span.service, span.name) for span in collector.spans if span.failed}
    assert {("planner", "POST"), ("coach-stream", "answer")} <= failed
    assert not [name for _, name in failed if name.startswith("rpc.")]  # A 404 is no failure.
    (adaptation,) = [span for span in collector.spans if span.name == "automatic adaptation"]
    assert collector.of(adaptation.trace_id, "chat ")
    secrets = [
        *("private", runner.id, hash_of_user(runner.id.encode()), runner.ip, workout, *job_ids),
        *(rig.stack.app_key, rig.stack.admin_key, "simulated", SECRET, "url-token", "/v1"),
        *(feed.removesuffix(".ics"), code, answer.json["response"][:20], "Traceback", "://1"),
    ]
    assert [each for each in secrets if each.encode() in collector.received] == []
    passed_on = [each.headers for each in (*inbox.received, *await rig.messages("PLANS"))]
    assert "private" not in str(passed_on)


async def test_what_a_caller_sends_decides_only_the_trace(new_rig, collector, inbox):
    env = collector.env | {"PACELINE_LLM_BASE_URL": inbox.url.partition("?")[0]}
    rig = await new_rig(env=env, replicas=COACH_ONLY, simulate=False)
    good, unsampled, ignored = CallersTrace(), CallersTrace(flags="00"), str(uuid4())

    async def trace_id_for(headers):
        answer = await rig.runner().send("GET", "/api/config", headers=headers)
        assert answer.status == 200
        return UUID(answer.headers["X-Trace-Id"]).hex

    assert await trace_id_for(good.headers | {"X-Trace-Id": ignored}) == good.id
    assert await trace_id_for(unsampled.headers) == unsampled.id
    malformed = ["", "junk", "é" * 55, f"00-{good.id}", f"00-{good.id}-{'0' * 16}-01"]
    malformed += [f"ff-{good.id}-{good.span_id}-01", f"00-{'0' * 32}-{good.span_id}-01"]
    fresh = [await trace_id_for({"traceparent": each, "X-Trace-Id": ignored}) for each in malformed]
    assert len({*fresh, good.id, UUID(ignored).hex, "0" * 32}) == len(malformed) + 3
    for host in ("", "a:b", "[", "a b", "a:99999", "é..é", "xn--", "u:p@h", "a/b?c#d"):
        await trace_id_for({"Host": host})
    await rig.runner().send("POST", "/api/chat", json=chat_body(), headers=good.headers)
    await stop_services(rig)

    for trace_id in fresh:
        assert [span.parent_id for span in collector.of(trace_id, "GET /api/config")] == [""]
    assert collector.of(unsampled.id) == []
    calls = [each for each in inbox.received if each.path.endswith("/chat/completions")]
    assert (
        {each.headers["traceparent"].split("-")[2] for each in calls}
        == {span.id for span in collector.of(good.id) if span.name == "POST"}
        != set()
    )


async def test_a_stopping_service_sends_its_spans_to_the_traces_endpoint(new_rig, collector):
    env = {
        "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": f"{collector.url}/own/path",
        "OTEL_BSP_SCHEDULE_DELAY": "600000",
        "OTEL_SERVICE_NAME": "coaching",
        "OTEL_TRACES_SAMPLER": "parentbased_traceidratio",
        "OTEL_TRACES_SAMPLER_ARG": "0",
    }
    rig, trace = await new_rig(env=env, replicas=COACH_ONLY), CallersTrace()
    for headers in (trace.headers, {}):
        await rig.runner().send("POST", "/api/chat", json=chat_body(), headers=headers)
    assert collector.spans == []

    assert await stop_services(rig) == [0, 0, 0]

    assert {each.path for each in collector.requests} == {"/own/path"}
    assert {(s.trace_id, s.resource["service.name"], s.service) for s in collector.spans} == {
        (trace.id, "coaching", service) for service in ("gateway", "quota", "coach-stream")
    }


@pytest.mark.parametrize("state", ["silent", "gone"])
async def test_a_collector_that_is_down_holds_up_no_request_and_no_stop(new_rig, collector, state):
    collector.answering.clear()
    env = collector.env | {"OTEL_EXPORTER_OTLP_TIMEOUT": "600", "OTEL_PROPAGATORS": "not-installed"}
    if state == "gone":
        env["OTEL_EXPORTER_OTLP_ENDPOINT"] = f"http://{LOOPBACK}:{free_port()}"
    # A forked process would skip the hooks that run when Python exits.
    rig = await new_rig(env=env, replicas=COACH_ONLY, spawner=None)

    for _ in range(5):
        assert (await rig.runner().send("POST", "/api/chat", json=chat_body())).status == 200

    assert await stop_services(rig) == [0, 0, 0]
    assert bool(collector.requests) == (state == "silent")
