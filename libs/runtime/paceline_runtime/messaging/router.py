"""The FastStream router on which a service declares its handlers."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from faststream import AckPolicy
from faststream.nats import JStream, NatsRouter, PullSub
from pydantic import ValidationError

from paceline_contracts.base import ApiModel
from paceline_contracts.rpc.endpoint import Endpoint, Reply, Request
from paceline_runtime.messaging.bus import Bus
from paceline_runtime.messaging.invalid import InvalidMessage
from paceline_runtime.messaging.middleware import (
    BATCH_SECONDS,
    AckMiddleware,
    BatchMiddleware,
    HeartbeatMiddleware,
    LogContextMiddleware,
    Message,
    PullLimitMiddleware,
    ReplyMiddleware,
    RouterState,
)
from paceline_runtime.messaging.pull_limiter import PullLimiter
from paceline_runtime.messaging.topology import Consumer, EventType
from paceline_runtime.messaging.tracing import BatchTracingMiddleware, TracingMiddleware
from paceline_runtime.settings import ServiceSettings
from paceline_runtime.tracing.spans import active_tracer

# A pull that a restarted server has forgotten is noticed only when it times out.
PULL_SECONDS = 1
MAX_BATCH_SIZE = 200

Input = TypeVar("Input")
Output = TypeVar("Output")
# Takes a handler, whose argument and result mypy checks against the endpoint or the consumer.
Decorator = Callable[[Callable[[Input], Awaitable[Output]]], object]


class ServiceRouter(NatsRouter):
    """A `NatsRouter` with one decorator for each kind of subscriber, which adds its middleware."""

    def __init__(self, bus: Bus, settings: ServiceSettings) -> None:
        super().__init__()
        self.state = RouterState(bus, heartbeat_seconds=settings.lease_seconds / 3)
        self._heartbeat = partial(HeartbeatMiddleware, state=self.state)
        self._ack = partial(AckMiddleware, state=self.state)
        self.requests = self._add_router(
            partial(ReplyMiddleware, state=self.state),
            *_if_traced(TracingMiddleware),
            LogContextMiddleware,
        )

    def on_request(self, endpoint: Endpoint[Request, Reply]) -> Decorator[Request, Reply | bytes]:
        """The handler returns its reply, or that reply's JSON, or raises `ApiError`."""
        return self.requests.subscriber(
            endpoint.subject,
            queue=endpoint.service,
            decoder=_json_decoder(endpoint.request),
            no_reply=True,
        )

    def on_event(self, consumer: Consumer[EventType], *, slots: int) -> Decorator[EventType, None]:
        """The handler runs for up to `slots` events at once. It may raise `NackMessage(delay=)`."""
        limiter = PullLimiter(slots, self.state.events)
        router = self._add_router(
            partial(PullLimitMiddleware, limiter=limiter),
            self._heartbeat,
            self._ack,
            *_if_traced(TracingMiddleware),
            LogContextMiddleware,
        )

        def register(handler: Callable[[EventType], Awaitable[None]]) -> None:
            for _ in range(limiter.subscribers):
                _pull(router, consumer, PullSub(batch_size=1, timeout=PULL_SECONDS))(handler)

        return register

    def on_event_batch(self, consumer: Consumer[EventType]) -> Decorator[list[EventType], None]:
        """The handler gets one batch at a time. Use it for events that nobody waits on."""
        router = self._add_router(
            self._heartbeat,
            partial(BatchMiddleware, state=self.state, event_type=consumer.event),
            self._ack,
            *_if_traced(BatchTracingMiddleware),
        )
        return _pull(router, consumer, PullSub(MAX_BATCH_SIZE, timeout=BATCH_SECONDS, batch=True))

    def _add_router(self, *middlewares: Any) -> NatsRouter:
        """The first middleware is the outermost."""
        router = NatsRouter(middlewares=middlewares)
        self.include_router(router)
        return router


def _if_traced(middleware: object) -> list[object]:
    return [middleware] if active_tracer() else []


def _pull(router: NatsRouter, consumer: Consumer[Any], pull: PullSub) -> Decorator[Any, None]:
    return router.subscriber(
        consumer.subject,
        stream=JStream(consumer.stream, declare=False),
        durable=consumer.name,
        pull_sub=pull,
        decoder=_json_decoder(consumer.event),
        ack_policy=AckPolicy.MANUAL,
        no_reply=True,
    )


def _json_decoder(model: type[ApiModel]) -> Callable[[Message], Awaitable[Any]]:
    # The content type is not consulted, so that `nats pub` needs no headers.
    async def decode(message: Message) -> ApiModel:
        try:
            return model.model_validate_json(message.body)
        except ValidationError:
            raise InvalidMessage from None

    return decode
