"""Turns a sized session into a workout of the wire format."""

from paceline_training.answer import QUALITY_KINDS, Kind, SessionDraft
from paceline_training.catalog import Catalog
from paceline_training.paces import Paces
from paceline_training.plan import Intensity, Step, StepType, Workout, WorkoutType
from paceline_training.segments import Segment

_WIRE = {
    Kind.EASY: (WorkoutType.EASY_RUN, Intensity.EASY),
    Kind.RECOVERY: (WorkoutType.RECOVERY, Intensity.EASY),
    Kind.STRIDES: (WorkoutType.EASY_RUN, Intensity.EASY),
    Kind.RUN_WALK: (WorkoutType.EASY_RUN, Intensity.EASY),
    Kind.CROSS: (WorkoutType.CROSS_TRAINING, Intensity.EASY),
    Kind.LONG: (WorkoutType.LONG_RUN, Intensity.EASY),
    Kind.LONG_FAST: (WorkoutType.LONG_RUN, Intensity.MODERATE),
    Kind.HIKE: (WorkoutType.EASY_RUN, Intensity.EASY),
    Kind.PROGRESSION: (WorkoutType.TEMPO, Intensity.MODERATE),
    Kind.TEMPO: (WorkoutType.TEMPO, Intensity.HARD),
    Kind.GOAL: (WorkoutType.TEMPO, Intensity.HARD),
    Kind.INTERVALS: (WorkoutType.INTERVALS, Intensity.VERY_HARD),
    Kind.SPEED: (WorkoutType.INTERVALS, Intensity.HARD),
    Kind.HILLS: (WorkoutType.HILL_REPEATS, Intensity.HARD),
    Kind.FARTLEK: (WorkoutType.FARTLEK, Intensity.MODERATE),
}
_BY_FEEL = frozenset({"uphill", "jog_down", "surge", "stride", "jog", "cross"})
"""Cues for which a pace would be a false precision."""


def write_workout(
    session: SessionDraft,
    segments: list[Segment],
    *,
    paces: Paces,
    catalog: Catalog,
    is_long_run: bool,
    turn: int,
) -> Workout:
    """`turn` picks among the catalog's wordings, where the session's own cannot be used."""
    workout_type, intensity = _WIRE[session.kind]
    name, description = catalog.session(session.kind, turn)
    steps = tuple(_step(segment, paces, catalog) for segment in segments)
    work = [step for step in steps if step.type in (StepType.WORK, StepType.INTERVAL)]
    # An easy or long run is known by the pace it starts at, whatever it ends with.
    main = work[-1] if session.kind in QUALITY_KINDS else steps[0]
    main = work[0] if session.kind is Kind.RUN_WALK else main
    return Workout(
        type=WorkoutType.LONG_RUN if is_long_run else workout_type,
        name=session.name if _usable(session.name) else name,
        description=session.description if _usable(session.description) else description,
        intensity=intensity,
        target_duration=sum(segment.seconds * segment.repeats for segment in segments),
        target_distance=sum(segment.metres * segment.repeats for segment in segments) or None,
        target_pace=main.target_pace,
        steps=steps,
    )


def _usable(words: str) -> bool:
    """Words with a figure in them could contradict the numbers that code settled on."""
    return any(map(str.isalpha, words)) and not any(map(str.isdigit, words))


def _step(segment: Segment, paces: Paces, catalog: Catalog) -> Step:
    # A step carries both measures so that both add up; its words say which one to follow.
    amount = (
        catalog.duration(segment.seconds) if segment.timed else catalog.distance(segment.metres)
    )
    return Step(
        type=segment.type,
        description=catalog.text(f"step.{segment.cue}", amount=amount),
        duration=segment.seconds,
        distance=segment.metres or None,
        target_pace=None if segment.cue in _BY_FEEL else paces.target(segment.effort),
        repetitions=segment.repeats if segment.type is StepType.INTERVAL else None,
    )
