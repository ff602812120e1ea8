"""Rich's console, bar and tables. Importing Rich is slow, so this is apart from `terminal`."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Column, Table

from paceline_cli.render.terminal import plain, say

# A pipe has no width, and an id that is wrapped over two lines cannot be copied.
_PIPE_WIDTH = 400


def open_console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def progress_bar(console: Console) -> Progress:
    """Return a bar that leaves nothing behind. Outside a terminal, it is disabled."""
    return Progress(
        BarColumn(bar_width=30),
        TaskProgressColumn(),
        TextColumn("{task.description}", markup=False),
        TimeElapsedColumn(),
        console=console,
        disable=not console.is_interactive,
        redirect_stdout=False,
        transient=True,
    )


def print_table(
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    empty: str = "",
    numbers_from: int | None = None,
) -> None:
    """Print a table, or `empty` if it has no rows. Columns from `numbers_from` align right."""
    numbers = headings[numbers_from:] if numbers_from else ()
    columns = (
        Column(each, justify="right", no_wrap=True)
        if each in numbers
        else Column(each, overflow="fold")
        for each in headings
    )
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(plain(str(cell)) for cell in row))
    if not table.rows:
        return say(empty)
    console = open_console()
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    console.print(table)
    return console.print()
