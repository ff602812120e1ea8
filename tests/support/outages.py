"""Faults of NATS that a test can switch on and off."""

from contextlib import asynccontextmanager


@asynccontextmanager
async def refusing_messages(rig, stream):
    async with rig.nats() as client:
        jetstream = client.jetstream()
        config = (await jetstream.stream_info(stream)).config
        await jetstream.update_stream(config, max_msg_size=1)
        yield
        await jetstream.update_stream(config)
