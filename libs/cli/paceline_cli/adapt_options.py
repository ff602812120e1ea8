"""From a saved plan and the options of `paceline adapt` to the request, with what was assumed."""

from datetime import date, timedelta
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from paceline import AdaptedResult, AdaptRequest, CompletedWeek, PlanRequest, PlanResult, errors
from paceline.plan_dates import date_of, first_day, race_workout, week_number
from paceline_cli import run_cells, weeks_done
from paceline_cli.dates import spell_date
from paceline_cli.files import read_text
from paceline_cli.option_reading import bad_option, read_optional
from paceline_cli.run_cells import DateOrder, LoggedRun
from paceline_cli.run_log import read_log
from paceline_cli.terminal import EXIT_USAGE, fail, say
from paceline_training.plan import Plan


def current_week(plan: Plan, start: date, today: date, given: int | None) -> int:
    last, race_day = len(plan.weeks), date_of(race_workout(plan))
    if race_day < today:
        fail(f"The race was on {spell_date(race_day)}, so nothing is left to adapt.", EXIT_USAGE)
    if given is not None and given >= last:
        raise bad_option("--week", f"the race is in week {last}, so it must be under {last}")
    week = max(week_number(today, start), 0) if given is None else given
    if week >= last:
        fail("This is race week, and only the weeks after the current one adapt.", EXIT_USAGE)
    return week


def logged_runs(
    file: Path, today: date, plan: Plan, *, units: str | None, dates: str | None
) -> list[LoggedRun]:
    unit, order = (
        read_optional("--log-units", _unit, units),
        read_optional("--log-dates", _order, dates),
    )
    # Only figures and dates are read, so a note in an old encoding does no harm.
    text = read_text(file, "a log of runs", errors="replace")
    try:
        log = read_log(text, today, unit=unit, usual_unit=plan.units, order=order)
    except ValueError as error:
        fail(f"{file} cannot be read as a log of runs: {error}.")
    if not log.runs:
        fail(f"{file} holds no run. If you ran none, name the weeks with --missed.")
    first, last = spell_date(log.runs[0].day), spell_date(log.runs[-1].day)
    others = f" Rows of other sports, left out: {log.other_sports}." if log.other_sports else ""
    say(f"Runs in {file}: {len(log.runs)}, from {first} to {last}.{others}")
    return log.runs


def adapt_request(
    result: PlanResult,
    goal: PlanRequest,
    today: date,
    *,
    week: int | None,
    missed: list[str],
    ran: list[str],
    log: list[LoggedRun],
) -> AdaptRequest:
    plan = result.plan
    start = first_day(plan, goal.start_date)
    current = current_week(plan, start, today, week)
    over = plan.weeks[: max(current - 1, 0)]
    km = _stated_km(plan, current, missed, ran)
    if log and over and not any(1 <= week_number(run.day, start) <= current for run in log):
        end = start + timedelta(weeks=current, days=-1)
        fail(
            f"The log has no run from {spell_date(start)} to {spell_date(end)}, the plan's weeks "
            "so far. If you ran none, name the weeks with --missed."
        )
    earlier: list[CompletedWeek] = []
    if isinstance(result, AdaptedResult) and "none" not in map(str.casefold, missed):
        earlier = result.completed_weeks
    try:
        return AdaptRequest(
            **(dict(goal) | {"start_date": start, "target_date": date_of(race_workout(plan))}),
            current_week_number=current,
            remaining_weeks_count=len(plan.weeks) - current,
            original_plan_name=plan.name,
            original_plan_goal=plan.goal,
            completed_weeks=weeks_done.completed_weeks(
                over, start, km=km, log=log, earlier=earlier
            ),
            original_remaining_weeks=list(map(weeks_done.remaining_week, plan.weeks[current:])),
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise errors.UnfitPlan(
            f"The plan cannot be adapted ({first['loc'][-1]}: {first['msg']})"
        ) from None


def _stated_km(plan: Plan, current: int, missed: list[str], ran: list[str]) -> dict[int, float]:
    km: dict[int, float] = {}
    readers = (
        ("--missed", missed, lambda text: dict.fromkeys(weeks_done.week_numbers(text), 0.0)),
        ("--ran", ran, partial(weeks_done.km_by_week, units=plan.units)),
    )
    for option, texts, reader in readers:
        for text in texts:
            for number, total in sorted((read_optional(option, reader, text) or {}).items()):
                if not 1 <= number <= len(plan.weeks):
                    raise bad_option(option, f"the plan has weeks 1 to {len(plan.weeks)}")
                if number >= current:
                    now = f"week {current} is under way" if current else "the plan has not begun"
                    raise bad_option(
                        option, f"week {number} is not over, as {now}; if it is, give --week"
                    )
                if km.setdefault(number, total) != total:
                    raise bad_option(option, f"week {number} is given two totals")
    return km


def _unit(text: str) -> str:
    if unit := run_cells.distance_unit([text.strip().casefold()]):
        return unit
    raise ValueError(f"{text!r} is not a unit; choose km, mi or m")


def _order(text: str) -> DateOrder:
    match text.strip().casefold()[:1]:
        case "d":
            return "dmy"
        case "m":
            return "mdy"
    raise ValueError(f"{text!r} is not an order; choose dmy or mdy")
