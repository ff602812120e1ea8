"""Getting weeks written, by a model or by the built-in coach. Both go through the same reader."""

from collections.abc import Sequence
from typing import Protocol

from paceline_block_generator.saving import Saver
from paceline_contracts.models import BUILTIN_COACH
from paceline_llm import ChatRequest, Dialect, JsonSchema, Message, Provider, Receipt
from paceline_llm.provider import LastLook
from paceline_training.answer import answer_schema, write_answer
from paceline_training.brief import Brief
from paceline_training.coach import write_weeks
from paceline_training.prompt import system_prompt, user_prompt
from paceline_training.reader import AnswerReader, InvalidAnswer

MAX_ANSWER_TOKENS = 16_000


class Writer(Protocol):
    messages: Sequence[Message]

    @property
    def receipt(self) -> Receipt: ...

    async def write(self, saver: Saver) -> None:
        """Raises ProviderError or InvalidAnswer, having saved every valid week that came."""


class BuiltinWriter:
    messages: Sequence[Message] = ()
    receipt = Receipt(model=BUILTIN_COACH, cost_usd=0)

    def __init__(self, brief: Brief) -> None:
        self._brief = brief

    async def write(self, saver: Saver) -> None:
        reader = AnswerReader(self._brief)
        drafts = reader.feed(write_answer(write_weeks(self._brief)))
        saver.save(drafts + reader.finish(), self.receipt)


class ModelWriter:
    def __init__(
        self,
        provider: Provider,
        brief: Brief,
        *,
        model: str,
        fallback_model: str | None,
        rejection: str | None,
        seconds: float,
        trace_id: str,
        before_sending: LastLook,
    ) -> None:
        self._brief = brief
        self.messages: Sequence[Message] = (
            Message("system", system_prompt(brief)),
            Message("user", user_prompt(brief, rejection)),
        )
        dialect = provider.settings.dialect
        # A small local model writes one session a week unless its server's grammar holds it to
        # the count.
        schema = answer_schema(brief, counted=dialect is Dialect.COMPATIBLE)
        self._call = provider.call(
            ChatRequest(
                model=model,
                fallback_model=fallback_model,
                messages=self.messages,
                schema=JsonSchema("training_weeks", schema),
                max_tokens=MAX_ANSWER_TOKENS,
                timeout_seconds=seconds,
                # Code does the sums, so long reasoning buys little. Only OpenRouter accepts
                # this field for a model that does not reason.
                reasoning_effort="low" if dialect is Dialect.OPENROUTER else None,
                trace_id=trace_id,
            ),
            before_sending=before_sending,
        )

    @property
    def receipt(self) -> Receipt:
        return self._call.receipt

    async def write(self, saver: Saver) -> None:
        reader = AnswerReader(self._brief)
        self._call.on_identified = saver.note

        def take(text: str) -> None:
            if drafts := reader.feed(text):
                saver.save(drafts, self.receipt)

        try:
            await self._call.read(take)
            saver.save(reader.finish(), self.receipt)
        except InvalidAnswer as invalid:
            saver.save(invalid.weeks, self.receipt)
            raise
