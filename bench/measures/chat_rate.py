"""Chats a second with a model that takes no time, against LiteLLM."""

from bench.chats import ChatClient, CompletionClient
from bench.lab import open_lab
from bench.load import Effort
from bench.peers.launch import ONE_PER_CORE, running_litellm
from bench.results import Outcome, Target
from bench.throughput import CLIENTS, compare_rates


async def measure(effort: Effort) -> Outcome:
    async with open_lab() as lab:
        with running_litellm(lab, ONE_PER_CORE) as litellm:
            return await compare_rates(
                lab,
                effort,
                ours=ChatClient(lab).whole,
                theirs=CompletionClient(lab, litellm.urls).whole,
                peer=litellm,
                calls_each=1,
                measure=f"Chats a second, {CLIENTS} clients",
                noun="chat",
                target=Target("at least", 5),
            )
