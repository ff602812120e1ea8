"""What the planner can be asked."""

from uuid import UUID

from pydantic import Field

from paceline_contracts.adaptation import AdaptationComplete, AdaptRequest
from paceline_contracts.identity import Hash
from paceline_contracts.plans import JobComplete, JobFailed, JobRunning, PlanRequest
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
    request: PlanRequest | AdaptRequest
    admission: Admission
    # For a synchronous job, how long its request will wait.
    wait_seconds: float | None = None


class AcceptPlan(AcceptJob):
    request: PlanRequest


class AcceptAdaptation(AcceptJob):
    request: AdaptRequest


Status = JobRunning | JobFailed | JobComplete | AdaptationComplete


class JobRead(Wire):
    job: Status = Field(union_mode="left_to_right")


# Two endpoints, because an adaptation's body would also pass for a plan's.
ACCEPT_PLAN = Endpoint("planner", "plan", AcceptPlan, Nothing)
ACCEPT_ADAPTATION = Endpoint("planner", "adapt", AcceptAdaptation, Nothing)
READ_JOB = Endpoint("planner", "read", JobKey, JobRead)
DELETE_JOB = Endpoint("planner", "delete", JobKey, Nothing)
