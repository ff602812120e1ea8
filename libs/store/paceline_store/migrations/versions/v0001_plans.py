"""Jobs, generations, their blocks, weeks and calls, and the outbox."""

from alembic import op

revision = "0001"
down_revision = None

STATEMENTS = """
CREATE TABLE generations (
    id uuid PRIMARY KEY,
    user_hash text NOT NULL,
    fingerprint text NOT NULL,
    state text NOT NULL,
    is_open boolean NOT NULL DEFAULT true,
    goal json NOT NULL,
    skeleton json NOT NULL,
    result json,
    admission json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    started_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    stopped_at timestamptz,
    delivered_at timestamptz,
    review_at timestamptz
);
CREATE UNIQUE INDEX generations_open ON generations (user_hash, fingerprint) WHERE is_open;
CREATE INDEX generations_to_review ON generations (review_at) WHERE review_at IS NOT NULL;

CREATE TABLE jobs (
    user_hash text,
    id uuid,
    state text NOT NULL,
    generation_id uuid REFERENCES generations ON DELETE SET NULL,
    failure text,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (user_hash, id)
);
CREATE INDEX jobs_of_generation ON jobs (generation_id);
CREATE INDEX jobs_by_expiry ON jobs (expires_at);

CREATE TABLE blocks (
    generation_id uuid REFERENCES generations ON DELETE CASCADE,
    number integer,
    user_hash text NOT NULL,
    week_numbers integer[] NOT NULL,
    state text NOT NULL,
    claim integer NOT NULL DEFAULT 0,
    takeovers integer NOT NULL DEFAULT 0,
    lease_expires_at timestamptz,
    announced_at timestamptz,
    rung integer NOT NULL DEFAULT 0,
    pass_seconds double precision NOT NULL DEFAULT 0,
    rejection text,
    not_before timestamptz,
    failure text,
    unnoticed_since timestamptz,
    PRIMARY KEY (generation_id, number)
);
CREATE INDEX blocks_unfinished ON blocks (user_hash)
    WHERE state IN ('waiting', 'released', 'claimed');
CREATE INDEX blocks_in_hand ON blocks (announced_at) WHERE state IN ('released', 'claimed');
CREATE INDEX blocks_unnoticed ON blocks (unnoticed_since) WHERE unnoticed_since IS NOT NULL;

CREATE TABLE weeks (
    generation_id uuid REFERENCES generations ON DELETE CASCADE,
    number integer,
    draft json NOT NULL,
    model text NOT NULL,
    premium_of uuid,
    PRIMARY KEY (generation_id, number)
);

CREATE TABLE calls (
    id uuid PRIMARY KEY,
    generation_id uuid NOT NULL,
    block integer NOT NULL,
    rung integer NOT NULL,
    model text NOT NULL,
    week_numbers integer[] NOT NULL,
    started_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    ended_at timestamptz,
    outcome text
);
CREATE INDEX calls_of_block ON calls (generation_id, block);
CREATE INDEX calls_by_age ON calls (started_at);

CREATE TABLE unreported_calls (
    id uuid PRIMARY KEY,
    usage json NOT NULL,
    due_at timestamptz NOT NULL,
    look_ups integer NOT NULL DEFAULT 0
);
CREATE INDEX unreported_calls_due ON unreported_calls (due_at);

CREATE TABLE outbox (
    id uuid PRIMARY KEY,
    subject text NOT NULL,
    payload text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
)
"""


def upgrade() -> None:
    for statement in STATEMENTS.split(";"):
        op.execute(statement)
