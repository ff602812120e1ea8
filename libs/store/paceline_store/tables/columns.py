"""The metadata, the clock and the kinds of column that all tables share."""

from typing import Any

from sqlalchemy import (
    BindParameter,
    Column,
    ColumnElement,
    DateTime,
    Double,
    Integer,
    Interval,
    MetaData,
    Text,
    cast,
    func,
    literal_column,
)

metadata = MetaData()

# Every time that two processes compare is read from this one clock.
NOW = func.clock_timestamp(type_=DateTime(timezone=True))
# The same clock, read once. Postgres cannot search an index with `NOW`, which changes as it runs.
STATEMENT_START = func.statement_timestamp(type_=DateTime(timezone=True))


def seconds_from_now(seconds: float | BindParameter[Any]) -> ColumnElement[Any]:
    return NOW + cast(seconds, Double) * literal_column("interval '1 second'", Interval)


def time_column(name: str, *, key: str | None = None, nullable: bool = True) -> Column[Any]:
    return Column(name, DateTime(timezone=True), key=key, nullable=nullable)


def stamp_column(name: str) -> Column[Any]:
    """Returns a column that defaults to the time of the insert."""
    return Column(name, DateTime(timezone=True), nullable=False, server_default=NOW)


def counter_column(name: str, *, key: str | None = None) -> Column[int]:
    return Column(name, Integer, key=key, nullable=False, server_default="0")


def traceparent_column() -> Column[str]:
    """The W3C `traceparent` under which the row's work goes on. Unset if it is not traced."""
    return Column("traceparent", Text)
