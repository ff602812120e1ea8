"""The judge must be able to find each kind of guilt, and to acquit."""

from paceline_llm import Message
from paceline_simulator.bill import BilledCall, CallState
from tests.chaos.judge import Strike, Waste, judge, mark

KILL = Strike("kill", began=103.5, ended=103.5, crashed_generator=True)
WEEK_TOKENS = 100


def call(weeks, started, seconds=None, fault=None):
    """It writes a week a second, and is closed if its time ends first."""
    lasted = len(weeks) if seconds is None else seconds
    sent = weeks[: int(lasted)]
    return BilledCall.model_construct(
        weeks=weeks,
        weeks_sent=sent,
        weeks_sent_at=[started + count + 1 for count in range(len(sent))],
        messages=[Message("user", mark("plan", 1))],
        prompt_tokens=700,
        completion_tokens=round(WEEK_TOKENS * lasted),
        whole_tokens=WEEK_TOKENS * len(weeks),
        state=CallState.FINISHED if seconds is None else CallState.CLOSED,
        fault=fault,
        started_at=started,
        ended_at=started + lasted,
    )


def test_a_crash_costs_a_prompt_and_the_week_being_written():
    verdict = judge([call([1, 2, 3, 4], 100, 3.5), call([4], 107)], [KILL])

    assert (verdict.saved_weeks_bought_again, verdict.calls_with_no_cause) == (0, 0)
    assert verdict.waste == {"kill": Waste(calls_cut=1, prompt=700, output=50, rest_of_closed=50)}
    assert (verdict.minimum_prompt, verdict.minimum_output) == (700, 400)
    assert verdict.taken_over_at == {0: 107}


def test_only_a_week_sent_just_before_the_crash_is_excused():
    verdict = judge([call([1, 2, 3, 4], 100, 3.5), call([1, 2, 3, 4], 107)], [KILL])

    assert (verdict.saved_weeks_bought_again, verdict.unsaved_weeks_bought_again) == (2, 1)


def test_no_other_fault_excuses_a_second_call():
    restart = Strike("restart", began=102, ended=104)

    verdict = judge([call([1, 2, 3, 4], 100, 3.5), call([4], 107)], [restart])

    assert verdict.calls_with_no_cause == 1


def test_a_fifth_rung_is_found():
    calls = [call([1, 2, 3, 4], start, 0.5, fault="hang") for start in range(5)]

    assert [judge(calls[:count], []).blocks_over_the_ladder for count in (4, 5)] == [0, 1]
