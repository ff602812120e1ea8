"""`make test-live`: a plan and a coach answer from whichever real provider the shell names.

It spends real tokens, so `make test` never collects it.
"""

import pytest

from paceline_contracts.plans import PlanResult
from paceline_llm import ProviderSettings
from paceline_training.check import Runner, check_plan
from tests.support.events import events_in, kinds_of, text_of
from tests.support.rig import rig_on

PATIENCE_SECONDS = 3_600

pytestmark = pytest.mark.timeout(PATIENCE_SECONDS)


@pytest.fixture
async def rig(new_stack, provider_env, monkeypatch):
    for name, value in provider_env.items():
        monkeypatch.setenv(name, value)
    assert ProviderSettings().configured, "Set OPENROUTER_API_KEY or PACELINE_LLM_BASE_URL."
    stack = new_stack(simulate=False, env={"PACELINE_LEASE_SECONDS": "15"})
    async with rig_on(stack, simulated=False) as live:
        yield live


async def show_calls(rig, runner):
    for call in await rig.usage_of(runner):
        fields = ("answered_by", "outcome", "prompt_tokens", "completion_tokens", "seconds")
        print(*(f"{name}={call[name]}" for name in fields))


async def test_a_short_plan_comes_through_and_is_sound(rig):
    runner = rig.runner()

    job = await runner.start(raceType="10k", trainingDaysPerWeek=3, currentWeeklyVolumeKm=20)
    outcome = await job.outcome(timeout=PATIENCE_SECONDS)

    await show_calls(rig, runner)
    assert outcome["status"] == "complete", outcome
    result = PlanResult.model_validate(outcome)
    for week in result.plan.weeks:
        for workout in week.workouts:
            print(workout.date, workout.target_distance, workout.name, "|", workout.description)
    assert not result.metadata.model_used.startswith("builtin/")
    assert [week.week_number for week in result.plan.weeks] == [1, 2, 3, 4]
    assert check_plan(result.plan, Runner(weekly_km=20, beginner=False)) == []


async def test_the_coach_answers(rig):
    runner = rig.runner()
    question = {"userQuestion": "How should I warm up for a 10K?", "language": "en", "data": {}}

    answer = await runner.send("POST", "/api/agent/chat", json=question)

    await show_calls(rig, runner)
    assert answer.status == 200, answer.text
    events = events_in(answer.text)
    print(text_of(events))
    assert kinds_of(events)[-1] == "done", events[-1]
    assert text_of(events).strip() or "function_result" in kinds_of(events)
