"""Random runners who live through a saved plan day by day, in memory.

The tests run a few seeds. For many: `python -m tests.properties.random_seasons 300`.
A second figure is the first seed.
"""

import sys
from dataclasses import replace
from datetime import timedelta
from random import Random
from uuid import uuid4

from paceline import PlanRequest
from paceline_contracts.adaptation import AdaptResult
from paceline_contracts.saved_plans import Reason
from paceline_planner.training_log import plan_changes, review_rules, views
from paceline_planner.training_log.matching import NO_MARK, Training
from paceline_planner.training_log.review_rules import PastAdaptation
from paceline_training.i18n.translator import translator_for
from tests.properties import revisions
from tests.properties.random_adaptations import random_request
from tests.properties.random_lives import with_a_life
from tests.unit.planner.training_log.athlete import activity, morning
from tests.unit.training.adapting import METADATA, first_result, server_answer

TROUBLES = ("break", "break", "late_sync", "pain", "too_hard", "race")
_DAY = timedelta(days=1)
_DAYS_LEFT_OUT = (1, 3, 5)


class Season:
    """A runner with habits, and with troubles that each last for some days."""

    def __init__(self, seed):
        self.random = random = Random(seed)
        request = _request(random)
        result = first_result(request)
        self.first = self.state = plan_changes.first_state(result, request)
        if random.random() < 0.15:
            self.first = self.state = plan_changes.imported_state(result.to_wire())
        self.has_watch, self.shifts_runs, self.moves_workouts, self.undoes = (
            random.random() < chance for chance in (0.8, 0.5, 0.3, 0.15)
        )
        self.share = random.choice([0.9, 1, 1, 1.1])
        self.troubles = [
            (kind, self._some_days(kind)) for kind in random.sample(TROUBLES, random.randrange(4))
        ]
        self.syncs_weekly, self.leaves_out_days = (random.random() < 0.1 for _ in range(2))
        self.today, self.earlier = self.state.start_date, None
        self.runs, self.unsynced, self.marks, self.history = [], [], {}, []
        self.summaries, self._shifts, self._done = [], {}, set()

    def _some_days(self, kind):
        start, end = self.state.start_date, self.state.end_date
        first = start + _DAY * self.random.randrange(7, (end - start).days - 7)
        count = 1 if kind == "race" else self.random.choice([3, 9, 16, 24])
        return [first + _DAY * each for each in range(count)]

    def has(self, trouble):
        return any(kind == trouble and self.today in days for kind, days in self.troubles)

    @property
    def training(self):
        first_run_on = min((run.day for run in self.runs), default=None)
        return Training(self.state, list(self.runs), dict(self.marks), first_run_on, self.today)

    def live(self):
        while not review_rules.is_too_late(self.training):
            self._review(hours=-3)
            # A move could fill a week of this runner, which would make the next short one new.
            if self.moves_workouts and not self.leaves_out_days and self.random.random() < 0.06:
                self._move_a_workout()
            recorded = len(self.runs), len(self.marks)
            self._train()
            if recorded != (len(self.runs), len(self.marks)):
                self._review(hours=2)
            self.today += _DAY
        return self

    def _train(self):
        if not self.has("break"):
            for workout in self.state.workouts:
                if workout.metres and workout.id not in self._done and self._is_due(workout):
                    self._run(workout)
            if self.has("race") and self.has_watch:
                seconds = self.random.randint(1100, 1900)
                self.unsynced.append(activity(self.today, 5000, seconds, is_race=True))
        if not self.has("late_sync") and not (self.syncs_weekly and self.today.weekday() != 2):
            self.runs, self.unsynced = self.runs + self.unsynced, []

    def _is_due(self, workout):
        if abs(workout.date - self.today) > _DAY:
            return False
        if self.leaves_out_days and workout.date.weekday() in _DAYS_LEFT_OUT:
            return False
        shifts = [-1, 0, 0, 0, 1] if self.shifts_runs and not workout.is_any_race else [0]
        shift = self._shifts.setdefault(workout.id, self.random.choice(shifts))
        return max(workout.date + shift * _DAY, self.state.start_date) <= self.today

    def _run(self, workout):
        self._done.add(workout.id)
        mark = self.marks.get(workout.id, NO_MARK)
        if self.has_watch:
            self.unsynced.append(activity(self.today, self.share * workout.metres))
        else:
            mark = mark._replace(status="done")
        if self.has("too_hard"):
            mark = mark._replace(felt="too_hard")
        if self.has("pain"):
            mark = mark._replace(pain_at=morning(self.today))
        if mark != NO_MARK:
            self.marks[workout.id] = mark

    def _move_a_workout(self):
        """Moves a coming workout to a nearby day, unless that gets a warning."""
        coming = [each for each in self.state.workouts if each.date > self.today + _DAY]
        if not (coming := [each for each in coming if not each.is_any_race]):
            return
        workout = self.random.choice(coming[:6])
        day = min(workout.date + _DAY * self.random.choice([-1, 1, 2]), self.state.end_date)
        moved = plan_changes.move_workout(self.state, workout.id, day)
        if not plan_changes.new_violations(self.state, moved):
            self.state, self.earlier = moved, None

    def _review(self, hours):
        """Reviews until nothing is found, as the planner does after each adaptation."""
        now = morning(self.today) + timedelta(hours=hours)
        # A restored plan has other paces, so a race may be a cause right after it.
        for _ in range(3):
            finding = review_rules.review(self.training, self.history, now, importing=False)
            if finding.outcome != "suggested":
                return
            self._act(finding.causes, now)
        raise AssertionError(f"the reviews do not end on {self.today}")

    def _act(self, causes, now):
        old, reasons = self.training, {cause.reason for cause in causes}
        if self._can_restore(reasons):
            self.state, self.earlier, summary = self.earlier, None, "restored"
        else:
            request = plan_changes.adaptation_request(old, causes, {})
            outcome = AdaptResult(plan=server_answer(request), metadata=METADATA)
            self.earlier = old.state
            self.state = plan_changes.adapted_state(old, request, outcome)
            new = replace(old, state=self.state)
            summary = views.describe_adaptation(causes, old, new, translator_for("en", "km"))
            self.check_adaptation(reasons, old, new)
        number = len(self.history) + 1
        self.history.append(
            PastAdaptation(number, causes, self.today, now, uuid4(), number + 1, False)
        )
        self.summaries.append(summary)
        if self.undoes and self.earlier and self.random.random() < 0.5:
            self.state, self.earlier = self.earlier, None

    def _can_restore(self, reasons):
        return (
            reasons == {Reason.LATE_RUNS}
            and self.earlier
            and [cause.reason for cause in self.history[-1].causes] == [Reason.MISSED_TRAINING]
            and review_rules.is_on_track_with(self.training, self.earlier, self.history[-1].day)
        )

    def check_adaptation(self, reasons, old, new):
        revisions.check_the_past_stays(old, new)
        revisions.check_hard_rules(new.state)
        if not old.state.moved_from:
            revisions.check_bounded_by_the_first_plan(self.first, new)
            if reasons & {Reason.PAIN, Reason.TOO_HARD}:
                revisions.check_relief(old, new)

    def check_causes(self):
        """Each trouble gets only the adaptations that it is due, and no other runner gets any."""
        kinds = [kind for kind, _ in self.troubles]
        breaks = kinds.count("break") + kinds.count("late_sync")
        breaks += self.syncs_weekly + self.leaves_out_days * (1 + self._weeks_left_out())
        most = {
            Reason.MISSED_TRAINING: breaks,
            # The days that are left out can be all those of the plan.
            Reason.RETURNED: kinds.count("break") + self.leaves_out_days,
            Reason.LATE_RUNS: kinds.count("late_sync") + self.syncs_weekly,
            Reason.PAIN: (4 if self.undoes else 2) * kinds.count("pain"),
            Reason.TOO_HARD: 2 * kinds.count("too_hard"),
            Reason.NEW_FITNESS: kinds.count("race") + len(self.first.request.other_races or ()),
        }
        for reason, count in most.items():
            assert sum(each.was_for(reason) for each in self.history) <= count, reason

    def _weeks_left_out(self):
        """Counts the weeks whose runs are all on days that are left out. Each is a break."""
        runs = [each for each in self.state.workouts if each.metres and each.date < self.today]
        kept = [each for each in runs if each.date.weekday() not in _DAYS_LEFT_OUT]
        planned, run = ({self.state.week_of(each.date) for each in some} for some in (runs, kept))
        return len(planned - run)

    def check_nothing_was_overlooked(self):
        """Pain, and a whole week with no running, are acted on while there is time."""
        training, last_week = self.training, len(self.state.outline.weeks)
        reasons = {cause.reason for each in self.history for cause in each.causes}
        if any(mark.pain_at for mark in self.marks.values()):
            assert Reason.PAIN in reasons
        for week, share in training.shares_run().items():
            if not share and training.runs_missed(week) > 1 and week < last_week - 2:
                is_acted_on = any(self.state.week_of(each.day) >= week for each in self.history)
                assert is_acted_on or self._waits_for_return(last_week), week

    def _waits_for_return(self, last_week):
        """Tells whether a break had its one adaptation, and no run came in time for another."""
        last = self.history[-1] if self.history else None
        return (
            last
            and last.was_for(Reason.MISSED_TRAINING)
            and not any(
                last.day <= run.day < self.state.first_day_of(last_week)
                for run in self.training.recorded_running
            )
        )


def _request(random):
    request = random_request(random)
    end = request.start_date + timedelta(random.randint(41, 111))
    request = PlanRequest.model_validate(request.to_wire() | {"targetDate": end})
    return with_a_life(request, random) if random.random() < 0.5 else request


def check_season(seed):
    season = Season(seed).live()
    season.check_causes()
    season.check_nothing_was_overlooked()


if __name__ == "__main__":
    count, first, failed = int(sys.argv[1]), int([*sys.argv, 0][2]), 0
    for seed in range(first, first + count):
        try:
            check_season(seed)
        except Exception as error:
            failed += 1
            print(f"seed {seed}: {error!r}", flush=True)
    print(f"{count} random seasons, {failed} failures")
    sys.exit(bool(failed))
