"""What is kept of a runner, where, and how it is exported and erased."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

from paceline_contracts.identity import hash_of_user
from paceline_contracts.rpc.training_log import MAX_BATCH
from paceline_gateway.data_export import DataExport
from paceline_store.tables import training_log
from tests.e2e.api.operating.test_erasure import places_holding
from tests.support.api import Job, plan_request
from tests.support.imported_plan import example_move, import_plan
from tests.support.living_plan import Me

LOG_TABLES = {name for name, each in vars(training_log).items() if hasattr(each, "primary_key")}


async def save_a_little(me, note, runs=1):
    """Saves something of each kind, and returns the calendar's link."""
    workout = f"/plan/workouts/{(await import_plan(me))['progress'][0]['workoutId']}"
    await me.send("PUT", "", {"timeZone": "Pacific/Chatham"})
    await me.send("PATCH", workout, {"painNote": note})
    await me.send("POST", f"{workout}/move", example_move())
    run = {"distanceMeters": 8765.43, "durationSeconds": 3000}
    starts = (datetime.now(UTC) - timedelta(days=1 + number) for number in range(runs))
    activities = [run | {"startTime": start.isoformat()} for start in starts]
    await me.send("POST", "/activities", {"activities": activities})
    return (await me.send("POST", "/calendar"))["url"]


async def tables_of(rig, runner):
    return await places_holding(rig, hash_of_user(runner.id.encode()))


async def test_an_export_has_every_revision_mark_and_run(runner):
    me = Me(runner)
    earlier = await import_plan(me, name="The plan before")
    await save_a_little(me, "Left shin", runs=MAX_BATCH + 1)

    exported = DataExport.model_validate(await me.send("GET", "/export"))

    active, old = exported.plans
    assert exported.profile.time_zone == "Pacific/Chatham"
    assert [each.reason for each in active.revisions] == ["imported", "moved"]
    assert "Left shin" in str(active.marks)
    assert (str(old.plan_id), len(old.revisions)) == (earlier["planId"], 1)
    assert len({each.id for each in exported.activities}) == MAX_BATCH + 1


async def test_health_data_and_the_calendars_secret_stay_out_of_all_that_is_kept(rig, runner):
    me, note = Me(runner), f"shin-{uuid4()}"
    url = await save_a_little(me, note)
    secret = url.rpartition("/")[2].removesuffix(".ics")
    for method, link in [("GET", url), ("POST", url), ("GET", f"{url}/more")]:
        async with rig.session.request(method, link, headers={"If-None-Match": "*"}) as answer:
            assert secret not in await answer.text()
    await me.send("GET", "/export")
    await runner.send("POST", "/api/agent/chat", json={"userQuestion": "How is my shin?"})
    await rig.usage_of(runner, at_least=1)

    for place, text in (await rig.everything_kept()).items():
        assert [each for each in (note, secret, "8765.43", "Chatham") if each in text] == [], place
    assert await places_holding(rig, secret) == set()


async def test_the_admins_erasure_removes_the_training_log(rig, runner):
    note = f"shin-{uuid4()}"
    await save_a_little(Me(runner), note)
    assert await tables_of(rig, runner) & LOG_TABLES

    await rig.admin("DELETE", f"/users/{runner.id}")

    assert await places_holding(rig, note, hash_of_user(runner.id.encode())) <= {"erasures"}


async def test_a_plan_without_save_leaves_nothing(rig, runner):
    job = await runner.start()
    await job.plan()

    await Me(runner).send("GET", "/plan", expect=404)
    assert await tables_of(rig, runner) & LOG_TABLES == set()


async def test_a_users_own_erasure_resets_no_limit_and_makes_no_work_free(rig, runner):
    me, note, key = Me(runner), f"shin-{uuid4()}", str(uuid4())

    async def requests_left_after_a_plan_and_a_chat():
        assert (await runner.post_job(plan_request(injury=note), key)).status == 202
        await Job(runner, key).plan()
        question = {"userQuestion": note, "language": "en", "data": {}}
        await runner.send(
            "POST", "/api/agent/chat", json=question, headers={"Idempotency-Key": key}
        )
        return (await runner.send("GET", "/api/stats")).json["quotas"]["user"]["remaining"]

    url = await save_a_little(me, note)
    left = await requests_left_after_a_plan_and_a_chat()
    await rig.usage_of(runner, at_least=2)
    await rig.admin("POST", f"/users/{runner.id}/block")

    await me.send("DELETE", expect=204)

    assert await places_holding(rig, note) == set()
    quota_records = {"admissions", "counters", "spend", "usage", "USAGE", "bans", "changes"}
    # These two are written or emptied by periodic tasks.
    assert await tables_of(rig, runner) - {"unreported_calls", "usage_positions"} == quota_records
    assert (await rig.session.get(url)).status == 404
    assert (await runner.send("GET", "/api/stats")).status == 403
    await rig.admin("DELETE", f"/users/{runner.id}/block")
    # The stats, the plan and the chat.
    assert await requests_left_after_a_plan_and_a_chat() == left - 3
    assert len(await rig.calls()) == 4
