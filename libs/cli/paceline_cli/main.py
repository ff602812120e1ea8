"""The `paceline` command. Commands import what they need as they run, to keep `--help` quick."""

import io
import sys
from typing import Annotated

import typer

from paceline_cli.commands import (
    adapt,
    admin,
    asyncapi,
    check,
    coach,
    demo,
    doctor,
    evaluate,
    export,
    jobs,
    me,
    plan,
    runs,
    saved_plans,
    stack,
    webhooks,
    workouts,
)

app = typer.Typer(
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    rich_markup_mode=None,
    # Typer's own traceback can show local variables, which may hold keys.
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


# In the order of --help.
for command in (
    demo.demo,
    plan.plan,
    plan.resume,
    plan.show,
    check.check,
    export.export,
    adapt.adapt,
    coach.coach,
    saved_plans.save,
    workouts.today,
    runs.upload,
    workouts.mark,
    workouts.move,
    workouts.calendar,
    stack.up,
    stack.backup,
    stack.restore,
    stack.serve,
    stack.migrate,
    stack.simulator,
    doctor.doctor,
    asyncapi.asyncapi,
):
    app.command()(command)
app.command("eval")(evaluate.evaluate)
app.add_typer(saved_plans.plans, name="plans")
app.add_typer(runs.runs, name="runs")
app.add_typer(me.me, name="me")
app.add_typer(admin.admin, name="admin")
app.add_typer(jobs.jobs, name="jobs")
app.add_typer(webhooks.webhooks, name="webhooks")
