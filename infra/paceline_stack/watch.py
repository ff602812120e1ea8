"""Keeping a long-lived stack whole."""

import time
from collections import defaultdict
from collections.abc import Callable
from typing import NoReturn

from paceline_stack.errors import StackError
from paceline_stack.stack import Stack

LOOK_EVERY_SECONDS = 0.25
# A process that dies this often has a problem that another start will not cure.
MAX_DEATHS = 5
DEATHS_COUNT_FOR_SECONDS = 60


def keep_running(stack: Stack, report: Callable[[str], None]) -> NoReturn:
    """Report each process that dies and start it again. Raises `StackError` when that fails."""
    deaths: dict[str, list[float]] = defaultdict(list)
    while True:
        time.sleep(LOOK_EVERY_SECONDS)
        for process in stack.processes():
            if process.running:
                continue
            report(process.obituary())
            now = time.monotonic()
            recent = [at for at in deaths[process.name] if now - at < DEATHS_COUNT_FOR_SECONDS]
            deaths[process.name] = [*recent, now]
            if len(deaths[process.name]) >= MAX_DEATHS:
                raise StackError(f"{process.name} keeps dying. Its log is {process.log_path}")
            process.start()
            report(f"{process.name} is running again.")
