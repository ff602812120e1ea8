"""What the plan looks like after an adaptation, for each cause."""

import pytest

from paceline_adapting.relief import with_relief
from paceline_contracts.adaptation import AdaptResult
from paceline_planner.training_log import plan_changes
from paceline_planner.training_log.matching import StoredMark
from paceline_planner.training_log.plan_changes import move_workout
from paceline_planner.training_log.views import describe_adaptation
from paceline_training.i18n.translator import translator_for
from tests.properties.revisions import check_hard_rules, check_relief, check_the_past_stays
from tests.unit.planner.training_log.athlete import (
    FRI,
    MON,
    SAT,
    SUN,
    THU,
    TUE,
    WED,
    Athlete,
    day,
    morning,
)
from tests.unit.training.adapting import METADATA, server_answer

BY_PACE = {"recentRace": None, "avgPace": 6.5}


def adapt(athlete, week, weekday, **changes):
    """Returns the runner's training under the old plan and under the new."""
    old = athlete.training(day(week, weekday))
    athlete.adapt(week, weekday, **changes)
    return old, athlete.training(day(week, weekday))


def find_too_hard(athlete, week):
    for weekday in (THU, SAT, SUN):
        athlete.mark(week, weekday, felt="too_hard")


def easy_pace(training):
    return training.state.outline.paces["easy"].min_seconds_per_km


def test_pain_takes_a_fifth_off_next_week_and_the_distance_comes_back_slowly():
    athlete = Athlete()
    athlete.run_weeks(1, 2, 3, 4)
    athlete.mark(5, TUE, pain=True)

    old, new = adapt(athlete, 5, TUE)

    check_relief(old, new)
    for week, share in {5: 0.9, 6: 0.8, 7: 0.85}.items():
        assert new.planned_metres[week] <= share * old.planned_metres[week] + 50


def test_runs_that_were_too_hard_take_a_tenth_off_next_week():
    athlete = Athlete()
    athlete.run_weeks(1, 2, 3, 4)
    find_too_hard(athlete, 4)

    old, new = adapt(athlete, 4, SUN)

    check_relief(old, new)
    assert new.planned_metres[5] <= 0.9 * old.planned_metres[5] + 50


def test_pain_after_a_break_does_not_bring_back_the_first_plan():
    athlete = Athlete()
    athlete.run_weeks(1, 2, 3)
    athlete.adapt(5)
    athlete.run_weeks(5, 6, share=1.2)
    athlete.mark(6, SUN, pain=True)

    check_relief(*adapt(athlete, 6, SUN))


def test_a_later_adaptation_keeps_the_relief():
    athlete = Athlete()
    athlete.run_weeks(1, 2, 3, 4)
    athlete.mark(4, SUN, pain=True)
    athlete.adapt(4, SUN)

    old, new = adapt(athlete, 5, MON, age=41)

    assert new.planned_metres[5] <= old.planned_metres[5] + 50


def test_fast_easy_runs_do_not_speed_up_the_plan_of_a_runner_in_pain():
    athlete = Athlete(**BY_PACE)
    athlete.run_weeks(1, 2, 3, 4)
    athlete.mark(4, SUN, pain=True)

    old, new = adapt(athlete, 4, SUN)

    assert easy_pace(new) == pytest.approx(easy_pace(old), abs=1)


def test_a_break_does_not_bring_back_the_paces_that_were_too_hard():
    athlete = Athlete(**BY_PACE)
    athlete.run_weeks(1, 2, 3, 4)
    find_too_hard(athlete, 4)
    athlete.adapt(4, SUN)

    old, new = adapt(athlete, 6, TUE)

    assert athlete.history[-1].was_for("missed_training")
    assert easy_pace(new) >= easy_pace(old)


def test_runs_that_were_too_hard_do_not_raise_the_runners_own_ceiling():
    race = {"date": day(8, SUN), "distanceKm": 30}
    athlete = Athlete(peakWeeklyVolumeKm=20, otherRaces=[race])
    athlete.run_weeks(*range(1, 9))
    for workout in athlete.week(7)[-3:] + athlete.week(8)[:-1]:
        athlete.mark(athlete.state.week_of(workout.date), workout.date.weekday(), felt="too_hard")

    athlete.adapt(8, SAT)

    assert athlete.history[0].was_for("too_hard")
    assert athlete.state.request.peak_weekly_volume_km <= 20


@pytest.mark.parametrize("days_early", [0, 1])
def test_a_speed_session_that_hurt_stays_as_it_was_run_and_breaks_no_rule(days_early):
    athlete = Athlete()
    session = next(each for each in athlete.first.workouts if each.type == "intervals")
    week, weekday = athlete.first.week_of(session.date), session.date.weekday()
    athlete.run_weeks(*range(1, week))
    athlete.run(week, weekday - days_early, session.metres / 1000)
    athlete.marks[session.id] = StoredMark(pain_at=morning(day(week, weekday - days_early)))

    old, new = adapt(athlete, week, weekday - days_early)

    assert new.state.workout_with_id(session.id) == session
    check_the_past_stays(old, new)
    check_hard_rules(new.state)


def test_a_move_to_another_week_is_not_counted_twice_by_an_adaptation():
    athlete = Athlete()
    moved = athlete.workout(8, TUE)
    athlete.state = move_workout(athlete.state, moved.id, day(7, FRI))
    athlete.run_weeks(1, 2)

    athlete.adapt(3, age=41)

    as_written = athlete.state.result.first_written_weeks
    assert [week.weekly_volume_km for week in as_written[6:8]] == [
        athlete.km(week, athlete.first) for week in (7, 8)
    ]


def test_a_workout_that_was_moved_to_today_stays_there():
    athlete = Athlete()
    athlete.run_weeks(1, 2)
    athlete.run(3, TUE, athlete.workout(3, TUE).metres / 1000)
    moved = athlete.workout(3, THU)
    athlete.state = move_workout(athlete.state, moved.id, day(3, WED))

    athlete.adapt(3, WED, age=41)

    assert athlete.workout(3, WED).id == moved.id


def test_pain_keeps_the_race_of_a_runner_whose_paces_no_break_has_slowed():
    athlete = Athlete()
    athlete.run_weeks(1, 2, 3, 4)
    athlete.adapt(4, SUN, age=41)
    athlete.mark(5, TUE, pain=True)

    athlete.adapt(5, TUE)

    assert athlete.state.request.injury
    assert athlete.state.request.recent_race == athlete.first.request.recent_race


def test_a_summary_gives_a_week_away_in_km():
    athlete = Athlete()
    athlete.run_weeks(1, 2, 3)
    old = athlete.training(day(4))
    athlete.adapt(4, unavailable=[{"from": str(day(5)), "to": str(day(5, SUN))}])

    causes, new = athlete.history[-1].causes, athlete.training(day(4))
    summary = describe_adaptation(causes, old, new, translator_for("en", "km"))

    assert "Week 5 has 0 km instead of" in summary


def test_a_run_that_was_done_a_day_early_stays_with_its_workout():
    athlete = Athlete(preferredDays=[3, 4, 5, 7, 1])
    athlete.run_weeks(1, 2, 3, 4)
    early = athlete.workout(5, SUN)
    athlete.run(5, SAT, early.metres / 1000)
    old = athlete.training(day(5, SAT))
    request = plan_changes.adaptation_request(old, [], {})
    answer = server_answer(request)
    # Saturday's new workout is as long as the run that was made for Sunday's.
    saturday = answer.current_week.workouts[0].model_copy(
        update={"date": day(5, SAT), "target_distance": early.metres}
    )
    week = answer.current_week.model_copy(update={"workouts": (saturday,)})
    outcome = AdaptResult(plan=answer.model_copy(update={"current_week": week}), metadata=METADATA)

    athlete.state = plan_changes.adapted_state(old, request, outcome)

    assert athlete.workout(5, SAT).metres == early.metres
    assert athlete.training(old.today).matches == old.matches

    athlete.state = plan_changes.move_workout(athlete.state, athlete.workout(7, TUE).id, day(7))
    assert athlete.training(old.today).matches == old.matches


def test_a_lighter_week_stays_one_when_a_level_plan_is_made_easier():
    athlete = Athlete(preferredDays=[2, 3, 4, 5, 7], longRunDay=7, peakWeeklyVolumeKm=38)
    athlete.run_weeks(*range(1, 7))
    plan = athlete.state.result.plan
    level = plan.weeks[8].model_copy(update={"week_number": 8, "lighter": True})
    plan = plan.model_copy(update={"weeks": (*plan.weeks[:7], level, *plan.weeks[8:])})
    request = plan_changes.adaptation_request(athlete.training(day(7)), [], {})

    week_8 = server_answer(with_relief(request, plan, 0.9)).weeks[0]

    assert week_8.lighter
    assert sum(each.intensity != "easy" for each in week_8.workouts) == 1
