"""Starts Docker Compose, makes a plan, replays a block with the NATS CLI, and shuts down.

It runs under a project name, ports and passwords of its own, with the simulator as provider,
so it neither touches a deployment on the same machine nor reads its settings.
"""

import base64
import json
import os
import secrets
import shutil
import subprocess
import time
import urllib.request
import uuid
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from paceline_stack.ports import LOOPBACK, free_port

ROOT = Path(__file__).resolve().parent.parent
COMPOSE_OPTIONS = (
    *("--env-file", ".env.example"),
    *("--file", "docker-compose.yml", "--file", "infra/smoke-compose.yml"),
)
WEEKS = 8
BLOCKS = 2
STREAM = "PLANS"
SUBJECT = "plans.block.requested"
CONSUMER = "block-generator"
READ_BILL = (
    "import http.client; c = http.client.HTTPConnection('127.0.0.1', 8099); "
    "c.request('GET', '/control/bill'); print(c.getresponse().read().decode())"
)

T = TypeVar("T")


class Deployment:
    def __init__(self) -> None:
        port = free_port()
        self.url = f"http://{LOOPBACK}:{port}"
        self.app_key = secrets.token_hex(24)
        ours = ("PACELINE_", "OPENROUTER_", "COMPOSE_")
        self._env = {
            **{name: value for name, value in os.environ.items() if not name.startswith(ours)},
            "COMPOSE_PROJECT_NAME": "paceline-smoke",
            "COMPOSE_PROFILES": "simulator",
            "PACELINE_APP_KEY": self.app_key,
            "PACELINE_POSTGRES_PASSWORD": secrets.token_hex(24),
            "PACELINE_NATS_PASSWORD": secrets.token_hex(24),
            "PACELINE_PORT": str(port),
            "PACELINE_NATS_PORT": str(free_port()),
            "PACELINE_POSTGRES_PORT": str(free_port()),
            "PACELINE_LLM_BASE_URL": "http://simulator:8099/v1",
            "PACELINE_LLM_DIALECT": "openrouter",
            "PACELINE_LLM_API_KEY": "simulated",
        }

    def compose(self, *arguments: str, capture: bool = False) -> str:
        done = subprocess.run(
            ["docker", "compose", *COMPOSE_OPTIONS, *arguments],
            cwd=ROOT,
            env=self._env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE if capture else None,
            text=True,
        )
        if done.returncode != 0:
            raise SystemExit(f"Failed: docker compose {' '.join(arguments)}")
        return done.stdout or ""

    def nats(self, *arguments: str) -> str:
        return self.compose("run", "--rm", "-T", "nats-cli", "nats", *arguments, capture=True)

    def model_calls(self) -> int:
        bill = self.compose("exec", "-T", "simulator", "python", "-c", READ_BILL, capture=True)
        return len(json.loads(bill)["calls"])


def make_plan(url: str, app_key: str) -> Any:
    jobs = f"{url}/api/training-plan-jobs"
    job = str(uuid.uuid4())
    headers = {"X-App-Key": app_key, "X-User-ID": "smoke", "Content-Type": "application/json"}
    start = datetime.now(UTC).date() + timedelta(days=2)
    goal = {
        "raceType": "10k",
        "startDate": start.isoformat(),
        "targetDate": (start + timedelta(weeks=WEEKS, days=-1)).isoformat(),
        "fitnessLevel": "intermediate",
        "language": "en",
    }
    _call(jobs, {**headers, "Idempotency-Key": job}, json.dumps(goal).encode())

    def outcome() -> Any:
        answer = _call(f"{jobs}/{job}?wait=25", headers)
        return answer if answer["status"] != "running" else None

    answer = _until(outcome, "the plan")
    _expect(answer["status"] == "complete", f"The job failed: {answer}")
    _expect(len(answer["plan"]["weeks"]) == WEEKS, f"The plan does not have {WEEKS} weeks.")
    return answer["plan"]


def replay_first_block(deployment: Deployment) -> None:
    def last_request() -> Any:
        return json.loads(deployment.nats("stream", "get", STREAM, "--last-for", SUBJECT, "--json"))

    # The replay guide reads history with these options, which an older CLI lacks.
    history = deployment.nats(
        "sub", SUBJECT, "--all", "--raw", "--terminate-at-end", "--wait", "5s"
    )
    _expect(len(history.splitlines()) >= BLOCKS, "The NATS CLI did not read the block requests.")
    original = last_request()
    generation = json.loads(base64.b64decode(original["data"]))["generationId"]
    deployment.nats("pub", SUBJECT, json.dumps({"generationId": generation, "block": 0}))
    replayed = _until(lambda: (seq := last_request()["seq"]) > original["seq"] and seq, "the copy")

    def acknowledged() -> bool:
        consumer = json.loads(deployment.nats("consumer", "info", STREAM, CONSUMER, "--json"))
        return consumer["delivered"]["stream_seq"] >= replayed and not consumer["num_ack_pending"]

    _until(acknowledged, "a generator to acknowledge the copy")


def main() -> None:
    _expect(bool(shutil.which("docker")), "This needs Docker with its Compose plugin.")
    deployment = Deployment()
    deployment.compose("build")
    try:
        deployment.compose("up", "--wait", "--scale", "block-generator=3")
        plan = make_plan(deployment.url, deployment.app_key)
        _expect(deployment.model_calls() == BLOCKS, f"The plan did not take {BLOCKS} model calls.")
        print(f"Made a plan with {BLOCKS} model calls: {plan['name']}", flush=True)
        replay_first_block(deployment)
        _expect(deployment.model_calls() == BLOCKS, "The replayed block was paid for again.")
        print("Replayed its first block, and no model was called.", flush=True)
    except (Exception, SystemExit):
        deployment.compose("logs", "--tail", "40")
        raise
    finally:
        deployment.compose("down", "--volumes", "--timeout", "5")


def _call(url: str, headers: dict[str, str], body: bytes | None = None) -> Any:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(urllib.request.Request(url, body, headers), timeout=35) as response:
        return json.load(response)


def _until(condition: Callable[[], T], what: str) -> T:
    deadline = time.monotonic() + 180
    while not (value := condition()):
        _expect(time.monotonic() < deadline, f"Timed out waiting for {what}.")
        time.sleep(0.5)
    return value


def _expect(holds: bool, otherwise: str) -> None:
    if not holds:
        raise SystemExit(otherwise)


if __name__ == "__main__":
    main()
