"""What a runner does with a plan: reads, marks, adapts, downloads and discusses it."""

import csv
import json
import re
import zipfile
from datetime import date

import pytest
import vobject
from playwright.sync_api import expect

from paceline_simulator.control import Fault
from tests.browser.pages import MARKUP

ASK_FOR_TEMPO = "Give me a 40 minute tempo workout"
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}


def workouts_of(saved):
    return [workout for week in saved["plan"]["weeks"] for workout in week["workouts"]]


def test_each_run_shows_on_its_day_in_km_or_miles_and_all_of_them_print(runner):
    runner.make_plan(avgPace="6:00")
    page, workouts = runner.page, workouts_of(runner.saved("plan"))

    shown = page.locator(".day:not(.rest) time").evaluate_all(
        "times => times.map((time) => [time.dateTime, time.textContent])"
    )
    days = sorted(date.fromisoformat(each["date"]) for each in workouts)
    assert shown == [[str(day), f"{day:%a} {day.day}"] for day in days]

    easy = next(each for each in workouts if each.get("targetPace") == "6:00")
    row = page.locator(f"#workout-{easy['date']}")
    row.locator("summary").click()
    expect(row.get_by_text(easy["steps"][0]["description"])).to_be_visible()
    page.get_by_role("radio", name="mi", exact=True).check()
    expect(row.locator("summary")).to_contain_text(
        f"{round(easy['targetDistance'] / 1609.344, 1):g} mi"
    )
    expect(row.locator(".steps")).to_contain_text("9:39/mi", use_inner_text=True)

    page.evaluate("""addEventListener("beforeprint", () => {
        window.printed = document.querySelectorAll(".week[open] .workout[open]").length;
    })""")
    page.pdf()
    assert page.evaluate("printed") == len(workouts)
    expect(page.locator(".week[open]")).to_have_count(1)


def test_the_downloads_hold_every_run(runner):
    runner.make_plan()
    workouts = workouts_of(runner.saved("plan"))

    calendar, watch, sheet = map(runner.download, ("Calendar", "Watch", "Spreadsheet"))

    events = vobject.readOne(calendar.path().read_text()).vevent_list
    assert sorted(str(each.dtstart.value) for each in events) == sorted(w["date"] for w in workouts)
    assert len(zipfile.ZipFile(watch.path()).namelist()) == len(workouts)
    assert len(list(csv.DictReader(sheet.path().read_text().splitlines()))) == len(workouts)
    endings = [each.suggested_filename[-4:] for each in (calendar, watch, sheet)]
    assert endings == [".ics", ".zip", ".csv"]


def test_missed_runs_lighten_the_rest_of_the_plan_and_the_old_one_is_kept(runner):
    runner.make_plan(10)
    before = runner.saved("plan")["plan"]["weeks"]
    runner.download("Calendar")
    for number, mark in ((1, "Done"), (2, "Missed"), (3, "Missed")):
        runner.page.locator(".column").nth(number - 1).click()
        for each in runner.weeks.nth(number - 1).get_by_role("button", name=mark).all():
            each.click()
    runner.page.reload()

    runner.button("Adapt").click()
    expect(runner.page.get_by_role("dialog")).to_contain_text("4 runs done and 8 missed")
    runner.confirm("Adapt")

    expect(runner.page.get_by_text("Adapted from week 5")).to_be_visible()
    after = runner.saved("plan")["plan"]["weeks"]
    assert [week["weekNumber"] for week in after] == list(range(1, 11))
    assert after[:4] == before[:4]
    assert after[4]["weeklyVolume"] < 0.8 * before[4]["weeklyVolume"]
    expect(runner.page.locator("[data-mark=missed]")).to_have_count(8)
    events = vobject.readOne(runner.download("Calendar").path().read_text()).vevent_list
    cancelled = [each for each in events if each.getChildValue("status") == "CANCELLED"]
    assert len(events) - len(cancelled) == len(workouts_of(runner.saved("plan")))

    runner.button("Swap with the previous plan").click()
    expect(runner.page.get_by_text("Adapted from week 5")).to_have_count(0)
    assert runner.saved("plan")["plan"]["weeks"] == before


def test_the_coach_knows_the_plan_and_its_answer_goes_on_after_a_reload(runner, simulator):
    runner.make_plan(injury="sore left calf")
    runner.page.get_by_role("button", name="Done").first.click()
    runner.page.get_by_role("button", name="Missed").nth(1).click()
    simulator.reset()
    simulator.script(Fault("hang"))

    runner.ask(ASK_FOR_TEMPO)
    expect(runner.last_exchange).to_contain_text("This answer is simulated")
    runner.page.reload()
    expect(runner.last_exchange).to_have_attribute("data-state", "open")
    simulator.release()

    expect(runner.last_exchange).to_have_attribute("data-state", "whole")
    expect(runner.field("Proposed workout")).to_contain_text("40 min")
    expect(runner.last_exchange).to_contain_text("Written by the simulator")
    (call,) = simulator.calls()
    for words in ("sore left calf", "week 1 of 8", "1 done", "Missed: "):
        assert words in call.messages[0].content

    runner.ask(ASK_FOR_TEMPO)
    expect(runner.page.locator("[data-state=whole]")).to_have_count(2)
    resumed, unbroken = (each["text"] for each in runner.saved("chat"))
    assert resumed == unbroken
    assert len(simulator.calls()[-1].messages) == len(call.messages) + 2


def test_talking_to_the_coach_leaves_the_plan_where_it_is(runner):
    runner.make_plan()

    runner.button(ASK_FOR_TEMPO).click()
    expect(runner.last_exchange).to_have_attribute("data-state", "whole")
    runner.page.keyboard.type("Thanks")

    expect(runner.field("Your question")).to_have_value("Thanks")
    assert runner.page.evaluate("scrollY") == 0


def test_a_cut_answer_does_not_pass_for_whole(runner, simulator):
    runner.make_plan(4)
    simulator.script(Fault("cut"))

    runner.ask("How is my week?")
    expect(runner.last_exchange.get_by_role("alert")).to_contain_text("This answer is incomplete")
    runner.button("Ask again").click()

    expect(runner.last_exchange).to_have_attribute("data-state", "whole")


def test_markup_from_the_runner_and_from_the_model_stays_text(runner):
    # The simulator writes no markup, so it is added to every text on the way to the page.
    def with_markup(route):
        answer = route.fetch()
        texts = r'("(?:name|goal|description|notes|message|content|model|modelUsed)":")'
        body = re.sub(texts, lambda found: found[1] + json.dumps(MARKUP)[1:-1], answer.text())
        route.fulfill(response=answer, body=body)

    runner.page.route("**/api/**", with_markup)
    runner.make_plan(4, injury=f"</textarea>{MARKUP}")
    runner.ask(f"{ASK_FOR_TEMPO} {MARKUP}")
    expect(runner.last_exchange).to_have_attribute("data-state", "whole")
    runner.button("Adapt").click()

    places = "h1, .author, .notice, .week-notes, .workout-name, .steps, .question, .answer > p"
    for place in places.split(", "):
        expect(runner.page.locator(place).first).to_contain_text(MARKUP)
    expect(runner.field("Proposed workout")).to_contain_text(MARKUP)
    expect(runner.field("Injury or illness")).to_have_value(f"</textarea>{MARKUP}")
    runner.expect_no_markup()


def test_each_kind_of_author_is_named(runner):
    ids = ["builtin/rules", "vendor/model", "simulator/a,simulator/b", "vendor/model,builtin/rules"]

    named = runner.page.evaluate(
        """async (ids) => {
            const { authorBadge } = await import("./web/runner/author.js");
            return ids.map((id) => authorBadge(id).textContent);
        }""",
        ids,
    )

    assert [each.removeprefix("Written by ") for each in named] == [
        "the built-in coach (rules, no model)",
        "the model vendor/model",
        "the simulator, standing in for a and b",
        "the model vendor/model and the built-in coach (rules, no model)",
    ]


def test_it_all_works_by_keyboard_on_a_narrow_screen(runner):
    page, press = runner.page, runner.page.keyboard.press
    page.set_viewport_size({"width": 320, "height": 640})
    expect(page.locator(".bar")).to_have_count(16)
    runner.expect_to_fit()

    runner.tab_to(page.get_by_role("radio", name="Half"))
    press("ArrowLeft")
    press("ArrowLeft")
    runner.tab_to(page.get_by_role("checkbox", name="Sat"))
    press("Space")
    runner.tab_to(runner.button("Write my plan"))
    press("Enter")
    expect(runner.heading("5K in 8 weeks")).to_be_focused()
    expect(runner.weeks.first.locator(".workout")).to_have_count(3)

    runner.tab_to(runner.button("Adapt"))
    press("Enter")
    press("Escape")
    expect(runner.button("Adapt")).to_be_focused()
    runner.tab_to(page.locator(".workout summary").first)
    press("Enter")
    expect(page.locator(".steps").first).to_be_visible()
    press("Tab")
    press("Space")
    expect(page.locator(".day[data-mark=done]")).to_have_count(1)
    runner.expect_to_fit()

    runner.tab_to(runner.button("Coach"))
    press("Enter")
    runner.tab_to(runner.field("Your question"))
    page.keyboard.type("Hello\n")
    expect(runner.last_exchange).to_have_attribute("data-state", "whole")
    expect(runner.last_exchange).to_be_in_viewport()


@pytest.mark.parametrize("context", [PHONE], indirect=True, ids=["phone"])
def test_a_phone_keeps_its_place_in_the_plan_and_its_keyboard_down(runner):
    runner.make_plan()
    runner.weeks.last.scroll_into_view_if_needed()

    runner.button("Coach").tap()
    expect(runner.weeks.last).to_be_hidden()
    runner.button("Plan").tap()

    expect(runner.weeks.last).to_be_in_viewport()
    runner.button("Adapt").tap()
    expect(runner.page.get_by_role("dialog")).to_be_focused()
