"""An admin's block or tier reaches whom they meant, or they are told that it may not."""

import time
from uuid import uuid4

import pytest

import paceline
from paceline_contracts.identity import address_of, hash_of_address, hash_of_user
from tests.support.api import new_address


async def status_of(runner):
    return (await runner.send("GET", "/api/config")).status


async def test_part_of_a_hash_or_an_address_is_not_taken_for_a_new_user(rig, runner):
    assert await status_of(runner) == 200
    digits, before = hash_of_user(runner.id.encode()), await rig.admin("GET", "/blocked")

    for name in (f"hash:{digits[:8]}", f"hash:{digits[:8]}…", digits, digits[:8], runner.ip):
        blocked = await rig.admin("POST", f"/users/{name}/block", expect=400)
        assigned = await rig.admin("PUT", f"/users/{name}/tier", {"tier": "default"}, expect=400)
        assert blocked == assigned
        assert blocked["message"].startswith("id: ")

    assert await rig.admin("GET", "/blocked") == before


async def test_a_user_whose_id_looks_like_one_of_those_can_be_blocked(rig):
    for name in (uuid4().hex, f"hash:{uuid4().hex[:8]}", new_address()):
        runner = rig.runner(id=name, ip=new_address())
        assert await status_of(runner) == 200

        assert "warnings" not in await rig.admin("POST", f"/users/{name}/block")

        assert await status_of(runner) == 403
        await rig.admin("DELETE", f"/users/{name}/block")


async def test_a_block_of_an_unknown_user_or_a_shorter_block_comes_with_a_warning(rig, runner):
    path, in_an_hour = f"/users/{runner.id}/block", {"expires_at": 1000 * int(time.time() + 3600)}

    first, shorter = await rig.admin("POST", path), await rig.admin("POST", path, in_an_hour)
    longer = await rig.admin("POST", path)

    await rig.admin("DELETE", path)
    assert "No request of" in first["warnings"][0]
    assert "lasted longer" in shorter["warnings"][-1]
    assert longer["warnings"] == first["warnings"]


@pytest.mark.slow
async def test_the_hash_of_a_caller_with_no_id_is_known_as_an_address_while_reports_show_it(rig):
    nameless, passer_by = (rig.runner(id=None, ip=new_address()) for _ in range(2))
    hashes = [hash_of_address(address_of(each.ip)) for each in (nameless, passer_by)]
    await (await nameless.start()).plan()
    await status_of(passer_by)
    await rig.until_sql("SELECT count(*) FROM usage WHERE user_hash = $1", hashes[0])
    await rig.sql("DELETE FROM admissions WHERE user_hash = $1", hashes[0])
    await rig.sql(
        "UPDATE counters SET opened_at = now() - interval '2 days' WHERE hash = ANY($1)", hashes
    )
    await rig.until_sql("SELECT count(*) = 0 FROM counters WHERE hash = $1", hashes[1])
    shown, warnings = f"hash:{hashes[0]}", []

    url, key = rig.stack.url, rig.stack.admin_key
    async with paceline.AsyncAdminClient(url, key, on_warning=warnings.append) as admin:
        await admin.block_user(shown)
        by_hash, by_address = await admin.user(shown), await admin.address(nameless.ip)
        listed = {each.id: each.is_address for each in (await admin.blocked()).users}
        await admin.unblock_user(shown)

    assert by_hash == by_address
    assert (by_hash.kind, bool(by_hash.block), listed[shown]) == ("address", True, True)
    assert "Every user at that address" in warnings[-1]
