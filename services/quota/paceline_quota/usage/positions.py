"""Remembers where each user's events are in the USAGE stream, as no subject names a user.

It reads the stream by itself, from a cursor in Postgres. The consumers that store usage would not
do: they are past the events from before an upgrade, and share their events with older replicas.
"""

from collections.abc import Sequence
from contextlib import aclosing, suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from nats.aio.msg import Msg
from nats.js import JetStreamContext
from nats.js.api import RawStreamMsg, StreamInfo
from nats.js.errors import APIError, NotFoundError
from pydantic import ValidationError
from sqlalchemy import BigInteger, Text, delete, exists, insert, select, text, update

from paceline_contracts.messages.usage import UsageEvent
from paceline_runtime.messaging.bus import Bus, nats_errors_as_unavailable
from paceline_runtime.messaging.replay import stored_batches
from paceline_runtime.messaging.topology import CALL_MADE_CONSUMER
from paceline_store.database import Database, Transaction
from paceline_store.maintenance import delete_in_batches
from paceline_store.parameters import bind_rows, input_rows
from paceline_store.tables.quota import usage_cursor, usage_positions

STREAM = CALL_MADE_CONSUMER.stream
# The client does not round a delivered message's time as it rounds a fetched one's.
_ROUNDING = timedelta(microseconds=10)

_new = input_rows(sequence=BigInteger, user_hash=Text)
_INSERT_POSITIONS = insert(usage_positions).from_select(_new.c.keys(), select(_new))


class Cursor(NamedTuple):
    """The last message that was read."""

    stream_created_at: datetime | None
    sequence: int
    stored_at: datetime | None


async def record_positions(db: Database, bus: Bus) -> None:
    """Returns when every event that the stream held at the start has its position stored."""
    with nats_errors_as_unavailable():
        while not await _read_on(db, bus):
            pass


async def delete_events(db: Database, bus: Bus, user_hash: str, *, until: datetime) -> None:
    """Deletes from the stream the user's events up to that time, whose positions are stored."""
    jetstream = bus.client.jetstream()
    theirs = usage_positions.c.user_hash == user_hash
    for sequence in (await db.execute(select(usage_positions.c.sequence).where(theirs))).scalars():
        with nats_errors_as_unavailable():
            # If NATS has lost its store since, another user's event may be at this position.
            message = await _find_message(jetstream, sequence)
            event = _event_in(message.data) if message else None
            if event and event.user_hash == user_hash:
                if event.at > until:
                    continue
                try:
                    await jetstream.delete_msg(STREAM, sequence)
                except APIError:
                    # It has just expired, or NATS refuses. The next pass finds out which.
                    continue
        await db.execute(delete(usage_positions).filter_by(sequence=sequence).where(theirs))


async def _read_on(db: Database, bus: Bus) -> bool:
    """Returns False if the cursor must be read again: it was reset, or another replica moved it."""
    jetstream = bus.client.jetstream()
    cursor = Cursor(*(await db.execute(select(usage_cursor))).one())
    stream = await jetstream.stream_info(STREAM)
    if not await _is_still_valid(jetstream, stream, cursor):
        async with db.begin() as tx:
            if await _move(tx, cursor, Cursor(stream.created, 0, None)):
                await tx.execute(text(f"TRUNCATE {usage_positions.name}"))
        return False
    same_stream = exists().where(usage_cursor.c.stream_created_at == stream.created)
    expired = usage_positions.c.sequence < stream.state.first_seq
    await delete_in_batches(db, usage_positions, expired & same_stream)
    if cursor.sequence == stream.state.last_seq:
        return True
    async with aclosing(stored_batches(bus.client, STREAM, after=cursor.sequence)) as batches:
        async for batch in batches:
            last, rows = batch[-1].metadata, bind_rows(_new, _positions_of(batch))
            moved = Cursor(stream.created, last.sequence.stream, last.timestamp)
            async with db.begin() as tx:
                if not await _move(tx, cursor, moved):
                    return False
                await tx.execute(_INSERT_POSITIONS, rows)
            cursor = moved
    return True


async def _is_still_valid(jetstream: JetStreamContext, stream: StreamInfo, cursor: Cursor) -> bool:
    """NATS uses positions again if a stream is made anew, or loses its end in a power cut."""
    if stream.created != cursor.stream_created_at or stream.state.last_seq < cursor.sequence:
        return False
    if cursor.stored_at is None:
        return True
    message = await _find_message(jetstream, cursor.sequence)
    return not (message and message.time and abs(message.time - cursor.stored_at) > _ROUNDING)


async def _move(tx: Transaction, old: Cursor, new: Cursor) -> bool:
    moved = await tx.execute(update(usage_cursor).filter_by(**old._asdict()).values(new._asdict()))
    return bool(moved.rowcount)


async def _find_message(jetstream: JetStreamContext, sequence: int) -> RawStreamMsg | None:
    with suppress(NotFoundError):
        return await jetstream.get_msg(STREAM, sequence)
    return None


def _positions_of(batch: Sequence[Msg]) -> list[tuple[int, str]]:
    return [
        (message.metadata.sequence.stream, event.user_hash)
        for message in batch
        if (event := _event_in(message.data))
    ]


def _event_in(data: bytes | None) -> UsageEvent | None:
    with suppress(ValidationError):
        return UsageEvent.model_validate_json(data or b"")
    return None
