"""What the frames of a streamed answer mean, and which streams are whole."""

from typing import Any

from pydantic import TypeAdapter, ValidationError

from paceline.errors import AnswerFailed
from paceline_contracts.coach import DONE, ContentFrame, FunctionResultFrame

CoachFrame = ContentFrame | FunctionResultFrame

UNFINISHED = "The answer stopped before its end"

_OBJECT = TypeAdapter(dict[str, Any])
# The frame is not quoted, as it may hold what the runner said of their health.
_GARBLED = "The answer is garbled: a frame is not in Paceline's format"


class FrameReader:
    """Reads one answer, over however many connections. The chat routes' text has no type."""

    def __init__(self, *, typed: bool) -> None:
        self._default_type = None if typed else "content"
        self.begun = False
        self.done = False

    def read(self, data: bytes) -> CoachFrame | None:
        """The frame, or None if there is nothing in it to show. Raises `AnswerFailed`."""
        if data.strip() == DONE.encode():
            if not self.begun:
                raise AnswerFailed("The answer is empty")
            self.done = True
            return None
        try:
            frame = self._frame(_OBJECT.validate_json(data))
        except ValidationError:
            raise AnswerFailed(_GARBLED) from None
        self.begun = self.begun or frame is not None
        return frame

    def _frame(self, fields: dict[str, Any]) -> CoachFrame | None:
        match fields.get("type", self._default_type):
            case "content":
                frame = ContentFrame.model_validate(fields)
                return frame if frame.content else None
            case "function_result" if not self._default_type:
                return FunctionResultFrame.model_validate(fields)
            case "error":
                raise AnswerFailed(str(fields.get("message") or "The answer failed"))
            case str():
                return None
        raise AnswerFailed(_GARBLED)
