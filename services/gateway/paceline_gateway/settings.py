"""The gateway's settings."""

from pydantic import SecretStr, field_validator

from paceline_runtime.settings import Port, Seconds, ServiceSettings, comma_separated


class GatewaySettings(ServiceSettings):
    port: Port = 8080
    app_key: SecretStr
    # Ten seconds inside the time after which older apps hang up.
    sync_timeout_seconds: Seconds = 175

    @field_validator("app_key")
    @classmethod
    def _at_least_one_key(cls, keys: SecretStr) -> SecretStr:
        if not comma_separated(keys):
            raise ValueError("must hold at least one key")
        return keys
