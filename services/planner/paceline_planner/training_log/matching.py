"""Matches runs to workouts, and works out what became of each workout and each week."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import NamedTuple
from uuid import UUID

from paceline_activities.runs import LoggedRun
from paceline_contracts.activities import RecordedActivity
from paceline_contracts.saved_plans import Felt, Marked, WorkoutStatus
from paceline_planner.training_log.plan_state import OutlineWorkout, PlanState

_DAYS_APART = 1
# The runner says that it was done, so a run that is further off is still likely to be it.
MAX_DAYS_APART = 3
# The least that the shorter of a run and its workout must be, as a share of the longer.
_SHARE_ON_THE_DAY = 0.4
_SHARE_ON_ANOTHER_DAY = 0.7
# A day apart counts as much as this difference in distance. So a long run and an easy run that
# were swapped are told apart, and a run that was a little long does not tick off tomorrow's.
_MISMATCH_OF_A_DAY = 0.4


class StoredMark(NamedTuple):
    status: Marked | None = None
    felt: Felt | None = None
    pain_at: datetime | None = None
    pain_note: str | None = None

    @property
    def is_done(self) -> bool:
        """Saying how a workout felt also says that it was done."""
        return self.status == Marked.DONE or bool(self.felt and not self.status)


NO_MARK = StoredMark()


def match_runs(
    state: PlanState, runs: Sequence[RecordedActivity], marks: Mapping[str, StoredMark]
) -> dict[str, RecordedActivity]:
    """Returns the run of each workout that has one, by workout id.

    The pairs that an adaptation has kept are matched first, and then the closest ones.
    """
    runs_by_day = defaultdict(list)
    for run in runs:
        runs_by_day[run.day.toordinal()].append(run)
    pairs = [
        (-1 if _is_kept(state, workout, run) else mismatch, workout.id, run)
        for workout in state.workouts
        for mismatch, run in _candidates(workout, marks.get(workout.id, NO_MARK), runs_by_day)
    ]
    matches: dict[str, RecordedActivity] = {}
    taken: set[UUID] = set()
    for _, workout_id, run in sorted(pairs, key=lambda pair: pair[0]):
        if workout_id not in matches and run.id not in taken:
            matches[workout_id] = run
            taken.add(run.id)
    return matches


def _is_kept(state: PlanState, workout: OutlineWorkout, run: RecordedActivity) -> bool:
    return workout.id in state.kept_matches and state.kept_matches[workout.id] == str(run.id)


def _candidates(
    workout: OutlineWorkout, mark: StoredMark, runs_by_day: Mapping[int, list[RecordedActivity]]
) -> Iterator[tuple[float, RecordedActivity]]:
    """Yields each run that could be the workout, with how unlike the two are."""
    planned, day = workout.metres, workout.date.toordinal()
    if not planned or mark.status == Marked.SKIPPED:
        return
    reach = 0 if workout.is_any_race else MAX_DAYS_APART if mark.is_done else _DAYS_APART
    for apart in range(-reach, reach + 1):
        for run in runs_by_day.get(day + apart, ()):
            share = min(planned, run.distance_meters) / max(planned, run.distance_meters)
            if apart:
                fits = share >= _SHARE_ON_ANOTHER_DAY
            else:
                fits = mark.is_done or run.distance_meters >= _SHARE_ON_THE_DAY * planned
            if fits:
                yield 1 - share + _MISMATCH_OF_A_DAY * abs(apart), run


@dataclass(frozen=True)
class Training:
    """A plan, and what the runner has recorded up to today."""

    state: PlanState
    runs: Sequence[RecordedActivity]
    marks: Mapping[str, StoredMark]
    # The day of the runner's earliest run, which may be long before the plan.
    first_run_on: date | None
    today: date

    @cached_property
    def matches(self) -> dict[str, RecordedActivity]:
        return match_runs(self.state, self.runs, self.marks)

    @cached_property
    def recording_since(self) -> date:
        """Returns the day from which a workout with no record counts as missed.

        Silence says nothing until the runner has shown that they record what they run.
        """
        done = (each.date for each in self.state.workouts if self.mark_of(each).is_done)
        return min([self.first_run_on or date.max, *done])

    @property
    def current_week(self) -> int:
        return max(self.state.week_of(self.today), 0)

    def mark_of(self, workout: OutlineWorkout) -> StoredMark:
        return self.marks.get(workout.id, NO_MARK)

    def status_of(self, workout: OutlineWorkout) -> WorkoutStatus:
        return self._statuses[workout.id]

    @cached_property
    def _statuses(self) -> dict[str, WorkoutStatus]:
        return {each.id: self._find_status(each) for each in self.state.workouts}

    def _find_status(self, workout: OutlineWorkout) -> WorkoutStatus:
        mark = self.mark_of(workout)
        if mark.status == Marked.SKIPPED:
            return WorkoutStatus.SKIPPED
        if mark.is_done or workout.id in self.matches:
            return WorkoutStatus.DONE
        if workout.date >= self.today:
            return WorkoutStatus.PLANNED
        # Other sports are not recorded, so cross-training with no mark may have been done.
        if workout.date < self.recording_since or not workout.metres:
            return WorkoutStatus.UNKNOWN
        return WorkoutStatus.MISSED

    @cached_property
    def unmatched_runs(self) -> list[RecordedActivity]:
        matched = {run.id for run in self.matches.values()}
        return [run for run in self.runs if run.id not in matched]

    @cached_property
    def recorded_running(self) -> list[LoggedRun]:
        """Returns all the running that a run or a mark shows.

        A run counts on the day of its workout, so that Sunday's long run, done on Monday, does
        not make one week too short and the next too long.
        """
        running = [
            LoggedRun(run.day, run.distance_meters, run.duration_seconds)
            for run in self.unmatched_runs
        ]
        for workout in self.state.workouts:
            if run := self.matches.get(workout.id):
                day = workout.date if workout.date <= self.today else run.day
                running.append(LoggedRun(day, run.distance_meters, run.duration_seconds))
            elif workout.metres and self.mark_of(workout).is_done and self._has_begun(workout):
                running.append(LoggedRun(min(workout.date, self.today), workout.metres, 0))
        return [each for each in running if each.day <= self.today]

    @cached_property
    def assumed_running(self) -> list[LoggedRun]:
        """Returns the workouts from before the runner recorded any, which count as run."""
        return [
            LoggedRun(each.date, each.metres, 0)
            for each in self.state.workouts
            if each.metres and self.status_of(each) is WorkoutStatus.UNKNOWN
        ]

    @cached_property
    def planned_metres(self) -> dict[int, float]:
        """Returns each week's planned distance, by week number."""
        return self.by_week([LoggedRun(each.date, each.metres, 0) for each in self.state.workouts])

    def by_week(self, running: Sequence[LoggedRun]) -> dict[int, float]:
        """Returns the metres of each week. A week with no running has 0."""
        totals = defaultdict[int, float](float)
        for each in running:
            totals[self.state.week_of(each.day)] += each.metres
        return totals

    def shares_run(self, counted_from: date = date.min) -> dict[int, float]:
        """Returns the share of its distance that was run, for each finished week that had any.

        A workout before `counted_from` is not held against the runner. Nor is yesterday's, which
        can still be run today.
        """
        yesterday = self.today - timedelta(days=1)
        excused = [
            LoggedRun(each.date, each.metres, 0)
            for each in self.state.workouts
            for status in [self.status_of(each)]
            if status in _NOT_RUN
            if each.date < counted_from or (each.date, status) == (yesterday, WorkoutStatus.MISSED)
        ]
        run = self.by_week(self.recorded_running + self.assumed_running + excused)
        return {
            week: run[week] / planned
            for week, planned in sorted(self.planned_metres.items())
            if planned and self.state.week_of(counted_from) <= week < self.current_week
        }

    def runs_missed(self, week: int) -> int:
        """Counts the week's runs that were missed or skipped."""
        runs = (w for w in self.state.workouts if w.metres and self.state.week_of(w.date) == week)
        return sum(self.status_of(each) in _NOT_RUN for each in runs)

    def _has_begun(self, workout: OutlineWorkout) -> bool:
        """Tells whether the workout's week has begun. A mark further ahead is a slip or a plan."""
        return self.state.week_of(workout.date) <= self.current_week


_NOT_RUN = (WorkoutStatus.MISSED, WorkoutStatus.SKIPPED)
