"""The manual agrees with the repository: its links, its settings and its commands."""

import re
import shlex
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from tests.released.surface import read_commands, read_settings

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    page for pattern in ("*.md", "bench/*.md", "docs/**/*.md") for page in ROOT.glob(pattern)
)
CODE_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^[^#\n]*?(?<![\w.-])(?<!--namespace )paceline (.*)", re.MULTILINE)

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose_of(page):
    return CODE_BLOCK.sub("", page.read_text())


def anchors_of(page):
    """Returns the anchors that GitHub makes from the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def relative_links_of(page):
    """Yields each relative link as it is written, with the file and the anchor that it names."""
    for link in re.findall(r"\]\(([^)\s]+)", prose_of(page)):
        url = urlsplit(link)
        if not url.scheme:
            target = (page.parent / unquote(url.path)).resolve() if url.path else page
            yield link, target, url.fragment


def broken_links_of(page):
    return [
        link
        for link, target, anchor in relative_links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]


def commands_of(page):
    """Yields the words after `paceline` in each line of the page's shell examples."""
    for language, code in CODE_BLOCK.findall(page.read_text()):
        if language == "sh":
            for arguments in COMMAND.findall(code):
                yield shlex.split(arguments, comments=True)


@pytest.fixture(scope="module")
def options_by_command():
    return {name: {part.split()[0] for part in parts} for name, parts in read_commands().items()}


@every_page
def test_every_relative_link_and_anchor_resolves(page):
    assert broken_links_of(page) == []


def test_a_missing_file_and_a_missing_anchor_are_broken_links(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "## What `X-ID` is\n\n```sh\n# Comment\n```\n\n"
        "[a](#what-x-id-is) [b](page.md#comment) [c](gone.md) [d](https://example.com/gone)\n"
    )

    assert broken_links_of(page) == ["page.md#comment", "gone.md"]


def test_the_readme_links_to_every_page():
    readme = ROOT / "README.md"
    linked = {target for _, target, _ in relative_links_of(readme)}

    assert {page.resolve() for page in PAGES if page != readme} - linked == set()


def test_the_settings_table_names_exactly_the_variables_that_the_services_read():
    lines = (ROOT / "docs/reference/settings.md").read_text().splitlines()
    rows = [line.split(" | ") for line in lines if line.startswith("| `")]
    documented = {
        variable
        for variables, _default, read_by, _meaning in rows
        if read_by not in ("command", "Compose", "HAProxy")
        for variable in re.findall(r"`(\w+)`", variables)
    }

    assert documented == {variable for each in read_settings().values() for variable in each}


@every_page
def test_the_shell_examples_use_commands_and_options_that_exist(page, options_by_command):
    for words in commands_of(page):
        command, options = "paceline", set(options_by_command["paceline"])
        for word in words:
            if f"{command} {word}" in options_by_command:
                command = f"{command} {word}"
                options |= options_by_command[command]

        assert not any(name.startswith(f"{command} ") for name in options_by_command), words
        assert {word for word in words if word.startswith("--")} <= options, words
