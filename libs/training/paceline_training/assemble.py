"""Turns a skeleton and a coach's drafts into a whole plan."""

import math
from collections.abc import Iterator, Sequence

from paceline_training.answer import Kind, SessionDraft, WeekDraft
from paceline_training.catalog import Catalog, catalog_for
from paceline_training.goal import Goal
from paceline_training.load import MAX_GROWTH
from paceline_training.paces import believable_target, clock, paces_for
from paceline_training.placing import place_sessions
from paceline_training.plan import Plan, Week
from paceline_training.race_day import check_race, race_workout
from paceline_training.segments import Layout
from paceline_training.sizing import size_sessions
from paceline_training.skeleton import Role, Skeleton, SkeletonWeek
from paceline_training.workouts import write_workout


def assemble_plan(goal: Goal, skeleton: Skeleton, drafts: Sequence[WeekDraft]) -> Plan:
    """Needs a draft for every week, in any order; mends whatever the drafts hold."""
    catalog = catalog_for(goal.language)
    paces = paces_for(goal.race_type, goal.level, goal.easy_pace, goal.target_time_seconds)
    layout = Layout(goal.race_type, paces)
    race = catalog.race(goal.race_type)
    target = believable_target(goal.race_type, goal.target_time_seconds)
    plan = Plan(
        name=catalog.text("plan.name", race=race, weeks=goal.weeks),
        goal=(
            catalog.text("plan.goal.time", race=race, time=clock(target))
            if target
            else catalog.text("plan.goal.finish", race=race)
        ),
        weeks=tuple(
            _write_week(goal, week, sessions, layout, catalog)
            for week, sessions in _fitted_weeks(skeleton, drafts)
        ),
    )
    check_race(plan, goal.race_type)
    return plan


def _fitted_weeks(
    skeleton: Skeleton, drafts: Sequence[WeekDraft]
) -> Iterator[tuple[SkeletonWeek, list[SessionDraft]]]:
    """Each week with one session of final size for each of its days."""
    drafted = {draft.number: draft.sessions for draft in reversed(drafts)}
    if missing := [week.number for week in skeleton.weeks if week.number not in drafted]:
        raise ValueError(f"No draft for weeks {missing}.")

    loading_km = math.inf
    for index, week in enumerate(skeleton.weeks):
        # A week must not fall so low that the skeleton's next one would be too big a step.
        ahead = (later.volume_km for later in skeleton.weeks[index + 1 :] if later.loading)
        sessions = size_sessions(
            week,
            place_sessions(week, drafted[week.number]),
            least_km=next(ahead, 0) / MAX_GROWTH - 1e-9 if week.loading else 0,
            most_km=MAX_GROWTH * loading_km,
        )
        if week.loading:
            loading_km = sum(s.km for s in sessions if s.kind is not Kind.CROSS)
        yield week, sessions


def _write_week(
    goal: Goal, week: SkeletonWeek, sessions: list[SessionDraft], layout: Layout, catalog: Catalog
) -> Week:
    workouts = [
        write_workout(
            session,
            layout.segments(session, week.run_walk_seconds),
            paces=layout.paces,
            catalog=catalog,
            is_long_run=day.role is Role.LONG,
            turn=week.number + position,
        )
        for position, (day, session) in enumerate(zip(week.days, sessions, strict=True))
    ]
    if week.race_km:
        workouts.insert(0, race_workout(goal, layout.paces, catalog))
    return Week(
        week_number=week.number,
        phase=week.phase,
        workouts=tuple(workouts),
        weekly_volume=round(sum(workout.target_distance or 0 for workout in workouts) / 1000, 1),
        notes=catalog.text(f"week.{_theme(week)}"),
    )


def _theme(week: SkeletonWeek) -> str:
    if week.race_km:
        return "race"
    if week.lighter:
        return "lighter"
    return "run_walk" if week.run_walk_seconds else week.phase
