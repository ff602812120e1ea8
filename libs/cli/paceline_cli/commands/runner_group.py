"""What the commands for saved plans and runs share: their options and their client."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from paceline_cli import options
from paceline_cli.errors import EXIT_STILL_RUNNING, EXIT_USAGE, fail

if TYPE_CHECKING:
    from paceline import Me

ADAPTING_ADVICE = "The server saves the new revision by itself, and `paceline today` then shows it."
_NO_ACTIVE_PLAN = "No plan is active. Save one with `paceline plan --save` or `paceline save FILE`."

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Number = Annotated[
    int | None, options.option("--number", "N", "Which one, if the day has several.", min=1)
]


class Connection(NamedTuple):
    """The options that name the server and the runner, in the order that `connect` takes them."""

    url: str | None
    key: str | None
    data_dir: Path | None
    user_id: str | None
    client_dir: Path | None
    token: str | None
    token_command: str | None


def runner_group(help_text: str) -> typer.Typer:
    """Return a group whose commands find their `Connection` in `context.obj`."""
    return typer.Typer(
        no_args_is_help=True, rich_markup_mode=None, callback=_choose_connection, help=help_text
    )


def _choose_connection(
    context: typer.Context,
    url: options.Url = None,
    key: options.Key = None,
    data_dir: options.DataDir = None,
    user_id: options.UserId = None,
    token: options.Token = None,
    token_command: options.TokenCommand = None,
    client_dir: options.ClientDir = None,
) -> None:
    context.obj = Connection(url, key, data_dir, user_id, client_dir, token, token_command)


@contextmanager
def open_me(connection: Connection) -> Iterator["Me"]:
    """Yield `client.me`. If it raises an error, print a message and exit."""
    from paceline import errors
    from paceline_cli.connection import connect, explain_client_errors

    with explain_client_errors(), connect(*connection) as client:
        try:
            yield client.me
        except (errors.NotFound, errors.JobDeleted) as error:
            # The server's own advice is for an app.
            fail(_NO_ACTIVE_PLAN if str(error).startswith("No plan is active") else str(error))
        except errors.InvalidRequest as error:
            fail(str(error), EXIT_USAGE)
        except errors.StoppedWaiting as error:
            fail(f"{str(error).rstrip('.')}. {ADAPTING_ADVICE}", EXIT_STILL_RUNNING)
