"""The group `paceline admin`, with its commands for settings and reports.

The server validates the values and words the errors, so request bodies are built with
`model_construct`, which skips validation.
"""

import json
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from paceline_cli import options
from paceline_cli.commands import admin_models, admin_tiers, admin_users
from paceline_cli.commands.admin_group import (
    User,
    Window,
    admin_client,
    admin_group,
    usage_errors,
)
from paceline_cli.errors import fail
from paceline_cli.parsing.admin import (
    parse_dollars,
    parse_pairs,
    parse_seconds,
    parse_switch,
    read_settings,
)
from paceline_cli.render.terminal import plain, show

admin = admin_group(
    "Change models, limits, budgets and tiers, block or erase users, and see what was spent."
)
admin.add_typer(admin_models.commands)
admin.add_typer(admin_tiers.commands)
admin.add_typer(admin_users.commands)

Count = Annotated[int | None, typer.Option(metavar="N", help="0 restores the default.")]
Dollars = Annotated[str | None, typer.Option(metavar="USD", help="Dollars, or off.")]
CoachingText = Annotated[str | None, typer.Option(metavar="TEXT", help="An empty text clears it.")]


@admin.command()
def config(context: typer.Context, as_json: options.AsJson = False) -> None:
    """Show the models, providers, limits, budgets, tiers and features in force."""
    from paceline_cli.render.admin import print_config

    with admin_client(context) as client:
        show(client.config(), print_config, as_json)


@admin.command()
def limits(
    context: typer.Context,
    ip_limit: Count = None,
    ip_window: Window = None,
    user_limit: Count = None,
    user_window: Window = None,
) -> None:
    """Set how many requests an address and a user may send in a window."""
    from paceline import RateLimits
    from paceline_cli.render.admin import print_limits

    with usage_errors():
        change = RateLimits.model_construct(
            ip_limit=ip_limit,
            ip_window=None if ip_window is None else parse_seconds(ip_window),
            user_limit=user_limit,
            user_window=None if user_window is None else parse_seconds(user_window),
        )
    with admin_client(context) as client:
        print_limits(client.set_rate_limits(change))


@admin.command()
def budgets(
    context: typer.Context,
    user_monthly: Dollars = None,
    service_daily: Dollars = None,
    premium_uses: Count = None,
) -> None:
    """Set the dollar budgets, and a user's premium uses a month in each category."""
    from paceline import Budgets
    from paceline_cli.render.admin import print_limits

    with usage_errors():
        change = Budgets.model_construct(
            user_monthly_usd=None if user_monthly is None else parse_dollars(user_monthly),
            service_daily_usd=None if service_daily is None else parse_dollars(service_daily),
            premium_uses=premium_uses,
        )
    with admin_client(context) as client:
        print_limits(client.set_budgets(change))


@admin.command()
def coaching(
    context: typer.Context,
    persona: CoachingText = None,
    philosophy: CoachingText = None,
    as_json: options.AsJson = False,
) -> None:
    """Set how the coach speaks and how it likes to train runners, or show the texts in force."""
    from paceline_cli.render.admin import print_coaching

    with admin_client(context) as client:
        if persona is None and philosophy is None:
            texts = client.config().coaching
        else:
            texts = client.set_coaching(persona=persona, philosophy=philosophy)
    show(texts, print_coaching, as_json)


@admin.command()
def features(
    context: typer.Context,
    pairs: Annotated[list[str] | None, typer.Argument(metavar="[NAME=on|off]...")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Drop all other flags.")] = False,
) -> None:
    """Set the feature flags that apps read from /api/config."""
    from paceline_cli.render.admin import print_features

    with usage_errors():
        states = parse_pairs(pairs or (), "strava_enabled=on")
        change = {name: parse_switch(state) for name, state in states.items()}
    with admin_client(context) as client:
        print_features(client.set_features(change, replace_all=replace))


@admin.command()
def usage(
    context: typer.Context,
    by: Annotated[
        str,
        typer.Option(
            help="day, route, model, model_id, provider, user, tier or app_key; commas join them."
        ),
    ] = "day",
    first: Annotated[
        str | None, typer.Option("--from", metavar="DATE", help="By default, the last 30 days.")
    ] = None,
    last: Annotated[str | None, typer.Option("--to", metavar="DATE")] = None,
    user: User = None,
    as_json: options.AsJson = False,
) -> None:
    """Show calls, tokens, dollars, fallbacks and latency."""
    from paceline_cli.render.admin import print_usage

    with usage_errors():
        first_day, last_day = _past_day(first), _past_day(last)
    with admin_client(context) as client:
        report = client.usage(
            by=cast("Any", by), first_day=first_day, last_day=last_day, user_id=user
        )
    show(report, print_usage, as_json)


@admin.command()
def spend(context: typer.Context, as_json: options.AsJson = False) -> None:
    """Show what is spent of today's budget, and who has spent the most this month."""
    from paceline_cli.render.admin import print_spend

    with admin_client(context) as client:
        show(client.spend(), print_spend, as_json)


@admin.command()
def changes(context: typer.Context, limit: int = 20, as_json: options.AsJson = False) -> None:
    """Show what admins changed, newest first."""
    from paceline_cli.render.admin import print_changes
    from paceline_contracts.admin import Changes

    with admin_client(context) as client:
        show(Changes(changes=client.changes(limit=limit)), print_changes, as_json)


@admin.command("export")
def export_settings(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(help="By default, standard output.")] = None,
) -> None:
    """Write all that differs from the defaults to one JSON file."""
    with admin_client(context) as client:
        text = json.dumps(client.export_settings().to_wire(), indent=2)
    if file is None:
        return print(text)
    try:
        file.write_text(text + "\n")
    except OSError as error:
        fail(f"Cannot write {file}: {error.strerror}.")
    return print(plain(f"Saved to {file}"))


@admin.command("import")
def import_settings(context: typer.Context, file: Path) -> None:
    """Replace all settings with a file's. What it leaves out goes back to its default."""
    with usage_errors():
        settings = read_settings(file)
    with admin_client(context, print_message=True) as client:
        client.import_settings(settings)


def _past_day(text: str | None) -> date | None:
    from paceline_cli.dates import read_past_date

    return read_past_date(text, datetime.now(UTC).date()) if text else None
