"""Measures whether a stream ten times as long costs more CPU for each token."""

import json
import time
from functools import partial
from typing import Any

from bench.chats import ChatClient
from bench.load import Figures, RunSize, column, interleaved, run_load
from bench.measures.answer_cpu import USUAL_REPEATS
from bench.plans import samples
from bench.resources import cpu_seconds, cpu_since
from bench.results import Result, Row, Target, require
from bench.testbed import Testbed, open_testbed
from paceline_simulator.billing import CHARS_PER_TOKEN, tokens_in
from paceline_simulator.responses.text import plain_text
from paceline_training.brief import Brief
from paceline_training.reader import AnswerReader

# The long answer stays within a chat's cap of 2,000 tokens.
_LONGER = 10
# Linear is 1 and quadratic is 10. The rest allows for noise.
_LINEAR = Target("at most", 1.25)
_SERVICES = ("gateway", "coach-stream")
# Each token gets its own chunk, as from a real model, but faster.
_CHUNKS_PER_SECOND = 1_000
_CLIENTS = 4
# One pass of the reader takes about 20 ms, so the machine's speed changes little within a round.
_READER_TOKENS, _READER_ROUNDS = 20_000, 101


async def measure(size: RunSize) -> Result:
    async with open_testbed() as testbed:
        await _chats(testbed, 1, streams=_CLIENTS)
        chats = await interleaved(
            {
                "usual": partial(_chats, testbed, 1, streams=_CLIENTS * _LONGER),
                "long": partial(_chats, testbed, _LONGER, streams=_CLIENTS),
            },
            size.rounds(5),
        )
    rows = [
        _row(name, column(chats["long"], name), column(chats["usual"], name)) for name in _SERVICES
    ]

    shapes = {shape: partial(_read, weeks) for shape, weeks in _block_answers().items()}
    readings = await interleaved(shapes, _READER_ROUNDS)
    longer = [
        _row("reader", readings[shape], readings["usual"]) for shape in shapes if shape != "usual"
    ]
    rows.append(max(longer, key=lambda row: row.ratio))
    return Result(rows, raw={"chats": chats, "reader": readings})


def _row(where: str, long: list[float], usual: list[float]) -> Row:
    name = f"CPU a token at {_LONGER} times the length, {where}"
    return Row.of_rounds(name, "µs", long, usual, "the usual length", _LINEAR)


async def _chats(testbed: Testbed, times: int, *, streams: int) -> Figures:
    repeats = USUAL_REPEATS * times
    await testbed.start_turn(_CHUNKS_PER_SECOND)
    await testbed.simulator.configure(
        most_frames_per_second=_CHUNKS_PER_SECOND, plain_text_repeats=repeats
    )
    services = [replica for name in _SERVICES for replica in testbed.stack.replicas(name)]
    before = cpu_seconds(services)
    chats = ChatClient(testbed, expected=plain_text(repeats))
    await run_load(chats.streamed, clients=_CLIENTS, count=streams)
    cpu = cpu_since(before, services)
    tokens = sum(call.completion_tokens for call in await testbed.require_billed_calls(streams))
    return {name: 1e6 * seconds / tokens for name, seconds in cpu.items()}


def _block_answers() -> dict[str, list[Any]]:
    """Returns answers with more weeks and with longer weeks. Either could be read quadratically."""
    weeks = list(json.loads(samples()[0].answers[0]).values())
    return {
        "more weeks": weeks * _LONGER,
        "usual": weeks,
        "longer weeks": [sessions * _LONGER for sessions in weeks],
    }


async def _read(weeks: list[Any]) -> float:
    """Returns the reader's microseconds for each token, when it is fed one token at a time."""
    numbered = dict(enumerate(weeks, 1))
    text = json.dumps({f"w{n}": week for n, week in numbered.items()}, separators=(",", ":"))
    pieces = [text[at : at + CHARS_PER_TOKEN] for at in range(0, len(text), CHARS_PER_TOKEN)]
    week = {"phase": "base", "runs": 4, "km": 35, "long_run_km": 12, "quality": 1}
    brief = Brief.model_validate(
        {"race_type": "10k", "level": "beginner", "language": "en", "plan_weeks": len(weeks) + 1}
        | {"weeks": [week | {"number": number} for number in numbered]}
    )
    repeats, began = _READER_TOKENS // len(pieces), time.process_time()
    for _ in range(repeats):
        reader = AnswerReader(brief)
        read = sum(len(reader.feed(piece)) for piece in pieces) + len(reader.finish())
        require(read == len(weeks), "The reader lost a week.")
    return 1e6 * (time.process_time() - began) / (repeats * tokens_in(len(text)))
