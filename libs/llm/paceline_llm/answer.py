"""Adds frames up to an answer, and judges whether that answer is whole."""

from paceline_llm.errors import Failure, ProviderError, classify
from paceline_llm.receipt import Receipt, with_usage
from paceline_llm.tool_calls import ToolCallJoiner
from paceline_llm.unwrap import FenceFilter, ThinkingFilter
from paceline_llm.wire import JsonObject, as_label, as_object, as_objects, as_text

# Some servers never give a reason. One that is not listed, such as vLLM's `abort`, is a cut.
_WHOLE_FINISHES = {None, "stop", "tool_calls", "eos", "end_turn"}
_FAILURE_OF_FINISH: dict[str | None, Failure] = {
    "length": Failure.LENGTH,
    "content_filter": Failure.REFUSED,
    "error": Failure.UNAVAILABLE,
}


class Answer:
    def __init__(self, *, expect_json: bool) -> None:
        self.receipt = Receipt()
        self.tools = ToolCallJoiner()
        self.chars = 0
        self.begun = False
        self.error: ProviderError | None = None
        self._thinking = ThinkingFilter()
        self._fence = FenceFilter() if expect_json else None
        self._refused = False

    def take(self, frame: JsonObject) -> str:
        """Returns the frame's text, which counts even beside a finish reason or an error."""
        choices = frame.get("choices")
        choice = as_object(choices[0]) if choices and isinstance(choices, list) else {}
        self._note(frame, choice)
        if error := frame.get("error") or choice.get("error"):
            self.error = classify(as_object(error))

        delta = as_object(choice.get("delta") or choice.get("message"))
        content, tool_calls = delta.get("content"), delta.get("tool_calls")
        tool_pieces = as_objects(tool_calls) if tool_calls else ()
        if content and not isinstance(content, str):
            raise ProviderError(Failure.MALFORMED)
        for piece in tool_pieces:
            self.tools.add(piece)
        self._refused = self._refused or bool(delta.get("refusal"))
        self.begun = self.begun or bool(content or tool_pieces)
        return self._hand_out(self._thinking.feed(as_text(content)))

    def finish(self) -> str:
        return self._hand_out(self._thinking.finish())

    def failure(self, *, ended: bool) -> ProviderError | None:
        """`ended` says whether the response reached its end marker."""
        finish = self.receipt.finish_reason
        if self.error:
            return self.error
        if finish not in _WHOLE_FINISHES:
            return ProviderError(_FAILURE_OF_FINISH.get(finish, Failure.CUT))
        if self._refused:
            return ProviderError(Failure.REFUSED)
        if not ended:
            return ProviderError(Failure.CUT)
        if not self.chars and not self.tools.calls:
            return ProviderError(Failure.EMPTY)
        return None

    def _hand_out(self, text: str) -> str:
        if self._fence:
            text = self._fence.feed(text)
        self.chars += len(text)
        return text

    def _note(self, frame: JsonObject, choice: JsonObject) -> None:
        receipt, model, finish = self.receipt, frame.get("model"), choice.get("finish_reason")
        # Nearly every frame repeats the model and says nothing new.
        if model != receipt.model and (label := as_label(model)):
            receipt = receipt._replace(model=label)
        if not receipt.provider_call_id and (call_id := as_label(frame.get("id"))):
            receipt = receipt._replace(provider_call_id=call_id)
        # A later frame that says `stop` must not turn a failed answer into a whole one.
        if finish and receipt.finish_reason in _WHOLE_FINISHES and (label := as_label(finish)):
            receipt = receipt._replace(finish_reason=label)
        if (usage := frame.get("usage")) and isinstance(usage, dict):
            receipt = with_usage(receipt, usage)
        self.receipt = receipt
