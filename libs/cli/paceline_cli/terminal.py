"""Writing to a person's terminal, where text from a model or a server must stay text."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import typer
from rich.console import Console

from paceline import errors

EXIT_FAILED = 1
EXIT_USAGE = 2
EXIT_STILL_RUNNING = 3
EXIT_INTERRUPTED = 130

PICK_UP = "Run the same command again, or `paceline resume`, to pick it up."
ASK_AGAIN = "Run the same command within ten minutes to pick the answer up."

# Whole colour and cursor sequences first, so that their digits are not left behind; then every
# control character, and those that reorder the text around them.
_UNSAFE = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
)


def plain(text: str) -> str:
    """The text on one line, with nothing in it that a terminal would act on."""
    return " ".join(_UNSAFE.sub("", text).split())


def plain_lines(text: str) -> str:
    """As `plain`, but with its line breaks, tabs and spaces."""
    return re.sub(r"[\v\f\u2028\u2029]", "\n", _UNSAFE.sub("", text)).replace("\r", "")


def open_console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def fail(text: str, code: int = EXIT_FAILED) -> NoReturn:
    say(f"Error: {text}")
    raise typer.Exit(code)


@contextmanager
def client_errors_explained() -> Iterator[None]:
    """Turn what the client raises into one message and an exit code."""
    try:
        yield
    except errors.StoppedWaiting as error:
        fail(f"{_sentence(error)} The job is saved. {PICK_UP}", EXIT_STILL_RUNNING)
    except errors.AnswerInterrupted as error:
        fail(f"{_sentence(error)} {ASK_AGAIN}", EXIT_STILL_RUNNING)
    except errors.InvalidSetting as error:
        fail(_sentence(error), EXIT_USAGE)
    except errors.InvalidRequest as error:
        # The dates are the only fields that the command leaves to the server to judge.
        text = _sentence(error).replace("targetDate", "--date").replace("startDate", "--start")
        fail(text, EXIT_USAGE)
    except errors.Unauthorized:
        fail("The server refused the app key. Check --key or PACELINE_APP_KEY.")
    except errors.PacelineError as error:
        fail(f"{_sentence(error)} {_advice(error)}")


def _advice(error: errors.PacelineError) -> str:
    match error:
        case errors.UnexpectedAnswer() | errors.UntrustedServer():
            return "Check --url or PACELINE_URL."
        case errors.QuotaExceeded(retry_after=float(seconds)):
            return f"Try again in {seconds // 60 + 1:.0f} min."
        case errors.NotFound() | errors.JobDeleted():
            return "Run the command again to start a new job."
        case errors.AnswerFailed() | errors.AnswerExpired():
            return "Running the command again asks afresh."
        case _:
            return ""


def _sentence(error: Exception) -> str:
    return f"{str(error).rstrip('.')}."
