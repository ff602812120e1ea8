"""How full a progress bar should be."""

import math

# Only a plan in hand fills the bar.
CEILING = 0.95
# With no news, the bar creeps towards this share of the remaining work and never reaches it.
CREEP_SHARE = 0.25
CREEP_SECONDS = 15


def next_fraction(shown: float, *, finished: float, quiet_seconds: float) -> float:
    """The fraction to show after `shown`, for a job still running.

    `finished` is the share of the work that the server has saved, and `quiet_seconds` the time
    since that share last changed.
    """
    creep = (1 - finished) * CREEP_SHARE * (1 - math.exp(-quiet_seconds / CREEP_SECONDS))
    return min(CEILING, max(shown, finished + creep))
