"""Metrics that several services share. No label holds a user, a job or a client's text."""

from prometheus_client import Counter, Gauge, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]

# Prometheus's Kubernetes operator overwrites a label that is named `service`.
READY = Gauge("paceline_ready", "1 if this replica's /ready gives 200, else 0.", ["service_name"])
WEEKS_REUSED = Counter(
    "paceline_weeks_reused", "Saved weeks that a retry, a takeover or a new job did not buy again."
)
INVALID_MESSAGES = Counter("paceline_messages_set_aside", "Messages that could not be read.")
