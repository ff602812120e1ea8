"""Sending, listing, correcting and deleting runs."""

import asyncio
import gzip
import json

import aiohttp
import pytest

from paceline_gateway.uploads.reading import LARGE_FILE_COUNT
from tests.support.uploads import (
    ACTIVITIES,
    METRES,
    SECONDS,
    app_run,
    archive_of_runs,
    fit,
    gpx,
    morning,
    tcx,
    zipped,
)
from tests.support.waiting import until

FORM_TYPE = "application/x-www-form-urlencoded"


async def upload(runner, status=200, **options):
    answer = await runner.send("POST", ACTIVITIES, **options)
    assert answer.status == status, answer.text
    return answer.json


async def send_runs(runner, *runs):
    return await upload(runner, json={"activities": runs})


async def listed(runner, **query):
    return (await runner.send("GET", ACTIVITIES, params=query)).json


def counts(report):
    return report["taken"], report["duplicates"], report["leftOut"]


def garmin_json(start):
    run = {
        "activityId": 1,
        "activityType": "running",
        "startTimeGmt": start.timestamp() * 1000,
        "startTimeLocal": start.timestamp() * 1000,
        "distance": METRES * 100,
        "duration": SECONDS * 1000,
    }
    return json.dumps([{"summarizedActivitiesExport": [run]}]).encode()


def csv(start):
    return f"date,distance km,time\n{start:%F},8,48:00\n".encode()


@pytest.mark.parametrize(
    ("write", "content_type", "source"),
    [
        (fit, FORM_TYPE, "fit"),
        (csv, FORM_TYPE, "csv"),
        (garmin_json, "application/json", "garmin-json"),
    ],
)
async def test_a_raw_body_is_read_by_its_content(runner, write, content_type, source):
    await upload(runner, data=write(morning()), headers={"Content-Type": content_type})

    (run,) = (await listed(runner))["activities"]
    assert (run["distanceMeters"], run["durationSeconds"]) == (METRES, SECONDS)
    assert (run["day"], run["source"]) == (str(morning().date()), source)


async def test_one_run_counts_once_in_whatever_form_it_comes(runner):
    start, form = morning(), aiohttp.FormData()
    files = {
        "run.gpx": gpx(start),
        "run.tcx.gz": gzip.compress(tcx(start)),
        "all.zip": zipped({"run.fit": fit(start), "ride.gpx": gpx(morning(2), "cycling")}),
        "log.csv": csv(start),
    }
    for name, content in files.items():
        form.add_field("files", content, filename=name)

    first = await send_runs(runner, app_run(externalId="a\0\ud800"))
    again = await send_runs(runner, app_run(externalId="a\0\ud800"))
    from_files = await upload(runner, data=form, compress="gzip")

    assert [counts(each) for each in (first, again, from_files)] == [
        (1, 0, 0),
        (0, 1, 0),
        (0, 4, 1),
    ]
    assert set(from_files["duplicateIds"]) == set(first["takenIds"])
    (ride,) = from_files["leftOutDetails"]
    assert (ride["place"], ride["code"]) == ("ride.gpx", "other_sport")
    assert len((await listed(runner))["activities"]) == 1


async def test_two_devices_that_upload_at_once_lose_and_double_nothing(runner):
    phone, watch = ([app_run(day) for day in days] for days in (range(1, 601), range(301, 901)))

    reports = await asyncio.gather(send_runs(runner, *phone), send_runs(runner, *watch))

    assert [sum(each) for each in zip(*map(counts, reports), strict=True)] == [900, 300, 0]


async def test_the_profile_gives_the_time_zone_and_the_units(runner):
    await runner.send("PUT", "/api/me", json={"timeZone": "Asia/Tokyo", "units": "mi"})

    await send_runs(runner, app_run(startTime="2025-03-01T06:00"))
    await upload(runner, json={"activities": [{"date": "2025-03-05", "distance": 5}]})

    by_hand, from_app = (await listed(runner))["activities"]
    assert from_app["startTime"] == "2025-03-01T06:00:00+09:00"
    assert (round(by_hand["distanceMeters"]), by_hand["hasStartTime"]) == (8047, False)


async def test_runs_are_listed_in_pages_and_summed_up(rig, runner):
    await send_runs(runner, *(app_run(day) for day in range(1, 41)))
    period = {"from": str(morning(6).date()), "to": str(morning(2).date()), "limit": 3}

    first = await listed(runner, **period)
    second = await listed(runner, **period, cursor=first["nextCursor"])
    summary = (await runner.send("GET", f"{ACTIVITIES}/summary")).json

    days = [run["day"] for run in first["activities"] + second["activities"]]
    assert days == [str(morning(day).date()) for day in range(2, 7)]
    assert "nextCursor" not in second
    assert summary["planRequest"]["currentWeeklyVolumeKm"] == 56
    assert await listed(rig.runner()) == {"activities": []}


async def test_only_its_runner_corrects_or_deletes_a_run(rig, runner):
    (run_id,) = (await send_runs(runner, app_run(averageHeartRate=150)))["takenIds"]
    path = f"{ACTIVITIES}/{run_id}"
    change = {"distanceMeters": 10_000, "averageHeartRate": None, "startTime": "2025-03-01"}

    run = (await runner.send("PATCH", path, json=change)).json

    assert (run["distanceMeters"], run["day"], run["hasStartTime"]) == (10_000, "2025-03-01", False)
    assert "averageHeartRate" not in run
    await runner.send("PATCH", path, json={"isRace": True})
    (exported,) = (await runner.send("GET", "/api/me/export")).json["activities"]
    assert exported["asRecorded"] == run["asRecorded"]
    assert run["asRecorded"]["averageHeartRate"] == 150
    times = ({"durationSeconds": seconds} for seconds in (60, 2_880_000))
    for bad in (*times, {"distanceMeters": None}, {"startTime": "2999-01-01"}):
        assert (await runner.send("PATCH", path, json=bad)).status == 400
    for method in ("PATCH", "DELETE"):
        assert (await rig.runner().send(method, path, json={})).status == 404
    assert [(await runner.send("DELETE", path)).status for _ in range(2)] == [204, 404]


@pytest.mark.slow
async def test_a_large_archive_is_imported_in_the_background(rig, runner):
    count = LARGE_FILE_COUNT + 1
    accepted = await upload(runner, 202, data=archive_of_runs(count))
    path = f"/api/me/imports/{accepted['importId']}"

    async def ended():
        report = (await runner.send("GET", path)).json
        return report["status"] != "running" and report

    report = await until(ended)

    assert (accepted["status"], report["status"]) == ("running", "complete")
    assert (report["filesRead"], report["filesTotal"], report["taken"]) == (count, count, count)
    assert (await rig.runner().send("GET", path)).status == 404


async def test_an_archive_that_expands_too_far_is_refused_at_once(runner):
    bomb = zipped({"run.gpx": b" " * 70 * 2**20})

    refusal = await upload(runner, 413, data=bomb)

    assert "expands" in refusal["message"]
