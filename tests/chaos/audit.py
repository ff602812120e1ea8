"""Checks the provider's bill against the injected faults, without reading Paceline's tables."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from paceline_simulator.billing import BilledCall, CallState
from paceline_training.drafting.prompt import read_brief

# A week counts as saved this long after it has left the model. It takes milliseconds, unless the
# machine is as busy as it is in a test run.
SAVED_AFTER_SECONDS = 1.0
# A busy simulator may read a request this long after it was sent, and so after its sender's death.
READ_AFTER_SECONDS = 1.0
MAX_CALLS_A_BLOCK = 4
WEEKS_A_BLOCK = 4
RETRY_AFTER_SECONDS = 1
# A run has no other `http_error`, because the bill shows a fault's kind and not its status.
RATE_LIMITED = {"kind": "http_error", "status": 429, "retry_after": RETRY_AFTER_SECONDS}
# No other fault of a run has this kind.
OUTAGE = {"kind": "error_in_200", "status": 503}
PROVIDER_OUTAGE = "provider outage"
_MARKER = re.compile(r"mark-[a-z]+-\d+")


def marker(kind, number):
    """Returns a text to put into a request, by which its calls are found on the bill."""
    return f"mark-{kind}-{number:05}"


@dataclass
class InjectedFault:
    """One fault that was injected into the stack. Its times are wall-clock times."""

    kind: str
    began: float
    # When the fault was over: at once for a kill, and for a server when it was ready again.
    ended: float = 0
    # If a generator was killed or frozen, the ports from which it was calling the provider.
    victim_ports: frozenset[int] | None = None
    # A resumed generator notices that it has lost a lease only at its next renewal.
    notice_delay: float = 0
    may_cut_chats: bool = False
    # When the first plan that was requested after the fault made its first call.
    working_again: float = 0


@dataclass
class Waste:
    """Tokens over the minimum."""

    calls_cut: int = 0
    prompt: int = 0
    output: int = 0
    # The extra output tokens if the provider bills a closed stream to its end.
    rest_of_closed: int = 0


@dataclass
class Audit:
    calls: int = 0
    minimum_prompt: int = 0
    minimum_output: int = 0
    saved_weeks_bought_again: int = 0
    # These weeks were sent just before a kill, or to a frozen generator.
    unsaved_weeks_bought_again: int = 0
    calls_with_no_cause: int = 0
    calls_too_soon: int = 0
    blocks_over_attempt_limit: int = 0
    chats_bought_twice: int = 0
    waste: dict[str, Waste] = field(default_factory=lambda: defaultdict(Waste))
    # For each fault, by its index, the time at which its last lost call was made again.
    taken_over_at: dict[int, float] = field(default_factory=dict)
    # The calls of each block that broke a guarantee.
    evidence: list[list[BilledCall]] = field(default_factory=list)


def marker_of(call: BilledCall) -> str:
    return _MARKER.search("".join(message.content for message in call.messages))[0]


def adaptation_of(call: BilledCall) -> str | None:
    """Returns the trace id, which all calls of one job share, if the call adapts a plan."""
    return call.trace_id if _resumed_week(call) else None


def _resumed_week(call):
    brief = read_brief(call.messages[-1].content)
    return brief and brief.so_far and brief.so_far.resumes_at_week


def _block_of(call):
    # An adaptation rewrites weeks that were bought before, in blocks that begin at its first week.
    number = (call.weeks[0] - (_resumed_week(call) or 1)) // WEEKS_A_BLOCK
    return marker_of(call), adaptation_of(call), number


def audit(calls: list[BilledCall], injected_faults: list[InjectedFault]) -> Audit:
    findings, by_block, by_chat = Audit(calls=len(calls)), defaultdict(list), defaultdict(list)
    for call in sorted(calls, key=lambda each: each.started_at):
        if call.weeks:
            by_block[_block_of(call)].append(call)
        elif call.fault != OUTAGE["kind"]:  # That one was not billed, and frees its key.
            by_chat[marker_of(call)].append(call)
    for calls_made in by_block.values():
        before = _broken_by_blocks(findings)
        _audit_block(calls_made, injected_faults, findings)
        if _broken_by_blocks(findings) > before:
            findings.evidence.append(calls_made)
    findings.chats_bought_twice = sum(len(calls_made) > 1 for calls_made in by_chat.values())
    return findings


def _broken_by_blocks(findings):
    repeated = findings.saved_weeks_bought_again + findings.calls_with_no_cause
    return repeated + findings.blocks_over_attempt_limit


def miscounted(calls: list[BilledCall], usage) -> int:
    """Counts the stored usage events that repeat a billed call or overstate its cost."""
    unclaimed, wrong = {call.id: call.cost_usd for call in calls}, 0
    for call_id, cost in usage:
        wrong += (cost or 0) > unclaimed.pop(call_id, -1)
    return wrong


def _audit_block(calls_made, injected_faults, findings):
    # The first call to get an answer asked for the whole block, as a run with no fault would have.
    if first := next((call for call in calls_made if call.whole_tokens), None):
        findings.minimum_prompt += first.prompt_tokens
        findings.minimum_output += first.whole_tokens

    for position, call in enumerate(calls_made):
        asked_again = {week for later in calls_made[position + 1 :] for week in later.weeks}
        for week, sent_at in zip(call.weeks_sent, call.weeks_sent_at, strict=True):
            if week in asked_again and any(
                _affects(each, call, sent_at) for each in injected_faults
            ):
                findings.unsaved_weeks_bought_again += 1
            elif week in asked_again:
                findings.saved_weeks_bought_again += 1

    attempts = 1
    for call, again in pairwise(calls_made):
        ended = call.ended_at or again.started_at
        crashes = [
            index
            for index, injected in enumerate(injected_faults)
            if _affects(injected, call, ended) and again.started_at > injected.began
        ]
        # A crash may lose the record of a provider's failure, so that call is no attempt.
        if crashes:
            cause = injected_faults[crashes[0]].kind
            if not call.fault:
                latest = findings.taken_over_at.get(crashes[0], 0)
                findings.taken_over_at[crashes[0]] = max(latest, again.started_at)
        elif call.fault == OUTAGE["kind"]:
            cause = PROVIDER_OUTAGE
        elif call.fault:
            cause, attempts = "provider", attempts + 1
            too_soon = again.started_at < ended + RETRY_AFTER_SECONDS
            findings.calls_too_soon += call.fault == RATE_LIMITED["kind"] and too_soon
        else:
            cause = "no cause"
            findings.calls_with_no_cause += 1
        _count_waste(findings.waste[cause], call, again)
    findings.blocks_over_attempt_limit += attempts > MAX_CALLS_A_BLOCK


def _affects(injected, call, moment):
    """Tells whether the call's generator was about to be killed, or was frozen, at that moment."""
    # A later call may have been given the same port.
    same_generator = (
        call.client_port in (injected.victim_ports or ())
        and call.started_at <= injected.ended + READ_AFTER_SECONDS
    )
    over = injected.ended + injected.notice_delay
    return (
        same_generator
        and injected.began - SAVED_AFTER_SECONDS <= moment <= over + SAVED_AFTER_SECONDS
    )


def _count_waste(waste, call, again):
    waste.calls_cut += 1
    if not call.whole_tokens:  # Refused, and not billed.
        return
    waste.prompt += call.prompt_tokens
    if call.state is CallState.CLOSED:
        waste.rest_of_closed += call.whole_tokens - call.completion_tokens
    # The useful tokens of this call are those that the next call did not have to write.
    useful = call.whole_tokens - again.whole_tokens if again.whole_tokens else None
    if useful is None:
        useful = call.whole_tokens * (len(call.weeks) - len(again.weeks)) // len(call.weeks)
    waste.output += call.completion_tokens - useful
