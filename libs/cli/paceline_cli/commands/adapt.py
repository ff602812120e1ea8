"""`paceline adapt`: adapts a plan's file, or the active plan, to what the runner ran."""

from pathlib import Path
from typing import Annotated

import typer

from paceline_cli import options
from paceline_cli.commands.runner_group import Connection, open_me
from paceline_cli.errors import EXIT_USAGE, fail
from paceline_cli.options import option
from paceline_cli.render.terminal import say, show


def adapt(
    file: Annotated[
        Path | None,
        typer.Argument(help="A plan's file. By default, your active plan on the server."),
    ] = None,
    missed: Annotated[
        list[str] | None, option("--missed", "WEEKS", "Weeks with no running: 7-9 or 3,7.")
    ] = None,
    ran: Annotated[
        list[str] | None, option("--ran", "TOTALS", "Weeks with another total: 8=20,9=15mi.")
    ] = None,
    log: Annotated[
        list[Path] | None,
        option("--log", "FILE", "Your runs: FIT, GPX, TCX, CSV, JSON or a ZIP. Repeatable."),
    ] = None,
    log_units: Annotated[
        str | None, option("--log-units", "UNITS", "km, mi or m, if the log names none.")
    ] = None,
    log_dates: Annotated[
        str | None, option("--log-dates", "ORDER", "dmy or mdy, for dates like 03/04/2027.")
    ] = None,
    log_sport: Annotated[
        list[str] | None,
        option("--log-sport", "LABEL", "A sport in the log that counts as running. Repeatable."),
    ] = None,
    week: Annotated[
        int | None, option("--week", "N", "The week under way. By default, today's.", min=0)
    ] = None,
    race: Annotated[
        str | None, option("--race", "RACE", "Another race on the same day, or base for none.")
    ] = None,
    distance: Annotated[str | None, option("--distance", "KM", "An ultra's length.")] = None,
    time: Annotated[str | None, option("--time", "TIME", "A new target time, or none.")] = None,
    level: Annotated[
        str | None, option("--level", "LEVEL", "beginner, intermediate or advanced.")
    ] = None,
    days: Annotated[str | None, option("--days", "N", "Runs a week, 1 to 7.")] = None,
    on: Annotated[str | None, option("--on", "DAYS", "Days to run on: tue,thu,sat.")] = None,
    long_run: Annotated[str | None, option("--long-run", "DAY", "The long run's day.")] = None,
    max_minutes: Annotated[
        str | None, option("--max-minutes", "LIMITS", "Days short of time: tue=45, or none.")
    ] = None,
    pace: Annotated[str | None, option("--pace", "PACE", "Your easy pace now: 5:30.")] = None,
    recent: Annotated[
        str | None, option("--recent", "RESULT", "A race that sets your paces: '10k 48:30'.")
    ] = None,
    injury: Annotated[
        str | None, option("--injury", "TEXT", "An injury to allow for, or none.")
    ] = None,
    restrictions: options.Restrictions = None,
    tune_up: options.TuneUps = None,
    away: options.Away = None,
    age: options.Age = None,
    climb: options.Climb = None,
    peak_weekly: options.PeakWeekly = None,
    units: Annotated[str | None, option("--units", "UNITS", "km or mi.")] = None,
    language: Annotated[str | None, option("--language", "CODE", "Of the new weeks.")] = None,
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
    """Adapt the rest of a plan to what you really ran.

    The goal is the plan's, unless an option changes it. --tune-up and --away add to the plan's,
    and none calls off those to come.

    With a FILE, the result is a new file, and a week that you say nothing of counts as run as
    planned. If the command is cut short, run it again: it pays nothing twice.

    With no FILE, the server adapts your active plan to your recorded runs and marks, as its next
    revision. --injury none then also lifts the restrictions.
    """
    from paceline_adapting.derived_goal import derived_goal
    from paceline_cli.adapting_on_server import adapt_active_plan
    from paceline_cli.connection import connect
    from paceline_cli.dates import local_today
    from paceline_cli.parsing import adaptation, run_log, saved_goal
    from paceline_cli.parsing.files import read_result, request_in_file
    from paceline_cli.parsing.personal import PersonalOptions
    from paceline_cli.render.plan import (
        describe_completed_weeks,
        describe_week_so_far,
        print_result,
    )
    from paceline_cli.render.progress import report_progress
    from paceline_cli.render.saved_plans import print_saved_plan

    connection = Connection(url, key, data_dir, user_id, client_dir, token, token_command)
    personal = PersonalOptions(
        tune_up=tune_up, away=away, age=age, climb=climb, peak_weekly=peak_weekly
    )
    given = {
        "race": race,
        "distance": distance,
        "time": time,
        "level": level,
        "days": days,
        "on": on,
        "long_run": long_run,
        "max_minutes": max_minutes,
        "pace": pace,
        "recent": recent,
        "injury": injury,
        "restrictions": options.joined(restrictions),
        "units": units,
        "language": language,
    }
    if file is None:
        if missed or ran or log or log_units or log_dates or log_sport or week is not None:
            fail(
                "--missed, --ran, --week and --log need a plan's FILE. For your active plan, "
                "record what you ran with `paceline upload` or `paceline mark`.",
                EXIT_USAGE,
            )
        with open_me(connection) as me:
            revision = adapt_active_plan(me, personal, given, timeout=timeout)
        show(revision, lambda revision: print_saved_plan(revision, details=details), as_json)
        return

    today, result = local_today(), read_result(file)
    logged = None
    if log:
        logged = run_log.logged_runs(
            log, today, result.plan, units=log_units, dates=log_dates, sports=log_sport or []
        )
    with (
        report_progress() as reporter,
        connect(*connection) as client,
    ):
        saved_request = request_in_file(file) or client.request_of(result)
        old_goal = saved_request or derived_goal(result.plan)
        goal = saved_goal.changed_goal(old_goal, today, personal, **given)
        request = adaptation.adapt_request(
            result,
            goal,
            today,
            week=week,
            missed=missed or [],
            ran=ran or [],
            log=logged.runs if logged else [],
            log_from=logged.first_day if logged else None,
            old_goal=old_goal,
        )
        if not saved_request:
            say(
                f"This plan's request is not kept here, so its goal is read from the plan: "
                f"{saved_goal.describe_goal(goal)}. A plan does not show --level for sure, nor "
                "--injury or --max-minutes; give them if they apply, and also --away, --age, "
                "--climb and --peak-weekly."
            )
        if old_goal.target_time_seconds and not goal.target_time_seconds and time is None:
            say("The old target time was for another distance. Give --time to set a new one.")
        current = request.current_week_number
        say(f"Week {current} is under way." if current else "The plan has not begun.")
        if request.completed_weeks:
            counted = describe_completed_weeks(request.completed_weeks, result.plan.units)
            say(f"Counted: {counted}.")
        if so_far := describe_week_so_far(request.current_week, result.plan.units):
            say(f"So far this week: {so_far}.")
        with reporter:
            saved = client.adapt(result, request, on_event=reporter, patience=timeout)
    print_result(
        saved.result, goal, as_json=as_json, details=details, footer=f"Saved to {saved.path}"
    )
