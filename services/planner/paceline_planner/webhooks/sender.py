"""Sends the deliveries that are due, each in a task of its own."""

import asyncio
import math
import random
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from paceline_contracts.webhooks import DeliveryStatus
from paceline_planner.metrics import WEBHOOK_ATTEMPTS
from paceline_planner.settings import PlannerSettings
from paceline_planner.webhooks import queries, rules
from paceline_planner.webhooks.receiver import TIMEOUT_SECONDS, Receiver, open_receiver
from paceline_runtime.logs import log
from paceline_runtime.settings import comma_separated
from paceline_runtime.tasks import BackgroundTasks, run_periodically, wait_for_any
from paceline_runtime.tracing import spans
from paceline_store.batching import batched
from paceline_store.database import AnyRow, Database, retry_until_available

POLL_SECONDS = 1
# If the replica dies during an attempt, the delivery is due again after this time.
CLAIM_SECONDS = TIMEOUT_SECONDS + 5
# How long a stopping replica waits for its attempts.
STOP_SECONDS = 5
SLOTS = 100
# A receiver that says it is overloaded gets fewer attempts at once, for a while.
THROTTLED_SLOTS = 4
THROTTLE_SECONDS = 10

_OUTCOMES: dict[DeliveryStatus, str] = {
    "delivered": "delivered",
    "pending": "will_retry",
    "failed": "gave_up",
}


@asynccontextmanager
async def run_sender(settings: PlannerSettings, db: Database) -> AsyncIterator[None]:
    if not (settings.webhook_url and settings.webhook_secret):
        yield
        return
    url, secrets = settings.webhook_url.get_secret_value(), comma_separated(settings.webhook_secret)
    async with open_receiver(url, secrets) as receiver:
        sender = Sender(db, receiver)
        try:
            async with run_periodically(sender.send_due_webhooks, every=POLL_SECONDS):
                yield
            await sender.attempts.wait(STOP_SECONDS)
        finally:
            await sender.attempts.cancel()


class Sender:
    """An attempt holds no connection to Postgres while it waits for the receiver."""

    def __init__(self, db: Database, receiver: Receiver) -> None:
        self.attempts = BackgroundTasks("webhook")
        self._db = db
        self._receiver = receiver
        self._slot_freed = asyncio.Event()
        self._throttled_until = -math.inf
        # Attempts that end together share a transaction, which leaves the pool to the plans.
        self._end_attempt = batched(db, queries.end_attempts)
        # An alert on a counter's increase needs to have seen it at 0.
        self._counters = {
            status: WEBHOOK_ATTEMPTS.labels(outcome) for status, outcome in _OUTCOMES.items()
        }

    async def send_due_webhooks(self) -> None:
        """Returns when an attempt has been started for every delivery that is due."""
        while True:
            room = await self._wait_for_free_slots()
            due = await queries.claim_due_deliveries(self._db, limit=room, seconds=CLAIM_SECONDS)
            for delivery in due:
                attempt = self.attempts.start(self._attempt_in_trace(delivery))
                attempt.add_done_callback(lambda _task: self._slot_freed.set())
            if len(due) < room:
                return

    async def _wait_for_free_slots(self) -> int:
        while True:
            slots = THROTTLED_SLOTS if time.monotonic() < self._throttled_until else SLOTS
            if len(self.attempts) < slots:
                return slots - len(self.attempts)
            self._slot_freed.clear()
            await wait_for_any(self._slot_freed, seconds=POLL_SECONDS)

    async def _attempt_in_trace(self, delivery: AnyRow) -> None:
        attributes = {"paceline.webhook.type": delivery.type, "paceline.attempt": delivery.attempts}
        with spans.span("send webhook", attributes, parent=delivery.traceparent):
            await self._attempt(delivery)

    async def _attempt(self, delivery: AnyRow) -> None:
        failure = await self._receiver.post(str(delivery.id), delivery.body)
        status: DeliveryStatus = "delivered"
        retry_in = None
        if failure:
            retry_in = rules.seconds_until_retry(
                failure,
                attempts=delivery.attempts,
                since_first_attempt=delivery.last_attempt_at - delivery.first_attempt_at,
                jitter=random.random(),
            )
            status = "failed" if retry_in is None else "pending"
            if failure.is_overload:
                self._throttled_until = time.monotonic() + THROTTLE_SECONDS
        reason = failure.reason if failure else None
        ended = queries.EndedAttempt(delivery.id, delivery.due_at, status, reason, retry_in)
        _log_attempt(delivery, status, reason)
        self._counters[status].inc()
        # An outcome that is not saved would have the event sent a second time.
        await retry_until_available(partial(self._end_attempt, ended))


def _log_attempt(delivery: AnyRow, status: DeliveryStatus, reason: str | None) -> None:
    fields = {"webhook_id": delivery.id, "job_id": delivery.job_id, "attempts": delivery.attempts}
    if status == "delivered":
        log.info("webhook delivered", **fields)
    elif status == "pending":
        log.warning("webhook attempt failed", reason=reason, **fields)
    else:
        log.error("webhook given up; see `paceline webhooks`", reason=reason, **fields)
