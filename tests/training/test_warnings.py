import pytest

from paceline_training.catalog import TEXTS
from tests.training.runners import codes_of, plan_for, requested

READY = {"avgPace": 6, "currentWeeklyVolumeKm": 45, "trainingDaysPerWeek": 4}
TEN_K = {"distanceMeters": 10_000, "timeSeconds": 3000}
CASES = {
    "goal_ambitious": {"targetTimeSeconds": 5900},
    "goal_unrealistic": {"targetTimeSeconds": 5400},
    "goal_unsupported fitness_assumed": {"targetTimeSeconds": 4500, "avgPace": None},
    "weeks_few": {"targetDate": "2027-03-07"},
    "start_late": {"targetDate": "2027-09-05"},
    "base_low days_unused": {"currentWeeklyVolumeKm": 14, "targetDate": "2027-06-20"},
    "preparation_long_run": {"maxMinutesByDay": dict.fromkeys("1234567", 90)},
    "preparation_volume days_few": {"trainingDaysPerWeek": 1},
    "preparation_hours": {"raceType": "ultra", "raceDistanceKm": 100, "avgPace": 5},
    "days_no_rest": {"trainingDaysPerWeek": 7},
    "days_unused": {"raceType": "5k", "trainingDaysPerWeek": 5, "currentWeeklyVolumeKm": 10},
    "days_adjacent": {"raceType": "10k", "trainingDaysPerWeek": 2, "preferredDays": [1, 7]},
    "volume_assumed": {"fitnessLevel": "beginner", "currentWeeklyVolumeKm": 0},
    "result_old": {"recentRace": TEN_K | {"date": "2026-06-01"}},
    "result_short": {"raceType": "marathon", "recentRace": TEN_K | {"date": "2026-12-01"}},
    "injury": {"injury": "sore knee"},
    "new_runner base_low preparation_long_run preparation_volume days_unused": {
        "raceType": "marathon",
        "fitnessLevel": "beginner",
        "currentWeeklyVolumeKm": 3,
    },
}


def plan_with(**fields):
    return plan_for(requested(**READY | fields))


def test_a_ready_runner_with_a_fair_goal_gets_no_warning():
    assert plan_with(targetTimeSeconds=6200).warnings == ()


@pytest.mark.parametrize("codes", CASES)
def test_each_cause_gives_its_own_warning(codes):
    assert codes_of(plan_with(**CASES[codes])) == set(codes.split())


def test_the_cases_cover_every_warning_of_the_catalog():
    written = {key.removeprefix("warning.") for key in TEXTS["en"] if key.startswith("warning.")}

    assert written == set(" ".join(CASES).split())


def test_a_warning_gives_the_figure_and_a_remedy_in_the_runners_language_and_units():
    [goal] = plan_with(targetTimeSeconds=5400).warnings
    base, _ = plan_with(
        currentWeeklyVolumeKm=14, targetDate="2027-06-20", language="de", units="MI"
    ).warnings

    assert goal.message == (
        "1:30:00 is out of reach in the time left: today's fitness predicts 1:46:02. "
        "Aim near that, or choose a later race."
    )
    assert base.message.startswith("Du läufst 8,7 mi pro Woche")
