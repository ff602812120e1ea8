"""`paceline backup` and `paceline restore`, on real stacks."""

import asyncio
import stat

import asyncpg
import pytest
from typer.testing import CliRunner

from paceline_cli.main import app
from paceline_simulator.control import Fault
from paceline_stack import SERVICES
from paceline_stack.folder import locked
from paceline_store.database import SCHEMA_VERSION
from tests.released import scenario
from tests.released.restore import moved_to_now
from tests.support.api import Job
from tests.support.rig import rig_on

pytestmark = pytest.mark.slow


async def run(command, file, folder, *, exit_code=0):
    arguments = [command, str(file), "--data-dir", str(folder)]
    # Any exception but an exit fails the test, because the user would see a traceback.
    done = await asyncio.to_thread(CliRunner().invoke, app, arguments, catch_exceptions=False)
    assert done.exit_code == exit_code, done.output
    return done.output


def data_files(folder):
    """Returns each file of the folder but the logs, with when it was last written."""
    files = (each for each in folder.rglob("*") if each.is_file() and each.parent.name != "logs")
    return {each: each.stat().st_mtime_ns for each in files}


async def test_a_restore_brings_back_the_backups_moment_and_loses_nothing(new_stack, tmp_path):
    folder, file = tmp_path / "a folder", tmp_path / "-my backup.dump"
    stack = new_stack(folder, env={"PACELINE_CALL_TIMEOUT_SECONDS": "30"})
    async with rig_on(stack) as rig:
        finished = await rig.runner().start()
        plan = await finished.plan()
        await rig.usage_of(finished.runner)
        await rig.sim.script(Fault("hang", after_weeks=2))
        running = await rig.runner().start(weeks=4)
        await running.until_weeks(2)

        await run("backup", file, folder)

        assert "Stop it" in await run("restore", file, folder, exit_code=1)
        await running.delete()
        later = await rig.runner().start()
        await later.plan()
    key = stack.app_key
    stack.stop()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    output = await run("restore", file, folder)

    (earlier,) = folder.glob("before-restore-*")
    assert str(earlier) in output
    restored = new_stack(folder)
    async with rig_on(restored) as rig:
        assert restored.app_key == key
        assert await same_job(rig, finished).plan() == plan
        await same_job(rig, running).plan()
        assert await rig.weeks_asked() == [[3, 4]]
        assert (await same_job(rig, later).get()).status == 404
        assert (await rig.admin("GET", "/usage", user=finished.runner.id))["total"]["calls"] == 1
    restored.stop()
    async with rig_on(new_stack(earlier)) as rig:
        await same_job(rig, later).plan()


def same_job(rig, job):
    return Job(rig.runner(id=job.runner.id), job.id)


async def test_a_released_backup_is_migrated_and_a_bad_one_changes_nothing(new_stack, tmp_path):
    folder, files = tmp_path / "data", tmp_path / "backups"
    files.mkdir()
    stack = new_stack(folder, replicas=dict.fromkeys(SERVICES, 0))
    postgres = await asyncpg.connect(stack.database_url)
    await postgres.execute(f"UPDATE alembic_version SET version_num = '9{SCHEMA_VERSION[1:]}'")
    await run("backup", files / "newer", folder)
    await postgres.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    await run("backup", files / "foreign", folder)
    await postgres.execute(moved_to_now((scenario.STORED / "database.sql").read_text()))
    await postgres.close()
    stack.stop()
    await run("backup", files / "released", folder)
    whole = (files / "released").read_bytes()
    (files / "cut").write_bytes(whole[:-1])
    (files / "damaged").write_bytes(whole[:-2_000] + bytes(500) + whole[-1_500:])
    (files / "empty").touch()
    before = data_files(folder), data_files(files)

    for name, cause in {
        "newer": "from a newer Paceline",
        "foreign": "not a backup of a Paceline database",
        "cut": "cut short",
        "damaged": "damaged",
        "empty": "was not written by `paceline backup`",
        "missing": "No such file",
    }.items():
        assert cause in await run("restore", files / name, folder, exit_code=1), name
    assert "already exists" in await run("backup", files / "released", folder, exit_code=1)
    assert "no folder" in await run("backup", files / "missing/new", folder, exit_code=1)
    assert "no Paceline data" in await run("backup", files / "new", files, exit_code=1)
    with locked(folder):
        assert "Try again" in await run("backup", files / "new", folder, exit_code=1)
    assert (data_files(folder), data_files(files)) == before

    assert "earlier data" not in await run("restore", files / "released", tmp_path / "new")
    async with rig_on(new_stack(tmp_path / "new")) as rig:
        served = await Job(rig.runner(id=scenario.FINISHED_USER), scenario.FINISHED_JOB).get()
        assert served.text.encode() == (scenario.STORED / "finished_job.json").read_bytes()
        await Job(rig.runner(id=scenario.ADAPTING_USER), scenario.ADAPTATION_JOB).plan()
        await rig.until_sql(
            "SELECT sum(calls) = (SELECT count(*) FROM usage) FROM usage_totals HAVING count(*) > 0"
        )
