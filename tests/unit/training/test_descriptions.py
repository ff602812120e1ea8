"""What a runner reads: the names and descriptions of sessions, and the advice for race day."""

import re
from datetime import timedelta
from functools import cache
from itertools import pairwise

import pytest

from paceline_training.answer import Kind, SessionDraft, WeekDraft
from paceline_training.coach import write_weeks
from paceline_training.core.draft import Amount, Pace, Part
from paceline_training.core.languages import LANGUAGE_NAMES
from paceline_training.i18n.translator import translator_for
from paceline_training.reader import MAX_DESCRIPTION
from tests.unit.training.runners import brief_of, goal_for, plan_for

text = translator_for("en").text
FIT = {"days_per_week": 5, "current_weekly_km": 60, "easy_pace": 5.5}
ULTRA = FIT | {"preferred_days": (1, 3, 4, 5, 7), "ultra_km": 100, "elevation_gain_m": 4000}
GOALS = {
    "first 5k": goal_for("5k", "beginner", weeks=24, days_per_week=3),
    "short 10k": goal_for("10k", weeks=4, days_per_week=2),
    "half": goal_for(current_weekly_km=30, easy_pace=6),
    "marathon": goal_for("marathon", "advanced", weeks=18, **FIT),
    "short marathon": goal_for("marathon", weeks=4, **FIT),
    "ultra": goal_for("ultra", weeks=20, **ULTRA),
    "only easy, every day": goal_for(
        "10k", "advanced", weeks=24, days_per_week=7, restrictions=("easy_only",)
    ),
    "no race": goal_for("base", weeks=12, **FIT),
}


def changed(name, **fields):
    return GOALS[name].model_validate(dict(GOALS[name]) | fields)


def workouts_of(plan):
    return sorted((each for week in plan.weeks for each in week.workouts), key=lambda w: w.date)


@cache
def workouts(name, **fields):
    return workouts_of(plan_for(changed(name, **fields)))


def long_runs(name, **fields):
    return [run for run in workouts(name, **fields) if run.type == "long_run" and not run.is_race]


def with_texts(goal, describe):
    """Returns the workouts of the built-in coach's drafts, with other descriptions."""
    drafts = []
    for week in write_weeks(brief_of(goal)):
        sessions = [s.model_copy(update={"description": describe(week, s)}) for s in week.sessions]
        drafts.append(WeekDraft(number=week.number, sessions=tuple(sessions)))
    return workouts_of(plan_for(goal, *drafts))


def only_in_week(number, words, kind=Kind.LONG):
    return lambda week, session: words if (week.number, session.kind) == (number, kind) else ""


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGE_NAMES)
@pytest.mark.parametrize("name", GOALS)
def test_every_three_sessions_have_a_distinct_description_that_fits_a_phone(name, language):
    descriptions = [run.description for run in workouts(name, language=language) if not run.is_race]

    assert 3 * len(set(descriptions)) >= len(descriptions)
    assert max(map(len, descriptions)) <= MAX_DESCRIPTION


@pytest.mark.parametrize("kind", Kind)
def test_a_description_has_a_purpose_advice_and_a_tip(kind):
    drafts = [WeekDraft(number=n, sessions=(SessionDraft(kind=kind, km=8),) * 3) for n in (1, 10)]
    plan = plan_for(goal_for(injury="Knee", restrictions=()), *drafts)

    assert all(run.description.count(". ") >= 2 for run in workouts_of(plan) if not run.is_race)


def test_a_long_run_says_how_to_fuel_for_its_duration():
    found = set()
    for run in long_runs("half") + long_runs("marathon"):
        minutes = run.target_duration / 60
        key = "fuel.none" if minutes < 75 else "fuel.some" if minutes <= 150 else "fuel.much"
        found.add(key)
        assert text(key) in run.description

    assert len(found) == 3
    assert all(text("fuel.ultra") in run.description for run in long_runs("ultra"))


@pytest.mark.parametrize(
    ("name", "practised"),
    [("marathon", True), ("short marathon", True), ("ultra", True), ("no race", False)],
)
def test_long_runs_practise_race_day(name, practised):
    assert any("shoes" in run.description for run in long_runs(name)) is practised


def test_tips_suit_the_phase():
    tips = {
        phase: [text(f"tip.{phase}.{number}") for number in (1, 2, 3)]
        for phase in ("base", "build", "taper")
    }
    found = {
        (week.phase, phase)
        for week in plan_for(GOALS["marathon"]).weeks
        for phase, texts in tips.items()
        if any(run.description.endswith(tuple(texts)) for run in week.workouts)
    }

    assert found == {("base", "base"), ("build", "build"), ("peak", "build"), ("taper", "taper")}


@pytest.mark.parametrize("long_run_day", [1, 7])
def test_only_the_later_day_of_a_pair_is_said_to_be_on_tired_legs(long_run_day):
    runs = workouts("ultra", long_run_day=long_run_day)
    second_days = [
        (before, run)
        for before, run in pairwise(runs)
        if text("back_to_back.purpose.second") in run.description
    ]

    assert len(second_days) >= 3
    for before, run in second_days:
        assert run.date - before.date == timedelta(1)
        assert text("back_to_back.name") in (before.name, run.name)


def climbs(unit, **fields):
    found = (
        re.search(rf"(\d+) {unit} of climbing", w.description) for w in workouts("ultra", **fields)
    )
    return [int(each[1]) for each in found if each]


def test_long_runs_build_up_to_the_climb_of_the_race():
    longest = max(long_runs("ultra"), key=lambda run: run.target_distance)

    assert climbs("m")[0] < max(climbs("m")) / 2
    assert max(climbs("m")) == pytest.approx(longest.target_distance * 4000 / 100_000, rel=0.1)
    assert max(climbs("ft", units="mi")) == pytest.approx(max(climbs("m")) / 0.3048, rel=0.05)
    assert climbs("m", units="mi") == climbs("m", elevation_gain_m=None) == []


@pytest.mark.parametrize("fields", [{"restrictions": ("no_hills",)}, {"injury": "Achilles"}])
def test_nothing_speaks_of_hills_to_a_runner_who_must_avoid_them(fields):
    words = " ".join(f"{run.name} {run.description}" for run in workouts("ultra", **fields))

    assert not re.search("hill|climb|descen", words.lower())


@pytest.mark.parametrize("race", ["5k", "marathon"])
@pytest.mark.parametrize(
    "fields", [{"restrictions": ("easy_only",)}, {"not_running_yet": True, "weeks": 6}]
)
def test_nothing_asks_for_speed_of_a_runner_who_may_only_run_easily(race, fields):
    words = " ".join(run.description for run in workouts_of(plan_for(goal_for(race, **fields))))

    assert not re.search(r"\b(hard|fast|strides|surg|sharp,|give what)", words.lower())


def test_a_new_runner_is_not_told_to_sprint_by_a_model():
    describe = only_in_week(1, "Sprint the last bout.", Kind.RUN_WALK)

    assert not any("Sprint" in run.description for run in with_texts(GOALS["first 5k"], describe))


def test_a_run_that_stands_out_from_the_easy_ones_is_a_medium_long_run():
    weeks = [week.workouts for week in plan_for(GOALS["marathon"]).weeks]
    named = [(run, week) for week in weeks for run in week if run.name == "Medium-long run"]

    assert len(named) >= 5
    for run, week in named:
        others = [each for each in week if each.type in ("easy_run", "recovery") and each != run]
        assert run.target_distance >= 1.25 * max(each.target_distance for each in others)
    assert "Medium-long run" not in {run.name for run in workouts("short 10k")}


def part(pace, metres, repeats=1, recovery=None):
    recovery = recovery and Amount(metres=recovery)
    return Part(pace=pace, work=Amount(metres=metres), repeats=repeats, recovery=recovery)


@pytest.mark.parametrize(
    ("kind", "parts", "name"),
    [
        ("intervals", [part(Pace.INTERVAL, m) for m in (800, 1000, 1200, 1000, 800)], "Ladder"),
        ("intervals", [part(Pace.INTERVAL, 1000, 5)], "Intervals"),
        ("tempo", [part(Pace.TEMPO, 1500, 4, recovery=1000)], "Alternations"),
        ("tempo", [part(Pace.TEMPO, 1500), part(Pace.MARATHON, 1000)] * 3, "Alternations"),
        ("long_fast", [part(Pace.GOAL, 18_000)], "Marathon-pace long run"),
        ("long_fast", [part(Pace.GOAL, 4000, 3, recovery=1000)], "Marathon-pace long run"),
        ("long_fast", [part(Pace.GOAL, 8000)], "Fast-finish long run"),
    ],
)
def test_a_session_is_named_for_its_form(kind, parts, name):
    # No session of a runner with an injury note is exchanged for the built-in coach's.
    goal = changed("marathon", injury="Healed", restrictions=())
    [week] = brief_of(goal, 13).weeks
    km = week.long_run_km if kind == "long_fast" else 15
    draft = WeekDraft(number=13, sessions=(SessionDraft(kind=kind, km=km, parts=tuple(parts)),))

    [hard] = [run for run in plan_for(goal, draft).weeks[12].workouts if run.intensity != "easy"]

    assert hard.name == name


def test_long_climbs_have_their_own_words():
    run = next(run for run in workouts("ultra") if run.name == "Long climbs")

    assert "descents" in run.description
    assert any(step.description.endswith("of steady climbing") for step in run.steps)
    assert any(step.description.endswith("with short, light steps") for step in run.steps)


def test_a_sentence_that_a_model_keeps_repeating_gives_way():
    descriptions = [run.description for run in with_texts(GOALS["half"], lambda *_: "Have fun!")]

    assert sum(each.startswith("Have fun!") for each in descriptions) == 3
    assert 3 * len(set(descriptions)) >= len(descriptions)


@pytest.mark.parametrize(
    ("words", "delivered"),
    [
        ("Enjoy the view.", f"Enjoy the view. {text('fuel.some')}"),
        ("Enjoy the view", f"Enjoy the view. {text('fuel.some')}"),
        ("Take a gel every 30 minutes.", "Take a gel every 30 minutes."),
    ],
)
def test_a_models_long_run_gets_fuelling_only_if_it_says_nothing_of_food(words, delivered):
    runs = with_texts(GOALS["marathon"], only_in_week(2, words))

    assert delivered in {run.description for run in runs}


def test_a_models_kilometres_do_not_reach_a_plan_in_miles():
    describe = only_in_week(2, "Take a gel every 5 km.")

    for units, kept in (("km", True), ("mi", False)):
        runs = with_texts(changed("marathon", units=units), describe)
        assert any("5 km" in run.description for run in runs if not run.is_race) is kept


def seconds_of(clock):
    return sum(int(part) * 60**power for power, part in enumerate(reversed(clock.split(":"))))


@pytest.mark.parametrize(("units", "unit_metres"), [("km", 1000), ("mi", 1609.344)])
@pytest.mark.parametrize(
    ("race", "fields"),
    [
        ("5k", {}),
        ("10k", {"target_time_seconds": 2700}),
        ("half_marathon", {}),
        ("marathon", {}),
        ("ultra", {"target_time_seconds": 6 * 3600}),
        ("custom", {"custom_km": 15}),
        ("custom", {"custom_km": 16.09}),
    ],
)
def test_the_splits_are_even_and_end_at_the_time_of_the_race(race, fields, units, unit_metres):
    day = workouts_of(plan_for(goal_for(race, units=units, **FIT, **fields)))[-1]
    splits = re.findall(rf"(\d+) {units} in ([\d:]+)", day.description)
    [finish] = re.findall(r"finish in ([\d:]+)", day.description)

    assert 3 <= len(splits) <= 8
    assert seconds_of(finish) == day.target_duration
    for distance, time in splits:
        share = int(distance) * unit_metres / day.target_distance
        assert share < 1
        assert seconds_of(time) == pytest.approx(share * day.target_duration, abs=0.5)


@pytest.mark.parametrize("language", LANGUAGE_NAMES)
def test_race_day_has_splits_in_each_language(language):
    race = workouts("marathon", language=language)[-1]
    times = re.findall(r"\d+:\d\d(?::\d\d)?", race.description)

    assert (len(times), seconds_of(times[-1])) == (10, race.target_duration)


@pytest.mark.parametrize(
    ("race", "fields", "keys"),
    [
        ("5k", {}, ["race.effort.short", "fuel.none"]),
        ("custom", {"custom_km": 25}, ["race.effort.long", "fuel.some"]),
        ("marathon", {}, ["race.effort.long", "fuel.much"]),
        ("ultra", {"ultra_km": 100, "elevation_gain_m": 4000}, ["race.hills", "fuel.ultra"]),
    ],
)
def test_a_race_without_a_known_time_goes_by_effort(race, fields, keys):
    day = workouts_of(plan_for(goal_for(race, "advanced", current_weekly_km=70, **fields)))[-1]

    assert "splits" not in day.description
    assert [key for key in keys if text(key) not in day.description] == []
