"""What all tables are made of."""

from datetime import timedelta
from typing import Any

from sqlalchemy import Column, ColumnElement, DateTime, Double, Integer, MetaData, bindparam, func

metadata = MetaData()

# Every time that two processes compare is read from this one clock.
NOW = func.clock_timestamp(type_=DateTime(timezone=True))


def seconds_from_now(seconds: float) -> ColumnElement[Any]:
    return NOW + timedelta(seconds=seconds)


def in_seconds(name: str) -> ColumnElement[Any]:
    """As `seconds_from_now`, for a statement that is built once."""
    return NOW + func.make_interval(0, 0, 0, 0, 0, 0, bindparam(name, type_=Double))


def time_column(name: str, *, nullable: bool = True) -> Column[Any]:
    return Column(name, DateTime(timezone=True), nullable=nullable)


def stamp_column(name: str) -> Column[Any]:
    return Column(name, DateTime(timezone=True), nullable=False, server_default=NOW)


def counter_column(name: str) -> Column[int]:
    return Column(name, Integer, nullable=False, server_default="0")
