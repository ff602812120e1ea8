"""Routes on which the client waits for a model. The coach-stream service writes the answers."""

import asyncio
import re
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any, Protocol
from uuid import uuid4

from aiohttp import web
from pydantic import Field

from paceline_contracts.ai_request import ModelOptions
from paceline_contracts.chat import ChatFrame, ChatResponse
from paceline_contracts.coach import CoachFrame, ErrorFrame
from paceline_contracts.errors import ApiError, api_error
from paceline_contracts.history import BatchRequest, BatchResponse, ConsolidationResponse
from paceline_contracts.identity import hash_of_key
from paceline_contracts.messages.frames import HEARTBEAT_SECONDS
from paceline_contracts.quota import Admission
from paceline_contracts.readiness import ADVICE_SECONDS, ReadinessResponse
from paceline_contracts.rpc import coach as coach_rpc
from paceline_contracts.rpc.coach import ModelRoute
from paceline_contracts.work_size import WorkSize
from paceline_contracts.workouts import SuggestionResponse, WorkoutResponse
from paceline_gateway import body_limits
from paceline_gateway.admission import admit, release_reservation
from paceline_gateway.auth import Auth
from paceline_gateway.bodies import release_body
from paceline_gateway.openapi import examples, spec
from paceline_gateway.openapi.spec import Body, Parameter
from paceline_gateway.routing import GATEWAY, Decorator, RouteTable
from paceline_gateway.saved_context import fill_in_question
from paceline_gateway.sse import FrameReader, stream_events, subscribe_to_frames
from paceline_gateway.validation import json_response, read_body, read_header
from paceline_training.coaching.prompt import Prompt

# This is long because requests queue at coach-stream in a burst, and one that has timed out here
# is still answered and paid for.
ACCEPT_TIMEOUT_SECONDS = 20

_STREAM_ENDINGS = (
    "A whole answer ends in `data: [DONE]`; an empty, cut or broken one in an `error` frame. "
    "A stream that stops with neither is broken too. Comments cover silences."
)
_MODEL_ERRORS = {500: spec.error("The model did not answer.")}
_HISTORY_ERRORS = {
    400: spec.json(spec.INVALID.description, spec.DetailedError),
    502: spec.error("The model failed, or its answer was of no use."),
    504: spec.error("The model took too long."),
}
# A body can take megabytes, and an answer a minute. So the body is kept here and in no variable,
# and is dropped once coach-stream has it.
_BODY = web.RequestKey[Any]("body")


class _HasPrompt(Protocol):
    def ask(self, now: datetime) -> Prompt: ...


class _AlreadyReported(ApiError):
    """An error that came after the stream had begun, and so was sent as its last event."""


streaming_routes = RouteTable("Coach")
one_shot_routes = RouteTable("One-shot routes")


def _model_route(
    table: RouteTable,
    route: ModelRoute[Any],
    summary: str,
    *,
    example: object,
    body_limit: body_limits.BodyLimit,
    response: spec.Response,
    errors: Mapping[int, spec.Response] = _MODEL_ERRORS,
    parameters: Sequence[Parameter] = (),
) -> Decorator:
    """Declares a counted POST route, with the path and the body that `route` names."""
    return table.add(
        f"POST {route.path}",
        summary,
        auth=Auth.APP_KEY,
        counted=True,
        parameters=parameters,
        body=Body(route.body, example),
        body_limit=body_limit,
        response=response,
        errors=errors,
    )


@_model_route(
    streaming_routes,
    coach_rpc.COACH,
    "Ask the coach, who may propose a workout",
    parameters=[
        Parameter(
            "header",
            "Idempotency-Key",
            str,
            "Any text. The answer then outlives the connection, and the same request replays it "
            "for ten minutes, with no second model call and no second count.",
        ),
        Parameter(
            "header",
            "Last-Event-ID",
            Annotated[int, Field(ge=0, lt=10**9)],
            "With a key, the `id` of the last event received. The replay starts after it.",
        ),
    ],
    example=examples.COACH,
    body_limit=body_limits.RUNS,
    response=spec.Response(
        f"`content` frames, then at most one `function_result`. {_STREAM_ENDINGS}",
        {spec.EVENT_STREAM: CoachFrame},
    ),
    errors={
        409: spec.error("The key was used for another question."),
        410: spec.error("The answer of this key can no longer be replayed."),
        429: spec.QUOTA_OR_RATE_LIMITED,
        **_MODEL_ERRORS,
    },
)
async def ask_coach(request: web.Request) -> web.StreamResponse:
    request[_BODY] = await read_body(request, coach_rpc.COACH.body)
    key = read_header(request, "Idempotency-Key")
    after = _last_event_id(request) if key else -1
    # A resumed answer is only ever replayed, so it needs no prompt.
    if request[_BODY].needs_saved_data and after < 0:
        request[_BODY] = await fill_in_question(request, request[_BODY])
    async with _admit_and_ask(request, coach_rpc.COACH, key, resuming=after >= 0) as reader:
        return await stream_events(request, reader, with_ids=bool(key), after=after)


@_model_route(
    streaming_routes,
    coach_rpc.CHAT,
    "Ask a model with the app's own prompts",
    example=examples.CHAT,
    body_limit=body_limits.TEXTS,
    response=spec.Response(
        f"JSON if `stream` is false, and otherwise a stream. {_STREAM_ENDINGS}",
        {spec.JSON: ChatResponse, spec.EVENT_STREAM: ChatFrame | ErrorFrame},
    ),
)
async def chat(request: web.Request) -> web.StreamResponse:
    request[_BODY] = await read_body(request, coach_rpc.CHAT.body)
    streamed = request[_BODY].stream
    async with _admit_and_ask(request, coach_rpc.CHAT) as reader:
        if streamed:
            return await stream_events(request, reader, with_ids=False)
        return await _single_frame_response(reader)


@_model_route(
    streaming_routes,
    coach_rpc.CHAT_V2,
    "Ask the coach as older apps do, with no history and no workout",
    example=examples.CHAT_V2,
    body_limit=body_limits.RUNS,
    response=spec.Response(_STREAM_ENDINGS, {spec.EVENT_STREAM: ChatFrame | ErrorFrame}),
)
async def chat_v2(request: web.Request) -> web.StreamResponse:
    request[_BODY] = await read_body(request, coach_rpc.CHAT_V2.body)
    async with _admit_and_ask(request, coach_rpc.CHAT_V2) as reader:
        return await stream_events(request, reader, with_ids=False)


@_model_route(
    one_shot_routes,
    coach_rpc.WORKOUT,
    "Turn a wish into a structured workout",
    example=examples.WORKOUT,
    body_limit=body_limits.FIELDS,
    response=spec.json("The workout, with totals computed by code.", WorkoutResponse),
)
async def generate_workout(request: web.Request) -> web.Response:
    return await _one_shot(request, coach_rpc.WORKOUT)


@_model_route(
    one_shot_routes,
    coach_rpc.SUGGESTION,
    "Suggest the next workout from recent runs",
    example=examples.SUGGESTION,
    body_limit=body_limits.RUNS,
    response=spec.json(
        "Text that `/api/generate-workout` takes as its question.", SuggestionResponse
    ),
)
async def suggest_workout(request: web.Request) -> web.Response:
    return await _one_shot(request, coach_rpc.SUGGESTION)


@_model_route(
    one_shot_routes,
    coach_rpc.READINESS,
    "Score how ready the runner is today",
    example=examples.READINESS,
    body_limit=body_limits.MEASUREMENTS,
    response=spec.json(
        "The score, with fixed advice if the model gave none in time.", ReadinessResponse
    ),
    errors={422: spec.error("`recovery` holds nothing to score.")},
)
async def assess_readiness(request: web.Request) -> web.Response:
    request[_BODY] = await read_body(request, coach_rpc.READINESS.body)
    fallback = request[_BODY].fallback()
    async with admit(
        request, coach_rpc.READINESS.route, measure=partial(_size_of, request)
    ) as admitted:
        # The score needs no model. The runner gets it with fixed advice if a budget is spent, or
        # if the provider or coach-stream fails.
        if admitted.admission and not admitted.admission.over_budget:
            with suppress(ApiError, TimeoutError):
                async with (
                    asyncio.timeout(ADVICE_SECONDS),
                    _ask(request, coach_rpc.READINESS, admitted.admission) as reader,
                ):
                    return await _single_frame_response(reader)
            await release_reservation(request.app[GATEWAY].bus, admitted)
    return json_response(fallback)


@_model_route(
    one_shot_routes,
    coach_rpc.HISTORY_BATCH,
    "Summarize a batch of past runs",
    example=examples.HISTORY_BATCH,
    body_limit=body_limits.RUNS,
    response=spec.json(
        "The summary. A user's identical request is cached for 7 days.", BatchResponse
    ),
    errors=_HISTORY_ERRORS,
)
async def summarize_batch(request: web.Request) -> web.Response:
    return await _one_shot_with_error_details(request, coach_rpc.HISTORY_BATCH)


@_model_route(
    one_shot_routes,
    coach_rpc.HISTORY_CONSOLIDATE,
    "Join the summaries of batches into one",
    example=examples.HISTORY_CONSOLIDATE,
    body_limit=body_limits.TEXTS,
    response=spec.json("What the app sends later as `historicalSummary`.", ConsolidationResponse),
    errors=_HISTORY_ERRORS,
)
async def consolidate_history(request: web.Request) -> web.Response:
    return await _one_shot_with_error_details(request, coach_rpc.HISTORY_CONSOLIDATE)


async def _one_shot(request: web.Request, route: ModelRoute[Any]) -> web.Response:
    request[_BODY] = await read_body(request, route.body)
    async with _admit_and_ask(request, route) as reader:
        return await _single_frame_response(reader)


async def _one_shot_with_error_details(
    request: web.Request, route: ModelRoute[Any]
) -> web.Response:
    """Works like `_one_shot`, but a 400 also lists its problems in a `details` field."""
    try:
        return await _one_shot(request, route)
    except ApiError as error:
        if error.response.status != 400:
            raise
        details = {"details": error.response.message.split("; ")}
        raise ApiError(error.response.model_copy(update={"details": details})) from None


async def _single_frame_response(reader: FrameReader) -> web.Response:
    """Waits for an answer that is not streamed, and returns its only frame as JSON."""
    while not (frame := await reader.next_frame(within=HEARTBEAT_SECONDS)):
        pass
    return web.Response(body=frame.data.encode(), content_type="application/json")


@asynccontextmanager
async def _admit_and_ask(
    request: web.Request,
    route: ModelRoute[Any],
    key: bytes = b"",
    *,
    resuming: bool = False,
) -> AsyncIterator[FrameReader]:
    """Counts the request, sends it to coach-stream, and yields a reader for the answer."""
    has_options = isinstance(request[_BODY], ModelOptions)
    with suppress(_AlreadyReported):
        async with admit(
            request,
            route.route,
            idempotency_key=key,
            request_type=request[_BODY].request_type if has_options else None,
            model=request[_BODY].model if has_options else None,
            measure=partial(_size_of, request),
            can_wait=True,
        ) as admitted:
            assert admitted.admission
            async with _ask(request, route, admitted.admission, key, resuming=resuming) as reader:
                yield reader
            # `admit` refunds a 503, which coach-stream sends only if it has bought nothing.
            if reader.error:
                raise _AlreadyReported(reader.error)


@asynccontextmanager
async def _ask(
    request: web.Request,
    route: ModelRoute[Any],
    admission: Admission,
    key: bytes = b"",
    *,
    resuming: bool = False,
) -> AsyncIterator[FrameReader]:
    """Subscribes to the answer's frames, and then asks coach-stream to start the answer."""
    bus = request.app[GATEWAY].bus
    channel = hash_of_key(admission.user_hash, route.route, key) if key else uuid4().hex
    answer_request = route.endpoint.request(
        admission=admission,
        channel=channel,
        keyed=bool(key),
        resuming=resuming,
        reads_joined_frames=True,
        body=request.pop(_BODY),
    )
    async with subscribe_to_frames(bus, channel, stored=bool(key)) as reader:
        await bus.request(route.endpoint, answer_request, timeout_seconds=ACCEPT_TIMEOUT_SECONDS)
        del answer_request
        release_body(request)
        reader.mark_alive()
        yield reader


def _size_of(request: web.Request) -> WorkSize:
    body: _HasPrompt = request[_BODY]
    if isinstance(body, BatchRequest) and not body.runs:
        # It has no prompt, because no model is asked.
        return WorkSize(prompt_bytes=0)
    return WorkSize.of_prompt(body.ask(datetime.now(UTC)))


def _last_event_id(request: web.Request) -> int:
    """Returns the index of the last frame that the client has, or -1 if it has none."""
    text = read_header(request, "Last-Event-ID")
    if text and not re.fullmatch(rb"[0-9]{1,9}", text):
        raise api_error(400, "Last-Event-ID: must be the id of a frame of this answer")
    return int(text) if text else -1
