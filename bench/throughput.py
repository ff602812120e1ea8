"""Measures the jobs a second of Paceline and of a peer, which take turns under the same load."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial

from bench.load import Figures, Operation, RunSize, column, interleaved, medians, run_load
from bench.peers.launch import Peer
from bench.report import format_cpu
from bench.resources import cpu_seconds, cpu_since, name_of, until_quiet
from bench.results import Result, Row, Target
from bench.testbed import OURS, Testbed
from paceline_stack import Process

CLIENTS = 50
# A change may cost a fifth of another commit's rate at most.
COMMIT_TARGET = Target("at least", 0.8)
_WARM_UP_SECONDS = 1.5
_RATE = "per second"
_BUSY_AFTERWARDS = "seconds busy afterwards"


@dataclass(frozen=True)
class Side:
    """One of the two systems in a comparison."""

    name: str
    testbed: Testbed
    operation: Operation
    # Entered for each of its turns, to keep the other side from using any CPU.
    run_alone: Callable[[], AbstractContextManager[None]] = nullcontext
    # None if the side is a Paceline.
    peer: Peer | None = None

    @property
    def processes(self) -> list[Process]:
        """The processes whose CPU counts. A peer is not charged for servers that it never uses."""
        stack = self.testbed.stack.processes()
        if self.peer is None:
            return list(stack)
        used = {"simulator", "postgres"} if self.peer.uses_postgres else {"simulator"}
        return [*(each for each in stack if name_of(each) in used), *self.peer.processes]


def sides_with_peer(
    testbed: Testbed, ours: Operation, peer: Peer, theirs: Operation
) -> tuple[Side, Side]:
    @contextmanager
    def peer_alone() -> Iterator[None]:
        with testbed.services_frozen(), peer.resumed():
            yield

    return Side(OURS, testbed, ours), Side(peer.name, testbed, theirs, peer_alone, peer)


def sides_with_commit(
    our_testbed: Testbed, ours: Operation, commit: str, their_testbed: Testbed, theirs: Operation
) -> tuple[Side, Side]:
    return (
        Side(OURS, our_testbed, ours, their_testbed.services_frozen),
        Side(commit, their_testbed, theirs, our_testbed.services_frozen),
    )


async def compare_rates(
    sides: tuple[Side, Side],
    size: RunSize,
    *,
    calls_each: int,
    measure: str,
    noun: str,
    target: Target,
    tokens_per_second: float = 0,
) -> Result:
    """Compares the first side's rate with the second's, and notes the CPU that each uses."""
    turn = partial(_turn, calls_each, tokens_per_second)
    for side in sides:
        await turn(side, _WARM_UP_SECONDS)
    seconds = size.pick(5, quick=3)
    rounds = await interleaved(
        {side.name: partial(turn, side, seconds) for side in sides}, size.rounds(7)
    )
    our_rates, their_rates = (column(rounds[side.name], _RATE) for side in sides)
    baseline = sides[1].name
    if peer := sides[1].peer:
        baseline += f", {len(peer.processes)} processes"
    return Result(
        [Row.of_rounds(measure, "/s", our_rates, their_rates, baseline, target)],
        [_cpu_note(name, noun, medians(figures)) for name, figures in rounds.items()],
        dict(rounds),
    )


async def _turn(calls_each: int, tokens_per_second: float, side: Side, seconds: float) -> Figures:
    """Returns the side's rate, and each process's milliseconds of CPU for one job."""
    testbed, processes = side.testbed, side.processes
    with side.run_alone():
        await testbed.start_turn(tokens_per_second)
        before = cpu_seconds(processes)
        done, took = await run_load(side.operation, clients=CLIENTS, seconds=seconds)
        # A peer's own processes are left out, because one that polls is never quiet.
        busy_afterwards = await until_quiet(testbed.stack.processes())
        cpu = {name: 1000 * used / done for name, used in cpu_since(before, processes).items()}
        await testbed.require_billed_calls(done * calls_each)
    return {_RATE: done / took, _BUSY_AFTERWARDS: busy_afterwards, **cpu}


def _cpu_note(side: str, noun: str, figures: Figures) -> str:
    cpu = {name: ms for name, ms in figures.items() if name not in (_RATE, _BUSY_AFTERWARDS)}
    note = f"CPU for one {noun} through {side}: {format_cpu(cpu)}."
    if figures[_BUSY_AFTERWARDS] >= 0.1:
        note += f" Work went on for {figures[_BUSY_AFTERWARDS]:.1f} s after the last answer."
    return note
