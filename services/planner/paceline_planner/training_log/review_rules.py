"""Decides whether a plan should be adapted, and for what cause. There is no I/O here."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from paceline_contracts.activities import RecordedActivity
from paceline_contracts.base import ApiModel
from paceline_contracts.plans import RecentRace
from paceline_contracts.saved_plans import Felt, Reason, ReviewOutcome
from paceline_planner.training_log.matching import Training
from paceline_planner.training_log.plan_state import OutlineWorkout, PlanState
from paceline_training.adaptation.starting_level import ON_TRACK_SHARE
from paceline_training.core.dates import as_date
from paceline_training.core.paces import vdot_of_ranges
from paceline_training.core.vdot import HIGHEST_VDOT, LOWEST_VDOT, vdot_of_race
from paceline_training.goal import ASSUMED_RESTRICTIONS, Restriction
from paceline_training.plan import Intensity, WorkoutType

# Training was missed if the last week is under the first share of its distance, or if two of the
# last three are under the second. One missed run is neither, however long it was.
_MISSED_SHARE = 0.5
_SHORT_SHARE = 0.7
_WEEKS_JUDGED = 3
# Older weeks hardly change an adaptation.
_WEEKS_CORRECTED = 6
_LATE_SHARE = 0.2
# How long a report of pain, a rating or a race stays a reason to adapt.
_RECENT = timedelta(days=14)
# Pain within this time of an adaptation for pain is the same pain.
_SAME_PAIN = timedelta(days=7)
_TOO_HARD_RUNS = 3
# With no such run for this long, the plan no longer is too hard.
_STILL_TOO_HARD = timedelta(days=7)
_RACE_METRES = (3000, 50_000)
# A smaller gain hardly changes a pace. A larger one is more likely a wrong distance or a bicycle.
_FITNESS_GAINS = (1.03, 1.25)
_MAX_FAILURES_A_WEEK = 3
_REVIEW_TIME = time(3)
# Runners of one time zone are spread over this, so that their adaptations do not come at once.
_REVIEW_SPREAD_SECONDS = 2 * 3600


class Cause(ApiModel):
    """A reason to adapt, with what tells it from another of its kind."""

    reason: Reason
    # For late runs, the weeks that they correct.
    weeks: list[int] | None = None
    # For pain, whether it goes on although speed work and hills are left out already.
    goes_on: bool | None = None
    # For new fitness.
    race: RecentRace | None = None


class PastAdaptation(NamedTuple):
    number: int
    causes: list[Cause]
    day: date
    created_at: datetime
    job_id: UUID | None
    # The revision that it made, if it made one.
    revision: int | None
    is_running: bool

    def was_for(self, *reasons: Reason) -> bool:
        return any(cause.reason in reasons for cause in self.causes)


@dataclass(frozen=True)
class Finding:
    """The result of a review. `SUGGESTED` means that there are causes to act on."""

    outcome: ReviewOutcome
    causes: Sequence[Cause] = ()
    # The key of the message for the runner, where the outcome has several.
    message: str | None = None


def review(
    training: Training, history: Sequence[PastAdaptation], now: datetime, *, importing: bool
) -> Finding:
    """Returns what should be done about the plan. `history` has the oldest adaptation first."""
    if running := [each for each in history if each.is_running]:
        return Finding(ReviewOutcome.ADAPTING, running[-1].causes)
    if is_too_late(training):
        return Finding(ReviewOutcome.TOO_LATE)
    if not training.marks and training.first_run_on is None:
        return Finding(ReviewOutcome.NO_RECORDS)
    if importing:
        return Finding(ReviewOutcome.WAITING, message="waiting_for_import")
    causes = find_causes(training, history, now)
    if causes and _failed_too_recently(history, training.today):
        return Finding(ReviewOutcome.WAITING, causes, "waiting_after_failure")
    if causes:
        return Finding(ReviewOutcome.SUGGESTED, causes)
    last_break = _last_break(_completed(history))
    if last_break and not _first_run_since(training, last_break.day):
        return Finding(ReviewOutcome.WAITING, message="waiting_for_return")
    if _has_pain_since(training, now - _SAME_PAIN) and _is_injured(training.state):
        return Finding(ReviewOutcome.ON_TRACK, message="pain_is_known")
    return Finding(ReviewOutcome.ON_TRACK)


def is_too_late(training: Training) -> bool:
    """Only the weeks after the current one can be adapted."""
    return training.current_week >= len(training.state.outline.weeks)


def find_causes(
    training: Training, history: Sequence[PastAdaptation], now: datetime
) -> list[Cause]:
    """Returns the causes that no adaptation has acted on, the most important first.

    An adaptation that the runner has undone counts as having acted.
    """
    past = _completed(history)
    causes = [*_pain(training, past, now), *_missed_training(training, past)]
    causes += [*_late_runs(training, past), *_too_hard(training, past)]
    needs_care = any(cause.reason in (Reason.PAIN, Reason.TOO_HARD) for cause in causes)
    if not needs_care and not _is_injured(training.state):
        causes += _new_fitness(training, past)
    return causes


def is_on_track_with(training: Training, earlier: PlanState, since: date) -> bool:
    """Tells whether the runner has kept up with an earlier revision, in the weeks that matter."""
    # A mark stands for the distance that its workout has now, and not for the earlier one.
    now, before = training.planned_metres, replace(training, state=earlier).planned_metres
    shares = {
        week: share * now[week] / before[week]
        for week, share in training.shares_run().items()
        if before[week]
    }
    first_week = earlier.week_of(since) - 1
    has_fallen_short = _fell_short(training, shares)
    kept_up = all(share >= ON_TRACK_SHARE for week, share in shares.items() if week >= first_week)
    return kept_up and not has_fallen_short


def next_daily_review(user_hash: str, zone: ZoneInfo, now: datetime) -> datetime:
    """Returns the runner's next review, early in their morning."""
    offset = timedelta(seconds=int(user_hash[:8], 16) % _REVIEW_SPREAD_SECONDS)
    today = now.astimezone(zone).date()
    days = (today, today + timedelta(days=1))
    times = (datetime.combine(day, _REVIEW_TIME, zone) + offset for day in days)
    return next(each for each in times if each > now)


def _restrictions_in_force(state: PlanState) -> set[Restriction]:
    request = state.request
    assumed = ASSUMED_RESTRICTIONS if request.restrictions is None and _has_note(state) else ()
    return {*(request.restrictions or ()), *assumed}


def _has_note(state: PlanState) -> bool:
    """Tells whether the plan is written for an injury note. A note such as "none" is not one."""
    return any(each["code"] == "injury" for each in state.result_json["plan"].get("warnings", ()))


def _is_injured(state: PlanState) -> bool:
    return bool(_restrictions_in_force(state) - {Restriction.NO_CONSECUTIVE_DAYS})


def _completed(history: Sequence[PastAdaptation]) -> list[PastAdaptation]:
    return [each for each in history if each.revision]


def _last(past: Sequence[PastAdaptation], *reasons: Reason) -> PastAdaptation | None:
    return next((each for each in reversed(past) if each.was_for(*reasons)), None)


def _failed_too_recently(history: Sequence[PastAdaptation], today: date) -> bool:
    """A failed adaptation is tried again on a later day, and only a few times."""
    days_ago = [(today - each.day).days for each in history if not each.revision]
    this_week = sum(days < 7 for days in days_ago)
    return this_week >= _MAX_FAILURES_A_WEEK or any(days <= 0 for days in days_ago)


def _has_pain_since(training: Training, since: datetime) -> bool:
    return any(mark.pain_at and mark.pain_at > since for mark in training.marks.values())


def _pain(training: Training, past: Sequence[PastAdaptation], now: datetime) -> Iterator[Cause]:
    since = now - _RECENT
    if last := _last(past, Reason.PAIN):
        since = max(since, _end_of_known_pain(training, past, last))
    if _has_pain_since(training, since):
        in_force = _restrictions_in_force(training.state)
        if not (last and in_force >= {Restriction.EASY_ONLY, Restriction.NO_CONSECUTIVE_DAYS}):
            is_limited = in_force >= {*ASSUMED_RESTRICTIONS} or Restriction.EASY_ONLY in in_force
            yield Cause(reason=Reason.PAIN, goes_on=is_limited or None)


def _end_of_known_pain(
    training: Training, past: Sequence[PastAdaptation], last: PastAdaptation
) -> datetime:
    """Returns the time up to which a report is of the pain that `last` has acted on."""
    if not _is_injured(training.state):
        # The runner has lifted the restrictions since.
        if (request := _last(past, Reason.REQUESTED)) and request.number >= last.number:
            return request.created_at
        # The runner has cleared the report and undone its adaptation, as after a wrong tap.
        reports = (mark.pain_at for mark in training.marks.values() if mark.pain_at)
        if not any(last.created_at - _RECENT < at <= last.created_at for at in reports):
            return last.created_at
    return last.created_at + _SAME_PAIN


def _last_break(past: Sequence[PastAdaptation]) -> PastAdaptation | None:
    """Returns the adaptation for the last break, unless a later one has ended that break."""
    last = _last(past, Reason.MISSED_TRAINING, Reason.RETURNED, Reason.LATE_RUNS)
    return last if last and last.was_for(Reason.MISSED_TRAINING) else None


def _first_run_since(training: Training, day: date) -> date | None:
    return min((run.day for run in training.recorded_running if run.day >= day), default=None)


def _missed_training(training: Training, past: Sequence[PastAdaptation]) -> Iterator[Cause]:
    state = training.state
    # An adaptation has taken account of the weeks that were over when it began.
    counted_from = state.first_day_of(state.week_of(past[-1].day)) if past else date.min
    if last_break := _last_break(past):
        returned_on = _first_run_since(training, last_break.day)
        if returned_on is None:
            return
        since_break = training.shares_run(counted_from).items()
        away = (share for week, share in since_break if week < state.week_of(returned_on))
        # The plan expected the runner back at once, and has since risen without them.
        if any(share < _MISSED_SHARE for share in away):
            yield Cause(reason=Reason.RETURNED)
            return
        counted_from = max(counted_from, returned_on)
    elif returned := _last(past, Reason.RETURNED):
        counted_from = max(counted_from, returned.day)
    shares = training.shares_run(counted_from)
    if _has_synced_late(training, past):
        # Only a later run, or another week, shows that all of a week's runs have arrived.
        # A mark does not show it for a runner whose runs come from a watch.
        days = [run.day for run in training.runs] or [run.day for run in training.recorded_running]
        latest = max(days, default=state.start_date)
        open_from = max(state.week_of(latest), training.current_week - 1)
        shares = {week: share for week, share in shares.items() if week < open_from}
    if 0 not in shares.values():
        first_week = _first_week_of_a_new_cause(training, past)
        shares = {week: share for week, share in shares.items() if week >= first_week}
    if _fell_short(training, shares):
        yield Cause(reason=Reason.MISSED_TRAINING)


def _has_synced_late(training: Training, past: Sequence[PastAdaptation]) -> bool:
    """Tells whether the plan was ever adapted for a missed week that had been run after all."""
    breaks = [each.day for each in past if each.was_for(Reason.MISSED_TRAINING)]
    shares = training.shares_run() if breaks else {}
    return any(shares.get(training.state.week_of(day) - 1, 0) >= _SHORT_SHARE for day in breaks)


def _first_week_of_a_new_cause(training: Training, past: Sequence[PastAdaptation]) -> int:
    """Returns the first week since the last break in which the runner kept up, or else this one.

    Short weeks before it are the same cause, and each adaptation for them would shrink the plan.
    """
    last = _last(past, Reason.MISSED_TRAINING, Reason.RETURNED, Reason.LATE_RUNS)
    if last is None or last.was_for(Reason.LATE_RUNS):
        return 0
    first_week, shares = training.state.week_of(last.day), training.shares_run()
    # A workout that was missed yesterday still counts as run, so its week proves nothing yet.
    weeks = range(first_week, training.state.week_of(training.today - timedelta(days=1)))
    kept_up = (week for week in weeks if shares.get(week, 0) >= ON_TRACK_SHARE)
    return next(kept_up, training.current_week)


def _fell_short(training: Training, shares: Mapping[int, float]) -> bool:
    weeks = list(shares)[-_WEEKS_JUDGED:]
    if sum(shares[week] < _SHORT_SHARE for week in weeks) >= 2:
        return True
    return any(shares[w] < _MISSED_SHARE and training.runs_missed(w) != 1 for w in weeks[-1:])


def _late_runs(training: Training, past: Sequence[PastAdaptation]) -> Iterator[Cause]:
    """Finds the weeks that the last adaptation took for short, and that were run after all."""
    corrected = {week for each in past for cause in each.causes for week in cause.weeks or ()}
    recorded = training.by_week(training.recorded_running)
    weeks = []
    for sent in (week.as_run() for week in training.state.reported_weeks):
        if sent.number in corrected or sent.number < training.current_week - _WEEKS_CORRECTED:
            continue
        km, enough = recorded[sent.number] / 1000, _SHORT_SHARE * sent.planned_km
        if sent.km < enough <= km and km - sent.km >= _LATE_SHARE * sent.planned_km:
            weeks.append(sent.number)
    if weeks:
        yield Cause(reason=Reason.LATE_RUNS, weeks=weeks)


def _too_hard(training: Training, past: Sequence[PastAdaptation]) -> Iterator[Cause]:
    since = training.today - _RECENT
    # The last change needs its time to work.
    if (last := _last(past, Reason.TOO_HARD)) and last.day > since:
        return
    if pain := _last(past, Reason.PAIN):
        since = max(since, pain.day)
    ratings = [
        (each.date, _was_too_hard(each, felt))
        for each in training.state.workouts
        if since < each.date <= training.today and not each.is_any_race
        if (felt := training.mark_of(each).felt)
    ]
    days = [day for day, was_too_hard in ratings if was_too_hard]
    is_steady = len(days) >= _TOO_HARD_RUNS and 2 * len(days) > len(ratings)
    if is_steady and training.today - days[-1] < _STILL_TOO_HARD:
        yield Cause(reason=Reason.TOO_HARD)


def _was_too_hard(workout: OutlineWorkout, felt: Felt) -> bool:
    should_be_easy = (
        workout.intensity is Intensity.EASY and workout.type is not WorkoutType.LONG_RUN
    )
    return felt == Felt.TOO_HARD or (felt == Felt.HARD and should_be_easy)


def _new_fitness(training: Training, past: Sequence[PastAdaptation]) -> Iterator[Cause]:
    state, since = training.state, training.today - _RECENT
    if last := _last(past, Reason.NEW_FITNESS, Reason.TOO_HARD):
        since = max(since, last.day)
    if (known := state.request.recent_race) and known.date:
        since = max(since, as_date(known.date))
    races = [run for run in training.runs if run.is_race]
    races += [run for w in state.workouts if w.is_tune_up and (run := training.matches.get(w.id))]
    least, most = float(LOWEST_VDOT), float(HIGHEST_VDOT)
    if planned := vdot_of_ranges(state.outline.paces or {}):
        least, most = (min(gain * planned, HIGHEST_VDOT) for gain in _FITNESS_GAINS)
    races = [run for run in races if since < run.day <= training.today]
    if better := [run for run in races if least < _vdot(run) <= most]:
        best = max(better, key=_vdot)
        race = RecentRace(
            distance_meters=best.distance_meters, time_seconds=best.duration_seconds, date=best.day
        )
        yield Cause(reason=Reason.NEW_FITNESS, race=race)


def _vdot(race: RecordedActivity) -> float:
    """Returns 0 for a race that says little about fitness."""
    shortest, longest = _RACE_METRES
    if not (race.duration_seconds and shortest <= race.distance_meters <= longest):
        return 0
    return vdot_of_race(race.distance_meters, race.duration_seconds)
