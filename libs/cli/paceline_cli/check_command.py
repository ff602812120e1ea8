"""`paceline check`: a saved plan against the hard rules."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from paceline import CompletedWeek
    from paceline_training.check import Runner

_OPTION_OF_FACT = {
    "weekly_km": "--volume",
    "longest_run_km": "--longest",
    "beginner": "--level",
    "new_runner": "--new-runner",
    "race_date": "--date",
    "weekdays": "--on",
    "max_minutes": "--max-minutes",
}


def check(
    file: Annotated[Path, typer.Argument(help="A saved plan, or the output of --json.")],
    volume: Annotated[
        str | None, typer.Option(metavar="KM", help="Your week before the plan: 30 or 20mi.")
    ] = None,
    longest: Annotated[
        str | None, typer.Option(metavar="KM", help="Your longest run in the month before it.")
    ] = None,
    level: Annotated[
        str | None,
        typer.Option("--level", metavar="LEVEL", help="beginner, intermediate or advanced."),
    ] = None,
    new_runner: Annotated[
        bool, typer.Option("--new-runner", help="You did not run before the plan.")
    ] = False,
    race_date: Annotated[
        str | None, typer.Option("--date", metavar="DATE", help="Race day: 2027-05-23.")
    ] = None,
    on: Annotated[
        str | None,
        typer.Option("--on", "--preferred-days", metavar="DAYS", help="Your days: tue,thu,sat."),
    ] = None,
    max_minutes: Annotated[
        str | None, typer.Option(metavar="LIMITS", help="Days short of time: tue=45,thu=1h.")
    ] = None,
) -> None:
    """Check a saved plan against the 13 hard rules. Exits with 1 if it breaks any.

    Most rules need only the plan. The options tell what a plan does not say about its runner.
    """
    from paceline import AdaptedResult
    from paceline_cli import spelling
    from paceline_cli.dates import local_today, read_date
    from paceline_cli.files import read_result
    from paceline_cli.option_reading import read_optional
    from paceline_cli.terminal import EXIT_FAILED, fail
    from paceline_training.check import Runner, Uncheckable, check_plan, unchecked

    as_date = partial(read_date, today=local_today())
    named_level = read_optional("--level", spelling.level, level)
    runner = Runner(
        weekly_km=read_optional("--volume", spelling.weekly_km, volume),
        longest_run_km=read_optional("--longest", spelling.longest_km, longest),
        beginner=named_level == "beginner" if named_level else new_runner or None,
        new_runner=new_runner or None,
        race_date=read_optional("--date", as_date, race_date),
        weekdays=read_optional("--on", spelling.weekdays, on),
        max_minutes=read_optional("--max-minutes", spelling.minutes_by_day, max_minutes),
    )
    result = read_result(file)
    plan = result.plan
    if isinstance(result, AdaptedResult) and (current := result.current_week_number):
        print(f"An adapted plan: checked from week {current + 1}, against what was run.")
        plan = plan.model_copy(update={"weeks": plan.weeks[current:] or plan.weeks})
        runner = _after(result.completed_weeks, runner)
    try:
        violations = check_plan(plan, runner)
    except Uncheckable as error:
        fail(f"{file} cannot be checked: {error}.")

    for violation in sorted(violations, key=lambda violation: violation.week):
        print(f"Week {violation.week}, rule {violation.rule}: {violation.message}.")
    if violations:
        print(f"Rules broken: {', '.join(map(str, sorted({each.rule for each in violations})))}.")
    else:
        print(f"No hard rule is broken in the plan's {len(plan.weeks)} weeks.")
    for fact, what in unchecked(runner):
        print(f"Not checked without {_OPTION_OF_FACT[fact]}: {what}.")
    if violations:
        raise typer.Exit(EXIT_FAILED)


def _after(completed: "list[CompletedWeek]", runner: "Runner") -> "Runner":
    """The runner as the weeks before an adaptation left them."""
    weeks = [week for each in completed if not (week := each.as_run()).missed]
    longest = [max(run.km for run in week.runs) for week in weeks]
    return replace(
        runner,
        weekly_km=max((week.km for week in weeks[-4:]), default=runner.weekly_km),
        longest_run_km=max(longest[-4:], default=runner.longest_run_km),
        longest_done_km=max(longest, default=None),
        new_runner=False,
    )
