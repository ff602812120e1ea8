"""An adaptation never hands a runner more than is safe, whatever their history."""

from datetime import date

import pytest

from paceline import AdaptRequest
from paceline_activities.run_log import LogOptions, read_rows
from paceline_activities.runs import LoggedRun
from paceline_activities.tables import read_table
from paceline_adapting.derived_goal import derived_goal
from paceline_cli.parsing.adaptation import adapt_request
from tests.unit.training.adapting import (
    adapted_file,
    first_result,
    longest_km,
    request_sent,
    server_answer,
    training_km,
    violations_of,
)
from tests.unit.training.example_plans import (
    HALF,
    HALF_PLAN,
    MARATHON,
    MARATHON_PLAN,
    log_of,
    sent_by_an_app,
    sizes,
)
from tests.unit.training.runners import MONDAY, codes_of, plan_request


def test_an_overdone_week_earns_a_warning_and_no_bigger_plan():
    result = adapted_file(HALF_PLAN, HALF, week=2, ran=["1=62"])

    assert sizes(result.plan.weeks) == sizes(HALF_PLAN.plan.weeks)
    assert "In week 1 you ran 62 km, where 35 km was planned" in result.adaptation.assessment
    assert codes_of(result.plan) == {"overdone_week"}
    assert result.adaptation.confidence_level == "medium"
    assert adapted_file(HALF_PLAN, HALF, week=2).adaptation.confidence_level == "high"


def test_one_run_far_over_the_long_run_earns_a_warning_too():
    result = adapted_file(HALF_PLAN, HALF, week=2, log=[LoggedRun(MONDAY, 33_000, 0)])

    assert "overdone_run" in codes_of(result.plan)
    assert max(map(longest_km, result.plan.weeks[1:3])) <= 15


def test_easy_runs_that_were_raced_are_no_proof_of_fitness():
    result = adapted_file(HALF_PLAN, HALF, week=3, log=log_of(HALF_PLAN.plan.weeks[:2], pace=270))

    [warning] = result.plan.warnings
    assert (warning.code, "4:30/km" in warning.message) == ("pace_from_runs", True)
    assert "takes 5:42/km as your easy pace" in warning.message


def test_without_the_old_weeks_the_planned_past_bounds_the_first_and_growth_follows():
    request = request_sent(HALF_PLAN, HALF, week=2, ran=["1=62"])

    weeks = sent_by_an_app(request, "originalRemainingWeeks", "today", "currentWeek").weeks

    assert 35 < training_km(weeks[0]) <= 38.5
    assert longest_km(weeks[0]) <= 15.4
    assert max(map(training_km, weeks)) == 50


def test_one_easing_does_not_lower_the_ceiling_for_good():
    eased = adapted_file(MARATHON_PLAN, MARATHON, week=10, missed=["7-9"])

    corrected = adapted_file(eased, MARATHON, week=10, missed=["none"])

    assert max(map(training_km, eased.plan.weeks[9:])) < 50
    assert sizes(corrected.plan.weeks) == sizes(MARATHON_PLAN.plan.weeks)


@pytest.mark.parametrize(
    ("change", "may_grow"),
    [
        ({"fitnessLevel": "advanced"}, True),
        ({"raceType": "marathon"}, True),
        ({"targetTimeSeconds": 5400}, False),
        ({"preferredDays": [1, 3, 5]}, False),
        ({"restrictions": ["no_consecutive_days"]}, False),
    ],
)
def test_only_a_bigger_goal_lifts_the_ceiling(change, may_grow):
    result = adapted_file(HALF_PLAN, HALF, week=2, **change)

    assert (max(map(training_km, result.plan.weeks)) > 50) is may_grow
    assert violations_of(result) == []


@pytest.mark.parametrize(
    "easing", [{"maxMinutesByDay": {3: 40}}, {"restrictions": ["no_consecutive_days"]}]
)
def test_going_back_to_the_first_terms_is_no_bigger_goal(easing):
    eased = adapted_file(HALF_PLAN, HALF, week=3, **easing)
    eased_goal = plan_request(**HALF.to_wire() | easing)

    back = adapted_file(eased, eased_goal, week=4, maxMinutesByDay={}, restrictions=[])

    assert back.goal_changed is None
    assert violations_of(back, HALF_PLAN.plan) == []


@pytest.mark.parametrize("week", [11, 12])
def test_a_second_adaptation_keeps_the_easy_weeks_and_lets_fitness_return_slowly(week):
    first = adapted_file(MARATHON_PLAN, MARATHON, week=10, missed=["4-9"])

    second = adapted_file(first, MARATHON, week=week)

    assert {run.intensity for each in second.plan.weeks[9:12] for run in each.workouts} == {"easy"}
    assert {run.intensity for run in second.plan.weeks[12].workouts} != {"easy"}
    before, low, now = (
        r.plan.paces["threshold"].min_seconds_per_km for r in (MARATHON_PLAN, first, second)
    )
    assert before + 5 < now < low


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ({}, ("easy_only",)),
        ({"injury": "heel"}, ("no_speed", "no_hills", "easy_only")),
        ({"restrictions": []}, None),
    ],
)
def test_stated_restrictions_last_until_a_request_lists_others(said, kept):
    old = first_result(plan_request(**HALF.to_wire(), restrictions=["easy_only"]))

    assert adapted_file(old, HALF, week=3, **said).plan.restrictions == kept


def test_a_plan_from_elsewhere_that_warns_of_an_injury_is_adapted_with_care():
    plan = first_result(plan_request(injury="shin")).plan.model_copy(update={"restrictions": None})

    assert derived_goal(plan).restrictions == ["no_speed", "no_hills"]
    assert derived_goal(HALF_PLAN.plan).restrictions is None


def test_an_app_that_changes_the_race_is_not_held_to_the_old_one():
    request = request_sent(HALF_PLAN, HALF, week=2, raceType="marathon")

    assert max(map(training_km, sent_by_an_app(request, "goalChanged").weeks)) > 50


@pytest.mark.parametrize("change", [{"injury": "shin pain"}, {"preferredDays": [*range(1, 8)]}])
def test_the_taper_neither_starts_later_nor_grows(change):
    request = plan_request(
        raceType="marathon",
        targetDate="2027-05-09",
        fitnessLevel="advanced",
        currentWeeklyVolumeKm=90,
        recentRace={"distanceMeters": 21_100, "timeSeconds": 5100},
        targetTimeSeconds=10_740,
    )
    old = first_result(request)

    taper = adapted_file(old, request, week=11, missed=["10"], **change).plan.weeks[15:]

    assert {week.phase for week in taper} == {"taper"}
    assert training_km(taper[0]) <= 74
    for new, before in zip(taper, old.plan.weeks[15:], strict=True):
        assert training_km(new) <= training_km(before)
        assert longest_km(new) <= longest_km(before)


def test_weeks_in_which_a_log_has_only_other_sports_were_missed():
    export = b"date,type,distance\n2027-01-05,bike,40\n2027-01-12,run,8\n"
    log = read_rows(read_table(export), LogOptions(today=date(2027, 1, 18)))

    request = adapt_request(
        HALF_PLAN,
        HALF,
        date(2027, 1, 18),
        week=3,
        missed=[],
        ran=[],
        log=log.runs,
        log_from=log.first_day,
    )

    assert [week.as_run().km for week in request.completed_weeks] == [0, 8]


def test_each_run_that_was_not_missed_leaves_the_restart_as_high_or_higher():
    runs = log_of(HALF_PLAN.plan.weeks[:6])

    def restart(missed):
        result = adapted_file(HALF_PLAN, HALF, week=7, log=runs[: len(runs) - missed])
        return training_km(result.plan.weeks[7])

    by_missed = [restart(missed) for missed in range(13)]
    assert by_missed == sorted(by_missed, reverse=True)
    assert by_missed[0] > by_missed[-1]


@pytest.mark.parametrize(
    "workouts",
    [
        [],
        [{"type": "easy_run"}, {"type": "tempo"}, {"type": "long_run"}],
        [{"type": "easy_run", "planned": {"duration": 3600}}] * 4,
        [{"type": "easy_run", "actual": {"distance": 0, "duration": 3600}}] * 4,
    ],
    ids=["no workouts", "no figures", "times only", "a treadmill"],
)
def test_a_week_with_a_full_completion_rate_was_run(workouts):
    weeks = [{"weekNumber": n, "completionRate": 1, "workouts": workouts} for n in range(1, 5)]
    history = {"currentWeekNumber": 5, "remainingWeeksCount": 7, "completedWeeks": weeks}

    plan = server_answer(AdaptRequest.model_validate(HALF.to_wire() | history))

    assert "missed" not in plan.adaptation.assessment
    assert 35 <= training_km(plan.weeks[0]) <= 44


def test_an_adaptation_that_was_told_no_distance_at_all_says_what_it_assumed():
    weeks = [{"weekNumber": 1, "completionRate": 1}]
    history = {"currentWeekNumber": 2, "remainingWeeksCount": 14, "completedWeeks": weeks}

    plan = server_answer(AdaptRequest.model_validate(plan_request(avgPace=6).to_wire() | history))

    assert [warning.code for warning in plan.warnings] == ["volume_assumed"]
    assert "about 30 km a week" in plan.warnings[0].message


def test_a_slow_beginner_is_not_taken_for_someone_who_never_ran():
    request = plan_request(
        raceType="5k", fitnessLevel="beginner", currentWeeklyVolumeKm=8, avgPace=9.5
    )
    old = first_result(request)

    new = adapted_file(old, request, week=10)

    assert max(map(longest_km, new.plan.weeks[10:])) == max(map(longest_km, old.plan.weeks))


def with_weeks(result, weeks):
    return result.model_copy(update={"plan": result.plan.model_copy(update={"weeks": weeks})})


def rules_of(result, original=None):
    return {(each.rule, each.week) for each in violations_of(result, original)}


def test_the_checker_sees_a_plan_that_grew_past_the_old_one():
    result = adapted_file(HALF_PLAN, HALF, week=2, ran=["1=62"])
    bigger = first_result(HALF.model_copy(update={"current_weekly_volume_km": 62}))
    grown = with_weeks(result, result.plan.weeks[:2] + bigger.plan.weeks[2:])
    without_old_weeks = grown.model_copy(update={"first_written_weeks": None})

    assert {(15, 3), (15, 5), (16, 11)} <= rules_of(grown)
    assert {rule for rule in rules_of(without_old_weeks) if rule[0] > 14} == {(15, 3)}
    assert rules_of(without_old_weeks, HALF_PLAN.plan) == rules_of(grown)


def test_the_checker_sees_a_taper_that_starts_later():
    result = adapted_file(HALF_PLAN, HALF, week=2)
    *earlier, taper, last = result.plan.weeks

    late = with_weeks(result, (*earlier, taper.model_copy(update={"phase": "peak"}), last))

    assert (rules_of(result), rules_of(late)) == (set(), {(16, 11)})


def test_the_checker_sees_a_week_under_way_that_was_left_at_its_old_size():
    result = adapted_file(MARATHON_PLAN, MARATHON, week=10, missed=["7-9"])

    stale = with_weeks(result, MARATHON_PLAN.plan.weeks[:10] + result.plan.weeks[10:])

    assert (rules_of(result), rules_of(stale)) == (set(), {(17, 10)})
