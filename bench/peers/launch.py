"""Starts DBOS or LiteLLM beside a stack, and makes sure that neither outlives it."""

import json
import os
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from bench.chats import MODEL, master_key
from bench.peers.environment import HERE, ROOT, peer_python
from bench.results import require
from bench.testbed import Testbed
from paceline_runtime.service import GC_THRESHOLD
from paceline_stack import SERVICES, Process
from paceline_stack.ports import LOOPBACK, answers_ok, free_port
from paceline_stack.process import Command, ProcessManager, until_ready
from paceline_stack.reaper import Reaper

# Paceline's five processes can use several cores, so a peer gets as many as it can use of those.
ONE_PER_CORE = min(os.cpu_count() or 1, len(SERVICES))

_LITELLM_SETTINGS = {
    "LITELLM_MODE": "PRODUCTION",
    "LITELLM_LOG": "ERROR",
    "LITELLM_TELEMETRY_DISABLED": "True",
    # The thresholds that Paceline's services give the garbage collector.
    "PYTHON_GC_THRESHOLD": f"{GC_THRESHOLD},10,10",
    # Each of these would otherwise be fetched from the internet.
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS": "True",
    "LITELLM_LOCAL_BLOG_POSTS": "True",
    "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
    "HF_HUB_OFFLINE": "1",
    "DISABLE_ADMIN_UI": "True",
}


class Server(Process):
    """A peer's process. It inherits none of our environment, such as keys or proxies."""

    def __init__(
        self,
        name: str,
        argv: Sequence[str | Path],
        env: Mapping[str, str],
        health_path: str,
        manager: ProcessManager,
    ) -> None:
        self._port, self._health_path = free_port(), health_path
        self.url = f"http://{LOOPBACK}:{self._port}"
        command = Command(
            [*argv, "--host", LOOPBACK, "--port", str(self._port)],
            {"PATH": os.defpath, "HOME": str(manager.logs), **env},
            manager.logs,
        )
        super().__init__(name, command, manager)

    def is_ready(self) -> bool:
        return answers_ok(self._port, self._health_path)


@dataclass(frozen=True)
class Peer:
    name: str
    processes: list[Server]
    uses_postgres: bool = False

    @property
    def urls(self) -> list[str]:
        return [process.url for process in self.processes]

    @contextmanager
    def resumed(self) -> Iterator[None]:
        """Resumes the peer for a turn, and then freezes it so that its polling takes no CPU."""
        for process in self.processes:
            process.resume()
        yield
        for process in self.processes:
            require_loopback(process)
            process.freeze()


@asynccontextmanager
async def running_dbos(testbed: Testbed, count: int) -> AsyncIterator[Peer]:
    async with testbed.database() as db:
        await db.execute("CREATE DATABASE dbos")
    env = {
        "PYTHONPATH": os.pathsep.join(map(str, (ROOT / "libs").iterdir())),
        "DATABASE_URL": testbed.stack.database_url.rpartition("/")[0] + "/dbos",
        "PACELINE_LLM_BASE_URL": f"{testbed.stack.simulator_url}/v1",
        "PACELINE_LLM_DIALECT": "openrouter",
        "PACELINE_LLM_API_KEY": "simulated",
        "YOUNG_OBJECTS": str(GC_THRESHOLD),
    }
    argv: list[str | Path] = [peer_python(), "-P", HERE / "dbos_app.py"]
    with _process_manager(testbed) as manager:
        servers = [
            Server(f"dbos-{number}", argv, env, "/health", manager) for number in range(count)
        ]
        # They start one at a time, because the first creates the schema.
        for server in servers:
            server.start()
        yield Peer("DBOS", servers, uses_postgres=True)


@contextmanager
def running_litellm(testbed: Testbed, count: int) -> Iterator[Peer]:
    route = {
        "model": f"openrouter/{MODEL}",
        "api_base": f"{testbed.stack.simulator_url}/v1",
        "api_key": "simulated",
    }
    settings = {
        "model_list": [{"model_name": MODEL, "litellm_params": route}],
        "general_settings": {"master_key": master_key(testbed), "disable_spend_logs": True},
    }
    python = peer_python()
    with _process_manager(testbed) as manager:
        config = manager.logs / "litellm.yaml"
        config.write_text(json.dumps(settings))
        argv: list[str | Path] = [python, python.with_name("litellm"), "--config", config]
        # Under load it would close a connection after 5 s, just as the next request arrives.
        argv += ["--num_workers", "1", "--keepalive_timeout", "120"]
        servers = [
            Server(f"litellm-{number}", argv, _LITELLM_SETTINGS, "/health/liveliness", manager)
            for number in range(count)
        ]
        for server in servers:
            server.launch()
        until_ready(servers)
        yield Peer("LiteLLM", servers)


@contextmanager
def _process_manager(testbed: Testbed) -> Iterator[ProcessManager]:
    folder = testbed.stack.folder / "peer"
    folder.mkdir()
    manager = ProcessManager(folder, Reaper(erase=folder))
    try:
        yield manager
        for process in manager.processes:
            require_loopback(process)
    finally:
        manager.kill_all()
        manager.reaper.close()


def require_loopback(process: Process) -> None:
    for connection in psutil.Process(process.pid).net_connections():
        hosts = {address.ip for address in (connection.laddr, connection.raddr) if address}
        require(hosts <= {LOOPBACK}, f"{process.name} has a socket beyond loopback: {hosts}")
