"""A plan as a runner reads it: the sessions, a chart of weekly volume, and who wrote it."""

import json
from collections.abc import Iterator, Sequence

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from paceline import PlanResult
from paceline_cli.terminal import open_console, plain, say
from paceline_training.plan import Plan, Step, Week, Workout

WIDEST = 100
CHART_LABELS_WIDTH = 26

_PHASE_COLOURS = {
    "base": "green",
    "build": "yellow",
    "peak": "red",
    "taper": "cyan",
    "recovery": "blue",
}
_STEP_WORDS = {"warmup": "warm-up", "cooldown": "cool-down", "recovery": "recovery", "rest": "rest"}


def print_result(
    result: PlanResult, *, as_json: bool = False, details: bool = False, footer: str = ""
) -> None:
    credit = f"Written by {author(result.metadata.model_used)}."
    if as_json:
        # Escaped to ASCII, so that no control character of a model's reaches a terminal.
        print(json.dumps(result.to_wire(), indent=2), flush=True)
        say(credit)
        say(footer)
        return
    console = open_console()
    console.width = min(console.width, WIDEST)
    with console.capture() as capture:
        for part in _parts(result.plan, console, details=details):
            console.print(part)
        console.print(credit)
    # Tables pad their lines, which shows in a file or a diff.
    print("\n".join(line.rstrip() for line in capture.get().splitlines()))
    if footer:
        print(plain(footer))


def author(model_used: str) -> str:
    """Put `metadata.modelUsed` in words."""
    names = []
    for model in plain(model_used).split(","):
        match model.strip().split("/", 1):
            case ["builtin", _]:
                names.append("the built-in coach (rules, no model)")
            case ["simulator", stood_in_for]:
                names.append(f"the simulator, standing in for {stood_in_for}")
            case _:
                names.append(f"the model {model.strip()}")
    return " and ".join(names)


def _parts(plan: Plan, console: Console, *, details: bool) -> Iterator[RenderableType]:
    yield ""
    yield Text(plain(plan.name), style="bold")
    yield Text(plain(plan.goal))
    for week in plan.weeks:
        yield ""
        yield _row(f"Week {week.week_number}, {week.phase}", f"{_volume(week):.1f} km", bold=True)
        if details and week.notes:
            yield _note(week.notes, indent=2)
        # On the wire the race comes first in its week, though it is run last.
        first, *others = week.workouts
        for workout in [*others, first] if week is plan.weeks[-1] else week.workouts:
            yield from _session(workout, details=details)
    yield ""
    yield Text("Weekly volume", style="bold")
    yield from _chart(plan.weeks, console)
    yield ""


def _session(workout: Workout, *, details: bool) -> Iterator[RenderableType]:
    yield _row(
        plain(workout.name),
        f"{workout.target_distance / 1000:.1f} km" if workout.target_distance else "",
        _minutes(workout.target_duration) if workout.target_duration else "",
        f"{plain(workout.target_pace)}/km" if workout.target_pace else "",
        workout.intensity.replace("_", " "),
    )
    if len(workout.steps) > 1:
        yield _note(_structure(workout.steps), indent=4)
    if details and workout.description:
        yield _note(workout.description, indent=4)


def _row(*cells: str, bold: bool = False) -> RenderableType:
    """One line of the sessions table. Fixed widths keep the lines in step around the notes."""
    row = Table.grid(
        Column(ratio=1, overflow="fold"),
        Column(width=9, justify="right"),
        Column(width=9, justify="right"),
        Column(width=10, justify="right", overflow="fold"),
        Column(width=11, justify="right"),
        expand=True,
    )
    row.add_row(*map(Text, cells), style="bold" if bold else None)
    return Padding(row, (0, 0, 0, 0 if bold else 2))


def _note(text: str, *, indent: int) -> RenderableType:
    return Padding(Text(plain(text), style="dim"), (0, 0, 0, indent))


def _structure(steps: Sequence[Step]) -> str:
    text = ""
    repeating = False
    for step in steps:
        words = [_size(step), _STEP_WORDS.get(step.type, "")]
        if step.target_pace and step.type not in _STEP_WORDS:
            words.append(f"at {step.target_pace}/km")
        part = " ".join(filter(None, words)) or step.description
        # A recovery right after a repeated step repeats with it.
        if repeating and step.type == "recovery":
            text += f" with {part}"
        else:
            count = f"{step.repetitions} x " if (step.repetitions or 1) > 1 else ""
            text += f", {count}{part}"
        repeating = (step.repetitions or 1) > 1
    return text.removeprefix(", ")


def _size(step: Step) -> str:
    if step.distance:
        short = step.distance < 1000
        return f"{step.distance:.0f} m" if short else f"{round(step.distance / 1000, 1):g} km"
    if step.duration:
        return f"{step.duration:.0f} s" if step.duration < 120 else _minutes(step.duration)
    return ""


def _minutes(seconds: float) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes:02}" if hours else f"{minutes} min"


def _chart(weeks: Sequence[Week], console: Console) -> Iterator[Text]:
    block = "#" if console.options.ascii_only else "▇"
    room = max(1, console.width - CHART_LABELS_WIDTH)
    top = max(map(_volume, weeks), default=0) or 1
    for week in weeks:
        yield Text.assemble(
            f"{week.week_number:>4}  {week.phase:<8} {_volume(week):5.1f} km  ",
            (block * round(room * _volume(week) / top), _PHASE_COLOURS[week.phase]),
        )


def _volume(week: Week) -> float:
    metres = sum(workout.target_distance or 0 for workout in week.workouts)
    return week.weekly_volume or metres / 1000
