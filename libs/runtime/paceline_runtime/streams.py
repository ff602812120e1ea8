"""Every JetStream stream and durable consumer, declared here and nowhere else."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from nats.js import JetStreamContext
from nats.js.api import AckPolicy, ConsumerConfig, StorageType, StreamConfig
from nats.js.errors import NotFoundError

from paceline_contracts.events import BlockFailed, BlockFinished, BlockRequested, Event
from paceline_contracts.usage import CallMade, WorkEnded
from paceline_runtime.settings import ServiceSettings

WEEK_SECONDS = 7 * 24 * 3600
# The server's defaults (512 and 1,000) would cap the slots of all replicas together.
MAX_SLOTS = 65_536

Heard = TypeVar("Heard", bound=Event)


@dataclass(frozen=True)
class Consumer(Generic[Heard]):
    stream: str
    name: str
    event: type[Heard]


STREAMS = {"PLANS": "plans.>", "USAGE": "usage.>"}

# One consumer a subject: NATS 2.9 silently ignores a list of filters.
REQUESTED_BLOCKS = Consumer("PLANS", "block-generator", BlockRequested)
FINISHED_BLOCKS = Consumer("PLANS", "planner-finished", BlockFinished)
FAILED_BLOCKS = Consumer("PLANS", "planner-failed", BlockFailed)
CALLS_MADE = Consumer("USAGE", "quota-calls", CallMade)
WORK_ENDED = Consumer("USAGE", "quota-work", WorkEnded)
CONSUMERS = (REQUESTED_BLOCKS, FINISHED_BLOCKS, FAILED_BLOCKS, CALLS_MADE, WORK_ENDED)


async def declare_streams(jetstream: JetStreamContext, settings: ServiceSettings) -> None:
    """Create what is missing. A stream that exists keeps whatever an operator made of it."""
    for name, subjects in STREAMS.items():
        try:
            await jetstream.stream_info(name)
        except NotFoundError:
            await jetstream.add_stream(
                StreamConfig(
                    name=name, subjects=[subjects], storage=StorageType.FILE, max_age=WEEK_SECONDS
                )
            )
    for consumer in CONSUMERS:
        try:
            config = (await jetstream.consumer_info(consumer.stream, consumer.name)).config
        except NotFoundError:
            config = ConsumerConfig(
                durable_name=consumer.name,
                filter_subject=consumer.event.subject,
                ack_policy=AckPolicy.EXPLICIT,
                max_waiting=MAX_SLOTS,
                max_ack_pending=MAX_SLOTS,
            )
        if config.ack_wait != settings.lease_seconds:
            await jetstream.add_consumer(consumer.stream, config, ack_wait=settings.lease_seconds)
