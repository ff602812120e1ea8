"""Starts answers and runs each to its last frame."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Self

from structlog.contextvars import bind_contextvars

from paceline_coach_stream import idempotency, queries
from paceline_coach_stream.errors import BUSY, NO_PROVIDER
from paceline_coach_stream.metrics import ANSWER_SLOTS, OPEN_ANSWERS
from paceline_coach_stream.model_calls import Dependencies, ModelCalls
from paceline_coach_stream.publisher import FramePublisher
from paceline_contracts.errors import UNEXPECTED, ApiError, Unavailable
from paceline_contracts.messages.usage import STOPPED, CallMade, WorkOutcome, work_ended
from paceline_contracts.models import Route
from paceline_contracts.quota import Admission
from paceline_contracts.rpc.coach import AnswerRequest, Body
from paceline_contracts.rpc.endpoint import Empty
from paceline_metering.reservations import release_unused
from paceline_runtime.logs import log_failure
from paceline_runtime.tasks import BackgroundTasks
from paceline_runtime.tracing.spans import annotate, span

# Answers one route. It sends any frames but the last, and returns the data of the last.
Answerer = Callable[[ModelCalls, Body, FramePublisher], Awaitable[str]]

# Their answers are cached, so they are worth finishing for a client that has gone.
_HISTORY = (Route.HISTORY_BATCH, Route.HISTORY_CONSOLIDATE)


class RunningAnswers:
    """On exit it waits for every answer that has started."""

    def __init__(self, deps: Dependencies) -> None:
        self._deps = deps
        self._publishers: dict[str, FramePublisher] = {}
        self._answers = BackgroundTasks("answering")
        self._starting = 0
        ANSWER_SLOTS.set(deps.settings.answer_slots)
        OPEN_ANSWERS.set_function(lambda: len(self._publishers))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await self._answers.wait()
        finally:
            await self._answers.cancel()

    async def start(self, request: AnswerRequest[Any], answerer: Answerer[Any]) -> Empty:
        """Starts the answer in the background, unless its idempotency key already has one."""
        db, admission = self._deps.db, request.admission
        if request.keyed and await idempotency.has_answer(db, request):
            return await self._replay(admission)
        if admission.over_budget:
            raise ApiError(admission.over_budget)
        if not self._deps.failover.candidates(admission):
            raise ApiError(NO_PROVIDER)
        if len(self._publishers) + self._starting >= self._deps.settings.answer_slots:
            raise ApiError(BUSY)
        self._starting += 1
        try:
            if request.keyed and not await idempotency.reserve_key(db, request):
                return await self._replay(admission)
        finally:
            self._starting -= 1

        calls = ModelCalls(self._deps, admission)
        publisher = self._publishers[request.channel] = FramePublisher(
            self._deps.bus,
            request.channel,
            user_hash=admission.user_hash,
            stored=request.keyed,
            joined=request.reads_joined_frames,
            outlives_client=request.keyed or admission.route in _HISTORY,
        )
        task = self._answers.start(_answer(answerer, calls, request, publisher))
        task.add_done_callback(lambda _: self._end(request.channel, calls))
        publisher.attach(task)
        return Empty()

    async def _replay(self, admission: Admission) -> Empty:
        """The gateway reads the stored frames by itself, and they cost nothing."""
        await release_unused(self._deps.db, admission)
        return Empty()

    def on_client_gone(self, channel: str) -> None:
        if publisher := self._publishers.get(channel):
            publisher.on_client_gone()

    def on_user_erased(self, user_hash: str) -> None:
        for publisher in self._publishers.values():
            if publisher.user_hash == user_hash:
                publisher.on_user_erased()

    def _end(self, channel: str, calls: ModelCalls) -> None:
        self._publishers.pop(channel, None)
        admission = calls.admission
        # The quota service needs the end only to settle reservations, and for history analytics.
        if admission.premium or admission.reservation or admission.route in _HISTORY:
            self._deps.reporter.publish(
                work_ended(
                    admission,
                    outcome_of(calls.ended),
                    at=datetime.now(UTC),
                    work_id=admission.id,
                    premium_used=any(call.takes_premium_use for call in calls.ended),
                    seconds=calls.seconds,
                )
            )


async def _answer(
    answerer: Answerer[Body],
    calls: ModelCalls,
    request: AnswerRequest[Body],
    publisher: FramePublisher,
) -> None:
    bind_contextvars(trace_id=calls.admission.trace_id, route=calls.admission.route)
    data, failure = "", None
    try:
        # The request's own span has ended, and a stream that fails midway still has status 200.
        with span("answer", {"paceline.route": str(calls.admission.route)}):
            data = await answerer(calls, request.body, publisher)
            if outcome_of(calls.ended) == "failed":
                annotate({}, error=calls.ended[-1].outcome)
    except ApiError as error:
        failure = error.response
    except Exception as error:
        log_failure("answering", error)
        failure = UNEXPECTED
    # Nothing was bought, so the key is freed and this failure is not kept for replay.
    frees_key = request.keyed and calls.can_be_sent_again
    if frees_key:
        with suppress(Unavailable):
            await queries.delete_chat(calls.deps.db, request.channel)
    await publisher.send(data, error=failure, last=True, for_replay=not frees_key)


def outcome_of(calls: list[CallMade]) -> WorkOutcome:
    if not calls:
        return "reused"
    if calls[-1].outcome == STOPPED:
        return "cancelled"
    return "completed" if calls[-1].kept else "failed"
