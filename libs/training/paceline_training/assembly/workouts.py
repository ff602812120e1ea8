"""Turns a fitted session into a workout of the API, with its texts and paces."""

from collections.abc import Sequence

from paceline_training.assembly.descriptions import Describer
from paceline_training.assembly.time_limits import FittedSession
from paceline_training.core.draft import QUALITY_KINDS, Kind
from paceline_training.core.goal import Goal
from paceline_training.core.paces import Effort, Paces
from paceline_training.core.plan import (
    FAST_ZONES,
    Intensity,
    Step,
    StepType,
    Workout,
    WorkoutType,
)
from paceline_training.i18n.translator import Translator
from paceline_training.sessions.segments import Segment, total_metres, total_seconds
from paceline_training.skeleton.build import Role, SkeletonWeek

_TYPE_AND_INTENSITY = {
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
_WORK_STEPS = (StepType.WORK, StepType.INTERVAL)
_CUES_WITHOUT_PACE = frozenset(
    {"climb", "descend", "uphill", "jog_down", "surge", "stride", "jog", "cross"}
)
"""Steps that are run by feel, for which a pace would be misleading."""


def workout_type(kind: Kind) -> WorkoutType:
    return _TYPE_AND_INTENSITY[kind][0]


def session_type(session: FittedSession) -> WorkoutType:
    """Returns the session's workout type. Any session on the long day is a long run."""
    is_long_run = session.day.role is Role.LONG
    return WorkoutType.LONG_RUN if is_long_run else workout_type(session.draft.kind)


class WorkoutWriter:
    """Writes the workouts of one plan."""

    def __init__(self, goal: Goal, translator: Translator) -> None:
        self._translator = translator
        self._describer = Describer(goal, translator)
        # Steps are cached, because the same warm-ups, recoveries and easy runs come every week.
        self._steps: dict[tuple[Segment, str | None], Step] = {}

    def write_week(
        self, week: SkeletonWeek, sessions: Sequence[FittedSession], paces: Paces
    ) -> list[Workout]:
        texts = self._describer.describe_week(week, sessions)
        return [
            self._write(session, paces, name, description)
            for session, (name, description) in zip(sessions, texts, strict=True)
        ]

    def _write(self, session: FittedSession, paces: Paces, name: str, description: str) -> Workout:
        kind, segments = session.draft.kind, session.segments
        # Run/walk and time on feet are run by time and by feel, with no pace.
        by_feel = kind is Kind.RUN_WALK or (segments[0].timed and len(segments) == 1)
        steps = [self._step(segment, None if by_feel else paces) for segment in segments]
        if kind in QUALITY_KINDS:
            pace = [step.target_pace for step in steps if step.type in _WORK_STEPS][-1]
        else:
            # An easy or long run shows its starting pace, even if it ends faster.
            pace = steps[0].target_pace
        return Workout(
            type=session_type(session),
            name=name,
            description=description,
            intensity=_TYPE_AND_INTENSITY[kind][1],
            target_duration=total_seconds(segments),
            target_distance=total_metres(segments) or None,
            # Without known fitness the run as a whole goes by effort, even if a step has a pace.
            target_pace=pace if paces.known else None,
            steps=tuple(steps),
            date=session.day.date,
        )

    def _step(self, segment: Segment, paces: Paces | None) -> Step:
        pace = (
            paces.target(segment.effort)
            if paces and segment.cue not in _CUES_WITHOUT_PACE
            else None
        )
        if (segment, pace) not in self._steps:
            self._steps[segment, pace] = _write_step(segment, pace, self._translator)
        return self._steps[segment, pace]


def _write_step(segment: Segment, pace: str | None, translator: Translator) -> Step:
    repeated = segment.type is StepType.INTERVAL
    # A step has both a distance and a time, so that both add up. Its text says which to follow.
    if segment.timed:
        amount = translator.duration(segment.seconds)
    else:
        amount = translator.distance(segment.metres, repeat=repeated or segment.zone in FAST_ZONES)
    return Step(
        type=segment.type,
        description=translator.text(f"step.{segment.cue}", amount=amount),
        duration=segment.seconds,
        distance=segment.metres or None,
        target_pace=pace,
        repetitions=segment.repeats if repeated else None,
        zone=segment.zone,
        by_time=segment.timed or None,
        race_pace=segment.effort is Effort.GOAL or None,
    )
