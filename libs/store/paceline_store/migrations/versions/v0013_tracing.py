"""The trace that stored work belongs to."""

from alembic import op

revision = "0013"
down_revision = "0012"

STATEMENTS = """
ALTER TABLE generations ADD traceparent text;
ALTER TABLE unreported_calls ADD traceparent text;
ALTER TABLE webhook_deliveries ADD traceparent text;
ALTER TABLE outbox ADD traceparent text
"""


def upgrade() -> None:
    for statement in STATEMENTS.split(";"):
        op.execute(statement)
