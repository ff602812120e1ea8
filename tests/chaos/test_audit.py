"""The audit finds each kind of violation, and accepts a correct run."""

from datetime import UTC, datetime

from paceline_contracts.goals import goal_of
from paceline_contracts.plans import PlanRequest
from paceline_llm import Message
from paceline_simulator.billing import BilledCall, CallState
from paceline_training.drafting.brief import SoFar, brief_for
from paceline_training.drafting.prompt import user_prompt
from paceline_training.skeleton.build import build_skeleton
from tests.chaos.audit import InjectedFault, Waste, audit, marker, miscounted
from tests.support.api import plan_request

KILL = InjectedFault("kill", began=103.5, ended=103.5, victim_ports=frozenset({1}))
WEEK_TOKENS = 100
NAME = marker("plan", 1)


def prompt(weeks, adapts_from):
    goal = goal_of(PlanRequest.model_validate(plan_request(16)), datetime.now(UTC))
    so_far = adapts_from and SoFar(resumes_at_week=adapts_from)
    brief = brief_for(goal, build_skeleton(goal), weeks)
    return user_prompt(brief.model_copy(update={"injury": NAME, "so_far": so_far}))


def call(weeks, started, seconds=None, fault=None, port=1, *, adapts_from=None, trace_id=None):
    """Returns a call that writes a week a second, and is closed after `seconds` if given."""
    lasted = len(weeks) if seconds is None else seconds
    sent = weeks[: int(lasted)]
    return BilledCall.model_construct(
        weeks=weeks,
        weeks_sent=sent,
        weeks_sent_at=[started + count + 1 for count in range(len(sent))],
        messages=[Message("user", prompt(weeks, adapts_from))],
        trace_id=trace_id,
        prompt_tokens=700,
        completion_tokens=round(WEEK_TOKENS * lasted),
        whole_tokens=WEEK_TOKENS * len(weeks),
        state=CallState.FINISHED if seconds is None else CallState.CLOSED,
        fault=fault,
        client_port=port,
        started_at=started,
        ended_at=started + lasted,
    )


def test_a_crash_costs_a_prompt_and_the_week_being_written():
    findings = audit([call([1, 2, 3, 4], 100, 3.5), call([4], 107)], [KILL])

    assert (findings.saved_weeks_bought_again, findings.calls_with_no_cause) == (0, 0)
    assert findings.waste == {"kill": Waste(calls_cut=1, prompt=700, output=50, rest_of_closed=50)}
    assert (findings.minimum_prompt, findings.minimum_output) == (700, 400)
    assert findings.taken_over_at == {0: 107}


def test_only_a_week_sent_just_before_the_crash_is_excused():
    findings = audit([call([1, 2, 3, 4], 100, 3.5), call([1, 2, 3, 4], 107)], [KILL])

    assert (findings.saved_weeks_bought_again, findings.unsaved_weeks_bought_again) == (2, 1)


def test_no_other_fault_excuses_a_second_call():
    restart = InjectedFault("restart", began=102, ended=104)

    findings = audit([call([1, 2, 3, 4], 100, 3.5), call([4], 107)], [restart])

    assert findings.calls_with_no_cause == 1


def test_a_fifth_attempt_is_found():
    calls = [call([1, 2, 3, 4], start, 0.5, fault="hang") for start in range(5)]

    assert [audit(calls[:count], []).blocks_over_attempt_limit for count in (4, 5)] == [0, 1]


def test_a_freeze_excuses_only_the_frozen_generators_call_and_only_once():
    freeze = InjectedFault("freeze", began=101, ended=120, victim_ports=frozenset({1}))
    calls = [call([1, 2, 3, 4], 100), call([1, 2, 3, 4], 105, port=2), call([4], 110, port=2)]

    findings = audit(calls, [freeze])

    assert (findings.unsaved_weeks_bought_again, findings.saved_weeks_bought_again) == (4, 1)
    assert findings.calls_with_no_cause == 1


def test_a_duplicate_that_began_before_the_crash_is_not_excused_by_it():
    calls = [call([1, 2, 3, 4], 103, 0.5), call([1, 2, 3, 4], 103.1, port=2)]

    assert audit(calls, [KILL]).calls_with_no_cause == 1


def test_a_request_that_is_read_just_after_its_generator_died_belongs_to_that_crash():
    def unexplained(started, port):
        calls = [call([1, 2, 3, 4], started, 0, port=port), call([1, 2, 3, 4], 110, port=3)]
        return audit(calls, [KILL]).calls_with_no_cause

    assert [unexplained(103.9, 1), unexplained(103.9, 2), unexplained(105, 1)] == [0, 1, 1]


def test_a_call_before_its_retry_after_is_found():
    refused = call([1, 2, 3, 4], 100, 0, fault="http_error")

    audits = [audit([refused, call([1, 2, 3, 4], at)], []) for at in (100.9, 101.1)]

    assert [each.calls_too_soon for each in audits] == [1, 0]


def test_an_adaptation_has_blocks_of_its_own_which_are_audited_too():
    plan = [call([5, 6, 7, 8], 100), call([9, 10, 11, 12], 100)]
    first = call([6, 7, 8, 9], 110, adapts_from=6, trace_id="a")
    second = call([10, 11, 12], 110, adapts_from=6, trace_id="a")
    again = call([9], 120, adapts_from=6, trace_id="a")

    assert not audit([*plan, first, second], []).evidence
    assert audit([*plan, first, second, again], []).evidence == [[first, again]]


def test_usage_is_compared_with_the_bill_call_by_call():
    bill = [BilledCall.model_construct(id=name, cost_usd=2) for name in "ab"]

    assert miscounted(bill, [("a", 2), ("b", None)]) == 0
    assert miscounted(bill, [("a", 2), ("a", 2)]) == miscounted(bill, [("b", 3)]) == 1
