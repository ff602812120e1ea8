"""Decides which trace each event of the outbox continues.

It is not simply the current one. Callers share transactions, one plan's end releases another's
blocks, and periodic tasks act on many plans at once.
"""

from collections.abc import Mapping, Sequence
from uuid import UUID

from sqlalchemy import Uuid, any_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from paceline_contracts.messages.events import BlockEvent, Event, JobEvent
from paceline_contracts.messages.usage import UsageEvent
from paceline_runtime.tracing.spans import active_tracer
from paceline_store.parameters import array
from paceline_store.tables.plans import generations

_OF_GENERATIONS = select(generations.c.id, generations.c.traceparent).where(
    generations.c.id == any_(array("ids", Uuid))
)


async def find_traceparents(
    connection: AsyncConnection, events: Sequence[Event], callers: Mapping[UUID, str]
) -> list[str | None]:
    """Returns a `traceparent` for each event. `callers` has those of the transaction, by trace id.

    An event about a plan continues that plan's trace, and any other the trace that it names.
    """
    if not (events and active_tracer()):
        return [None] * len(events)
    ids = list(map(_work_id, events))
    found = await connection.execute(_OF_GENERATIONS, {"ids": ids})
    of_plans = {row.id: row.traceparent for row in found}
    return [
        of_plans.get(work_id)
        or (callers.get(event.trace_id) if isinstance(event, UsageEvent) else None)
        for event, work_id in zip(events, ids, strict=True)
    ]


def _work_id(event: Event) -> UUID | None:
    if isinstance(event, JobEvent | BlockEvent):
        return event.generation_id
    return event.work_id if isinstance(event, UsageEvent) else None
