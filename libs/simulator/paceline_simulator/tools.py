"""Tool calls made up from the tool's own schema."""

import json
from dataclasses import dataclass
from typing import Any

from paceline_simulator.chat import Chat
from paceline_simulator.faults import FaultKind

# Two calls are needed to show that a client can tell them apart without a usable index.
_CALLS_MADE = {
    FaultKind.TOOL_CALL: 1,
    FaultKind.TOOL_INDEX_ABSENT: 2,
    FaultKind.TOOL_INDEX_REUSED: 2,
}


@dataclass(frozen=True, slots=True)
class CalledTool:
    id: str
    name: str
    arguments: str


def call_tools(chat: Chat, kind: FaultKind) -> tuple[CalledTool, ...]:
    if not chat.tools:
        return ()
    function = chat.tools[0].function
    arguments = json.dumps(_example_of(function.parameters | {"type": "object"}))
    return tuple(
        CalledTool(f"call_{number}", function.name, arguments)
        for number in range(_CALLS_MADE.get(kind, 0))
    )


def _example_of(schema: Any) -> object:
    match schema:
        case {"enum": [first, *_]} | {"examples": [first, *_]}:
            return first
        case {"type": "object", "properties": dict(properties)}:
            return {name: _example_of(inner) for name, inner in properties.items()}
        case {"type": "object"}:
            return {}
        case {"type": "array"}:
            return [_example_of(schema.get("items"))]
        case {"type": "integer" | "number"}:
            return schema.get("minimum", 1)
        case {"type": "boolean"}:
            return True
        case {"type": "string"}:
            return "simulated"
        case _:
            return None
