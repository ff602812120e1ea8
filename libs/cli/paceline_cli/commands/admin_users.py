"""The commands of `paceline admin` that block and erase users."""

import time
from datetime import UTC, datetime
from typing import Annotated

import typer

from paceline_cli import options
from paceline_cli.commands.admin_group import (
    RequiredUser,
    User,
    admin_client,
    check_id,
    usage_errors,
)
from paceline_cli.parsing.admin import (
    parse_seconds,
)
from paceline_cli.render.terminal import show

Ip = Annotated[str | None, typer.Option(metavar="ADDRESS")]
_YEAR_9999 = datetime(9999, 1, 1, tzinfo=UTC).timestamp()

commands = typer.Typer()


@commands.command()
def block(
    context: typer.Context,
    user: User = None,
    ip: Ip = None,
    reason: Annotated[str | None, typer.Option(help="Shown to whoever is blocked.")] = None,
    duration: Annotated[
        str | None, typer.Option("--for", metavar="TIME", help="Such as 7d. By default, for good.")
    ] = None,
) -> None:
    """Refuse a user or an address."""
    with usage_errors():
        target = _ban_target(user, ip)
        until = None if duration is None else _from_now(parse_seconds(duration))
    with admin_client(context, print_message=True) as client:
        ban = client.block_user if user else client.block_ip
        ban(target, reason=reason, until=until)


@commands.command()
def unblock(context: typer.Context, user: User = None, ip: Ip = None) -> None:
    """Let a user or an address in again."""
    with usage_errors():
        target = _ban_target(user, ip)
    with admin_client(context, print_message=True) as client:
        lift_ban = client.unblock_user if user else client.unblock_ip
        lift_ban(target)


@commands.command()
def erase(
    context: typer.Context,
    user: RequiredUser,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase all that is held about a user: jobs, plans, chats, usage and any block."""
    from paceline_cli.render.admin import print_erased

    if not yes:
        typer.confirm("This cannot be undone. Erase the user?", abort=True, err=True)
    check_id(user)
    with admin_client(context) as client:
        print_erased(client.erase_user(user))


@commands.command()
def blocked(context: typer.Context, as_json: options.AsJson = False) -> None:
    """List who is blocked."""
    from paceline_cli.render.admin import print_bans

    with admin_client(context) as client:
        show(client.blocked(), print_bans, as_json)


def _from_now(seconds: int) -> datetime:
    # The cap avoids an overflow. The server refuses any date that late, with a clear message.
    return datetime.fromtimestamp(min(int(time.time()) + seconds, _YEAR_9999), UTC)


def _ban_target(user: str | None, ip: str | None) -> str:
    target = user or ip
    if not target or (user and ip):
        raise ValueError("Give either --user or --ip.")
    check_id(target)
    return target
