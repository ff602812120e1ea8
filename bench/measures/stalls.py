"""The longest that each service's event loop is held up, seen as the worst time of its /health.

The load keeps every core busy, so the time that a service spends waiting for one is taken off:
it depends on the machine, and not on what the service does.
"""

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
from bench.load import Effort, Figures, client, column, interleaved, keep_busy, medians
from bench.plans import BLOCKS, PlanClient
from bench.resources import seconds_waited_for_a_core
from bench.results import Outcome, Row, Target
from bench.throughput import CLIENTS
from paceline_stack import SERVICES

# What asyncio's debug mode reports as a slow callback.
_ALLOWED_MS = 100
_PROBE_EVERY_SECONDS = 0.01
_STALL, _WHOLE = "stall", "with waits for a core"

Probes = dict[str, Figures]


async def measure(effort: Effort) -> Outcome:
    # The probes have a process of their own, or they would see the load generator's stalls too.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as prober:
        async with open_lab() as lab:
            await _idle(lab, prober, 0.1)
            await _loaded(lab, prober, 1)
            rounds = await interleaved(
                {"idle": partial(_idle, lab, prober, 1), "load": partial(_loaded, lab, prober, 3)},
                effort.rounds(7),
            )
    rows, whole = [], []
    for name in SERVICES:
        idle, loaded = ([probes[name] for probes in rounds[side]] for side in ("idle", "load"))
        rows.append(
            Row.of_rounds(
                f"Longest stall under load, {name}",
                "ms",
                column(loaded, _STALL),
                [stall + _ALLOWED_MS for stall in column(idle, _STALL)],
                f"idle, plus {_ALLOWED_MS} ms",
                Target("at most", 1),
            )
        )
        whole.append(f"{name} {medians(loaded)[_WHOLE]:.0f}")
    note = f"With its waits for a core, the slowest probe under load, in ms: {', '.join(whole)}."
    return Outcome(rows, [note], dict(rounds))


async def _idle(lab: Lab, prober: Executor, seconds: float) -> Probes:
    await lab.begin()
    return await _probed(lab, prober, seconds)


async def _loaded(lab: Lab, prober: Executor, seconds: float) -> Probes:
    await lab.begin()
    worst, (plans, _), (chats, _) = await asyncio.gather(
        _probed(lab, prober, seconds),
        keep_busy(PlanClient(lab).get_plan, clients=CLIENTS // 2, seconds=seconds),
        keep_busy(ChatClient(lab).streamed, clients=CLIENTS // 2, seconds=seconds),
    )
    await lab.billed(plans * BLOCKS + chats)
    return worst


async def _probed(lab: Lab, prober: Executor, seconds: float) -> Probes:
    replicas = {name: lab.stack.replicas(name)[0] for name in SERVICES}
    targets = {name: (f"{each.metrics_url}/health", each.pid) for name, each in replicas.items()}
    return await asyncio.get_running_loop().run_in_executor(prober, _run_probes, targets, seconds)


def _run_probes(targets: Mapping[str, tuple[str, int]], seconds: float) -> Probes:
    async def probe_all() -> Probes:
        async with client() as http:
            worst = await asyncio.gather(
                *(_worst_ms(http, url, pid, seconds) for url, pid in targets.values())
            )
        return dict(zip(targets, worst, strict=True))

    return uvloop.run(probe_all())


async def _worst_ms(http: aiohttp.ClientSession, url: str, pid: int, seconds: float) -> Figures:
    stall, whole, until = 0.0, 0.0, time.perf_counter() + seconds
    while (began := time.perf_counter()) < until:
        before = seconds_waited_for_a_core(pid)
        async with http.get(url, raise_for_status=True) as response:
            await response.read()
        waited = seconds_waited_for_a_core(pid) - before
        took = time.perf_counter() - began
        stall, whole = max(stall, took - waited), max(whole, took)
        await asyncio.sleep(_PROBE_EVERY_SECONDS)
    return {_STALL: 1000 * stall, _WHOLE: 1000 * whole}
