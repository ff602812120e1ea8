"""One run: apps make plans and chat while faults strike, and then the bill is read."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from random import Random

from paceline_runtime.process import in_background
from paceline_stack import SERVICES
from paceline_stack.process import until_ready
from tests.chaos.apps import Apps
from tests.chaos.faults import deck
from tests.chaos.judge import Strike, Verdict, judge, mark_of, miscounted
from tests.chaos.noise import make_noise
from tests.support.rig import Rig

TWO_OF_EACH = dict.fromkeys(SERVICES, 2)
# A block then takes about four seconds, and a week one.
TOKENS_PER_SECOND = 120
# Beyond the lease: a sweep, a pull that has to run out, and a busy machine.
A_FEW_SECONDS = 6
_NAMED_CALLS = "SELECT provider_call_id, cost_usd FROM usage WHERE provider_call_id IS NOT NULL"


def stack_options(lease):
    return {
        "simulate": True,
        "tokens_per_second": TOKENS_PER_SECOND,
        "replicas": TWO_OF_EACH,
        "env": {
            "PACELINE_LEASE_SECONDS": str(lease),
            "PACELINE_RETRY_DELAY_SECONDS": "0.5",
            "PACELINE_CALL_TIMEOUT_SECONDS": "9",
        },
    }


@dataclass
class Result:
    lease: float
    apps: Apps
    strikes: list[Strike]
    noise: Counter
    verdict: Verdict
    miscounted: int
    billed_usd: float
    reported_usd: float

    def recovery_seconds(self, place):
        """From the fault's end, or a freeze's start, until new and interrupted work goes on."""
        strike = self.strikes[place]
        since = strike.ended if strike.victim_ports is None else strike.began
        taken_over = self.verdict.taken_over_at.get(place, since)
        return max(strike.working_again - strike.ended, taken_over - since)

    @property
    def broken_promises(self):
        """Each must be zero."""
        outcomes, verdict = self.apps.outcomes, self.verdict
        cutters = [each for each in self.strikes if each.may_cut_chats]
        return {
            "Jobs lost": outcomes["lost"],
            "Jobs stuck": outcomes["stuck"],
            "Jobs failed that the provider would have served": outcomes["failed"],
            "Results changed": outcomes["changed"],
            "Saved weeks bought again": verdict.saved_weeks_bought_again,
            "Calls repeated with no cause": verdict.calls_with_no_cause,
            "Calls before their Retry-After": verdict.calls_too_soon,
            "Blocks with over 4 calls on the ladder": verdict.blocks_over_the_ladder,
            "Takeovers later than the lease and a few seconds": sum(
                at - self.strikes[place].began > self.lease + A_FEW_SECONDS
                for place, at in verdict.taken_over_at.items()
            ),
            "Chats bought twice": verdict.chats_bought_twice,
            "Chats cut with no cause": sum(
                not any(began <= each.working_again and each.began <= ended for each in cutters)
                for began, ended in self.apps.broken_chats
            ),
            "Calls counted twice, or above their cost": self.miscounted,
        }


async def run_chaos(rig: Rig, *, seed, plans, at_once, lease, say=lambda _text: None) -> Result:
    """Goes on until there have been so many plans, and each fault has struck."""
    await rig.admin("PUT", "/config/rate-limits", {"ipLimit": 10**9})
    apps, noise, strikes, probes = Apps(rig, seed), Counter(), [], {}
    faults_per_round = len(deck(lease))

    def going():
        return apps.plans_begun < plans or len(strikes) < faults_per_round

    async def make_plans():
        while going():
            await (await apps.start_plan())[1]

    async def chat():
        while going():
            await apps.chat()

    async def strike(tasks):
        chance, left = Random(seed), []
        while going():
            left = left or chance.sample(deck(lease), faults_per_round)
            await asyncio.sleep(chance.uniform(0.5, 2))
            struck = await asyncio.to_thread(left.pop(), rig.stack, chance)
            name, probe = await apps.start_plan(probe=True)
            probes[name] = struck
            tasks.append(probe)
            await asyncio.to_thread(until_ready, rig.stack.processes())
            strikes.append(struck)
            say(f"{apps.plans_begun:>4} plans begun; {struck.kind}")

    async with in_background(make_noise(rig.stack.nats_url, Random(seed), noise)):
        probing = []
        await asyncio.gather(strike(probing), chat(), *(make_plans() for _ in range(at_once)))
        await asyncio.gather(*probing)
    await apps.read_again()

    calls = await _settled_bill(rig)
    for call in reversed(calls):
        if struck := probes.get(mark_of(call)):
            struck.working_again = call.started_at
    return Result(
        lease,
        apps,
        strikes,
        noise,
        judge(calls, strikes),
        miscounted(calls, await rig.sql(_NAMED_CALLS)),
        billed_usd=sum(call.cost_usd for call in calls),
        reported_usd=(await rig.admin("GET", "/usage"))["total"]["costUsd"],
    )


async def _settled_bill(rig):
    # The report of a call whose coach-stream died would otherwise wait for a minute and more.
    await rig.sql("UPDATE unreported_calls SET due_at = now()")
    await rig.until_sql("SELECT count(*) = 0 FROM unreported_calls")
    return await rig.calls()
