"""The frames that carry an answer from coach-stream to a gateway, and their subjects."""

from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise
from typing import Any, Self

from pydantic import NonNegativeInt, model_validator
from pydantic_core import from_json, to_json

from paceline_contracts.base import ApiModel
from paceline_contracts.errors import ErrorResponse

HEARTBEAT_SECONDS = 1
# How long the frames of a keyed chat can be replayed.
REPLAY_SECONDS = 600

# Some clients end a line at these too, and JSON lets them through unescaped.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class Frame(ApiModel):
    """`data` is the payload of one server-sent event, or the whole body of a one-shot answer."""

    index: int
    data: str = ""
    refusal: ErrorResponse | None = None
    last: bool = False
    # Set if a stored frame joins the text of several, from `index` on: the length of each.
    lengths: list[NonNegativeInt] | None = None

    @property
    def last_index(self) -> int:
        """The index of the last frame that this one holds."""
        return self.index + len(self.lengths) - 1 if self.lengths else self.index

    @model_validator(mode="after")
    def _lengths_fit_the_text(self) -> Self:
        if self.lengths:
            event = _text_event(self.data)
            if event is None or len(event["content"]) != sum(self.lengths):
                raise ValueError("lengths must add up to the length of the event's content")
        return self


def event_data(event_json: bytes) -> str:
    """Returns an event's JSON as the one line that a frame's `data` holds."""
    line = event_json.decode()
    return line if line.isascii() else line.translate(_LINE_BREAKS)


def join_frames(frames: Sequence[Frame]) -> list[Frame]:
    """Joins consecutive frames that differ only in their text, so that they take less space."""
    events = {frame.index: None if frame.last else _text_event(frame.data) for frame in frames}

    def without_text(frame: Frame) -> dict[str, Any] | None:
        event = events[frame.index]
        return event and event | {"content": ""}

    joined: list[Frame] = []
    for fields, group in groupby(frames, key=without_text):
        alike = list(group)
        if fields is None or len(alike) == 1:
            joined += alike
            continue
        texts = [event["content"] for frame in alike if (event := events[frame.index])]
        data = event_data(to_json(fields | {"content": "".join(texts)}))
        joined.append(Frame(index=alike[0].index, data=data, lengths=list(map(len, texts))))
    return joined


def split_frame(frame: Frame) -> list[Frame]:
    """Returns the frames that `join_frames` made this one from."""
    if not frame.lengths:
        return [frame]
    event = from_json(frame.data)
    bounds = pairwise(accumulate(frame.lengths, initial=0))
    parts = (event | {"content": event["content"][start:end]} for start, end in bounds)
    return [
        Frame(index=index, data=event_data(to_json(part)))
        for index, part in enumerate(parts, frame.index)
    ]


def _text_event(data: str) -> dict[str, Any] | None:
    """Returns the event if it carries a piece of the answer's text."""
    event = from_json(data) if data.startswith("{") else {}
    return event if isinstance(event.get("content"), str) else None


def live_subject(channel: str) -> str:
    """The core NATS subject for an answer's heartbeats, and for its frames as they are written."""
    return f"answer.{channel}"


def stored_subject(channel: str) -> str:
    """The subject under which the COACH stream stores the joined frames of a keyed chat."""
    return f"coach.{channel}"
