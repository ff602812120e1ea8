"""A saved plan adapts safely, and only for a cause, whatever its runner's season is like."""

from tests.properties.random_seasons import check_season
from tests.support.seeds import each_seed

FAILED_ONCE = [35, 38, 40, 66, 78, 135, 196, 5006, 5020, 5142, 5163, 5231, 5291, 9010, 9075, 9190]


@each_seed([*range(14), *FAILED_ONCE])
def test_a_random_season_gets_safe_adaptations_and_only_those_that_it_is_due(seed):
    check_season(seed)
