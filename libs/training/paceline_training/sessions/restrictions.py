"""Maps a runner's restrictions to the kinds of session that they rule out."""

from collections.abc import Collection

from paceline_training.core.draft import REPEATED_KINDS, Kind
from paceline_training.core.goal import RaceType, Restriction
from paceline_training.core.plan import FAST_ZONES
from paceline_training.sessions.segments import SegmentBuilder

_SHORT_RACES = (RaceType.FIVE_K, RaceType.TEN_K)


def forbidden_kinds(restrictions: Collection[Restriction], builder: SegmentBuilder) -> set[Kind]:
    """Returns the kinds that the runner must not be given.

    Speed means any pace faster than threshold, which includes strides and hill repeats.
    """
    forbidden: set[Kind] = set()
    if Restriction.NO_HILLS in restrictions:
        forbidden.add(Kind.HILLS)
    if Restriction.NO_SPEED in restrictions:
        forbidden.add(Kind.STRIDES)
        forbidden.update(
            kind for kind in REPEATED_KINDS if builder.zone_of(builder.spec_of(kind)) in FAST_ZONES
        )
        if builder.race_type in _SHORT_RACES:
            forbidden.add(Kind.GOAL)
    if Restriction.EASY_ONLY in restrictions:
        forbidden |= REPEATED_KINDS | {Kind.STRIDES}
    return forbidden
