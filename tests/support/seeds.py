"""Shares the seeds of a random test between `make test` and `make test-slow`."""

import pytest

QUICK_SEEDS = 4


def each_seed(seeds):
    """Runs a test with each seed. All but the first few are marked as slow."""
    cases = [
        pytest.param(seed, marks=() if position < QUICK_SEEDS else pytest.mark.slow)
        for position, seed in enumerate(seeds)
    ]
    return pytest.mark.parametrize("seed", cases)
