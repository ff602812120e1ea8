"""SQLAlchemy writes a statement, and asyncpg runs it.

SQLAlchemy's engine and pool add CPU to every statement. One that is built once, with `bindparam`
for what varies, is cheaper again: use that wherever every plan or request passes.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import asyncpg
from pydantic_core import to_json
from sqlalchemy import Executable, Table, TextClause, text
from sqlalchemy.dialects.postgresql.asyncpg import PGDialect_asyncpg

_DIALECT = PGDialect_asyncpg(  # type: ignore[no-untyped-call]
    paramstyle="numeric_dollar", json_serializer=lambda value: to_json(value).decode()
)
_MAX_SHAPES = 1_000

# For one run of a statement, or for one run each: all in one round trip, and all or none.
Values = Mapping[str, Any] | Sequence[Mapping[str, Any]] | None


class Record(asyncpg.Record):
    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


Connection: TypeAlias = "asyncpg.Connection[Record]"


class Rows(list[Record]):
    # Those returned or, if the statement returns none, those changed. Unset for a run each.
    rowcount: int

    def one(self) -> Record:
        (row,) = self
        return row

    def one_or_none(self) -> Record | None:
        return self.one() if self else None

    def scalar(self) -> Any:
        return self[0][0] if self else None

    def scalars(self) -> list[Any]:
        return [row[0] for row in self]

    def mappings(self) -> list[dict[str, Any]]:
        return [dict(row) for row in self]


class _Shape:
    """All statements that differ only in their values."""

    def __init__(self, statement: Any, key: Any, names: Sequence[str]) -> None:
        self._compiled = statement.compile(dialect=_DIALECT, cache_key=key, column_keys=names)
        self.sql: str = self._compiled.string
        self._expands = bool(self._compiled.post_compile_params)
        self._processors = [
            (name, self._compiled.binds[name].type.dialect_impl(_DIALECT).bind_processor(_DIALECT))
            for name in self._compiled.positiontup
        ]
        self.returns_rows = not statement.is_dml or len(statement.exported_columns) > 0

    def bind(self, key: Any, values: Mapping[str, Any] | None) -> tuple[str, Sequence[Any]]:
        known = self._compiled.construct_params(
            values, extracted_parameters=key and key.bindparams, escape_names=False
        )
        if not self._expands:
            return self.sql, _processed(known, self._processors)
        # A list after IN becomes one parameter for each of its items.
        state = self._compiled.construct_expanded_state(known)
        processors = dict(self._processors) | dict(state.processors)
        in_order = [(name, processors.get(name)) for name in state.positiontup]
        return state.statement, _processed(state.parameters, in_order)

    def bind_each(self, key: Any, runs: Sequence[Mapping[str, Any]]) -> list[Sequence[Any]]:
        # What the statement itself holds is the same in every run. Nothing else may carry over.
        assert all(values.keys() == runs[0].keys() for values in runs)
        first = self._compiled.construct_params(
            runs[0], extracted_parameters=key and key.bindparams, escape_names=False
        )
        return [_processed({**first, **values}, self._processors) for values in runs]


def _processed(
    values: Mapping[str, Any], processors: Iterable[tuple[str, Callable[[Any], Any] | None]]
) -> list[Any]:
    return [process(values[name]) if process else values[name] for name, process in processors]


_shapes: dict[object, _Shape] = {}


def _shape_of(statement: Any, names: tuple[str, ...]) -> tuple[_Shape, Any]:
    key = statement._generate_cache_key()
    if key is None:  # SQLAlchemy cannot tell its shape, as for an insert of several rows.
        return _Shape(statement, None, names), None
    if (shape := _shapes.get((key.key, names))) is None:
        if len(_shapes) >= _MAX_SHAPES:
            _shapes.clear()
        shape = _shapes[key.key, names] = _Shape(statement, key, names)
    return shape, key


async def run(connection: Connection, statement: Executable, values: Values = None) -> Rows:
    rows = Rows()
    if isinstance(values, Sequence):
        if values:
            shape, key = _shape_of(statement, tuple(values[0]))
            rows += await connection.fetchmany(shape.sql, shape.bind_each(key, values))
        return rows
    shape, key = _shape_of(statement, tuple(values or ()))
    sql, arguments = shape.bind(key, values)
    if shape.returns_rows:
        rows += await connection.fetch(sql, *arguments)
        rows.rowcount = len(rows)
    else:
        rows.rowcount = int((await connection.execute(sql, *arguments)).rpartition(" ")[2])
    return rows


def insert_all(table: Table, *columns: str, then: str = "") -> TextClause:
    """Inserts any number of rows as one, for far less than a run each. Its values are `as_rows`."""
    names = ", ".join(columns)
    rows = f"json_populate_recordset(CAST(NULL AS {table.name}), :rows) AS given"
    return text(f"INSERT INTO {table.name} ({names}) SELECT {names} FROM {rows} {then}")


def as_rows(rows: Sequence[object]) -> dict[str, str]:
    """Each row is a mapping, a dataclass or a model, with the columns' names."""
    return {"rows": to_json(rows, by_alias=False).decode()}
