"""Latency histograms that Postgres can add up, and the percentiles that they give.

A histogram is one long decimal number, with twelve digits for the count of each bucket and the
fastest bucket last. With three digits, 2_000_015 would be 15 calls in bucket 0 and two in bucket 2.
So `sum` merges histograms, and subtraction takes a call out. A row for each bucket would make a
report read fifty times as many rows.
"""

import math
from bisect import bisect_right
from itertools import accumulate
from typing import Any

from sqlalchemy import ColumnElement, Integer, Numeric, Text, case, cast, func, literal

# Stored histograms depend on both.
DIGITS_PER_BUCKET = 12
# Bucket 0 is for 0 ms and bucket 1 for 1 ms. Each later one stands for this many times the one
# before it, and so is within 2% of each of its calls.
BUCKET_RATIO = 1.04


def histogram_of(seconds: ColumnElement[Any]) -> ColumnElement[Any]:
    """Returns the SQL for the histogram of one call, which is null if its length is unknown."""
    ms = func.round(seconds * 1000)
    bucket = case((ms == 0, 0), else_=cast(func.ln(ms) / math.log(BUCKET_RATIO), Integer) + 1)
    return cast(literal("1e") + cast(bucket * DIGITS_PER_BUCKET, Text), Numeric)


def percentiles_ms(histogram: str, *shares: float) -> list[int | None]:
    """As Postgres's `percentile_cont` does, each lies between the two calls that are nearest."""
    ends = range(len(histogram), 0, -DIGITS_PER_BUCKET)
    counts = (int(histogram[max(0, end - DIGITS_PER_BUCKET) : end]) for end in ends)
    calls_so_far = list(accumulate(counts))

    def ms_at(rank: float) -> int:
        buckets = (bisect_right(calls_so_far, each) for each in (math.floor(rank), math.ceil(rank)))
        below, above = (BUCKET_RATIO ** (bucket - 1) if bucket else 0 for bucket in buckets)
        return round(below + (above - below) * (rank % 1))

    calls = calls_so_far[-1]
    return [ms_at(share * (calls - 1)) if calls else None for share in shares]
