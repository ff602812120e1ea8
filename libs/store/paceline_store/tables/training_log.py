"""The planner's tables of what runners keep on the server. They hold health data.

Deleting a row of `runners` deletes all that is kept here about that user.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Date,
    Double,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    Uuid,
)

from paceline_store.tables.columns import counter_column, metadata, stamp_column, time_column


def _owner(*, primary_key: bool) -> Column[Any]:
    owner = ForeignKey("runners.user_hash", ondelete="CASCADE")
    return Column("user_hash", Text, owner, primary_key=primary_key, nullable=False)


def _part_of_plan() -> Column[Any]:
    return Column(
        "plan_id", Uuid, ForeignKey("saved_plans.id", ondelete="CASCADE"), primary_key=True
    )


runners = Table(
    "runners",
    metadata,
    Column("user_hash", Text, primary_key=True),
    Column("time_zone", Text),
    Column("units", Text),
    Column("language", Text),
    Column("auto_adapt", Boolean),
    Column("client_reference", Text),
    # The `Caller` of the last write, for whom an automatic adaptation is admitted.
    Column("caller", JSON(none_as_null=True)),
    Column("active_plan_id", Uuid),
    # The SHA-256 of the secret in the calendar's URL.
    Column("calendar_hash", Text),
    # These two change with each revision of the active plan, and with each other active plan.
    counter_column("calendar_sequence"),
    stamp_column("calendar_changed_at"),
    # The user's last request, to within a day.
    stamp_column("used_at"),
    # The next review. Unset while there is nothing to review.
    time_column("due_at"),
    Index("runners_due", "due_at", postgresql_where="due_at IS NOT NULL"),
    Index("runners_by_use", "used_at"),
    Index(
        "runners_by_calendar",
        "calendar_hash",
        unique=True,
        postgresql_where="calendar_hash IS NOT NULL",
    ),
)

saved_plans = Table(
    "saved_plans",
    metadata,
    Column("id", Uuid, primary_key=True),
    _owner(primary_key=False),
    # Its generation's id, or a hash of the imported body, so that a plan is saved only once.
    Column("origin", Text, nullable=False),
    # The latest revision, and that revision's name.
    Column("revision", Integer, nullable=False),
    Column("name", Text, nullable=False),
    Column("start_date", Date, nullable=False),
    Column("end_date", Date, nullable=False),
    time_column("created_at", nullable=False),
    Index("saved_plans_of_user", "user_hash", "origin", unique=True),
)

revisions = Table(
    "plan_revisions",
    metadata,
    _part_of_plan(),
    Column("number", Integer, primary_key=True),
    Column("reason", Text, nullable=False),
    Column("summary", Text, nullable=False),
    # The revision that an undo goes back to.
    Column("undo_to", Integer),
    Column("job_id", Uuid),
    # A PlanResult or an AdaptedResult, and the PlanRequest that it is written for.
    Column("result", JSON, nullable=False),
    Column("request", JSON, nullable=False),
    # The first date of each workout that the runner has moved, by its id.
    Column("moved_from", JSON, nullable=False),
    # The id of the run that a workout had when the plan was adapted, by the workout's id.
    Column("kept_matches", JSON, nullable=False, server_default="{}"),
    time_column("created_at", nullable=False),
)

marks = Table(
    "workout_marks",
    metadata,
    _part_of_plan(),
    Column("workout_id", Text, primary_key=True),
    Column("status", Text),
    Column("felt", Text),
    # When the runner said that something hurts.
    time_column("pain_at"),
    Column("pain_note", Text),
)

# Each time that the server set out to adapt a plan. A review reads them to act once on a cause.
adaptations = Table(
    "plan_adaptations",
    metadata,
    _part_of_plan(),
    Column("number", Integer, primary_key=True),
    Column("causes", JSON, nullable=False),
    # The runner's date.
    Column("day", Date, nullable=False),
    # Unset for an earlier adaptation that was only undone.
    Column("job_id", Uuid),
    # The revision that it made. Unset while its job runs, or if that failed.
    Column("revision", Integer),
    time_column("created_at", nullable=False),
)

# The jobs that asked for their result to be saved. A row goes when it is, or with its generation.
pending_saves = Table(
    "pending_saves",
    metadata,
    Column(
        "generation_id", Uuid, ForeignKey("generations.id", ondelete="CASCADE"), primary_key=True
    ),
    Column("job_id", Uuid, primary_key=True),
    # A PlanRequest or an AdaptRequest.
    Column("request", JSON, nullable=False),
)

activities = Table(
    "activities",
    metadata,
    _owner(primary_key=True),
    Column("id", Uuid, primary_key=True),
    time_column("start_time", nullable=False),
    # With 0, the run's day follows the runner's time zone.
    Column("utc_offset_minutes", Integer, nullable=False),
    Column("has_start_time", Boolean, nullable=False),
    Column("distance_meters", Double, nullable=False),
    Column("duration_seconds", Double, nullable=False),
    Column("source", Text, nullable=False),
    Column("external_id", Text),
    Column("average_heart_rate", Integer),
    Column("elevation_gain_meters", Double),
    Column("is_race", Boolean, nullable=False),
    # The figures before the runner corrected them, by which a second copy is still recognised.
    Column("as_recorded", JSON(none_as_null=True)),
    Index("activities_by_time", "user_hash", "start_time"),
    Index(
        "activities_by_external_id",
        "user_hash",
        "external_id",
        postgresql_where="external_id IS NOT NULL",
    ),
)

# The reports of archives that a gateway reads in the background.
imports = Table(
    "activity_imports",
    metadata,
    _owner(primary_key=True),
    Column("id", Uuid, primary_key=True),
    Column("is_running", Boolean, nullable=False),
    Column("report", JSON, nullable=False),
    stamp_column("updated_at"),
    Index("activity_imports_by_age", "updated_at"),
)

# A runner's link for pairing another device. A new one replaces it, and using it deletes it.
pairings = Table(
    "pairings",
    metadata,
    _owner(primary_key=True),
    Column("code_hash", Text, nullable=False),
    # The app key and the user id, encrypted with the link's code, which is not stored.
    Column("encrypted", Text, nullable=False),
    time_column("expires_at", nullable=False),
    Index("pairings_by_code", "code_hash", unique=True),
)
