from contextlib import AsyncExitStack

import pytest

from tests.support.rig import rig_on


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
