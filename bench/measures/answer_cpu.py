"""Measures the CPU for an answer at a real model's speed, against LiteLLM and the first release."""

from functools import partial

from bench.chats import ChatClient, CompletionClient
from bench.load import Figures, RunSize, interleaved, medians, run_load
from bench.peers.commit import Checkout, open_both_testbeds
from bench.peers.launch import ONE_PER_CORE, running_litellm
from bench.report import format_cpu
from bench.resources import cpu_seconds, cpu_since, until_quiet
from bench.results import Result, Row, Target
from bench.testbed import MODEL_TOKENS_PER_SECOND, OURS, open_testbed
from bench.throughput import Side, sides_with_commit, sides_with_peer
from paceline_simulator.responses.text import plain_text

FIRST_RELEASE = "4e0909e"
# About 190 tokens.
USUAL_REPEATS = 9
_STREAMS = 100
# With few streams, each bears more of an idle service's polling, and shares fewer wake-ups.
_FEW_STREAMS = 10
_ANSWERS_A_STREAM = 2
_ANSWER = plain_text(USUAL_REPEATS)


async def measure(size: RunSize) -> Result:
    async with open_testbed() as testbed:
        with running_litellm(testbed, ONE_PER_CORE) as litellm:
            ours = ChatClient(testbed, expected=_ANSWER)
            theirs = CompletionClient(testbed, litellm.urls, _ANSWER)
            sides = sides_with_peer(testbed, ours.streamed, litellm, theirs.streamed)
            peer = await _compare(sides, size)
    release = await measure_against(Checkout.install(FIRST_RELEASE), size)
    return Result(peer.rows + release.rows, peer.notes + release.notes, peer.raw | release.raw)


async def measure_against(checkout: Checkout, size: RunSize) -> Result:
    async with open_both_testbeds(checkout) as (our_testbed, their_testbed):
        ours, theirs = (ChatClient(each, expected=_ANSWER) for each in (our_testbed, their_testbed))
        sides = sides_with_commit(
            our_testbed, ours.streamed, checkout.name, their_testbed, theirs.streamed
        )
        return await _compare(sides, size)


async def _compare(sides: tuple[Side, Side], size: RunSize) -> Result:
    async def rounds_of(streams: int, count: int) -> dict[str, list[Figures]]:
        return await interleaved(
            {each.name: partial(_turn, each, streams) for each in sides}, count
        )

    baseline = sides[1].name
    await rounds_of(_FEW_STREAMS, 1)
    many = await rounds_of(_STREAMS, size.rounds(3))
    few = await rounds_of(_FEW_STREAMS, 1)
    row, few_row = _row(many, baseline), _row(few, baseline)
    note = (
        f"CPU for one streamed answer through {OURS}: {format_cpu(medians(many[OURS]))}, and "
        f"through {baseline}: {format_cpu(medians(many[baseline]))}. With only {_FEW_STREAMS} "
        f"streams open, they take {few_row.ours:.0f} and {few_row.baseline:.0f} ms, a ratio of "
        f"{few_row.ratio:.2f}."
    )
    return Result([row], [note], {baseline: {"many streams": many, "few streams": few}})


def _row(rounds: dict[str, list[Figures]], baseline: str) -> Row:
    ours, theirs = ([sum(cpu.values()) for cpu in rounds[name]] for name in (OURS, baseline))
    name = f"CPU for an answer at {MODEL_TOKENS_PER_SECOND} tokens a second"
    return Row.of_rounds(name, "ms", ours, theirs, baseline, Target("at most", 1 / 3))


async def _turn(side: Side, streams: int) -> Figures:
    """Returns the milliseconds of CPU that each of the side's processes takes for one answer."""
    testbed = side.testbed
    with side.run_alone():
        await testbed.start_turn(MODEL_TOKENS_PER_SECOND)
        await testbed.simulator.configure(
            most_frames_per_second=MODEL_TOKENS_PER_SECOND, plain_text_repeats=USUAL_REPEATS
        )
        before = cpu_seconds(side.processes)
        done, _ = await run_load(side.operation, clients=streams, count=_ANSWERS_A_STREAM * streams)
        await until_quiet(testbed.stack.processes())
        cpu = cpu_since(before, side.processes)
        await testbed.require_billed_calls(done)
    # The simulator stands for the provider, whose CPU no side pays for.
    return {name: 1000 * seconds / done for name, seconds in cpu.items() if name != "simulator"}
