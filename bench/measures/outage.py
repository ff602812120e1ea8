"""Counts the plans that survive an outage of the provider, and the calls made in it, against DBOS.

Both sides run at the same time, which is fair because calls are counted and not seconds.
"""

import asyncio
import time

import aiohttp

from bench.load import RunSize, client
from bench.peers.launch import running_dbos
from bench.plans import PlanClient, PlanJob, samples
from bench.results import BenchError, Result, Row, Target
from bench.testbed import MODEL_TOKENS_PER_SECOND, OURS, open_testbed
from paceline_simulator.control import Fault
from paceline_simulator.faults import FaultKind

_SECONDS_BETWEEN_PLANS = 3


async def measure(size: RunSize) -> Result:
    seconds = size.pick(120, quick=30)
    plan_count = seconds // _SECONDS_BETWEEN_PLANS
    async with open_testbed() as testbed, running_dbos(testbed, 1) as dbos, client() as http:
        sides = {
            OURS: PlanClient(testbed, plans=[samples()[0]]),
            dbos.name: PlanClient(testbed, dbos.urls, [samples()[0]]),
        }
        for plans in sides.values():
            await plans.get_plan(http)
        await testbed.start_turn(MODEL_TOKENS_PER_SECOND)
        await testbed.simulator.script(
            Fault(FaultKind.HTTP_ERROR, status=503, times=None, seconds=seconds)
        )
        began = time.monotonic()
        jobs: dict[str, list[PlanJob]] = {name: [] for name in sides}
        for number in range(1, plan_count + 1):
            for name, plans in sides.items():
                jobs[name].append(await plans.submit(http))
            await asyncio.sleep(began + number * _SECONDS_BETWEEN_PLANS - time.monotonic())
        survived = {
            name: sum([await _survives(http, plans, job) for job in jobs[name]])
            for name, plans in sides.items()
        }
        recovery_seconds = time.monotonic() - began - seconds
        refused = [call for call in (await testbed.simulator.bill()).calls if call.fault]

    their_calls = sum(call.trace_id == dbos.name for call in refused)
    calls = {OURS: len(refused) - their_calls, dbos.name: their_calls}
    outage = f"an outage of {seconds} s"
    rows = [
        Row(
            f"Plans that survive {outage}",
            "plans",
            survived[OURS],
            plan_count,
            "those asked for",
            Target("at least", 1),
        ),
        Row(
            f"Calls made during {outage}",
            "calls",
            calls[OURS],
            their_calls,
            dbos.name,
            Target("at most", 0.1),
        ),
    ]
    note = (
        f"Through DBOS, {survived[dbos.name]} of the {plan_count} plans survive the outage. "
        f"Paceline has finished its plans {recovery_seconds:.0f} s after the provider returns."
    )
    return Result(rows, [note], {"survived": survived, "calls": calls})


async def _survives(http: aiohttp.ClientSession, plans: PlanClient, job: PlanJob) -> bool:
    try:
        await plans.collect(http, job)
    except BenchError:
        return False
    return True
