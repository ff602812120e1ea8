"""Pure rules that join the weeks a runner has behind them to the adapted rest of their plan."""

import re
from contextlib import suppress

from pydantic import BaseModel, ValidationError

from paceline.errors import UnfitPlan
from paceline.plan_dates import date_of, first_day, race_workout
from paceline_contracts.adaptation import AdaptRequest, AdaptResult, CompletedWeek
from paceline_contracts.plans import PlanRequest, PlanResult
from paceline_training.catalog import catalog_for
from paceline_training.paces import believable_target
from paceline_training.plan import Adaptation, Plan
from paceline_training.races import race_for
from paceline_training.span import day_of
from paceline_training.titles import plan_goal, plan_name, race_name

# What describes the weeks to come. All else, such as a name or an id, stays the old plan's.
_RENEWED = ("paces", "predicted_time_seconds", "warnings", "units", "language")


class AdaptedResult(PlanResult):
    """A whole plan whose weeks after `current_week_number` were adapted to `completed_weeks`."""

    adaptation: Adaptation
    current_week_number: int
    completed_weeks: list[CompletedWeek]


class Adapting(BaseModel, frozen=True):
    """What a saved job needs to make a whole plan of the server's answer."""

    original: PlanResult
    request: AdaptRequest

    @property
    def goal(self) -> PlanRequest:
        return PlanRequest.model_validate(self.request.to_wire())


def parse_result(content: str | bytes) -> PlanResult:
    """A plan's file, with its verdict if it has one. Raises `ValidationError`."""
    with suppress(ValidationError):
        return AdaptedResult.model_validate_json(content)
    return PlanResult.model_validate_json(content)


def order(result: PlanResult, request: AdaptRequest) -> Adapting:
    """Raises `UnfitPlan`, before anything is paid for, if the answer could not be joined on."""
    plan = result.plan
    if request.current_week_number + request.remaining_weeks_count != len(plan.weeks):
        raise UnfitPlan(
            f"currentWeekNumber and remainingWeeksCount must add up to {len(plan.weeks)}, "
            "the plan's weeks"
        )
    start, race_day = first_day(plan, request.start_date), date_of(race_workout(plan))
    if day_of(request.target_date) != race_day:
        raise UnfitPlan(f"targetDate must be the plan's race day, {race_day}")
    return Adapting(
        original=PlanResult.model_validate(result.to_wire()),
        request=request.model_copy(update={"start_date": start, "target_date": race_day}),
    )


def whole_plan(outcome: PlanResult | AdaptResult, adapting: Adapting | None) -> PlanResult:
    if isinstance(outcome, PlanResult):
        return PlanResult.model_validate(dict(outcome))
    if adapting is None:
        # The old plan went with a damaged job file. The paid weeks are worth keeping alone.
        words = {"name": "Adapted weeks", "goal": outcome.plan.adaptation.assessment}
        return PlanResult(
            plan=Plan.model_validate(dict(outcome.plan) | words), metadata=outcome.metadata
        )
    old, request = adapting.original, adapting.request
    kept = old.plan.weeks[: request.current_week_number]
    changes = {name: value for name, value in outcome.plan if name in _RENEWED}
    changes |= {"weeks": kept + outcome.plan.weeks} | _new_words(old.plan, outcome, request)
    models = old.metadata.model_used.split(",") if kept else []
    models += outcome.metadata.model_used.split(",")
    return AdaptedResult.model_validate(
        dict(old)
        | {
            "plan": old.plan.model_copy(update=changes),
            "metadata": outcome.metadata.model_copy(
                update={"model_used": ",".join(dict.fromkeys(models))}
            ),
            "adaptation": outcome.plan.adaptation,
            "current_week_number": request.current_week_number,
            "completed_weeks": request.completed_weeks,
        }
    )


def target_seconds(plan: Plan) -> int | None:
    """The time that the plan's goal names, which is written alike in every language."""
    found = re.search(r"(?<![\d:])(?:(\d{1,3}):)?(\d\d?):(\d\d)(?![\d:])", plan.goal)
    hours, minutes, seconds = map(int, found.groups("0") if found else "000")
    return 3600 * hours + 60 * minutes + seconds or None


def _new_words(old: Plan, outcome: AdaptResult, request: AdaptRequest) -> dict[str, str]:
    """The name and the goal, where another race or target has made the old ones untrue."""
    catalog = catalog_for(request.language, outcome.plan.units)
    ultra_km = request.race_distance_km if request.race_type == "ultra" else None
    race = race_for(request.race_type, ultra_km)
    name = race_name(request.race_type, ultra_km, catalog)
    target = believable_target(race, request.target_time_seconds)
    words = {}
    if race.metres != race_workout(old).target_distance:
        words["name"] = plan_name(name, len(old.weeks), catalog)
    if words or target != target_seconds(old):
        words["goal"] = plan_goal(name, target, catalog)
    return words
