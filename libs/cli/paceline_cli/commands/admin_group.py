"""What the groups `admin`, `jobs` and `webhooks` share: their options and their client."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from paceline_cli import options
from paceline_cli.errors import EXIT_USAGE, fail
from paceline_cli.render.terminal import plain

if TYPE_CHECKING:
    from paceline import AdminClient


_USER_HELP = "The app's X-User-ID, verified:ISSUER:SUBJECT, or a hash: of a report."
User = Annotated[str | None, typer.Option(metavar="ID", help=_USER_HELP)]
RequiredUser = Annotated[str, typer.Option(metavar="ID", help=_USER_HELP)]
Window = Annotated[str | None, typer.Option(metavar="TIME", help="Such as 1h or 30d.")]
AdminKey = Annotated[
    str | None,
    typer.Option("--key", envvar="PACELINE_ADMIN_KEY", metavar="KEY", help="The admin key."),
]


def admin_group(help_text: str) -> typer.Typer:
    return typer.Typer(
        no_args_is_help=True, rich_markup_mode=None, callback=_choose_server, help=help_text
    )


def _choose_server(
    context: typer.Context,
    url: options.Url = None,
    key: AdminKey = None,
    data_dir: options.DataDir = None,
) -> None:
    context.obj = url, key, data_dir


def admin_client(
    context: typer.Context, *, print_message: bool = False
) -> AbstractContextManager["AdminClient"]:
    """Open a client for the group's server. `print_message` prints the server's confirmation."""
    from paceline_cli.connection import connect_as_admin

    url, key, data_dir = context.obj
    on_message = (lambda message: print(plain(message))) if print_message else None
    return connect_as_admin(url, key, data_dir, on_message)


@contextmanager
def usage_errors() -> Iterator[None]:
    """Report a parser's `ValueError` as a usage error."""
    try:
        yield
    except ValueError as error:
        fail(str(error), EXIT_USAGE)


def check_id(text: str) -> None:
    """Raise a usage error if an id or a key cannot be part of a URL."""
    from paceline.admin import path_segment
    from paceline.errors import InvalidSetting

    try:
        path_segment(text)
    except InvalidSetting as error:
        raise typer.BadParameter(str(error)) from None
