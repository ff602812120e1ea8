"""The compact form in which a coach answers.

    {"w5":[{"t":"tempo","km":8,"r":2,"s":600,"n":"Name","d":"A sentence."}, ...],"w6":[...]}

Weeks are keys rather than items, because a strict schema can require keys but cannot count
items: a provider that enforces it cannot skip, repeat or misnumber a week.
"""

import json
from collections.abc import Sequence
from enum import StrEnum
from functools import cache
from typing import Any

from paceline_training.brief import Brief
from paceline_training.schemas import closed_object
from paceline_training.values import Value


class Kind(StrEnum):
    EASY = "easy"
    RECOVERY = "recovery"
    STRIDES = "strides"
    RUN_WALK = "run_walk"
    CROSS = "cross"
    LONG = "long"
    LONG_FAST = "long_fast"
    HIKE = "hike"
    PROGRESSION = "progression"
    TEMPO = "tempo"
    GOAL = "goal"
    INTERVALS = "intervals"
    SPEED = "speed"
    HILLS = "hills"
    FARTLEK = "fartlek"


LONG_KINDS = frozenset({Kind.LONG, Kind.LONG_FAST, Kind.HIKE})
QUALITY_KINDS = frozenset(
    {Kind.PROGRESSION, Kind.TEMPO, Kind.GOAL, Kind.INTERVALS, Kind.SPEED, Kind.HILLS, Kind.FARTLEK}
)
"""These need a quality day. A fast long run counts as quality too, but on the long day."""
REPEATED_KINDS = QUALITY_KINDS | {Kind.LONG_FAST}
"""These have a hard part, given as repeats of a distance or a time."""


class SessionDraft(Value):
    """A coach's wish for one session. Whatever is left out, code fills in."""

    kind: Kind
    km: float = 0
    """The whole run, with warm-up and cool-down."""
    repeats: int | None = None
    metres: int | None = None
    """Of one repeat; or else `seconds`."""
    seconds: int | None = None
    name: str = ""
    description: str = ""


class WeekDraft(Value):
    number: int
    sessions: tuple[SessionDraft, ...]
    """Without the race, which code places."""


def answer_schema(brief: Brief, *, counted: bool = False) -> dict[str, Any]:
    """A JSON schema within what both OpenAI's and Anthropic's strict modes accept.

    `counted` goes beyond that, and fixes the number of each week's sessions.
    """
    sessions = _session_schemas()
    if counted:
        items = {"type": "array", "items": {"$ref": "#/$defs/session"}}
        weeks = {
            f"w{week.number}": items | {"minItems": week.runs, "maxItems": week.runs}
            for week in brief.weeks
        }
        return {**closed_object(**weeks), "$defs": {"session": {"anyOf": sessions}}}
    return {
        **closed_object(
            **{f"w{number}": {"$ref": "#/$defs/week"} for number in brief.week_numbers}
        ),
        "$defs": {"week": {"type": "array", "items": {"anyOf": sessions}}},
    }


def write_answer(drafts: Sequence[WeekDraft]) -> str:
    # Written member by member, so that a repeated week stays repeated, as a model's would.
    weeks = (
        f'"w{draft.number}":{_minified([_written(session) for session in draft.sessions])}'
        for draft in drafts
    )
    return "{" + ",".join(weeks) + "}"


@cache
def _session_schemas() -> list[dict[str, Any]]:
    # Strict modes require every key, so one shape for all would pad each easy run with nulls.
    return [
        _session_schema(set(Kind) - REPEATED_KINDS),
        _session_schema(set(REPEATED_KINDS), "r", "m"),
        _session_schema(set(REPEATED_KINDS), "r", "s"),
    ]


def _session_schema(kinds: set[Kind], *counts: str) -> dict[str, Any]:
    return closed_object(
        t={"type": "string", "enum": [kind.value for kind in Kind if kind in kinds]},
        km={"type": "number"},
        **{key: {"type": "integer"} for key in counts},
        n={"type": "string"},
        d={"type": "string"},
    )


def _written(session: SessionDraft) -> dict[str, object]:
    fields = {
        "t": session.kind,
        "km": int(session.km) if session.km % 1 == 0 else session.km,
        "r": session.repeats,
        "m": session.metres,
        "s": session.seconds,
        "n": session.name,
        "d": session.description,
    }
    return {key: value for key, value in fields.items() if value is not None}


def _minified(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
