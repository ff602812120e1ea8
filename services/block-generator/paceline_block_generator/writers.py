"""Writes a block's weeks, with a model or with the built-in coach. Both use the same parser."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from paceline_block_generator.week_saver import WeekSaver
from paceline_contracts.coaching import Coaching
from paceline_contracts.models import BUILTIN_COACH
from paceline_contracts.work_size import MAX_BLOCK_TOKENS, block_output_cap
from paceline_failover.rules import Target
from paceline_llm import (
    ChatRequest,
    Dialect,
    JsonSchema,
    Message,
    Provider,
    ProviderSettings,
    Receipt,
)
from paceline_llm.provider import BeforeSendHook
from paceline_training.answer import answer_schema, write_answer
from paceline_training.brief import Brief
from paceline_training.coach import write_weeks
from paceline_training.drafting.response_format import ordered_answer_schema
from paceline_training.prompt import system_prompt, user_prompt
from paceline_training.reader import AnswerReader, InvalidAnswer

# Nobody watches a plan's tokens. This is how late a week may be saved.
READ_INTERVAL_SECONDS = 0.1


def output_cap(brief: Brief, *, after_rejection: bool) -> int:
    """Returns the most tokens that an answer may have. The provider fits it to the context.

    A small cap matters, because providers count it against rate limits and reserve credit for it.
    """
    if after_rejection:  # The last answer may have been cut off by the cap.
        return MAX_BLOCK_TOKENS
    return block_output_cap(sum(week.runs for week in brief.weeks))


def _schema_for(brief: Brief, settings: ProviderSettings) -> dict[str, Any]:
    """Returns the strictest schema that the server is likely to accept. Small models need it."""
    if settings.may_be_self_hosted:
        return ordered_answer_schema(brief)
    return answer_schema(brief, counted=settings.dialect is Dialect.COMPATIBLE)


class Writer(Protocol):
    model: str
    fallback_models: Sequence[str]
    messages: Sequence[Message]

    @property
    def receipt(self) -> Receipt: ...

    async def write(self, saver: WeekSaver) -> None:
        """Saves each valid week as it arrives. May then raise ProviderError or InvalidAnswer."""


class BuiltinWriter:
    model = BUILTIN_COACH
    fallback_models: Sequence[str] = ()
    messages: Sequence[Message] = ()
    receipt = Receipt(model=BUILTIN_COACH, cost_usd=0)

    def __init__(self, brief: Brief) -> None:
        self._brief = brief

    async def write(self, saver: WeekSaver) -> None:
        reader = AnswerReader(self._brief)
        drafts = reader.feed(write_answer(write_weeks(self._brief)))
        saver.save_weeks(drafts + reader.finish(), self.receipt)


class ModelWriter:
    def __init__(
        self,
        provider: Provider,
        brief: Brief,
        target: Target,
        *,
        coaching: Coaching,
        rejection: str | None,
        seconds: float,
        trace_id: str,
        before_sending: BeforeSendHook,
        on_first_text: Callable[[], None],
    ) -> None:
        self.model = target.candidate.model
        self.fallback_models: Sequence[str] = target.models_array(provider)
        self._on_first_text: Callable[[], None] | None = on_first_text
        self._brief = brief
        self.messages: Sequence[Message] = (
            Message("system", system_prompt(brief, coaching.instructions)),
            Message("user", user_prompt(brief, rejection)),
        )
        dialect = provider.settings.dialect
        self._call = provider.call(
            ChatRequest(
                model=self.model,
                fallback_models=self.fallback_models,
                context_tokens=target.candidate.context_tokens,
                messages=self.messages,
                schema=JsonSchema("training_weeks", _schema_for(brief, provider.settings)),
                max_tokens=output_cap(brief, after_rejection=rejection is not None),
                timeout_seconds=seconds,
                # Code computes the distances, so little reasoning is needed. Only OpenRouter
                # accepts this field for a model that does not reason.
                reasoning_effort="low" if dialect is Dialect.OPENROUTER else None,
                trace_id=trace_id,
            ),
            before_sending=before_sending,
        )

    @property
    def receipt(self) -> Receipt:
        return self._call.receipt

    async def write(self, saver: WeekSaver) -> None:
        reader = AnswerReader(self._brief)
        self._call.on_identified = saver.save_provider_id
        self._call.read_interval_seconds = READ_INTERVAL_SECONDS
        sessions_left = sum(week.runs for week in self._brief.weeks)

        def on_text(text: str) -> None:
            nonlocal sessions_left
            # Each session ends in a brace. The runner waits for the last, so it is read at once.
            sessions_left -= text.count("}")
            if sessions_left <= 1:
                self._call.read_interval_seconds = 0
            if self._on_first_text:
                self._on_first_text()
                self._on_first_text = None
            if drafts := reader.feed(text):
                saver.save_weeks(drafts, self.receipt)

        try:
            await self._call.read(on_text)
            saver.save_weeks(reader.finish(), self.receipt)
        except InvalidAnswer as invalid:
            saver.save_weeks(invalid.weeks, self.receipt)
            raise
