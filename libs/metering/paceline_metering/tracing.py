"""The span of a model call, by OpenTelemetry's GenAI conventions. It holds no text and no user."""

from collections.abc import Iterator
from contextlib import contextmanager

from yarl import URL

from paceline_contracts.messages.usage import ANSWERED, STOPPED, CallMade
from paceline_llm import Provider, ProviderSettings, Receipt
from paceline_llm.capabilities import Feature
from paceline_llm.hosts import Host
from paceline_runtime.tracing import spans

_PROVIDER_NAMES: dict[Host | None, str] = {
    Host.OPENROUTER: "openrouter",
    Host.OPENAI: "openai",
    Host.AZURE: "azure.ai.openai",
    Host.ANTHROPIC: "anthropic",
    Host.GEMINI: "gcp.gemini",
    Host.GROQ: "groq",
    Host.MISTRAL: "mistral_ai",
    Host.DEEPSEEK: "deepseek",
    Host.XAI: "x_ai",
}
_STREAMING = {Feature.STREAMING, Feature.STREAMING_WITH_SCHEMA, Feature.STREAMING_WITH_TOOLS}


def provider_name(settings: ProviderSettings) -> str:
    """Returns the conventions' name for a well-known provider, and otherwise the operator's."""
    if settings.host is Host.GEMINI and "aiplatform." in (URL(settings.url).host or ""):
        return "gcp.vertex_ai"
    return _PROVIDER_NAMES.get(settings.host, settings.name)


@contextmanager
def trace_call(draft: CallMade, provider: Provider, *, wants_json: bool) -> Iterator[None]:
    """Runs a call in its span. Call `annotate_call` before it ends."""
    if not spans.active_tracer():
        yield
        return
    settings, url = provider.settings, URL(provider.settings.url)
    model = settings.model or draft.model
    always_streams = _STREAMING.isdisjoint(provider.capabilities.of(model).lacks)
    attributes: spans.Attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": provider_name(settings),
        "gen_ai.request.model": model,
        "gen_ai.request.stream": always_streams or None,
        "gen_ai.output.type": "json" if wants_json else "text",
        "server.address": url.host,
        "server.port": url.port,
        "paceline.call.id": str(draft.id),
        "paceline.call.fallback": draft.fallback,
        "paceline.route": str(draft.route),
    }
    with spans.span(f"chat {model}", attributes, kind="client"):
        yield


def annotate_call(receipt: Receipt, outcome: str) -> None:
    """Adds how the call ended to the current span. A call that we stopped has not failed."""
    if not spans.active_tracer():
        return
    attributes: spans.Attributes = {
        "gen_ai.response.id": receipt.provider_call_id,
        "gen_ai.response.model": receipt.model,
        "gen_ai.response.finish_reasons": [reason] if (reason := receipt.finish_reason) else None,
        "gen_ai.response.time_to_first_chunk": receipt.first_token_seconds,
        "gen_ai.usage.input_tokens": receipt.prompt_tokens,
        "gen_ai.usage.output_tokens": receipt.completion_tokens,
        "gen_ai.usage.cache_read.input_tokens": receipt.cached_tokens or None,
        "gen_ai.usage.reasoning.output_tokens": receipt.reasoning_tokens or None,
        "paceline.call.outcome": str(outcome),
        "paceline.call.cost_usd": receipt.cost_usd,
    }
    spans.annotate(attributes, error=None if outcome in (ANSWERED, STOPPED) else outcome)
