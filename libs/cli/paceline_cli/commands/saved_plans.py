"""The commands for the plans that the server keeps: `save`, and the group `plans`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paceline_cli import options
from paceline_cli.commands.runner_group import Connection, Yes, open_me, runner_group
from paceline_cli.errors import bad_option, fail
from paceline_cli.options import confirm, option
from paceline_cli.render.terminal import plain, print_json, say, show

if TYPE_CHECKING:
    from uuid import UUID

    from paceline import Me, PlanListing

plans = runner_group("List, show, review and undo the plans on the server.")

PlanId = Annotated[str, typer.Argument(metavar="PLAN", help="Its id, as `plans list` shows it.")]
OptionalPlanId = Annotated[
    str | None, typer.Argument(metavar="[PLAN]", help="Its id. By default, the active plan.")
]


def save(
    file: Annotated[Path, typer.Argument(help="A plan's file, or the output of --json.")],
    as_json: options.AsJson = False,
    url: options.Url = None,
    key: options.Key = None,
    data_dir: options.DataDir = None,
    user_id: options.UserId = None,
    token: options.Token = None,
    token_command: options.TokenCommand = None,
    client_dir: options.ClientDir = None,
) -> None:
    """Keep a plan's file on the server, as your active plan."""
    from paceline_cli.parsing.files import read_result, request_in_file, saved_request
    from paceline_cli.parsing.saved_goal import describe_goal
    from paceline_cli.render.saved_plans import print_activation
    from paceline_cli.runner_profile import set_time_zone_after_first_plan

    result = read_result(file)
    request = request_in_file(file) or saved_request(result, client_dir)
    connection = Connection(url, key, data_dir, user_id, client_dir, token, token_command)
    with open_me(connection) as me:
        saved = me.import_plan(result, request)
        set_time_zone_after_first_plan(me)
    if not request:
        say(
            "This plan's request is not kept here, so its goal is read from the plan: "
            f"{describe_goal(saved.request)}. If you have an injury, days away or time limits, "
            "give them to `paceline adapt`."
        )
    show(saved, print_activation, as_json)


@plans.command("list")
def list_plans(context: typer.Context, as_json: options.AsJson = False) -> None:
    """List your plans, newest first."""
    from paceline_cli.render.saved_plans import print_plans
    from paceline_contracts.saved_plans import PlanListings

    with open_me(context.obj) as me:
        show(PlanListings(plans=me.plans()), print_plans, as_json)


@plans.command("show")
def show_plan(
    context: typer.Context,
    plan: OptionalPlanId = None,
    revision: Annotated[
        int | None, option("--revision", "N", "By default, the latest.", min=1)
    ] = None,
    details: options.Details = False,
    as_json: options.AsJson = False,
) -> None:
    """Print a plan, with what became of each workout."""
    from paceline_cli.render.saved_plans import print_saved_plan

    with open_me(context.obj) as me:
        saved = me.plan(_id_or_none(me, plan), revision=revision)
    show(saved, lambda saved: print_saved_plan(saved, details=details), as_json)


@plans.command()
def revisions(
    context: typer.Context, plan: OptionalPlanId = None, as_json: options.AsJson = False
) -> None:
    """List each change of a plan, with its reason."""
    from paceline_cli.render.saved_plans import print_revisions
    from paceline_contracts.saved_plans import Revisions

    with open_me(context.obj) as me:
        show(Revisions(revisions=me.revisions(_id_or_none(me, plan))), print_revisions, as_json)


@plans.command()
def review(context: typer.Context, as_json: options.AsJson = False) -> None:
    """Compare the active plan with your runs and marks.

    With auto-adapt on, the server adapts the plan if it finds a reason.
    """
    from paceline_cli.render.saved_plans import print_review

    with open_me(context.obj) as me:
        show(me.review(), print_review, as_json)


@plans.command()
def undo(
    context: typer.Context,
    to_revision: Annotated[
        int | None, option("--to", "N", "Go back to this revision, however old.", min=1)
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Undo the last change of the active plan.

    Your marks and runs stay.
    """
    from paceline_cli.render.progress import ProgressReporter
    from paceline_cli.render.saved_plans import describe_revision

    with open_me(context.obj) as me:
        saved = me.undo(me.plan().revision, to_revision=to_revision, on_event=ProgressReporter())
    show(saved, lambda saved: print(describe_revision(saved)), as_json)


@plans.command()
def activate(context: typer.Context, plan: PlanId, as_json: options.AsJson = False) -> None:
    """Make an earlier plan the active one again."""
    from paceline_cli.render.saved_plans import print_activation

    with open_me(context.obj) as me:
        show(me.activate_plan(_find_plan(me, plan).plan_id), print_activation, as_json)


@plans.command()
def delete(
    context: typer.Context, plan: PlanId, yes: Yes = False, as_json: options.AsJson = False
) -> None:
    """Delete a plan, with its revisions and marks."""
    with open_me(context.obj) as me:
        found = _find_plan(me, plan)
        confirm(f"This cannot be undone. Delete {plain(found.name)}?", yes=yes)
        me.delete_plan(found.plan_id)
    if as_json:
        print_json({"deleted": found.to_wire()})
    else:
        print(f"Deleted {plain(found.name)}.")


def _id_or_none(me: "Me", text: str | None) -> "UUID | None":
    return None if text is None else _find_plan(me, text).plan_id


def _find_plan(me: "Me", text: str) -> "PlanListing":
    """Return the plan whose id starts with `text`."""
    if not (start := text.strip().casefold()):
        raise bad_option("PLAN", "it is empty")
    found = [each for each in me.plans() if str(each.plan_id).startswith(start)]
    if len(found) != 1:
        count = "Several plans have" if found else "No plan has"
        fail(f"{count} an id that starts with {text!r}. See `paceline plans list`.")
    return found[0]
