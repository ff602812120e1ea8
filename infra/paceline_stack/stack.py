"""Starts the servers and the services in order, and stops them in reverse order."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import MappingProxyType

from paceline_stack.errors import StackError
from paceline_stack.folder import CONNECTION_FILE, connection_file, load_keys, locked, resolved
from paceline_stack.local_servers import local_servers
from paceline_stack.ports import LOOPBACK, free_port, require_free
from paceline_stack.process import (
    Process,
    ProcessManager,
    Spawner,
    plain_environment,
    spawn,
    until_ready,
)
from paceline_stack.reaper import Reaper
from paceline_stack.servers import Broker, Server, ServerConfig, ServerFactory
from paceline_stack.services import (
    CLIENT_KEYS,
    GATEWAY,
    MIGRATION,
    SERVICES,
    Replica,
    Simulator,
    python_module,
    service_named,
)
from paceline_stack.signals import exit_on_signals

DEFAULT_CALL_TIMEOUT_SECONDS = 75
# A service gives its calls 15 s beyond their timeout, and then needs a moment to exit.
DRAIN_MARGIN_SECONDS = 20


def discard_message(_message: str) -> None:
    """Ignores a progress message."""


class Stack:
    """Runs NATS, Postgres and every service as separate processes on loopback.

    Services inherit this process's environment, and `env` overrides it. `say` receives progress
    messages. With no `data_dir` the stack is temporary, and stopping it erases its data.
    """

    # Set by `start`.
    folder: Path
    urls: list[str]
    app_key: str
    admin_key: str
    nats: Broker
    postgres: Server

    def __init__(
        self,
        data_dir: Path | None = None,
        *,
        port: int | None = None,
        simulate: bool = False,
        tokens_per_second: float = 60,
        replicas: Mapping[str, int] = MappingProxyType({}),
        env: Mapping[str, str] = MappingProxyType({}),
        say: Callable[[str], None] = discard_message,
        servers: ServerFactory = local_servers,
        spawner: Spawner = spawn,
    ) -> None:
        for name, count in replicas.items():
            service_named(name)
            if count < 0:
                raise StackError(f"{name} cannot have {count} replicas.")
        self._data_dir = data_dir
        self._port = port
        self._simulate = simulate
        self._tokens_per_second = tokens_per_second
        self._counts = dict.fromkeys(SERVICES, 1) | dict(replicas)
        self._env = dict(env)
        self._say = say
        self._servers = servers
        self._spawner = spawner
        self._teardown: ExitStack | None = None
        self._simulator: Simulator | None = None
        self._replicas: dict[str, list[Replica]] = {name: [] for name in SERVICES}
        self._final_logs = ""

    @property
    def url(self) -> str:
        if not self.urls:
            raise StackError("This stack has no gateway.")
        return self.urls[0]

    @property
    def database_url(self) -> str:
        return self.postgres.url

    @property
    def nats_url(self) -> str:
        return self.nats.url

    @property
    def simulator_url(self) -> str:
        if self._simulator is None:
            raise StackError("This stack has no simulator: start it with simulate=True.")
        return self._simulator.url

    def replicas(self, name: str) -> list[Replica]:
        service_named(name)
        return list(self._replicas[name])

    def processes(self) -> list[Process]:
        """Returns the long-running processes, each before those that depend on it."""
        parts = [self.nats, self.postgres, self._simulator, *self._all_replicas()]
        return [part for part in parts if isinstance(part, Process)]

    def logs(self, *, tail: int | None = None) -> str:
        """Returns every service's log, or its last lines, with the replica's name on each line."""
        return self._final_logs or "".join(
            f"{replica.name} | {line}\n"
            for replica in self._all_replicas()
            for line in replica.log().splitlines()[-tail if tail else 0 :]
        )

    def start(self) -> None:
        """Returns when every service is ready. A failed start leaves nothing running."""
        if self._teardown is not None:
            raise StackError("This stack is already running.")
        self._replicas = {name: [] for name in SERVICES}
        self._final_logs = ""
        with ExitStack() as teardown:
            try:
                self._start(teardown)
            except OSError as error:
                raise StackError(f"Paceline could not start: {error}") from error
            self._teardown = teardown.pop_all()

    def stop(self) -> None:
        """Returns when every process is gone. After an interrupt, they are killed, not drained."""
        teardown, self._teardown = self._teardown, None
        if teardown is not None:
            teardown.close()

    def _start(self, teardown: ExitStack) -> None:
        manager = self._prepare_folder(teardown)
        if self._port is not None:
            require_free(self._port)
        keys = load_keys(self.folder)
        plain_env = plain_environment()

        # An empty variable, as in a half-filled .env, must not displace a generated key.
        inherited = {name: value for name, value in os.environ.items() if value}
        if self._simulate:
            # It is launched first, so that it loads while Postgres creates its cluster.
            self._simulator = Simulator(self._tokens_per_second, plain_env, manager)
            self._simulator.launch()
            inherited = self._simulator.replace_provider(inherited)

        config = ServerConfig(
            folder=self.folder,
            throwaway=self._data_dir is None,
            nats_password=keys["PACELINE_NATS_PASSWORD"],
            postgres_password=keys["PACELINE_POSTGRES_PASSWORD"],
            env=plain_env,
            manager=manager,
            say=self._say,
        )
        self.nats, self.postgres = teardown.enter_context(self._servers(config))
        settings = {
            **{name: keys[name] for name in CLIENT_KEYS},
            **inherited,
            "PACELINE_HOST": LOOPBACK,
            "PACELINE_NATS_URL": self.nats_url,
            "PACELINE_DATABASE_URL": self.database_url,
            **self._env,
        }
        self.app_key = settings["PACELINE_APP_KEY"].split(",")[0].strip()
        self.admin_key = settings["PACELINE_ADMIN_KEY"]

        env = MIGRATION.environment(settings)
        migration = python_module(MIGRATION.package, env=env, cwd=manager.logs)
        Process("migrate", migration, manager).run()

        teardown.callback(self._kill_services)
        self._start_services(settings, manager)
        if self._data_dir is not None:
            teardown.callback(self._drain_services, settings)
            teardown.enter_context(connection_file(self.folder, self._connection()))

    def _prepare_folder(self, teardown: ExitStack) -> ProcessManager:
        if self._data_dir is None:
            self.folder = Path(tempfile.mkdtemp(prefix="paceline-"))
            teardown.callback(shutil.rmtree, self.folder, ignore_errors=True)
            reaper = Reaper(erase=self.folder)
            teardown.callback(reaper.close)
            teardown.callback(self._save_final_logs)
        else:
            self.folder = resolved(self._data_dir)
            teardown.enter_context(locked(self.folder))
            reaper = Reaper(erase=self.folder / CONNECTION_FILE)
            teardown.callback(reaper.close)
        manager = ProcessManager(self.folder / "logs", reaper, self._spawner)
        manager.logs.mkdir(mode=0o700, exist_ok=True)
        teardown.callback(manager.kill_all)
        return manager

    def _start_services(self, settings: Mapping[str, str], manager: ProcessManager) -> None:
        self._say("Starting the services")
        self.urls = []
        for name, service in SERVICES.items():
            for number in range(1, self._counts[name] + 1):
                own = dict(settings)
                if name == GATEWAY:
                    port = self._port if self._port and number == 1 else free_port()
                    own["PACELINE_PORT"] = str(port)
                    self.urls.append(f"http://{LOOPBACK}:{port}")
                replica = Replica(f"{name}-{number}", service, own, manager)
                self._replicas[name].append(replica)
                replica.launch()
        until_ready(self.processes())

    def _drain_services(self, settings: Mapping[str, str]) -> None:
        """Lets model calls in flight finish, because their tokens are already paid for."""
        for replica in self._all_replicas():
            replica.terminate()
            replica.resume()
        call_timeout = settings.get("PACELINE_CALL_TIMEOUT_SECONDS") or DEFAULT_CALL_TIMEOUT_SECONDS
        deadline = time.monotonic() + float(call_timeout) + DRAIN_MARGIN_SECONDS
        for replica in self._all_replicas():
            replica.exits_within(max(0, deadline - time.monotonic()))

    def _kill_services(self) -> None:
        for replica in self._all_replicas():
            replica.kill()

    def _save_final_logs(self) -> None:
        self._final_logs = self.logs()

    def _all_replicas(self) -> list[Replica]:
        return [replica for replicas in self._replicas.values() for replica in replicas]

    def _connection(self) -> dict[str, str]:
        return {
            **({"PACELINE_URL": self.url} if self.urls else {}),
            "PACELINE_APP_KEY": self.app_key,
            "PACELINE_ADMIN_KEY": self.admin_key,
            "PACELINE_DATABASE_URL": self.database_url,
            "PACELINE_NATS_URL": self.nats_url,
        }


@contextmanager
def running_stack(
    data_dir: Path | None = None,
    *,
    port: int | None = None,
    simulate: bool = False,
    tokens_per_second: float = 60,
    replicas: Mapping[str, int] = MappingProxyType({}),
    env: Mapping[str, str] = MappingProxyType({}),
    say: Callable[[str], None] = discard_message,
    servers: ServerFactory = local_servers,
    spawner: Spawner = spawn,
) -> Iterator[Stack]:
    """Yields a started `Stack`, and stops it on exit, also after SIGTERM or SIGHUP."""
    stack = Stack(
        data_dir,
        port=port,
        simulate=simulate,
        tokens_per_second=tokens_per_second,
        replicas=replicas,
        env=env,
        say=say,
        servers=servers,
        spawner=spawner,
    )
    with exit_on_signals():
        try:
            stack.start()
            yield stack
        finally:
            stack.stop()
