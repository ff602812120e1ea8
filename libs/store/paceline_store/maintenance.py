"""Statements that the services' periodic tasks share."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, Table, delete, select, text, tuple_, update

from paceline_runtime.logs import log
from paceline_store.database import APPLICATION_NAME, AnyRow, Database
from paceline_store.tables.columns import STATEMENT_START, seconds_from_now

# Small enough that a statement holds its locks only briefly.
DELETE_BATCH_SIZE = 1_000

# Not idle_in_transaction_session_timeout: that misses a client which stops between preparing a
# statement and running it, and a pooler does not pass it on.
_END_STALLED = text("""
    SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
    WHERE application_name = :name AND datname = current_database() AND usename = current_user
        AND xact_start IS NOT NULL AND wait_event IN ('ClientRead', 'ClientWrite')
        AND state_change < clock_timestamp() - :seconds * interval '1 second'
""")


async def end_stalled_transactions(db: Database, *, seconds: float) -> None:
    """Ends the transactions of a frozen replica, which would otherwise keep their locks."""
    ended = await db.execute(_END_STALLED, {"name": APPLICATION_NAME, "seconds": seconds})
    if count := ended.scalar():
        log.warning("ended the transactions of a stalled replica", transactions=count)


def limit_unlocked_rows(
    table: Table, condition: ColumnElement[bool], *, limit: int
) -> ColumnElement[bool]:
    """Narrows the condition to at most `limit` rows that are not locked."""
    return tuple_(*table.primary_key).in_(_unlocked_keys(table, condition, limit))


async def delete_in_batches(db: Database, table: Table, condition: ColumnElement[bool]) -> None:
    batch = delete(table).where(limit_unlocked_rows(table, condition, limit=DELETE_BATCH_SIZE))
    while (await db.execute(batch)).rowcount == DELETE_BATCH_SIZE:
        pass


async def claim_due_rows(
    db: Database, table: Table, *, limit: int, due_again_in: float, **changes: object
) -> Sequence[AnyRow]:
    """Returns the rows whose `due_at` passed first, and makes them due again later.

    The new time keeps other replicas away, so no lock is held while the caller works on them.
    """
    due = _unlocked_keys(table, table.c.due_at <= STATEMENT_START, limit, table.c.due_at)
    claimed = await db.execute(
        update(table)
        .where(tuple_(*table.primary_key).in_(due))
        .values(due_at=seconds_from_now(due_again_in), **changes)
        .returning(table)
    )
    return claimed.all()


def _unlocked_keys(
    table: Table, condition: ColumnElement[bool], limit: int, *order: ColumnElement[Any]
) -> Select[*tuple[Any, ...]]:
    keys = select(*table.primary_key).where(condition).order_by(*order).limit(limit)
    return keys.with_for_update(skip_locked=True).correlate(None)
