"""The commands for a runner's recorded runs: `upload`, and the group `runs`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from paceline_cli import options
from paceline_cli.commands.runner_group import (
    Connection,
    Number,
    Yes,
    open_me,
    runner_group,
)
from paceline_cli.errors import EXIT_FAILED, EXIT_INTERRUPTED, EXIT_USAGE, fail
from paceline_cli.options import confirm, option, read_optional
from paceline_cli.render.terminal import print_json, say, show

runs = runner_group("List, sum up, correct and delete your recorded runs.")

Run = Annotated[
    str, typer.Argument(metavar="DAY", help="Its day, such as yesterday, tue or 'Mar 14'.")
]


def upload(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help="FIT, GPX, TCX, CSV, JSON or ZIP files, or folders."
        ),
    ],
    units: Annotated[
        str | None, option("--units", "UNITS", "km, mi or m, if a CSV file names none.")
    ] = None,
    dates: Annotated[
        str | None, option("--dates", "ORDER", "dmy or mdy, for dates like 03/04/2027.")
    ] = None,
    sport: Annotated[
        list[str] | None,
        option("--sport", "LABEL", "A sport in the files that counts as running. Repeatable."),
    ] = None,
    as_json: options.AsJson = False,
    url: options.Url = None,
    key: options.Key = None,
    data_dir: options.DataDir = None,
    user_id: options.UserId = None,
    token: options.Token = None,
    token_command: options.TokenCommand = None,
    client_dir: options.ClientDir = None,
    timeout: options.Timeout = options.DEFAULT_TIMEOUT_SECONDS,
) -> None:
    """Send your runs to the server, from a watch's or an app's files.

    A run counts once however often it is sent, so it is safe to run the command again.
    """
    from paceline_cli.parsing.run_log import parse_date_order, parse_unit
    from paceline_cli.render.runs import print_import
    from paceline_cli.runner_profile import set_time_zone_before_first_run
    from paceline_cli.uploading import find_files, has_failed, upload_in_batches

    unit = read_optional("--units", parse_unit, units)
    date_order = read_optional("--dates", parse_date_order, dates)
    files = find_files(paths)
    connection = Connection(url, key, data_dir, user_id, client_dir, token, token_command)
    try:
        with open_me(connection) as me:
            set_time_zone_before_first_run(me)
            send = partial(
                me.upload, units=unit, date_order=date_order, sports=sport or (), patience=timeout
            )
            report = upload_in_batches(files, send)
    except KeyboardInterrupt:
        say("Stopped. What the server has read is kept. Run the command again to send the rest.")
        raise typer.Exit(EXIT_INTERRUPTED) from None
    show(report, print_import, as_json)
    raise typer.Exit(EXIT_FAILED if has_failed(report) else 0)


@runs.command("list")
def list_runs(
    context: typer.Context,
    first_day: Annotated[str | None, option("--from", "DAY", "The first day.")] = None,
    last_day: Annotated[str | None, option("--to", "DAY", "The last day.")] = None,
    limit: Annotated[int, option("--limit", "N", "The most to list.", min=1)] = 20,
    as_json: options.AsJson = False,
) -> None:
    """List your runs, newest first."""
    from paceline_cli.recorded_runs import read_runs
    from paceline_cli.render.runs import print_runs
    from paceline_cli.runner_profile import units_of

    with open_me(context.obj) as me:
        found = read_runs(me, ("--from", first_day), ("--to", last_day), limit)
        show(found, lambda found: print_runs(found, units_of(me)), as_json)


@runs.command()
def summary(context: typer.Context, as_json: options.AsJson = False) -> None:
    """Show your recent weeks and best efforts."""
    from paceline_cli.render.runs import print_summary
    from paceline_cli.runner_profile import units_of

    with open_me(context.obj) as me:
        show(me.summary(), lambda summary: print_summary(summary, units_of(me)), as_json)


@runs.command()
def correct(
    context: typer.Context,
    run: Run,
    distance: Annotated[
        str | None, option("--distance", "LENGTH", "10.2km or 6mi. By default in your units.")
    ] = None,
    time: Annotated[str | None, option("--time", "TIME", "Its duration: 52:10 or 1h05.")] = None,
    day: Annotated[str | None, option("--day", "DAY", "The day that it was really on.")] = None,
    race: Annotated[
        bool | None, typer.Option("--race/--no-race", help="Whether it was a race.")
    ] = None,
    heart_rate: Annotated[
        str | None, option("--heart-rate", "BPM", "Its average, or none.")
    ] = None,
    climb: Annotated[str | None, option("--climb", "HEIGHT", "120m or 400ft, or none.")] = None,
    number: Number = None,
    as_json: options.AsJson = False,
) -> None:
    """Correct the figures of a run."""
    from paceline_cli.parsing.corrections import Correction
    from paceline_cli.recorded_runs import find_run
    from paceline_cli.render.runs import describe_run
    from paceline_cli.runner_profile import today_of, units_of

    correction = Correction(
        distance=distance, time=time, day=day, race=race, heart_rate=heart_rate, climb=climb
    )
    with open_me(context.obj) as me:
        found, units = find_run(me, run, number), units_of(me)
        corrected = me.correct_activity(found.id, correction.fields(found, today_of(me), units))
    show(corrected, lambda run: print(f"The run is now {describe_run(run, units)}."), as_json)


@runs.command()
def delete(
    context: typer.Context,
    run: Run,
    last_day: Annotated[
        str | None, option("--to", "DAY", "Delete every run from the first day to this one.")
    ] = None,
    number: Number = None,
    yes: Yes = False,
    as_json: options.AsJson = False,
) -> None:
    """Delete a run, or all those of several days."""
    from paceline_cli.recorded_runs import delete_runs, find_run, read_runs
    from paceline_cli.render.runs import describe_run
    from paceline_cli.runner_profile import units_of

    if number and last_day is not None:
        fail("--number chooses one run, and --to all of several days. Give only one.", EXIT_USAGE)
    with open_me(context.obj) as me:
        if last_day is None:
            found = [find_run(me, run, number)]
            described = f"the run of {describe_run(found[0], units_of(me))}"
        else:
            found = read_runs(me, ("DAY", run), ("--to", last_day)).activities
            if not found:
                fail("No run is recorded on those days.")
            described = f"the runs from {found[-1].day} to {found[0].day}, {len(found)} in all"
            confirm(f"Delete {described}?", yes=yes)
        delete_runs(me, found)
    if as_json:
        print_json({"deleted": [each.to_wire() for each in found]})
    else:
        print(f"Deleted {described}.")
