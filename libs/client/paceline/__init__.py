"""The Python client of Paceline."""

from paceline import errors, events
from paceline.blocking import Client
from paceline.client import AsyncClient
from paceline.errors import PacelineError
from paceline.folder import SavedJob, SavedPlan
from paceline_contracts.plans import JobComplete, JobFailed, JobRunning, PlanRequest, PlanResult

__all__ = [
    "AsyncClient",
    "Client",
    "JobComplete",
    "JobFailed",
    "JobRunning",
    "PacelineError",
    "PlanRequest",
    "PlanResult",
    "SavedJob",
    "SavedPlan",
    "errors",
    "events",
]
