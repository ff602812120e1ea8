"""The bill as tests read it: what was asked, what went out and what it cost."""

from enum import StrEnum
from typing import Any

from pydantic import BaseModel

from paceline_llm import Message
from paceline_simulator.faults import FaultKind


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
    # When each of them went out.
    weeks_sent_at: list[float] = []
    messages: list[Message]
    max_tokens: int | None
    has_schema: bool
    parameters: dict[str, Any]
    trace_id: str | None
    client_port: int | None = None
    prompt_tokens: int
    completion_tokens: int
    # Of the answer, had it run to its end.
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
