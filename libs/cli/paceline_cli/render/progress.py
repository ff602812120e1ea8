"""Shows the progress bar and the notices of a plan job or an upload on stderr."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

import typer

from paceline import SavedJob, errors, events
from paceline_cli.connection import RESUME_ADVICE, explain_client_errors
from paceline_cli.dates import format_date
from paceline_cli.errors import EXIT_INTERRUPTED
from paceline_cli.parsing.quantities import race_name
from paceline_cli.render.console import open_console, progress_bar
from paceline_cli.render.terminal import plain, say

REPEAT_ERROR_SECONDS = 30
LOGGED_BAR_WIDTH = 24
_WAITING_CAUSES = {"rate_limited": "is rate-limiting its calls"}


class ProgressReporter:
    """Listens to the client's events. Outside a terminal, it prints one line for each step."""

    def __init__(self) -> None:
        self._console = open_console(stderr=True)
        self._bar = progress_bar(self._console)
        self._task = self._bar.add_task("contacting the server", total=1)
        self.job_accepted = False
        self.dropped_jobs = 0
        self._logged: object = None
        self._last_error: str | None = None
        self._error_shown_at = 0.0
        self._is_waiting = False
        self._server_lost = False
        # Whether a job asked the server to keep its plan.
        self.has_saving_job = False

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._bar.live.stop()

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.Progressed():
                self._show_progress(event)
            case events.Waiting(reason):
                self._is_waiting = True
                cause = _WAITING_CAUSES.get(reason, "is unavailable")
                self._say(
                    f"The model's provider {cause}. The job is waiting, and resumes by itself."
                )
            case events.WaitEnded():
                self._is_waiting = False
                self._say("The job has resumed.")
            case events.Retrying():
                self._show_retry(event)
            case events.Reconnected():
                if self._server_lost:
                    self._say("The server is back.")
                self._last_error, self._server_lost = None, False
            case events.Started(job):
                self.has_saving_job |= bool(job.request.save)
                verb = "Adapting" if job.adapting else "Writing"
                self.begin(f"{verb} your plan for {_describe_job(job)}.")
            case events.Joined(job):
                self.has_saving_job |= bool(job.request.save)
                self.begin(f"Picking up the saved job for {_describe_job(job)}.")
            case events.Collected(plan):
                self._say(f"The plan of an earlier job was ready. Saved to {plan.path}")
            case events.StillRunning(job):
                self._say(
                    f"The plan for {_describe_job(job)} is still being written. "
                    "`paceline resume` picks it up."
                )
            case events.Dropped(job, error):
                self.dropped_jobs += 1
                self._say(f"The earlier job for {_describe_job(job)} ended with no plan: {error}")
            case events.Damaged(path):
                self._say(
                    f"The saved job {path} is damaged. Its plan is fetched by its id once the "
                    "server has it ready; delete the file to give up on it."
                )

    def begin(self, text: str) -> None:
        self.job_accepted = True
        self._logged, self._is_waiting = None, False
        self._say(text)

    def _show_progress(self, event: events.Progressed) -> None:
        weeks = f"{event.weeks_completed} of {event.weeks_total} weeks"
        note = f"{weeks}, waiting for the model" if self._is_waiting else weeks
        note = f"{weeks}, retrying" if self._last_error else note
        self._move_bar(event.fraction, note, step=(weeks, event.fraction == 1), count=weeks)

    def show_upload(self, fraction: float, count: str) -> None:
        """Show how far an upload has come. Outside a terminal, each tenth gets a line."""
        self._move_bar(fraction, count, step=int(10 * fraction), count=count)

    def _move_bar(self, fraction: float, note: str, *, step: object, count: str) -> None:
        self._bar.update(self._task, completed=fraction, description=note)
        if self._bar.disable and step != self._logged:
            self._logged = step
            filled = "#" * int(fraction * LOGGED_BAR_WIDTH)
            self._console.out(f"[{filled:.<{LOGGED_BAR_WIDTH}}] {fraction:4.0%}  {count}")

    def _show_retry(self, event: events.Retrying) -> None:
        error = str(event.error).rstrip(".")
        self._server_lost |= not isinstance(event.error, errors.BudgetReserved)
        self._bar.update(self._task, description="retrying")
        if (
            error == self._last_error
            and time.monotonic() - self._error_shown_at < REPEAT_ERROR_SECONDS
        ):
            return
        self._last_error, self._error_shown_at = error, time.monotonic()
        self._say(f"{error}. Retrying; Ctrl-C stops.")

    def _say(self, text: str) -> None:
        # Not wrapped, so that a path can be copied in one piece.
        self._console.print(plain(text), soft_wrap=True)


def _describe_job(job: SavedJob) -> str:
    request = job.request
    race = race_name(request.race_type, request.race_distance_km)
    when = "until" if request.race_type == "base" else "on"
    return f"the {race} {when} {format_date(request.target_date)}"


@contextmanager
def report_progress() -> Iterator[ProgressReporter]:
    """Yield a reporter. After an error or Ctrl-C, print what to do next and exit."""
    reporter = ProgressReporter()
    try:
        with explain_client_errors():
            yield reporter
    except KeyboardInterrupt:
        if reporter.job_accepted:
            state = "Stopped waiting. The job goes on at the server."
        else:
            state = "Stopped before the server answered. If the job reached it, it goes on."
        say(f"{state} {RESUME_ADVICE}")
        raise typer.Exit(EXIT_INTERRUPTED) from None
