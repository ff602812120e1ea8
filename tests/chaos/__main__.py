"""Runs `make chaos`. It exits with 1 if a guarantee was broken."""

import argparse
import asyncio
import os
import sys
from pathlib import Path

from paceline_stack import running_stack
from tests.chaos.report import report
from tests.chaos.run import run_chaos, stack_options
from tests.support.rig import rig_on


def say(text):
    print(text, file=sys.stderr, flush=True)


async def main(stack, options):
    async with rig_on(stack) as rig:
        result = await run_chaos(
            rig,
            seed=options.seed,
            plans=options.plans,
            runner_count=options.runners,
            at_once=options.at_once,
            lease=options.lease,
            say=say,
        )
    print(report(result))
    return int(any(result.broken_promises.values()))


parser = argparse.ArgumentParser(prog="make chaos", description=__doc__)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--plans", type=int, default=500)
parser.add_argument("--runners", type=int, default=60, help="runners who save a plan")
parser.add_argument("--at-once", type=int, default=12, help="plans in flight")
parser.add_argument("--lease", type=float, default=3, help="PACELINE_LEASE_SECONDS")
parser.add_argument("--logs", type=Path, help="a file for the services' logs")
options = parser.parse_args()
for name in [each for each in os.environ if each.startswith("PACELINE_")]:
    del os.environ[name]
with running_stack(**stack_options(options.lease, options.at_once), say=say) as stack:
    try:
        status = asyncio.run(main(stack, options))
    finally:
        if options.logs:
            options.logs.write_text(stack.logs())
sys.exit(status)
