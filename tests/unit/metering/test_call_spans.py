"""A call's span names its provider as the GenAI conventions do."""

import pytest

from paceline_llm import ProviderSettings
from paceline_metering.tracing import provider_name


@pytest.mark.parametrize(
    ("host", "name"),
    [
        ("api.openai.com", "openai"),
        ("team.openai.azure.com", "azure.ai.openai"),
        ("api.anthropic.com", "anthropic"),
        ("generativelanguage.googleapis.com", "gcp.gemini"),
        ("europe-west4-aiplatform.googleapis.com", "gcp.vertex_ai"),
        ("api.groq.com", "groq"),
        ("api.mistral.ai", "mistral_ai"),
        ("api.deepseek.com", "deepseek"),
        ("api.x.ai", "x_ai"),
        ("aiplatform.example.com", "default"),
    ],
)
def test_a_provider_is_named_by_its_host(host, name):
    settings = ProviderSettings(base_url=f"https://{host}/v1", api_key="key", model="model")

    assert provider_name(settings) == name
