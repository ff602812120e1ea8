"""Builds the hard part of a session that is drafted as several parts, such as a ladder."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from paceline_training.core.draft import Amount, Part
from paceline_training.core.paces import Effort
from paceline_training.core.plan import FAST_ZONES, MAX_REPETITIONS, StepType, Zone
from paceline_training.sessions.intensity_limits import Limit
from paceline_training.sessions.intervals import IntervalSpec, part_spec
from paceline_training.sessions.segments import (
    Segment,
    SegmentBuilder,
    hard_only,
    repeated,
    round_to,
    total_metres,
    total_seconds,
)

_MAX_SHARES_TOGETHER = 1.3
"""Each pace has its own limit, but one session must not use up several of them."""
_RECOVERY_CUES = {"uphill": "jog_down", "climb": "descend"}
_SHORTEST_RECOVERY_SHARE = 0.3
"""A share of the usual recovery. With less, the repeats would be one unbroken effort."""
_LONGEST_RECOVERY_SHARE = 2.5
_EASY_RECOVERY_METRES = 800
"""A recovery of this distance or more is easy running rather than a jog."""


class _Set(NamedTuple):
    """A part at the runner's paces."""

    spec: IntervalSpec
    work: Segment
    repeats: int
    recovery: Amount | None


def part_segments(
    builder: SegmentBuilder,
    parts: Sequence[Part],
    available: int,
    week_metres: int,
    max_hard_metres: int,
) -> list[Segment]:
    """Builds the parts as drafted if they fit, and else cuts the biggest until they do."""
    sets = [each for part in parts if (each := _set_of(builder, part)).work.seconds]
    sets = [each for each in sets if each.work.metres]
    while sets:
        segments = _segments_of(builder, sets)
        fits = total_metres(segments) <= available
        fits = fits and total_metres(hard_only(segments)) <= max_hard_metres
        if fits and _is_within_limits(builder, sets, week_metres):
            return segments
        sets = _cut(builder, sets)
    return []


def usual_recovery(builder: SegmentBuilder, spec: IntervalSpec, work: Segment) -> Segment:
    seconds = max(round_to(spec.recovery_share * work.seconds, 30), 60)
    cue = _RECOVERY_CUES.get(spec.cue, "jog")
    # The way down from a long climb takes as long as it takes.
    seconds = seconds if cue == "descend" else min(seconds, 240)
    return builder.by_time(StepType.RECOVERY, Effort.JOG, cue, seconds)


def _set_of(builder: SegmentBuilder, part: Part) -> _Set:
    spec = part_spec(part.pace, builder.race_type)
    longest = builder.paces.metres(spec.effort, spec.longest_seconds)
    if not part.work.metres:
        work = Amount(seconds=min(part.work.seconds, spec.longest_seconds))
    elif part.work.metres > longest:
        work = Amount(metres=builder.round_size_down(longest))
    else:
        work = Amount(metres=builder.round_size(part.work.metres))
    repeats = min(part.repeats, MAX_REPETITIONS)
    return _Set(spec, _work_segment(builder, spec, work), repeats, part.recovery)


def _work_segment(builder: SegmentBuilder, spec: IntervalSpec, work: Amount) -> Segment:
    build = builder.by_distance if work.metres else builder.by_time
    segment = build(StepType.WORK, spec.effort, spec.cue, work.metres or work.seconds)
    return segment._replace(zone=builder.zone_of(spec))


def _segments_of(builder: SegmentBuilder, sets: Sequence[_Set]) -> list[Segment]:
    segments = []
    for each, following in zip(sets, [*sets[1:], None], strict=True):
        if each.repeats > 1:
            segments += repeated(each.work, _recovery(builder, each), each.repeats)
        elif following and (each.recovery or _needs_recovery(each.work, following.work)):
            segments += [each.work, _recovery(builder, each)]
        else:
            segments.append(each.work)
    return segments


def _needs_recovery(work: Segment, following: Segment) -> bool:
    """Steady running may go straight on to another pace, as it does in a fast finish."""
    return work.zone in FAST_ZONES or work.cue in (following.cue, *_RECOVERY_CUES)


def _recovery(builder: SegmentBuilder, each: _Set) -> Segment:
    """Returns the drafted recovery, or the usual one if that is missing or unsound."""
    usual, drafted = usual_recovery(builder, each.spec, each.work), each.recovery
    if drafted is None:
        return usual
    if drafted.metres >= _EASY_RECOVERY_METRES and usual.cue == "jog":
        chosen = builder.by_distance(StepType.RECOVERY, Effort.EASY, "easy", drafted.metres)
    else:
        build = builder.by_distance if drafted.metres else builder.by_time
        chosen = build(usual.type, usual.effort, usual.cue, drafted.metres or drafted.seconds)
    # Steady running may alternate with easy running of up to its own length.
    is_steady = each.work.zone not in FAST_ZONES
    longest = max(_LONGEST_RECOVERY_SHARE * usual.seconds, 1.3 * each.work.seconds * is_steady)
    is_sound = _SHORTEST_RECOVERY_SHARE * usual.seconds <= chosen.seconds <= longest
    return chosen if is_sound else usual


def _is_within_limits(builder: SegmentBuilder, sets: Sequence[_Set], week_metres: int) -> bool:
    # Paces of one zone can have different limits, and then the lower one holds for them all.
    work: dict[Zone, list[Segment]] = defaultdict(list)
    limits: dict[Zone, list[Limit]] = defaultdict(list)
    for each in sets:
        work[each.work.zone].append(each.work._replace(repeats=each.repeats))
        limits[each.work.zone].append(builder.limit_of(each.spec, week_metres))
    shares = [
        max(limit.share_used(total_metres(done), total_seconds(done)) for limit in limits[zone])
        for zone, done in work.items()
    ]
    return max(shares) <= 1 and sum(shares) <= _MAX_SHARES_TOGETHER


def _cut(builder: SegmentBuilder, sets: Sequence[_Set]) -> list[_Set]:
    """Takes a repeat off the biggest set, or else drops it, or shortens it if it is the last."""
    index = max(range(len(sets)), key=lambda i: sets[i].repeats * sets[i].work.metres)
    biggest, smaller = sets[index], []
    if biggest.repeats > 1:
        smaller = [biggest._replace(repeats=biggest.repeats - 1)]
    elif len(sets) == 1:
        if biggest.work.timed:
            work = Amount(seconds=int(0.9 * biggest.work.seconds) // 30 * 30)
        else:
            work = Amount(metres=builder.round_size_down(int(0.9 * biggest.work.metres)))
        shorter = _work_segment(builder, biggest.spec, work)
        if shorter.seconds >= biggest.spec.shortest_seconds:
            smaller = [biggest._replace(work=shorter)]
    return [*sets[:index], *smaller, *sets[index + 1 :]]
