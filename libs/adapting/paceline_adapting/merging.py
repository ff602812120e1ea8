"""Merges the result of an adaptation into the old plan."""

from contextlib import suppress
from datetime import date, timedelta

from pydantic import BaseModel, ValidationError

from paceline_adapting.derived_goal import is_another_race, target_seconds
from paceline_adapting.plan_dates import date_of
from paceline_adapting.workout_ids import inherit_ids
from paceline_contracts.adaptation import (
    AdaptRequest,
    AdaptResult,
    CompletedWeek,
    RemainingWeek,
)
from paceline_contracts.goals import Capacity
from paceline_contracts.plans import PlanRequest, PlanResult
from paceline_training.assembly.race_day import placeholder
from paceline_training.assembly.titles import plan_goal, plan_name, race_name
from paceline_training.core.dates import CalendarDay, as_date
from paceline_training.core.plan import total_km
from paceline_training.i18n.translator import translator_for
from paceline_training.paces import believable_target
from paceline_training.plan import Adaptation, AdaptedPlan, Plan, Week
from paceline_training.races import race_for

# These fields describe the coming weeks. The others, such as the id, stay as in the old plan.
_REPLACED_FIELDS = (
    "paces",
    "predicted_time_seconds",
    "predicted_range_seconds",
    "restrictions",
    "warnings",
    "units",
    "language",
    "end_date",
)
_FILLED_IN_FIELDS = {
    "today",
    "current_week",
    "first_written_weeks",
    "goal_changed",
    "restrictions",
    "original_remaining_weeks",
}


class AdaptedResult(PlanResult):
    """A whole plan whose weeks after `current_week_number` were adapted to `completed_weeks`."""

    adaptation: Adaptation
    current_week_number: int
    completed_weeks: list[CompletedWeek]
    today: CalendarDay | None = None
    """The day of the adaptation, or the day after the workouts that were done by then. The week
    under way was rewritten from it on."""
    first_written_weeks: list[RemainingWeek] | None = None
    """The plan before any adaptation, or as it was after the last change of goal."""
    first_written_for: Capacity | None = None
    """The level, days and time that `first_written_weeks` were written for."""
    goal_changed: bool | None = None
    """True if the runner asked for more than the old plan was written for."""


class SavedAdaptation(BaseModel, frozen=True):
    """The old plan and the request, which a saved job needs in order to merge its result."""

    original: PlanResult
    request: AdaptRequest
    first_written_for: Capacity | None = None

    @property
    def goal(self) -> PlanRequest:
        return PlanRequest.model_validate(self.request.to_wire())

    def is_same_request(self, other: "SavedAdaptation") -> bool:
        """Compare without `today`, so that a job can be joined later in the same week."""
        # A job saved without `today` has none of the fields that `prepare_adaptation` fills in.
        left_out = {"today"} if self.request.today else _FILLED_IN_FIELDS
        left_out = left_out | {"client_reference"}
        mine, theirs = (each.request.model_dump(exclude=left_out) for each in (self, other))
        return self.original == other.original and mine == theirs


def parse_result(content: str | bytes) -> PlanResult:
    """Parse a plan's file, adapted or not. Raises `ValidationError`."""
    with suppress(ValidationError):
        return AdaptedResult.model_validate_json(content)
    return PlanResult.model_validate_json(content)


def merge_plan(outcome: PlanResult | AdaptResult, adapting: SavedAdaptation | None) -> PlanResult:
    """Return a whole plan: a new plan as it is, or the old weeks followed by the adapted ones."""
    if isinstance(outcome, PlanResult):
        return PlanResult.model_validate(dict(outcome))
    if adapting is None:
        # The old plan was lost with a damaged job file. Keep the paid weeks by themselves.
        texts = {"name": "Adapted weeks", "goal": outcome.plan.adaptation.assessment}
        return PlanResult(
            plan=Plan.model_validate(dict(outcome.plan) | texts), metadata=outcome.metadata
        )
    old, request = adapting.original, adapting.request
    kept = old.plan.weeks[: request.current_week_number]
    today = request.today and as_date(request.today)
    if kept and today and outcome.plan.current_week:
        kept = (
            *kept[:-1],
            _merge_current_week(kept[-1], outcome.plan, today, request),
        )
        # A workout that is done was written for the old plan, so a check must begin after it.
        done = days_run(request) & {each.date for each in kept[-1].workouts}
        today = max([today, *(day + timedelta(days=1) for day in done)])
    changes = {name: value for name, value in outcome.plan if name in _REPLACED_FIELDS}
    changes |= {"weeks": kept + outcome.plan.weeks} | _new_name_and_goal(old.plan, outcome, request)
    models = old.metadata.model_used.split(",") if kept else []
    models += outcome.metadata.model_used.split(",")
    return AdaptedResult.model_validate(
        dict(old)
        | {
            "plan": inherit_ids(old.plan, old.plan.model_copy(update=changes)),
            "metadata": outcome.metadata.model_copy(
                update={"model_used": ",".join(dict.fromkeys(models))}
            ),
            "adaptation": outcome.plan.adaptation,
            "current_week_number": request.current_week_number,
            "completed_weeks": request.completed_weeks,
            "today": today,
            "goal_changed": request.goal_changed or None,
            # After a change of goal, the next adaptation takes this plan as the one first written.
            "first_written_weeks": None if request.goal_changed else request.first_written_weeks,
            "first_written_for": None if request.goal_changed else adapting.first_written_for,
        }
    )


def days_run(request: AdaptRequest) -> set[date]:
    """Return the days of the current week for which the request has a run."""
    sent = request.current_week.workouts if request.current_week else ()
    return {each.date for each in sent if each.date and each.actual}


def _merge_current_week(old: Week, new: AdaptedPlan, today: date, request: AdaptRequest) -> Week:
    """Return the old week's past or completed workouts, together with the new ones."""
    rest = new.current_week
    assert rest
    done = days_run(request)
    past = [each for each in old.workouts if date_of(each) < today or each.date in done]
    done_early = {each.date for each in past if date_of(each) > today}
    coming = [each for each in rest.workouts if each.date not in done_early]
    new_days = {each.date for each in coming}
    workouts = [each for each in past if each.date not in new_days] + coming
    workouts = [each for each in workouts if not each.is_placeholder]
    if not workouts:
        workouts = [
            placeholder(date_of(old.workouts[0]), translator_for(request.language, new.units))
        ]
    places = {each.date: place for place, each in enumerate(old.workouts)}
    workouts.sort(key=lambda each: places.get(each.date, len(places)))
    return Week(**dict(rest) | {"workouts": tuple(workouts), "weekly_volume": total_km(workouts)})


def _new_name_and_goal(old: Plan, outcome: AdaptResult, request: AdaptRequest) -> dict[str, str]:
    """Return a new name and goal text, where a new race or target makes the old ones wrong."""
    translator = translator_for(request.language, outcome.plan.units)
    race = race_for(request.race_type, request.stated_race_km)
    name = race_name(request.race_type, request.stated_race_km, translator)
    target = None if outcome.plan.end_date else believable_target(race, request.target_time_seconds)
    texts = {}
    if is_another_race(old, request):
        texts["name"] = plan_name(name, len(old.weeks), translator)
    if texts or target != target_seconds(old):
        texts["goal"] = plan_goal(name, target, translator)
    return texts
