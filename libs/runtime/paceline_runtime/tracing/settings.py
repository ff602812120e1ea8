"""The OpenTelemetry variables that decide whether tracing is on. The SDK reads the others."""

from urllib.parse import urlsplit

from pydantic import SecretStr
from pydantic_settings import SettingsConfigDict

from paceline_runtime.settings import Settings, check_url

PROTOCOL = "http/protobuf"
SAMPLERS = ("always_on", "always_off", "traceidratio")


class TracingSettings(Settings):
    model_config = SettingsConfigDict(env_prefix="OTEL_")

    sdk_disabled: str = "false"
    traces_exporter: str = "otlp"
    traces_sampler: str = "parentbased_always_on"
    traces_sampler_arg: str = "1"
    exporter_otlp_endpoint: SecretStr | None = None
    exporter_otlp_traces_endpoint: SecretStr | None = None
    exporter_otlp_protocol: str = PROTOCOL
    exporter_otlp_traces_protocol: str | None = None

    @property
    def endpoint(self) -> SecretStr | None:
        return self.exporter_otlp_traces_endpoint or self.exporter_otlp_endpoint

    @property
    def is_wanted(self) -> bool:
        is_disabled = self.sdk_disabled.lower() == "true" or self.traces_exporter.lower() == "none"
        return bool(self.endpoint) and not is_disabled

    def problem(self) -> str | None:
        """Says why spans cannot be sent as these settings ask, without quoting any of them."""
        if self.traces_exporter.lower() != "otlp":
            return "OTEL_TRACES_EXPORTER must be otlp or none"
        if (self.exporter_otlp_traces_protocol or self.exporter_otlp_protocol).lower() != PROTOCOL:
            variable = _variable("PROTOCOL", self.exporter_otlp_traces_protocol)
            return f"{variable} must be {PROTOCOL}, which collectors usually take on port 4318"
        if not _is_http_url(self.endpoint.get_secret_value() if self.endpoint else ""):
            variable = _variable("ENDPOINT", self.exporter_otlp_traces_endpoint)
            return f"{variable} must be an http:// or https:// URL"
        # After a mistake in either of these, the SDK would keep every trace.
        sampler = self.traces_sampler.lower().removeprefix("parentbased_")
        if sampler not in SAMPLERS:
            return f"OTEL_TRACES_SAMPLER must be [parentbased_]{'|'.join(SAMPLERS)}"
        if sampler == "traceidratio" and not _is_ratio(self.traces_sampler_arg):
            return "OTEL_TRACES_SAMPLER_ARG must be a number from 0 to 1, as in 0.1"
        return None


def _variable(suffix: str, value_for_traces: object) -> str:
    return f"OTEL_EXPORTER_OTLP_{'TRACES_' if value_for_traces else ''}{suffix}"


def _is_ratio(text: str) -> bool:
    try:
        return 0 <= float(text) <= 1
    except ValueError:
        return False


def _is_http_url(url: str) -> bool:
    try:
        check_url(url, "http", "https")
    except ValueError:
        return False
    return bool(urlsplit(url).hostname)
