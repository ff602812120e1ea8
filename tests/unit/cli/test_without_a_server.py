"""What the command says when it cannot get as far as a server."""

from datetime import timedelta

from paceline_cli.dates import local_today

PLAN = ("plan", "--race", "10K", "--date", f"{local_today() + timedelta(days=53)}")


def test_with_no_server_it_says_how_to_get_one(run):
    result = run(*PLAN)

    assert result.exit_code == 2
    assert "paceline up" in result.stderr


def test_a_wrong_url_says_what_is_being_retried(run, closed_port):
    result = run(*PLAN, "--url", closed_port, "--key", "any", "--timeout", "1")

    assert result.exit_code == 3
    assert result.stderr.startswith(f"Cannot reach http://{closed_port}: ")
    assert "Retrying" in result.stderr
    assert "The job is saved" in result.stderr


def test_a_damaged_user_id_gives_a_message(run, closed_port, tmp_path):
    (tmp_path / "user-id").write_text("")

    result = run(*PLAN, "--client-dir", tmp_path, "--url", closed_port, "--key", "any")

    assert result.exit_code == 1
    assert "user-id is damaged" in result.stderr


def test_deleting_one_numbered_run_never_deletes_a_range_of_days(run):
    result = run("runs", "delete", "mon", "--to", "tue", "--number", "2", "--yes")

    assert result.exit_code == 2
    assert "--number chooses one run" in result.stderr


def test_version(run):
    assert run("--version").stdout.startswith("paceline 0.")
