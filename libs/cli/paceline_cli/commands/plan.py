"""The commands that get and show plans: `plan`, `resume` and `show`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paceline_cli import options
from paceline_cli.errors import EXIT_FAILED, fail
from paceline_cli.options import option
from paceline_cli.render.terminal import print_json, say

if TYPE_CHECKING:
    from paceline import Me, PlanRequest


def plan(
    race: Annotated[
        str,
        option(
            "--race",
            "RACE",
            "5k, 10k, half, marathon, ultra, a distance like 15k, or base for no race.",
        ),
    ],
    race_date: Annotated[
        str | None,
        option(
            "--date", "DATE", "Race day, or a base plan's last day: 2027-05-23 or '23 May 2027'."
        ),
    ] = None,
    start: Annotated[
        str | None, option("--start", "DATE", "The plan's first day. By default, today.")
    ] = None,
    weeks: Annotated[
        int | None, option("--weeks", "N", "The plan's length, in place of --start.", min=4, max=24)
    ] = None,
    level: Annotated[
        str, option("--level", "LEVEL", "beginner, intermediate or advanced.")
    ] = "intermediate",
    days: Annotated[str | None, option("--days", "N", "Runs a week, 1 to 7.")] = None,
    on: Annotated[
        str | None, option("--on --preferred-days", "DAYS", "Days to run on: tue,thu,sat.")
    ] = None,
    volume: Annotated[
        str | None, option("--volume", "KM", "Your week now: 30, 20mi, or 0 if you do not run.")
    ] = None,
    pace: Annotated[
        str | None, option("--pace", "PACE", "Your usual easy pace: 5:30 or 8:50/mi.")
    ] = None,
    time: Annotated[
        str | None, option("--time --target-time", "TIME", "The time you aim for: 1:45 or 1h45.")
    ] = None,
    recent: Annotated[
        str | None, option("--recent --recent-race", "RESULT", "Sets your paces: '10k 48:30'.")
    ] = None,
    longest: Annotated[
        str | None, option("--longest", "KM", "Your longest run of the last month.")
    ] = None,
    long_run: Annotated[
        str | None, option("--long-run --long-run-day", "DAY", "The long run's day: sun.")
    ] = None,
    max_minutes: Annotated[
        str | None, option("--max-minutes", "LIMITS", "Days short of time: tue=45,thu=1h.")
    ] = None,
    distance: Annotated[
        str | None, option("--distance", "KM", "An ultra's length, if not 50 km: 100k, 50mi.")
    ] = None,
    units: Annotated[str | None, option("--units", "UNITS", "Write the plan in km or mi.")] = None,
    injury: Annotated[
        str | None, option("--injury", "TEXT", "An injury to allow for, in your words.")
    ] = None,
    restrictions: options.Restrictions = None,
    tune_up: options.TuneUps = None,
    away: options.Away = None,
    age: options.Age = None,
    climb: options.Climb = None,
    peak_weekly: options.PeakWeekly = None,
    language: Annotated[
        str, option("--language", "CODE", "en, fr, es, de, it, pt, nl, ja, zh, ko or ar.")
    ] = "en",
    from_runs: Annotated[
        bool,
        typer.Option("--from-runs", help="Take your volume, days and paces from uploaded runs."),
    ] = False,
    save: Annotated[
        bool, typer.Option("--save", help="Also keep it on the server, as your active plan.")
    ] = False,
    as_json: options.AsJson = False,
    details: options.Details = False,
    url: options.Url = None,
    key: options.Key = None,
    data_dir: options.DataDir = None,
    user_id: options.UserId = None,
    token: options.Token = None,
    token_command: options.TokenCommand = None,
    client_dir: options.ClientDir = None,
    timeout: options.Timeout = options.DEFAULT_TIMEOUT_SECONDS,
) -> None:
    """Get a training plan, save it and print it.

    If the command is cut short, run it again: it picks up the same job and pays nothing twice.
    """
    from paceline_cli.connection import connect
    from paceline_cli.dates import local_today
    from paceline_cli.parsing.goal import build_request
    from paceline_cli.parsing.personal import PersonalOptions
    from paceline_cli.render.plan import print_result
    from paceline_cli.render.progress import report_progress

    request = build_request(
        today=local_today(),
        race=race,
        race_date=race_date,
        start=start,
        weeks=weeks,
        level=level,
        days=days,
        on=on,
        volume=volume,
        pace=pace,
        time=time,
        injury=injury,
        restrictions=options.joined(restrictions),
        recent=recent,
        longest=longest,
        long_run=long_run,
        max_minutes=max_minutes,
        distance=distance,
        units=units,
        language=language,
        personal=PersonalOptions(
            tune_up=tune_up, away=away, age=age, climb=climb, peak_weekly=peak_weekly
        ),
    )
    with (
        report_progress() as reporter,
        connect(url, key, data_dir, user_id, client_dir, token, token_command) as client,
    ):
        if from_runs:
            request = _filled_from_runs(request, client.me)
        if save:
            request = request.model_copy(update={"save": True})
        with reporter:
            saved = client.plan(request, on_event=reporter, patience=timeout)
        footer = f"Saved to {saved.path}"
        print_result(saved.result, request, as_json=as_json, details=details, footer=footer)
        if save:
            _report_saving(client.me)


def _filled_from_runs(request: "PlanRequest", me: "Me") -> "PlanRequest":
    from paceline_cli.parsing.goal import fields_from_runs, validate_request
    from paceline_cli.render.runs import describe_plan_fields
    from paceline_training.goal import Units

    recorded = me.summary().plan_request
    if not recorded.to_wire():
        fail("Too few recent runs are recorded for --from-runs. Send them with `paceline upload`.")
    added = fields_from_runs(request, recorded)
    described = describe_plan_fields(added, request.units or Units.KM)
    say(f"From your runs: {described}." if described else "Your runs add nothing to the options.")
    return validate_request(request.to_wire() | added.to_wire())


def _report_saving(me: "Me") -> None:
    from paceline_cli.runner_profile import set_time_zone_after_first_plan

    say("It is also your active plan on the server. See `paceline today`.")
    set_time_zone_after_first_plan(me)


def resume(
    as_json: options.AsJson = False,
    details: options.Details = False,
    url: options.Url = None,
    key: options.Key = None,
    data_dir: options.DataDir = None,
    user_id: options.UserId = None,
    token: options.Token = None,
    token_command: options.TokenCommand = None,
    client_dir: options.ClientDir = None,
    timeout: options.Timeout = options.DEFAULT_TIMEOUT_SECONDS,
) -> None:
    """Pick up every plan that an earlier run left unfinished."""
    from paceline_cli.connection import connect
    from paceline_cli.parsing.files import saved_request
    from paceline_cli.render.plan import print_result
    from paceline_cli.render.progress import report_progress
    from paceline_cli.runner_profile import set_time_zone_after_first_plan

    with (
        report_progress() as reporter,
        connect(url, key, data_dir, user_id, client_dir, token, token_command) as client,
    ):
        with reporter:
            plans = client.resume(on_event=reporter, patience=timeout)
        if plans and reporter.has_saving_job:
            set_time_zone_after_first_plan(client.me)
    if as_json:
        print_json([saved.result.to_wire() for saved in plans])
    else:
        for saved in plans:
            request = saved_request(saved.result, client_dir)
            print_result(saved.result, request, details=details, footer=f"Saved to {saved.path}")
    if reporter.dropped_jobs:
        raise typer.Exit(EXIT_FAILED)
    if not plans:
        say("This server has no plan to pick up.")


def show(
    file: Annotated[Path, typer.Argument(help="A saved plan, or the output of --json.")],
    details: options.Details = False,
    client_dir: options.ClientDir = None,
) -> None:
    """Print a plan's file.

    For the plan that the server keeps, use `paceline plans show`.
    """
    from paceline_cli.parsing.files import read_result, request_in_file, saved_request
    from paceline_cli.render.plan import print_result

    result = read_result(file)
    request = request_in_file(file) or saved_request(result, client_dir)
    print_result(result, request, details=details)
