"""Every adaptation is safe, for any plan and any history."""

from datetime import date, timedelta

from hypothesis import given
from hypothesis import strategies as st

from paceline import AdaptRequest
from paceline_training.adaptation import assemble_adaptation
from paceline_training.adaptation.starting_level import PastRun, PastWeek, restart_goal
from paceline_training.check import check_plan
from paceline_training.skeleton import build_skeleton
from tests.properties import random_adaptations
from tests.properties.strategies import errors, goals, patterns
from tests.support.seeds import each_seed
from tests.unit.training.adapting import server_answer
from tests.unit.training.example_plans import HALF
from tests.unit.training.runners import MONDAY, drafts_from, examples, runner_of


# The last three are rare: a very slow target, a long run that was only planned, a late pause.
@each_seed([*range(30), 4361, 5815, 18177])
def test_random_plans_and_histories_hold_every_property(seed):
    for holds in random_adaptations.PROPERTIES:
        holds(seed)


@each_seed(range(20))
def test_every_property_holds_with_tune_ups_days_away_and_any_race_or_none(seed):
    for holds in random_adaptations.PROPERTIES:
        holds(random_adaptations.FIRST_SEED_WITH_A_LIFE + seed)


metres = st.none() | st.integers(0, 400) | st.integers(0, 40_000) | st.floats(0, 10_000_000)


odd_workouts = st.lists(
    st.fixed_dictionaries(
        {"type": st.sampled_from(["easy_run", "long_run", "tempo", "cross_training", "other"])},
        optional={
            "targetDistance": metres,
            "targetDuration": metres,
            "targetPace": st.sampled_from(["0:00", "5:30", "fast"]),
            "intensity": st.sampled_from(["easy", "very_hard"]),
            "planned": st.fixed_dictionaries({"distance": metres, "duration": metres}),
            "actual": st.fixed_dictionaries(
                {"distance": st.floats(0, 1e7), "duration": st.just(9)}
            ),
            "skipped": st.booleans(),
            "date": st.dates(MONDAY, date(2027, 4, 30)),
        },
    ),
    max_size=4,
)


odd_weeks = st.fixed_dictionaries(
    {"workouts": odd_workouts},
    optional={
        "weeklyVolumeKm": st.floats(0, 2) | st.floats(0, 500),
        "phase": st.sampled_from(["base", "taper"]),
        "completionRate": st.floats(0, 1),
    },
)


@examples(40)
@given(st.integers(0, 11), st.lists(odd_weeks, min_size=1, max_size=3), st.integers(-1, 7))
def test_any_old_plan_that_the_contract_allows_gets_an_answer(current, patterns, day):
    weeks = [patterns[n % len(patterns)] | {"weekNumber": n} for n in range(1, 13)]
    history = {
        "currentWeekNumber": current,
        "remainingWeeksCount": 12 - current,
        "completedWeeks": weeks[: max(current - 1, 0)],
        "currentWeek": weeks[current - 1] if current else None,
        "originalRemainingWeeks": weeks[current:],
        "today": MONDAY + timedelta(weeks=current - 1, days=day),
    }

    plan = server_answer(AdaptRequest.model_validate(HALF.to_wire() | history))

    assert [week.week_number for week in plan.weeks] == list(range(current + 1, 13))
    assert all(run.target_distance > 0 for week in plan.weeks for run in week.workouts)


histories = st.lists(st.lists(st.floats(0, 30) | st.floats(0, 10_000), max_size=7), max_size=6)


@examples(80)
@given(goals, st.floats(0, 0.99), histories, patterns, errors)
def test_any_history_and_any_answer_give_a_sound_rest_of_the_plan(
    goal, progress, history, patterns, error
):
    current = int(progress * goal.weeks)
    past = [
        PastWeek(current - ago, 30, tuple(map(PastRun, runs)))
        for ago, runs in enumerate(history, 1)
    ]
    goal = restart_goal(goal, past, current_week=current, planned_km=None)

    skeleton = build_skeleton(goal)
    plan = assemble_adaptation(goal, skeleton, drafts_from(goal, skeleton, patterns, error))

    assert [week.week_number for week in plan.weeks] == list(range(current + 1, goal.weeks + 1))
    assert check_plan(plan, runner_of(goal)) == []
