"""Publishing again what has been published, in any order, with garbage in between."""

import asyncio
from collections import Counter, deque
from contextlib import suppress
from random import Random

import nats

from tests.support.garbage import PAYLOADS, SUBJECTS

REPLAYS_A_SECOND = 40
_BEAT_SECONDS = 0.25
_OURS = {"Replayed": "1"}


async def make_noise(nats_url: str, chance: Random, sent: Counter) -> None:
    seen: deque = deque(maxlen=5_000)

    async def quietly(_error):
        """NATS is restarted on purpose."""

    async def overhear(message):
        if "Replayed" not in (message.headers or {}):
            seen.append(message)

    client = await nats.connect(
        nats_url, max_reconnect_attempts=-1, reconnect_time_wait=0.2, error_cb=quietly
    )
    try:
        for subjects in ("plans.>", "usage.>"):
            await client.subscribe(subjects, cb=overhear)
        while True:
            await asyncio.sleep(_BEAT_SECONDS)
            with suppress(nats.errors.Error):
                for _ in range(round(REPLAYS_A_SECOND * _BEAT_SECONDS) if seen else 0):
                    # Mostly of the last moments, whose blocks are still in flight.
                    age = min(len(seen), 1 + int(chance.paretovariate(0.3)))
                    await client.publish(seen[-age].subject, seen[-age].data, headers=_OURS)
                    sent["replayed"] += 1
                subject, payload = chance.choice(SUBJECTS), chance.choice(PAYLOADS)
                await client.publish(subject, payload, headers=_OURS)
                sent["garbage"] += 1
    finally:
        with suppress(nats.errors.Error, OSError):
            await client.close()
