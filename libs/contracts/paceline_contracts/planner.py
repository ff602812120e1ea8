"""What the planner can be asked."""

from uuid import UUID

from paceline_contracts.identity import Hash
from paceline_contracts.plans import JobStatus, PlanRequest
from paceline_contracts.quota import Admission
from paceline_contracts.rpc import Endpoint, Nothing
from paceline_contracts.wire import Wire


class JobKey(Wire):
    user_hash: Hash
    job_id: UUID
    # The job stands for one open HTTP request. Deleting it, not reading it, delivers its plan.
    synchronous: bool = False


class AcceptJob(Wire):
    key: JobKey
    request: PlanRequest
    admission: Admission
    # For a synchronous job, how long its request will wait.
    wait_seconds: float | None = None


class JobRead(Wire):
    job: JobStatus


ACCEPT_JOB = Endpoint("planner", "accept", AcceptJob, Nothing)
READ_JOB = Endpoint("planner", "read", JobKey, JobRead)
DELETE_JOB = Endpoint("planner", "delete", JobKey, Nothing)
