"""What lets an erasure find one user's records without reading anyone else's."""

from alembic import op

revision = "0015"
down_revision = "0014"

INDEXES = {
    "generations_of_user": "generations (user_hash)",
    "chats_of_user": "chats (user_hash)",
    "cached_answers_of_user": "cached_answers (user_hash)",
    "reservations_of_user": "reservations (user_hash)",
    "changes_of_user": "changes (user_hash) WHERE user_hash IS NOT NULL",
    "changes_lacking_user": "changes (id) WHERE user_hash IS NULL AND setting ^@ 'blocked user '",
    "exports_of_user": "exports ((event ->> 'distinct_id')) WHERE due_at IS NOT NULL",
}

TABLES = """
CREATE TABLE usage_positions (
    sequence bigint PRIMARY KEY,
    user_hash text NOT NULL
);
CREATE INDEX usage_positions_of_user ON usage_positions (user_hash);
CREATE TABLE usage_cursor (
    stream_created_at timestamptz,
    sequence bigint NOT NULL,
    stored_at timestamptz
);
INSERT INTO usage_cursor (sequence) VALUES (0)
"""


def upgrade() -> None:
    # Built concurrently, an index holds up no write. That cannot be done in a transaction.
    with op.get_context().autocommit_block():
        for name, definition in INDEXES.items():
            # A build that was interrupted leaves an index that is not valid.
            op.execute(f"DROP INDEX CONCURRENTLY IF EXISTS {name}")
            op.execute(f"CREATE INDEX CONCURRENTLY {name} ON {definition}")
    for statement in TABLES.split(";"):
        op.execute(statement)
