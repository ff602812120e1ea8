"""The SQL that says what a call adds to a report, for the reports and for the daily totals."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Date,
    FromClause,
    Integer,
    Numeric,
    Select,
    Table,
    case,
    cast,
    func,
    literal_column,
    select,
    true,
)

from paceline_contracts.messages.usage import ANSWERED, STOPPED
from paceline_contracts.models import DEFAULT_PROVIDER
from paceline_contracts.quota import DEFAULT_TIER
from paceline_quota.usage.latency import histogram_of
from paceline_store.tables.quota import draft_quality, usage
from paceline_store.tables.usage_totals import COUNTS, DOLLARS, call_changes, quality_changes
from paceline_training.core.draft import Repair

REPAIRS = tuple(each.value for each in Repair)
# Each has a column in the totals. The repairs share one.
COLUMN_SUMS = (*COUNTS, *DOLLARS, "latencies")
SUMS = (*COLUMN_SUMS, *REPAIRS)

Expression = ColumnElement[Any]
# Rows with a day, the labels and each of `SUMS`, in which a null stands for zero.
Figures = Select[*tuple[Any, ...]]
# Takes `usage` or its table of changes, and returns the condition for the calls that are wanted.
CallFilter = Callable[[Table], ColumnElement[bool]]

_ZERO, _ONE = literal_column("0", Integer), literal_column("1", Integer)


def stored_figures(wanted: CallFilter) -> Figures:
    """Returns a row for each stored call."""
    calls = usage.outerjoin(draft_quality, draft_quality.c.call_id == usage.c.id)
    return (
        select(*_columns(usage, None, draft_quality, None)).select_from(calls).where(wanted(usage))
    )


def pending_figures(wanted: CallFilter, *, sign: int = 1) -> list[Figures]:
    """Returns rows that add up to the difference between the stored calls and the totals.

    A call and its quality can change in either order, or at once. So a changed call is taken with
    its present quality, and a changed quality with the call as it was before its changes.
    """
    call_sign, quality_sign = call_changes.c.sign * sign, quality_changes.c.sign * sign
    quality = _rows_of_call(draft_quality.c.call_id, call_changes.c.id)
    stored_call = _rows_of_call(usage.c.id, quality_changes.c.call_id, wanted(usage))
    return [
        select(*_columns(call_changes, call_sign, quality, call_sign))
        .select_from(call_changes.outerjoin(quality, true()))
        .where(wanted(call_changes)),
        select(*_columns(stored_call, _ZERO, quality_changes, quality_sign)).select_from(
            quality_changes.join(stored_call, true())
        ),
        select(*_columns(call_changes, _ZERO, quality_changes, -call_changes.c.sign * quality_sign))
        .join_from(call_changes, quality_changes, call_changes.c.id == quality_changes.c.call_id)
        .where(wanted(call_changes)),
    ]


def labels_of(calls: FromClause) -> dict[str, Expression]:
    """Returns the day and the labels by which calls are grouped."""
    call = calls.c
    # A row of the first release has no `billed_model`, and its call had one fallback at most.
    fallback_model = case((call.fallback & (call.answered_by != call.model), call.fallback_model))
    provider = case((call.model.startswith("builtin/"), "builtin"), else_=DEFAULT_PROVIDER)
    return {
        "day": cast(func.timezone("UTC", call.at), Date),
        "route": call.route,
        "model": func.coalesce(call.answered_by, call.model),
        "model_id": func.coalesce(call.billed_model, fallback_model, call.model),
        "provider": func.coalesce(call.provider, provider),
        "tier": func.coalesce(call.tier, DEFAULT_TIER),
        "app_key": func.coalesce(call.app_key_label, "unknown"),
    }


def repairs_in(repairs: Expression) -> dict[str, Expression]:
    """Returns the number of sessions for each kind of repair."""
    return {name: cast(repairs[name].astext, BigInteger) for name in REPAIRS}


def _rows_of_call(key: Expression, call_id: Expression, *wanted: Expression) -> FromClause:
    # The limit keeps Postgres to the primary key. It would otherwise read the whole table
    # whenever it overestimates the number of changes.
    found = select(key.table).where(key == call_id, *wanted).correlate(call_id.table)
    return found.limit(_ONE).lateral()


def _columns(
    calls: FromClause,
    call_weight: Expression | None,
    quality: FromClause,
    quality_weight: Expression | None,
) -> list[Expression]:
    """A weight multiplies the figures that come from the call, or from its quality."""
    call = calls.c
    cost = cast(call.cost_usd, Numeric)
    of_call = {
        "calls": _ONE,
        "failed_calls": cast(call.outcome.not_in((ANSWERED, STOPPED)), Integer),
        "fallbacks": cast(call.fallback, Integer),
        "prompt_tokens": call.prompt_tokens,
        "completion_tokens": call.completion_tokens,
        "calls_of_unknown_cost": cast(call.cost_usd.is_(None), Integer),
        "calls_of_estimated_cost": cast(call.cost_estimated, Integer),
        "cost_usd": cost,
        "estimated_usd": case((call.cost_estimated, cost)),
        "discarded_usd": cost * (_ONE - cast(call.kept, Numeric)),
        "latencies": histogram_of(call.seconds),
    }
    of_quality = {
        "sessions": quality.c.sessions,
        "as_written": quality.c.as_written,
        **repairs_in(quality.c.repairs),
    }
    columns = labels_of(calls)
    for figures, weight in ((of_call, call_weight), (of_quality, quality_weight)):
        columns |= {
            name: each if weight is None else each * weight for name, each in figures.items()
        }
    return [column.label(name) for name, column in columns.items()]


def sum_of(figure: Expression) -> Expression:
    return func.coalesce(func.sum(figure), _ZERO)
