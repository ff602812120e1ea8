"""Letting a request in: bans, then quotas, then budgets, then the choice of model."""

import time
from collections.abc import Awaitable, Callable, Sequence
from datetime import UTC, datetime
from functools import partial
from uuid import uuid4

from asyncpg import LockNotAvailableError
from sqlalchemy import Interval, bindparam, delete, insert, select, update

from paceline_contracts.errors import Refusal
from paceline_contracts.quota import (
    Admission,
    Admitted,
    Application,
    Caller,
    Readmission,
    Withdrawal,
)
from paceline_contracts.rpc import Nothing
from paceline_quota import refusals
from paceline_quota.budgets import spent_budget
from paceline_quota.counters import Reading, count_requests, read_windows, uncount
from paceline_quota.policies import Policies
from paceline_quota.policy import Policy
from paceline_quota.premium import uses_taken
from paceline_quota.routing import RULES, Choice, Rule, choose
from paceline_runtime.batching import Batcher
from paceline_store.columns import NOW
from paceline_store.database import Database, Transaction
from paceline_store.quota_tables import admissions

# Past this a batch breaks up, so that a counter held by a frozen replica stalls only its owner.
BATCH_LOCK_MS = 250
_KEYED = (
    select(
        admissions.c.id,
        admissions.c.admission,
        (admissions.c.counted_at > NOW - bindparam("lifetime", type_=Interval)).label("is_recent"),
    )
    .filter_by(key_hash=bindparam("key"))
    .with_for_update()
)
_REMEMBER = insert(admissions)

Counting = Callable[[Caller], Awaitable[Reading]]


def counting_in_batches(db: Database, policies: Policies) -> Counting:
    """Requests that come together share one commit, however many of them share an address."""

    async def count_together(callers: list[Caller]) -> Sequence[Reading | None]:
        policy = await policies.current()
        try:
            async with db.begin(lock_ms=BATCH_LOCK_MS) as tx:
                return await count_requests(tx, policy, callers)
        except LockNotAvailableError:
            return [None] * len(callers)

    batches = Batcher(count_together)

    async def count(caller: Caller) -> Reading:
        if reading := await batches.submit(caller):
            return reading
        policy = await policies.current()
        async with db.begin() as tx:
            return await _count_in(tx, policy, caller)

    return count


async def vet(db: Database, policies: Policies, caller: Caller) -> Admitted:
    policy = await _policy_unless_banned(policies, caller)
    return Admitted(quotas=_within_quota(await read_windows(db, policy, caller)).quotas)


async def admit(db: Database, policies: Policies, count: Counting, asked: Application) -> Admitted:
    policy = await _policy_unless_banned(policies, asked.caller)
    if asked.route is None:
        return _admitted(_within_quota(await count(asked.caller)), None)
    rule = RULES[asked.route]
    choosing = partial(choose, policy, rule, asked.request_type, asked.model)
    choice = choosing(premium=True)
    # Most requests leave nothing to remember, and need no transaction.
    if not asked.key_hash and not choice.model.requires_quota:
        reading, over_budget = await _count(db, policy, rule, asked.caller, count)
        return _admitted(reading, _admission(asked, rule, choice, over_budget))
    async with db.begin() as tx:
        if asked.key_hash and (known := await _resent(tx, asked.key_hash, rule)):
            reading = await read_windows(tx, policy, asked.caller)
            return Admitted(quotas=reading.quotas, admission=known)
        reading, over_budget = await _count(
            tx, policy, rule, asked.caller, partial(_count_in, tx, policy)
        )
        if choice.model.requires_quota:
            taken = await uses_taken(tx, asked.caller.user_hash, rule.category, reading.at)
            choice = choosing(premium=not over_budget and taken < policy.premium_uses)
        admission = _admission(asked, rule, choice, over_budget)
        await _remember(tx, asked, rule, admission, reading.at)
    return _admitted(reading, admission)


async def readmit(db: Database, policies: Policies, again: Readmission) -> Admission:
    """On an operator's word, so with no ban, quota or budget. The premium allowance still holds."""
    policy, rule, now = await policies.refresh(), RULES[again.route], datetime.now(UTC)
    caller = Caller(ip_hash=again.user_hash, user_hash=again.user_hash)
    asked = Application(caller=caller, trace_id=again.trace_id, route=again.route)
    async with db.begin() as tx:
        taken = await uses_taken(tx, again.user_hash, rule.category, now)
        choice = choose(policy, rule, None, None, premium=taken < policy.premium_uses)
        admission = _admission(asked, rule, choice, None)
        await _remember(tx, asked, rule, admission, now)
    return admission


async def withdraw(db: Database, withdrawal: Withdrawal) -> Nothing:
    caller, counted_at = withdrawal.caller, withdrawal.counted_at
    async with db.begin() as tx:
        stored = await tx.execute(
            update(admissions)
            .filter_by(id=withdrawal.admission_id)
            .values(requests=admissions.c.requests - 1)
            .returning(admissions)
        )
        if known := stored.one_or_none():
            # Another request with the same key was let in, and the one count stands for it.
            if known.requests:
                return Nothing()
            await tx.execute(delete(admissions).filter_by(id=known.id))
            caller = Caller(ip_hash=known.ip_hash, user_hash=known.user_hash)
            counted_at = known.counted_at
        if counted_at:
            await uncount(tx, caller, counted_at)
    return Nothing()


async def _policy_unless_banned(policies: Policies, caller: Caller) -> Policy:
    policy = await policies.current()
    if ban := policy.ban_on((caller.user_hash, caller.ip_hash), time.time() * 1000):
        raise refusals.banned(ban)
    return policy


async def _count_in(tx: Transaction, policy: Policy, caller: Caller) -> Reading:
    return (await count_requests(tx, policy, [caller]))[0]


def _within_quota(reading: Reading) -> Reading:
    if scope := reading.restricted_by:
        raise refusals.over_quota(reading, scope)
    return reading


async def _count(
    db: Database | Transaction, policy: Policy, rule: Rule, caller: Caller, count: Counting
) -> tuple[Reading, Refusal | None]:
    """With a budget spent, a route that may have a free answer is let in to look for it."""
    spent = await spent_budget(db, policy.overrides.budgets, caller.user_hash, datetime.now(UTC))
    let_in = not spent or rule.may_be_free
    reading = _within_quota(await (count(caller) if let_in else read_windows(db, policy, caller)))
    over_budget = refusals.over_budget(reading, spent) if spent else None
    if over_budget and not let_in:
        raise over_budget
    return reading, over_budget.refusal if over_budget else None


async def _resent(tx: Transaction, key_hash: str, rule: Rule) -> Admission | None:
    await tx.lock(key_hash)
    found = await tx.execute(_KEYED, {"key": key_hash, "lifetime": rule.key_lifetime})
    if not (known := found.one_or_none()):
        return None
    change = {"requests": admissions.c.requests + 1} if known.is_recent else {"key_hash": None}
    await tx.execute(update(admissions).filter_by(id=known.id).values(change))
    return Admission.model_validate(known.admission) if known.is_recent else None


async def _remember(
    tx: Transaction, asked: Application, rule: Rule, admission: Admission, at: datetime
) -> None:
    if admission.premium or asked.key_hash:
        row = {
            "id": admission.id,
            **asked.caller.model_dump(),
            "admission": admission.to_wire(),
            "counted_at": at,
            "key_hash": asked.key_hash,
            "category": rule.category if admission.premium else None,
            "reserved_until": at + rule.reservation_lifetime if admission.premium else None,
        }
        await tx.execute(_REMEMBER, row)


def _admission(
    asked: Application, rule: Rule, choice: Choice, over_budget: Refusal | None
) -> Admission:
    assert asked.route
    return Admission(
        id=uuid4(),
        trace_id=asked.trace_id,
        user_hash=asked.caller.user_hash,
        route=asked.route,
        request_type=choice.request_type,
        model=choice.model.model_id,
        fallback_model=rule.fallback_model,
        premium=choice.model.requires_quota,
        over_budget=over_budget,
    )


def _admitted(reading: Reading, admission: Admission | None) -> Admitted:
    return Admitted(quotas=reading.quotas, counted_at=reading.at, admission=admission)
