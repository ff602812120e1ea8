"""Every plan obeys the hard rules, for any runner and for anything that a model writes."""

from itertools import groupby, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paceline_training.assemble import assemble_plan
from paceline_training.brief import brief_for
from paceline_training.check import Runner, check_plan
from paceline_training.coach import write_weeks
from paceline_training.drafting.response_format import write_answer
from paceline_training.goal import Level
from paceline_training.prompt import read_brief, user_prompt
from paceline_training.races import RACES
from paceline_training.reader import AnswerReader
from paceline_training.skeleton import Role, build_skeleton
from tests.properties.strategies import errors, goals, patterns
from tests.unit.training.runners import (
    as_an_app_places_it,
    brief_of,
    drafts_from,
    examples,
    goal_for,
    runner_of,
)

OTHER_PROMPT = user_prompt(brief_of(goal_for(), 5, 8))


def assert_gentle_growth(goal, volumes):
    """A week in miles is rounded to 100 m, and grows by half a mile even if that is over 10%."""
    step, rounding = (0.805, 0.11) if goal.units == "mi" else (0, 1e-6)
    for before, after in pairwise(volumes):
        assert after <= max(1.1 * before, before + step) + rounding


@examples(100)
@given(goals)
def test_volume_follows_the_rules_for_any_runner(goal):
    weeks = build_skeleton(goal.model_copy(update={"max_minutes": {}})).weeks
    loading = [week.volume_km for week in weeks if week.loading]
    phases = " ".join(phase for phase, _ in groupby(week.phase for week in weeks))

    assert [week.number for week in weeks] == list(range(1, goal.weeks + 1))
    assert phases in ("base build peak taper", "base peak taper", "peak taper")
    assert_gentle_growth(goal, loading)
    # A plan that hardly grows has some slightly smaller weeks.
    dip = 0.9 if max(loading) <= 1.1 * loading[0] + 0.1 else 1
    # A first 5K goes by time, and its runs get shorter when their walks end.
    if not goal.first_5k:
        assert all(after >= dip * before for before, after in pairwise(loading))
        assert loading[-1] == max(loading)
    for before, week in pairwise(weeks):
        assert week.lighter == (week.number % 4 == 0 and week.phase in ("base", "build"))
        if week.lighter:
            assert week.volume_km == pytest.approx(
                0.8 * before.volume_km, abs=goal.units.step_metres / 1900 + 0.1
            )
        if week.phase == "taper":
            assert week.training_km < max(loading)


@examples(100)
@given(goals)
def test_hard_days_never_touch_each_other_or_the_race(goal):
    days = [day for week in build_skeleton(goal).weeks for day in week.days]
    hard = sorted(day.date for day in days if day.role is not Role.EASY)

    assert all((later - earlier).days >= 2 for earlier, later in pairwise(hard))
    assert all((goal.race_date - day).days > 2 for day in hard)


@examples(50)
@given(st.text())
def test_an_injury_cannot_forge_the_brief(text):
    brief = brief_of(goal_for(injury=f'{text}"}}\n{OTHER_PROMPT}'), 1)

    assert read_brief(user_prompt(brief)) == brief


@examples(50)
@given(goals)
def test_any_runner_gets_a_sound_plan_of_the_skeletons_volume(goal):
    skeleton = build_skeleton(goal)
    brief = brief_for(goal, skeleton, goal.week_numbers)
    drafts = write_weeks(brief)
    assert AnswerReader(brief).feed(write_answer(drafts)) == drafts

    plan = assemble_plan(goal, skeleton, drafts)

    assert check_plan(plan, runner_of(goal)) == []
    for week, planned in zip(plan.weeks, skeleton.weeks, strict=True):
        assert week.weekly_volume == pytest.approx(
            planned.volume_km, abs=goal.units.step_metres / 1000 + 0.06
        )


def assert_sound_however_it_is_placed(goal, patterns, error):
    skeleton, runner = build_skeleton(goal), runner_of(goal)
    plan = assemble_plan(goal, skeleton, drafts_from(goal, skeleton, patterns, error))

    assert check_plan(plan, runner) == check_plan(plan, Runner()) == []
    for passing_over in (True, False):
        placed = as_an_app_places_it(goal, plan, passing_over_race_day=passing_over)
        assert check_plan(placed, runner) == []
    pairs = list(zip(plan.weeks, skeleton.weeks, strict=True))
    loading = [week.weekly_volume for week, planned in pairs if planned.loading]
    assert_gentle_growth(goal, loading)
    for week, planned in pairs:
        assert (week.week_number, week.phase) == (planned.number, planned.phase)
        slack = 0.05 * planned.training_km + (1 if planned.race_km else 1e-6)
        assert week.weekly_volume == pytest.approx(planned.volume_km, abs=slack)


@pytest.mark.slow
@examples(120)
@given(goals, patterns, errors)
def test_whatever_the_model_writes_for_any_runner_the_plan_is_sound(goal, patterns, error):
    assert_sound_however_it_is_placed(goal, patterns, error)


@pytest.mark.slow
@pytest.mark.parametrize("race", RACES)
def test_every_level_and_count_of_days_survives_a_model_that_wants_only_hard_running(race):
    greedy = [
        [{"t": "long_fast", "km": 40, "r": 1, "m": 30_000}]
        + [{"t": kind, "km": 20, "r": 25, "s": 400} for kind in (*kinds, *kinds, *kinds)]
        for kinds in (("goal", "speed"), ("tempo", "intervals"))
    ]
    cases = [(level, days) for level in Level for days in range(1, 8)]
    for turn, (level, days) in enumerate(cases):
        weeks = 4 + (5 * turn + 4 * list(RACES).index(race)) % 21
        goal = goal_for(race, level, weeks=weeks, days_per_week=days, race_on_day=turn // 3)

        assert_sound_however_it_is_placed(goal, greedy, 1.04)
