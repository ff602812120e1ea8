"""Imitates the parts of the NATS CLI that docs/guides/replay.md uses, through nats-py.

Any other command or option is an error. This lets the page's examples run against a real server,
but it cannot show that the real CLI accepts their options.
"""

import argparse
import asyncio
import base64
import json
import os
import re
import sys
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from itertools import count

import nats
from nats.js.api import AckPolicy, ConsumerConfig, DeliverPolicy

UNITS = {"ms": "milliseconds", "s": "seconds", "m": "minutes", "h": "hours"}


def duration(text):
    amount, unit = re.fullmatch(r"(\d+)(ms|s|m|h)", text).groups()
    return timedelta(**{UNITS[unit]: int(amount)})


def arguments():
    parser = argparse.ArgumentParser(prog="nats")
    commands = parser.add_subparsers(required=True)

    def command(under, name, run, *positional):
        added = under.add_parser(name, allow_abbrev=False)
        added.set_defaults(run=run)
        for each in positional:
            added.add_argument(each)
        return added

    command(commands, "pub", publish, "subject", "payload")
    streams = commands.add_parser("stream").add_subparsers(required=True)
    get = command(streams, "get", get_message, "stream", "sequence")
    get.add_argument("--json", action="store_true", required=True)
    sub = command(commands, "sub", subscribe)
    source = sub.add_mutually_exclusive_group(required=True)
    source.add_argument("subject", nargs="?")
    source.add_argument("--stream")
    start = sub.add_mutually_exclusive_group()
    start.add_argument("--all", action="store_true")
    start.add_argument("--start-sequence", type=int)
    start.add_argument("--since", type=duration)
    sub.add_argument("--raw", action="store_true")
    sub.add_argument("--terminate-at-end", action="store_true")
    sub.add_argument("--wait", type=duration)
    return parser.parse_args()


async def publish(client, options):
    await client.publish(options.subject, options.payload.encode())
    await client.flush()


async def get_message(client, options):
    stored = await client.jetstream().get_msg(options.stream, int(options.sequence))
    data = base64.b64encode(stored.data).decode()
    print(json.dumps({"subject": stored.subject, "seq": stored.seq, "data": data}))


async def subscribe(client, options):
    stored = options.stream or options.all or options.start_sequence or options.since
    if options.terminate_at_end and not stored:
        sys.exit("--terminate-at-end needs a stream")
    async with (replaying if stored else watching)(client, options) as subscription:
        await client.flush()
        print("Subscribed", file=sys.stderr, flush=True)
        await show(subscription, options, stored)


async def show(subscription, options, stored):
    timeout = options.wait.total_seconds() if options.wait else None
    with suppress(TimeoutError):
        for number in count(1):
            message = await subscription.next_msg(timeout)
            if not options.raw:
                place = f"seq: {message.metadata.sequence.stream:,} / " if stored else ""
                print(f"[#{number}] {place}subject: {message.subject}")
                for name, value in (message.headers or {}).items():
                    print(f"{name}: {value}")
            sys.stdout.flush()
            sys.stdout.buffer.write(message.data + b"\n")
            sys.stdout.flush()
            if options.terminate_at_end and not message.metadata.num_pending:
                return


@asynccontextmanager
async def watching(client, options):
    yield await client.subscribe(options.subject)


@asynccontextmanager
async def replaying(client, options):
    jetstream, inbox = client.jetstream(), client.new_inbox()
    config = ConsumerConfig(
        deliver_subject=inbox, filter_subject=options.subject, ack_policy=AckPolicy.NONE
    )
    if options.start_sequence:
        config.deliver_policy = DeliverPolicy.BY_START_SEQUENCE
        config.opt_start_seq = options.start_sequence
    elif options.since:
        config.deliver_policy = DeliverPolicy.BY_START_TIME
        config.opt_start_time = datetime.now(UTC) - options.since
    subscription = await client.subscribe(inbox)
    stream = options.stream or await jetstream.find_stream_name_by_subject(options.subject)
    consumer = await jetstream.add_consumer(stream, config)
    try:
        yield subscription
    finally:
        # The server would keep the consumer for seconds, and the stream would not look drained.
        await jetstream.delete_consumer(stream, consumer.name)


async def main(options):
    async with await nats.connect(os.environ["NATS_URL"], allow_reconnect=False) as client:
        await options.run(client, options)


if __name__ == "__main__":
    asyncio.run(main(arguments()))
