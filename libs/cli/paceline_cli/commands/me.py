"""`paceline me`: the runner's profile, and the export and erasure of their data."""

from pathlib import Path
from typing import Annotated

import typer

from paceline_cli import options
from paceline_cli.commands.runner_group import Yes, open_me, runner_group
from paceline_cli.errors import EXIT_USAGE, fail
from paceline_cli.options import confirm, option, read_option
from paceline_cli.render.terminal import plain, print_json, show

me = runner_group("Show or set your profile, and export or erase your data.")


@me.command("show")
def show_profile(context: typer.Context, as_json: options.AsJson = False) -> None:
    """Show your profile."""
    from paceline_cli.render.saved_plans import print_profile

    with open_me(context.obj) as runner:
        show(runner.profile(), print_profile, as_json)


@me.command("set")
def set_profile(
    context: typer.Context,
    time_zone: Annotated[
        str | None, option("--time-zone", "ZONE", "It decides your today: Europe/Paris.")
    ] = None,
    auto_adapt: Annotated[
        bool | None,
        typer.Option(
            "--auto-adapt/--no-auto-adapt", help="Whether the server adapts your plan by itself."
        ),
    ] = None,
    units: Annotated[
        str | None, option("--units", "UNITS", "km or mi; or none, for the plan's.")
    ] = None,
    language: Annotated[
        str | None, option("--language", "CODE", "Of the server's texts; or none, for the plan's.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Change your profile. What you leave out stays as it is."""
    from paceline import ProfileChange
    from paceline_cli.parsing import quantities
    from paceline_cli.parsing.saved_goal import or_none
    from paceline_cli.render.saved_plans import print_profile
    from paceline_training.coaching.time_zones import zone_name

    fields: dict[str, object] = {} if auto_adapt is None else {"auto_adapt": auto_adapt}
    for field, name, parse, text in (
        ("time_zone", "--time-zone", zone_name, time_zone),
        ("units", "--units", or_none(quantities.parse_units), units),
        ("language", "--language", or_none(quantities.parse_language), language),
    ):
        if text is not None:
            fields[field] = read_option(name, parse, text)
    if not fields:
        fail("Give --time-zone, --auto-adapt, --no-auto-adapt, --units or --language.", EXIT_USAGE)
    with open_me(context.obj) as runner:
        show(runner.change_profile(ProfileChange.model_validate(fields)), print_profile, as_json)


@me.command()
def export(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="The JSON file to write.")],
    as_json: options.AsJson = False,
) -> None:
    """Write all that the server keeps about you to a file."""
    from paceline_cli.parsing.files import expand_home

    path = expand_home(file)
    with open_me(context.obj) as runner:
        runner.export(path)
    if as_json:
        print_json({"path": str(path)})
    else:
        print(plain(f"Saved to {path}"))


@me.command()
def erase(context: typer.Context, yes: Yes = False, as_json: options.AsJson = False) -> None:
    """Erase your profile, plans and runs from the server."""
    with open_me(context.obj) as runner:
        confirm("This cannot be undone. Erase your profile, plans and runs?", yes=yes)
        runner.erase()
    if as_json:
        print_json({"erased": True})
    else:
        print("Your data is erased from the server. The plan files on this computer are kept.")
