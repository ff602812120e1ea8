"""Figures are read as they are typed, and a save is confirmed only by the server."""

import pytest
from playwright.sync_api import expect

from tests.browser.operator_page import until

pytestmark = pytest.mark.firefox

DAY = 86_400
READ_TEXTS = """async ([reader, texts]) => {
    const typed = await import("./web/operator/parsing.js");
    return texts.map((text) => {
        try { return typed[reader](text); } catch (error) { return error.message; }
    });
}"""
# A text stands for a part of the message that refuses the input.
READINGS = {
    "readWindow": {
        "90 min": 5400,
        "1,5 h": 5400,
        "2w": 14 * DAY,
        "1 month": 30 * DAY,
        "1 Year": 365 * DAY,
        "400 days": "at most 366 days",
        "1 30 min": "two numbers",
        "14": "with its unit",
    },
    "readDollars": {
        "$1,250": 1250,
        "1 250,50": 1250.5,
        "1,50": 1.5,
        "0,125": 0.125,
        "25 USD": 25,
        "10 50": "two numbers",
        "1.250": "Thousands or a decimal",
        "0": "above 0",
        "-5": "above 0",
        "9999999999": "at most 1,000,000,000",
    },
    "readCount": {
        "2,000": 2000,
        "2 000": 2000,
        "5k": 5000,
        "20 00": "two numbers",
        "1.5": "whole number",
        "9" * 20: "at most",
    },
    "readPrice": {"0": 0, "$0.075": 0.075, "0,075": 0.075, "1 5": "Give dollars"},
}


def test_typed_figures_are_read_or_refused_in_plain_words(operator):
    for reader, readings in READINGS.items():
        results = operator.page.evaluate(READ_TEXTS, [reader, list(readings)])

        for (text, expected), result in zip(readings.items(), results, strict=True):
            is_refusal = isinstance(expected, str)
            assert expected in str(result) if is_refusal else result == expected, (text, result)


def test_only_edited_limits_are_saved_and_then_shown_as_they_were_read(operator, server):
    operator.go_to("Limits")
    operator.fill({"Whole service, a day": "10 50", "Each user, a month": "1,50"})
    operator.fill({"Requests per user": "2,000", "User window": "400 days"})
    operator.button("Save the quotas").click()
    operator.expect_problem("User window", "at most 366 days")
    server.admin("PUT", "/config/rate-limits", {"ipWindow": 60})
    operator.fill({"User window": "2 months"})
    operator.field("User window").press("Enter")
    expect(operator.field("User window")).to_have_value("60 days")
    expect(operator.field("User window")).to_be_focused()

    operator.button("Save the budgets").click()
    operator.expect_problem("Whole service, a day", "two numbers")
    operator.fill({"Whole service, a day": "$1,250"})
    operator.button("Save the budgets").click()
    expect(operator.field("Each user, a month")).to_have_value("$1.50")

    config = server.admin("GET", "/config")
    limits, budgets = config["rate_limits"]["current"], config["budgets"]
    assert (limits["userLimit"], limits["userWindow"], limits["ipWindow"]) == (2000, 60 * DAY, 60)
    assert (budgets["serviceDailyUsd"], budgets["userMonthlyUsd"]) == (1250, 1.5)
    operator.fill({"Whole service, a day": ""})
    operator.button("Save the budgets").click()
    expect(operator.main).to_contain_text("There is no daily budget")
    assert server.admin("GET", "/config")["budgets"] == budgets | {"serviceDailyUsd": None}


def test_a_save_that_a_frozen_service_gets_late_is_called_uncertain(operator, stack, server):
    operator.go_to("Limits")
    operator.fill({"Whole service, a day": "25"})
    (quota,) = stack.replicas("quota")

    quota.freeze()
    try:
        operator.button("Save the budgets").click()
        alert = operator.page.get_by_role("alert")
        expect(alert).to_contain_text("may still carry this out", timeout=40_000)
    finally:
        quota.resume()

    until(lambda: server.admin("GET", "/spend")["budgetUsd"] == 25)
    expect(operator.main).to_contain_text("of $25.00")


def test_a_save_whose_answer_is_lost_is_called_uncertain(operator):
    operator.go_to("Limits")
    operator.page.route("**/config/budgets", lambda route: route.abort())

    operator.fill({"Whole service, a day": "25"})
    operator.button("Save the budgets").click()

    expect(operator.page.get_by_role("alert")).to_contain_text("may still apply")
    expect(operator.field("Whole service, a day")).to_have_value("25")
