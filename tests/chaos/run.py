"""Makes plans, chats, uploads and reviews while faults are injected, and then audits them."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from random import Random

from paceline_runtime.tasks import in_background
from paceline_stack import SERVICES
from paceline_stack.process import until_ready
from tests.chaos.apps import Apps
from tests.chaos.audit import Audit, InjectedFault, audit, marker_of, miscounted
from tests.chaos.faults import round_of_faults
from tests.chaos.log_audit import PROMISES, audit_logs
from tests.chaos.noise import make_noise
from tests.chaos.runners import CAUSES, Runners
from tests.support.rig import Rig

TWO_OF_EACH = dict.fromkeys(SERVICES, 2)
# A block then takes about four seconds, and a week one.
TOKENS_PER_SECOND = 120
DEFAULT_SLOTS = 64
BLOCKS_AT_ONCE = 4
# The time allowed beyond the lease, for a sweep, a pending pull and a busy machine.
TAKEOVER_MARGIN_SECONDS = 6
_NAMED_CALLS = "SELECT provider_call_id, cost_usd FROM usage WHERE provider_call_id IS NOT NULL"


def stack_options(lease, at_once=0):
    return {
        "simulate": True,
        "tokens_per_second": TOKENS_PER_SECOND,
        "replicas": TWO_OF_EACH,
        "env": {
            "PACELINE_LEASE_SECONDS": str(lease),
            # A takeover is timed, so one generator must have a slot for every block in flight.
            "PACELINE_BLOCK_SLOTS": str(max(DEFAULT_SLOTS, BLOCKS_AT_ONCE * at_once)),
            "PACELINE_RETRY_DELAY_SECONDS": "0.5",
            "PACELINE_CALL_TIMEOUT_SECONDS": "9",
            # The server's own reviews then meet those that the devices ask for.
            "PACELINE_REVIEW_DELAY_SECONDS": "0.3",
        },
    }


@dataclass
class Result:
    lease: float
    apps: Apps
    runners: Runners
    injected_faults: list[InjectedFault]
    noise: Counter
    findings: Audit
    # The counts of broken promises, for each runner who has any.
    broken_by_runner: dict[str, Counter]
    miscounted: int
    billed_usd: float
    reported_usd: float

    def recovery_seconds(self, index):
        """Returns the seconds from a fault's end, or a freeze's start, until all work resumes."""
        injected = self.injected_faults[index]
        since = injected.ended if injected.victim_ports is None else injected.began
        taken_over = self.findings.taken_over_at.get(index, since)
        return max(injected.working_again - injected.ended, taken_over - since)

    @property
    def broken_promises(self):
        """Returns a count for each guarantee. All must be zero."""
        outcomes, findings = self.apps.outcomes, self.findings
        chat_cutting_faults = [each for each in self.injected_faults if each.may_cut_chats]
        return {
            "Jobs lost": outcomes["lost"],
            "Jobs stuck": outcomes["stuck"],
            "Jobs failed that the provider would have served": outcomes["failed"],
            "Results changed": outcomes["changed"],
            "Saved weeks bought again": findings.saved_weeks_bought_again,
            "Calls repeated with no cause": findings.calls_with_no_cause,
            "Calls before their Retry-After": findings.calls_too_soon,
            "Blocks with over 4 attempts": findings.blocks_over_attempt_limit,
            "Takeovers later than the lease and a few seconds": sum(
                at - self.injected_faults[index].began > self.lease + TAKEOVER_MARGIN_SECONDS
                for index, at in findings.taken_over_at.items()
            ),
            "Chats bought twice": findings.chats_bought_twice,
            "Chats cut with no cause": sum(
                not any(
                    began <= each.working_again and each.began <= ended
                    for each in chat_cutting_faults
                )
                for began, ended in self.apps.broken_chats
            ),
            "Calls counted twice, or above their cost": self.miscounted,
            **{
                promise: sum(counts[promise] for counts in self.broken_by_runner.values())
                for promise in PROMISES
            },
        }


async def run_chaos(
    rig: Rig, *, seed, plans, runner_count, at_once, lease, say=lambda _text: None
) -> Result:
    """Runs until that many plans and runners have begun, and every kind of fault was injected."""
    await rig.admin("PUT", "/config/rate-limits", {"ipLimit": 10**9})
    apps, noise, injected_faults, probes = Apps(rig, seed), Counter(), [], {}
    runners, faults_per_round = Runners(apps), len(round_of_faults(lease))

    def unfinished():
        all_begun = apps.plans_begun >= plans and len(runners.sent) >= runner_count
        return not all_begun or len(injected_faults) < faults_per_round

    async def make_plans():
        while unfinished():
            await (await apps.start_plan())[1]

    async def follow_runners():
        while len(runners.sent) < runner_count:
            await runners.follow_one()

    async def chat():
        while unfinished():
            await apps.chat()

    async def inject_faults(tasks):
        rng, left = Random(seed), []
        while unfinished():
            left = left or rng.sample(round_of_faults(lease), faults_per_round)
            await asyncio.sleep(rng.uniform(0.5, 2))
            injected = await asyncio.to_thread(left.pop(), rig.stack, rng)
            name, probe = await apps.start_plan(probe=True)
            probes[name] = injected
            tasks.append(probe)
            await asyncio.to_thread(until_ready, rig.stack.processes())
            injected_faults.append(injected)
            say(f"{apps.plans_begun:>4} plans begun; {injected.kind}")

    async with in_background(make_noise(rig.stack.nats_url, Random(seed), noise)):
        probing = []
        await asyncio.gather(
            inject_faults(probing),
            chat(),
            *(make_plans() for _ in range(at_once)),
            *(follow_runners() for _ in CAUSES),
        )
        await asyncio.gather(*probing)
    await apps.read_again()
    shown = await runners.read_back()

    calls = await _settled_bill(rig)
    for call in reversed(calls):
        if injected := probes.get(marker_of(call)):
            injected.working_again = call.started_at
    return Result(
        lease,
        apps,
        runners,
        injected_faults,
        noise,
        audit(calls, injected_faults),
        audit_logs(runners.sent, shown, calls),
        miscounted(calls, await rig.sql(_NAMED_CALLS)),
        billed_usd=sum(call.cost_usd for call in calls),
        reported_usd=(await rig.admin("GET", "/usage"))["total"]["costUsd"],
    )


async def _settled_bill(rig):
    # The report of a call whose coach-stream died would otherwise wait for a minute and more.
    await rig.sql("UPDATE unreported_calls SET due_at = now()")
    await rig.until_sql("SELECT count(*) = 0 FROM unreported_calls")
    return await rig.calls()
