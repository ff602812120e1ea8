"""What `paceline doctor` asks the services, since only they know the settings that they run on."""

from typing import Literal

from pydantic import Field

from paceline_contracts.rpc import Endpoint
from paceline_contracts.wire import Wire

Verdict = Literal["ok", "doubt", "fault"]


class Finding(Wire):
    topic: str
    verdict: Verdict
    message: str


def finding(topic: str, verdict: Verdict, message: str) -> Finding:
    return Finding(topic=topic, verdict=verdict, message=message)


class CheckupOrder(Wire):
    models: list[str] = Field(default=[], description="Ids that the provider should list.")


class Checkup(Wire):
    lease_seconds: float
    findings: list[Finding] = Field(default=[])
    models: list[str] = Field(default=[], description="From quota: the ids that it can choose.")


CHECK_QUOTA = Endpoint("quota", "checkup", CheckupOrder, Checkup)
CHECK_PLANNER = Endpoint("planner", "checkup", CheckupOrder, Checkup)
CHECK_GENERATOR = Endpoint("block-generator", "checkup", CheckupOrder, Checkup)
CHECK_COACH = Endpoint("coach-stream", "checkup", CheckupOrder, Checkup)
