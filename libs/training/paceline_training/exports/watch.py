"""Writes a plan as a zip of FIT workout files, one for each workout."""

# fit-tool does not declare its types.
# mypy: disable-error-code="import-untyped"

import io
from datetime import datetime, timedelta
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from fit_tool.fit_file_builder import FitFileBuilder
from fit_tool.profile import profile_type as fit
from fit_tool.profile.messages.file_id_message import FileIdMessage
from fit_tool.profile.messages.workout_message import WorkoutMessage
from fit_tool.profile.messages.workout_step_message import WorkoutStepMessage

from paceline_training.core.plan import PaceRange, Step, StepType, Workout, WorkoutType, Zone
from paceline_training.core.text import SENTENCE_END
from paceline_training.exports import wording
from paceline_training.exports.entries import Entry, entries_of
from paceline_training.exports.saved_plan import SavedPlan
from paceline_training.exports.steps import Pace, Repeat, is_timed, parse_pace, repeats_of
from paceline_training.i18n.translator import Translator

# A watch's pace wavers by a few seconds, and it sounds an alert whenever it leaves the target.
_PACE_MARGIN = 0.02
_MAX_NAME_BYTES = 63
_MAX_NOTE_BYTES = 200
_HIGHEST_SERIAL = 2**32 - 2
_READABLE_FILE = 0o100644 << 16
_INTENSITIES = {
    StepType.WARMUP: fit.Intensity.WARMUP,
    StepType.WORK: fit.Intensity.ACTIVE,
    StepType.INTERVAL: fit.Intensity.ACTIVE,
    StepType.RECOVERY: fit.Intensity.RECOVERY,
    StepType.REST: fit.Intensity.REST,
    StepType.COOLDOWN: fit.Intensity.COOLDOWN,
}


def write_workouts(plan: SavedPlan, now: datetime) -> bytes:
    translator, entries = wording.translator_of(plan), entries_of(plan)
    easy = (plan.paces or {}).get(Zone.EASY)
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for number, entry in enumerate(entries, 1):
            # The files are dated a second apart, so that their ids differ. None is in the future.
            created = now - timedelta(seconds=len(entries) - number)
            member = ZipInfo(_file_name(entry, number), now.timetuple()[:6])
            member.external_attr = _READABLE_FILE
            archive.writestr(member, _fit_file(entry, created, easy, translator), ZIP_DEFLATED)
    return content.getvalue()


def _file_name(entry: Entry, number: int) -> str:
    """Returns a file name that contains nothing that a user or a model wrote."""
    workout = entry.workout
    kind = "tune-up" if workout.is_tune_up else workout.type.replace("_", "-")
    kind = "race" if workout.is_race else kind
    parts = (f"{number:03}", f"w{entry.week.week_number:02}", str(workout.date or ""), kind)
    return "-".join(filter(None, parts)) + ".fit"


def _fit_file(
    entry: Entry, created: datetime, easy: PaceRange | None, translator: Translator
) -> bytes:
    file_id = FileIdMessage()
    file_id.type = fit.FileType.WORKOUT
    file_id.manufacturer = fit.Manufacturer.DEVELOPMENT.value
    file_id.product = 0
    file_id.serial_number = entry.uid.int % _HIGHEST_SERIAL + 1
    file_id.time_created = 1000 * int(created.timestamp())

    steps = _steps(entry.workout, easy)
    is_run = entry.workout.type is not WorkoutType.CROSS_TRAINING
    workout = WorkoutMessage()
    workout.workout_name = _truncate_to_bytes(_workout_name(entry, translator), _MAX_NAME_BYTES)
    workout.sport = fit.Sport.RUNNING if is_run else fit.Sport.GENERIC
    workout.num_valid_steps = len(steps)
    if description := wording.clean_prose(entry.workout.description):
        workout.workout_description = _whole_sentences(description, _MAX_NOTE_BYTES)

    builder = FitFileBuilder()
    builder.add_all([file_id, workout, *steps])
    return bytes(builder.build_bytes())


def _workout_name(entry: Entry, translator: Translator) -> str:
    """Returns a name that starts with the week and day: a watch sorts by name and shows little."""
    parts = (
        translator.text("export.week.short", week=entry.week.week_number),
        wording.weekday_name(entry.workout.date, translator),
        wording.workout_name(entry.workout, translator),
    )
    return " ".join(filter(None, parts))


def _steps(workout: Workout, easy: PaceRange | None) -> list[WorkoutStepMessage]:
    messages: list[WorkoutStepMessage] = []
    for repeat in repeats_of(workout) or [Repeat(_as_one_step(workout), 1)]:
        first = len(messages)
        messages += [_step(step, easy) for step in (repeat.step, repeat.recovery) if step]
        if repeat.count > 1:
            messages.append(_repeat_from(first, repeat.count))
    for index, message in enumerate(messages):
        message.message_index = index
    return messages


def _as_one_step(workout: Workout) -> Step:
    return Step(
        type=StepType.WORK,
        description=workout.description,
        duration=workout.target_duration,
        distance=workout.target_distance,
        target_pace=workout.target_pace,
    )


def _step(step: Step, easy: PaceRange | None) -> WorkoutStepMessage:
    message = WorkoutStepMessage()
    message.intensity = _INTENSITIES[step.type]
    if text := wording.clean_label(step.description):
        message.workout_step_name = _truncate_to_bytes(text, _MAX_NAME_BYTES)
    if is_timed(step):
        message.duration_type = fit.WorkoutStepDuration.TIME
        _set_raw(message, duration_value=1000 * (step.duration or 0))
    elif step.distance:
        message.duration_type = fit.WorkoutStepDuration.DISTANCE
        _set_raw(message, duration_value=100 * step.distance)
    else:
        message.duration_type = fit.WorkoutStepDuration.OPEN

    _set_raw(message, target_value=0)
    if pace := parse_pace(step.target_pace):
        fast, slow = _pace_range(pace, easy if step.zone is Zone.EASY else None)
        message.target_type = fit.WorkoutStepTarget.SPEED
        # In millimetres a second, so the slower pace is the low one.
        _set_raw(message, custom_target_value_low=1e6 / slow, custom_target_value_high=1e6 / fast)
    else:
        message.target_type = fit.WorkoutStepTarget.OPEN
    return message


def _pace_range(pace: Pace, easy: PaceRange | None) -> tuple[float, float]:
    """Returns the fastest and the slowest pace at which the watch gives no alert."""
    if pace.fast < pace.slow:
        return pace.fast, pace.slow
    fast, slow = pace.fast * (1 - _PACE_MARGIN), pace.slow * (1 + _PACE_MARGIN)
    if easy and 0 < easy.min_seconds_per_km <= pace.fast <= easy.max_seconds_per_km:
        return min(fast, easy.min_seconds_per_km), max(slow, easy.max_seconds_per_km)
    return fast, slow


def _repeat_from(first: int, count: int) -> WorkoutStepMessage:
    message = WorkoutStepMessage()
    message.duration_type = fit.WorkoutStepDuration.REPEAT_UNTIL_STEPS_CMPLT
    message.target_type = fit.WorkoutStepTarget.OPEN
    _set_raw(message, duration_value=first, target_value=count)
    return message


def _set_raw(message: WorkoutStepMessage, **values: float) -> None:
    """Sets fields without the library's setters, whose scaling depends on the other fields."""
    for name, value in values.items():
        message.get_field_by_name(name).set_encoded_value(0, round(value))


def _whole_sentences(text: str, max_bytes: int) -> str:
    """Returns the sentences that fit. If the first does not, returns its words that do."""
    if len(text.encode()) <= max_bytes:
        return text
    room = len(_truncate_to_bytes(text, max_bytes))
    if ends := [match.end() for match in SENTENCE_END.finditer(text) if match.end() <= room]:
        return text[: ends[-1]]
    start = _truncate_to_bytes(text, max_bytes - len("…".encode()))
    return start.rsplit(maxsplit=1)[0] + "…"


def _truncate_to_bytes(text: str, max_bytes: int) -> str:
    return text.encode()[:max_bytes].decode(errors="ignore")
