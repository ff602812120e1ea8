"""Two fixed windows, an address's and a user's, each opened by its first request."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import text, update
from sqlalchemy.dialects.postgresql import insert

from paceline_contracts.quota import Caller, Quota, Scope
from paceline_quota.policy import Policy
from paceline_store.database import Database, Record, Transaction
from paceline_store.quota_tables import counters

# One statement, so that a row is locked for no round trip: it counts in every window or in none.
# A first look takes no lock, which makes a refusal cheap. Rows are then locked address first, and
# only if all of them exist, which rules out deadlocks.
_COUNT = text("""
    WITH asked AS (
        SELECT *, statement_timestamp() AS now,
            statement_timestamp() - seconds * interval '1 second' AS open_since
        FROM unnest(
            CAST(:scopes AS text[]), CAST(:hashes AS text[]),
            CAST(:limits AS bigint[]), CAST(:seconds AS integer[])
        ) AS asked (scope, hash, request_limit, seconds)
    ), seen AS (
        SELECT asked.*, used, opened_at FROM asked LEFT JOIN counters USING (scope, hash)
    ), locked AS (
        SELECT asked.*, used, opened_at FROM asked JOIN counters USING (scope, hash)
        WHERE :counting AND NOT EXISTS (
            SELECT FROM seen
            WHERE used IS NULL OR (used >= request_limit AND opened_at > open_since)
        )
        ORDER BY scope FOR UPDATE OF counters
    ), latest AS (
        SELECT *, true AS is_locked FROM locked
        UNION ALL SELECT *, false FROM seen WHERE scope NOT IN (SELECT scope FROM locked)
    ), windows AS (
        SELECT scope, hash, request_limit, seconds, now, is_locked,
            CASE WHEN used > 0 AND opened_at > open_since THEN used ELSE 0 END AS used,
            CASE WHEN used > 0 AND opened_at > open_since THEN opened_at ELSE now END AS opened_at
        FROM latest
    ), counted AS (
        UPDATE counters SET used = windows.used + 1, opened_at = windows.opened_at
        FROM windows
        WHERE (counters.scope, counters.hash) = (windows.scope, windows.hash)
            AND (SELECT bool_and(is_locked AND used < request_limit) FROM windows)
    )
    SELECT * FROM windows
""")
_ADD = insert(counters).on_conflict_do_nothing()


@dataclass(frozen=True)
class Reading:
    """The windows as they were before the request."""

    quotas: dict[Scope, Quota]
    # No earlier than any of the windows opened.
    at: datetime

    @property
    def restricted_by(self) -> Scope | None:
        """Of the windows that are full, the one to wait for."""
        full = (scope for scope, quota in self.quotas.items() if not quota.remaining)
        return max(full, key=lambda scope: self.quotas[scope].reset_at, default=None)


async def read_windows(
    db: Database | Transaction, policy: Policy, caller: Caller, *, counting: bool
) -> Reading:
    """With `counting`, the request is counted unless a window is full."""
    hashes = caller.hashes
    asked = {
        "scopes": list(hashes),
        "hashes": list(hashes.values()),
        "limits": [policy.limits[scope].requests for scope in hashes],
        "seconds": [policy.limits[scope].seconds for scope in hashes],
        "counting": counting,
    }
    while True:
        windows = (await db.execute(_COUNT, asked)).all()
        reading = Reading(
            {window.scope: _quota(window) for window in sorted(windows)},
            max(max(window.now, window.opened_at) for window in windows),
        )
        if not counting or reading.restricted_by or all(window.is_locked for window in windows):
            return reading
        await db.execute(_ADD, [{"scope": scope, "hash": each} for scope, each in hashes.items()])


async def uncount(tx: Transaction, caller: Caller, counted_at: datetime) -> None:
    for scope, each in caller.hashes.items():
        await tx.execute(
            update(counters)
            .filter_by(scope=scope, hash=each)
            .where(counters.c.opened_at <= counted_at, counters.c.used > 0)
            .values(used=counters.c.used - 1)
        )


def _quota(window: Record) -> Quota:
    resets = window.opened_at + timedelta(seconds=window.seconds)
    return Quota(
        limit=window.request_limit,
        remaining=max(0, window.request_limit - window.used),
        reset_at=math.ceil(resets.timestamp()),
        reset_in=min(window.seconds, math.ceil((resets - window.now).total_seconds())),
        window=window.seconds,
    )
