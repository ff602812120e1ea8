"""Real stacks for tests: NATS, Postgres, every service and the simulator."""

import gc
import os
import signal
from collections.abc import AsyncIterator, Callable, Generator, Iterator, Mapping
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import hypothesis
import pytest

from paceline_runtime.service import GC_THRESHOLD
from paceline_stack import Stack, StackError
from paceline_stack.install import HAPROXY, NATS, POSTGRES, PROMETHEUS, Program, ensure_installed
from paceline_stack.local_servers import local_servers
from paceline_stack.servers import ServerFactory
from tests.support.admin import ROOMY, SHARED_ENV, import_settings
from tests.support.containers import choose_servers
from tests.support.forking import fork_if_python

if TYPE_CHECKING:
    from paceline_simulator.control import SimulatorControl
    from tests.support.rig import Rig

QUICK_TIMINGS = {"PACELINE_RETRY_DELAY_SECONDS": "0.3", "PACELINE_LEASE_SECONDS": "2"}
LOG_LINES_SHOWN = 40
TOOL_OF_FIXTURE = {"haproxy": HAPROXY, "promtool": PROMETHEUS}

SERVERS = pytest.StashKey[ServerFactory]()
PROVIDER_ENV = pytest.StashKey[dict[str, str]]()
OWN_STACKS = pytest.StashKey[list[Stack]]()


def pytest_configure(config: pytest.Config) -> None:
    # How long an example takes says more about the other workers than about the code.
    hypothesis.settings.register_profile(
        "untimed", deadline=None, suppress_health_check=[hypothesis.HealthCheck.too_slow]
    )
    hypothesis.settings.load_profile("untimed")
    config.stash[SERVERS] = choose_servers(os.environ.get("PACELINE_TEST_SERVERS"))
    provider = ("PACELINE_LLM_", "PACELINE_PROVIDER_", "OPENROUTER_", "PACELINE_CALL_TIMEOUT_")
    config.stash[PROVIDER_ENV] = {k: v for k, v in os.environ.items() if k.startswith(provider)}
    # Gone from the whole run, so that no stack or command a test starts can spend a real key.
    for name in list(os.environ):
        if name.startswith(("PACELINE_", "OPENROUTER_", "OTEL_")):
            del os.environ[name]
    # A shell starts background jobs deaf to Ctrl-C, and commands under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_report_header(config: pytest.Config) -> str:
    return f"NATS and Postgres: {config.stash[SERVERS].__name__.replace('_', ' ')}"


def pytest_xdist_setupnodes(config: pytest.Config) -> None:
    # Before there are workers: they would all install at once, and apt admits only one.
    if config.args != ["tests/unit"]:
        _install_servers(config)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    # Starting a stack takes seconds, so a test that needs its own belongs to `make test-slow`.
    for item in items:
        has_own_stack = "new_stack" in getattr(item, "fixturenames", ())
        if has_own_stack and not item.get_closest_marker("essential"):
            item.add_marker(pytest.mark.slow)


def pytest_collection_finish(session: pytest.Session) -> None:
    fixtures = {name for item in session.items for name in getattr(item, "fixturenames", ())}
    tools = [tool for fixture, tool in TOOL_OF_FIXTURE.items() if fixture in fixtures]
    if tools or fixtures & {"stack", "new_stack", "db"}:
        _install_servers(session.config, *tools)
    # As in a service. Each full collection would otherwise walk every module and every test.
    gc.freeze()
    gc.set_threshold(GC_THRESHOLD)


def _install_servers(config: pytest.Config, *tools: Program) -> None:
    # Up front, where the notice is seen and a download does not count against a test's timeout.
    servers = [NATS, POSTGRES] if config.stash[SERVERS] is local_servers else []
    try:
        ensure_installed([*servers, *tools], lambda notice: print(notice, flush=True))
    except StackError as error:
        pytest.exit(str(error), returncode=1)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed:
        fixtures = getattr(item, "funcargs", None) or {}
        shared = [fixtures["stack"]] if isinstance(fixtures.get("stack"), Stack) else []
        for stack in dict.fromkeys([*shared, *item.stash.get(OWN_STACKS, [])]):
            report.sections.append(("Service logs", stack.logs(tail=LOG_LINES_SHOWN)))
    return report


def _test_stack(
    config: pytest.Config,
    data_dir: Path | None = None,
    *,
    env: Mapping[str, str] | None = None,
    **options: Any,
) -> Stack:
    # Only the local servers keep their data in the stack's folder.
    servers = local_servers if data_dir else config.stash[SERVERS]
    defaults = {
        "simulate": True,
        "tokens_per_second": 0,
        "servers": servers,
        "spawner": fork_if_python,
    }
    return Stack(data_dir, env={**QUICK_TIMINGS, **(env or {})}, **(defaults | options))


@pytest.fixture
def provider_env(pytestconfig: pytest.Config) -> dict[str, str]:
    """The shell's real provider, for `make test-live` alone."""
    return pytestconfig.stash[PROVIDER_ENV]


@pytest.fixture(scope="session")
def stack(pytestconfig: pytest.Config) -> Iterator[Stack]:
    """One stack for all tests that break nothing."""
    shared = _test_stack(pytestconfig, env=SHARED_ENV)
    shared.start()
    import_settings(shared, ROOMY)
    yield shared
    shared.stop()


@pytest.fixture
def new_stack(request: pytest.FixtureRequest) -> Iterator[Callable[..., Stack]]:
    """Starts stacks of the test's own. Takes `Stack`'s arguments."""
    with ExitStack() as teardown:

        def start(*args: Any, **options: Any) -> Stack:
            own = _test_stack(request.config, *args, **options)
            request.node.stash.setdefault(OWN_STACKS, []).append(own)
            teardown.callback(own.stop)
            own.start()
            return own

        yield start


@pytest.fixture
async def rig(stack: Stack) -> AsyncIterator["Rig"]:
    """The shared stack, with no script, an empty bill and no earlier test's work to add to it."""
    from tests.support.rig import rig_on

    async with rig_on(stack) as shared:
        await shared.forget_model_failures()  # An earlier test's blocks may be waiting for a model.
        await shared.until_sql(
            "SELECT count(*) = 0 FROM blocks"
            " WHERE state IN ('released', 'claimed') OR unnoticed_since IS NOT NULL"
        )
        await shared.forget_model_failures()
        await shared.sim.reset()
        yield shared
        await shared.sim.reset()


@pytest.fixture
def sim(rig: "Rig") -> "SimulatorControl":
    return rig.sim


@pytest.fixture
def runner(rig):
    return rig.runner()


@pytest.fixture
async def new_rig(new_stack):
    """A stack of the test's own, to break. Takes `Stack`'s arguments."""
    from tests.support.rig import rig_on

    async with AsyncExitStack() as rigs:

        async def start(**options):
            simulated = options.get("simulate", True)
            return await rigs.enter_async_context(rig_on(new_stack(**options), simulated=simulated))

        yield start
