"""Reads and validates a request's input, and writes JSON responses.

An error message names the field at fault, but never quotes its value.
"""

import json
import re
from collections.abc import Mapping
from typing import Any, NoReturn, TypeVar
from uuid import UUID

from aiohttp import web
from pydantic import ValidationError

from paceline_contracts.base import ApiModel
from paceline_contracts.errors import ApiError, api_error, format_path, invalid_fields
from paceline_contracts.rpc.endpoint import UUID_TEXT
from paceline_contracts.rpc.planner import Finished
from paceline_gateway.bodies import BODY_READER

# Four times the longest text that a route uses. Matching a pattern in a longer one would keep the
# GIL from the event loop.
MAX_TEXT_CHARS = 200_000
# For a key and the keys above it together, which validation copies for each value below them.
MAX_KEY_CHARS = 1_000
MAX_DEPTH = 32
# Postgres cannot store a NUL character, and UTF-8 cannot encode a lone surrogate.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep"
_TOO_LONG = f"is longer than {MAX_TEXT_CHARS:,} characters"
_KEY_TOO_LONG = f"has a key that, with those above it, is over {MAX_KEY_CHARS:,} characters"
_CONTAINERS = (dict, list)

Model = TypeVar("Model", bound=ApiModel)
_FieldPath = tuple[str | int, ...]


def json_response(body: ApiModel | Finished, *, status: int = 200) -> web.Response:
    return web.Response(body=body.to_json(), status=status, content_type="application/json")


def read_header(request: web.Request, name: str) -> bytes:
    """Returns the header's bytes as they were sent, or empty bytes if it is absent."""
    # aiohttp decodes bytes that are not UTF-8 as surrogates.
    return request.headers.get(name, "").strip().encode(errors="surrogateescape")


def read_query(request: web.Request) -> dict[str, Any]:
    """Returns the query without the blank values that a form sends for unused fields."""
    return {name: text.strip() for name, text in request.query.items() if text.strip()}


def parse_uuid(text: str) -> UUID | None:
    return UUID(text.strip()) if UUID_TEXT.fullmatch(text.strip()) else None


async def read_body(request: web.Request, model: type[Model]) -> Model:
    """Returns the JSON body as a model. Raises a 400, 408, 413 or 503."""
    reader = request.app[BODY_READER]
    return await reader.read(request, lambda raw: validate(parse_object(raw), model))


async def read_object(request: web.Request) -> dict[str, Any]:
    """Returns the JSON body, which must be an object. Raises a 400, 408, 413 or 503."""
    return await request.app[BODY_READER].read(request, parse_object)


def parse_object(raw: bytes) -> dict[str, Any]:
    """Parses a JSON object that is safe to store. Raises a 400 or 413."""
    try:
        value = json.loads(raw.decode("utf-8-sig"), parse_constant=_reject_nan_and_infinity)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise api_error(400, f"The body is not valid JSON: {error.msg} ({place}).") from None
    except UnicodeDecodeError:
        raise api_error(400, "The body is not valid UTF-8.") from None
    except ValueError:
        raise api_error(400, "The body holds a number that JSON does not allow.") from None
    except RecursionError:
        raise _invalid((), _TOO_DEEP) from None
    if not isinstance(value, dict):
        raise api_error(400, "The body must be a JSON object.")
    _check_contents(value, (), MAX_KEY_CHARS)
    return value


def validate(value: Mapping[str, Any], model: type[Model]) -> Model:
    """Returns the value as a model. Raises a 400 that lists the first few problems."""
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise invalid_fields(error) from None


def _reject_nan_and_infinity(_constant: str) -> NoReturn:
    raise ValueError


def _check_contents(
    container: dict[str, object] | list[object], path: _FieldPath, key_chars_left: int
) -> None:
    """Raises if the JSON is nested too deeply, or holds text that is too long or unstorable."""
    if len(path) >= MAX_DEPTH:
        raise _invalid(path[:1], _TOO_DEEP)
    for key, value in container.items() if isinstance(container, dict) else enumerate(container):
        left = key_chars_left
        if isinstance(key, str):
            if (left := left - len(key)) < 0:
                raise api_error(413, f"{format_path(path)}: {_KEY_TOO_LONG}")
            if _UNSTORABLE.search(key):
                raise _invalid(path, "has a key with a NUL character or a lone surrogate")
        if isinstance(value, str):
            if len(value) > MAX_TEXT_CHARS:
                raise api_error(413, f"{format_path((*path, key))}: {_TOO_LONG}")
            if _UNSTORABLE.search(value):
                raise _invalid((*path, key), "must not hold a NUL character or a lone surrogate")
        elif isinstance(value, _CONTAINERS) and value:
            _check_contents(value, (*path, key), left)


def _invalid(path: _FieldPath, reason: str) -> ApiError:
    return api_error(400, f"{format_path(path)}: {reason}")
