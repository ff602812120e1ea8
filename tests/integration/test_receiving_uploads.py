"""The limits of uploads and the life of a background import, on real sockets with no services."""

import asyncio
import gzip
import json
import signal
import tempfile
from uuid import uuid4

import aiohttp
import psutil
import pytest

from paceline_contracts.errors import Unavailable, api_error
from paceline_contracts.rpc import training_log as rpc
from paceline_contracts.saved_plans import Profile
from paceline_gateway import bodies, connections
from paceline_gateway.body_limits import KB, MB, BodyLimit
from paceline_gateway.uploads import imports, reading, spool
from tests.support.uploads import ACTIVITIES, app_run, archive_of_runs
from tests.support.waiting import until
from tests.unit.gateway.test_limits import head, server, status_of

__all__ = ["server"]

BODY = json.dumps({"activities": [app_run()]}).encode()
LARGE_ARCHIVE = archive_of_runs(reading.LARGE_FILE_COUNT + 1)


class Planner:
    """Takes every run, once `is_open` is set and each of `errors` has been raised."""

    def __init__(self):
        self.reports, self.errors, self.is_open = [], [], asyncio.Event()
        self.batches = 0

    async def request(self, endpoint, message, **_options):
        if endpoint is rpc.READ_PROFILE:
            return Profile()
        if endpoint is rpc.SAVE_IMPORT:
            return self.reports.append(message.report)
        if endpoint is rpc.READ_SAVED_PLAN:
            raise api_error(404, "There is no plan.")
        self.batches += 1
        await self.is_open.wait()
        if self.errors:
            raise self.errors.pop()
        added = [rpc.AddedActivity(id=uuid4(), is_duplicate=False) for _ in message.activities]
        return rpc.AddedActivities(results=added)

    async def outcome(self):
        return await until(lambda: self.reports[-1].status != "running" and self.reports[-1])


@pytest.fixture
def planner(server, monkeypatch):
    monkeypatch.setattr(imports, "_RETRY_SECONDS", 0)
    monkeypatch.setattr(imports, "PROGRESS_SECONDS", 0.01)
    planner = Planner()
    planner.is_open.set()
    server.bus.request.side_effect = server.bus.request_json.side_effect = planner.request
    return planner


def reader_processes():
    return [each for each in psutil.Process().children() if reading.__name__ in each.cmdline()]


async def begin_upload(server, length, user="runner"):
    """Returns the first status, which is 100 if the gateway wants the body."""
    headers = {"Expect": "100-continue", "X-User-ID": user}
    reader, writer = await server.connect(head(f"POST {ACTIVITIES}", length, **headers))
    return await status_of(reader), reader, writer


async def test_too_long_a_body_is_refused_before_it_is_sent(server):
    assert (await begin_upload(server, spool.MAX_UPLOAD_BYTES + 1))[0] == 413


async def test_a_body_may_be_larger_than_all_that_connections_hold(server, planner, monkeypatch):
    monkeypatch.setattr(connections, "MAX_BUFFERED_BYTES", 1 * MB)
    photo = bytearray(b"\xff\xd8" + b"\0\1" * 3 * MB)

    status, message = await server.send(ACTIVITIES, photo)

    assert status == 400
    assert "not a FIT, GPX, TCX" in message


async def test_a_stalled_upload_has_no_file_name_and_gets_408(server, monkeypatch, tmp_path):
    monkeypatch.setattr(bodies, "BODY_SECONDS", 0.5)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    _, reader, writer = await begin_upload(server, 1 * MB)

    writer.write(bytes(200 * KB))
    await until(lambda: any(each.size == 200 * KB for each in server.app[imports.IMPORTER]._spools))

    assert list(tmp_path.iterdir()) == []
    assert await status_of(reader) == 408


async def test_uploads_are_bounded_for_a_user_and_in_all(server, planner, monkeypatch):
    monkeypatch.setattr(spool, "MAX_UPLOADS_OF_A_USER", 1)
    monkeypatch.setattr(spool, "MAX_UPLOADS", 2)
    _, reader, writer = await begin_upload(server, len(BODY), "a")

    assert [(await begin_upload(server, 9, user))[0] for user in "abc"] == [429, 100, 503]
    writer.write(BODY)
    assert await status_of(reader) == 200
    assert (await begin_upload(server, 9, "a"))[0] == 100


async def test_the_stored_bytes_are_bounded_even_with_no_declared_length(server, monkeypatch):
    monkeypatch.setattr(spool, "MAX_STORED_BYTES", 100 * KB)

    async def pieces():
        for _ in range(3):
            yield bytes(50 * KB)

    assert (await begin_upload(server, 101 * KB))[0] == 503
    assert (await server.send(ACTIVITIES, pieces()))[0] == 503


async def test_a_compressed_body_is_read_unless_it_is_a_bomb_or_is_cut(
    server, planner, monkeypatch
):
    monkeypatch.setattr(spool, "DECOMPRESSED", BodyLimit(2 * MB, 0))

    async def status(body):
        return (await server.send(ACTIVITIES, body, **{"Content-Encoding": "gzip"}))[0]

    assert await status(gzip.compress(BODY)) == 200
    assert await status(gzip.compress(BODY + b" " * 2 * MB)) == 413
    assert await status(gzip.compress(BODY)[:-9]) == 400


async def test_a_bad_form_or_query_is_named(server, planner):
    form_type = {"Content-Type": "multipart/form-data; boundary=x"}
    cut = b'--x\r\nContent-Disposition: form-data; name="files"\r\n\r\n' + BODY
    misplaced = aiohttp.FormData({"units": "mi"}, default_to_multipart=True)

    answers = [
        await server.send(ACTIVITIES, cut, **form_type),
        await server.send(ACTIVITIES, misplaced),
        await server.send(f"{ACTIVITIES}?units=yards", BODY),
        await server.send(ACTIVITIES, b""),
    ]

    assert answers == [
        (400, "The body is not valid multipart/form-data."),
        (400, "units: must be in the query, and not in the form"),
        (400, "units: Input should be 'km', 'mi' or 'm'"),
        (400, "The body is empty. Send activities as JSON, or a file."),
    ]


@pytest.fixture
async def held_import(server, planner):
    """A background import whose first batch waits for `planner.is_open`."""
    planner.is_open.clear()
    assert (await server.send(ACTIVITIES, LARGE_ARCHIVE))[0] == 202
    await until(lambda: planner.batches)
    yield
    await until(lambda: not server.app[imports.IMPORTER]._spools)
    assert reader_processes() == []


async def test_a_background_import_reports_and_waits_out_an_outage(planner, held_import):
    await until(lambda: len(planner.reports) > 3)
    planner.errors = [Unavailable("The planner service")] * 3
    planner.is_open.set()

    outcome = await planner.outcome()

    assert (outcome.status, outcome.taken) == ("complete", reading.LARGE_FILE_COUNT + 1)


async def test_a_background_import_ends_silently_if_its_user_is_erased(
    server, planner, held_import
):
    planner.errors = [api_error(410, "Erased.")]
    planner.is_open.set()

    await until(lambda: not server.app[imports.IMPORTER]._spools)

    assert (planner.batches, {each.status for each in planner.reports}) == (1, {"running"})


async def test_a_stopping_gateway_says_that_its_import_failed(server, planner, held_import):
    await server.app[imports.IMPORTER].stop()

    assert planner.reports[-1].status == "failed"
    assert planner.reports[-1].message.startswith("The server stopped before the import ended.")


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGKILL, 500), (signal.SIGTERM, 503)])
async def test_a_reader_that_is_ended_fails_only_its_own_upload(server, planner, sent, status):
    sending = asyncio.create_task(server.send(ACTIVITIES, archive_of_runs(2)))

    (await until(reader_processes))[0].send_signal(sent)

    assert (await sending)[0] == status
    assert (await server.send(ACTIVITIES, archive_of_runs(2)))[0] == 200
