"""Holding a lock in Postgres, as a frozen replica would."""

from contextlib import asynccontextmanager

import asyncpg


@asynccontextmanager
async def locking(rig, statement):
    connection = await asyncpg.connect(rig.stack.database_url)
    try:
        await connection.execute(f"BEGIN; {statement}")
        yield
    finally:
        await connection.close()


async def until_a_statement_waits(rig):
    await rig.until_sql("SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'")
