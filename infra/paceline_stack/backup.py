"""Backs up the database of a stack's folder, and restores one into it."""

import asyncio
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote, urlsplit

import asyncpg

from paceline_stack.errors import FolderInUse, StackError
from paceline_stack.folder import KEYS_FILE, load_keys, locked, read_connection, resolved
from paceline_stack.install import POSTGRES, ensure_installed
from paceline_stack.local_nats import NATS_FOLDER
from paceline_stack.local_postgres import (
    CLUSTER_FOLDER,
    POSTGRES_FOLDER,
    LocalPostgres,
    postgres_home,
    program_for,
)
from paceline_stack.process import Command, Process, ProcessManager, plain_environment
from paceline_stack.reaper import Reaper
from paceline_stack.servers import ServerConfig
from paceline_stack.signals import exit_on_signals, signals_deferred
from paceline_store.database import SCHEMA_VERSION

# How a file in pg_dump's custom format begins.
_SIGNATURE = b"PGDMP"
_UNCHANGED = "Nothing was changed."


def back_up(data_dir: Path, file: Path) -> None:
    """Writes a new file that only its owner may read. The stack may be running or stopped."""
    folder, file = resolved(data_dir), resolved(file)
    if not (folder / POSTGRES_FOLDER / CLUSTER_FOLDER).is_dir():
        raise StackError(f"There is no Paceline data in {folder}. Name its folder with --data-dir.")
    if file.exists():
        raise StackError(f"{file} already exists. Choose a new name for the backup.")
    if not file.parent.is_dir():
        raise StackError(f"There is no folder {file.parent} to write the backup into.")
    with _explaining_os_errors("The backup failed"), exit_on_signals(), ExitStack() as teardown:
        try:
            teardown.enter_context(locked(folder))
            url = None
        except FolderInUse:
            url = read_connection(folder)["PACELINE_DATABASE_URL"]
        # It is written under another name, so that an interruption leaves no partial backup.
        draft, manager = teardown.enter_context(_workspace(file.parent, logs=folder / "logs"))
        url = url or teardown.enter_context(_running_postgres(folder, folder, manager))
        written = draft / file.name
        options = ("--format=custom", f"--file={written}")
        dump = _run_client("pg_dump", folder, url, manager, *options)
        if dump.wait() != 0:
            raise StackError(f"The backup failed, and no file was written. {dump.describe_exit()}")
        with written.open("rb") as complete:
            os.fsync(complete.fileno())
        written.rename(file)


def restore(data_dir: Path, file: Path, say: Callable[[str], None]) -> Path | None:
    """Replaces a stopped stack's data. Returns the folder that has the earlier data, if any.

    The backup goes into a new cluster, which replaces the stack's own only if all went well.
    """
    folder, file = resolved(data_dir), resolved(file)
    with _explaining_os_errors("The restore failed"), exit_on_signals(), ExitStack() as teardown:
        with file.open("rb") as backup:
            if backup.read(len(_SIGNATURE)) != _SIGNATURE:
                raise StackError(
                    f"{file} was not written by `paceline backup` or `pg_dump --format=custom`. "
                    f"{_UNCHANGED}"
                )
        try:
            teardown.enter_context(locked(folder))
        except FolderInUse:
            raise StackError(
                f"Paceline is running on {folder}. Stop it, and then restore. {_UNCHANGED}"
            ) from None
        ensure_installed([POSTGRES], say)
        draft, manager = teardown.enter_context(_workspace(folder, logs=folder / "logs"))
        with _running_postgres(draft, folder, manager) as url:
            options = ("--single-transaction", "--no-owner", "--no-privileges", str(file))
            loading = _run_client("pg_restore", draft, url, manager, *options)
            if loading.wait() != 0:
                # The log is not shown, as it can quote a runner's data.
                raise StackError(
                    f"{file} could not be restored. It may be cut short, damaged or from a newer "
                    f"Postgres: see {loading.log_path}. {_UNCHANGED}"
                )
            _require_known_schema(file, asyncio.run(_analyze_and_read_version(url)))
        with signals_deferred():
            earlier = _set_aside(folder)
            (draft / POSTGRES_FOLDER).rename(folder / POSTGRES_FOLDER)
        return earlier


async def _analyze_and_read_version(url: str) -> str:
    """Returns the version of Paceline's schema, or nothing if the database is not Paceline's."""
    connection = await asyncpg.connect(url)
    try:
        # A backup has no statistics, without which Postgres would choose slow plans.
        await connection.execute("ANALYZE")
        await connection.execute("SELECT FROM generations LIMIT 0")
        return await connection.fetchval("SELECT version_num FROM alembic_version") or ""
    except asyncpg.UndefinedTableError:
        return ""
    finally:
        await connection.close()


def _require_known_schema(file: Path, version: str) -> None:
    if not re.fullmatch(r"\d{4}", version):
        raise StackError(f"{file} is not a backup of a Paceline database. {_UNCHANGED}")
    if version > SCHEMA_VERSION:
        raise StackError(
            f"{file} is from a newer Paceline: its schema is {version}, and this one knows "
            f"{SCHEMA_VERSION}. Upgrade Paceline, and then restore. {_UNCHANGED}"
        )


def _set_aside(folder: Path) -> Path | None:
    """Moves the servers' data into a new folder, on which a stack can be started as it was."""
    # The streams go too, because their messages are about what happened after the backup.
    stores = [name for name in (NATS_FOLDER, POSTGRES_FOLDER) if (folder / name).exists()]
    if not stores:
        return None
    prefix = f"before-restore-{datetime.now(UTC):%Y%m%d-%H%M%S}-"
    earlier = Path(tempfile.mkdtemp(prefix=prefix, dir=folder))
    shutil.copy(folder / KEYS_FILE, earlier)
    for name in stores:
        (folder / name).rename(earlier / name)
    return earlier


@contextmanager
def _workspace(parent: Path, *, logs: Path) -> Iterator[tuple[Path, ProcessManager]]:
    """Yields a private folder and a manager. The folder and its processes go however this ends."""
    logs.mkdir(mode=0o700, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=".paceline-draft-", dir=parent))
    with closing(Reaper(erase=draft)) as reaper:
        manager = ProcessManager(logs, reaper)
        try:
            yield draft, manager
        finally:
            manager.kill_all()


@contextmanager
def _running_postgres(folder: Path, keys_folder: Path, manager: ProcessManager) -> Iterator[str]:
    """Runs Postgres alone on the folder's cluster, which it creates if need be. Yields its URL."""
    keys = load_keys(keys_folder)
    config = ServerConfig(
        folder=folder,
        throwaway=False,
        nats_password=keys["PACELINE_NATS_PASSWORD"],
        postgres_password=keys["PACELINE_POSTGRES_PASSWORD"],
        env=plain_environment(),
        manager=manager,
        say=print,
    )
    with postgres_home(folder / POSTGRES_FOLDER) as home:
        postgres = LocalPostgres(config, home)
        postgres.create_cluster_if_missing()
        postgres.start()
        try:
            yield postgres.url
        finally:
            postgres.stop()


def _run_client(
    name: str, folder: Path, url: str, manager: ProcessManager, *options: str
) -> Process:
    """Starts one of Postgres's programs, of the version that the folder's cluster has."""
    program = program_for(folder / POSTGRES_FOLDER / CLUSTER_FOLDER).with_name(name)
    parts = urlsplit(url)
    # Other users of the machine can see a command's arguments, so the password is not among them.
    env = plain_environment() | {"PGPASSWORD": unquote(parts.password or "")}
    public = url.replace(f":{parts.password}@", "@")
    argv = [str(program), "--no-password", f"--dbname={public}", *options]
    client = Process(name, Command(argv, env=env, cwd=manager.logs), manager)
    client.launch()
    return client


@contextmanager
def _explaining_os_errors(failure: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StackError(f"{failure}: {error}") from error
