"""Chooses the text of an answer: a block of a plan, a coaching answer or a fixed text."""

from dataclasses import dataclass

from paceline_simulator.faults import Fault, FaultKind
from paceline_simulator.protocol.request import ChatBody
from paceline_simulator.responses.coaching import NOTICE, coaching_text
from paceline_simulator.responses.plans import write_block
from paceline_simulator.simulation import Configuration
from paceline_training.brief import Brief

# It is not all ASCII, so that `split_utf8` has characters to split.
PLAIN_TEXT = f"{NOTICE} Enjoy your run 🏃 and the café after it."

_NOT_JSON = "Here is a simulated plan: run often, mostly slowly, and rest before the race."
_WRAPPERS: dict[FaultKind | None, tuple[str, str]] = {
    FaultKind.FENCED: ("```json\n", "\n```"),
    FaultKind.THINKING: ('<think>Simulated thought, with a {"brace": 1} in it.</think>\n\n', ""),
    FaultKind.LONE_THINK_CLOSE: ('Simulated thought, with a {"brace": 1} in it.\n</think>\n\n', ""),
}


@dataclass(frozen=True, slots=True)
class AnswerText:
    text: str
    week_ends: tuple[tuple[int, int], ...] = ()
    """The number of each valid week, and the offset in `text` at which that week ends."""

    def interruption_offset(self, weeks: int) -> int:
        """Returns the middle of the week after the first `weeks`, or else the last week's end."""
        if not self.week_ends:
            return len(self.text) // 2
        ends = [0, *(end for _, end in self.week_ends)]
        return (ends[weeks] + ends[weeks + 1]) // 2 if weeks + 1 < len(ends) else ends[-1]


def plain_text(repeats: int) -> str:
    return " ".join([PLAIN_TEXT] * repeats)


def write_text(
    chat: ChatBody, brief: Brief | None, fault: Fault | None, configuration: Configuration
) -> AnswerText:
    kind = fault.kind if fault else None
    if kind is FaultKind.NOT_JSON:
        return AnswerText(_NOT_JSON)
    before, after = _WRAPPERS.get(kind, ("", ""))
    if brief is None:
        text = coaching_text(chat, configuration.coach_text)
        return AnswerText(before + (text or plain_text(configuration.plain_text_repeats)) + after)
    block, ends = write_block(brief, fault)
    week_ends = tuple((week, len(before) + end) for week, end in ends.items())
    return AnswerText(before + block + after, week_ends)
