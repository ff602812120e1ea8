"""Writes text to a terminal, without the control characters that a model or server may send."""

import json
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from paceline_contracts.base import ApiModel

T = TypeVar("T", bound="ApiModel")

# Whole colour and cursor sequences first, so that their digits are not left behind; then every
# control character, and those that reorder the text around them.
_UNSAFE = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
)


def plain(text: str) -> str:
    """Return the text on one line, without anything that a terminal would act on."""
    return " ".join(_UNSAFE.sub("", text).split())


def plain_lines(text: str) -> str:
    """Return the text as `plain` does, but keep its line breaks, tabs and spaces."""
    return re.sub(r"[\v\f\u2028\u2029]", "\n", _UNSAFE.sub("", text)).replace("\r", "")


def print_json(value: object) -> None:
    # Escaped to ASCII, so that no control character reaches a terminal.
    print(json.dumps(value, indent=2))


def show(response: T, print_tables: Callable[[T], None], as_json: bool) -> None:
    """Print a response as JSON, or else with `print_tables`."""
    if as_json:
        print_json(response.to_wire())
    else:
        print_tables(response)


def say(text: str) -> None:
    """Print a message on stderr."""
    print(plain(text), file=sys.stderr, flush=True)


def warn(text: str) -> None:
    say(f"Warning: {text}")
