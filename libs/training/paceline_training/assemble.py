"""Turns a skeleton and a coach's drafts into a whole plan."""

from collections.abc import Iterator, Sequence
from functools import partial
from hashlib import sha256

from paceline_training.answer import WeekDraft
from paceline_training.catalog import Catalog, catalog_for
from paceline_training.cautions import longest_run_km, warnings_for
from paceline_training.fitting import Session, fit_sessions
from paceline_training.goal import Goal
from paceline_training.ledger import Ledger
from paceline_training.paces import believable_target, paces_of
from paceline_training.phases import COMEBACK_WEEKS, Phase
from paceline_training.placing import place_sessions
from paceline_training.plan import Plan, Schedule, Week, Workout
from paceline_training.prospects import Prospect, prospect_of
from paceline_training.race_day import check_race, race_workout
from paceline_training.races import race_of
from paceline_training.segments import Layout, length
from paceline_training.sizing import nudged, size_sessions
from paceline_training.skeleton import Skeleton, SkeletonWeek
from paceline_training.titles import plan_goal, plan_name, race_name
from paceline_training.variety import enrich
from paceline_training.workouts import WorkoutWriter, type_on_the_wire


def assemble_plan(goal: Goal, skeleton: Skeleton, drafts: Sequence[WeekDraft]) -> Plan:
    """Needs a draft for every week, in any order; mends whatever the drafts hold."""
    schedule, _ = assemble_schedule(goal, skeleton, drafts)
    catalog = catalog_for(goal.language, goal.units)
    race = race_name(goal.race_type, goal.ultra_km, catalog)
    target = believable_target(race_of(goal), goal.target_time_seconds)
    return Plan(
        name=plan_name(race, goal.weeks, catalog),
        goal=plan_goal(race, target, catalog),
        **dict(schedule),
    )


def assemble_schedule(
    goal: Goal, skeleton: Skeleton, drafts: Sequence[WeekDraft]
) -> tuple[Schedule, Prospect]:
    catalog, paces = catalog_for(goal.language, goal.units), paces_of(goal)
    writer = WorkoutWriter(paces, catalog)
    *earlier, (last, last_runs) = (
        (
            week,
            [
                writer.write(session, turn=week.number + position)
                for position, session in enumerate(sessions)
            ],
        )
        for week, sessions in _repaired(goal, skeleton, drafts, Layout(goal.race_type, paces))
    )
    weeks = [_write_week(goal, week, workouts, catalog) for week, workouts in earlier]
    longest_km = longest_run_km(goal, weeks)
    prospect = prospect_of(goal, paces, longest_km)
    race = race_workout(goal, paces, longest_km, catalog)
    weeks.append(_write_week(goal, last, [race, *last_runs], catalog))
    check_race(weeks, race_of(goal))
    schedule = Schedule(
        weeks=tuple(weeks),
        paces=paces.ranges() if paces.known else None,
        predicted_time_seconds=paces.predicted_seconds if paces.known else None,
        warnings=warnings_for(goal, skeleton, weeks, paces, prospect, catalog),
        units=goal.units,
        language=goal.language,
        id=_plan_id(goal),
    )
    return schedule, prospect


def _plan_id(goal: Goal) -> str:
    """From all that a request to adapt the plan is sure to repeat: it does not name the plan."""
    lasting = f"{goal.race_type} {goal.race_date} {goal.weeks} {goal.level}"
    return sha256(lasting.encode()).hexdigest()[:16]


def _repaired(
    goal: Goal, skeleton: Skeleton, drafts: Sequence[WeekDraft], layout: Layout
) -> Iterator[tuple[SkeletonWeek, list[Session]]]:
    """Each week with one session for each of its days."""
    drafted = {draft.number: draft.sessions for draft in reversed(drafts)}
    if missing := [week.number for week in skeleton.weeks if week.number not in drafted]:
        raise ValueError(f"No draft for weeks {missing}.")

    placed = [place_sessions(week, drafted[week.number], goal.race_type) for week in skeleton.weeks]
    ledger = Ledger(goal, skeleton)
    before: list[tuple[str, int]] = []
    for index, wishes in enumerate(enrich(goal, skeleton, placed, layout)):
        week, allows = skeleton.weeks[index], partial(ledger.allows, index)
        sizes = size_sessions(week, wishes, allows)
        sessions = fit_sessions(week, wishes, sizes, layout)
        likeness = _likeness(sessions)
        if likeness == before and not week.race_km:
            for other in filter(allows, nudged(week, wishes, sizes)):
                changed = fit_sessions(week, wishes, other, layout)
                if _likeness(changed) != before:
                    sizes, sessions, likeness = other, changed, _likeness(changed)
                    break
        ledger.settle(index, sizes)
        before = likeness
        yield week, sessions


def _likeness(sessions: Sequence[Session]) -> list[tuple[str, int]]:
    return sorted((type_on_the_wire(s), length(s.segments)) for s in sessions)


def _write_week(goal: Goal, week: SkeletonWeek, workouts: list[Workout], catalog: Catalog) -> Week:
    return Week(
        week_number=week.number,
        phase=week.phase,
        workouts=tuple(workouts),
        weekly_volume=round(sum(workout.target_distance or 0 for workout in workouts) / 1000, 1),
        notes=catalog.text(f"week.{_theme(goal, week)}"),
        lighter=week.lighter or None,
    )


def _theme(goal: Goal, week: SkeletonWeek) -> str:
    if week.race_km:
        return "race"
    comeback = goal.week_numbers[: min(goal.missed_weeks, COMEBACK_WEEKS)]
    if week.number in comeback and week.phase is not Phase.TAPER:
        return "comeback"
    if week.lighter:
        return "lighter"
    return "run_walk" if week.run_walk_seconds else week.phase
