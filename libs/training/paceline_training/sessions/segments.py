"""Defines a segment, which is one step of a session, and builds those of the easy sessions."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from paceline_training.core.draft import Kind, SessionDraft
from paceline_training.core.goal import RaceType, Units
from paceline_training.core.paces import Effort, Paces
from paceline_training.core.plan import MAX_REPETITIONS, StepType, Zone
from paceline_training.sessions.intensity_limits import Limit, half_marathon_pace_limit, zone_limit
from paceline_training.sessions.intervals import IntervalSpec, interval_spec
from paceline_training.skeleton.week_calendar import WARM_UP_WALK_SECONDS

_STRIDE_METRES = 100
_LONGEST_TRACK_METRES = 2000
_UNSPLIT_BOUT_SECONDS = 1200
"""A bout this long is run in full before a walk, rather than split in two."""


class Segment(NamedTuple):
    """One step of a session, before it has any text. The sizes are those of one repeat."""

    type: StepType
    effort: Effort
    cue: str
    """Names the text that says how to run it: the message `step.<cue>`."""
    metres: int
    seconds: int
    timed: bool = False
    """Whether the runner follows the time, so that the distance is an estimate."""
    repeats: int = 1
    zone: Zone = Zone.EASY


@dataclass(frozen=True)
class SegmentBuilder:
    """Builds the segments of sessions at one runner's paces."""

    race_type: RaceType
    paces: Paces
    easy_runs_by_time: bool = False
    """Whether easy runs are set in whole minutes, as they are before a first 5K."""
    units: Units = Units.KM

    def easy(self, session: SessionDraft, metres: int, bout: int | None) -> list[Segment]:
        """Builds a session with no hard part. `bout` limits a new runner's unbroken running."""
        match session.kind:
            case Kind.STRIDES:
                return self._strides(metres)
            case Kind.RUN_WALK:
                return self._run_walk(metres, bout or session.seconds or 300)
            case Kind.HIKE:
                return [self._time_on_feet(Effort.HIKE, "hike", metres)]
            case Kind.LONG if self.race_type is RaceType.ULTRA:
                return [self._time_on_feet(Effort.EASY, "easy", metres)]
            case Kind.CROSS:
                seconds = round_to(self.paces.seconds(Effort.EASY, metres or 7000), 300)
                seconds = min(max(seconds, 1200), 3600)
                return [Segment(StepType.WORK, Effort.EASY, "cross", 0, seconds, timed=True)]
            case _ if self.easy_runs_by_time:
                seconds = 60 * math.ceil(self.paces.seconds(Effort.EASY, metres) / 60)
                return [Segment(StepType.WORK, Effort.EASY, "easy", metres, seconds, timed=True)]
            case Kind.RECOVERY:
                return [self.by_distance(StepType.WORK, Effort.JOG, "very_easy", metres)]
            case _:
                return [self.by_distance(StepType.WORK, Effort.EASY, "easy", metres)]

    def spec_of(self, kind: Kind) -> IntervalSpec:
        return interval_spec(kind, self.race_type)

    def zone_of(self, spec: IntervalSpec) -> Zone:
        # A marathon target can lie nearer to today's threshold pace than to today's marathon pace.
        if spec.effort is Effort.GOAL and self.race_type is RaceType.MARATHON:
            threshold = self.paces.hard_range(Effort.THRESHOLD).max_seconds_per_km
            if self.paces.seconds_per_km[Effort.GOAL] > threshold:
                return Zone.MARATHON
        return spec.zone or self.paces.zone(spec.effort)

    def limit_of(self, spec: IntervalSpec, week_metres: int) -> Limit:
        """Returns the most of such running that one session may have."""
        zone = self.zone_of(spec)
        at_half_pace = spec.effort is Effort.GOAL and self.race_type is RaceType.HALF_MARATHON
        if at_half_pace and zone in (Zone.MARATHON, Zone.THRESHOLD):
            return half_marathon_pace_limit(week_metres, self.paces)
        return zone_limit(zone, spec.effort, week_metres, self.paces)

    def round_size(self, metres: int) -> int:
        """Returns a round size for a repeat. Up to 2 km, that is in metres in any units."""
        in_miles = self.units is Units.MILES and metres > _LONGEST_TRACK_METRES
        return round_to(metres, self.units.step_metres if in_miles else 50)

    def round_size_down(self, metres: int) -> int:
        step = self.units.step_metres if metres > _LONGEST_TRACK_METRES else 100
        return metres - metres % step

    def _strides(self, metres: int) -> list[Segment]:
        count = 6 if metres >= 7000 else 4
        stride = self.by_distance(StepType.WORK, Effort.REPETITION, "stride", _STRIDE_METRES)
        recovery = self.by_distance(StepType.RECOVERY, Effort.JOG, "jog", _STRIDE_METRES)
        if self.units is Units.MILES:
            count = 4  # With their recoveries, these make half a mile.
        strides = repeated(stride._replace(zone=Zone.REPETITION), recovery, count)
        easy = self.by_distance(StepType.WORK, Effort.EASY, "easy", metres - total_metres(strides))
        return [easy, *strides]

    def _run_walk(self, metres: int, longest_bout: int) -> list[Segment]:
        walk = min(WARM_UP_WALK_SECONDS, self.paces.seconds(Effort.WALK, metres / 3) // 15 * 15)
        warm_up = self.by_time(StepType.WARMUP, Effort.WALK, "walk", walk)
        available = metres - warm_up.metres - min(100, metres // 5)
        bouts = self._bouts(available, max(longest_bout, 30))
        left = metres - warm_up.metres - total_metres(bouts)
        cool_down = self.by_distance(StepType.COOLDOWN, Effort.WALK, "walk", left)
        return [segment for segment in (warm_up, *bouts, cool_down) if segment.metres]

    def _bouts(self, available: int, longest: int) -> list[Segment]:
        """Fills `available` metres with bouts of running and the walks between them."""

        def bout(metres: int) -> Segment:
            seconds = int(min(self.paces.seconds(Effort.EASY, metres - 10), longest))
            seconds -= seconds % (60 if seconds > 240 else 30 if seconds > 120 else 5)
            return self.by_time(StepType.WORK, Effort.EASY, "easy", seconds)

        pause = self.by_time(StepType.RECOVERY, Effort.WALK, "walk", 90 if longest <= 180 else 60)
        cycle = self.paces.metres(Effort.EASY, longest) + pause.metres + 10
        if longest >= _UNSPLIT_BOUT_SECONDS and cycle + 300 <= available <= 2 * cycle:
            return [bout(available), pause, bout(available - cycle)]
        # Short bouts keep their length, and the last walk gets the remainder. Long bouts share it.
        count = available // cycle if longest <= 180 else math.ceil(available / cycle - 0.15)
        if count <= 1:
            return [bout(available)]
        repeat = bout(available // count - pause.metres)
        # The API limits a step's repeats, so a long session has several sets.
        sets = [min(left, MAX_REPETITIONS) for left in range(count, 0, -MAX_REPETITIONS)]
        return [segment for repeats in sets for segment in repeated(repeat, pause, repeats)]

    def _time_on_feet(self, effort: Effort, cue: str, metres: int) -> Segment:
        seconds = round_time_on_feet(self.paces.seconds(effort, metres))
        return Segment(StepType.WORK, effort, cue, metres, seconds, timed=True)

    def by_distance(self, step: StepType, effort: Effort, cue: str, metres: int) -> Segment:
        return Segment(step, effort, cue, metres, self.paces.seconds(effort, metres))

    def by_time(self, step: StepType, effort: Effort, cue: str, seconds: int) -> Segment:
        return Segment(step, effort, cue, self.paces.metres(effort, seconds), seconds, timed=True)


def total_metres(segments: list[Segment]) -> int:
    return sum(segment.metres * segment.repeats for segment in segments)


def hard_only(segments: list[Segment]) -> list[Segment]:
    return [segment for segment in segments if segment.zone is not Zone.EASY]


def total_seconds(segments: list[Segment]) -> int:
    return sum(segment.seconds * segment.repeats for segment in segments)


def repeated(repeat: Segment, recovery: Segment, repeats: int) -> list[Segment]:
    return [
        repeat._replace(type=StepType.INTERVAL, repeats=repeats),
        recovery._replace(repeats=repeats),
    ]


def round_time_on_feet(seconds: int) -> int:
    """Rounds a time of over half an hour down to five minutes."""
    return seconds - seconds % 300 if seconds > 1800 else seconds


def round_to(amount: float, step: int) -> int:
    """Rounds to the nearest multiple of `step`, and to one step at least."""
    return max(math.floor(amount / step + 0.5), 1) * step
