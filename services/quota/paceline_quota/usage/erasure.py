"""Erases a user's usage, some of which may still be on its way here.

What their calls cost stays in the totals, under a hash that belongs to nobody. The user's own hash
is remembered for an hour, to catch late events and to delete them from the stream.
"""

import asyncio
from datetime import timedelta

from sqlalchemy import bindparam, delete, literal_column, select, text, update
from sqlalchemy.dialects.postgresql import insert

from paceline_contracts.erasure import Erased
from paceline_contracts.errors import Unavailable
from paceline_contracts.identity import NOBODY, hash_of_named_user
from paceline_metering.reservations import locked_in_order
from paceline_quota.policy.audit_log import record_change
from paceline_quota.policy.bans import USER_BAN_PREFIX
from paceline_quota.policy.cache import PolicyCache
from paceline_quota.policy.effective import DEFAULT_LIMITS
from paceline_quota.settings import QuotaSettings
from paceline_quota.usage.positions import delete_events, record_positions
from paceline_quota.usage.posthog_events import distinct_id
from paceline_quota.usage.queries import ANONYMOUS
from paceline_runtime.messaging.bus import Bus
from paceline_store.database import Database, Transaction
from paceline_store.engine import STATEMENT_SECONDS
from paceline_store.maintenance import limit_unlocked_rows
from paceline_store.tables.columns import NOW, seconds_from_now
from paceline_store.tables.quota import (
    BAN_LACKS_USER,
    EXPORTED_USER,
    ReservationKind,
    admissions,
    bans,
    changes,
    counters,
    erasures,
    exports,
    reservations,
    spend,
    tier_assignments,
    usage,
)

# Longer than a call, and than the look-ups of its cost.
REMEMBERED = timedelta(hours=1)
CLEAR_AGAIN_SECONDS = 600
MAX_ERASURES_AT_ONCE = 10_000
_POLL_SECONDS = 0.01
_FIND_WRITERS = text("""
    SELECT virtualtransaction FROM pg_locks
    WHERE relation = CAST('usage' AS regclass) AND mode = 'RowExclusiveLock'
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
""")


async def erase_usage(
    db: Database, policies: PolicyCache, settings: QuotaSettings, user_hash: str
) -> Erased:
    posthog_id = distinct_id(user_hash, settings.digest_secret)
    # An event that comes later finds the erasure, and one that is being stored is waited for.
    fresh = {"erased_at": NOW, "due_at": NOW}
    await db.execute(
        insert(erasures)
        .values(user_hash=user_hash, **fresh)
        .on_conflict_do_update(index_elements=["user_hash"], set_=fresh)
    )
    await _wait_for_calls_being_stored(db)
    async with policies.begin_change() as tx:
        calls = await tx.execute(update(usage).filter_by(user_hash=user_hash).values(ANONYMOUS))
        await tx.execute(
            update(exports)
            .where(exports.c.due_at.is_not(None))
            .where(literal_column(EXPORTED_USER) == posthog_id)
            .values(event=None, due_at=None)
        )
        await tx.execute(
            delete(counters).filter_by(hash=user_hash).where(counters.c.scope.in_(DEFAULT_LIMITS))
        )
        await tx.execute(delete(admissions).filter_by(user_hash=user_hash))
        # In the order in which storing a call locks them.
        await _erase_reservations(tx, user_hash)
        await tx.execute(delete(spend).filter_by(spender=user_hash))
        lifted = await tx.execute(delete(bans).filter_by(hash=user_hash, scope="user"))
        assigned = await tx.execute(delete(tier_assignments).filter_by(user_hash=user_hash))
        await _erase_from_audit_log(tx, user_hash)
        await record_change(tx, "erased a user", None, None)
    counts = {"calls": calls.rowcount, "blocks": lifted.rowcount}
    return Erased(
        counts=counts | ({"tiers": assigned.rowcount} if assigned.rowcount else {}),
        posthog_id=posthog_id if settings.posthog_key else None,
    )


async def _wait_for_calls_being_stored(db: Database) -> None:
    """Locking the table would also wait for its vacuum, and keep everyone's calls waiting too."""
    try:
        async with asyncio.timeout(STATEMENT_SECONDS):
            writers = set((await db.execute(_FIND_WRITERS)).scalars())
            while writers:
                await asyncio.sleep(_POLL_SECONDS)
                writers &= set((await db.execute(_FIND_WRITERS)).scalars())
    except TimeoutError:
        raise Unavailable("Postgres") from None


async def _erase_reservations(tx: Transaction, user_hash: str) -> None:
    """The user's calls go on counting against the service's budget until they are stored."""
    theirs = reservations.c.user_hash == user_hash
    is_work = reservations.c.kind == ReservationKind.WORK
    await tx.execute(
        update(reservations).where(locked_in_order(theirs, ~is_work)).values(user_hash=NOBODY)
    )
    await tx.execute(delete(reservations).where(locked_in_order(theirs, is_work)))


async def _erase_from_audit_log(tx: Transaction, user_hash: str) -> None:
    # The first release's records of bans hold only the user's name. Each is given its hash once.
    unhashed = await tx.execute(select(changes.c.id, changes.c.setting).where(BAN_LACKS_USER))
    await tx.execute_many(
        update(changes).filter_by(id=bindparam("change_id")),
        [
            {
                "change_id": id_,
                "user_hash": hash_of_named_user(setting.removeprefix(USER_BAN_PREFIX)),
            }
            for id_, setting in unhashed
        ],
    )
    await tx.execute(delete(changes).filter_by(user_hash=user_hash))


async def delete_erased_users_events(db: Database, bus: Bus) -> None:
    """Also keeps the positions of all events current, so that an erasure has few left to read."""
    started_at = (await db.execute(select(NOW))).scalar_one()
    # Erasures are claimed afterwards, so that a failure to read the stream does not put them off.
    await record_positions(db, bus)
    is_due = erasures.c.due_at <= started_at
    claimed = await db.execute(
        update(erasures)
        .where(limit_unlocked_rows(erasures, is_due, limit=MAX_ERASURES_AT_ONCE))
        .values(due_at=seconds_from_now(CLEAR_AGAIN_SECONDS))
        .returning(erasures)
    )
    due = claimed.all()
    if not due:
        return
    for erasure in due:
        await delete_events(db, bus, erasure.user_hash, until=erasure.erased_at)
    await db.execute(
        delete(erasures).where(
            erasures.c.user_hash.in_([each.user_hash for each in due]),
            erasures.c.erased_at < started_at - REMEMBERED,
        )
    )
