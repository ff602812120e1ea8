"""Writes the race as a workout, and lists race week so that an app will read it correctly."""

from collections.abc import Sequence
from datetime import date

from paceline_training.assembly.feasibility import Feasibility, is_unprepared
from paceline_training.assembly.fuelling import MIN_SECONDS_WITH_FOOD, fuelling_advice
from paceline_training.assembly.titles import race_name
from paceline_training.core.app_days import date_in_race_week
from paceline_training.core.goal import Goal, RaceType, Restriction, Units
from paceline_training.core.paces import Effort, Paces, believable_target, clock
from paceline_training.core.plan import Intensity, Step, StepType, Week, Workout, WorkoutType
from paceline_training.core.prediction import is_predictable
from paceline_training.core.races import HILLY_METRES_PER_KM, Race, race_of
from paceline_training.core.units import METRES_PER_MILE
from paceline_training.i18n.translator import Translator

_SPLIT_LENGTHS = (1, 2, 5, 10, 20, 50)
"""In km or in miles. A race gets the shortest that gives few enough splits."""
_MAX_SPLITS = 8
_LAST_SPLIT_SHARE = 0.97
"""A split nearer to the finish than this would only repeat it."""


class MisplacedRace(ValueError):
    """An app would take the wrong workout for the race."""


def race_workout(
    goal: Goal, paces: Paces, feasibility: Feasibility, longest_km: float, translator: Translator
) -> Workout:
    """Returns the race, at the target time if that is within reach, else at the predicted time."""
    race = race_of(goal)
    target = believable_target(race, goal.target_time_seconds)
    # A prediction assumes that the runner has trained for the distance.
    easy_only = Restriction.EASY_ONLY in goal.restrictions_in_force
    to_finish = goal.new_runner or easy_only or is_unprepared(goal, longest_km)
    seconds: int | None
    if target and feasibility in (Feasibility.WITHIN_REACH, Feasibility.TOO_SLOW):
        seconds, show_pace, to_finish = target, True, False
    elif is_predictable(race):
        at_easy_pace = paces.seconds(Effort.EASY, race.flat_metres) if to_finish else 0
        seconds = max(paces.predicted_seconds, target or 0, at_easy_pace)
        show_pace = paces.known and not to_finish and race.type is not RaceType.ULTRA
    else:
        seconds, show_pace = None, False
    pace = clock(round(1000 * seconds / race.metres)) if show_pace and seconds else None
    duration = seconds or paces.predicted_seconds
    advice = _advice(goal, duration, to_finish=to_finish, by_effort=pace is None)
    sentences = [translator.text(key) for key in advice]
    if pace:
        sentences.insert(1, _splits(race, duration, translator))
    sentences.append(fuelling_advice(duration, race.type, translator))
    cue = "easy" if to_finish else "goal"
    step = Step(
        type=StepType.WORK,
        description=translator.text(f"step.{cue}", amount=translator.distance(race.metres)),
        duration=seconds,
        distance=race.metres,
        target_pace=pace,
    )
    return Workout(
        type=_workout_type(race),
        name=translator.text(
            "race.name", race=race_name(goal.race_type, goal.stated_km, translator)
        ),
        description=translator.paragraph(sentences),
        intensity=Intensity.VERY_HARD,
        target_duration=seconds,
        target_distance=race.metres,
        target_pace=pace,
        steps=(step,),
        date=goal.race_date,
        is_race=True,
    )


def _advice(goal: Goal, seconds: int, *, to_finish: bool, by_effort: bool) -> list[str]:
    """Returns the keys of the messages that say how to run the race."""
    if to_finish:
        return ["race.advice.finish"]
    race = race_of(goal)
    length = "long" if race.endurance and seconds >= MIN_SECONDS_WITH_FOOD else "short"
    keys = ["race.advice.careful" if goal.injured else f"race.advice.{length}"]
    if by_effort:
        keys.append("race.effort.ultra" if race.type is RaceType.ULTRA else f"race.effort.{length}")
    is_hilly = (goal.elevation_gain_m or 0) >= HILLY_METRES_PER_KM * race.km
    if is_hilly and Restriction.NO_HILLS not in goal.restrictions_in_force:
        keys.append("race.hills")
    return keys


def _splits(race: Race, seconds: int, translator: Translator) -> str:
    """Returns the times since the start at round distances, for an even pace."""
    unit = METRES_PER_MILE if translator.units is Units.MILES else 1000
    last = _LAST_SPLIT_SHARE * race.metres
    lengths = [each * unit for each in _SPLIT_LENGTHS]
    length = next((each for each in lengths if last // each <= _MAX_SPLITS), lengths[-1])
    # A race of about one km or mile has its only split at halfway.
    marks = [count * length for count in range(1, int(last // length) + 1)] or [race.metres / 2]
    splits = (
        translator.text(
            "race.split",
            distance=translator.distance(metres),
            time=clock(round(seconds * metres / race.metres)),
        )
        for metres in marks
    )
    return translator.text(
        "race.splits",
        pace=translator.pace(1000 * seconds / race.metres),
        splits=translator.text("punctuation.comma").join(splits),
        time=clock(seconds),
    )


def with_placeholders(goal: Goal, runs: Sequence[Workout], translator: Translator) -> list[Workout]:
    """Returns an entry for each of the runner's days in race week, up to the last of these runs."""
    unlisted = {run.date: run for run in runs}
    entries = []
    for weekday in sorted(goal.preferred_days or ()):
        if unlisted:
            day = date_in_race_week(goal, weekday)
            entries.append(unlisted.pop(day) if day in unlisted else placeholder(day, translator))
    return entries


def placeholder(day: date, translator: Translator) -> Workout:
    """Returns an entry that fills a day, or a week with no runs, and is no workout."""
    # The API has no type for rest, and this is the only one that is not a run.
    return Workout(
        type=WorkoutType.CROSS_TRAINING,
        name=translator.text("placeholder.name"),
        description=translator.text("placeholder.advice"),
        intensity=Intensity.EASY,
        date=day,
        is_placeholder=True,
    )


def check_race(weeks: Sequence[Week], race: Race) -> None:
    """Raises `MisplacedRace` unless the race opens the last week and nothing resembles it."""
    *earlier, last = weeks
    if not last.workouts[0].is_race:
        raise MisplacedRace("The last week does not begin with the race.")
    if any(workout.target_distance == race.metres for workout in last.workouts[1:]):
        raise MisplacedRace("The last week has a second workout of the race's distance.")
    for week in earlier:
        if any(workout.is_race for workout in week.workouts):
            raise MisplacedRace(f"Week {week.week_number} has a race.")


def _workout_type(race: Race) -> WorkoutType:
    # The API has no workout type for a race.
    return WorkoutType.LONG_RUN if race.endurance else WorkoutType.TEMPO
