"""A service's answer to `paceline doctor`."""

from collections.abc import Awaitable, Callable, Sequence

from paceline_contracts.checkup import Checkup, CheckupOrder, Finding, finding
from paceline_runtime.settings import ServiceSettings

Examiner = Callable[[Sequence[str]], Awaitable[list[Finding]]]


async def check_up(
    settings: ServiceSettings, order: CheckupOrder, *, examine: Examiner | None = None
) -> Checkup:
    doubts = [finding("Settings", "doubt", each) for each in settings.doubts()]
    return Checkup(
        lease_seconds=settings.lease_seconds,
        findings=doubts + (await examine(order.models) if examine else []),
    )
