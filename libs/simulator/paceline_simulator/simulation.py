"""Holds the state that the control routes change: settings, scripted faults and the call log."""

import asyncio
import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field

from paceline_llm.listing import ANY_MODEL
from paceline_simulator.billing import CallLog
from paceline_simulator.faults import Fault, FaultKind
from paceline_simulator.protocol.refusals import OBJECTIONS, refusal_of
from paceline_simulator.protocol.request import ChatBody

# The model that always has the fault `junk`, so that it needs no script.
JUNK_MODEL = "simulated/junk"


class Configuration(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    tokens_per_second: float = Field(default=0, ge=0, allow_inf_nan=False)
    # A faster model gets longer chunks and not more of them, so a stream's CPU cost stays level.
    most_frames_per_second: float = Field(default=20, gt=0, allow_inf_nan=False)
    # The number of times that the fixed text is repeated, to make a chat longer.
    plain_text_repeats: int = Field(default=1, ge=1, le=1_000)
    # What the coach says, in place of the answer that it would put together.
    coach_text: str | None = Field(default=None, min_length=1)
    bill_closed_streams_to_end: bool = False
    # These two change only what /v1/models and /v1/key say. Any call is still answered.
    listed_models: tuple[str, ...] = (ANY_MODEL,)
    key_is_valid: bool = True
    # Without this, usage has no cost and there is no /v1/generation. The bill is the same.
    reports_cost: bool = True
    # These are not listed, and a call that has no other model to try gets a 404.
    withdrawn_models: tuple[str, ...] = ()


@dataclass(slots=True)
class _ScriptedFault:
    fault: Fault
    uses_left: float
    ends_at: float


class Simulation:
    def __init__(self, configuration: Configuration) -> None:
        self._initial_configuration = configuration
        self.configuration = configuration
        self._faults: list[_ScriptedFault] = []
        self.call_log = CallLog()
        self.released = asyncio.Event()

    def script(self, faults: Iterable[Fault]) -> None:
        now = time.monotonic()
        self._faults += [
            _ScriptedFault(fault, fault.times or math.inf, now + (fault.seconds or math.inf))
            for fault in faults
        ]

    def clear_faults(self) -> None:
        self._faults = []

    def take_fault(self, chat: ChatBody, weeks: Sequence[int]) -> Fault | None:
        """Returns the first scripted fault that matches the call, and counts it as used once."""
        now = time.monotonic()
        self._faults = [each for each in self._faults if each.uses_left and each.ends_at > now]
        for scripted in self._faults:
            if _matches(scripted.fault, chat, weeks):
                scripted.uses_left -= 1
                return scripted.fault
        return Fault(FaultKind.JUNK) if chat.candidates[0] == JUNK_MODEL else None

    def release(self) -> None:
        # Each call keeps the event it found on arrival, so later calls can still hang.
        self.released.set()
        self.released = asyncio.Event()

    def reset(self) -> None:
        self.release()
        self.configuration = self._initial_configuration
        self.clear_faults()
        # Calls that are still open end in the old log, so they stay off the new bill.
        self.call_log = CallLog()


def _matches(fault: Fault, chat: ChatBody, weeks: Sequence[int]) -> bool:
    return (
        fault.model in (None, chat.candidates[0])
        and fault.week in (None, *weeks)
        and (fault.contains is None or any(fault.contains in m.content for m in chat.messages))
        and (fault.kind not in OBJECTIONS or refusal_of(chat, fault) is not None)
    )
