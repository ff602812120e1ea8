"""Race week in the iOS app, which ignores dates and assigns days itself."""

from datetime import date, timedelta
from itertools import combinations, product

import pytest

from paceline_contracts.adaptation import AdaptRequest
from paceline_contracts.goals import goal_of
from paceline_training.adaptation import assemble_adaptation
from paceline_training.brief import brief_for
from paceline_training.check import check_plan
from paceline_training.coach import write_weeks
from paceline_training.core.weekdays import weekday_of
from paceline_training.exports.saved_plan import read_plan
from paceline_training.skeleton import build_skeleton
from tests.unit.training.runners import MONDAY, NOW, plan_for, plan_request, runner_of

APP_METRES = {
    "5k": 5000,
    "10k": 10_000,
    "half_marathon": 21_100,
    "marathon": 42_195,
    "ultra": 50_000,
}
APP_DEFAULT_DAYS = [2, 4, 6, 7]
ALL_SETS_OF_DAYS = [list(days) for n in range(1, 8) for days in combinations(range(1, 8), n)]
THURSDAY = MONDAY + timedelta(3)
SUNDAY = date(2027, 2, 21)


def in_the_app(plan, start, race_day, days, race_type, *, skips_race_day=False):
    """Returns the plan as the app shows it. Whether the app skips race day is not known."""
    weeks = []
    for week in plan.weeks:
        first = start + timedelta(weeks=week.week_number - 1)
        dates = [first + timedelta((day - weekday_of(first)) % 7) for day in sorted(days)]
        others, shown = list(week.workouts), []
        if week is plan.weeks[-1]:
            measured = [each for each in others if each.target_distance]
            race = min(measured, key=lambda each: abs(each.target_distance - APP_METRES[race_type]))
            others.remove(race)
            shown.append((race, race_day))
            dates = [day for day in dates if not (skips_race_day and day == race_day)]
        shown += [pair for pair in zip(others, dates, strict=False) if pair[1] <= race_day]
        workouts = tuple(each.model_copy(update={"date": day}) for each, day in shown)
        weeks.append(week.model_copy(update={"workouts": workouts}))
    return plan.model_copy(update={"weeks": tuple(weeks)})


def race_week_runs(plan):
    workouts = plan.weeks[-1].workouts
    return [each for each in workouts if each.target_distance and not each.is_race]


def app_goal(start, race_day, days=APP_DEFAULT_DAYS, race_type="10k", **fields):
    usual = {
        "startDate": start,
        "targetDate": race_day,
        "preferredDays": days,
        "trainingDaysPerWeek": len(days),
        "raceType": race_type,
        "weeksCount": (race_day - start).days // 7 + 1,
    }
    return goal_of(plan_request(**usual | fields), NOW)


def assert_right_in_the_app(start, race_day, days, race_type, **fields):
    goal = app_goal(start, race_day, days, race_type, **fields)
    plan = plan_for(goal)
    runs = race_week_runs(plan)
    shown = in_the_app(plan, start, race_day, days, race_type)

    assert race_week_runs(shown) == runs
    assert all(run.date < race_day for run in runs)
    assert shown.weeks[-1].workouts[0] == plan.weeks[-1].workouts[0]
    assert check_plan(plan, runner_of(goal)) == []
    assert check_plan(shown, runner_of(goal)) == []
    skipping = in_the_app(plan, start, race_day, days, race_type, skips_race_day=True)
    if len(runs) > 1 or race_week_runs(skipping):
        assert check_plan(skipping, runner_of(goal)) == []
    if not runs:
        assert not race_week_runs(plan_for(goal.model_copy(update={"pads_race_week": False})))


@pytest.mark.slow
@pytest.mark.parametrize(("weeks_count", "some", "all_"), [(None, 100, 60), (12, 0, 0)])
def test_the_default_days_lose_runs_before_a_sunday_race_only_without_a_count(
    weeks_count, some, all_
):
    outcomes = []
    for race_type, offset, weeks in product(APP_METRES, range(7), (5, 6, 7, 8)):
        start, race_day = MONDAY + timedelta(offset), MONDAY + timedelta(weeks=weeks, days=-1)
        plan = plan_for(app_goal(start, race_day, race_type=race_type, weeksCount=weeks_count))
        shown = in_the_app(plan, start, race_day, APP_DEFAULT_DAYS, race_type)
        outcomes.append((len(race_week_runs(plan)), len(race_week_runs(shown))))

    assert len(outcomes) == 140
    assert sum(kept < written for written, kept in outcomes) == some
    assert sum(written and not kept for written, kept in outcomes) == all_


def test_with_a_thursday_start_the_friday_and_saturday_runs_reach_their_days():
    plan = plan_for(app_goal(THURSDAY, SUNDAY))

    listed = [(f"{each.date:%a}", each.is_placeholder) for each in plan.weeks[-1].workouts]
    shown = in_the_app(plan, THURSDAY, SUNDAY, APP_DEFAULT_DAYS, "10k").weeks[-1]

    assert listed == [("Sun", None), ("Mon", True), ("Wed", True), ("Fri", None), ("Sat", None)]
    assert [f"{each.date:%a}" for each in shown.workouts] == ["Sun", "Fri", "Sat"]
    assert shown.weekly_volume == sum(each.target_distance for each in shown.workouts) / 1000
    assert read_plan(plan.model_dump(by_alias=True)).weeks[-1].workouts == shown.workouts


@pytest.mark.parametrize("number", range(len(ALL_SETS_OF_DAYS)))
def test_any_set_of_days_comes_out_right(number):
    # Each pair of a start and a race weekday comes up at least twice.
    start, race_day = MONDAY + timedelta(number % 7), SUNDAY + timedelta(number // 7 % 7)

    assert_right_in_the_app(start, race_day, ALL_SETS_OF_DAYS[number], [*APP_METRES][number % 5])


@pytest.mark.parametrize(
    ("start", "target"),
    [
        ("2027-01-07T09:12:44Z", "2027-04-04T09:12:44Z"),
        ("2027-01-07T00:00:00-08:00", "2027-04-04T00:00:00-07:00"),
        ("2027-01-07T08:00:00Z", "2027-04-04T07:00:00Z"),
        ("2027-01-06T23:00:00Z", "2027-04-03T22:00:00Z"),
        ("2027-01-06T21:40:07Z", "2027-04-03T15:00:00Z"),
        ("2027-01-07T15:00:00Z", "2027-04-03T22:00:00Z"),
    ],
)
def test_timestamps_are_read_as_the_days_on_the_runners_phone(start, target):
    race_day = date(2027, 4, 4)

    assert_right_in_the_app(
        THURSDAY, race_day, APP_DEFAULT_DAYS, "10k", startDate=start, targetDate=target
    )


@pytest.mark.parametrize("days", [APP_DEFAULT_DAYS, [1, 3, 5, 7]])
def test_timestamps_a_whole_number_of_weeks_apart_lose_no_run(days):
    start = SUNDAY - timedelta(weeks=6)
    dates = {"startDate": f"{start}T09:00:00Z", "targetDate": f"{SUNDAY}T09:00:00Z"}
    plan = plan_for(app_goal(start, SUNDAY, days, **dates))

    shown = in_the_app(plan, start, SUNDAY, days, "10k")

    assert (len(plan.weeks), race_week_runs(shown)) == (6, race_week_runs(plan))
    assert race_week_runs(plan)


def test_a_count_changes_nothing_where_the_app_already_gets_it_right():
    assert app_goal(MONDAY, SUNDAY) == app_goal(MONDAY, SUNDAY, weeksCount=None)
    assert "pads_race_week" not in app_goal(THURSDAY, SUNDAY, weeksCount=None).model_dump_json()


@pytest.mark.parametrize("offset", range(7))
def test_the_apps_adaptation_loses_no_run_although_its_start_is_guessed(offset):
    start = MONDAY + timedelta(offset)
    for days_into_week in (0, 3, 6):
        body = plan_request(targetDate=SUNDAY, startDate=None, preferredDays=APP_DEFAULT_DAYS)
        weeks = {"currentWeekNumber": 2, "remainingWeeksCount": 5, "completedWeeks": []}
        as_the_app = {"targetDate": f"{SUNDAY}T08:30:00Z", "originalPlanName": "Spring half"}
        request = AdaptRequest.model_validate(body.to_wire() | weeks | as_the_app)
        today = start + timedelta(7 + days_into_week)
        goal = goal_of(request, NOW.replace(month=today.month, day=today.day))
        skeleton = build_skeleton(goal)
        drafts = write_weeks(brief_for(goal, skeleton, goal.week_numbers))
        plan = assemble_adaptation(goal, skeleton, drafts)

        shown = in_the_app(plan, start, SUNDAY, APP_DEFAULT_DAYS, "half_marathon")

        assert race_week_runs(shown) == race_week_runs(plan)
