"""The longest that each service's event loop is held up, seen as the worst time of its /health."""

import asyncio
import multiprocessing
import time
from collections.abc import Mapping
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial

import aiohttp
import uvloop

from bench.chats import ChatClient
from bench.lab import Lab, open_lab
from bench.load import Effort, Figures, client, interleaved, keep_busy, medians
from bench.plans import BLOCKS, PlanClient
from bench.results import Outcome, Row, Target
from bench.throughput import CLIENTS
from paceline_stack import SERVICES

# What asyncio's debug mode reports as a slow callback.
_ALLOWED_MS = 100
_PROBE_EVERY_SECONDS = 0.01


async def measure(effort: Effort) -> Outcome:
    # The probes have a process of their own, or they would see the load generator's stalls too.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as prober:
        async with open_lab() as lab:
            await _idle(lab, prober, 0.1)
            await _loaded(lab, prober, 1)
            rounds = await interleaved(
                {"idle": partial(_idle, lab, prober, 3), "load": partial(_loaded, lab, prober, 3)},
                effort.rounds,
            )
    idle, loaded = medians(rounds["idle"]), medians(rounds["load"])
    rows = [
        Row(
            f"Longest stall under load, {name}",
            "ms",
            loaded[name],
            idle[name] + _ALLOWED_MS,
            f"idle, plus {_ALLOWED_MS} ms",
            Target("at most", 1),
        )
        for name in SERVICES
    ]
    return Outcome(rows, raw=dict(rounds))


async def _idle(lab: Lab, prober: Executor, seconds: float) -> Figures:
    await lab.begin()
    return await _probed(lab, prober, seconds)


async def _loaded(lab: Lab, prober: Executor, seconds: float) -> Figures:
    await lab.begin()
    worst, (plans, _), (chats, _) = await asyncio.gather(
        _probed(lab, prober, seconds),
        keep_busy(PlanClient(lab).get_plan, clients=CLIENTS // 2, seconds=seconds),
        keep_busy(ChatClient(lab).streamed, clients=CLIENTS // 2, seconds=seconds),
    )
    await lab.billed(plans * BLOCKS + chats)
    return worst


async def _probed(lab: Lab, prober: Executor, seconds: float) -> Figures:
    urls = {name: f"{lab.stack.replicas(name)[0].metrics_url}/health" for name in SERVICES}
    return await asyncio.get_running_loop().run_in_executor(prober, _run_probes, urls, seconds)


def _run_probes(urls: Mapping[str, str], seconds: float) -> Figures:
    async def probe_all() -> Figures:
        async with client() as http:
            worst = await asyncio.gather(*(worst_ms(http, url, seconds) for url in urls.values()))
        return dict(zip(urls, worst, strict=True))

    return uvloop.run(probe_all())


async def worst_ms(http: aiohttp.ClientSession, url: str, seconds: float) -> float:
    worst, until = 0.0, time.perf_counter() + seconds
    while (began := time.perf_counter()) < until:
        async with http.get(url, raise_for_status=True) as response:
            await response.read()
        worst = max(worst, time.perf_counter() - began)
        await asyncio.sleep(_PROBE_EVERY_SECONDS)
    return 1000 * worst
