"""The base and the field types of the training data that apps send."""

import re
from collections import deque
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from itertools import islice
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from paceline_training.span import day_of

# Beyond any measurement, and small enough that no sum or product of a few can overflow.
MAX_NUMBER = 1_000_000_000
MAX_DETAILS = 60
MAX_DETAIL_CHARS = 80

_MAX_DETAILS_SEEN = 200
# Wide enough for any real date, narrow enough that no arithmetic on one can overflow.
_YEARS = range(1970, 3000)
_GAPS = re.compile(r"[\s-]+")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})", re.ASCII)


class Shape(BaseModel):
    """camelCase in JSON, snake_case in Python. Unknown fields are ignored."""

    model_config = ConfigDict(
        alias_generator=to_camel, populate_by_name=True, frozen=True, hide_input_in_errors=True
    )


def keyword(value: object) -> object:
    # A member of an enum comes from code, which spells it right.
    if isinstance(value, StrEnum) or not isinstance(value, str):
        return value
    return _GAPS.sub("_", value.strip().lower())


def _moment(value: object) -> date:
    text = value.isoformat() if isinstance(value, date) else value
    if not isinstance(text, str):
        raise ValueError("must be a date, written as YYYY-MM-DD or an ISO timestamp")
    try:
        moment = _parsed(text.strip().upper())
    except ValueError:
        raise ValueError("must be a real date, written as YYYY-MM-DD or an ISO timestamp") from None
    if moment.year not in _YEARS:
        raise ValueError(f"must be in a year from {_YEARS[0]} to {_YEARS[-1]}")
    return moment


def _calendar_day(value: object) -> date:
    return value if type(value) is date and value.year in _YEARS else day_of(_moment(value))


def _parsed(text: str) -> date:
    if parts := _YEAR_FIRST.fullmatch(text):
        return date(*map(int, parts.groups()))
    if ":" not in text:
        return date.fromisoformat(text)
    moment = datetime.fromisoformat(text)
    # JSON output has no room for seconds in an offset, so the time would change on its way.
    if (moment.utcoffset() or timedelta()) % timedelta(minutes=1):
        raise ValueError
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def _whole(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _flattened(detail: object) -> dict[str, Any]:
    """Values by their dotted path. The shallowest are kept, since those are the summaries."""
    found: dict[str, Any] = {}
    waiting: deque[tuple[str, object]] = deque([("", detail)])
    room = _MAX_DETAILS_SEEN
    while waiting and len(found) < MAX_DETAILS:
        path, value = waiting.popleft()
        if isinstance(value, dict | list):
            inside = value.items() if isinstance(value, dict) else enumerate(value)
            prefix = f"{path}." if path else ""
            waiting.extend((f"{prefix}{key}", item) for key, item in islice(inside, room))
            room -= min(len(value), room)
        elif isinstance(value, str):
            found[path[:MAX_DETAIL_CHARS]] = value[:MAX_DETAIL_CHARS]
        elif isinstance(value, int | float) and abs(value) <= MAX_NUMBER:
            found[path[:MAX_DETAIL_CHARS]] = value
    return found


def unit(description: str) -> Any:
    """An optional field whose unit or meaning its name does not tell."""
    return Field(default=None, description=description)


ANY_SPELLING = BeforeValidator(keyword)
WHOLE = BeforeValidator(_whole)

# Each type spells its own bounds out: one added on top of a validator is lost from JSON schemas.
Number = Annotated[float, Field(strict=True, ge=-MAX_NUMBER, le=MAX_NUMBER)]
Amount = Annotated[float, Field(strict=True, ge=0, le=MAX_NUMBER)]
Positive = Annotated[float, Field(strict=True, gt=0, le=MAX_NUMBER)]
Percent = Annotated[float, Field(strict=True, ge=0, le=100)]
Int = Annotated[int, Field(strict=True, ge=-MAX_NUMBER, le=MAX_NUMBER), WHOLE]
Count = Annotated[int, Field(strict=True, ge=0, le=MAX_NUMBER), WHOLE]
Flag = Annotated[bool, Field(strict=True)]
Label = Annotated[str, Field(max_length=200)]
Note = Annotated[str, Field(max_length=2_000)]
# A date stays a date and a timestamp a timestamp: they count a plan's weeks differently.
Moment = Annotated[
    Annotated[datetime, Field(strict=True)] | Annotated[date, Field(strict=True)],
    BeforeValidator(_moment),
]
CalendarDay = Annotated[date, BeforeValidator(_calendar_day)]
Detail = Annotated[dict[str, Any], BeforeValidator(_flattened, json_schema_input_type=Any)]
