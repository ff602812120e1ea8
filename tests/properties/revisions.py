"""What must hold for each revision that an adaptation makes of a saved plan."""

from datetime import timedelta

from paceline_contracts.saved_plans import WorkoutStatus
from paceline_training.plan import Intensity
from tests.properties.random_adaptations import ROUNDING_KM
from tests.unit.training.adapting import longest_km, training_km, violations_of


def check_hard_rules(state):
    """Checks an adapted plan as `paceline check` does, with all that its request says."""
    goal = state.request
    violations = violations_of(
        state.result,
        weekly_km=goal.current_weekly_volume_km,
        longest_run_km=goal.longest_recent_run_km,
        race_date=state.end_date,
        max_minutes=goal.max_minutes_by_day,
        tune_ups={race.date: race.distance_km for race in goal.other_races or ()},
        days_away=[(away.from_, away.to) for away in goal.unavailable or ()],
        peak_weekly_km=goal.peak_weekly_volume_km,
        age=goal.age,
    )
    # A run that the runner has moved to another week makes that week bigger than it was written.
    broken = [each for each in violations if not (state.moved_from and each.rule in (15, 16))]
    assert not broken, broken


def check_bounded_by_the_first_plan(first, new):
    pairs = list(zip(new.state.result.plan.weeks, first.result.plan.weeks, strict=True))
    for week, as_written in pairs[new.current_week :]:
        factor = 1 if as_written.phase == "taper" else 1.1
        for measure in training_km, longest_km:
            assert measure(week) <= factor * measure(as_written) + ROUNDING_KM, week.week_number
        assert as_written.phase != "taper" or week.phase == "taper", week.week_number


def check_the_past_stays(old, new):
    """Takes the runner's training under the old plan and under the new, on the same day."""
    before, after = ({each.id: each for each in t.state.workouts} for t in (old, new))
    week = old.current_week
    assert len(after) == len(new.state.workouts), "two workouts have one id"
    for workout in before.values():
        is_done = old.status_of(workout) is WorkoutStatus.DONE
        # A run on the eve of next week's first workout does not keep it from being rewritten.
        if workout.date < old.today or (is_done and old.state.week_of(workout.date) <= week):
            assert after.get(workout.id) == workout, f"{workout.date} was rewritten"
            # Today's run may fit yesterday's workout best once tomorrow's has been rewritten.
            if is_done or workout.date != old.today - timedelta(days=1):
                assert is_done == (new.status_of(workout) is WorkoutStatus.DONE), f"{workout.date}"
            same_day = [
                sum(each.date == workout.date for each in t.values()) for t in (before, after)
            ]
            assert same_day[0] == same_day[1], f"{workout.date} has another workout"
        if workout.id in old.marks and workout.id in after:
            assert after[workout.id].date == workout.date, "a mark went to another day"


def check_relief(old, new):
    """Checks that the plan asks no more than it did, soon or in any later week."""
    days_left = (old.state.first_day_of(old.current_week + 1) - old.today).days
    for days in (days_left, days_left + 7):
        before, after = (_still_to_run(each, days) for each in (old, new))
        for measure in _total, _hard_runs:
            assert measure(after) <= measure(before) + ROUNDING_KM, (days, measure.__name__)
    pairs = list(zip(new.state.result.plan.weeks, old.state.result.plan.weeks, strict=True))
    for week, before in pairs[old.current_week :]:
        for measure in training_km, longest_km:
            assert measure(week) <= measure(before) + ROUNDING_KM, week.week_number
    for zone, paces in (old.state.outline.paces or {}).items():
        # Marathon pace also follows the weekly distance that was run.
        if zone != "marathon":
            assert new.state.outline.paces[zone].min_seconds_per_km >= paces.min_seconds_per_km - 1


def _still_to_run(training, days):
    return [
        each
        for each in training.state.workouts
        if training.today <= each.date < training.today + timedelta(days)
        if not each.is_any_race and training.status_of(each) is not WorkoutStatus.DONE
    ]


def _total(workouts):
    return sum(each.metres for each in workouts) / 1000


def _hard_runs(workouts):
    return sum(each.intensity is not Intensity.EASY for each in workouts)
