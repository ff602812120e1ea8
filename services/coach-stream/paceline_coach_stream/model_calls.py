"""Calls the model for one answer, and reports each call's usage."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import TypeVar
from uuid import UUID, uuid4

from paceline_coach_stream.errors import ModelsUnavailable
from paceline_coach_stream.retry_policy import first_token_limit
from paceline_coach_stream.settings import CoachSettings
from paceline_coach_stream.usage_reporter import UsageReporter
from paceline_contracts.errors import RETRY_AFTER_SECONDS
from paceline_contracts.messages.usage import ANSWERED, INVALID, STOPPED, CallMade
from paceline_contracts.models import Route
from paceline_contracts.quota import Admission
from paceline_failover.failover import Failover
from paceline_failover.rules import ModelId, Outage, Target
from paceline_llm import (
    Call,
    ChatRequest,
    Failure,
    JsonSchema,
    Message,
    ProviderError,
    Tool,
    ToolCall,
)
from paceline_metering.events import draft_usage, final_usage
from paceline_metering.tracing import annotate_call, trace_call
from paceline_runtime.logs import log
from paceline_runtime.messaging.bus import Bus
from paceline_store.database import Database
from paceline_training.coaching.prompt import BadAnswer, Prompt

Result = TypeVar("Result")
AnswerParser = Callable[[str, Sequence[ToolCall]], Result]
TextCallback = Callable[[str], Awaitable[None]]

# The tokens of this long are sent as one frame. Text still appears 20 times a second.
READ_INTERVAL_SECONDS = 0.05
_CHATS = (Route.COACH, Route.CHAT, Route.CHAT_V2)


@dataclass(frozen=True)
class Dependencies:
    """What all the answers in one process share."""

    settings: CoachSettings
    db: Database
    bus: Bus
    failover: Failover
    reporter: UsageReporter


@dataclass
class ModelCalls:
    """The model calls that one admission allows."""

    deps: Dependencies
    admission: Admission
    started: float = field(default_factory=time.monotonic)
    # The usage events of the calls that have ended.
    ended: list[CallMade] = field(default_factory=list)
    # Set if it failed in a way that may pass, before the model had written anything.
    can_be_sent_again: bool = False
    _call: Call | None = None

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    @property
    def answered_by(self) -> str:
        """The model that is answering, or that answered last."""
        return (self._call and self._call.receipt.model) or self.admission.model

    async def ask(
        self,
        prompt: Prompt,
        parse: AnswerParser[Result],
        *,
        seconds: float,
        on_text: TextCallback | None = None,
    ) -> Result:
        """Returns the parsed answer of the first model that gives any text.

        `on_text` gets each piece of text as it arrives. Raises ProviderError or BadAnswer, or
        ModelsUnavailable in an outage.
        """
        failover, deadline = self.deps.failover, time.monotonic() + seconds
        # On `/api/chat` the app writes the whole prompt, which need not be a coach's.
        if (coaching := self.admission.coaching) and self.admission.route is not Route.CHAT:
            prompt = replace(prompt, system=f"{prompt.system}\n\n{coaching.instructions}")
        tried: set[ModelId] = set()
        last_error: ProviderError | None = None
        suggests_outage = may_pass = False
        # A user who sends one bad request again and again must count as one piece of work.
        work_id = UUID(self.admission.user_hash)
        while isinstance(choice := await failover.choose(self.admission, skip=tried), Target):
            # The provider tries the models of the array itself.
            array = choice.models_array(failover.providers[choice.id.provider])
            covered = {choice.id, *(ModelId(choice.id.provider, model) for model in array)}
            limit = first_token_limit(
                deadline - time.monotonic(),
                has_other_model=failover.has_target(self.admission, skip=tried | covered),
                is_probe=choice.is_probe,
            )
            try:
                return await self._call_model(choice, prompt, parse, on_text, deadline, limit)
            except ProviderError as error:
                got_text = bool(self.ended[-1].answer_chars)
                verdict = await failover.report_failure(
                    self.admission, choice, error, work_id=work_id, got_text=got_text
                )
                may_pass |= verdict.could_be_outage
                # One stream that began and then failed ends in an error event, as any other does.
                refused = verdict.suggests_outage and self.ended[-1].http_status != 200
                suggests_outage |= verdict.paused or refused
                last_error = error
            if (
                got_text
                or (last_error.fatal and not verdict.replaced)
                or time.monotonic() >= deadline
            ):
                break
            tried |= {choice.id} if verdict.replaced else covered

        outage = failover.outage(self.admission) if last_error else choice
        # The other routes have released statuses for a model that fails and is not paused.
        is_outage = outage or (suggests_outage and self.admission.route in _CHATS)
        paid = any(call.answer_chars or call.completion_tokens for call in self.ended)
        self.can_be_sent_again = bool(may_pass or is_outage) and not paid
        if is_outage and not paid:
            retry_after = outage.retry_after if isinstance(outage, Outage) else RETRY_AFTER_SECONDS
            raise ModelsUnavailable(retry_after, last_error)
        raise last_error or ProviderError(Failure.UNAVAILABLE)

    async def _call_model(
        self,
        target: Target,
        prompt: Prompt,
        parse: AnswerParser[Result],
        on_text: TextCallback | None,
        deadline: float,
        first_token_seconds: float | None,
    ) -> Result:
        """Calls one model, and once more if it turns out to need tokens for reasoning."""
        provider, tool = self.deps.failover.providers[target.id.provider], prompt.tool
        request = ChatRequest(
            model=target.candidate.model,
            fallback_models=target.models_array(provider),
            context_tokens=target.candidate.context_tokens,
            messages=[Message(*message) for message in prompt.messages],
            max_tokens=prompt.max_tokens,
            timeout_seconds=deadline - time.monotonic(),
            schema=JsonSchema(prompt.schema.name, prompt.schema.schema) if prompt.schema else None,
            tools=[Tool(tool.name, tool.description, tool.schema)] if tool else (),
            trace_id=str(self.admission.trace_id),
        )
        try:
            return await self._make_call(target, request, parse, on_text, first_token_seconds)
        except ProviderError as error:
            assert self._call
            seconds_left = deadline - time.monotonic()
            again = provider.fallback_request(request, error, self._call.receipt)
            if again is None or again.model != request.model or seconds_left <= 0:
                raise
        return await self._make_call(
            target, replace(again, timeout_seconds=seconds_left), parse, on_text
        )

    async def _make_call(
        self,
        target: Target,
        request: ChatRequest,
        parse: AnswerParser[Result],
        on_text: TextCallback | None,
        first_token_seconds: float | None = None,
    ) -> Result:
        failover = self.deps.failover
        provider = failover.providers[target.id.provider]
        call = self._call = provider.call(provider.limit_reasoning(request))
        call.read_interval_seconds = READ_INTERVAL_SECONDS
        draft = draft_usage(
            self.admission,
            request.messages,
            call_id=uuid4(),
            model=request.model,
            candidate=target.candidate,
            fallback_models=request.fallback_models,
            fallback=target.candidate != failover.candidates(self.admission)[0],
            work_id=self.admission.id,
            secret=self.deps.settings.digest_secret,
            at=datetime.now(UTC),
        )
        reporter, seconds = self.deps.reporter, request.timeout_seconds
        report_end = await reporter.track(draft, call, timeout_seconds=seconds)
        pieces: list[str] = []

        def collect(piece: str) -> None:
            if not pieces:
                failover.report_answer(target)
            pieces.append(piece)

        outcome, kept = INVALID, False
        with trace_call(draft, provider, wants_json=request.schema is not None):
            try:
                async with _limit_silence(call, first_token_seconds):
                    if on_text:
                        async with call:
                            async for piece in call:
                                collect(piece)
                                await on_text(piece)
                    else:
                        await call.read(collect)
                if not pieces:  # The answer is only a tool call.
                    failover.report_answer(target)
                result = parse("".join(pieces), call.tool_calls)
                outcome, kept = ANSWERED, True
                log.info("call ended", call_id=draft.id, model=request.model, outcome=outcome)
                return result
            except (ProviderError, BadAnswer) as error:
                outcome = error.kind if isinstance(error, ProviderError) else INVALID
                # A bad key or an empty account needs the operator.
                report = log.error if getattr(error, "fatal", False) else log.warning
                report(
                    "call failed",
                    call_id=draft.id,
                    model=request.model,
                    outcome=outcome,
                    reason=str(error),
                )
                raise
            except asyncio.CancelledError:
                # A client that leaves has had the text that was sent so far.
                outcome, kept = STOPPED, bool(on_text and pieces)
                if not pieces:
                    failover.report_cancelled(target)
                raise
            finally:
                annotate_call(call.receipt, outcome)
                self.ended.append(final_usage(draft, call.receipt, outcome=outcome, kept=kept))
                report_end(self.ended[-1])


@asynccontextmanager
async def _limit_silence(call: Call, seconds: float | None) -> AsyncIterator[None]:
    """Ends the call with a timeout if it has sent no token after so many seconds."""
    if seconds is None:
        yield
        return

    def expire_if_silent() -> None:
        if call.receipt.first_token_seconds is None:
            limit.reschedule(0)

    timer = asyncio.get_running_loop().call_later(seconds, expire_if_silent)
    try:
        async with asyncio.timeout(None) as limit:
            yield
    except TimeoutError:
        raise ProviderError(Failure.TIMEOUT) from None
    finally:
        timer.cancel()
