"""What an operator is told when Postgres answers, but PACELINE_DATABASE_URL is wrong."""

from urllib.parse import urlsplit

import pytest


@pytest.mark.parametrize("command", ["migrate", "doctor"])
@pytest.mark.parametrize(
    ("part", "cause"),
    [("path", "the database does not exist"), ("password", "the user or the password is wrong")],
)
async def test_the_cause_is_named_and_the_url_is_not_shown(stack, start, command, part, cause):
    good = urlsplit(stack.database_url)
    wrong = {
        "path": good._replace(path="/misspelt").geturl(),
        "password": stack.database_url.replace(good.password, "misspelt"),
    }[part]

    started = start(command, PACELINE_DATABASE_URL=wrong, PACELINE_NATS_URL=stack.nats_url)

    assert await started.exit_code() == 1
    said = started.out + started.err
    assert f"({cause}). Check PACELINE_DATABASE_URL." in said
    assert urlsplit(wrong).password not in said
