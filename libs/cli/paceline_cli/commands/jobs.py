"""`paceline jobs`: lists, shows and retries any user's jobs through the admin routes."""

from typing import Annotated, Any, cast

import typer

from paceline_cli import options
from paceline_cli.commands.admin_group import User, admin_client, admin_group, check_id
from paceline_cli.errors import EXIT_FAILED, EXIT_USAGE, fail
from paceline_cli.render.terminal import show

jobs = admin_group("List jobs, see one's calls and costs, and retry failed ones.")

Job = Annotated[str, typer.Argument(metavar="JOB", help="The job's id.")]


@jobs.command("list")
def list_jobs(
    context: typer.Context,
    status: Annotated[
        str | None, typer.Option(help="running, waiting, complete, failed, retryable or deleted.")
    ] = None,
    user: User = None,
    search: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A user, or the start of an id or a hash.")
    ] = None,
    before: Annotated[
        str | None, typer.Option(metavar="CURSOR", help="Go on where an earlier list ended.")
    ] = None,
    limit: int = 20,
    as_json: options.AsJson = False,
) -> None:
    """List the jobs of the last 30 days, newest first."""
    from paceline_cli.render.jobs import print_jobs

    with admin_client(context) as client:
        # The server validates both. The client would read a limit of 0 as "use the default".
        found = client.job_page(
            status=cast("Any", status),
            user_id=user,
            search=search,
            before=before,
            limit=limit or -1,
        )
    show(found, print_jobs, as_json)


@jobs.command("show")
def show_job(
    context: typer.Context, job: Job, user: User = None, as_json: options.AsJson = False
) -> None:
    """Show a job's timeline: each call, with its outcome and cost."""
    from paceline_cli.render.jobs import print_history

    check_id(job)
    with admin_client(context) as client:
        show(client.job(job, user_id=user), print_history, as_json)


@jobs.command()
def retry(
    context: typer.Context,
    job: Annotated[str | None, typer.Argument(metavar="JOB", help="The job's id.")] = None,
    every: Annotated[
        bool, typer.Option("--all", help="Every job that failed in the last hour.")
    ] = False,
    user: User = None,
    as_json: options.AsJson = False,
) -> None:
    """Run a failed job again, on its route's current models and for its missing weeks only."""
    from paceline_cli.render.jobs import print_history, print_retries

    if every == (job is not None):
        fail("Give either a job's id or --all.", EXIT_USAGE)
    if every and user is not None:
        # An empty variable in a script must not widen the retry to all users.
        check_id(user)
    if job is not None:
        check_id(job)
        with admin_client(context) as client:
            return show(client.retry_job(job, user_id=user), print_history, as_json)
    with admin_client(context) as client:
        report = client.retry_failed_jobs(user_id=user)
    show(report, print_retries, as_json)
    raise typer.Exit(EXIT_FAILED if report.not_retried else 0)
