"""A runner with a saved plan, whose records and adaptations are kept in memory."""

from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from uuid import uuid4

from paceline_contracts.activities import RecordedActivity
from paceline_contracts.adaptation import AdaptResult
from paceline_contracts.plans import PlanRequest
from paceline_planner.training_log import plan_changes, review_rules
from paceline_planner.training_log.matching import StoredMark, Training
from paceline_planner.training_log.review_rules import PastAdaptation
from tests.unit.training.adapting import METADATA, first_result, server_answer

START = date(2027, 1, 4)
REQUEST = {
    "raceType": "half_marathon",
    "startDate": START,
    "targetDate": "2027-04-25",
    "fitnessLevel": "intermediate",
    "language": "en",
    "preferredDays": [3, 5, 7, 1],
    "longRunDay": 1,
    "currentWeeklyVolumeKm": 35,
    "longestRecentRunKm": 14,
    "recentRace": {"distanceMeters": 10_000, "timeSeconds": 50 * 60},
}
MON, TUE, WED, THU, FRI, SAT, SUN = range(7)


def day(week, weekday=MON):
    return START + timedelta(weeks=week - 1, days=weekday)


def morning(on):
    return datetime.combine(on, time(7), UTC)


def activity(on, metres, seconds=None, **fields):
    return RecordedActivity(
        id=uuid4(),
        day=on,
        start_time=morning(on),
        distance_meters=metres,
        duration_seconds=0.36 * metres if seconds is None else seconds,
        source="json",
        **fields,
    )


@cache
def _first_state(request_json):
    request = PlanRequest.model_validate_json(request_json)
    return plan_changes.first_state(first_result(request), request)


class Athlete:
    def __init__(self, **fields):
        self.first = _first_state(PlanRequest.model_validate(REQUEST | fields).to_json())
        self.state, self.runs, self.marks, self.history = self.first, [], {}, []

    def workout(self, week, weekday):
        return next(each for each in self.state.workouts if each.date == day(week, weekday))

    def week(self, number):
        return [each for each in self.state.workouts if self.state.week_of(each.date) == number]

    def run_weeks(self, *numbers, share=1):
        for number in numbers:
            self.runs += [activity(each.date, share * each.metres) for each in self.week(number)]

    def run(self, week, weekday, km, seconds=None, **fields):
        self.runs.append(activity(day(week, weekday), 1000 * km, seconds, **fields))

    def mark(self, week, weekday, *, pain=False, **fields):
        pain_at = morning(day(week, weekday)) if pain else None
        self.marks[self.workout(week, weekday).id] = StoredMark(pain_at=pain_at, **fields)

    def training(self, today):
        first_run_on = min((run.day for run in self.runs), default=None)
        return Training(self.state, self.runs, self.marks, first_run_on, today)

    def review(self, week, weekday=MON):
        today = day(week, weekday)
        now = morning(today) + timedelta(hours=1)
        return review_rules.review(self.training(today), self.history, now, importing=False)

    def reasons(self, week, weekday=MON):
        """Returns what a review would adapt for, or else its outcome."""
        finding = self.review(week, weekday)
        is_suggested = finding.outcome == "suggested"
        return [each.reason for each in finding.causes] if is_suggested else finding.outcome

    def adapt(self, week, weekday=MON, *, fails=False, **changes):
        today, causes = day(week, weekday), list(self.review(week, weekday).causes)
        causes += [review_rules.Cause(reason="requested")] if changes else []
        request = plan_changes.adaptation_request(self.training(today), causes, changes)
        number, now = len(self.history) + 1, morning(today) + timedelta(hours=1)
        revision = None if fails else number + 1
        self.history.append(PastAdaptation(number, causes, today, now, uuid4(), revision, False))
        if not fails:
            outcome = AdaptResult(plan=server_answer(request), metadata=METADATA)
            self.state = plan_changes.adapted_state(self.training(today), request, outcome)

    def km(self, week, state=None):
        return (state or self.state).result.plan.weeks[week - 1].weekly_volume
