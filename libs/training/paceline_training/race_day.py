"""The race as a workout, and the check that an app will find it."""

from paceline_training.catalog import Catalog
from paceline_training.goal import Goal, RaceType
from paceline_training.paces import Effort, Paces, believable_target, clock
from paceline_training.plan import Intensity, Plan, Step, StepType, Workout, WorkoutType
from paceline_training.races import RACES


class MisplacedRace(ValueError):
    pass


def race_workout(goal: Goal, paces: Paces, catalog: Catalog) -> Workout:
    metres = RACES[goal.race_type].metres
    if seconds := believable_target(goal.race_type, goal.target_time_seconds):
        pace: str | None = clock(round(1000 * seconds / metres))
    else:
        seconds, pace = paces.seconds(Effort.GOAL, metres), paces.target(Effort.GOAL)
    step = Step(
        type=StepType.WORK,
        description=catalog.text("step.goal", amount=catalog.distance(metres)),
        duration=seconds,
        distance=metres,
        target_pace=pace,
    )
    advice = "long" if RACES[goal.race_type].endurance else "short"
    return Workout(
        type=_workout_type(goal.race_type),
        name=catalog.text("race.name", race=catalog.race(goal.race_type)),
        description=catalog.text(f"race.advice.{advice}"),
        intensity=Intensity.VERY_HARD,
        target_duration=seconds,
        target_distance=metres,
        target_pace=pace,
        steps=(step,),
    )


def check_race(plan: Plan, race_type: RaceType) -> None:
    """Raise unless the race opens the last week, and nothing else could be taken for it."""
    metres = RACES[race_type].metres
    race_like = (_workout_type(race_type), Intensity.VERY_HARD, metres)

    def is_race(workout: Workout) -> bool:
        return (workout.type, workout.intensity, workout.target_distance) == race_like

    *earlier, last = plan.weeks
    if not is_race(last.workouts[0]):
        raise MisplacedRace("The last week does not begin with the race.")
    if any(workout.target_distance == metres for workout in last.workouts[1:]):
        raise MisplacedRace("The last week has a second workout of the race's distance.")
    for week in earlier:
        if any(map(is_race, week.workouts)):
            raise MisplacedRace(f"Week {week.week_number} has a race.")


def _workout_type(race_type: RaceType) -> WorkoutType:
    # The wire format has no type for a race.
    return WorkoutType.LONG_RUN if RACES[race_type].endurance else WorkoutType.TEMPO
