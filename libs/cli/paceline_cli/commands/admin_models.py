"""The commands of `paceline admin` that choose models and pause providers."""

from typing import Annotated, Any

import typer

from paceline_cli.commands.admin_group import (
    admin_client,
    check_id,
    usage_errors,
)
from paceline_cli.parsing.admin import (
    parse_context_tokens,
    parse_pairs,
    parse_price,
    parse_route_lists,
    parse_seconds,
)

_PRICE_HELP = "Dollars for a million tokens, or default for the list price."

commands = typer.Typer()


@commands.command("map")
def map_types(
    context: typer.Context,
    pairs: Annotated[list[str], typer.Argument(metavar="TYPE=KEY...", help="KEY may be default.")],
) -> None:
    """Give request types a model, as in COMPLEX=GPT_5_6_LUNA. Other types keep theirs."""
    from paceline_contracts.models import constant_case

    with usage_errors():
        changed = parse_pairs(pairs, "COMPLEX=GPT_5_6_LUNA")
    with admin_client(context, print_message=True) as client:
        mapping = dict(client.export_settings().models)
        defaults = client.config().models.defaults
        for name, key in changed.items():
            mapping[request_type := constant_case(name)] = key
            if key.lower() == "default" and request_type in defaults:
                del mapping[request_type]
        client.set_mapping(mapping)


@commands.command("route")
def set_routes(
    context: typer.Context,
    lists: Annotated[
        list[str],
        typer.Argument(
            metavar="ROUTE=KEY,KEY...", help="default gives a route back to the mapping."
        ),
    ],
) -> None:
    """Give routes their models in order, as in coach=GPT_5_6_LUNA,CLAUDE_HAIKU_4_5."""
    with usage_errors():
        routes = parse_route_lists(lists)
    with admin_client(context, print_message=True) as client:
        client.set_routes(routes)


@commands.command()
def add_model(
    context: typer.Context,
    key: Annotated[str, typer.Argument(help="The name to map it by.")],
    model_id: Annotated[str, typer.Argument(help="The provider's id for it.")],
    name: Annotated[str | None, typer.Option(help="A name for people.")] = None,
    description: str = "",
    premium: Annotated[bool | None, typer.Option(help="Ration it by user.")] = None,
    provider: Annotated[
        str | None,
        typer.Option(
            "--provider", metavar="NAME", help="As in PACELINE_PROVIDER_<NAME>_URL, or default."
        ),
    ] = None,
    input_price: Annotated[str | None, typer.Option(metavar="USD", help=_PRICE_HELP)] = None,
    output_price: Annotated[str | None, typer.Option(metavar="USD", help=_PRICE_HELP)] = None,
    context_tokens: Annotated[
        str | None, typer.Option(metavar="N", help="The size of its context, or default.")
    ] = None,
) -> None:
    """Add a model to the catalog, or replace the one under that key.

    A replaced model keeps its provider, prices, context and premium status unless they are given.
    """
    from paceline import CatalogModel
    from paceline_contracts.models import DEFAULT_PROVIDER, constant_case

    check_id(key)
    fields: dict[str, Any] = {
        "model_id": model_id,
        "display_name": name or model_id,
        "description": description,
    }
    if premium is not None:
        fields["requires_quota"] = premium
    if provider is not None:
        fields["provider"] = None if provider.strip().lower() == DEFAULT_PROVIDER else provider
    with usage_errors():
        for field, text, parse in (
            ("input_usd_per_million", input_price, parse_price),
            ("output_usd_per_million", output_price, parse_price),
            ("context_tokens", context_tokens, parse_context_tokens),
        ):
            if text is not None:
                fields[field] = parse(text)
    with admin_client(context, print_message=True) as client:
        catalog = {constant_case(k): v for k, v in client.config().models.available.items()}
        old = catalog.get(constant_case(key))
        client.set_model(key, CatalogModel.model_construct(**dict(old or ()) | fields))


@commands.command()
def delete_model(context: typer.Context, key: str) -> None:
    """Remove a custom model."""
    check_id(key)
    with admin_client(context, print_message=True) as client:
        client.delete_model(key)


@commands.command()
def pause(
    context: typer.Context,
    provider: str,
    duration: Annotated[str, typer.Option("--for", metavar="TIME", help="At most 24h.")] = "1h",
) -> None:
    """Send no call to a provider for a time. Work goes to other providers, or else waits."""
    check_id(provider)
    with usage_errors():
        seconds = parse_seconds(duration)
    with admin_client(context, print_message=True) as client:
        client.pause_provider(provider, seconds=seconds)


@commands.command()
def resume(context: typer.Context, provider: str) -> None:
    """End a provider's pause, and forget its and its models' failures."""
    check_id(provider)
    with admin_client(context, print_message=True) as client:
        client.resume_provider(provider)
