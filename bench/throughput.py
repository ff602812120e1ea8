"""Jobs a second of Paceline and of a peer, taking turns under the same load."""

from collections.abc import Sequence
from functools import partial

from bench.lab import OURS, Lab
from bench.load import Effort, Figures, Job, column, interleaved, keep_busy, medians
from bench.peers.launch import Peer
from bench.report import shares
from bench.resources import cpu_seconds, cpu_since, until_quiet
from bench.results import Outcome, Row, Target
from paceline_stack import Process

CLIENTS = 50
_WARM_UP_SECONDS = 1.5
_RATE = "per second"
_PUT_OFF = "seconds busy afterwards"


async def compare_rates(
    lab: Lab,
    effort: Effort,
    *,
    ours: Job,
    theirs: Job,
    peer: Peer,
    calls_each: int,
    measure: str,
    noun: str,
    target: Target,
    tokens_per_second: float = 0,
) -> Outcome:
    async def our_turn(seconds: float) -> Figures:
        return await _turn(lab, ours, [], calls_each, tokens_per_second, seconds)

    async def their_turn(seconds: float) -> Figures:
        with lab.services_frozen(), peer.awake():
            return await _turn(lab, theirs, peer.processes, calls_each, tokens_per_second, seconds)

    turns = {OURS: our_turn, peer.name: their_turn}
    for turn in turns.values():
        await turn(_WARM_UP_SECONDS)
    seconds = effort.pick(5, quick=3)
    rounds = await interleaved(
        {name: partial(turn, seconds) for name, turn in turns.items()}, effort.rounds(7)
    )
    our_rates, their_rates = (column(rounds[name], _RATE) for name in turns)
    baseline = f"{peer.name}, {len(peer.processes)} processes"
    return Outcome(
        [Row.of_rounds(measure, "/s", our_rates, their_rates, baseline, target)],
        [_cpu_note(name, noun, medians(figures)) for name, figures in rounds.items()],
        dict(rounds),
    )


async def _turn(
    lab: Lab,
    job: Job,
    peers: Sequence[Process],
    calls_each: int,
    tokens_per_second: float,
    seconds: float,
) -> Figures:
    """The rate, and each process's milliseconds of CPU for one job."""
    processes = [*lab.stack.processes(), *peers]
    await lab.begin(tokens_per_second)
    before = cpu_seconds(processes)
    done, took = await keep_busy(job, clients=CLIENTS, seconds=seconds)
    # Not the peer's processes: one that polls is never quiet.
    put_off = await until_quiet(lab.stack.processes())
    cpu = {name: 1000 * used / done for name, used in cpu_since(before, processes).items()}
    await lab.billed(done * calls_each)
    return {_RATE: done / took, _PUT_OFF: put_off, **cpu}


def _cpu_note(side: str, noun: str, figures: Figures) -> str:
    cpu = {name: ms for name, ms in figures.items() if name not in (_RATE, _PUT_OFF)}
    note = f"CPU for one {noun} through {side}: {shares(cpu)}."
    if figures[_PUT_OFF] >= 0.1:
        note += f" Work went on for {figures[_PUT_OFF]:.1f} s after the last answer."
    return note
