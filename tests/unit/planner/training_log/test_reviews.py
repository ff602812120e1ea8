from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from paceline_planner.training_log.review_rules import is_on_track_with, next_daily_review
from tests.unit.planner.training_log.athlete import MON, SAT, SUN, THU, TUE, WED, Athlete, day


def after_a_break():
    """Returns a runner who missed week 4, and whose plan was adapted on the Monday after."""
    athlete = Athlete()
    athlete.run_weeks(1, 2, 3)
    athlete.adapt(5)
    return athlete


def easy_pace(state):
    return state.outline.paces["easy"].max_seconds_per_km


@pytest.mark.parametrize("share", [0.75, 1, 1.15])
def test_a_runner_who_follows_the_plan_never_has_a_cause(share):
    athlete, found = Athlete(), set()
    for workout in athlete.state.workouts:
        week, weekday = athlete.state.week_of(workout.date), workout.date.weekday()
        athlete.run(week, weekday, share * workout.metres / 1000)
        found |= {athlete.review(week, weekday + later).outcome for later in (0, 1)}

    assert found == {"on_track", "too_late"}


def test_with_nothing_recorded_nothing_is_missed():
    assert Athlete().reasons(9) == "no_records"


def test_weeks_before_the_first_record_are_not_missed():
    athlete = Athlete()
    athlete.run_weeks(6)

    assert athlete.reasons(7) == "on_track"


def test_one_skipped_workout_does_not_turn_silence_into_missed_training():
    athlete = Athlete()
    athlete.mark(1, TUE, status="skipped")

    assert athlete.reasons(5) == "on_track"


def test_a_week_that_is_marked_skipped_is_missed_training_with_no_run_recorded():
    athlete = Athlete()
    for weekday in (TUE, THU, SAT, SUN):
        athlete.mark(3, weekday, status="skipped")

    assert athlete.reasons(4) == ["missed_training"]


def test_one_missed_long_run_is_no_cause_but_two_in_a_row_are():
    athlete = Athlete()
    athlete.run_weeks(1, 2, 3)
    athlete.runs = [run for run in athlete.runs if run.day not in (day(2, SUN), day(3, SUN))]

    assert athlete.reasons(3, TUE) == "on_track"
    # On Monday, Sunday's run can still be made up.
    assert athlete.reasons(4, MON) == "on_track"
    assert athlete.reasons(4, TUE) == ["missed_training"]


def test_a_holiday_that_the_plan_knows_of_is_not_missed_training():
    athlete = Athlete(unavailable=[{"from": day(4), "to": day(5, SUN)}])
    athlete.run_weeks(1, 2, 3)

    assert {athlete.reasons(week, TUE) for week in (5, 6)} == {"on_track"}


def test_a_break_gets_one_adaptation_and_then_the_plan_waits():
    athlete = after_a_break()

    assert athlete.history[0].was_for("missed_training")
    assert athlete.km(6) < athlete.km(6, athlete.first)
    assert {athlete.reasons(week, TUE) for week in range(5, 16)} == {"waiting"}


def test_a_return_in_the_same_week_needs_no_second_adaptation():
    athlete = after_a_break()
    athlete.run(5, SUN, 5)

    assert athlete.reasons(6, TUE) == "on_track"


def test_a_return_after_more_weeks_is_adapted_to_once():
    athlete = after_a_break()
    expected = athlete.km(9)
    athlete.run(8, THU, 4)
    reasons = athlete.reasons(8, THU)
    athlete.adapt(8, THU)
    athlete.runs += [run for run in _as_planned(athlete, 8) if run.day > day(8, THU)]

    assert reasons == ["returned"]
    assert athlete.km(9) < expected
    assert athlete.reasons(9, TUE) == "on_track"


def _as_planned(athlete, week):
    other = Athlete()
    other.state = athlete.state
    other.run_weeks(week)
    return other.runs


def test_a_second_break_is_a_new_cause():
    athlete = after_a_break()
    athlete.run_weeks(5, 6)

    assert athlete.reasons(8) == ["missed_training"]


def test_an_adaptation_that_was_undone_is_not_made_again():
    athlete = after_a_break()
    athlete.state = athlete.first

    assert athlete.reasons(5, TUE) == "waiting"


def test_late_runs_are_a_cause_once_and_show_whether_the_old_plan_was_kept_up():
    athlete = after_a_break()
    athlete.run_weeks(4)

    assert athlete.reasons(5, TUE) == ["late_runs"]
    assert is_on_track_with(athlete.training(day(5, TUE)), athlete.first, day(5))
    assert not is_on_track_with(athlete.training(day(6, TUE)), athlete.first, day(5))

    reduced = athlete.state
    athlete.adapt(5, TUE)
    assert athlete.km(6) > athlete.km(6, reduced)
    athlete.state = reduced
    assert athlete.reasons(5, WED) == "on_track"


def test_one_late_run_does_not_reopen_a_break():
    athlete = after_a_break()
    athlete.run(4, TUE, 6)

    assert athlete.reasons(5, TUE) == "waiting"


def test_a_failed_adaptation_is_tried_on_later_days_and_at_most_three_times_a_week():
    athlete, reasons = Athlete(), []
    athlete.run_weeks(1, 2, 3)
    for weekday in range(5):
        reasons.append(athlete.reasons(5, weekday))
        if reasons[-1] != "waiting":
            athlete.adapt(5, weekday, fails=True)
        assert athlete.reasons(5, weekday) == "waiting"

    assert reasons == [["missed_training"]] * 3 + ["waiting"] * 2


def test_a_runner_who_never_runs_on_a_weeks_last_day_gets_one_adaptation():
    athlete = Athlete()
    for week in range(1, 11):
        for weekday in (MON, TUE):
            if athlete.reasons(week, weekday) == ["missed_training"]:
                athlete.adapt(week, weekday)
        for workout in athlete.week(week):
            if workout.date < day(week, SUN):
                athlete.run(week, workout.date.weekday(), 0.9 * workout.metres / 1000)

    assert len(athlete.history) == 1


def test_pain_restricts_the_plan_once_and_more_if_it_goes_on():
    athlete = Athlete()
    athlete.run_weeks(1, 2, 3, 4)
    athlete.mark(5, TUE, pain=True, pain_note="no")
    assert athlete.reasons(5, TUE) == ["pain"]
    athlete.adapt(5, TUE)
    assert athlete.state.result.plan.restrictions == ("no_speed", "no_hills")

    athlete.run_weeks(5)
    athlete.mark(5, SAT, pain=True)
    assert {athlete.reasons(5, SAT), athlete.reasons(6, WED)} == {"on_track"}

    athlete.mark(6, THU, pain=True)
    athlete.adapt(6, THU)
    assert {"easy_only", "no_consecutive_days"} < set(athlete.state.result.plan.restrictions)
    athlete.run_weeks(6, 7)
    athlete.mark(8, athlete.week(8)[0].date.weekday(), pain=True)
    assert athlete.reasons(8, SUN) == "on_track"


def test_only_the_runner_lifts_the_restrictions_and_later_pain_is_a_new_cause():
    athlete = Athlete()
    athlete.run_weeks(1, 2, 3, 4)
    athlete.mark(5, TUE, pain=True)
    athlete.adapt(5, TUE)
    athlete.adapt(5, WED, age=41)
    assert athlete.state.result.plan.restrictions

    athlete.adapt(5, THU, injury=None)
    assert not athlete.state.result.plan.restrictions
    assert athlete.reasons(5, THU) == "on_track"
    athlete.mark(5, SAT, pain=True)
    assert athlete.reasons(5, SAT) == ["pain"]


@pytest.mark.parametrize(("is_cleared", "reasons"), [(True, ["pain"]), (False, "on_track")])
def test_pain_after_an_undo_is_new_if_the_runner_has_cleared_the_first_report(is_cleared, reasons):
    athlete = Athlete()
    athlete.run_weeks(1, 2, 3, 4)
    athlete.mark(5, TUE, pain=True)
    athlete.adapt(5, TUE)
    athlete.state = athlete.first
    athlete.mark(5, TUE, pain=not is_cleared)
    assert athlete.reasons(5, WED) == "on_track"

    athlete.mark(5, THU, pain=True)
    assert athlete.reasons(5, THU) == reasons


def test_three_runs_that_felt_too_hard_slow_the_paces_and_lower_the_peak():
    athlete = Athlete()
    athlete.run_weeks(1, 2, 3, 4)
    athlete.mark(4, TUE, felt="too_hard")
    athlete.mark(4, THU, felt="too_hard")
    athlete.mark(4, SUN, felt="hard")
    assert athlete.reasons(5) == "on_track"

    athlete.mark(3, SUN, felt="too_hard")
    assert athlete.reasons(5) == ["too_hard"]
    athlete.adapt(5)

    def peak(state):
        return max(athlete.km(week, state) for week in range(6, 16))

    assert easy_pace(athlete.state) == pytest.approx(1.04 * easy_pace(athlete.first), abs=2)
    assert peak(athlete.state) <= 0.9 * peak(athlete.first) + 0.5
    assert athlete.reasons(5, TUE) == "on_track"


@pytest.mark.parametrize(
    ("minutes", "is_race", "expected"),
    [
        (47, True, ["new_fitness"]),
        (49.5, True, "on_track"),
        (55, True, "on_track"),
        (47, False, "on_track"),
        (30, True, "on_track"),
    ],
)
def test_only_a_believable_race_shows_new_fitness(minutes, is_race, expected):
    athlete = Athlete()
    athlete.run_weeks(1, 2, 3, 4)
    athlete.run(4, WED, 10, 60 * minutes, is_race=is_race)

    assert athlete.reasons(5) == expected


def test_a_tune_up_needs_no_flag_and_sets_the_paces_once():
    athlete = Athlete(otherRaces=[{"date": day(4, SAT), "distanceKm": 10}])
    athlete.run_weeks(1, 2, 3, 4)
    athlete.runs = [run for run in athlete.runs if run.day != day(4, SAT)]
    athlete.run(4, SAT, 10, 46 * 60)
    athlete.adapt(4, SUN)

    assert athlete.history[0].was_for("new_fitness")
    assert easy_pace(athlete.state) < easy_pace(athlete.first)
    assert athlete.reasons(5) == "on_track"


def test_a_race_does_not_speed_up_the_plan_of_an_injured_runner():
    athlete = Athlete(injury="Sore shin")
    athlete.run_weeks(1, 2, 3, 4)
    athlete.run(4, WED, 10, 47 * 60, is_race=True)

    assert athlete.reasons(5) == "on_track"


@pytest.mark.parametrize("name", ["Pacific/Kiritimati", "America/New_York", "Asia/Kolkata"])
def test_reviews_come_once_each_morning_also_when_the_clocks_change(name):
    zone, times = ZoneInfo(name), [datetime(2027, 3, 10, 12, tzinfo=UTC)]
    for _ in range(8):
        times.append(next_daily_review("9f" * 16, zone, times[-1]).astimezone(UTC))

    local = [each.astimezone(zone) for each in times[1:]]
    assert [each.date() - local[0].date() for each in local] == [timedelta(n) for n in range(8)]
    assert {each.hour for each in local} <= {3, 4}


def test_one_missed_run_is_no_cause_even_if_it_is_most_of_the_week():
    athlete = Athlete(preferredDays=[4, 1])
    athlete.run_weeks(1, 2, 3)
    athlete.runs = [run for run in athlete.runs if run.day != day(3, SUN)]

    assert athlete.training(day(4, TUE)).shares_run()[3] < 0.5
    assert athlete.reasons(4, TUE) == "on_track"


def test_a_runner_who_always_runs_too_little_gets_one_adaptation_until_they_stop():
    athlete, adapted_in = Athlete(), []
    for week in range(1, 12):
        if athlete.review(week, TUE).outcome == "suggested":
            athlete.adapt(week, TUE)
            adapted_in.append(week)
        if week < 10:
            athlete.run_weeks(week, share=0.6)

    assert adapted_in == [3, 11]


def test_once_runs_have_come_late_a_silent_week_gets_another_week_to_arrive():
    athlete = after_a_break()
    athlete.run_weeks(4)
    athlete.adapt(5, TUE)
    athlete.run_weeks(5)

    assert athlete.reasons(7, SUN) == "on_track"
    assert athlete.reasons(8) == ["missed_training"]
    athlete.run(7, TUE, 5)
    assert athlete.reasons(7, TUE) == ["missed_training"]


def test_marks_on_a_reduced_plan_do_not_show_that_the_earlier_one_was_kept_up():
    athlete = after_a_break()
    for week in (4, 5, 6):
        for workout in athlete.week(week):
            athlete.mark(week, workout.date.weekday(), status="done")

    assert athlete.reasons(7) == ["late_runs"]
    assert not is_on_track_with(athlete.training(day(7)), athlete.first, day(5))


def test_runs_that_were_too_hard_a_week_ago_are_no_cause():
    athlete = Athlete()
    athlete.run_weeks(1, 2, 3, 4)
    for weekday in (THU, SAT, SUN):
        athlete.mark(3, weekday, felt="too_hard")

    assert athlete.reasons(4, SAT) == ["too_hard"]
    assert athlete.reasons(4, SUN) == "on_track"


def test_pain_is_acted_on_once_even_with_every_restriction_and_then_the_review_advises_rest():
    athlete = Athlete(restrictions=["easy_only", "no_consecutive_days"], preferredDays=[3, 5, 1])
    athlete.run_weeks(1, 2)
    athlete.mark(2, SUN, pain=True)
    assert athlete.reasons(2, SUN) == ["pain"]
    athlete.adapt(2, SUN)
    athlete.run_weeks(3)
    athlete.mark(4, TUE, pain=True)

    finding = athlete.review(4, TUE)
    assert athlete.km(3) < athlete.km(3, athlete.first)
    assert (finding.outcome, finding.message) == ("on_track", "pain_is_known")


def test_a_full_week_does_not_make_the_short_weeks_before_it_a_new_cause():
    athlete = Athlete()
    athlete.run_weeks(1, 2, share=0.6)
    athlete.adapt(3, TUE)
    athlete.run_weeks(3, 4, 5, share=0.6)
    athlete.run_weeks(6)
    assert athlete.reasons(7, TUE) == "on_track"

    athlete.run_weeks(7, 8, share=0.6)
    assert athlete.reasons(9, TUE) == ["missed_training"]
