"""Finds the programs that a stack needs on this machine, and installs those that are missing."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from paceline_stack.errors import StackError

HOMEBREW_PREFIXES = ("opt/homebrew", "usr/local", "home/linuxbrew/.linuxbrew")


@dataclass(frozen=True)
class Program:
    title: str
    executable: str
    oldest: tuple[int, ...]
    # Glob patterns, from the root, for folders where packages install it outside PATH.
    folders: tuple[str, ...]
    apt_package: str
    brew_formula: str
    download_page: str
    version_flag: str = "--version"

    def __str__(self) -> str:
        return f"{self.title} {'.'.join(map(str, self.oldest))} or later"


NATS = Program(
    title="NATS",
    executable="nats-server",
    oldest=(2, 9),
    folders=("usr/sbin", *(f"{prefix}/opt/nats-server/bin" for prefix in HOMEBREW_PREFIXES)),
    apt_package="nats-server",
    brew_formula="nats-server",
    download_page="https://nats.io/download/",
)
POSTGRES = Program(
    title="Postgres",
    executable="postgres",
    oldest=(15,),
    folders=(
        "usr/lib/postgresql/*/bin",
        "usr/pgsql-*/bin",
        *(f"{prefix}/opt/postgresql*/bin" for prefix in HOMEBREW_PREFIXES),
    ),
    apt_package="postgresql",
    brew_formula="postgresql@17",
    download_page="https://www.postgresql.org/download/",
)
# Only the tests run these two.
HAPROXY = Program(
    title="HAProxy",
    executable="haproxy",
    oldest=(2, 6),
    folders=("usr/sbin", *(f"{prefix}/opt/haproxy/bin" for prefix in HOMEBREW_PREFIXES)),
    apt_package="haproxy",
    brew_formula="haproxy",
    download_page="https://www.haproxy.org/#down",
    version_flag="-v",
)
PROMETHEUS = Program(
    title="Prometheus",
    executable="prometheus",
    oldest=(2, 42),
    folders=(),
    apt_package="prometheus",
    brew_formula="prometheus",
    download_page="https://prometheus.io/download/",
)


def installed(program: Program) -> dict[tuple[int, ...], Path]:
    """Returns every installed build that is recent enough, by version. Those on PATH come first."""
    builds: dict[tuple[int, ...], Path] = {}
    for path in dict.fromkeys(_candidates(program)):
        banner = subprocess.run([path, program.version_flag], capture_output=True, text=True).stdout
        if number := re.search(r"\d+(\.\d+)*", banner):
            builds.setdefault(tuple(map(int, number[0].split("."))), path)
    return {version: path for version, path in builds.items() if version >= program.oldest}


def ensure_installed(programs: Sequence[Program], say: Callable[[str], None]) -> None:
    missing = [program for program in programs if not installed(program)]
    if not missing:
        return
    needs = f"Paceline needs {' and '.join(map(str, missing))}."
    pages = " and ".join(program.download_page for program in missing)
    commands = _install_commands(missing)
    if not commands:
        raise StackError(f"{needs} There is no apt or Homebrew here: see {pages}")
    manual_command = " && ".join(map(shlex.join, commands))
    if commands[0][0] == "sudo" and not _may_sudo():
        raise StackError(f"{needs} Run this, then try again:\n  {manual_command}")

    say(f"{needs} Installing with: {manual_command}")
    for command in commands:
        # The exit status is ignored, because `apt-get update` fails if any source is unreachable.
        last = subprocess.run(
            command,
            env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
    if not all(installed(program) for program in missing):
        tail = "\n  ".join(last.stdout.splitlines()[-10:])
        raise StackError(
            f"{needs} This did not provide it:\n  {manual_command}\nIts output ends:\n  {tail}\n"
            f"For other builds, see {pages}"
        )


def _candidates(program: Program) -> Iterator[Path]:
    if on_path := shutil.which(program.executable):
        yield Path(on_path).resolve()
    for folder in program.folders:
        for path in sorted(Path("/").glob(f"{folder}/{program.executable}"), reverse=True):
            yield path.resolve()


def _install_commands(programs: Sequence[Program]) -> list[list[str]]:
    if shutil.which("apt-get"):
        apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
        packages = [program.apt_package for program in programs]
        return [[*apt, "update"], [*apt, "install", "-y", "--no-install-recommends", *packages]]
    if shutil.which("brew"):
        return [["brew", "install", *(program.brew_formula for program in programs)]]
    return []


def _may_sudo() -> bool:
    """Tells whether sudo needs no password, or has a terminal on which to ask for one."""
    if not shutil.which("sudo"):
        return False
    quietly = ["sudo", "--non-interactive", "true"]
    return sys.stdin.isatty() or subprocess.run(quietly, capture_output=True).returncode == 0
