"""`paceline webhooks`: lists deliveries, and has events sent again, through the admin routes."""

from typing import Annotated, Any, cast

import typer

from paceline_cli import options
from paceline_cli.commands.admin_group import User, admin_client, admin_group, check_id
from paceline_cli.errors import EXIT_USAGE, fail
from paceline_cli.render.terminal import show

webhooks = admin_group("List webhook deliveries, and send failed ones again.")


@webhooks.command("list")
def list_deliveries(
    context: typer.Context,
    status: Annotated[str | None, typer.Option(help="pending, delivered or failed.")] = None,
    job: Annotated[str | None, typer.Option(metavar="ID", help="The job's id.")] = None,
    user: User = None,
    limit: int = 20,
    as_json: options.AsJson = False,
) -> None:
    """List the deliveries of the last 30 days, newest first."""
    from paceline_cli.render.webhooks import print_deliveries
    from paceline_contracts.webhooks import WebhookDeliveries

    with admin_client(context) as client:
        # The server validates the status.
        found = client.webhooks(status=cast("Any", status), job_id=job, user_id=user, limit=limit)
    show(WebhookDeliveries(deliveries=found), print_deliveries, as_json)


@webhooks.command()
def retry(
    context: typer.Context,
    webhook: Annotated[
        str | None, typer.Argument(metavar="WEBHOOK", help="The event's webhook-id.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Every delivery that failed.")] = False,
    user: User = None,
) -> None:
    """Send an event again under the same id, with a new day of retries."""
    if every == (webhook is not None):
        fail("Give either a webhook's id or --all.", EXIT_USAGE)
    if user is not None:
        if not every:
            fail("--user goes with --all.", EXIT_USAGE)
        # An empty variable in a script must not widen the retry to all users.
        check_id(user)
    with admin_client(context, print_message=True) as client:
        if webhook is None:
            client.retry_failed_webhooks(user_id=user)
        else:
            client.retry_webhook(webhook)
