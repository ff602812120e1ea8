"""coach-stream's metrics. The quota service counts its calls, with their cost."""

from prometheus_client import Gauge

ANSWER_SLOTS = Gauge("paceline_answer_slots", "Answers that this replica can write at once.")
OPEN_ANSWERS = Gauge("paceline_open_answers", "Answers that this replica is writing.")
