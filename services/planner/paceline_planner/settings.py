"""The planner's settings."""

from typing import Annotated

from pydantic import Field

from paceline_store.database import StoreSettings


class PlannerSettings(StoreSettings):
    # Unfinished plans, of all users. Past it a 503 is kinder than a wait that no app sits out.
    max_backlog: Annotated[int, Field(ge=1, le=10_000_000)] = 5_000
