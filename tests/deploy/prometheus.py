"""A real Prometheus that scrapes every replica of a stack, and evaluates the alert rules."""

import json
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import aiohttp
import yaml

from paceline_stack import SERVICES
from paceline_stack.install import PROMETHEUS, installed
from paceline_stack.ports import LOOPBACK, answers_ok, free_port
from paceline_stack.process import Command, Process, ProcessManager
from paceline_stack.reaper import Reaper
from tests.support.waiting import until

MONITORING = Path(__file__).parents[2] / "infra/monitoring"
RULES_FILE = MONITORING / "alerts.yml"
RULES = [
    rule for group in yaml.safe_load(RULES_FILE.read_text())["groups"] for rule in group["rules"]
]
DASHBOARD = json.loads((MONITORING / "dashboard.json").read_text())
INTERVAL = "500ms"


def program(name):
    """Returns `prometheus` or `promtool`, which are installed side by side."""
    return next(iter(installed(PROMETHEUS).values())).with_name(name)


@dataclass
class Prometheus:
    session: aiohttp.ClientSession
    url: str
    started_at: float

    async def get(self, path, **parameters):
        async with self.session.get(f"{self.url}/api/v1/{path}", params=parameters) as response:
            body = await response.json()
        assert body["status"] == "success", (parameters, body)
        return body["data"]

    async def now(self, query):
        """Returns the value of each series that the query finds."""
        return [
            float(each["value"][1]) for each in (await self.get("query", query=query))["result"]
        ]

    async def until(self, query):
        return await until(partial(self.now, query))

    async def ever_positive(self, query):
        """Returns the labels of each series that has been above 0 since the start."""
        span = {"start": self.started_at, "end": time.time(), "step": INTERVAL}
        found = (await self.get("query_range", query=query, **span))["result"]
        return [
            series["metric"]
            for series in found
            if any(0 < float(value) < math.inf for _, value in series["values"])
        ]

    async def labels_of(self, selector):
        return await self.get("series", **{"match[]": selector})

    async def alerts(self):
        """Returns the name of each alert that has been pending or firing since the start."""
        return {each["alertname"] for each in await self.labels_of("ALERTS")}


@contextmanager
def prometheus_scraping(rig, folder) -> Iterator[Prometheus]:
    replicas = [each for name in SERVICES for each in rig.stack.replicas(name)]
    targets = [urlsplit(each.metrics_url).netloc for each in replicas]
    config = {
        "global": {"scrape_interval": INTERVAL, "evaluation_interval": INTERVAL},
        "rule_files": [str(RULES_FILE)],
        "scrape_configs": [
            {
                "job_name": "any-name",
                # The autoscaler's query selects by this label, as a cluster's Prometheus adds it.
                "static_configs": [{"targets": targets, "labels": {"namespace": "paceline"}}],
            }
        ],
    }
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    manager = ProcessManager(folder, Reaper(erase=folder))
    try:
        port = free_port()
        _Server(port, manager).start()
        yield Prometheus(rig.session, f"http://{LOOPBACK}:{port}", time.time())
    finally:
        manager.kill_all()
        manager.reaper.close()


class _Server(Process):
    def __init__(self, port: int, manager: ProcessManager) -> None:
        self._port = port
        argv = [
            program("prometheus"),
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            f"--web.listen-address={LOOPBACK}:{port}",
        ]
        super().__init__("prometheus", Command(argv, env={}, cwd=manager.logs), manager)

    def is_ready(self) -> bool:
        return answers_ok(self._port, "/-/ready")
