"""Plans a second with a model that takes no time, against DBOS."""

from bench.lab import open_lab
from bench.load import Effort
from bench.peers.launch import ONE_PER_CORE, running_dbos
from bench.plans import BLOCKS, PlanClient
from bench.results import Outcome, Target
from bench.throughput import CLIENTS, compare_rates


async def measure(effort: Effort) -> Outcome:
    async with open_lab() as lab, running_dbos(lab, ONE_PER_CORE) as dbos:
        return await compare_rates(
            lab,
            effort,
            ours=PlanClient(lab).get_plan,
            theirs=PlanClient(lab, dbos.urls).get_plan,
            peer=dbos,
            calls_each=BLOCKS,
            measure=f"Plans a second, {CLIENTS} clients",
            noun="plan",
            target=Target("at least", 1),
        )
