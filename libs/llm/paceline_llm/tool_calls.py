"""Joins the pieces in which tool calls are streamed."""

import json
from dataclasses import dataclass, field

from paceline_llm.request import ToolCall
from paceline_llm.wire import JsonObject, as_count, as_label, as_object, as_text


@dataclass(slots=True)
class _Draft:
    name: str = ""
    arguments: list[str] = field(default_factory=list)


class ToolCallJoiner:
    def __init__(self) -> None:
        self._drafts: list[_Draft] = []
        self._by_id: dict[str, _Draft] = {}
        self._by_index: dict[int, _Draft] = {}

    @property
    def calls(self) -> tuple[ToolCall, ...]:
        return tuple(
            ToolCall(draft.name, "".join(draft.arguments)) for draft in self._drafts if draft.name
        )

    def add(self, piece: JsonObject) -> None:
        function = as_object(piece.get("function"))
        name = as_label(function.get("name"))
        call_id, index = as_label(piece.get("id")), as_count(piece.get("index"))

        draft = self._continued_by(call_id, index, name)
        if draft is None:
            self._drafts.append(draft := _Draft())
        if call_id:
            self._by_id[call_id] = draft
        if index is not None:
            self._by_index[index] = draft

        arguments = function.get("arguments")
        draft.name = draft.name or name or ""
        draft.arguments.append(
            json.dumps(arguments) if isinstance(arguments, dict) else as_text(arguments)
        )

    def _continued_by(
        self, call_id: str | None, index: int | None, name: str | None
    ) -> _Draft | None:
        # Some servers leave the index out and others give every call the same one, so the
        # id decides wherever there is one.
        if call_id:
            return self._by_id.get(call_id)
        if index is not None and (name or index in self._by_index):
            return self._by_index.get(index)
        return self._drafts[-1] if self._drafts else None
