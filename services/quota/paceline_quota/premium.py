"""The premium allowance: a use is reserved at admission, then either used or given back."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from uuid import UUID

from sqlalchemy import bindparam, distinct, func, or_, select, update

from paceline_quota.budgets import midnight
from paceline_quota.routing import Category
from paceline_store.columns import NOW
from paceline_store.database import Transaction
from paceline_store.quota_tables import admissions

# A plan that was revived has had several admissions, and is still one use.
_TAKEN = select(func.count(distinct(func.coalesce(admissions.c.used_by, admissions.c.id)))).where(
    admissions.c.user_hash == bindparam("user"),
    admissions.c.category == bindparam("in_category"),
    admissions.c.counted_at >= bindparam("since"),
    or_(admissions.c.used_by.is_not(None), admissions.c.reserved_until > NOW),
)
_SETTLE = (
    update(admissions)
    .filter_by(id=bindparam("admission_id"), used_by=None)
    .where(admissions.c.category.is_not(None))
    .values(reserved_until=None, used_by=bindparam("work_id"))
)


async def uses_taken(tx: Transaction, asked: Sequence[tuple[str, Category, datetime]]) -> list[int]:
    """Of each user in a category, that month. Exact only while their counter is locked."""
    months = [
        {
            "user": user,
            "in_category": category,
            "since": midnight(now.astimezone(UTC).date().replace(day=1)),
        }
        for user, category, now in asked
    ]
    return (await tx.execute(_TAKEN, months)).scalars()


async def settle_uses(tx: Transaction, used_by: Mapping[UUID, UUID | None]) -> None:
    """For each admission, the work that used it. Once used, always used, in any order of events."""
    if used_by:
        uses = [{"admission_id": each, "work_id": used_by[each]} for each in sorted(used_by)]
        await tx.execute(_SETTLE, uses)
