"""Plans and adaptations for a runner who has tune-up races or days away."""

import json
from datetime import timedelta
from random import Random

import pytest

from paceline import PlanRequest
from paceline_contracts.goals import goal_of
from paceline_training.assembly.preview import preview_of
from paceline_training.check import check_plan
from paceline_training.core.units import HALF_MILE_METRES
from tests.properties import random_interruptions
from tests.properties.random_interruptions import training_km
from tests.support.seeds import each_seed
from tests.unit.training.adapting import adapted_file, first_result, request_sent, training_runs
from tests.unit.training.runners import (
    MONDAY,
    NOW,
    brief_of,
    codes_of,
    plan_for,
    plan_request,
    read_answer,
    runner_of,
)

MON, TUE, WED, THU, FRI, SAT, SUN = range(7)
MARATHON = {
    "raceType": "marathon",
    "targetDate": "2027-05-09",
    "preferredDays": [1, 3, 4, 5, 7],
    "longRunDay": 1,
    "currentWeeklyVolumeKm": 45,
    "avgPace": 5.6,
}


def on(week, day):
    return MONDAY + timedelta(weeks=week - 1, days=day)


def away(week, day, days):
    return {"from": on(week, day), "to": on(week, day + days - 1)}


def race(week, day, km):
    return {"date": on(week, day), "distanceKm": km}


def request_with(**fields):
    return plan_request(**MARATHON | fields)


def plan_with(**fields):
    """Returns an 18-week marathon plan, once it has passed the checker."""
    goal = goal_of(request_with(**fields), NOW)
    plan = plan_for(goal)
    assert check_plan(plan, runner_of(goal)) == []
    return plan


def by_date(plan):
    return {w.date: w for week in plan.weeks for w in week.workouts if not w.is_placeholder}


def is_easy(workout):
    return workout.intensity == "easy" and workout.type != "long_run"


def longest_km(week):
    return max(each.target_distance for each in week.workouts) / 1000


@pytest.fixture(scope="module")
def usual():
    return plan_with()


@pytest.mark.parametrize("day", range(7))
@pytest.mark.parametrize("km", [5, 21.1])
def test_a_tune_up_is_on_its_date_between_easy_days(usual, day, km):
    plan = plan_with(otherRaces=[race(11, day, km)])

    workouts, week = by_date(plan), plan.weeks[10]
    tune_up = workouts[on(11, day)]
    assert (tune_up.is_tune_up, tune_up.is_race, tune_up.intensity) == (True, False, "very_hard")
    assert tune_up.target_distance == 1000 * km
    assert tune_up.target_pace
    assert tune_up.steps[0].type == "warmup"
    near = (workouts.get(on(11, day + gap)) for gap in (-2, -1, 1, 2))
    assert all(is_easy(each) for each in near if each)
    assert [each for each in week.workouts if each.intensity != "easy"] == [tune_up]
    assert len(week.workouts) <= len(usual.weeks[10].workouts)
    assert week.weekly_volume <= usual.weeks[10].weekly_volume + 0.1
    assert "tune-up" in week.notes
    assert not any(code.startswith("tune_up") for code in codes_of(plan))


@pytest.mark.parametrize(("km", "long_runs"), [(5, 1), (21.1, 0)])
def test_only_a_long_tune_up_replaces_a_long_run_that_is_days_away(km, long_runs):
    week = plan_with(otherRaces=[race(11, WED, km)]).weeks[10]

    assert sum(w.type == "long_run" and not w.is_tune_up for w in week.workouts) == long_runs


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"otherRaces": [race(2, SUN, 42.195)]}, "tune_up_long"),
        ({"otherRaces": [race(3, SAT, 5)], "newRunner": True}, "tune_up_new_runner"),
        ({"otherRaces": [race(9, SAT, 10)], "restrictions": ["easy_only"]}, "tune_up_injury"),
        ({"otherRaces": [race(17, SUN, 21.1)]}, "tune_up_near_race"),
        (
            {"otherRaces": [race(9, SAT, 5)], "unavailable": [away(7, MON, 14)]},
            "tune_up_after_break",
        ),
    ],
)
def test_a_runner_who_is_not_ready_is_warned_and_runs_by_effort(fields, code):
    plan = plan_with(**fields)

    assert code in codes_of(plan)
    assert by_date(plan)[fields["otherRaces"][0]["date"]].target_pace is None


def test_two_tune_ups_in_a_week_are_both_kept_with_a_warning():
    plan = plan_with(otherRaces=[race(9, WED, 5), race(9, SUN, 10)])

    assert sum(bool(each.is_tune_up) for each in plan.weeks[8].workouts) == 2
    assert "tune_up_close" in codes_of(plan)


def test_no_app_takes_a_tune_up_in_race_week_for_the_race():
    last = plan_with(raceType="5k", otherRaces=[race(18, TUE, 5)]).weeks[-1]

    assert [each.is_race for each in last.workouts if each.target_distance == 5000] == [True]
    assert any(each.is_tune_up for each in last.workouts)


def test_days_away_have_no_runs_and_no_week_grows(usual):
    plan = plan_with(unavailable=[away(6, THU, 4)])

    assert by_date(plan).keys() == by_date(usual).keys() - {on(6, day) for day in range(THU, 7)}
    pairs = zip(plan.weeks, usual.weeks, strict=True)
    assert all(training_km(new) <= training_km(old) + 0.5 for new, old in pairs)
    assert "away" in plan.weeks[5].notes
    assert "preparation_unavailable" not in codes_of(plan)


def test_a_day_away_on_a_rest_day_changes_nothing(usual):
    assert plan_with(unavailable=[away(6, FRI, 1)]) == usual


def test_the_return_from_two_weeks_away_is_gentle():
    plan = plan_with(unavailable=[away(7, MON, 14)])

    before, *gap, first, second, third = plan.weeks[5:11]
    assert [[each.is_placeholder for each in week.workouts] for week in gap] == [[True], [True]]
    assert training_km(first) <= 0.71 * training_km(before)
    assert longest_km(first) <= 0.71 * longest_km(before)
    assert training_km(first) < training_km(second) < training_km(third)
    assert {each.intensity for each in (*first.workouts, *second.workouts)} == {"easy"}
    assert any(each.intensity != "easy" for each in third.workouts)
    assert max(map(longest_km, plan.weeks[8:-1])) >= 25
    assert "preparation_unavailable" in codes_of(plan)


def test_after_a_month_away_a_runner_does_not_start_from_nothing():
    weeks = plan_with(unavailable=[away(5, MON, 28)]).weeks

    assert 0.45 <= training_km(weeks[8]) / training_km(weeks[2]) <= 0.56


@pytest.mark.parametrize("gap", [away(1, MON, 10), away(16, MON, 18), away(1, WED, 120)])
def test_a_gap_at_the_start_in_the_taper_or_throughout_keeps_the_race(gap):
    days = by_date(plan_with(unavailable=[gap]))

    assert not any(gap["from"] <= day <= gap["to"] for day in days)
    assert days[on(18, SUN)].is_race


def test_a_new_runner_repeats_their_last_stage_after_a_break():
    weeks = plan_with(raceType="5k", newRunner=True, unavailable=[away(4, MON, 14)]).weeks

    def bout(week):
        return max(s.duration for w in week.workouts for s in w.steps if s.type == "interval")

    assert bout(weeks[5]) == bout(weeks[2]) < bout(weeks[7])


def test_the_preview_has_the_weeks_of_the_plan():
    fields = {"unavailable": [away(7, MON, 14)], "otherRaces": [race(13, SUN, 21.1)]}

    preview = preview_of(goal_of(request_with(**fields), NOW))

    volumes = [week.weekly_volume for week in plan_with(**fields).weeks]
    assert [week.weekly_volume for week in preview.weeks] == pytest.approx(volumes, abs=0.11)
    assert [week.runs for week in preview.weeks[6:8]] == [0, 0]


def test_a_model_may_leave_the_weeks_away_empty():
    goal = goal_of(request_with(unavailable=[away(7, MON, 14)]), NOW)

    weeks, problem = read_answer(json.dumps({"w7": [], "w8": []}), brief=brief_of(goal, 7, 8))

    assert ([week.number for week in weeks], problem) == ([7, 8], None)


@pytest.mark.parametrize("week", [3, 7, 8, 9, 10, 13, 14])
def test_a_runner_who_followed_the_plan_keeps_most_of_it(week):
    request = request_with(unavailable=[away(7, MON, 14)], otherRaces=[race(13, SUN, 21.1)])
    first = first_result(request)

    adapted = adapted_file(first, request, on(week, MON), week=week)

    assert "missed" not in adapted.adaptation.assessment
    assert not any(code.startswith("overdone") for code in codes_of(adapted.plan))
    for new, old in zip(adapted.plan.weeks, first.plan.weeks, strict=True):
        assert 0.8 * old.weekly_volume <= new.weekly_volume <= old.weekly_volume + 0.1


def test_adapting_does_not_take_the_same_days_away_twice():
    request = request_with(unavailable=[away(week, WED, 1) for week in range(1, 18)])
    first = first_result(request)

    adapted = adapted_file(first, request, on(7, MON), week=7)

    for new, old in zip(adapted.plan.weeks, first.plan.weeks, strict=True):
        assert training_km(new) >= 0.85 * training_km(old)


def test_a_tune_up_that_was_run_is_no_proof_of_a_long_run():
    request = request_with(otherRaces=[race(3, SUN, 30)])
    first = first_result(request)

    goal = goal_of(request_sent(first, request, on(4, MON), week=4), NOW)

    assert goal.longest_run_km == goal.restart.longest_done_km == longest_km(first.plan.weeks[1])


def test_dates_added_in_an_adaptation_change_the_current_week_too():
    request = request_with()
    changes = {"otherRaces": [race(6, SAT, 10)], "unavailable": [away(7, MON, 7)]}

    plan = adapted_file(first_result(request), request, on(6, WED), week=6, **changes).plan

    days = by_date(plan)
    assert days[on(6, SAT)].is_tune_up
    assert all(is_easy(days[on(6, day)]) for day in (THU, SUN))
    assert training_km(plan.weeks[6]) == 0
    assert {each.intensity for each in plan.weeks[7].workouts} == {"easy"}


# The last two are rare: a long run in the current week, and five rises after missed weeks.
@each_seed([*range(15), 1462067, 1684030])
def test_random_plans_and_their_adaptations_hold_every_property(seed):
    for holds in random_interruptions.PROPERTIES:
        holds(seed)


@pytest.mark.parametrize("day", [TUE, SAT])
@pytest.mark.parametrize(("km", "free_days"), [(21.1, 1), (30, 2), (42.2, 3), (50, 3)])
def test_the_days_after_a_long_tune_up_are_free_and_then_short(day, km, free_days):
    fields = {"raceType": "ultra", "currentWeeklyVolumeKm": 90, "preferredDays": [*range(1, 8)]}
    workouts = by_date(plan_with(otherRaces=[race(11, day, km)], **fields))

    after = [workouts.get(on(11, day + gap)) for gap in range(1, 1 + int(km // 5))]

    assert after[:free_days] == [None] * free_days
    assert all(0 < run.target_distance <= 8000 for run in after[free_days:])


@pytest.mark.parametrize(
    ("km", "advice"), [(5, "no food"), (21.1, "30–60 g"), (42.2, "about 60 g"), (50, "salt")]
)
def test_a_tune_up_says_what_to_eat(km, advice):
    workouts = by_date(plan_with(otherRaces=[race(11, SUN, km)]))

    assert advice in workouts[on(11, SUN)].description


@each_seed([7, 16, 31, 35, 42, 54])
def test_an_interrupted_plan_in_miles_and_its_adaptation_keep_to_half_miles(seed):
    random = Random(seed)
    request = random_interruptions.interrupted_request(random)
    request = PlanRequest.model_validate(request.to_wire() | {"units": "mi"})
    first = first_result(request)

    adapted = adapted_file(first, request, week=random.randrange(1, len(first.plan.weeks)))

    weeks = (*first.plan.weeks, *adapted.plan.weeks)
    metres = {run.target_distance or 0 for week in weeks for run in training_runs(week)}
    assert {each for each in metres if each > 5000 and each % HALF_MILE_METRES} == set()
