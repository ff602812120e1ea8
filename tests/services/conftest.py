from contextlib import AsyncExitStack

import pytest

from tests.support.rig import rig_on


@pytest.fixture
async def rig(stack, sim):
    """The shared stack, left with no work that could show on the next test's bill."""
    async with rig_on(stack) as shared:
        yield shared
        await sim.reset()
        await shared.until_sql(
            "SELECT count(*) = 0 FROM blocks"
            " WHERE state IN ('released', 'claimed') OR unnoticed_since IS NOT NULL"
        )


@pytest.fixture
def runner(rig):
    return rig.runner()


@pytest.fixture
async def new_rig(new_stack):
    """A stack of the test's own, to break. Takes `Stack`'s arguments."""
    async with AsyncExitStack() as rigs:

        async def start(**options):
            simulated = options.get("simulate", True)
            return await rigs.enter_async_context(rig_on(new_stack(**options), simulated=simulated))

        yield start
