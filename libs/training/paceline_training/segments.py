"""Lays a session out as warm-up, work, recoveries and cool-down that add up to its distance."""

import math
from dataclasses import dataclass, replace

from paceline_training.answer import Kind, SessionDraft
from paceline_training.goal import RaceType
from paceline_training.paces import Effort, Paces
from paceline_training.plan import MAX_REPETITIONS, StepType
from paceline_training.shares import metres_of

_SHORTEST_WARM_UP = 1000
_USUAL_WARM_UP = 2000
_LONGEST_WARM_UP = 3500
_SHORTEST_COOL_DOWN = 800
_STRIDE_METRES = 100
_WALK_SECONDS = 300


@dataclass(frozen=True)
class Segment:
    type: StepType
    effort: Effort
    cue: str
    """The catalog's key for how to run it."""
    metres: int
    seconds: int
    timed: bool = False
    """Whether the time is what the runner follows, and the distance an estimate."""
    repeats: int = 1


@dataclass(frozen=True)
class _Work:
    """The hard part of a kind of session."""

    effort: Effort
    cue: str
    usual_repeats: int
    usual_seconds: int
    shortest_seconds: int
    longest_seconds: int
    recovery_share: float
    """Of a repeat's duration. With none, the work is one stretch at the end of the run."""


_WORK = {
    Kind.TEMPO: _Work(Effort.THRESHOLD, "threshold", 2, 480, 120, 2700, 0.2),
    Kind.GOAL: _Work(Effort.GOAL, "goal", 3, 360, 60, 6600, 0.25),
    Kind.INTERVALS: _Work(Effort.INTERVAL, "interval", 4, 180, 60, 420, 0.7),
    Kind.SPEED: _Work(Effort.REPETITION, "repetition", 6, 45, 20, 150, 2),
    Kind.HILLS: _Work(Effort.THRESHOLD, "uphill", 6, 60, 15, 300, 1.5),
    Kind.FARTLEK: _Work(Effort.THRESHOLD, "surge", 6, 60, 20, 300, 1),
    Kind.PROGRESSION: _Work(Effort.STEADY, "steady", 1, 600, 180, 3600, 0),
    Kind.LONG_FAST: _Work(Effort.GOAL, "goal", 1, 1200, 300, 6600, 0),
}
_PLAIN = {
    Kind.EASY: (Effort.EASY, "easy"),
    Kind.LONG: (Effort.EASY, "easy"),
    Kind.RECOVERY: (Effort.JOG, "very_easy"),
}


@dataclass(frozen=True)
class Layout:
    """Lays out the sessions of one runner."""

    race_type: RaceType
    paces: Paces

    def segments(self, session: SessionDraft, run_walk_seconds: int | None) -> list[Segment]:
        metres = metres_of(session.km)
        match session.kind:
            case Kind.STRIDES:
                return self._strides(metres)
            case Kind.RUN_WALK:
                return self._run_walk(metres, run_walk_seconds or session.seconds or 300)
            case Kind.HIKE:
                seconds = _rounded(self.paces.seconds(Effort.HIKE, metres), 300)
                return [Segment(StepType.WORK, Effort.HIKE, "hike", metres, seconds, timed=True)]
            case Kind.CROSS:
                seconds = _rounded(self.paces.seconds(Effort.EASY, metres or 7000), 300)
                seconds = min(max(seconds, 1200), 3600)
                return [Segment(StepType.WORK, Effort.EASY, "cross", 0, seconds, timed=True)]
            case kind if kind in _PLAIN:
                return [self._by_distance(StepType.WORK, *_PLAIN[kind], metres)]
            case _:
                return self._quality(session, metres)

    def effort_of(self, kind: Kind) -> Effort:
        """The effort of a quality session's hard part."""
        return self._work(kind).effort

    def hard_part_metres(self, session: SessionDraft) -> int:
        """The repeats of a quality session with their recoveries, if all of them fit."""
        return _length(self._hard_part(session, room=1_000_000))

    def _work(self, kind: Kind) -> _Work:
        # The pace of a short race is too fast to end a long run with, an ultra's too slow.
        paced = self.race_type in (RaceType.HALF_MARATHON, RaceType.MARATHON)
        if kind is Kind.LONG_FAST and not paced:
            return replace(_WORK[kind], effort=Effort.STEADY, cue="steady")
        if kind is Kind.GOAL and self.race_type in (RaceType.FIVE_K, RaceType.TEN_K):
            return replace(_WORK[kind], longest_seconds=900, recovery_share=0.4)
        return _WORK[kind]

    def _quality(self, session: SessionDraft, metres: int) -> list[Segment]:
        finish = not self._work(session.kind).recovery_share
        room = metres - _SHORTEST_WARM_UP - _SHORTEST_COOL_DOWN
        hard = self._hard_part(session, min(room, metres // 2) if finish else room)
        easy = metres - _length(hard)
        # Odd metres go to the cool-down, so that all before it is in round figures.
        before = easy - _SHORTEST_COOL_DOWN
        if not finish:
            before = min(before, max(_rounded(0.55 * easy, 500), easy - _LONGEST_WARM_UP + 499))
        before = before // 500 * 500
        warm_up = before if before <= _LONGEST_WARM_UP else _USUAL_WARM_UP
        segments = [
            self._by_distance(StepType.WARMUP, Effort.EASY, "warm_up", warm_up),
            self._by_distance(StepType.WORK, Effort.EASY, "easy", before - warm_up),
            *hard,
            self._by_distance(StepType.COOLDOWN, Effort.EASY, "cool_down", easy - before),
        ]
        return [segment for segment in segments if segment.metres]

    def _hard_part(self, session: SessionDraft, room: int) -> list[Segment]:
        """As drafted if there is room; else with fewer repeats, and then with a shorter one."""
        work = self._work(session.kind)
        sized = session.metres or session.seconds
        repeats = min(session.repeats or (1 if sized else work.usual_repeats), MAX_REPETITIONS)
        joined = 1 if work.recovery_share else repeats
        repeats //= joined

        if session.metres:
            least = self.paces.metres(work.effort, work.shortest_seconds)
            most = min(self.paces.metres(work.effort, work.longest_seconds), room)
            most -= most % (500 if most >= 2000 else 100)
            size = min(max(_rounded(session.metres * joined, 50), _rounded(least, 100)), most)
            one = self._by_distance(StepType.WORK, work.effort, work.cue, size)
        else:
            most = min(work.longest_seconds, self.paces.seconds(work.effort, room - 10))
            wanted = max((session.seconds or work.usual_seconds) * joined, work.shortest_seconds)
            size = min(wanted, most // 30 * 30)
            one = self._by_time(StepType.WORK, work.effort, work.cue, size)

        pause = min(max(_rounded(work.recovery_share * one.seconds, 30), 60), 240)
        cue = "jog_down" if session.kind is Kind.HILLS else "jog"
        recovery = self._by_time(StepType.RECOVERY, Effort.JOG, cue, pause)
        repeats = min(repeats, room // (one.metres + recovery.metres))
        return _repeated(one, recovery, repeats) if repeats > 1 else [one]

    def _strides(self, metres: int) -> list[Segment]:
        count = 6 if metres >= 7000 else 4
        stride = self._by_distance(StepType.WORK, Effort.REPETITION, "stride", _STRIDE_METRES)
        recovery = self._by_distance(StepType.RECOVERY, Effort.JOG, "jog", _STRIDE_METRES)
        strides = _repeated(stride, recovery, count)
        easy = self._by_distance(StepType.WORK, Effort.EASY, "easy", metres - _length(strides))
        return [easy, *strides]

    def _run_walk(self, metres: int, longest_bout: int) -> list[Segment]:
        warm_up = self._by_time(StepType.WARMUP, Effort.WALK, "walk", _WALK_SECONDS)
        pause = self._by_time(
            StepType.RECOVERY, Effort.WALK, "walk", 90 if longest_bout <= 180 else 60
        )
        room = metres - warm_up.metres - 100
        cycle = self.paces.metres(Effort.EASY, max(longest_bout, 30)) + pause.metres
        repeats = min(max(round(room / cycle), 1), MAX_REPETITIONS)
        fitting = self.paces.seconds(Effort.EASY, room // repeats - pause.metres - 10)
        # Past the wire format's count of repeats, only longer bouts can cover the distance.
        seconds = fitting if repeats == MAX_REPETITIONS else min(fitting, longest_bout)
        if fitting < longest_bout <= 180 and repeats > 1:
            repeats, seconds = repeats - 1, longest_bout
        bout = self._by_time(StepType.WORK, Effort.EASY, "easy", max(seconds // 15 * 15, 15))
        bouts = _repeated(bout, pause, repeats) if repeats > 1 else [bout]
        left = metres - warm_up.metres - _length(bouts)
        return [warm_up, *bouts, self._by_distance(StepType.COOLDOWN, Effort.WALK, "walk", left)]

    def _by_distance(self, step: StepType, effort: Effort, cue: str, metres: int) -> Segment:
        return Segment(step, effort, cue, metres, self.paces.seconds(effort, metres))

    def _by_time(self, step: StepType, effort: Effort, cue: str, seconds: int) -> Segment:
        return Segment(step, effort, cue, self.paces.metres(effort, seconds), seconds, timed=True)


def _repeated(work: Segment, recovery: Segment, repeats: int) -> list[Segment]:
    return [
        replace(work, type=StepType.INTERVAL, repeats=repeats),
        replace(recovery, repeats=repeats),
    ]


def _length(segments: list[Segment]) -> int:
    return sum(segment.metres * segment.repeats for segment in segments)


def _rounded(amount: float, step: int) -> int:
    return max(math.floor(amount / step + 0.5), 1) * step
