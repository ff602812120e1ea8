"""Rejects messages whose payload does not match their subject, and keeps a record of each."""

from contextlib import suppress
from hashlib import sha256

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg

from paceline_contracts.messages.invalid import InvalidMessageSeen
from paceline_runtime.logs import log
from paceline_runtime.metrics import INVALID_MESSAGES

MAX_SUBJECT_CHARS = 200


class InvalidMessage(Exception):
    """The payload cannot be decoded."""


def is_stored(message: Msg) -> bool:
    """Whether the message was delivered from a JetStream stream."""
    return message.reply.startswith("$JS.ACK.")


async def reject_invalid(client: Client, message: Msg) -> None:
    """Records where to find the message, never what it holds, and stops its redelivery."""
    place = message.metadata if is_stored(message) else None
    record = InvalidMessageSeen(
        on_subject=message.subject[:MAX_SUBJECT_CHARS],
        size=len(message.data),
        sha256=sha256(message.data).hexdigest(),
        stream=place.stream if place else None,
        sequence=place.sequence.stream if place else None,
    )
    fields = record.model_dump(exclude={"on_subject"}, exclude_none=True)
    log.warning("message set aside", subject=record.on_subject, **fields)
    INVALID_MESSAGES.inc()
    # A message that is delivered again then gets no second record.
    record_id = f"{place.stream}.{place.sequence.stream}.{record.sha256}" if place else None
    with suppress(nats.errors.Error):
        headers = {"Nats-Msg-Id": record_id} if record_id else None
        await client.publish(record.subject, record.to_json(), headers=headers)
        if place:
            await message.term()
