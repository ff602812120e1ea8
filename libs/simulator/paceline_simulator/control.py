"""Lets tests and benchmarks configure a running simulator, script faults and read the bill."""

from dataclasses import asdict
from typing import Self

import aiohttp

from paceline_simulator.billing import Bill, BilledCall, CallState
from paceline_simulator.faults import Fault, FaultKind

__all__ = ["Bill", "BilledCall", "CallState", "Fault", "FaultKind", "SimulatorControl"]


class SimulatorControl:
    """Use it as `async with SimulatorControl("http://127.0.0.1:8099")`, without `/v1`."""

    _session: aiohttp.ClientSession

    def __init__(self, base_url: str) -> None:
        self.base_url = base_url.rstrip("/")

    async def __aenter__(self) -> Self:
        self._session = aiohttp.ClientSession(raise_for_status=True)
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self._session.close()

    async def script(self, *faults: Fault) -> None:
        """Adds faults after those already scripted. A call gets the first one that matches it."""
        await self._post("faults", [asdict(fault) for fault in faults])

    async def clear_faults(self) -> None:
        """Removes the scripted faults, and keeps the bill and the settings."""
        await self._post("clear-faults")

    async def bill(self) -> Bill:
        async with self._session.get(f"{self.base_url}/control/bill") as response:
            return Bill.model_validate(await response.json())

    async def configure(
        self,
        tokens_per_second: float | None = None,
        bill_closed_streams_to_end: bool | None = None,
        *,
        most_frames_per_second: float | None = None,
        plain_text_repeats: int | None = None,
        coach_text: str | None = None,
        listed_models: list[str] | None = None,
        key_is_valid: bool | None = None,
        reports_cost: bool | None = None,
        withdrawn_models: list[str] | None = None,
    ) -> None:
        """Changes the settings given, for open calls too."""
        changes = {
            "tokens_per_second": tokens_per_second,
            "bill_closed_streams_to_end": bill_closed_streams_to_end,
            "most_frames_per_second": most_frames_per_second,
            "plain_text_repeats": plain_text_repeats,
            "coach_text": coach_text,
            "listed_models": listed_models,
            "key_is_valid": key_is_valid,
            "reports_cost": reports_cost,
            "withdrawn_models": withdrawn_models,
        }
        await self._post("configuration", {k: v for k, v in changes.items() if v is not None})

    async def release(self) -> None:
        """Lets every call that has already arrived skip its stall and finish normally."""
        await self._post("release")

    async def reset(self) -> None:
        """Releases stalled calls, clears the faults and the bill, and restores the settings."""
        await self._post("reset")

    async def _post(self, action: str, body: object = None) -> None:
        async with self._session.post(f"{self.base_url}/control/{action}", json=body):
            pass
