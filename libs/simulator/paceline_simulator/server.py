"""Serves the simulator's HTTP routes, as a process or inside a test's event loop."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import uvloop
from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import TypeAdapter, ValidationError

from paceline_simulator.billing import (
    COMPLETION_USD_PER_TOKEN,
    PROMPT_USD_PER_TOKEN,
    CallRecord,
    CallState,
)
from paceline_simulator.faults import Fault, FaultKind
from paceline_simulator.protocol.errors import error_instead_of_answer, error_response
from paceline_simulator.protocol.playback import Playback
from paceline_simulator.protocol.reply import build_reply
from paceline_simulator.protocol.request import ChatBody
from paceline_simulator.responses.plans import find_brief
from paceline_simulator.responses.text import write_text
from paceline_simulator.simulation import Configuration, Simulation

_SIMULATION = web.AppKey("simulation", Simulation)
_FAULTS = TypeAdapter(list[Fault])
_MAX_REQUEST_BYTES = 16 * 1024 * 1024
_LATE_COST_MISSES = 2
# Benchmarks open hundreds of streams in one instant.
_BACKLOG = 2048
_GC_THRESHOLD = 50_000
_RUNNER_OPTIONS: dict[str, Any] = {
    # This cancels a hanging call when its client disconnects.
    "handler_cancellation": True,
    # A hanging call never ends by itself, so there is nothing to wait for.
    "shutdown_timeout": 0.05,
    "access_log": None,
}

_routes = web.RouteTableDef()


def run(*, host: str, port: int, tokens_per_second: float) -> None:
    """Serves until SIGTERM or SIGINT."""
    # The bill keeps every call, so frequent collections would stall the streams and free nothing.
    gc.freeze()
    gc.set_threshold(_GC_THRESHOLD)
    web.run_app(
        _application(tokens_per_second),
        host=host,
        port=port,
        backlog=_BACKLOG,
        loop=uvloop.new_event_loop(),
        print=None,
        **_RUNNER_OPTIONS,
    )


@asynccontextmanager
async def serving(*, tokens_per_second: float = 0) -> AsyncIterator[str]:
    """Serves in this event loop on a free loopback port. Yields the URL, without `/v1`."""
    runner = web.AppRunner(_application(tokens_per_second), **_RUNNER_OPTIONS)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=_BACKLOG).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


def _application(tokens_per_second: float) -> web.Application:
    app = web.Application(client_max_size=_MAX_REQUEST_BYTES, middlewares=[_bad_requests])
    app[_SIMULATION] = Simulation(Configuration(tokens_per_second=tokens_per_second))
    app.add_routes(_routes)
    return app


@web.middleware
async def _bad_requests(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        field = ".".join(map(str, first["loc"])) or "body"
        return error_response(400, message=f"{field}: {first['msg']}")


@_routes.post("/v1/chat/completions")
async def _complete(request: web.Request) -> web.StreamResponse:
    body = await request.read()
    simulation = request.app[_SIMULATION]
    requested = ChatBody.model_validate_json(body)
    chat = requested.without_models(simulation.configuration.withdrawn_models)
    brief = find_brief(requested)
    weeks = brief.week_numbers if brief else []
    fault = simulation.take_fault(chat, weeks) if chat else None
    record = CallRecord(
        request_json=body,
        prompt_chars=sum(len(message.content) for message in requested.messages),
        trace_id=request.headers.get("X-Trace-Id"),
        client_port=request.transport.get_extra_info("peername")[1] if request.transport else None,
        weeks=weeks,
        fault=fault.kind if fault else None,
    )
    simulation.call_log.open(record)
    if chat is None:
        simulation.call_log.close(record, CallState.FAILED)
        return error_response(404, message=f"No endpoints found for {requested.candidates[0]}.")
    if (response := error_instead_of_answer(chat, fault)) is not None:
        simulation.call_log.close(record, CallState.FAILED)
        return response
    answer = write_text(chat, brief, fault, simulation.configuration)
    record.week_ends, record.whole_chars = answer.week_ends, len(answer.text)
    return await Playback(simulation, record, build_reply(chat, answer, fault)).play(request)


@_routes.get("/v1/generation")
async def _generation(request: web.Request) -> web.Response:
    simulation = request.app[_SIMULATION]
    record = simulation.call_log.records.get(request.query.get("id", ""))
    if record is None or record.ended_at is None or not simulation.configuration.reports_cost:
        return error_response(404, message="Generation not found")
    record.look_ups += 1
    if record.fault is FaultKind.LATE_COST and record.look_ups <= _LATE_COST_MISSES:
        return error_response(404, message="Generation not found")
    generation = {
        "id": record.id,
        "model": record.answered_by,
        "total_cost": record.cost_usd,
        "cancelled": record.state is CallState.CLOSED,
        "finish_reason": record.finish_reason,
        "native_tokens_prompt": record.prompt_tokens,
        "native_tokens_completion": record.completion_tokens,
    }
    return web.json_response({"data": generation})


@_routes.get("/v1/models")
async def _models(request: web.Request) -> web.Response:
    model = {
        "context_length": 1_000_000,
        "pricing": {
            "prompt": f"{PROMPT_USD_PER_TOKEN:f}",
            "completion": f"{COMPLETION_USD_PER_TOKEN:f}",
        },
        "supported_parameters": ["max_tokens", "reasoning", "response_format", "tools"],
        "reasoning": {"mandatory": False},
        "expiration_date": None,
    }
    configuration = request.app[_SIMULATION].configuration
    withdrawn = configuration.withdrawn_models
    listed = [each for each in configuration.listed_models if each not in withdrawn]
    return web.json_response({"data": [{"id": each, **model} for each in listed]})


@_routes.get("/v1/key")
async def _key(request: web.Request) -> web.Response:
    if not request.app[_SIMULATION].configuration.key_is_valid:
        return error_response(401, message="User not found.")
    return web.json_response({"data": {"limit_remaining": None}})


@_routes.get("/health")
async def _health(request: web.Request) -> web.Response:
    return web.json_response({"status": "ok"})


@_routes.get("/control/bill")
async def _bill(request: web.Request) -> web.Response:
    return web.json_response(text=request.app[_SIMULATION].call_log.bill().model_dump_json())


@_routes.post("/control/faults")
async def _script(request: web.Request) -> web.Response:
    faults = _FAULTS.validate_json(await request.read())
    request.app[_SIMULATION].script(faults)
    return web.Response(status=204)


@_routes.post("/control/clear-faults")
async def _clear_faults(request: web.Request) -> web.Response:
    request.app[_SIMULATION].clear_faults()
    return web.Response(status=204)


@_routes.post("/control/configuration")
async def _configure(request: web.Request) -> web.Response:
    changes = Configuration.model_validate_json(await request.read()).model_dump(exclude_unset=True)
    simulation = request.app[_SIMULATION]
    simulation.configuration = simulation.configuration.model_copy(update=changes)
    return web.Response(status=204)


@_routes.post("/control/release")
async def _release(request: web.Request) -> web.Response:
    request.app[_SIMULATION].release()
    return web.Response(status=204)


@_routes.post("/control/reset")
async def _reset(request: web.Request) -> web.Response:
    request.app[_SIMULATION].reset()
    return web.Response(status=204)
