"""The text of an answer, good or spoiled, and where each of its weeks ends."""

from dataclasses import dataclass
from itertools import accumulate
from typing import cast

from paceline_simulator.chat import Chat
from paceline_simulator.coaching import NOTICE, coaching_text
from paceline_simulator.faults import Fault, FaultKind
from paceline_training.answer import Kind, SessionDraft, WeekDraft, write_answer
from paceline_training.brief import Brief
from paceline_training.coach import write_weeks
from paceline_training.prompt import read_brief

# Not all ASCII, so that `split_utf8` has characters to split.
PLAIN_TEXT = f"{NOTICE} Enjoy your run 🏃 and the café after it."

_NOT_JSON = "Here is a simulated plan: run often, mostly slowly, and rest before the race."
_UNKNOWN_SESSION = SessionDraft.model_construct(kind=cast(Kind, "aqua_dance"), km=5)
_BEYOND_ANY_PLAN = 100
_WRAPPERS: dict[FaultKind | None, tuple[str, str]] = {
    FaultKind.FENCED: ("```json\n", "\n```"),
    FaultKind.THINKING: ('<think>Simulated thought, with a {"brace": 1} in it.</think>\n\n', ""),
}


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    week_ends: tuple[tuple[int, int], ...] = ()
    """The number of each valid week, and the offset in `text` at which it is whole."""

    def middle_after(self, weeks: int) -> int:
        """Half way through the week that follows so many; the last one's end if none does."""
        if not self.week_ends:
            return len(self.text) // 2
        ends = [0, *(end for _, end in self.week_ends)]
        return (ends[weeks] + ends[weeks + 1]) // 2 if weeks + 1 < len(ends) else ends[-1]


def plain_text(repeats: int) -> str:
    return " ".join([PLAIN_TEXT] * repeats)


def find_brief(chat: Chat) -> Brief | None:
    briefs = (read_brief(each.content) for each in reversed(chat.messages) if each.role == "user")
    return next(filter(None, briefs), None)


def write(chat: Chat, brief: Brief | None, fault: Fault | None, *, repeats: int = 1) -> Answer:
    kind = fault.kind if fault else None
    if kind is FaultKind.NOT_JSON:
        return Answer(_NOT_JSON)
    before, after = _WRAPPERS.get(kind, ("", ""))
    if brief is None:
        return Answer(before + (coaching_text(chat) or plain_text(repeats)) + after)

    good = write_weeks(brief)
    drafts = _spoiled(good, fault) if fault else good
    members = [write_answer([draft])[1:-1] for draft in drafts]
    ends = accumulate(len(member) + 1 for member in members)
    week_ends = tuple(
        (draft.number, len(before) + end)
        for draft, unspoiled, end in zip(drafts, good, ends, strict=False)
        if draft is unspoiled
    )
    return Answer(f"{before}{{{','.join(members)}}}{after}", week_ends)


def _spoiled(drafts: list[WeekDraft], fault: Fault) -> list[WeekDraft]:
    at = min(fault.after_weeks, len(drafts) - 1)
    match fault.kind:
        case FaultKind.MISSING_WEEK:
            return drafts[:-1]
        case FaultKind.MISNUMBERED_WEEKS:
            return drafts[:at] + [
                draft.model_copy(update={"number": draft.number + _BEYOND_ANY_PLAN})
                for draft in drafts[at:]
            ]
        case FaultKind.UNKNOWN_SESSION:
            sessions = (_UNKNOWN_SESSION, *drafts[at].sessions[1:])
            spoiled = drafts[at].model_copy(update={"sessions": sessions})
            return [*drafts[:at], spoiled, *drafts[at + 1 :]]
        case _:
            return drafts
