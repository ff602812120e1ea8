"""The runs that stay with their workouts when a plan is adapted."""

from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.execute("ALTER TABLE plan_revisions ADD kept_matches json NOT NULL DEFAULT '{}'")
