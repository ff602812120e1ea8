"""The options that several commands share, and helpers that read an option's value."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer
from platformdirs import user_data_path

from paceline_cli.errors import EXIT_USAGE, bad_option, fail
from paceline_cli.render.terminal import plain, say

T = TypeVar("T")

DEFAULT_TIMEOUT_SECONDS = 20 * 60
_NOTHING_CHANGED = "Nothing was changed. To go on without being asked, add --yes."


def option(names: str, metavar: str, help_text: str, **settings: Any) -> Any:
    """Declare an option that takes a value. `names` is its name and any aliases, with spaces."""
    return typer.Option(*names.split(), metavar=metavar, help=help_text, **settings)


Url = Annotated[
    str | None,
    option(
        "--url",
        "URL",
        "The gateway. By default, the `paceline up` running on this machine.",
        envvar="PACELINE_URL",
    ),
]
Key = Annotated[
    str | None, option("--key", "KEY", "The gateway's app key.", envvar="PACELINE_APP_KEY")
]
DataDir = Annotated[
    Path | None, option("--data-dir", "DIR", "The folder of `paceline up`, if it was given one.")
]
UserId = Annotated[
    str | None,
    option(
        "--user-id",
        "ID",
        "Who is asking. By default, an id generated once and kept on disk.",
        envvar="PACELINE_USER_ID",
    ),
]
Token = Annotated[
    str | None, option("--token", "JWT", "A signed-in user's token.", envvar="PACELINE_TOKEN")
]
TokenCommand = Annotated[
    str | None,
    option(
        "--token-command",
        "COMMAND",
        "A shell command that prints a fresh token, in place of --token.",
        envvar="PACELINE_TOKEN_COMMAND",
    ),
]
ClientDir = Annotated[
    Path | None,
    option(
        "--client-dir",
        "DIR",
        "Where jobs and plans are saved. By default, in your user data folder.",
        envvar="PACELINE_CLIENT_DIR",
    ),
]
Timeout = Annotated[int, option("--timeout", "SECONDS", "When to stop waiting.", min=1, max=86_400)]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")]
Details = Annotated[
    bool, typer.Option("--details", help="Also print each session's description and weekly notes.")
]
TokensPerSecond = Annotated[
    float, typer.Option(min=0, help="How fast the simulator writes. 0 is no delay.")
]
Restrictions = Annotated[
    list[str] | None,
    option(
        "--restrictions --restriction",
        "LIST",
        "Any of no_speed, no_hills, no_consecutive_days, easy_only; or none, if cleared.",
    ),
]
TuneUps = Annotated[
    list[str] | None,
    option("--tune-up", "RACE", "Another race on the way: 'Mar 14 half'. Repeatable."),
]
Away = Annotated[
    list[str] | None, option("--away", "DAYS", "Days with no running: 'Feb 3-10'. Repeatable.")
]
Age = Annotated[str | None, option("--age", "YEARS", "Older runners get more recovery.")]
Climb = Annotated[str | None, option("--climb", "HEIGHT", "The race's climb: 1200m or 4000ft.")]
PeakWeekly = Annotated[
    str | None, option("--peak-weekly", "KM", "The most that you want in a week: 50 or 30mi.")
]


def joined(texts: list[str] | None) -> str | None:
    """Join the values of a repeated option with commas."""
    return ",".join(texts) if texts else None


def stack_folder(data_dir: Path | None) -> Path:
    """Return the folder where `paceline up` keeps its data."""
    return data_dir or user_data_path("paceline") / "stack"


def read_option(name: str, parse: Callable[[str], T], text: str) -> T:
    """Parse an option's text. A `ValueError` becomes a usage error that names the option."""
    try:
        return parse(text)
    except ValueError as error:
        raise bad_option(name, str(error)) from None


def choose_one(found: Sequence[T], number: int | None, describe: Callable[[T], str]) -> T:
    """Return the only item of a day, or the one that `--number` names."""
    if (number or len(found) == 1) and (number or 1) <= len(found):
        return found[(number or 1) - 1]
    choices = "; ".join(f"{n} for {plain(describe(each))}" for n, each in enumerate(found, 1))
    raise bad_option("--number", f"say which one you mean: {choices}")


def read_optional(name: str, parse: Callable[[str], T], text: str | None) -> T | None:
    return None if text is None else read_option(name, parse, text)


def confirm(question: str, *, yes: bool, if_declined: str = _NOTHING_CHANGED) -> None:
    """Ask before something that cannot be undone, and exit unless the answer is yes."""
    try:
        agreed = yes or typer.confirm(question, err=True)
    except typer.Abort:
        say("")  # No answer was typed, so the question's line has not ended.
        agreed = False
    if not agreed:
        fail(if_declined, EXIT_USAGE)
