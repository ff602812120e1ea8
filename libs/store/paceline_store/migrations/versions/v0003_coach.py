"""Keyed chats, and the cache of history analyses."""

from alembic import op

revision = "0003"
down_revision = "0002"

STATEMENTS = """
CREATE TABLE chats (
    channel text PRIMARY KEY,
    user_hash text NOT NULL,
    question_hash text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX chats_by_age ON chats (created_at);

CREATE TABLE cached_answers (
    request_hash text PRIMARY KEY,
    user_hash text NOT NULL,
    body text,
    writer uuid NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX cached_answers_by_expiry ON cached_answers (expires_at)
"""


def upgrade() -> None:
    for statement in STATEMENTS.split(";"):
        op.execute(statement)
