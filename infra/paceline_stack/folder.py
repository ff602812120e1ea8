"""Locks the data folder, and manages the files with keys and addresses in it."""

import fcntl
import os
import secrets
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from paceline_stack.errors import FolderInUse, StackError
from paceline_stack.process import open_private

KEYS_FILE = "keys.env"
CONNECTION_FILE = "connection.env"
KEY_NAMES = (
    "PACELINE_APP_KEY",
    "PACELINE_ADMIN_KEY",
    "PACELINE_POSTGRES_PASSWORD",
    "PACELINE_NATS_PASSWORD",
)


def resolved(path: Path) -> Path:
    # Path.expanduser raises on a tilde that names no user, which a shell leaves as it is.
    return Path(os.path.expanduser(path)).resolve()  # noqa: PTH111


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Creates the folder and keeps other launchers out. The lock ends with this process."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(folder / "lock", "a", opener=open_private) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FolderInUse(
                f"Paceline is already running on {folder}. "
                "Stop it first, or choose another folder with --data-dir."
            ) from None
        yield


def load_keys(folder: Path) -> dict[str, str]:
    """Returns the folder's keys and passwords, and generates those that it does not have yet."""
    path = folder / KEYS_FILE
    lines = path.read_text().splitlines() if path.exists() else []
    pairs = (line.partition("=") for line in lines)
    saved = {name.strip(): value.strip() for name, _, value in pairs if value.strip()}
    keys = {name: saved.get(name) or secrets.token_hex(24) for name in KEY_NAMES}
    if not keys.keys() <= saved.keys():
        write_private(path, "".join(f"{name}={value}\n" for name, value in keys.items()))
    return keys


@contextmanager
def connection_file(folder: Path, variables: Mapping[str, str]) -> Iterator[None]:
    """Writes the file that tells other shells how to reach the stack, and removes it on exit."""
    path = folder / CONNECTION_FILE
    lines = (f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
    write_private(path, "".join(lines))
    try:
        yield
    finally:
        path.unlink(missing_ok=True)


def read_connection(folder: Path) -> dict[str, str]:
    """Returns the variables by which to reach the stack that holds the folder."""
    try:
        words = shlex.split((folder / CONNECTION_FILE).read_text())
    except FileNotFoundError:
        raise StackError(
            f"{folder} is busy with a start, a stop, a backup or a restore. Try again in a moment."
        ) from None
    return dict(word.split("=", 1) for word in words if word != "export")


def write_private(path: Path, text: str) -> None:
    # The write is atomic, because half a key file would lock the owner out of their database.
    temporary = path.with_suffix(".draft")
    with open(temporary, "w", opener=open_private) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    temporary.replace(path)
