"""Works out, from what was really run, where the rest of a plan starts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import mean, median

from paceline_training.goal import FASTEST_PACE, MAX_KM, SLOWEST_PACE, Goal, Level, Restart
from paceline_training.load import KM_PER_RUN, LOWEST_LONGEST_RUN_KM, LOWEST_WEEK_KM, down_to

_RECENT_WEEKS = 4
_WEEKS_A_LONG_RUN_LASTS = 6
_MOST_COMPLETION = 10
_MISSED_UNDER = 1 / 3
ON_TRACK_FROM = 0.8
"""Both are shares of a week's planned distance."""
_KEPT_BY_WEEKS_MISSED = (1.0, 0.85, 0.7, 0.65, 0.55, 0.5, 0.45, 0.4, 0.33)


@dataclass(frozen=True)
class PastRun:
    km: float
    easy_pace: float | None = None
    """In minutes per km, for a run that was meant to be easy all the way."""


@dataclass(frozen=True)
class PastWeek:
    number: int
    planned_km: float
    runs: tuple[PastRun, ...]

    @property
    def km(self) -> float:
        return sum(run.km for run in self.runs)

    @property
    def missed(self) -> bool:
        return not self.km or self.km < _MISSED_UNDER * self.planned_km

    def scaled(self, share: float) -> "PastWeek":
        runs = tuple(replace(run, km=share * run.km) for run in self.runs)
        return PastWeek(self.number, share * self.planned_km, runs)


def restarted(
    goal: Goal,
    past: Sequence[PastWeek],
    *,
    current_week: int,
    planned_km: float | None,
    had_run_walk: bool = False,
) -> Goal:
    """The goal for the weeks after `current_week`, which is under way and stays as it is.

    `planned_km` is what the old plan had next, for when no week is over yet.
    """
    known = {week.number: week for week in past if 0 < week.number < current_week}
    # A week that is left out, after one that is there, was not run.
    numbers = range(min(known, default=current_week), current_week)
    weeks = [known.get(number) or PastWeek(number, 0, ()) for number in numbers]
    run = [week for week in weeks if not week.missed]
    missed = current_week - 1 - run[-1].number if run else len(weeks)
    on_track = bool(run) and not missed and run[-1].km >= ON_TRACK_FROM * run[-1].planned_km

    before_the_break = _as_they_count(weeks[: len(weeks) - missed])[-_RECENT_WEEKS:]
    first_km = (weeks[0].planned_km if weeks else planned_km) or goal.current_weekly_km
    km = _weekly_km(before_the_break, missed, on_track) or first_km or LOWEST_WEEK_KM
    longest = max((each.km for week in before_the_break for each in week.runs), default=None)
    longest = longest or goal.longest_run_km or km / 2
    kept = _kept_after(missed)
    done = (each.km for week in weeks[-_WEEKS_A_LONG_RUN_LASTS:] for each in week.runs)
    opened_low = first_km is not None and first_km <= LOWEST_WEEK_KM
    began_new = goal.not_running_yet or had_run_walk or opened_low
    restart = Restart(
        first_week=current_week + 1,
        completion=_completion(weeks[-_RECENT_WEEKS:]),
        missed_weeks=missed,
        on_track=on_track,
        weeks_trained=max(len(run) - missed, 0) + (current_week > 0 and not missed),
        new_runner=goal.level is Level.BEGINNER and began_new,
        came_back=any(later.number - week.number > 2 for week, later in pairwise(run)),
        longest_done_km=min(max(done, default=0), MAX_KM),
    )
    return Goal.model_validate(
        dict(goal)
        | {
            "restart": restart,
            "current_weekly_km": min(max(down_to(kept * km, 0.5), KM_PER_RUN), MAX_KM),
            "longest_run_km": min(max(down_to(kept * longest, 0.5), LOWEST_LONGEST_RUN_KM), MAX_KM),
            "easy_pace": _easy_pace(run[-_RECENT_WEEKS:]) or goal.easy_pace,
        }
    )


def _kept_after(missed: int) -> float:
    return _KEPT_BY_WEEKS_MISSED[min(missed, len(_KEPT_BY_WEEKS_MISSED) - 1)]


def _as_they_count(weeks: Sequence[PastWeek]) -> list[PastWeek]:
    """With what earlier breaks have taken away, so that a second adaptation keeps a comeback.

    The first week back was under way when the plan was adapted, so it may be ticked off at its
    old size. Even if it was run so, one big week after a break is no base.
    """
    counted: list[PastWeek] = []
    missed = 0
    for week in weeks:
        if not week.missed and 1 < missed < len(counted):
            counted = [each.scaled(_kept_after(missed)) for each in counted]
            left = max(each.km for each in counted[:-missed][-2:])
            counted.append(week.scaled(min(left / week.km, 1)))
        else:
            counted.append(week)
        missed = missed + 1 if week.missed else 0
    return counted


def _weekly_km(weeks: Sequence[PastWeek], missed: int, on_track: bool) -> float | None:
    if not weeks:
        return None
    if missed:
        return weeks[-1].km
    # The last week may have been a lighter one by design, or one bad week among good ones.
    last_two = [week.km for week in weeks[-2:]]
    return max(last_two) if on_track else max(mean(last_two), weeks[-1].km)


def _completion(weeks: Sequence[PastWeek]) -> float | None:
    planned = sum(week.planned_km for week in weeks)
    ran = sum(week.km for week in weeks)
    return round(min(ran / planned, _MOST_COMPLETION), 2) if planned else None


def _easy_pace(weeks: Sequence[PastWeek]) -> float | None:
    paces = [run.easy_pace for week in weeks for run in week.runs if run.easy_pace]
    paces = [pace for pace in paces if FASTEST_PACE <= pace <= SLOWEST_PACE]
    return round(median(paces), 2) if len(paces) >= 2 else None
