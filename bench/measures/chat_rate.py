"""Chats a second with a model that takes no time, against LiteLLM."""

from dataclasses import replace
from functools import partial

from bench.chats import ChatClient, CompletionClient
from bench.lab import open_lab
from bench.load import Effort
from bench.peers.launch import ONE_PER_CORE, running_litellm
from bench.results import Outcome, Target
from bench.throughput import CLIENTS, compare_rates
from paceline_simulator.answers import PLAIN_TEXT
from paceline_simulator.tariff import tokens_in

# Long enough for Paceline to record the call while it runs, as it does most real ones.
_SLOW_SECONDS = 0.7


async def measure(effort: Effort) -> Outcome:
    async with open_lab() as lab:
        with running_litellm(lab, ONE_PER_CORE) as litellm:
            compare = partial(
                compare_rates,
                lab,
                ours=ChatClient(lab).whole,
                theirs=CompletionClient(lab, litellm.urls).whole,
                peer=litellm,
                calls_each=1,
                measure=f"Chats a second, {CLIENTS} clients",
                target=Target("at least", 5),
            )
            instant = await compare(effort, noun="chat")
            # Here the model sets the rate, so only the CPU tells the sides apart.
            slow = await compare(
                Effort(quick=True),
                noun=f"chat of {_SLOW_SECONDS} s",
                tokens_per_second=tokens_in(len(PLAIN_TEXT)) / _SLOW_SECONDS,
            )
    return replace(instant, notes=instant.notes + slow.notes, raw=instant.raw | {"slow": slow.raw})
