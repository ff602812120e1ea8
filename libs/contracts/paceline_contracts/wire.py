"""The base of every body and message, and field types that read input as people write it."""

import re
from datetime import UTC, date, datetime
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Strict
from pydantic.alias_generators import to_camel

# Wide enough for any real date, narrow enough that no arithmetic on one can overflow.
_YEARS = range(1970, 3000)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})", re.ASCII)


class Wire(BaseModel):
    """camelCase in JSON, snake_case in Python. Unknown fields are ignored, absent ones omitted."""

    model_config = ConfigDict(
        alias_generator=to_camel, populate_by_name=True, frozen=True, hide_input_in_errors=True
    )

    shows_null: ClassVar[bool] = False

    def to_wire(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_none=not self.shows_null)

    def to_json(self) -> bytes:
        return self.model_dump_json(by_alias=True, exclude_none=not self.shows_null).encode()


class SnakeCase(Wire):
    """For the few bodies whose other party writes snake_case, and expects to see nulls."""

    model_config = ConfigDict(alias_generator=None)
    shows_null = True


def _whole(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _keyword(value: object) -> object:
    return re.sub(r"[\s-]+", "_", value.strip().lower()) if isinstance(value, str) else value


def _moment(value: object) -> date | datetime:
    if isinstance(value, date):
        value = value.isoformat()
    if not isinstance(value, str):
        raise ValueError("must be a date, written as YYYY-MM-DD")
    text = value.strip().upper()
    moment: date | datetime
    try:
        if parts := _YEAR_FIRST.fullmatch(text):
            moment = date(*map(int, parts.groups()))
        elif ":" in text:
            moment = datetime.fromisoformat(text)
            moment = moment.replace(tzinfo=moment.tzinfo or UTC)
        else:
            moment = date.fromisoformat(text)
    except ValueError:
        raise ValueError("must be a real date, written as YYYY-MM-DD or an ISO timestamp") from None
    if moment.year not in _YEARS:
        raise ValueError(f"must be in a year from {_YEARS[0]} to {_YEARS[-1]}")
    return moment


Int = Annotated[int, Strict(), BeforeValidator(_whole)]
Number = Annotated[float, Strict()]
# A date stays a date and a timestamp a timestamp: they count a plan's weeks differently.
Moment = Annotated[
    Annotated[datetime, Strict()] | Annotated[date, Strict()], BeforeValidator(_moment)
]
ANY_SPELLING = BeforeValidator(_keyword)
