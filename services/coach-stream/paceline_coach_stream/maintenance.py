"""Deletes chats and cached answers: periodically when they are old, and when a user is erased."""

from contextlib import AbstractAsyncContextManager
from datetime import timedelta
from functools import partial

from paceline_coach_stream import queries
from paceline_coach_stream.settings import CoachSettings
from paceline_contracts.erasure import Erased
from paceline_contracts.messages import signals
from paceline_contracts.messages.frames import stored_subject
from paceline_contracts.quota import CHAT_KEY_SECONDS
from paceline_runtime.messaging.bus import Bus, nats_errors_as_unavailable
from paceline_runtime.messaging.topology import COACH_STREAM
from paceline_runtime.tasks import run_periodically
from paceline_store.database import Database
from paceline_store.maintenance import delete_in_batches
from paceline_store.tables.coach import cached_answers, chats
from paceline_store.tables.columns import STATEMENT_START

# Longer than the quota service knows the key, or a second answer could go uncounted.
CHAT_LIFETIME = timedelta(seconds=CHAT_KEY_SECONDS, hours=1)


def run_maintenance(settings: CoachSettings, db: Database) -> AbstractAsyncContextManager[None]:
    return run_periodically(partial(delete_old_answers, db), every=settings.lease_seconds * 4)


async def delete_old_answers(db: Database) -> None:
    await delete_in_batches(db, chats, chats.c.created_at < STATEMENT_START - CHAT_LIFETIME)
    await delete_in_batches(db, cached_answers, cached_answers.c.expires_at < STATEMENT_START)


async def erase_answers(db: Database, bus: Bus, user_hash: str) -> Erased:
    # This comes first, so that no replica goes on adding to what is erased below.
    await bus.send_signal(signals.erased(user_hash))
    jetstream = bus.client.jetstream()
    async with db.begin() as tx:
        cached = await queries.delete_cached_answers(tx, user_hash)
        channels = await queries.delete_chats(tx, user_hash)
        # This comes before the commit, as the rows are the only way to find the frames again.
        with nats_errors_as_unavailable():
            for channel in channels:
                await jetstream.purge_stream(COACH_STREAM, subject=stored_subject(channel))
    return Erased(counts={"chats": len(channels), "cachedAnswers": cached})
