"""Adaptations of plans that have tune-ups, days away or no race."""

import pytest

from paceline_training.check import Runner, check_plan
from tests.properties import random_adaptations, random_interruptions
from tests.support.seeds import each_seed
from tests.unit.training.adapting import (
    adapted_file,
    first_result,
    longest_km,
    training_km,
    violations_of,
)
from tests.unit.training.test_interruptions import FRI, MON, SAT, away, on, race, request_with


@pytest.mark.slow
@pytest.mark.parametrize(
    "seed",
    [
        100067,
        100100,
        100186,
        100223,
        100224,
        100229,
        100280,
        101016,
        101054,
        101120,
        101306,
        102034,
        102199,
        103054,
    ],
)
def test_running_more_never_gives_less_in_an_interrupted_week(seed):
    random_adaptations.running_more_never_gives_less(seed)


def test_a_small_week_in_miles_grows_again_after_a_break():
    weeks = random_adaptations.case_of(100280).by_built_in_coach.plan.weeks

    assert training_km(weeks[17]) >= 1.3 * training_km(weeks[12])
    assert longest_km(weeks[17]) > longest_km(weeks[12])


@each_seed([49, 50, 66, 69, 82, 172, 214, 248, 264, 363, 388])
def test_an_adaptation_after_an_interrupted_start_passes_the_checker(seed):
    random_interruptions.an_adaptation_obeys_the_rules_and_the_old_plan(seed)


@pytest.mark.parametrize(("first_week", "weeks"), [(1, 3), (1, 8), (2, 4), (3, 6)])
def test_a_plan_with_an_early_gap_passes_with_no_facts_about_the_runner(first_week, weeks):
    request = request_with(unavailable=[away(first_week, MON, 7 * weeks)], longestRecentRunKm=24)

    assert check_plan(first_result(request).plan, Runner()) == []


@pytest.mark.parametrize(("first_week", "weeks"), [(7, 1), (7, 2), (5, 3)])
def test_a_runner_who_adapts_on_coming_back_keeps_the_planned_return(first_week, weeks):
    request = request_with(unavailable=[away(first_week, MON, 7 * weeks)])
    first, back = first_result(request), first_week + weeks

    result = adapted_file(first, request, on(back, MON), week=back)

    for new, old in zip(result.plan.weeks, first.plan.weeks, strict=True):
        if old.phase != "taper":
            assert (training_km(new), longest_km(new)) == (training_km(old), longest_km(old))


def test_a_lighter_week_beside_a_tune_up_keeps_its_mark():
    request = request_with(age=50, otherRaces=[race(5, SAT, 21.1)])

    result = adapted_file(first_result(request), request, on(2, MON), week=2)

    assert result.plan.weeks[5].lighter


@pytest.mark.parametrize("missed", [[], ["4-5"]])
def test_an_adaptation_with_no_race_speaks_of_none(missed):
    request = request_with(raceType="base")

    result = adapted_file(first_result(request), request, on(6, MON), week=6, missed=missed)

    assert "end date is unchanged" in result.to_json().decode()
    assert "race date" not in result.to_json().decode()


def test_a_taper_after_no_training_is_sized_for_anyone():
    random_interruptions.the_plan_obeys_the_rules_and_no_run_grows(172)


@each_seed([100173, 100189, 101006, 101096, 101122, 101212, 101268])
def test_an_adaptation_for_any_life_obeys_the_rules(seed):
    random_adaptations.never_more_than_the_old_plan(seed)


@pytest.mark.parametrize("later", [1, 2, 3])
@pytest.mark.parametrize(("first_week", "weeks"), [(7, 1), (7, 2), (5, 3), (10, 2)])
def test_a_runner_who_follows_the_return_loses_nothing_by_adapting(first_week, weeks, later):
    request = request_with(unavailable=[away(first_week, MON, 7 * weeks)])
    first, week = first_result(request), first_week + weeks + later

    result = adapted_file(first, request, on(week, MON), week=week)

    assert list(map(training_km, result.plan.weeks)) == list(map(training_km, first.plan.weeks))
    assert violations_of(result) == []


def test_a_current_week_that_days_away_cut_is_not_built_on():
    gap = away(7, MON, 14)
    request = request_with(unavailable=[gap])
    first = first_result(request)

    result = adapted_file(first, request, on(10, MON), week=10, unavailable=[gap, away(10, SAT, 2)])

    assert training_km(result.plan.weeks[10]) <= 1.2 * training_km(first.plan.weeks[8])


def test_a_full_week_before_days_away_is_not_taken_for_a_lighter_one():
    days = {"preferredDays": [3, 5, 7], "longRunDay": 7, "currentWeeklyVolumeKm": 22}
    request = request_with(**days, age=55, unavailable=[away(11, FRI, 10)])
    first = first_result(request)

    week = adapted_file(first, request, on(3, SAT), week=3).plan.weeks[9]

    assert (training_km(week), week.lighter) == (training_km(first.plan.weeks[9]), None)


def test_adapting_keeps_the_long_runs_beside_a_weekly_race():
    days = {"preferredDays": None, "trainingDaysPerWeek": 3, "longRunDay": None}
    request = request_with(**days, otherRaces=[race(week, SAT, 5) for week in range(1, 13)])
    first = first_result(request)

    result = adapted_file(first, request, on(10, SAT), week=10)

    assert longest_km(result.plan.weeks[10]) >= longest_km(first.plan.weeks[10]) - 1
