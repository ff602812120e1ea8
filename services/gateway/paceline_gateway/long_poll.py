"""Reads a job from the planner, at once or after waiting for it to change."""

import asyncio
from collections.abc import Callable

from paceline_contracts.messages import signals
from paceline_contracts.plans import JobRunning, Progress
from paceline_contracts.rpc.planner import READ_JOB, Job, JobKey, parse_job_reply
from paceline_gateway.routing import Gateway
from paceline_runtime.tasks import wait_for_any
from paceline_runtime.tracing.spans import continue_trace

# A signal can be lost, so a waiting request also reads the job at this interval.
POLL_INTERVAL_SECONDS = 3
# A plan's blocks save their weeks at about the same time. After this delay, one response can
# report them all.
DEBOUNCE_SECONDS = 0.5


async def fetch_job(gateway: Gateway, key: JobKey) -> Job:
    """Returns the job's current status, with its plan if it is complete."""
    return parse_job_reply(await gateway.bus.request_json(READ_JOB, key))


async def wait_for_job(
    gateway: Gateway,
    key: JobKey,
    seconds: float,
    has_changed: Callable[[Progress], bool] | None = None,
) -> Job:
    """Returns the job once it ends, `has_changed` is true, time is up or the gateway stops."""
    clock = asyncio.get_running_loop().time
    deadline = clock() + seconds
    ended, progressed = asyncio.Event(), asyncio.Event()

    def on_signal(last_token: str) -> None:
        (ended if last_token == "ended" else progressed).set()

    subject = signals.about_jobs(key.user_hash) if has_changed else signals.ended(key.user_hash)
    # The subscription starts before the first read, so no change can fall between the two.
    async with gateway.bus.listen_for_signal(subject, on_signal):
        while True:
            ended.clear()
            progressed.clear()
            with continue_trace(None):  # A long wait would add a span for every read.
                job = await fetch_job(gateway, key)
            if not isinstance(job, JobRunning) or (has_changed and has_changed(job.progress)):
                return job
            seconds_left = deadline - clock()
            if seconds_left <= 0 or gateway.stopping.is_set():
                return job
            pause = min(seconds_left, POLL_INTERVAL_SECONDS)
            await wait_for_any(ended, progressed, gateway.stopping, seconds=pause)
            if progressed.is_set():
                pause = min(deadline - clock(), DEBOUNCE_SECONDS)
                await wait_for_any(ended, gateway.stopping, seconds=pause)
