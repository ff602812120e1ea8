"""What the groups of commands that use the admin routes have in common."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from paceline_cli import options

if TYPE_CHECKING:
    from paceline_cli.admin_link import AdminLink

User = Annotated[str | None, typer.Option(metavar="ID", help="The app's X-User-ID.")]


def admin_group(help_text: str) -> typer.Typer:
    return typer.Typer(
        no_args_is_help=True, rich_markup_mode=None, callback=_choose_server, help=help_text
    )


def _choose_server(
    context: typer.Context,
    url: options.Url = None,
    key: Annotated[
        str | None,
        typer.Option("--key", envvar="PACELINE_ADMIN_KEY", metavar="KEY", help="The admin key."),
    ] = None,
    data_dir: options.DataDir = None,
) -> None:
    from paceline_cli.admin_link import AdminLink

    context.obj = AdminLink(url, key, data_dir)


def link_of(context: typer.Context) -> "AdminLink":
    link: AdminLink = context.obj
    return link


def segment(text: str) -> str:
    from paceline import admin_transport, errors

    try:
        return admin_transport.segment(text)
    except errors.InvalidSetting as error:
        raise typer.BadParameter(str(error)) from None


def show(answer: Any, print_table: Callable[[Any], None], as_json: bool) -> None:
    if as_json:
        print(json.dumps(answer, indent=2))
    else:
        print_table(answer)
