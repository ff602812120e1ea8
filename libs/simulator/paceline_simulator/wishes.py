"""What a few patterns can tell of the workout that a runner describes."""

import re
from dataclasses import dataclass

from paceline_training.coaching.pace import one_pace_in

# Each type, the words that name it, and its pace as a share of the runner's mean pace.
_TYPES = (
    ("hill_repeats", r"hill|côte|cuesta", 0.95),
    ("fartlek", r"fartlek", 0.9),
    ("intervals", r"interval|fractionn|speed|\d\s?[x×]\s?\d", 0.82),
    ("tempo", r"tempo|threshold|seuil", 0.88),
    ("long_run", r"\blong", 1.03),
    ("recovery", r"recovery|récup", 1.1),
)
_UNITS = {
    "km": ("distance", 1000),
    "k": ("distance", 1000),
    "min": ("duration", 60),
    "m": ("distance", 1),
    "s": ("duration", 1),
}
_AMOUNT = r"(?<![\d:.,])(\d{1,4}(?:[.,]\d{1,3})?)[\s-]?"
_REPEATS = re.compile(rf"(\d{{1,2}})\s?[x×]\s?{_AMOUNT}({'|'.join(_UNITS)})?")
_USUAL_MINUTES = 45


@dataclass(frozen=True, slots=True)
class Wish:
    run_type: str
    pace: int
    minutes: int
    metres: int | None
    repeats: tuple[int, str, int] | None
    """How many, the type of their goal, and its value."""


def read_wish(text: str, mean_pace: int) -> Wish:
    """Amounts are kept within what a valid workout can hold, whatever the text says."""
    text = text.lower()
    named = ((name, share) for name, words, share in _TYPES if re.search(words, text))
    run_type, share = next(named, ("easy_run", 1.0))
    repeats = None
    if found := _REPEATS.search(text):
        goal, size = _UNITS[found[3] or "m"]
        repeats = (int(found[1]) or 1, goal, _bounded(_number(found[2]) * size, 15, 20_000))
    minutes, km = (re.search(_AMOUNT + unit, text) for unit in ("min", r"km?\b"))
    return Wish(
        run_type=run_type,
        pace=one_pace_in(text) or round(mean_pace * share),
        minutes=_bounded(_number(minutes[1]), 5, 360) if minutes else _USUAL_MINUTES,
        metres=_bounded(_number(km[1]) * 1000, 100, 100_000) if km else None,
        repeats=repeats,
    )


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _bounded(value: float, least: int, most: int) -> int:
    return min(max(round(value), least), most)
