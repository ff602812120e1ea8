"""Records every call with its tokens and cost, and builds the bill that tests read."""

import time
import uuid
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json

from paceline_llm import Message
from paceline_simulator.faults import FaultKind
from paceline_simulator.protocol.request import ChatBody

CHARS_PER_TOKEN = 4
# The prices are invented.
PROMPT_USD_PER_TOKEN = 1e-6
COMPLETION_USD_PER_TOKEN = 5e-6


def tokens_in(chars: int) -> int:
    return -(-chars // CHARS_PER_TOKEN)


def cost_usd(prompt_tokens: int, completion_tokens: int) -> float:
    cost = prompt_tokens * PROMPT_USD_PER_TOKEN + completion_tokens * COMPLETION_USD_PER_TOKEN
    return round(cost, 9)


class CallState(StrEnum):
    OPEN = "open"
    HANGING = "hanging"
    FINISHED = "finished"
    CLOSED = "closed"
    FAILED = "failed"


class BilledCall(BaseModel):
    """One request. While it is open, its tokens and cost are those billed so far."""

    id: str
    model: str
    models: list[str]
    answered_by: str | None
    weeks: list[int]
    weeks_sent: list[int]
    # The time at which each of `weeks_sent` was sent.
    weeks_sent_at: list[float] = []
    messages: list[Message]
    max_tokens: int | None
    has_schema: bool
    parameters: dict[str, Any]
    trace_id: str | None
    client_port: int | None = None
    prompt_tokens: int
    completion_tokens: int
    # The tokens that the answer would have had if it had run to its end.
    whole_tokens: int = 0
    cost_usd: float
    state: CallState
    fault: FaultKind | None
    started_at: float
    ended_at: float | None


class Bill(BaseModel):
    calls: list[BilledCall]
    most_at_once: int

    @property
    def completion_tokens(self) -> int:
        return sum(call.completion_tokens for call in self.calls)

    @property
    def cost_usd(self) -> float:
        return sum(call.cost_usd for call in self.calls)


@dataclass(slots=True, kw_only=True)
class CallRecord:
    """The live state of a call. It counts characters, and derives tokens and cost on demand."""

    # Kept unparsed, because the objects of many thousand requests would stall garbage collection.
    request_json: bytes
    prompt_chars: int
    trace_id: str | None
    client_port: int | None
    weeks: list[int]
    fault: FaultKind | None
    id: str = field(default_factory=lambda: f"gen-{uuid.uuid4().hex}")
    started_at: float = field(default_factory=time.time)
    ended_at: float | None = None
    state: CallState = CallState.OPEN
    answered_by: str | None = None
    finish_reason: str | None = None
    week_ends: tuple[tuple[int, int], ...] = ()
    weeks_sent_at: list[float] = field(default_factory=list)
    whole_chars: int = 0
    chars_written: int = 0
    charged: bool = False
    look_ups: int = 0

    @property
    def prompt_tokens(self) -> int:
        return tokens_in(self.prompt_chars) if self.charged else 0

    @property
    def completion_tokens(self) -> int:
        return tokens_in(self.chars_written) if self.charged else 0

    @property
    def cost_usd(self) -> float:
        return cost_usd(self.prompt_tokens, self.completion_tokens)

    def note_sent_text(self, chars: int) -> None:
        unsent = self.week_ends[len(self.weeks_sent_at) :]
        self.weeks_sent_at += [time.time() for _, end in unsent if end <= chars]

    def to_billed_call(self) -> BilledCall:
        chat, fields = ChatBody.model_validate_json(self.request_json), from_json(self.request_json)
        return BilledCall(
            id=self.id,
            model=chat.candidates[0],
            models=chat.models,
            answered_by=self.answered_by,
            weeks=self.weeks,
            weeks_sent=[week for week, _ in self.week_ends[: len(self.weeks_sent_at)]],
            weeks_sent_at=self.weeks_sent_at,
            messages=[Message(each.role, each.content) for each in chat.messages],
            max_tokens=chat.cap,
            has_schema=chat.has_schema,
            parameters={key: value for key, value in fields.items() if key != "messages"},
            trace_id=self.trace_id,
            client_port=self.client_port,
            prompt_tokens=self.prompt_tokens,
            completion_tokens=self.completion_tokens,
            whole_tokens=tokens_in(self.whole_chars),
            cost_usd=self.cost_usd,
            state=self.state,
            fault=self.fault,
            started_at=self.started_at,
            ended_at=self.ended_at,
        )


class CallLog:
    def __init__(self) -> None:
        self.records: dict[str, CallRecord] = {}
        self._open = 0
        self._most_at_once = 0

    def open(self, record: CallRecord) -> None:
        self.records[record.id] = record
        self._open += 1
        self._most_at_once = max(self._most_at_once, self._open)

    def close(self, record: CallRecord, state: CallState) -> None:
        """Ends a call, unless it has already ended."""
        if record.ended_at is None:
            record.state, record.ended_at = state, time.time()
            self._open -= 1

    def bill(self) -> Bill:
        calls = [record.to_billed_call() for record in self.records.values()]
        return Bill(calls=calls, most_at_once=self._most_at_once)
