"""Starts, signals and waits for child processes, and makes sure that none outlives the stack."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from paceline_stack.errors import StackError
from paceline_stack.reaper import Reaper
from paceline_stack.signals import signals_deferred

# A start takes a few seconds. This allows for a busy machine, or Postgres replaying its log.
START_TIMEOUT_SECONDS = 90
POLL_SECONDS = 0.02
TAIL_LINES = 20


@dataclass(frozen=True)
class Command:
    argv: Sequence[str | Path]
    env: Mapping[str, str]
    cwd: Path
    # The signal that ends the process immediately.
    kill_signal: signal.Signals = signal.SIGKILL
    user: int | None = None
    group: int | None = None
    pass_fds: Sequence[int] = ()


class Child(Protocol):
    """The part of `subprocess.Popen` that `Process` uses."""

    pid: int
    returncode: int

    def poll(self) -> int | None: ...

    def wait(self, timeout: float | None = None) -> int: ...


# Starts a command as the leader of a new process group, with its output appended to a log.
Spawner = Callable[[Command, Path], Child]


class ProcessManager:
    """Tracks a stack's processes, and gives them a log folder, a spawner and a reaper."""

    def __init__(self, logs: Path, reaper: Reaper, spawner: Spawner | None = None) -> None:
        self.logs = logs
        self.reaper = reaper
        self.spawner = spawner or spawn
        self.processes: list[Process] = []

    def kill_all(self) -> None:
        for process in reversed(self.processes):
            process.kill()


class Process:
    """A command that can run many times in a row, always writing to the same log."""

    def __init__(self, name: str, command: Command, manager: ProcessManager) -> None:
        self.name = name
        self.log_path = manager.logs / f"{name}.log"
        self._command = command
        self._reaper = manager.reaper
        self._spawn = manager.spawner
        self._child: Child | None = None
        self._watched = False
        self._log_start = self._run_start = self._log_size()
        manager.processes.append(self)

    @property
    def environment(self) -> Mapping[str, str]:
        return self._command.env

    @property
    def pid(self) -> int:
        return self._started().pid

    @property
    def running(self) -> bool:
        if self._child is None:
            return False
        if self._child.poll() is None:
            return True
        if self._watched:
            self._watched = False
            self._reaper.forget(self._child.pid)
        return False

    def is_ready(self) -> bool:
        """Tells whether the process accepts work. Subclasses ask the server or the service."""
        return self.running

    def start(self) -> None:
        """Starts or restarts the process, and waits until it is ready."""
        self.launch()
        until_ready([self])

    def launch(self) -> None:
        """Starts the process without waiting."""
        if self.running:
            raise StackError(f"{self.name} is already running.")
        self._run_start = self._log_size()
        # An interrupt between the fork and `watch` would leave an untracked child.
        with signals_deferred():
            try:
                self._child = self._spawn(self._command, self.log_path)
            except OSError as error:
                raise StackError(f"{self.name} could not be started: {error}") from error
            self._reaper.watch(self._child.pid, self._command.kill_signal)
            self._watched = True

    def run(self) -> None:
        """Runs the command to its end, and raises `StackError` if it fails."""
        self.launch()
        if self.wait(START_TIMEOUT_SECONDS) != 0:
            raise StackError(self.describe_exit())

    def wait(self, timeout: float | None = None) -> int:
        """Waits for the exit status, which is minus the signal's number if a signal ended it."""
        child = self._started()
        if not self.exits_within(timeout):
            raise StackError(
                self.with_log_tail(f"{self.name} is still running after {timeout:g} s.")
            )
        return child.returncode

    def exits_within(self, seconds: float | None) -> bool:
        if self._child is not None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._child.wait(seconds)
        return not self.running

    def terminate(self) -> None:
        """Sends SIGTERM and returns at once, so that the caller can watch the process drain."""
        self.send(signal.SIGTERM)

    def kill(self) -> None:
        """Ends the process immediately, as a crash would, and waits until it is gone."""
        self.send(self._command.kill_signal)
        self.resume()
        if not self.exits_within(10):
            self.send(signal.SIGKILL)
            self.wait()

    def freeze(self) -> None:
        self.send(signal.SIGSTOP)

    def resume(self) -> None:
        self.send(signal.SIGCONT)

    def send(self, signal_number: signal.Signals) -> None:
        if self.running:
            # It may have exited just now, which macOS reports as a lack of permission.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal_number)

    def log(self) -> str:
        """Returns all that the process has written since the stack started."""
        return self._log_from(self._log_start)

    def describe_exit(self) -> str:
        """Returns how the process ended, with the last lines of its log."""
        status = self._started().returncode
        end = f"exited with status {status}" if status >= 0 else f"was ended by signal {-status}"
        return self.with_log_tail(f"{self.name} {end}.")

    def with_log_tail(self, message: str) -> str:
        tail = self._log_from(self._run_start).splitlines()[-TAIL_LINES:]
        return "\n  ".join([f"{message} Its log ends:", *tail]) if tail else message

    def _log_from(self, offset: int) -> str:
        if self._log_size() <= offset:
            return ""
        with self.log_path.open("rb") as log:
            log.seek(offset)
            return log.read().decode(errors="replace")

    def _log_size(self) -> int:
        return self.log_path.stat().st_size if self.log_path.exists() else 0

    def _started(self) -> Child:
        if self._child is None:
            raise StackError(f"{self.name} has not been started.")
        return self._child


def until_ready(processes: Sequence[Process]) -> None:
    """Waits until all the processes are ready, and fails as soon as one of them exits."""
    deadline = time.monotonic() + START_TIMEOUT_SECONDS
    for awaited in processes:
        while not awaited.is_ready():
            for process in processes:
                if not process.running:
                    raise StackError(process.describe_exit())
            if time.monotonic() > deadline:
                late = f"{awaited.name} was not ready after {START_TIMEOUT_SECONDS} s."
                raise StackError(awaited.with_log_tail(late))
            time.sleep(POLL_SECONDS)


def plain_environment() -> dict[str, str]:
    """Returns this process's variables without those of Paceline and of what it connects to."""
    ours = ("PACELINE_", "OPENROUTER_", "OTEL_", "PG")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)}


def open_private(path: str, flags: int) -> int:
    """Opens a file that only its owner may read. Pass it to `open` as the `opener`."""
    return os.open(path, flags, 0o600)


def spawn(command: Command, log_path: Path) -> Child:
    with open(log_path, "ab", opener=open_private) as log:
        return subprocess.Popen(
            command.argv,
            env=command.env,
            cwd=command.cwd,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            user=command.user,
            group=command.group,
            extra_groups=None if command.user is None else [],
            pass_fds=command.pass_fds,
            umask=0o077,
            # Ctrl-C must reach the launcher alone, which then stops things in order.
            start_new_session=True,
        )
