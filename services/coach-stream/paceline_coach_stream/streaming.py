"""Answers the streamed routes. Only a complete answer ends in `[DONE]`."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from paceline_coach_stream.errors import message_for
from paceline_coach_stream.model_calls import AnswerParser, ModelCalls
from paceline_coach_stream.publisher import FramePublisher
from paceline_contracts.base import ApiModel
from paceline_contracts.chat import ChatFrame, ChatV2Request, PromptRequest
from paceline_contracts.coach import DONE, CoachRequest, ContentFrame, ErrorFrame
from paceline_contracts.errors import api_error
from paceline_contracts.messages.frames import event_data
from paceline_llm import ProviderError, ToolCall
from paceline_training.coaching.prompt import BadAnswer, Prompt


async def coach(calls: ModelCalls, body: CoachRequest, publisher: FramePublisher) -> str:
    def with_model(frame: ApiModel) -> ApiModel:
        return (
            frame.model_copy(update={"model": calls.answered_by}) if body.include_model else frame
        )

    def content(content: str) -> ApiModel:
        return with_model(ContentFrame(content=content))

    def parse(text: str, tools: Sequence[ToolCall]) -> ApiModel | None:
        if tools:
            return with_model(body.function_result(tools[0].name, tools[0].arguments))
        return _require_text(text, tools)

    return await _stream(calls, body.ask(datetime.now(UTC)), publisher, content, parse)


async def chat(
    calls: ModelCalls, body: PromptRequest | ChatV2Request, publisher: FramePublisher
) -> str:
    return await _stream(calls, body.ask(datetime.now(UTC)), publisher, ChatFrame, _require_text)


async def _stream(
    calls: ModelCalls,
    prompt: Prompt,
    publisher: FramePublisher,
    frame: Callable[..., ApiModel],
    parse: AnswerParser[ApiModel | None],
) -> str:
    """Returns the payload of the last frame."""

    async def on_text(text: str) -> None:
        await publisher.send(_payload(frame(content=text)), last=False)

    seconds = calls.deps.settings.call_timeout_seconds
    try:
        final_event = await calls.ask(prompt, parse, seconds=seconds, on_text=on_text)
    except (ProviderError, BadAnswer) as error:
        # While no frame has been sent, an HTTP error can be.
        if not calls.ended or calls.ended[-1].http_status != 200:
            raise api_error(500, message_for(error)) from None
        return _payload(ErrorFrame(message=message_for(error)))
    if final_event:
        await publisher.send(_payload(final_event), last=False)
    return DONE


def _require_text(text: str, _tools: Sequence[ToolCall]) -> ApiModel | None:
    if not text.strip():
        raise BadAnswer("The answer is blank.")
    return None


def _payload(frame: ApiModel) -> str:
    return event_data(frame.to_json())
