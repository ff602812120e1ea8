"""What an operator is shown of a job, the depth of the backlog, and erasures under way."""

from alembic import op

revision = "0004"
down_revision = "0003"

STATEMENTS = """
ALTER TABLE jobs
    ADD work_id uuid, ADD trace_id uuid, ADD route text, ADD outcome text, ADD ended_at timestamptz;
UPDATE jobs SET
    work_id = generations.id,
    trace_id = CAST(admission ->> 'traceId' AS uuid),
    route = admission ->> 'route',
    outcome = CASE WHEN jobs.state = 'active' AND generations.state = 'completed'
        THEN 'complete' END,
    ended_at = stopped_at
FROM generations WHERE generations.id = jobs.generation_id;
CREATE INDEX jobs_by_age ON jobs (created_at);
CREATE INDEX jobs_by_id ON jobs (id);

ALTER TABLE generations ADD job_id uuid;
UPDATE generations SET job_id = jobs.id FROM jobs
WHERE jobs.generation_id = generations.id AND generations.state = 'running';
CREATE INDEX generations_running ON generations (started_at) WHERE generations.state = 'running';

CREATE TABLE erasures (
    user_hash text PRIMARY KEY,
    erased_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    due_at timestamptz NOT NULL
)
"""


def upgrade() -> None:
    for statement in STATEMENTS.split(";"):
        op.execute(statement)
