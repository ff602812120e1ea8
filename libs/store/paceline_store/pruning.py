"""Deleting old rows without getting in anybody's way."""

from sqlalchemy import ColumnElement, Table, delete, select, tuple_

from paceline_store.database import Database

# Small enough that a statement holds its locks only briefly.
BATCH = 1_000


async def delete_in_batches(db: Database, table: Table, old: ColumnElement[bool]) -> None:
    some = select(*table.primary_key).where(old).limit(BATCH).with_for_update(skip_locked=True)
    batch = delete(table).where(tuple_(*table.primary_key).in_(some.correlate(None)))
    while (await db.execute(batch)).rowcount == BATCH:
        pass
