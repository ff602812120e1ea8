"""The memory of the five services when idle, against one LiteLLM proxy."""

import sys

from bench.chats import ChatClient, CompletionClient
from bench.lab import open_lab
from bench.load import Effort, client
from bench.peers.launch import running_litellm
from bench.plans import BLOCKS, PlanClient
from bench.resources import name_of, pss_megabytes, until_quiet
from bench.results import Outcome, Row, Target, require
from paceline_stack import SERVICES


async def measure(_effort: Effort) -> Outcome:
    require(sys.platform == "linux", "Only Linux reports PSS.")
    async with open_lab() as lab, client() as http:
        with running_litellm(lab, 1) as litellm:
            # Each has worked once, so that what it loads on first use is counted.
            await PlanClient(lab).get_plan(http)
            for chats in (ChatClient(lab), CompletionClient(lab, litellm.urls)):
                await chats.whole(http)
                await chats.streamed(http)
            await lab.billed(BLOCKS + 4)
            processes = [*lab.stack.processes(), *litellm.processes]
            await until_quiet(processes)
            pss = {name_of(process): pss_megabytes(process) for process in processes}
    ours = sum(pss[name] for name in SERVICES)
    name, target = "Memory of the five services, idle", Target("at most", 1)
    parts = ", ".join(f"{service} {pss[service]:.0f}" for service in SERVICES)
    return Outcome(
        [Row(name, "MB", ours, pss["litellm"], "one LiteLLM proxy", target)],
        [
            f"Memory in MB: {parts}. Beside them, NATS takes {pss['nats']:.0f} "
            f"and Postgres {pss['postgres']:.0f}."
        ],
        dict(pss),
    )
