"""Goals and drafts for the tests, by example and at random."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from paceline_training.answer import WeekDraft
from paceline_training.assemble import assemble_plan
from paceline_training.brief import Brief, brief_for
from paceline_training.coach import write_weeks
from paceline_training.goal import Goal, Level, RaceType
from paceline_training.plan import Plan, Step, StepType, Workout
from paceline_training.skeleton import build_skeleton

MONDAY = date(2027, 1, 4)


def examples(count: int) -> settings:
    return settings(
        max_examples=count,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=[HealthCheck.too_slow],
    )


def goal_for(
    race_type: str = "half_marathon",
    level: str = "intermediate",
    *,
    weeks: int = 16,
    start: date = MONDAY,
    race_on_day: int = 6,
    **profile: Any,
) -> Goal:
    """With no arguments, the reference: a 16-week half on 4 days, from a Monday to a Sunday."""
    return Goal(
        race_type=race_type,
        level=level,
        start_date=start,
        race_date=start + timedelta(weeks=weeks - 1, days=race_on_day),
        weeks=weeks,
        **{"language": "en", "days_per_week": 4, **profile},
    )


def brief_of(goal: Goal, *week_numbers: int) -> Brief:
    return brief_for(goal, build_skeleton(goal), week_numbers or range(1, goal.weeks + 1))


def plan_for(goal: Goal, *drafts: WeekDraft) -> Plan:
    """The built-in coach's plan, with these drafts in place of its own."""
    chosen = {draft.number: draft for draft in (*write_weeks(brief_of(goal)), *drafts)}
    return assemble_plan(goal, build_skeleton(goal), list(chosen.values()))


def steps_as_run(workout: Workout) -> Iterator[Step]:
    """Every repetition on its own, read as an app reads it."""
    count = 1
    for step in workout.steps:
        count = count if step.type is StepType.RECOVERY else step.repetitions or 1
        yield from [step] * count


goals = st.builds(
    goal_for,
    st.sampled_from(RaceType),
    st.sampled_from(Level),
    weeks=st.integers(4, 24),
    start=st.dates(MONDAY, MONDAY + timedelta(days=6)),
    race_on_day=st.integers(0, 6),
    days_per_week=st.none() | st.integers(1, 7),
    preferred_days=st.none() | st.sets(st.integers(1, 7), min_size=1).map(tuple),
    current_weekly_km=st.none() | st.floats(0.1, 60) | st.floats(60, 250),
    easy_pace=st.none() | st.floats(2.5, 15),
    target_time_seconds=st.none() | st.integers(1, 30_000),
    injury=st.sampled_from([None, "sore knee"]),
)
