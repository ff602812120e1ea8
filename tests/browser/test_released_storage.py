"""What the released page left in a browser opens whole, and moves when the runner agrees."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from tests.browser.pages import workouts_of

STORED = json.loads((Path(__file__).parents[1] / "released/stored/browser.json").read_text())
PLAN, PREVIOUS = (json.loads(STORED[f"paceline.{name}"]) for name in ("plan", "previousPlan"))
STATUS = {"done": "done", "missed": "skipped"}


def load(runner, stored, now=None):
    expect(runner.page.locator(".bar")).to_have_count(16)
    # Setting the clock replaces the page's timers, so it waits until the page has loaded.
    if now:
        runner.page.clock.set_fixed_time(now)
    runner.page.evaluate(
        "(stored) => { Object.assign(localStorage, stored); history.replaceState(0, '', '#') }",
        stored,
    )
    runner.page.reload()


@pytest.fixture
def returning(runner):
    """A runner who comes back on the day of the first workout of week 4."""
    day = min(each["date"] for each in PLAN["plan"]["weeks"][3]["workouts"])
    load(runner, STORED, now=datetime.fromisoformat(day).replace(hour=20, tzinfo=UTC))
    return runner


def marks_by_day(saved):
    marks = {each["workoutId"]: each.get("mark", {}).get("status") for each in saved["progress"]}
    return {each["date"]: marks[each["id"]] for each in workouts_of(saved) if marks[each["id"]]}


def test_it_opens_with_its_marks_its_chat_and_its_form_and_nothing_is_sent(returning, simulator):
    page = returning.page
    expect(returning.heading("Week 4 of 6")).to_be_visible()
    returning.button("Done").click()
    returning.link("Plan").click()

    expect(page.locator(".workout > summary b")).to_have_text(
        [w["name"] for w in workouts_of(PLAN)]
    )
    expect(page.locator("[data-status=done]")).to_have_count(5)
    expect(page.locator("[data-status=skipped]")).to_have_count(4)
    assert (
        len(returning.download("Spreadsheet").read_text().splitlines())
        == len(workouts_of(PLAN)) + 1
    )
    returning.link("Coach").click()
    returning.ask("And now?")
    expect(page.locator("[data-state=whole]")).to_have_count(2)
    assert "sore left calf" in simulator.calls()[-1].messages[0].content
    returning.go_to("new")
    expect(returning.field("Recent race")).to_have_value("5 km")
    assert returning.api("GET", "me/plans") == {"plans": []}


def test_both_plans_move_with_their_marks_even_if_the_first_try_is_cut(returning):
    marks_sent = []

    def cut_the_eleventh(route):
        marks_sent.append(route.request.url)
        route.abort() if len(marks_sent) == 11 else route.fallback()

    returning.page.route("**/plan/workouts/*", cut_the_eleventh)
    for outcome in ("not confirmed", "on the server now"):
        assert returning.saved("plan") == PLAN
        returning.button("Move to the server").click()
        returning.confirm("Move to the server")
        expect(returning.toast).to_contain_text(outcome)

    listed = returning.api("GET", "me/plans")["plans"]
    assert [each["active"] for each in listed] == [True, False]
    for listing, old in zip(listed, (PLAN, PREVIOUS), strict=True):
        moved = returning.api("GET", f"me/plans/{listing['planId']}")
        assert marks_by_day(moved) == {day: STATUS[mark] for day, mark in old["marks"].items()}
        assert [w | {"id": None} for w in workouts_of(moved)] == [
            w | {"id": None} for w in workouts_of(old)
        ]
        assert moved["request"]["injury"] == "sore left calf"
    assert (returning.saved("plan"), returning.saved("previousPlan")) == (None, None)
    returning.link("Coach").click()
    expect(returning.page.locator(".question")).to_have_count(1)


def test_an_adaptation_that_the_released_page_had_started_is_kept_beside_both_plans(runner):
    start = runner.today() - timedelta(weeks=1)
    dates = {"startDate": str(start), "targetDate": str(start + timedelta(weeks=6, days=-1))}
    request = PLAN["request"] | dates
    expect(runner.page.locator(".bar")).to_have_count(16)
    plan = runner.api("POST", "generate-training-plan", request)["plan"]
    original = PLAN | {"request": request, "plan": plan, "marks": {str(start): "done"}}
    history = {"currentWeekNumber": 2, "remainingWeeksCount": 4, "completedWeeks": []}
    job = {"id": str(uuid4()), "request": request, "weeks": [3, 6]}
    job["adapting"] = {"original": original, "history": history}

    load(runner, STORED | {"paceline.plan": json.dumps(original), "paceline.job": json.dumps(job)})

    expect(runner.page.get_by_text("Your plan has changed")).to_be_visible()
    adapted = runner.saved("plan")
    assert [week["weekNumber"] for week in adapted["plan"]["weeks"]] == [1, 2, 3, 4, 5, 6]
    assert (adapted["jobId"], adapted["marks"]) == (job["id"], original["marks"])
    runner.go_to("plans")
    expect(runner.page.locator(".rows li")).to_have_count(3)
