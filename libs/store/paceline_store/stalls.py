"""A process that freezes inside a transaction would keep its locks for as long as it is frozen."""

from sqlalchemy import text

from paceline_runtime.logs import log
from paceline_store.database import Database
from paceline_store.pool import SERVICE_SESSION

# Not idle_in_transaction_session_timeout: that misses a client which stops between preparing a
# statement and running it, and a pooler does not pass it on.
_END_STALLED = text("""
    SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
    WHERE application_name = :name AND datname = current_database() AND usename = current_user
        AND xact_start IS NOT NULL AND wait_event IN ('ClientRead', 'ClientWrite')
        AND state_change < clock_timestamp() - :seconds * interval '1 second'
""")


async def end_stalled_transactions(db: Database, *, seconds: float) -> None:
    ended = await db.execute(_END_STALLED, {"name": SERVICE_SESSION, "seconds": seconds})
    if count := ended.scalar():
        log.warning("ended the transactions of a stalled replica", transactions=count)
