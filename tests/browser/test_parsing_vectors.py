"""The runner page's side of the vectors that the command is also tested with."""

import pytest

from tests.vectors.parsing import parsing_cases

READ_TEXTS = """async ([parser, km, texts]) => {
    const parsing = await import("./web/runner/parsing.js");
    const { Mistyped } = await import("./web/shared/forms.js");
    const read = {
        finishTime: (text) => parsing.readFinishTime(text, km, "km"),
        pace: (text) => parsing.readPace(text, "km"),
        timeLimit: parsing.readMinutes,
        weeklyDistance: (text) => parsing.readWeeklyKm(text, "km"),
        longestRun: (text) => parsing.readRunKm(text, "km"),
    }[parser];
    return texts.map((text) => {
        try { return read(text); }
        catch (error) { if (error instanceof Mistyped) return null; throw error; }
    });
}"""


@pytest.mark.firefox
def test_the_page_reads_the_vectors(runner):
    runner.page.wait_for_selector("h1")
    for case in parsing_cases("page"):
        parser, km, texts, expected = case.values
        results = runner.page.evaluate(READ_TEXTS, [parser, km, texts])

        assert dict(zip(texts, results, strict=True)) == expected, parser
