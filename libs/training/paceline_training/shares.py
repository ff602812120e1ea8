"""Divides a distance among runs, in round figures that add up exactly."""

from collections.abc import Sequence
from dataclasses import dataclass

_STEP = 500


@dataclass(frozen=True)
class Claim:
    """One run's claim, in metres."""

    wanted: float
    least: int
    most: int


def share_out(total: int, claims: Sequence[Claim]) -> list[int]:
    """In proportion to what each run wants, within bounds that must allow the total."""
    sizes = [claim.least for claim in claims]
    # Handing out one step at a time to whichever run lags most cannot overshoot a bound or the
    # total, as rounding proportions could.
    while left := total - sum(sizes):
        index = min(
            (index for index, claim in enumerate(claims) if sizes[index] < claim.most),
            key=lambda index: (sizes[index] + _STEP / 2) / claims[index].wanted,
        )
        to_next_step = _STEP - sizes[index] % _STEP
        sizes[index] += min(to_next_step, left, claims[index].most - sizes[index])
    return sizes


def metres_of(km: float) -> int:
    return round(km * 1000)
