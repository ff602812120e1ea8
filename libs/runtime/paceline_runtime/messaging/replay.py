"""Reads a stream without touching any durable consumer."""

from collections.abc import AsyncGenerator, AsyncIterator

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.api import AckPolicy, ConsumerConfig, DeliverPolicy

BATCH = 1_000
FETCH_SECONDS = 5
_FORGOTTEN_AFTER_SECONDS = 30


async def stored_messages(client: Client, stream: str) -> AsyncIterator[Msg]:
    """Yields the messages that are stored when it starts, and perhaps some later ones."""
    async for batch in stored_batches(client, stream):
        for message in batch:
            yield message


async def stored_batches(
    client: Client, stream: str, *, after: int = 0
) -> AsyncGenerator[list[Msg], None]:
    """Yields those that come after a position. It raises `TimeoutError` before it skips one."""
    jetstream = client.jetstream()
    config = ConsumerConfig(
        ack_policy=AckPolicy.NONE,
        deliver_policy=DeliverPolicy.BY_START_SEQUENCE,
        opt_start_seq=after + 1,
        inactive_threshold=_FORGOTTEN_AFTER_SECONDS,
        mem_storage=True,
    )
    reader = await jetstream.add_consumer(stream, config)
    pulling = await jetstream.pull_subscribe_bind(reader.name, stream)
    left, received = reader.num_pending or 0, 0
    try:
        while left > 0:
            try:
                batch = await pulling.fetch(min(left, BATCH), timeout=FETCH_SECONDS)
            except TimeoutError:
                # The rest may have expired or been deleted since it was counted.
                now = await pulling.consumer_info()
                if now.num_pending or (now.delivered and now.delivered.consumer_seq > received):
                    raise
                break
            received += len(batch)
            if batch[-1].metadata.sequence.consumer != received:
                raise TimeoutError("a message was sent and did not arrive")
            left = min(left - len(batch), batch[-1].metadata.num_pending)
            yield batch
    finally:
        await pulling.unsubscribe()
    await jetstream.delete_consumer(stream, reader.name)
