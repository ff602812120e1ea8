"""Plans obey the hard rules, and can be exported, with any mix of a runner's own circumstances."""

from random import Random

from paceline_adapting.derived_goal import derived_goal
from paceline_adapting.plan_dates import last_day
from paceline_adapting.requests import is_bigger_goal
from paceline_contracts.goals import goal_of
from paceline_training.assembly.preview import preview_of
from paceline_training.check import check_plan
from tests.properties.random_adaptations import random_coach, random_request
from tests.properties.random_lives import with_a_life
from tests.support.seeds import each_seed
from tests.unit.training.adapting import first_result
from tests.unit.training.exports.files import exported, rows_in
from tests.unit.training.runners import NOW, runner_of


@each_seed(range(40))
def test_any_life_and_any_answer_give_a_sound_plan(seed):
    random = Random(seed)
    request = with_a_life(random_request(random), random)
    goal = goal_of(request, NOW)

    result = first_result(request, random_coach(random))

    plan = result.plan
    assert check_plan(plan, runner_of(goal)) == []
    assert last_day(plan) == request.target_date
    assert len(preview_of(goal).weeks) == len(plan.weeks)
    workouts = [each for week in plan.without_placeholders().weeks for each in week.workouts]
    rows = rows_in(exported(result.to_wire(), "csv"))
    assert [row["Date"] for row in rows] == sorted(str(each.date) for each in workouts)
    derived = derived_goal(plan)
    assert not is_bigger_goal(result, None, derived)
    assert [race.date for race in derived.other_races or ()] == [race.day for race in goal.tune_ups]
