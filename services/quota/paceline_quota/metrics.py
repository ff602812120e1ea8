"""The metrics of model calls and of the service's budget.

Each call is counted once, when it is stored with its final cost.
"""

import math

from prometheus_client import Counter, Gauge

from paceline_contracts.messages.usage import CallMade

SPENT_TODAY = Gauge("paceline_spent_today_dollars", "What the service has spent since 00:00 UTC.")
DAILY_BUDGET = Gauge("paceline_daily_budget_dollars", "The service's budget, or +Inf with none.")
# Until the first measurement, a budget of 0 would look spent.
DAILY_BUDGET.set(math.inf)

_BY = ("route", "model")
_CALLS = Counter("paceline_calls", "Model calls.", (*_BY, "outcome"))
_TOKENS = Counter("paceline_tokens", "Tokens that the provider billed.", (*_BY, "kind"))
_DOLLARS = Counter("paceline_cost_dollars", "What calls cost, as reported or estimated.", _BY)
_ESTIMATED = Counter("paceline_estimated_dollars", "Of that, what was estimated.", _BY)
_DISCARDED = Counter("paceline_discarded_dollars", "Of that, for what was thrown away.", _BY)
_FALLBACKS = Counter("paceline_fallbacks", "Calls in which a stand-in took the model's place.", _BY)


def count_call(call: CallMade) -> None:
    by, dollars = (call.route.value, call.answered_by or call.model), call.cost_usd or 0
    _CALLS.labels(*by, call.outcome).inc()
    _TOKENS.labels(*by, "prompt").inc(call.prompt_tokens or 0)
    _TOKENS.labels(*by, "completion").inc(call.completion_tokens or 0)
    _DOLLARS.labels(*by).inc(dollars)
    _ESTIMATED.labels(*by).inc(dollars if call.cost_estimated else 0)
    _DISCARDED.labels(*by).inc(dollars * (1 - call.kept))
    _FALLBACKS.labels(*by).inc(call.fallback)
