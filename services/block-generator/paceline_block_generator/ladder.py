"""The retry ladder: the primary model, then the fallback, and after a pause the pair once more."""

from dataclasses import dataclass

RUNGS_PER_PASS = 2
RUNGS = 2 * RUNGS_PER_PASS
PASS_SECONDS = 300
MAX_TAKEOVERS = 5


@dataclass(frozen=True)
class Timings:
    call_seconds: float
    pause_seconds: float

    @property
    def pass_seconds(self) -> float:
        """Five minutes, unless calls were given longer for a slow local model."""
        return max(PASS_SECONDS, 4 * self.call_seconds)


@dataclass(frozen=True)
class Position:
    """Where a block stands before its next call."""

    rung: int = 0
    wait_seconds: float = 0
    # Of this pass's time, what will be gone when the wait is over.
    pass_seconds: float = 0

    @property
    def on_fallback(self) -> bool:
        return self.rung % RUNGS_PER_PASS == 1

    def call_seconds(self, timings: Timings) -> float:
        return min(timings.call_seconds, timings.pass_seconds - self.pass_seconds)


def step_after_failure(
    position: Position,
    timings: Timings,
    *,
    call_seconds: float,
    retry_after: float | None,
    rungs: int = RUNGS,
) -> Position | None:
    """The next rung whose pass has time left after the wait, or None at the end of the ladder."""
    for rung in range(position.rung + 1, rungs):
        if rung % RUNGS_PER_PASS == 0:
            wait = max(retry_after or 0, timings.pause_seconds)
            used = wait
        else:
            wait = retry_after or 0
            used = position.pass_seconds + call_seconds + wait
        if used < timings.pass_seconds:
            return Position(rung, wait, used)
    return None
