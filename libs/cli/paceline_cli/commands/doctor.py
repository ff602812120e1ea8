"""`paceline doctor`: reports what is wrong with a deployment, and how to fix it."""

import os

import typer

from paceline_cli import options
from paceline_cli.errors import EXIT_FAILED, EXIT_USAGE, fail
from paceline_cli.render.terminal import plain, print_json


def doctor(data_dir: options.DataDir = None, as_json: options.AsJson = False) -> None:
    """Check the servers, the schema, the streams, the services, the provider and its models.

    It uses PACELINE_DATABASE_URL and PACELINE_NATS_URL, or else the `paceline up` running here.
    """
    import asyncio

    from paceline_cli.connection import local_stack
    from paceline_cli.diagnostics import run_checks
    from paceline_runtime.settings import load
    from paceline_store.database import StoreSettings

    if data_dir or not any(map(os.environ.get, ("PACELINE_DATABASE_URL", "PACELINE_NATS_URL"))):
        if not (running := local_stack(data_dir)):
            fail(
                "Paceline is not running here. Start `paceline up`, or set PACELINE_DATABASE_URL "
                "and PACELINE_NATS_URL.",
                EXIT_USAGE,
            )
        os.environ.update(running)
    findings = asyncio.run(run_checks(load(StoreSettings), os.environ.get("PACELINE_URL")))
    if as_json:
        print_json([each.to_wire() for each in findings])
    else:
        for each in findings:
            verdict = each.verdict if each.verdict == "ok" else each.verdict.upper()
            print(f"{verdict:<6} {plain(each.topic):<16} {plain(each.message)}")
    if any(each.verdict == "fault" for each in findings):
        raise typer.Exit(EXIT_FAILED)
