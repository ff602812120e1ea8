"""The running account behind the bill."""

import time
import uuid
from dataclasses import dataclass, field
from typing import Any

from paceline_llm import Message
from paceline_simulator.bill import Bill, BilledCall, CallState
from paceline_simulator.chat import Chat
from paceline_simulator.faults import FaultKind
from paceline_simulator.tariff import cost_usd, tokens_in


@dataclass(slots=True, kw_only=True)
class Entry:
    """Counts characters, so that a frame costs one addition; the rest is worked out on demand."""

    chat: Chat
    parameters: dict[str, Any]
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
        chars = sum(len(message.content) for message in self.chat.messages)
        return tokens_in(chars) if self.charged else 0

    @property
    def completion_tokens(self) -> int:
        return tokens_in(self.chars_written) if self.charged else 0

    @property
    def cost_usd(self) -> float:
        return cost_usd(self.prompt_tokens, self.completion_tokens)

    def sent_up_to(self, chars: int) -> None:
        unsent = self.week_ends[len(self.weeks_sent_at) :]
        self.weeks_sent_at += [time.time() for _, end in unsent if end <= chars]

    def billed(self) -> BilledCall:
        return BilledCall(
            id=self.id,
            model=self.chat.candidates[0],
            models=self.chat.models,
            answered_by=self.answered_by,
            weeks=self.weeks,
            weeks_sent=[week for week, _ in self.week_ends[: len(self.weeks_sent_at)]],
            weeks_sent_at=self.weeks_sent_at,
            messages=[Message(each.role, each.content) for each in self.chat.messages],
            max_tokens=self.chat.cap,
            has_schema=self.chat.has_schema,
            parameters=self.parameters,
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


class Ledger:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self._open = 0
        self._most_at_once = 0

    def open(self, entry: Entry) -> None:
        self.entries[entry.id] = entry
        self._open += 1
        self._most_at_once = max(self._most_at_once, self._open)

    def close(self, entry: Entry, state: CallState) -> None:
        """The first ending stands."""
        if entry.ended_at is None:
            entry.state, entry.ended_at = state, time.time()
            self._open -= 1

    def bill(self) -> Bill:
        calls = [entry.billed() for entry in self.entries.values()]
        return Bill(calls=calls, most_at_once=self._most_at_once)
