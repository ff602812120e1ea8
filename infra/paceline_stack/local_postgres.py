"""Runs the system's Postgres as a child process, on a cluster that belongs to the stack."""

import os
import pwd
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from paceline_stack.errors import StackError
from paceline_stack.folder import write_private
from paceline_stack.install import POSTGRES, installed
from paceline_stack.ports import LOOPBACK, free_port
from paceline_stack.process import Command, Process
from paceline_stack.servers import MAX_CONNECTIONS, USER, ServerConfig, postgres_url

POSTGRES_FOLDER = "postgres"
CLUSTER_FOLDER = "cluster"


@dataclass(frozen=True)
class PostgresHome:
    """The cluster's folder, with the path and the account by which Postgres reaches it."""

    path: Path
    child_path: Path
    user: int | None = None
    group: int | None = None
    descriptors: tuple[int, ...] = ()


@contextmanager
def postgres_home(path: Path) -> Iterator[PostgresHome]:
    path.mkdir(mode=0o700, exist_ok=True)
    if os.geteuid() != 0:
        yield PostgresHome(path, child_path=path)
        return
    # Postgres refuses to run as root, and another user cannot reach a folder under /root. A
    # descriptor opened by root gives it access without changing the parents' permissions.
    if path.stat().st_uid == 0:
        account = _unprivileged_account()
        os.chown(path, account.pw_uid, account.pw_gid)
    owner = path.stat()
    descriptor = os.open(path, os.O_RDONLY)
    try:
        child_path = Path(f"/proc/self/fd/{descriptor}")
        yield PostgresHome(path, child_path, owner.st_uid, owner.st_gid, (descriptor,))
    finally:
        os.close(descriptor)


class LocalPostgres(Process):
    def __init__(self, config: ServerConfig, home: PostgresHome) -> None:
        port = free_port()
        self.url = postgres_url(config.postgres_password, port)
        self._config = config
        self._home = home
        self._cluster = home.path / CLUSTER_FOLDER
        self._program = program_for(self._cluster)
        settings = {
            "listen_addresses": LOOPBACK,
            "port": port,
            "unix_socket_directories": "",
            "max_connections": MAX_CONNECTIONS,
        }
        command = Command(
            [
                self._program,
                *("-D", home.child_path / self._cluster.name),
                *(f"--{name}={value}" for name, value in settings.items()),
            ],
            # On macOS, Postgres aborts at start unless the environment names a valid locale.
            env={**config.env, "LC_ALL": "C"},
            cwd=Path("/"),
            # This is as abrupt as SIGKILL, but Postgres also ends its workers and shared memory.
            kill_signal=signal.SIGQUIT,
            user=home.user,
            group=home.group,
            pass_fds=home.descriptors,
        )
        super().__init__("postgres", command, config.manager)

    def create_cluster_if_missing(self) -> None:
        if self._cluster.exists():
            return
        home = self._home
        # It is built under another name, so that an interruption leaves no partial cluster.
        temporary = home.path / "draft"
        shutil.rmtree(temporary, ignore_errors=True)
        password = home.path / "password"
        write_private(password, self._config.postgres_password)
        if home.user is not None:
            os.chown(password, home.user, -1)
        initdb = [
            str(self._program.with_name("initdb")),
            f"--pgdata={home.child_path / temporary.name}",
            f"--username={USER}",
            f"--pwfile={home.child_path / password.name}",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--locale=C",
            # This skips flushing the empty cluster only. The server still flushes every commit.
            *(["--no-sync"] if self._config.throwaway else []),
        ]
        try:
            Process("initdb", replace(self._command, argv=initdb), self._config.manager).run()
        finally:
            password.unlink()
        temporary.rename(self._cluster)

    def is_ready(self) -> bool:
        # pg_ctl waits for the same lines. The pid tells this run's file from a crashed run's.
        try:
            lines = (self._cluster / "postmaster.pid").read_text().splitlines()
        except FileNotFoundError:
            return False
        return len(lines) > 7 and (lines[0], lines[7].strip()) == (str(self.pid), "ready")

    def stop(self) -> None:
        # SIGTERM would wait until every client has disconnected.
        self.send(signal.SIGINT)
        self.exits_within(60)
        self.kill()


def _unprivileged_account() -> pwd.struct_passwd:
    try:
        return pwd.getpwnam("postgres")
    except KeyError:
        return pwd.getpwnam("nobody")


def program_for(cluster: Path) -> Path:
    """Returns the Postgres to run. Only the major version that made a cluster can open it."""
    builds = installed(POSTGRES)
    if not cluster.exists():
        return next(iter(builds.values()))
    major = int((cluster / "PG_VERSION").read_text())
    for version, program in builds.items():
        if version[0] == major:
            return program
    raise StackError(
        f"The data in {cluster} belongs to Postgres {major}, which is not installed. "
        "Install that version, or convert the data with pg_upgrade."
    )
