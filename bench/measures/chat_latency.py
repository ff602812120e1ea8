"""What Paceline and LiteLLM add to one chat's time, over calling the simulator directly."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from statistics import median

from bench.chats import ChatClient, CompletionClient
from bench.lab import OURS, Lab, open_lab
from bench.load import Effort, Figures, client, interleaved, medians
from bench.peers.launch import running_litellm
from bench.results import Outcome, Row, Target

_DIRECT = "direct"
_LATENCY = "Latency added to a chat"
_FIRST_TOKEN = "Time added to a chat's first token"
# Both sides do some accounting after an answer. The next request is not to queue behind it.
_PAUSE_SECONDS = 0.01


async def measure(effort: Effort) -> Outcome:
    async with open_lab() as lab:
        with running_litellm(lab, 1) as litellm:
            turn = partial(_turn, lab, effort.pick(15, quick=25))

            async def their_turn() -> Figures:
                with litellm.awake():
                    return await turn(CompletionClient(lab, litellm.urls))

            sides: dict[str, Callable[[], Awaitable[Figures]]] = {
                OURS: partial(turn, ChatClient(lab)),
                _DIRECT: partial(turn, CompletionClient(lab, [lab.stack.simulator_url])),
                litellm.name: their_turn,
            }
            await interleaved(sides, 2)
            rounds = await interleaved(sides, effort.rounds(11))
    direct, target = medians(rounds[_DIRECT]), Target("at most", 1 / 4)

    def added(side: str, name: str) -> list[float]:
        return [figures[name] - direct[name] for figures in rounds[side]]

    return Outcome(
        [
            Row.of_rounds(
                name, "ms", added(OURS, name), added(litellm.name, name), litellm.name, target
            )
            for name in direct
        ],
        [
            f"The simulator alone answers a chat in {direct[_LATENCY]:.2f} ms, and streams its "
            f"first token in {direct[_FIRST_TOKEN]:.2f} ms."
        ],
        dict(rounds),
    )


async def _turn(lab: Lab, requests: int, chats: ChatClient) -> Figures:
    await lab.begin()
    figures = {}
    async with client() as http:
        for name, ask in ((_LATENCY, chats.whole), (_FIRST_TOKEN, chats.streamed)):
            seconds = []
            for _ in range(requests):
                seconds.append(await ask(http))
                await asyncio.sleep(_PAUSE_SECONDS)
            figures[name] = 1000 * median(seconds)
    await lab.billed(2 * requests)
    return figures
