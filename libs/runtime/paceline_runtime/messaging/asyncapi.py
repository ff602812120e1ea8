"""Generates the AsyncAPI document of all that travels over NATS.

It is built from the contracts and not from the routers, so that it also covers frames and signals,
and needs no service to be imported. Its application is Paceline as a whole.
"""

import inspect
import pkgutil
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import version
from typing import Any

from nats.js.api import StreamConfig

import paceline_contracts
from paceline_contracts.base import ApiModel
from paceline_contracts.errors import ErrorResponse
from paceline_contracts.messages import signals
from paceline_contracts.messages.events import Event
from paceline_contracts.messages.frames import Frame, live_subject, stored_subject
from paceline_contracts.rpc.coach import ModelRoute
from paceline_contracts.rpc.endpoint import ERROR_HEADER, Endpoint
from paceline_contracts.strava import StravaEvent
from paceline_runtime.json_schemas import Json, schemas_of
from paceline_runtime.messaging.topology import CONSUMERS, STREAMS

_REPLIES = "replies"
_EMPTY = {"summary": "No payload at all.", "contentType": "application/octet-stream"}
_ERROR_HEADERS = {
    "type": "object",
    "required": [ERROR_HEADER],
    "properties": {ERROR_HEADER: {"type": "string"}},
}


@dataclass(frozen=True)
class Channel:
    # The subject, with `{name}` for each part that varies.
    address: str
    kind: str
    # None is a message with no payload.
    payloads: tuple[type[ApiModel] | None, ...]
    # For a request: the queue group that takes it, and its reply.
    service: str | None = None
    reply: type[ApiModel] | None = None


KINDS = {
    "event": "Stored on a stream. It may be delivered more than once.",
    "request": "Core NATS, never stored. One replica of the service replies.",
    "frame": "A piece of an answer, from coach-stream to a gateway. An empty message is a "
    "heartbeat, which a listening gateway answers with another. A stored frame with `lengths` "
    "joins the text of several.",
    "nudge": "Core NATS, and empty. A signal that wakes a waiter, which also polls.",
}


def _channels() -> Iterator[Channel]:
    for event in _events():
        yield Channel(event.subject, "event", (event,))
    yield Channel("strava.{object_type}.{aspect_type}", "event", (StravaEvent,))
    for each in _endpoints():
        yield Channel(each.subject, "request", (each.request,), each.service, each.reply)
    yield Channel(live_subject("{channel}"), "frame", (Frame, None))
    yield Channel(stored_subject("{channel}"), "frame", (Frame,))
    for address in _signal_addresses():
        yield Channel(address, "nudge", (None,))


def _events() -> list[type[Event]]:
    found = {
        each.subject: each
        for each in _declared()
        if isinstance(each, type) and issubclass(each, Event) and hasattr(each, "subject")
    }
    return [found[subject] for subject in sorted(found)]


def _endpoints() -> list[Endpoint[Any, Any]]:
    candidates = (each.endpoint if isinstance(each, ModelRoute) else each for each in _declared())
    found = {each.subject: each for each in candidates if isinstance(each, Endpoint)}
    return [found[subject] for subject in sorted(found)]


def _signal_addresses() -> list[str]:
    """Returns the signals' subjects, with `{name}` for each part that varies."""
    subjects = [
        each(*(f"{{{name}}}" for name in inspect.signature(each).parameters))
        if inspect.isfunction(each)
        else each
        for name, each in vars(signals).items()
        if not name.startswith("_")
    ]
    # A wildcard is how a service listens. Nothing is sent on one.
    return sorted(each for each in subjects if isinstance(each, str) and "*" not in each)


def _declared() -> Iterator[object]:
    """Yields all that the contracts define, so that a new message needs no entry in a list."""
    for module in pkgutil.walk_packages(paceline_contracts.__path__, "paceline_contracts."):
        yield from vars(import_module(module.name)).values()


def asyncapi_document() -> Json:
    found = list(_channels())
    replies: list[type[ApiModel]] = [ErrorResponse, *(each.reply for each in found if each.reply)]
    models = [*(model for each in found for model in each.payloads if model), *replies]
    references, schemas = schemas_of(models)
    names: dict[type[ApiModel] | None, str] = {
        model: references[model]["$ref"].rpartition("/")[2] for model in models
    }
    messages: Json = {names[model]: {"payload": references[model]} for model in models}
    names[None], messages["Empty"] = "Empty", _EMPTY
    messages[names[ErrorResponse]]["headers"] = _ERROR_HEADERS
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "Paceline on NATS",
            "version": version("paceline"),
            "description": "What Paceline's services say to each other. A channel's `x-stream` "
            "names the JetStream stream that stores it, which `x-streams` describes.",
        },
        "defaultContentType": "application/json",
        "servers": {"nats": {"host": "127.0.0.1:4222", "protocol": "nats"}},
        "channels": {
            **{
                _key(each): _channel(each, [names[model] for model in each.payloads])
                for each in found
            },
            _REPLIES: {
                "address": None,
                "description": "The inbox that a request names.",
                "messages": _messages([names[model] for model in replies]),
            },
        },
        "operations": {
            name: operation
            for each in found
            for name, operation in _operations(each, names).items()
        },
        "components": {"messages": messages, "schemas": schemas},
        "x-streams": {stream.name: _stream(stream) for stream in STREAMS},
    }


def _key(channel: Channel) -> str:
    return re.sub(r"[{}]", "", channel.address)


def _messages(names: list[str]) -> Json:
    return {name: {"$ref": f"#/components/messages/{name}"} for name in names}


def _channel(channel: Channel, message_names: list[str]) -> Json:
    described: Json = {
        "address": channel.address,
        "description": KINDS[channel.kind],
        "tags": [{"name": channel.kind}],
        "messages": _messages(message_names),
    }
    if parameters := re.findall(r"{(\w+)}", channel.address):
        described["parameters"] = {name: {} for name in parameters}
    for stream in STREAMS:
        if any(_covers(pattern, channel.address) for pattern in stream.subjects or ()):
            described["x-stream"] = stream.name
    return described


def _covers(pattern: str, address: str) -> bool:
    expression = re.escape(pattern).replace(r"\*", "[^.]+").replace(">", ".+")
    return re.fullmatch(expression, address) is not None


def _operations(channel: Channel, names: dict[type[ApiModel] | None, str]) -> Json:
    key = _key(channel)
    on_channel = {"channel": {"$ref": f"#/channels/{key}"}}
    if channel.reply:
        replies = [names[channel.reply], names[ErrorResponse]]
        return {
            f"answer.{key}": {
                "action": "receive",
                **on_channel,
                "bindings": {"nats": {"queue": channel.service}},
                "reply": {
                    "channel": {"$ref": f"#/channels/{_REPLIES}"},
                    "messages": [
                        {"$ref": f"#/channels/{_REPLIES}/messages/{name}"} for name in replies
                    ],
                },
            }
        }
    consumed = {
        f"{each.name}.{key}": {"action": "receive", **on_channel, "x-consumer": each.name}
        for each in CONSUMERS
        if _covers(each.subject, channel.address)
    }
    return {f"send.{key}": {"action": "send", **on_channel}, **consumed}


def _stream(stream: StreamConfig) -> Json:
    described = {
        "subjects": stream.subjects,
        "storage": stream.storage.value if stream.storage else None,
        "maxAgeSeconds": stream.max_age,
        "maxBytes": stream.max_bytes,
    }
    return {name: value for name, value in described.items() if value is not None}
