"""Gives each session of a week its distance."""

from collections.abc import Sequence

from paceline_training.answer import QUALITY_KINDS, Kind, SessionDraft
from paceline_training.load import SHORTEST_RUN_KM
from paceline_training.placing import recast
from paceline_training.shares import Claim, metres_of, share_out
from paceline_training.skeleton import SHORTEST_QUALITY_KM, Day, Role, SkeletonWeek

VOLUME_TOLERANCE = 0.05
_LONG_RUN_TOLERANCE = 0.15
"""How much shorter than the skeleton's a coach may make the long run. Never longer."""


def size_sessions(
    week: SkeletonWeek, sessions: Sequence[SessionDraft], *, least_km: float, most_km: float
) -> list[SessionDraft]:
    """The placed sessions with their final distances.

    The coach's total stands if it is near the skeleton's and within `least_km` and `most_km`.
    Otherwise the week gets the skeleton's, in the coach's proportions.
    """
    running = [(d, s) for d, s in zip(week.days, sessions, strict=True) if s.kind is not Kind.CROSS]
    drafted_km = round(sum(session.km for _, session in running), 1)
    long_km = next((s.km for day, s in running if day.role is Role.LONG), 0)
    if not (1 - _LONG_RUN_TOLERANCE) * week.long_run_km <= long_km <= week.long_run_km:
        long_km = week.long_run_km

    sizes = None
    near = abs(drafted_km - week.training_km) <= VOLUME_TOLERANCE * week.volume_km + 1e-9
    if near and least_km <= drafted_km <= most_km:
        sizes = _sizes(running, drafted_km, long_km, shortest_km=SHORTEST_RUN_KM)
    if sizes is None:
        sizes = _sizes(running, week.training_km, week.long_run_km, shortest_km=0)
    if sizes is None:
        # The skeleton's volume always fits its days, provided that all of them are runs.
        runs = [recast(s, Kind.EASY) if s.kind is Kind.CROSS else s for s in sessions]
        return size_sessions(week, runs, least_km=least_km, most_km=most_km)

    if week.race_km:
        _move_off_race_distance(sizes, [day for day, _ in running], metres_of(week.race_km))
    km = {day: size / 1000 for (day, _), size in zip(running, sizes, strict=True)}
    return [
        session.model_copy(update={"km": km.get(day, session.km)})
        for day, session in zip(week.days, sessions, strict=True)
    ]


def _sizes(
    running: Sequence[tuple[Day, SessionDraft]],
    total_km: float,
    long_km: float,
    *,
    shortest_km: float,
) -> list[int] | None:
    """In metres, or None if the days cannot hold the total."""
    total, long_run = metres_of(total_km), metres_of(long_km)
    others = [(day, session) for day, session in running if day.role is not Role.LONG]
    left = total - long_run
    most = [min(metres_of(day.max_km), long_run or total) for day, _ in others]
    if not metres_of(shortest_km) * len(others) <= left <= sum(most):
        return None

    average = left // max(len(others), 1)
    shortest = min(max(metres_of(SHORTEST_RUN_KM), average // 1000 * 500), average // 100 * 100)
    quality = max(metres_of(SHORTEST_QUALITY_KM), shortest)
    least = [quality if session.kind in QUALITY_KINDS else shortest for _, session in others]
    if sum(least) > left:
        return None
    claims = [
        Claim(
            wanted=metres_of(session.km) or max(average // 100 * 100, 100),
            least=min(low, high),
            most=high,
        )
        for (_, session), low, high in zip(others, least, most, strict=True)
    ]
    wanted = [round(claim.wanted) for claim in claims]
    as_drafted = sum(wanted) == left and all(c.least <= c.wanted <= c.most for c in claims)
    shares = iter(wanted if as_drafted else share_out(left, claims))
    return [long_run if day.role is Role.LONG else next(shares) for day, _ in running]


def _move_off_race_distance(sizes: list[int], days: Sequence[Day], race: int) -> None:
    """An app takes the run nearest the race's distance for the race, so none may tie with it."""
    step = 500
    for index in range(len(sizes)):
        if sizes[index] != race:
            continue
        sizes[index] -= step
        for other, day in enumerate(days):
            longer = sizes[other] + step
            if longer != race and longer <= metres_of(day.max_km):
                sizes[other] = longer
                break
