"""The premium allowance: a use is reserved at admission, then either used or given back."""

from datetime import UTC, datetime
from uuid import UUID

from sqlalchemy import distinct, func, or_, select, update

from paceline_quota.budgets import midnight
from paceline_quota.routing import Category
from paceline_store.columns import NOW
from paceline_store.database import Transaction
from paceline_store.quota_tables import admissions


async def uses_taken(tx: Transaction, user_hash: str, category: Category, now: datetime) -> int:
    """Exact only while the transaction holds the user's counter."""
    # A plan that was revived has had several admissions, and is still one use.
    work = func.coalesce(admissions.c.used_by, admissions.c.id)
    taken = await tx.execute(
        select(func.count(distinct(work))).where(
            admissions.c.user_hash == user_hash,
            admissions.c.category == category,
            admissions.c.counted_at >= midnight(now.astimezone(UTC).date().replace(day=1)),
            or_(admissions.c.used_by.is_not(None), admissions.c.reserved_until > NOW),
        )
    )
    return int(taken.scalar_one())


async def settle_use(tx: Transaction, admission_id: UUID, *, used_by: UUID | None) -> None:
    """Once used, always used, so the order in which events come does not matter."""
    await tx.execute(
        update(admissions)
        .filter_by(id=admission_id, used_by=None)
        .where(admissions.c.category.is_not(None))
        .values(reserved_until=None, used_by=used_by)
    )
