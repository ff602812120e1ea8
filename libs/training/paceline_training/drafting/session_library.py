"""Sizes the built-in coach's quality sessions, so that each builds on the last of its kind."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from paceline_training.core.draft import Amount, Kind, Pace, Part, SessionDraft
from paceline_training.core.goal import Level, RaceType, Units
from paceline_training.core.plan import Phase, Zone
from paceline_training.core.races import HILLY_METRES_PER_KM
from paceline_training.core.units import to_metres
from paceline_training.drafting.brief import Brief, OutlineWeek
from paceline_training.drafting.quality_schedule import quality_kinds, specific_weeks
from paceline_training.sessions.intensity_limits import max_hard_metres_of_week
from paceline_training.sessions.intervals import part_spec
from paceline_training.sessions.long_runs import max_beside_long_run
from paceline_training.sessions.restrictions import forbidden_kinds
from paceline_training.sessions.segments import SegmentBuilder

# The sizes of one repeat, from early in a plan to late.
_REPEAT_SECONDS = {Kind.FARTLEK: (60, 90, 120, 180), Kind.HILLS: (30, 45, 60, 90)}
_TRACK_METRES = {Kind.INTERVALS: (400, 500, 600, 800, 1000, 1200), Kind.SPEED: (200, 300, 400)}
_TRACK_METRES_AT_RACE_PACE = {
    RaceType.FIVE_K: (400, 500, 600, 800, 1000),
    RaceType.TEN_K: (600, 800, 1000, 1200, 1600, 2000),
}
# These are in half kilometres or in half miles.
_ROAD_STEPS = {Units.KM: (2, 3, 4, 5, 6, 8, 10, 12), Units.MILES: (1, 2, 3, 4, 5, 6, 8)}
_LADDERS = (
    (400, 600, 800, 600, 400),
    (400, 800, 1000, 800, 400),
    (400, 600, 1000, 1000, 600, 400),
    (600, 800, 1000, 1000, 1000, 600),
    (800, 1000, 1200, 1200, 1000, 800),
)
_CLIMB_MINUTES = (6, 8, 10, 12, 15, 20)
_LONGEST_INTERVAL_SECONDS = 300
_MAX_SHARE_OF_RACE = 0.3
"""The longest repeat at race pace."""
_SHORTEST_UNBROKEN_METRES = 3000
_MAX_REPEATS = 10

# These are below the hard limits, because a session should not be as hard as the rules allow.
_MAX_KM_BY_ZONE = {Zone.MARATHON: 22, Zone.THRESHOLD: 12, Zone.INTERVAL: 7, Zone.REPETITION: 4}
_MAX_KM_BY_KIND = {Kind.TEMPO: 10, Kind.GOAL: 13, Kind.PROGRESSION: 10}
_SHARE_OF_LIMIT = {Kind.HILLS: 0.75, Kind.FARTLEK: 0.85}
_BEGINNER_SHARE = 0.8
_MAX_SHARE_OF_WEEK = (0.2, 0.15)
"""For a week of up to three runs, and of more. The other runs must keep a useful length."""
_RACE_PACE_SHARE_OF_WEEK = 0.24
_MARATHON_PACE_SHARE = {Level.BEGINNER: 0.3, Level.INTERMEDIATE: 0.5, Level.ADVANCED: 0.72}
"""The most of a long run that is at marathon pace."""
_FAST_FINISH_SHARE = 0.35
_FIRST_SHARE = 0.6
"""The share of the most that a session has at the start of a plan, and in an easier week."""
_MAX_RACE_WEEK_METRES = 5000
_USUAL_5K_INTERVAL_METRES = 4000
_WARM_UP_AND_COOL_DOWN_METRES = 2000
_SAME_DOSE_SHARE = 0.9
_MIN_SECOND_SESSION_SHARE = 0.5
_MIN_METRES_FOR_BLOCKS = 9000
_PACE_MARGIN = 0.95
"""The brief's paces are only near the plan's, so a limit that depends on a pace needs a margin."""


class _Form(NamedTuple):
    """One way to run a session's hard part. A session has hundreds, so they are plain tuples."""

    metres: int
    # Where the length of its repeats lies between the shortest and the longest, from 0 to 1.
    length: float
    repeats: int
    # That of one repeat, or the metres of each part of a ladder.
    size: int | tuple[int, ...]
    timed: bool = False
    # Set if it must be drafted as parts.
    pace: Pace | None = None
    recovery_metres: int = 0

    def draft(self, kind: Kind) -> SessionDraft:
        unit = "seconds" if self.timed else "metres"
        if self.pace is None:
            return SessionDraft.model_validate(
                {"kind": kind, "repeats": self.repeats, unit: self.size}
            )
        recovery = Amount(metres=self.recovery_metres) if self.recovery_metres else None
        parts = (
            Part(
                pace=self.pace, work=Amount(**{unit: size}), repeats=self.repeats, recovery=recovery
            )
            for size in (self.size if isinstance(self.size, tuple) else [self.size])
        )
        return SessionDraft(kind=kind, parts=tuple(parts))


class _Sizes(NamedTuple):
    """The metres of hard running that suit one session."""

    least: float
    usual: float
    most: float

    def within(self, metres: float) -> "_Sizes":
        return _Sizes(*(min(size, metres) for size in self))


@dataclass(frozen=True)
class QualityPlanner:
    """Drafts quality sessions from a plan's outline, so any block gets the same ones."""

    brief: Brief
    builder: SegmentBuilder

    def plan(self) -> dict[int, list[SessionDraft]]:
        """Returns the quality sessions of each of the brief's weeks, by its number."""
        weeks = {week.number: week for week in self.brief.outline}
        weeks |= {week.number: OutlineWeek.of(week) for week in self.brief.weeks}
        outline = [weeks[number] for number in sorted(weeks)]
        specific = specific_weeks(self.brief, self.brief.outline or outline)
        if outline[0].phase in (Phase.BUILD, Phase.PEAK) and outline[0].number not in specific:
            specific.append(outline[0].number)  # The current week of an adaptation.
        forbidden = forbidden_kinds(self.brief.restrictions, self.builder)
        wanted = self.brief.week_numbers
        last_of_kind: dict[Kind, _Form] = {}
        planned: dict[int, list[SessionDraft]] = {}
        for week in outline:
            is_full = week.phase not in (Phase.RECOVERY, Phase.TAPER)
            # Another week matters only if a session of the brief's weeks can build on it.
            if week.number not in wanted and not (is_full and week.number < max(wanted)):
                continue
            kinds = quality_kinds(self.brief, week, specific, forbidden)
            forms = self._choose_for_week(kinds, week, last_of_kind if is_full else {})
            if is_full:
                last_of_kind |= forms
            if week.number in wanted:
                planned[week.number] = [form.draft(kind) for kind, form in forms.items()]
        return planned

    def session(self, kind: Kind, week: OutlineWeek) -> SessionDraft:
        """Drafts one session of any kind that suits this point of the plan."""
        sizes = self._sizes(kind, week).within(to_metres(week.km))
        return self._choose(kind, week, None, sizes).draft(kind)

    def usual_metres(self, kind: Kind, week: OutlineWeek) -> float:
        """Returns how much hard running such a session should have at this point of the plan."""
        return self._sizes(kind, week).usual

    def _choose_for_week(
        self, kinds: Sequence[Kind], week: OutlineWeek, last_of_kind: Mapping[Kind, _Form]
    ) -> dict[Kind, _Form]:
        """Returns a form for the first kind, and for each other one that the week has room for."""
        room = _PACE_MARGIN * max_hard_metres_of_week(to_metres(week.km), self.builder.paces)
        forms: dict[Kind, _Form] = {}
        for kind in kinds:
            sizes = self._sizes(kind, week)
            if not forms or room >= _MIN_SECOND_SESSION_SHARE * sizes.usual:
                forms[kind] = self._choose(kind, week, last_of_kind.get(kind), sizes.within(room))
                room -= forms[kind].metres
        return forms

    def _sizes(self, kind: Kind, week: OutlineWeek) -> _Sizes:
        most = self._most_metres(kind, week)
        least = min(most, self._least_metres(kind, week))
        usual = most * (_FIRST_SHARE + (1 - _FIRST_SHARE) * self._progress(week))
        return _Sizes(least, max(usual, least), most)

    def _progress(self, week: OutlineWeek) -> float:
        """Returns 0 in week 1 and in an easier week, and 1 in the last three full weeks."""
        if week.phase in (Phase.RECOVERY, Phase.TAPER):
            return 0
        return min((week.number - 1) / self._weeks_of_growth, 1)

    @cached_property
    def _weeks_of_growth(self) -> int:
        taper = sum(each.phase is Phase.TAPER for each in self.brief.outline)
        return max(self.brief.plan_weeks - taper - 3, 1)

    def _least_metres(self, kind: Kind, week: OutlineWeek) -> int:
        """Published plans for a trained 5K runner have no smaller interval sessions than this."""
        trained = self.brief.level is not Level.BEGINNER and not self._is_coming_back(week)
        for_a_5k = self.builder.race_type is RaceType.FIVE_K and kind in (Kind.INTERVALS, Kind.GOAL)
        is_due = self._progress(week) or (week.number == 1 and week.phase is Phase.BASE)
        return _USUAL_5K_INTERVAL_METRES if trained and for_a_5k and is_due else 0

    def _is_coming_back(self, week: OutlineWeek) -> bool:
        so_far = self.brief.so_far
        return bool(so_far and so_far.missed_weeks and week.number < so_far.resumes_at_week + 4)

    def _most_metres(self, kind: Kind, week: OutlineWeek) -> float:
        builder, week_metres = self.builder, to_metres(week.km)
        spec, long_metres = builder.spec_of(kind), to_metres(week.long_run_km)
        if kind is Kind.HILLS and self._needs_climbs(week):
            spec = part_spec(Pace.CLIMB, builder.race_type)
        is_race_week = week.number == self.brief.plan_weeks and self.brief.has_race
        limit = builder.limit_of(spec, 0 if is_race_week else week_metres)
        by_rule = max(limit.metres, _PACE_MARGIN * builder.paces.metres(spec.effort, limit.seconds))
        is_marathon = builder.race_type is RaceType.MARATHON
        # A marathon's main work at race pace is in its long runs.
        at_race_pace = kind is Kind.LONG_FAST or (kind is Kind.GOAL and not is_marathon)
        share = _RACE_PACE_SHARE_OF_WEEK if at_race_pace else _MAX_SHARE_OF_WEEK[week.runs > 3]
        most = _SHARE_OF_LIMIT.get(kind, 1) * min(
            by_rule,
            share * week_metres,
            1000 * _MAX_KM_BY_ZONE[builder.zone_of(spec)],
            1000 * _MAX_KM_BY_KIND.get(kind, 100),
            _MAX_RACE_WEEK_METRES if is_race_week else week_metres,
        )
        if self.brief.level is Level.BEGINNER and not at_race_pace:
            most *= _BEGINNER_SHARE
        if self._is_coming_back(week):
            most *= _FIRST_SHARE
        if kind is Kind.LONG_FAST:
            share = _MARATHON_PACE_SHARE[self.brief.level] if is_marathon else _FAST_FINISH_SHARE
            return min(most, share * long_metres)
        day = max_beside_long_run(week_metres, long_metres, week.runs, builder.units.step_metres)
        if kind is Kind.PROGRESSION:
            return min(0.7 * most, 0.45 * day)
        # A recovery is jogged, so it covers less distance than its time suggests.
        return min(most, (day - _WARM_UP_AND_COOL_DOWN_METRES) / (1 + 0.75 * spec.recovery_share))

    def _choose(self, kind: Kind, week: OutlineWeek, last: _Form | None, sizes: _Sizes) -> _Form:
        """Returns the form nearest to the usual size, among those that go beyond the last one."""
        least, usual, most = sizes
        forms = list(self._forms(kind, week, most))

        # Very short repeats suit only the start of a plan.
        length = self._progress(week) if week.phase is not Phase.TAPER else 0.5

        def rank(form: _Form) -> tuple[bool, bool, bool, float]:
            off = abs(form.metres - usual) / max(usual, 1) + 0.2 * abs(form.length - length)
            if last is None:
                return form.metres >= least, True, True, -off
            is_new = form != last and form.metres >= _SAME_DOSE_SHARE * last.metres
            is_harder = (form.metres, form.length) > (last.metres, last.length)
            return form.metres >= least, is_new, is_harder, -off

        fitting = [form for form in forms if form.metres <= most]
        return max(fitting, key=rank) if fitting else min(forms, key=lambda form: form.metres)

    def _forms(self, kind: Kind, week: OutlineWeek, most: float) -> Iterator[_Form]:
        """Yields the forms of up to `most` metres, and always the smallest one."""
        paces, step = self.builder.paces, self.builder.units.step_metres
        effort = self.builder.spec_of(kind).effort
        if kind in (Kind.PROGRESSION, Kind.LONG_FAST):
            yield from self._finishes(kind, week, most)
        elif kind is Kind.HILLS and self._needs_climbs(week):
            yield from self._climbs()
        elif seconds := _REPEAT_SECONDS.get(kind):
            for size, length in _with_lengths(seconds):
                metres = paces.metres(effort, size)
                for repeats in range(4, _MAX_REPEATS + 1):
                    yield _Form(repeats * metres, length, repeats, size, timed=True)
        else:
            track = _TRACK_METRES.get(kind)
            if kind is Kind.GOAL:
                track = _TRACK_METRES_AT_RACE_PACE.get(self.builder.race_type)
            sizes = track or [count * step for count in _ROAD_STEPS[self.builder.units]]
            longest = int(_MAX_SHARE_OF_RACE * self.brief.race.metres)
            if kind is Kind.INTERVALS:
                longest = paces.metres(effort, _LONGEST_INTERVAL_SECONDS)
                yield from _ladders(longest)
            if kind in (Kind.INTERVALS, Kind.GOAL):
                sizes = [size for size in sizes if size <= longest] or sizes[:1]
            for size, length in _with_lengths(sizes):
                fewest = 3 if track else 1 if size >= _SHORTEST_UNBROKEN_METRES else 2
                for repeats in range(fewest, min(max(int(most // size), fewest), _MAX_REPEATS) + 1):
                    yield _Form(repeats * size, length, repeats, size)

    def _finishes(self, kind: Kind, week: OutlineWeek, most: float) -> Iterator[_Form]:
        step = self.builder.units.step_metres
        # Until the last weeks, long stretches at marathon pace are broken up by easy running.
        in_blocks = kind is Kind.LONG_FAST and most >= _MIN_METRES_FOR_BLOCKS
        if in_blocks and self.builder.race_type is RaceType.MARATHON and self._progress(week) < 0.8:
            easy = 1000 if self.builder.units is Units.KM else step
            for size in (count * step for count in _ROAD_STEPS[self.builder.units][3:]):
                for repeats in (2, 3, 4):
                    if repeats * (size + easy) <= 0.75 * to_metres(week.long_run_km):
                        yield _Form(repeats * size, 0.5, repeats, size, False, Pace.GOAL, easy)
            most = min(most, _MIN_METRES_FOR_BLOCKS / 2)
        for metres in range(2 * step, max(int(most), 2 * step) + 1, step):
            yield _Form(metres, 1, 1, metres)

    def _needs_climbs(self, week: OutlineWeek) -> bool:
        gain, race = self.brief.elevation_gain_m or 0, self.brief.race
        is_hilly = race.type is RaceType.ULTRA and gain >= HILLY_METRES_PER_KM * race.km
        return is_hilly and week.phase in (Phase.BUILD, Phase.PEAK)

    def _climbs(self) -> Iterator[_Form]:
        effort = self.builder.spec_of(Kind.HILLS).effort
        for minutes, length in _with_lengths(_CLIMB_MINUTES):
            for repeats in (2, 3, 4):
                metres = repeats * self.builder.paces.metres(effort, 60 * minutes)
                yield _Form(metres, length, repeats, 60 * minutes, timed=True, pace=Pace.CLIMB)


def _with_lengths(sizes: Sequence[int]) -> Iterator[tuple[int, float]]:
    return ((size, index / max(len(sizes) - 1, 1)) for index, size in enumerate(sizes))


def _ladders(longest: int) -> Iterator[_Form]:
    for sizes in _LADDERS:
        if max(sizes) <= longest:
            yield _Form(sum(sizes), 0.7, 1, sizes, pace=Pace.INTERVAL)
