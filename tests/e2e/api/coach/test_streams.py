"""The coach and the chat routes: frames, failures, and a phone that drops."""

import asyncio
import json
from uuid import uuid4

import pytest

from paceline_contracts.messages.frames import REPLAY_SECONDS
from paceline_simulator.control import Fault
from paceline_simulator.responses.text import plain_text
from tests.support.app_bodies import chat_body, chat_v2_body, coach_body, readiness_body
from tests.support.events import events_in, kinds_of, next_block, text_of
from tests.support.rig import COACH_ONLY
from tests.support.waiting import until

COACH = "/api/agent/chat"
QUESTION = "How is my training going?"


def coach(method, key=None, after=None, question=QUESTION):
    headers = {"Idempotency-Key": key, "Last-Event-ID": after}
    return method("POST", COACH, json=coach_body(userQuestion=question), headers=headers)


async def test_the_coach_streams_text_and_then_a_workout_that_fits(rig, runner):
    answer = await coach(runner.send, question="Give me a 40 minute tempo workout")

    events = events_in(answer.text)
    assert answer.headers["Content-Type"] == "text/event-stream"
    assert answer.headers["X-RateLimit-User-Remaining"] == "1000"
    assert kinds_of(events) == ["content", "function_result", "done"]
    assert {event.id for event in events} == {None}
    workout = json.loads(events[-2].data)["result"]
    assert sum(step["duration"] for step in workout["steps"]) == workout["duration"] == 40
    (call,) = await rig.calls()
    assert call.models == ["openai/gpt-5.6-terra", "google/gemini-3.5-flash-lite"]
    assert call.max_tokens == 2000
    assert [tool["function"]["name"] for tool in call.parameters["tools"]] == ["generate_workout"]
    (usage,) = await rig.usage_of(runner, at_least=1)
    assert (usage["route"], usage["outcome"], usage["cost_usd"]) == (
        "coach",
        "answered",
        call.cost_usd,
    )


@pytest.mark.parametrize(
    ("fault", "kinds"),
    [
        ("empty_content", ["error"]),
        ("length_empty", ["error"]),
        ("error_first", ["error"]),
        ("length", ["content", "error"]),
        ("error_frame", ["content", "error"]),
        ("dropped", ["content", "error"]),
        ("no_done", ["content", "error"]),
    ],
)
async def test_an_answer_that_is_not_whole_ends_in_an_error_frame(rig, runner, fault, kinds):
    await rig.sim.script(Fault(fault))

    answer = await coach(runner.send)

    assert kinds_of(events_in(answer.text)) == kinds
    assert "Simulated provider error" not in answer.text
    assert len(await rig.calls()) == 1


async def test_a_failure_before_the_stream_is_a_json_error_in_our_own_words(rig, runner):
    await rig.sim.script(Fault("moderation"))

    answer = await coach(runner.send)

    assert answer.status == 500
    assert answer.json["message"] == "The model declined to answer this."


@pytest.mark.parametrize(
    ("path", "body"), [("/api/chat", chat_body(stream=True)), ("/api/chat/v2", chat_v2_body())]
)
async def test_the_chat_routes_stream_bare_content_with_no_fallback(rig, runner, path, body):
    answer = await runner.send("POST", path, json=body)

    *content, done = events_in(answer.text)
    assert (json.loads(content[0].data).keys(), done.data) == ({"content"}, "[DONE]")
    assert "models" not in (await rig.calls())[0].parameters


async def test_with_no_key_a_silence_is_covered_and_a_drop_closes_the_providers_stream(rig, runner):
    await rig.sim.script(Fault("hang"))

    async with coach(runner.open) as response:
        assert (await next_block(response)).startswith("data: ")
        while (await next_block(response)).startswith("data: "):
            pass
        assert (await rig.calls())[0].state == "hanging"
        response.close()

    (call,) = await rig.until_calls(1, "closed")
    (usage,) = await rig.usage_of(runner, at_least=1)
    assert (usage["outcome"], usage["cost_usd"]) == ("stopped", call.cost_usd)


async def test_with_a_key_the_answer_goes_on_and_is_replayed_for_nothing(rig, runner):
    key = "any text. *> will do"
    await rig.sim.script(Fault("hang"))
    async with coach(runner.open, key) as response:
        first = events_in(await next_block(response))
        response.close()
    await runner.send("GET", "/health")
    await rig.sim.release()
    await rig.until_calls(1, "finished")

    rest = events_in((await coach(runner.send, key, after=first[-1].id)).text)
    again = await coach(runner.send, key)

    whole = events_in(again.text)
    assert first + rest == whole
    assert [event.id for event in whole] == [str(number) for number in range(len(whole))]
    assert kinds_of(whole) == ["content", "done"]
    assert events_in((await coach(runner.send, key, after=whole[-1].id)).text) == whole[-1:]
    assert (len(await rig.calls()), again.headers["X-RateLimit-User-Remaining"]) == (1, "999")


async def test_ten_minutes_of_a_million_runners_answers_fit_the_stream_and_replay(rig, runner):
    answers_a_second, tokens_a_second = 175, 60
    await rig.sim.configure(
        tokens_a_second, most_frames_per_second=tokens_a_second, coach_text=plain_text(9)
    )
    async with rig.nats() as client:
        await client.jetstream().purge_stream("COACH")
        async with coach(runner.open, "key") as response:
            live = [await next_block(response) for _ in range(5)]
            # It joins when some frames are stored, some were missed, and some are still to come.
            resumed = await coach(runner.send, "key", after="2")
            whole = events_in("".join(live) + await response.text())
        replayed = await coach(runner.send, "key")
        stream = await client.jetstream().stream_info("COACH")

    assert (events_in(replayed.text), events_in(resumed.text)) == (whole, whole[3:])
    assert text_of(whole) == plain_text(9)
    assert stream.state.bytes * answers_a_second * REPLAY_SECONDS <= stream.config.max_bytes


async def test_twenty_at_once_under_one_key_are_one_call(rig, runner):
    key = str(uuid4())

    answers = await asyncio.gather(*(coach(runner.send, key) for _ in range(20)))

    assert len({answer.text for answer in answers}) == 1
    assert text_of(events_in(answers[0].text))
    assert len(await rig.calls()) == 1


async def test_a_key_is_for_one_user_one_question_and_ten_minutes(rig, runner):
    key = str(uuid4())
    await coach(runner.send, key)

    assert (await coach(runner.send, key, question="And my sleep?")).status == 409
    assert (await coach(runner.send, key, after="first")).status == 400
    assert (await coach(rig.runner().send, key, after="0")).status == 410
    await rig.sql("UPDATE chats SET created_at = created_at - interval '11 minutes'")
    assert (await coach(runner.send, key)).status == 410
    assert len(await rig.calls()) == 1


async def test_an_answer_whose_start_is_gone_is_an_error_and_no_second_call(rig, runner):
    key = str(uuid4())
    await coach(runner.send, key)
    async with rig.nats() as client:
        await client.jetstream().purge_stream("COACH", keep=1)

    assert (await coach(runner.send, key)).status == 500
    assert len(await rig.calls()) == 1


async def test_hundreds_are_answered_at_once_beside_one_who_does_not_read(rig, runner):
    await rig.sim.script(Fault("hang", times=None))
    body = chat_body(stream=True, systemPrompt="Be brief.")

    async with runner.open("POST", "/api/chat", json=body):
        crowd = asyncio.gather(*(runner.send("POST", "/api/chat", json=body) for _ in range(200)))
        await rig.until_calls(201, "hanging")
        await rig.sim.release()

        assert {events_in(answer.text)[-1].data for answer in await crowd} == {"[DONE]"}
    assert len(await rig.usage_of(runner, at_least=201)) == 201


async def test_replicas_can_stop_and_die_under_open_streams(new_rig):
    rig = await new_rig(replicas=COACH_ONLY | {"gateway": 2}, env={"PACELINE_ANSWER_SLOTS": "2"})
    runner = rig.runner()
    elsewhere = rig.runner(gateway=1, id=runner.id)
    (replica,) = rig.stack.replicas("coach-stream")
    await rig.sim.script(Fault("hang", times=None))

    # A gateway dies: the chat with no key is stopped, and the keyed one goes on at the other.
    async with coach(runner.open, "kept"), coach(runner.open):
        refusal = await coach(elsewhere.send)
        assert (refusal.status, refusal.headers["Retry-After"]) == (503, "2")
        rig.stack.replicas("gateway")[0].kill()
    await rig.until_calls(1, "closed")
    async with coach(elsewhere.open, "kept") as response:
        replica.terminate()
        await until(lambda: "stopping" in replica.log())
        await rig.sim.release()
        assert kinds_of(events_in(await response.text())) == ["content", "done"]
    replica.wait()
    assert len(await rig.calls()) == 2

    replica.start()
    async with coach(elsewhere.open, "lost") as response:
        await rig.until_sql(
            "SELECT count(*) FROM unreported_calls WHERE usage ->> 'outcome' = 'lost'"
        )
        replica.kill()
        morning = await elsewhere.send("POST", "/api/daily-readiness", json=readiness_body())
        assert (morning.status, morning.json["coachingSource"]) == (200, "fallback")
        replica.launch()
        assert kinds_of(events_in(await response.text())) == ["content", "error"]

    await rig.sql("UPDATE unreported_calls SET due_at = now()")
    usage, calls = await rig.usage_of(runner), await rig.calls()
    assert [each["outcome"] for each in usage] == ["answered", "stopped", "lost"]
    assert [each["cost_usd"] for each in usage] == [call.cost_usd for call in calls]
