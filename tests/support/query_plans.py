"""Finds the statements for which Postgres has no index to search."""

import json
from contextlib import contextmanager

import asyncpg
from sqlalchemy import Engine, event

_FIRST_COLUMN = "SELECT pg_get_indexdef(CAST(CAST($1 AS text) AS regclass), 1, true)"


@contextmanager
def recorded_statements():
    statements = []

    def record(_connection, _cursor, statement, parameters, _context, _many):
        statements.append((statement, parameters))

    event.listen(Engine, "before_cursor_execute", record)
    try:
        yield statements
    finally:
        event.remove(Engine, "before_cursor_execute", record)


async def read_in_full(settings, statements):
    """Returns each table or index that one of the statements may read from end to end."""
    postgres = await asyncpg.connect(settings.database_url.get_secret_value())
    try:
        # With so few rows, Postgres would otherwise read a whole table because that is quicker.
        await postgres.execute(
            "SET enable_seqscan = off; SET enable_mergejoin = off; SET enable_hashjoin = off"
        )
        found = set()
        for statement, parameters in statements:
            explained = await postgres.fetchval(f"EXPLAIN (FORMAT JSON) {statement}", *parameters)
            for node in _nodes_of(json.loads(explained)[0]["Plan"]):
                if index := node.get("Index Name"):
                    first = (await postgres.fetchval(_FIRST_COLUMN, index)).strip("()")
                    if f"({first}" not in node.get("Index Cond", ""):
                        found.add(index)
                elif node["Node Type"] == "Seq Scan":
                    found.add(node["Relation Name"])
        return found
    finally:
        await postgres.close()


def _nodes_of(plan):
    yield plan
    for child in plan.get("Plans", ()):
        yield from _nodes_of(child)
