"""Week counts and predicted times hold for any dates and any race result."""

import math
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paceline_training.core.plan_length import plan_span
from paceline_training.preview import preview_of
from paceline_training.vdot import race_seconds, vdot_of_race
from tests.unit.training.runners import examples, requested

NOW = datetime(2027, 1, 4, 10, tzinfo=UTC)

zones = st.integers(-12, 14).map(lambda hours: timezone(timedelta(hours=hours)))


@pytest.mark.slow
@examples(150)
@given(st.integers(28 * 24, 400 * 24), zones, zones)
def test_the_race_always_falls_in_the_last_of_the_weeks_that_the_app_counts(hours, here, there):
    target = NOW + timedelta(hours=hours)

    span = plan_span(NOW.astimezone(here), target.astimezone(there), NOW)

    assert span.weeks == min(math.ceil(hours / 168), 24)
    assert (span.race_date - span.start_date).days // 7 + 1 == span.weeks


@examples(40)
@given(
    st.sampled_from([1500, 5000, 10_000, 21_100, 29_000]), st.floats(200, 480), st.integers(5, 250)
)
def test_a_predicted_marathon_is_never_faster_than_the_vdot_tables_say(metres, pace, weekly_km):
    seconds = pace * metres / 1000
    preview = preview_of(
        requested(
            raceType="marathon",
            recentRace={"distanceMeters": metres, "timeSeconds": seconds},
            currentWeeklyVolumeKm=weekly_km,
        )
    )

    by_vdot = race_seconds(vdot_of_race(metres, seconds), 42_195)
    assert preview.predicted_time_seconds >= by_vdot - 1
    assert preview.predicted_range_seconds.min < preview.predicted_time_seconds
