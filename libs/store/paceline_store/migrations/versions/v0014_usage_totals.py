"""Daily totals of usage, and the triggers that record each change which they must follow.

It reads no row of `usage`. The quota service adds the stored calls to the totals afterwards.
"""

from alembic import op

revision = "0014"
down_revision = "0013"

TABLES = """
CREATE TABLE usage_totals (
    day date,
    kind bytea,
    route text NOT NULL,
    model text NOT NULL,
    model_id text NOT NULL,
    provider text NOT NULL,
    tier text NOT NULL,
    app_key text NOT NULL,
    calls bigint NOT NULL,
    failed_calls bigint NOT NULL,
    fallbacks bigint NOT NULL,
    prompt_tokens bigint NOT NULL,
    completion_tokens bigint NOT NULL,
    calls_of_unknown_cost bigint NOT NULL,
    calls_of_estimated_cost bigint NOT NULL,
    cost_usd numeric NOT NULL,
    estimated_usd numeric NOT NULL,
    discarded_usd numeric NOT NULL,
    sessions bigint NOT NULL,
    as_written bigint NOT NULL,
    repairs jsonb NOT NULL,
    latencies numeric NOT NULL,
    PRIMARY KEY (day, kind)
);
CREATE TABLE usage_totals_start (at timestamptz NOT NULL);
INSERT INTO usage_totals_start VALUES ('9999-01-01 00:00Z');
CREATE TABLE usage_changes (
    sign integer NOT NULL,
    id uuid NOT NULL,
    at timestamptz NOT NULL,
    route text NOT NULL,
    model text NOT NULL,
    fallback_model text,
    answered_by text,
    billed_model text,
    provider text,
    tier text,
    app_key_label text,
    fallback boolean NOT NULL,
    outcome text NOT NULL,
    kept double precision NOT NULL,
    prompt_tokens integer,
    completion_tokens integer,
    cost_usd double precision,
    cost_estimated boolean NOT NULL,
    seconds double precision
);
CREATE INDEX usage_changes_of_call ON usage_changes (id);
CREATE TABLE draft_quality_changes (
    sign integer NOT NULL,
    call_id uuid NOT NULL,
    sessions integer NOT NULL,
    as_written integer NOT NULL,
    repairs jsonb NOT NULL
);
CREATE INDEX draft_quality_changes_of_call ON draft_quality_changes (call_id)
"""

# Only the columns that the totals depend on, so that erasing a user changes nothing here.
COPIED_COLUMNS = {
    "usage": """
        id, at, route, model, fallback_model, answered_by, billed_model, provider, tier,
        app_key_label, fallback, outcome, kept, prompt_tokens, completion_tokens, cost_usd,
        cost_estimated, seconds
    """,
    "draft_quality": "call_id, sessions, as_written, repairs",
}

RECORD_CHANGE = """
CREATE FUNCTION record_{table}_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP <> 'INSERT' THEN
        INSERT INTO {table}_changes (sign, {columns})
        SELECT -1, {columns} FROM (SELECT OLD.*) AS removed;
    END IF;
    IF TG_OP <> 'DELETE' THEN
        INSERT INTO {table}_changes (sign, {columns})
        SELECT 1, {columns} FROM (SELECT NEW.*) AS added;
    END IF;
    RETURN NULL;
END $$
"""
ON_CHANGE = """
CREATE TRIGGER record_change AFTER INSERT OR DELETE OR UPDATE OF {columns} ON {table}
FOR EACH ROW EXECUTE FUNCTION record_{table}_change()
"""

RESET_TOTALS = """
CREATE FUNCTION reset_usage_totals() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE usage_totals_start SET at = '9999-01-01 00:00Z';
    DELETE FROM usage_totals;
    RETURN NULL;
END $$
"""
ON_TRUNCATE = """
CREATE TRIGGER reset_totals AFTER TRUNCATE ON {table} EXECUTE FUNCTION reset_usage_totals()
"""


def upgrade() -> None:
    for statement in [*TABLES.split(";"), RESET_TOTALS]:
        op.execute(statement)
    for table, columns in COPIED_COLUMNS.items():
        for statement in (RECORD_CHANGE, ON_CHANGE, ON_TRUNCATE):
            op.execute(statement.format(table=table, columns=columns))
