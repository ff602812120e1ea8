"""The block generator's settings."""

from typing import Annotated

from pydantic import Field

from paceline_block_generator.ladder import Timings
from paceline_store.metering import MeteredSettings


class GeneratorSettings(MeteredSettings):
    retry_delay_seconds: Annotated[float, Field(ge=0, le=120)] = 10
    # Blocks at once. A slot only waits on the model, so the provider's rate limit is what to mind.
    block_slots: Annotated[int, Field(ge=1, le=2_000)] = 64
    # Lets the built-in coach write the weeks that the whole ladder could not get.
    builtin_fallback: bool = False

    @property
    def timings(self) -> Timings:
        return Timings(self.call_timeout_seconds, self.retry_delay_seconds)
