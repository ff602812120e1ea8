"""The commands that run Paceline: `up`, `backup`, `restore`, `serve`, `migrate` and `simulator`."""

import importlib
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer

from paceline_cli import options
from paceline_cli.errors import EXIT_FAILED

DEFAULT_PORT = 8080
DEFAULT_SIMULATOR_PORT = 8099

DataDir = Annotated[
    Path | None,
    typer.Option(
        file_okay=False,
        show_default="your user data folder",
        help="Where the database, the streams, the keys and the logs are kept.",
    ),
]


def up(
    port: Annotated[
        int, typer.Option(min=1, max=65535, envvar="PACELINE_PORT", help="The gateway's port.")
    ] = DEFAULT_PORT,
    data_dir: DataDir = None,
    simulate: Annotated[
        bool, typer.Option("--simulate", help="Use the stand-in provider, which costs nothing.")
    ] = False,
    tokens_per_second: options.TokensPerSecond = 60,
    replicas: Annotated[
        list[str] | None,
        typer.Option(metavar="SERVICE=N", help="As in block-generator=3. May be repeated."),
    ] = None,
) -> None:
    """Run NATS, Postgres and every service on this machine, until Ctrl-C."""
    from paceline_cli.render.page_links import page_link
    from paceline_stack import running_stack
    from paceline_stack.folder import CONNECTION_FILE
    from paceline_stack.supervisor import keep_running

    counts = _replica_counts(replicas or [])
    with (
        _explain_stack_errors(),
        running_stack(
            options.stack_folder(data_dir),
            port=port,
            simulate=simulate,
            tokens_per_second=tokens_per_second,
            replicas=counts,
            say=_print_notice,
        ) as stack,
    ):
        writer = f"the simulator at {stack.simulator_url}" if simulate else _describe_plan_writer()
        runner, operator = (
            page_link(stack.url, page, keys, stack.folder, on_terminal=sys.stdout.isatty())
            for page, keys in (("app", stack.app_key), ("admin", stack.admin_key))
        )
        try:
            typer.echo(
                f"Paceline is up at {' and '.join(stack.urls)}\n"
                f"  Make a plan: {runner}\n"
                f"  Operate it:  {operator}\n"
                f"  Plans are written by {writer}\n"
                f"  Keys and addresses: {stack.folder / CONNECTION_FILE}\n"
                f"  Logs: {stack.folder / 'logs'}\n"
                "Press Ctrl-C to stop."
            )
            keep_running(stack, _print_notice)
        except (KeyboardInterrupt, SystemExit):
            # A signal is the normal way to end this command. After SIGHUP there is no terminal
            # to write to.
            with suppress(OSError):
                _print_notice(
                    "Stopping once the model calls in flight finish. Ctrl-C again stops now."
                )


def backup(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="A new file, as in paceline.dump.")],
    data_dir: DataDir = None,
) -> None:
    """Back up the database of `paceline up`, whether it is running or not."""
    from paceline_stack.backup import back_up

    with _explain_stack_errors():
        back_up(options.stack_folder(data_dir), file)
    typer.echo(f"Wrote {file}. It holds runners' health data, so keep it private.")


def restore(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="A file from `paceline backup`.")],
    data_dir: DataDir = None,
) -> None:
    """Restore a backup for `paceline up`, which must be stopped. The earlier data is kept."""
    from paceline_stack.backup import restore

    with _explain_stack_errors():
        earlier = restore(options.stack_folder(data_dir), file, _print_notice)
    command = shlex.join(["paceline", "up", *(["--data-dir", str(data_dir)] if data_dir else [])])
    typer.echo(f"Restored {file}. Start Paceline with: {command}")
    if earlier:
        typer.echo(f"The earlier data is in {earlier}. Delete it when you no longer need it.")


def serve(service: Annotated[str, typer.Argument(help="A service, such as gateway.")]) -> None:
    """Run one service, against the servers in PACELINE_NATS_URL and PACELINE_DATABASE_URL."""
    from paceline_stack.services import service_named

    with _explain_stack_errors():
        package = service_named(service).package
    importlib.import_module(f"{package}.app").main()


def migrate() -> None:
    """Bring the database schema and the streams up to date."""
    from paceline_store.migrate import main

    main()


def simulator(
    port: Annotated[int, typer.Option(min=1, max=65535)] = DEFAULT_SIMULATOR_PORT,
    tokens_per_second: options.TokensPerSecond = 60,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
) -> None:
    """Run the stand-in model provider, at /v1/chat/completions."""
    from paceline_simulator.server import run

    try:
        run(host=host, port=port, tokens_per_second=tokens_per_second)
    except OSError as error:
        _print_notice(f"The simulator cannot listen on {host}:{port}: {error.strerror}")
        raise typer.Exit(EXIT_FAILED) from None


def _replica_counts(pairs: list[str]) -> dict[str, int]:
    counts = {}
    for pair in pairs:
        name, _, count = pair.partition("=")
        if not count.isdecimal() or int(count) < 1:
            raise typer.BadParameter(
                f"{pair!r} is not a service and a count of 1 or more, as in block-generator=3.",
                param_hint="--replicas",
            )
        counts[name] = int(count)
    return counts


def _describe_plan_writer() -> str:
    from paceline_llm.settings import ProviderSettings

    provider = ProviderSettings()
    if not provider.configured:
        return "the built-in coach (set OPENROUTER_API_KEY to use a model)"
    return f"{provider.model or 'a model'} at {provider.url}"


@contextmanager
def _explain_stack_errors() -> Iterator[None]:
    from paceline_stack import StackError

    try:
        yield
    except StackError as error:
        _print_notice(str(error))
        raise typer.Exit(EXIT_FAILED) from None


def _print_notice(message: str) -> None:
    typer.echo(message, err=True)
