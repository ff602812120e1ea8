"""The planner's metrics."""

from prometheus_client import Counter, Gauge

from paceline_contracts.saved_plans import ReviewOutcome
from paceline_store.tables.plans import GenerationState

BACKLOG_PLANS = Gauge("paceline_backlog_plans", "Plans that are accepted and not yet finished.")
BACKLOG_BLOCKS = Gauge("paceline_backlog_blocks", "Their unfinished blocks.", ["state"])
BACKLOG_AGE = Gauge(
    "paceline_backlog_age_seconds", "How long the oldest released block has waited for a slot."
)
PLANS_ENDED = Counter("paceline_plans_ended", "Plans that stopped.", ["outcome"])
JOBS_REFUSED = Counter("paceline_jobs_turned_away", "Jobs that found the backlog full.")
BLOCKS_REQUEUED = Counter("paceline_blocks_announced_again", "Blocks whose message was lost.")
WEBHOOK_ATTEMPTS = Counter("paceline_webhook_attempts", "Attempts to send an event.", ["outcome"])
SESSIONS = Counter("paceline_sessions", "Training sessions of completed plans.", ["model"])
SESSIONS_AS_WRITTEN = Counter(
    "paceline_sessions_as_written", "Of those, the ones that needed no repair.", ["model"]
)
REPAIRS = Counter("paceline_repairs", "Drafted sessions that were repaired.", ["model", "kind"])
REVIEWS = Counter("paceline_reviews", "Automatic reviews of saved plans.", ["outcome"])

# Prometheus sees no increase in a counter's first value, so a rare outcome must start at 0.
for _state in (GenerationState.COMPLETED, GenerationState.FAILED, GenerationState.CANCELLED):
    PLANS_ENDED.labels(_state)
for _outcome in (*ReviewOutcome, "postponed", "refused", "failed"):
    REVIEWS.labels(_outcome)
