"""Two fixed windows, an address's and a user's, each opened by its first request."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import text, update

from paceline_contracts.quota import Caller, Quota, Scope
from paceline_quota.policy import Policy, RateLimit
from paceline_store.database import Database, Transaction
from paceline_store.quota_tables import counters
from paceline_store.statements import Rows

Key = tuple[Scope, str]

_KEYS = "unnest(CAST(:scopes AS text[]), CAST(:hashes AS text[])) AS asked (scope, hash)"
_READ = text(f"""
    SELECT scope, hash, coalesce(used, 0) AS used, opened_at, clock_timestamp() AS now
    FROM {_KEYS} LEFT JOIN counters USING (scope, hash)
""")
# Everyone locks in this one order, which rules out deadlocks.
_LOCK = text(f"""
    INSERT INTO counters (scope, hash) SELECT * FROM {_KEYS} ORDER BY scope, hash
    ON CONFLICT (scope, hash) DO UPDATE SET used = counters.used
    RETURNING scope, hash, used, opened_at, clock_timestamp() AS now
""")
# An upsert, since that goes by the key whatever the planner makes of the table's size.
_WRITE = text("""
    INSERT INTO counters (scope, hash, used, opened_at) SELECT * FROM unnest(
        CAST(:scopes AS text[]), CAST(:hashes AS text[]),
        CAST(:used AS bigint[]), CAST(:opened AS timestamptz[])
    ) ON CONFLICT (scope, hash) DO UPDATE SET used = excluded.used, opened_at = excluded.opened_at
""")
_DROP = text("DELETE FROM counters WHERE scope = :scope AND hash = :hash")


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


@dataclass
class _Window:
    limit: RateLimit
    used: int
    opened_at: datetime

    def quota(self, now: datetime) -> Quota:
        resets = self.opened_at + timedelta(seconds=self.limit.seconds)
        return Quota(
            limit=self.limit.requests,
            remaining=max(0, self.limit.requests - self.used),
            reset_at=math.ceil(resets.timestamp()),
            reset_in=min(self.limit.seconds, math.ceil((resets - now).total_seconds())),
            window=self.limit.seconds,
        )


class Windows:
    def __init__(self, rows: Rows, policy: Policy) -> None:
        self._now: datetime = max(row["now"] for row in rows)
        self.by_key: dict[Key, _Window] = {}
        for scope, hash_, used, opened_at, *_ in rows:
            limit = policy.limits[scope]
            is_open = used and opened_at > self._now - timedelta(seconds=limit.seconds)
            window = _Window(limit, used, opened_at) if is_open else _Window(limit, 0, self._now)
            self.by_key[scope, hash_] = window

    def read(self, caller: Caller) -> Reading:
        theirs = {scope: self.by_key[scope, each] for scope, each in caller.hashes.items()}
        return Reading(
            {scope: window.quota(self._now) for scope, window in theirs.items()},
            max(self._now, *(window.opened_at for window in theirs.values())),
        )

    def count(self, caller: Caller) -> Reading:
        """In every window, or in none if one is full."""
        reading = self.read(caller)
        if not reading.restricted_by:
            for key in caller.hashes.items():
                self.by_key[key].used += 1
        return reading


async def read_windows(db: Database | Transaction, policy: Policy, caller: Caller) -> Reading:
    return Windows(await db.execute(_READ, columns_of(caller.hashes.items())), policy).read(caller)


async def count_requests(
    tx: Transaction, policy: Policy, callers: Sequence[Caller]
) -> list[Reading]:
    """One request of each, in order. Their counters stay locked until the commit."""
    keys = {key for caller in callers for key in caller.hashes.items()}
    windows = Windows(await tx.execute(_LOCK, columns_of(keys)), policy)
    readings = [windows.count(caller) for caller in callers]
    after = {
        "used": [window.used for window in windows.by_key.values()],
        "opened": [window.opened_at for window in windows.by_key.values()],
    }
    if not all(reading.restricted_by for reading in readings):
        await tx.execute(_WRITE, {**columns_of(windows.by_key), **after})
    # A caller who was only refused leaves no row, so a flood of made-up ids fills nothing.
    if unused := [key for key, window in windows.by_key.items() if not window.used]:
        await tx.execute(_DROP, [{"scope": scope, "hash": each} for scope, each in unused])
    return readings


async def uncount(tx: Transaction, caller: Caller, counted_at: datetime) -> None:
    for scope, each in caller.hashes.items():
        await tx.execute(
            update(counters)
            .filter_by(scope=scope, hash=each)
            .where(counters.c.opened_at <= counted_at, counters.c.used > 0)
            .values(used=counters.c.used - 1)
        )


def columns_of(keys: Iterable[Key]) -> dict[str, list[str]]:
    scopes, hashes = zip(*keys, strict=True)
    return {"scopes": list(scopes), "hashes": list(hashes)}
