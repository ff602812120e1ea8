"""The `paceline` command. Commands import what they need as they run, to keep `--help` quick."""

import io
import sys
from typing import Annotated

import typer

from paceline_cli import (
    adapt_command,
    admin_commands,
    asyncapi_command,
    coach_command,
    demo_command,
    doctor_command,
    export_command,
    jobs_commands,
    plan_commands,
    stack_commands,
)

app = typer.Typer(
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    rich_markup_mode=None,
    # A decorated traceback can show local variables, and with them keys.
    pretty_exceptions_enable=False,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"paceline {version('paceline')}")
        raise typer.Exit


@app.callback()
def paceline(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
) -> None:
    """Turn a race goal into a running plan. To see one now, run `paceline demo`."""
    # A plan in Japanese must not crash a terminal that cannot show it.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


demo_command.register(app)
plan_commands.register(app)
export_command.register(app)
adapt_command.register(app)
coach_command.register(app)
stack_commands.register(app)
admin_commands.register(app)
jobs_commands.register(app)
doctor_command.register(app)
asyncapi_command.register(app)
