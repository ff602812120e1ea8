"""The commands for following the active plan: `today`, `mark`, `move` and `calendar`."""

from typing import Annotated

import typer

from paceline_cli import options
from paceline_cli.commands.runner_group import Connection, Number, Yes, open_me
from paceline_cli.options import confirm, option
from paceline_cli.render.terminal import plain, print_json, say, show


def today(
    as_json: options.AsJson = False,
    url: options.Url = None,
    key: options.Key = None,
    data_dir: options.DataDir = None,
    user_id: options.UserId = None,
    token: options.Token = None,
    token_command: options.TokenCommand = None,
    client_dir: options.ClientDir = None,
) -> None:
    """Show today's workout and the week so far."""
    from paceline_cli.render.saved_plans import print_today
    from paceline_cli.runner_profile import units_of

    connection = Connection(url, key, data_dir, user_id, client_dir, token, token_command)
    with open_me(connection) as me:
        show(me.today(), lambda today: print_today(today, units_of(me)), as_json)


def mark(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DAY] [done|skipped|none]",
            help="The day is today by default. Others are like yesterday, tue or 'Mar 14'.",
        ),
    ] = None,
    felt: Annotated[
        str | None, option("--felt", "HOW", "easy, right, hard or 'too hard'; or none.")
    ] = None,
    pain: Annotated[
        str | None, option("--pain", "TEXT", "What hurts, in your words; or none.")
    ] = None,
    number: Number = None,
    as_json: options.AsJson = False,
    url: options.Url = None,
    key: options.Key = None,
    data_dir: options.DataDir = None,
    user_id: options.UserId = None,
    token: options.Token = None,
    token_command: options.TokenCommand = None,
    client_dir: options.ClientDir = None,
) -> None:
    """Mark a workout done or skipped, or say how it felt.

    What you leave out stays as it is, and none clears it.
    """
    from paceline_cli.parsing.marks import has_happened, read_mark
    from paceline_cli.parsing.workout_days import WorkoutDays
    from paceline_cli.render.saved_plans import print_mark

    day, change = read_mark(words or [], felt=felt, pain=pain)
    connection = Connection(url, key, data_dir, user_id, client_dir, token, token_command)
    with open_me(connection) as me:
        days = WorkoutDays(me.plan(), me.today().date)
        chosen = days.find(day, number, looking_back=has_happened(change))
        progress = me.mark(chosen.workout_id, change)
    show(progress, lambda progress: print_mark(chosen.workout, progress), as_json)


def move(
    day: Annotated[
        str, typer.Argument(metavar="DAY", help="The workout's day: today, sat or 'Mar 14'.")
    ],
    new_day: Annotated[str, typer.Argument(metavar="NEW_DAY", help="The day to move it to.")],
    number: Number = None,
    as_json: options.AsJson = False,
    url: options.Url = None,
    key: options.Key = None,
    data_dir: options.DataDir = None,
    user_id: options.UserId = None,
    token: options.Token = None,
    token_command: options.TokenCommand = None,
    client_dir: options.ClientDir = None,
) -> None:
    """Move a workout to another day.

    A move that breaks a training rule is made too, with a warning.
    """
    from paceline_cli.parsing.workout_days import WorkoutDays
    from paceline_cli.render.saved_plans import print_move

    connection = Connection(url, key, data_dir, user_id, client_dir, token, token_command)
    with open_me(connection) as me:
        days = WorkoutDays(me.plan(), me.today().date)
        chosen = days.find(day, number, looking_back=False)
        target = days.read_new_day(new_day, chosen.workout)
        moved = me.move(chosen.workout_id, target)
    show(moved, lambda moved: print_move(chosen.workout, target, moved), as_json)


def calendar(
    stop: Annotated[bool, typer.Option("--stop", help="End the link, and make no other.")] = False,
    yes: Yes = False,
    as_json: options.AsJson = False,
    url: options.Url = None,
    key: options.Key = None,
    data_dir: options.DataDir = None,
    user_id: options.UserId = None,
    token: options.Token = None,
    token_command: options.TokenCommand = None,
    client_dir: options.ClientDir = None,
) -> None:
    """Get a calendar link that follows your plan.

    The link is shown only once. A new one replaces the old one.
    """
    connection = Connection(url, key, data_dir, user_id, client_dir, token, token_command)
    with open_me(connection) as me:
        if me.profile().has_calendar:
            outcome = "Ending it" if stop else "A new one replaces it, which"
            confirm(f"You have a link. {outcome} stops the calendars that use it. Go on?", yes=yes)
        if stop:
            me.end_calendar_link()
            return print_json({"url": None}) if as_json else print("You have no calendar link now.")
        link = me.new_calendar_link()
    if as_json:
        print_json({"url": link})
    else:
        print(plain(link))
    return say(
        "Subscribe to this link in your calendar app. Anyone who has it can read your plan. "
        "It is shown only once, and replaces any earlier link."
    )
