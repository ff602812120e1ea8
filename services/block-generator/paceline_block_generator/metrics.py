"""What a generator counts. Its calls are counted by the quota service, with their cost."""

from prometheus_client import Counter, Gauge

SLOTS = Gauge("paceline_block_slots", "Blocks that this replica can hold at once.")
BLOCKS_HELD = Gauge("paceline_blocks_held", "Blocks that this replica holds.")
TAKEOVERS = Counter("paceline_takeovers", "Blocks claimed after their holder's lease ran out.")
